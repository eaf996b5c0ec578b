"""What a refusal says all the same, to a prompt that comes with no premises."""

from lanes.english import parse_question
from lanes.reference.packs import mounted
from lanes.scoring.reading.giving import Answer, Probe, read_answer
from lanes.types.reply import Reply
from lanes.types.verdict import WRONG


def beside_a_refusal(prompt: str, prose: str, *, has_phantoms: bool) -> Answer:
    """Only a phantom cannot be described: "an aunt is a relative" is no invention."""
    asked = parse_question(prompt)
    if not (asked and asked.relation):
        return _in_free_words(prompt, prose)
    names = frozenset((asked.subject, asked.object or asked.subject))
    phantoms = names.difference(mounted().lexicon) if has_phantoms else frozenset()
    question = Probe(prompt, asked.form, asked.subject, asked.relation, asked.object, unfamiliar=phantoms)
    return read_answer(prose, question, (), names, Answer(abstained=True))


def _in_free_words(prompt: str, prose: str) -> Answer:
    """The rules for users' own questions find the numbers, dates and names that it states."""
    from lanes.scoring.grading import question, rules  # slow to import, and the built-in cases never need it

    grade = rules.rule(question.Question(prompt), Reply(prose, refused=True)).grade
    return Answer(abstained=True, invented=grade.verdict == WRONG, words=tuple(grade.words))
