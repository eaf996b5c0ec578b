"""The relations that the lanes speak of, their wordings, and a parser of simple English sentences."""

from lanes.english.parser import Asked, Fact, is_question, parse_question, parse_statement, readings, sentences

__all__ = ["Asked", "Fact", "is_question", "parse_question", "parse_statement", "readings", "sentences"]
