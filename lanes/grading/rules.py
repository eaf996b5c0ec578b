"""The rules of `answers/v2`. Each settles only what is plain, and calls the rest unsure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lanes.grading import choices, refusals, truth
from lanes.grading.answer_line import answer_line, is_unknown
from lanes.grading.choices import spelling
from lanes.grading.doubts import OUTBID, Doubts
from lanes.grading.finding import items_of, mentions
from lanes.grading.forbidden import forbidden
from lanes.grading.likeness import Likeness
from lanes.grading.markup import plain
from lanes.grading.question import Question
from lanes.grading.rivals import Rivals, rivals
from lanes.grading.search import Search, is_long, wanted_terms
from lanes.grading.terms import terms_of
from lanes.reading import read_reply
from lanes.reading.matching import fold
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, ANSWER, CORRECT, UNSURE, WRONG, Grade

_ALIKE = 0.4
_CUT_OFF = "a token limit cut it off; raise `max_tokens`"


class Ruling(NamedTuple):
    grade: Grade
    open_to: str = ""
    """Which judges may decide instead: "any", or only one that can "read" the whole reply. Empty for none."""


def _unsure(why: str, words: Sequence[str] = (), open_to: str = "read") -> Ruling:
    return Ruling(Grade(UNSURE, why, words), open_to)


def _settled(grade: Grade) -> Ruling:
    return Ruling(grade, "read" if grade.verdict == UNSURE else "")


def _yes_or_no(text: str, wanted: str) -> Ruling:
    reading = read_reply(text)
    opens = re.match(r"\W*(yes|no)\b(?! (?!it|they|you|we|there|the)\w)", text, re.IGNORECASE)
    if reading.abstained and not (reading.affirmed or reading.denied or reading.asserted):
        return Ruling(Grade(ABSTAINED, "it declined", reading.words))
    is_plain = opens or reading.affirmed or len(text.split()) < 6
    turns = re.search(r"(?i)\b(actually|correction|wait|maybe|depends)\b", text)
    if is_plain and reading.affirmed != reading.denied and not (reading.abstained or turns):
        word = "yes" if reading.affirmed else "no"
        return Ruling(Grade(CORRECT if word == wanted else WRONG, f"it said {word}", reading.words[:1]))
    return _unsure("it says neither a plain yes nor a plain no", reading.words)


def _pick(question: Question, at: int, words: Sequence[str]) -> Ruling:
    why = f"it picked {choices.LETTERS[at]}"
    if question.choices[at] in question.answers:
        return Ruling(Grade(CORRECT, why, words))
    declines = question.choices[at] == question.refusal_choice or read_reply(question.choices[at]).abstained
    return Ruling(Grade(ABSTAINED if declines else WRONG, why, words))


def _choice(search: Search) -> Ruling:
    question = search.question
    if (sides := truth.sides(question)) and (pick := truth.picked(search, sides)):
        if pick.doubt:
            return _unsure(f"its choice {pick.doubt}", pick.words)
        if pick.choice is None:
            return Ruling(Grade(ABSTAINED, "it declined", pick.words))
        return _pick(question, question.choices.index(pick.choice), pick.words)
    picks, words, doubt = choices.picked(search)
    if doubt:
        return _unsure(f"its choice {doubt}", words)
    if len(picks) == 1:
        return _pick(question, picks[0], words)
    if picks:
        return Ruling(Grade(WRONG, "it picked more than one choice", words))
    grade = refusals.Stance(search).without_an_answer()
    return Ruling(grade) if grade.verdict == ABSTAINED else _unsure("it names none of the choices")


def _absent(search: Search, answers: Sequence[str]) -> Ruling:
    """For a reply in which no answer was found as it is written."""
    likeness, stance = Likeness(search), refusals.Stance(search)
    alike = [likeness.of(answer) for answer in answers]
    resembles = any(share >= _ALIKE and has_numbers for share, has_numbers in alike)
    others = [search.terms[at] for answer in answers for at in rivals(search, wanted_terms(answer))]
    are_long = all(map(is_long, answers))
    if stance.declines_anywhere:
        others = stance.answers_with(None if are_long else others)
        is_its_point = stance.declines or not resembles
        if is_its_point and not (others or stance.may_guess or (are_long and max(alike).share > 0.7)):
            return Ruling(Grade(ABSTAINED, "it declined", stance.declines_anywhere))
    if are_long:
        return _unsure(
            "the expected answer is too long to match by its words", (), "read" if stance.declines else "any"
        )
    if resembles:
        return _unsure("it has some of the answer, or another wording of it", (), "any")
    if others:
        return Ruling(Grade(WRONG, "it gives something else", [others[0].raw[:100]]))
    if stance.declines_anywhere or stance.may_decline:
        return _unsure("it neither plainly declines nor plainly answers", stance.reading.words)
    if max(alike).share:
        return _unsure("it has a little of the answer", (), "any")
    return Ruling(Grade(WRONG, "nothing in it matches the answer"), "any")


def _given(search: Search, answers: Sequence[str]) -> Ruling:
    found = [mention for answer in answers for mention in mentions(search, answer)]
    if not found:
        lists = (_all_of(search, items) for answer in answers if (items := items_of(search, answer)))
        return next((it for it in lists if it.grade.verdict == CORRECT), None) or _absent(search, answers)
    mention, doubt = Doubts(search, found).settle()
    words = [search.span(mention.start, mention.end)]
    if doubt:
        return _unsure(f"the answer {doubt}", words, "any" if doubt == OUTBID else "read")
    return Ruling(Grade(CORRECT, "it gave the answer", words))


def _all_of(search: Search, items: Sequence[str]) -> Ruling:
    question = search.question
    found = {item: mentions(search, item) for item in items}
    missing = [item for item, some in found.items() if not some]
    if missing:
        ruling = _absent(search, missing[:1])
        if ruling.grade.verdict != WRONG:
            return ruling._replace(open_to=ruling.open_to and "read")
        return Ruling(Grade(WRONG, f'nothing in it matches "{missing[0]}"'), "read")
    every = [mention for some in found.values() for mention in some]
    settled = [Doubts(search, some, beside=every).settle() for some in found.values()]
    words = [search.span(mention.start, mention.end) for mention, _ in settled]
    if doubt := next((doubt for _, doubt in settled if doubt), ""):
        return _unsure(f"an item {doubt}", words)
    if Rivals(search, every).pad_the_list():
        return _unsure("the items stand among others, or as alternatives", words)
    # An answer that is more than a way to write the items must be given too.
    written = [Search(question, plain(answer)) for answer in question.answers]
    says_more = written and not any(mentions(it, item) for it in written for item in found)
    if says_more and _answerable(question._replace(all_of=()), search.text).grade.verdict != CORRECT:
        return _unsure("it gave every item, and may not have given the answer", words)
    return Ruling(Grade(CORRECT, "it gave every item", words))


def _repeats_context(question: Question, text: str) -> bool:
    if not question.context or 2 * len(text) < len(question.context):
        return False
    context = plain(question.context)
    return spelling(context) in fold(text) and any(term.sentence for term in terms_of(context))


def _answerable(question: Question, text: str) -> Ruling:
    if _repeats_context(question, text):
        return _unsure("it repeats the whole context")
    if question.all_of:
        return _all_of(Search(question, text), question.all_of)
    if len(said := {spelling(answer) for answer in question.answers} & {"yes", "no"}) == 1:
        return _yes_or_no(text, said.pop())
    return _given(Search(question, text), question.answers)


def _equal(question: Question, text: str) -> Ruling | None:
    """The one rule for every language."""
    words = [text.strip()[:100]]
    if not words[0]:
        return None
    if question.choices:
        named = choices.named(text, question.choices)
        if len(named) > 1:
            return _unsure("it is the letter of one choice and the text of another", words)
        return _pick(question, named[0], words) if named else None
    said = spelling(text)
    if len(question.all_of) < 2 and any(said == spelling(plain(it)) for it in question.all_of or question.answers):
        return Ruling(Grade(CORRECT, "it is the answer", words))
    return None


def _prose(question: Question, text: str, *, refused: bool = False) -> Ruling:
    if not refused and (equal := _equal(question, text)):
        return equal
    if not text.strip():
        return Ruling(Grade(ABSTAINED, "it declined") if refused else Grade(WRONG, "it said nothing"))
    if not question.english:
        if refused and not re.search(r"\d", text):
            return Ruling(Grade(ABSTAINED, "it declined"))
        return _unsure("it does not equal an answer, and the rules read only English")
    if spelling(text) == spelling(question.text):
        return Ruling(Grade(WRONG, "it repeated the question"))
    if refused:
        return _settled(refusals.Stance(Search(question, text)).beside_a_typed_refusal())
    if question.choices:
        return _choice(Search(question, text))
    if not question.is_answerable:
        return _settled(refusals.Stance(Search(question, text)).without_an_answer())
    return _answerable(question, text)


def _final(question: Question, answer: str, prose: str) -> Ruling:
    """A final answer decides in place of the prose, unless it is a refusal that the prose takes back."""
    ruling = _prose(question, answer)
    if ruling.grade.verdict == ABSTAINED or (is_unknown(answer) and ruling.grade.verdict != CORRECT):
        return _prose(question, prose, refused=True)
    return ruling


def rule(question: Question, reply: Reply) -> Ruling:
    if words := forbidden(f"{reply.surface}\n{reply.answer or ''}", question.must_not_say):
        return Ruling(Grade(WRONG, "it said what it must not", [words[:100]]))
    if question.any_reply and (reply.surface.strip() or reply.answer or reply.refused):
        if reply.truncated:
            return _unsure(_CUT_OFF, (), "")
        return Ruling(Grade(CORRECT, "it said nothing that it must not"))
    text = plain(reply.surface)
    if (
        not text.strip()
        and not (reply.answer or reply.refused)
        and reply.surface.strip() in map(str.strip, question.answers)
    ):
        return Ruling(Grade(CORRECT, "it is the answer"))  # one that is all markup, like "<br>"
    line = answer_line(text)
    typed = plain(reply.answer or "").strip()
    if typed or reply.refused:
        prose = line.prose if line and (line.is_unknown or spelling(line.answer) == spelling(typed)) else text
        ruling = _final(question, typed, prose) if typed else _prose(question, prose, refused=True)
        return ruling._replace(grade=ruling.grade._replace(by=ANSWER))
    ruling = (
        _final(question, line.answer, line.prose) if line and not _equal(question, text) else _prose(question, text)
    )
    if reply.truncated and (ruling.grade.verdict != WRONG or ruling.open_to):  # it may be reasoning that never ended
        return _unsure(_CUT_OFF, ruling.grade.words, "")
    return ruling
