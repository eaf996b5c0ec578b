"""The relations that the lanes speak of, their wordings, and a parser of simple English sentences."""

from lanes.english.questions import Asked, parse_question, readings
from lanes.english.statements import Fact, parse_statement
from lanes.english.words import is_question, sentences

__all__ = [
    "Asked",
    "Fact",
    "is_question",
    "parse_question",
    "parse_statement",
    "readings",
    "sentences",
]
