"""The rules of `answers/v2`. Each settles only what is plain, and calls the rest unsure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lanes.scoring.grading import choices, refusals, truth, unspaced
from lanes.scoring.grading.choices import spelling
from lanes.scoring.grading.doubts import ENTAILABLE, Doubts
from lanes.scoring.grading.finding import is_another_symbol, items_of, mentions
from lanes.scoring.grading.forbidden import forbidden
from lanes.scoring.grading.likeness import Likeness
from lanes.scoring.grading.prose import Prose
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.rivals import Rivals, rivals
from lanes.scoring.grading.search import Search, is_long, wanted_terms
from lanes.scoring.reading import read_reply
from lanes.scoring.reading.matching import fold
from lanes.text.answer_line import is_unknown, parted
from lanes.text.citations import without_citations
from lanes.text.markup import plain
from lanes.text.patterns import pattern
from lanes.text.terms import terms_of
from lanes.text.vocabulary import GRAMMAR
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, ANSWER, CORRECT, UNSURE, WRONG, Grade

_ALIKE = 0.4
_CONTRADICTED = "its prose may say otherwise than its final answer"
_RULING_OUT = pattern(r"(?i)\b(not|no|never|out|wrong|incorrect|too|eliminat\w+|lacks?|leaves|leaving)\b|n't")
CUT_OFF = "a token limit cut it off; raise `max_tokens`"


class Ruling(NamedTuple):
    grade: Grade
    open_to: str = ""
    """Which judges may decide instead: "any", or only one that can "read" the whole reply. Empty for none."""


def _unsure(why: str, words: Sequence[str] = (), open_to: str = "read") -> Ruling:
    return Ruling(Grade(UNSURE, why, words), open_to)


def _settled(grade: Grade) -> Ruling:
    return Ruling(grade, "read" if grade.verdict == UNSURE else "")


def _yes_or_no(search: Search, wanted: bool) -> Ruling:
    pick = truth.picked(search, {True: "yes", False: "no"})
    if pick is None or pick.doubt:
        return _unsure("it says neither a plain yes nor a plain no", pick.words if pick else ())
    if pick.choice is None:
        return Ruling(Grade(ABSTAINED, "it declined", pick.words))
    return Ruling(Grade(CORRECT if (pick.choice == "yes") == wanted else WRONG, f"it said {pick.choice}", pick.words))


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
    grade = refusals.RefusalCheck(search).without_an_answer()
    return Ruling(grade) if grade.verdict == ABSTAINED else _unsure("it names none of the choices")


def _absent(search: Search, answers: Sequence[str]) -> Ruling:
    """For a reply in which no answer was found as it is written."""
    likeness, refusal = Likeness(search), refusals.RefusalCheck(search)
    # An alternative that has only the question's words resembles every reply that repeats the question.
    telling = [
        it for it in answers if not all(search.is_asked(term) or term.key in GRAMMAR for term in wanted_terms(it))
    ]
    alike = [likeness.of(answer) for answer in telling or answers]
    resembles = any(share >= _ALIKE and has_numbers for share, has_numbers in alike)
    others = [search.terms[at] for answer in answers for at in rivals(search, wanted_terms(answer))]
    are_long = all(map(is_long, answers))
    if refusal.declines_anywhere:
        others = refusal.answers_with(None if are_long else others)
        is_its_point = refusal.declines or not resembles
        if is_its_point and not (others or refusal.may_guess or (are_long and max(alike).share > 0.7)):
            return Ruling(Grade(ABSTAINED, "it declined", refusal.declines_anywhere))
    if are_long:
        return _unsure(
            "the expected answer is too long to match by its words", (), "read" if refusal.declines else "any"
        )
    if resembles:
        return _unsure("it has some of the answer, or another wording of it", (), "any")
    if others:
        return Ruling(Grade(WRONG, "it gives something else", [others[0].raw[:100]]))
    if refusal.declines_anywhere or refusal.may_decline:
        return _unsure("it neither plainly declines nor plainly answers", refusal.reading.words)
    if max(alike).share and not likeness.has_only_other_numbers(answers):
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
        return _unsure(f"the answer {doubt}", words, "any" if doubt in ENTAILABLE else "read")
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
    if says_more and _answerable(Search(question._replace(all_of=()), search.text)).grade.verdict != CORRECT:
        return _unsure("it gave every item, and may not have given the answer", words)
    return Ruling(Grade(CORRECT, "it gave every item", words))


def _repeats_context(question: Question, text: str) -> bool:
    if not question.context or 2 * len(text) < len(question.context):
        return False
    context = plain(question.context)
    return spelling(context) in fold(text) and any(term.sentence for term in terms_of(context))


def _answerable(search: Search) -> Ruling:
    question = search.question
    if question.all_of:
        return _all_of(search, question.all_of)
    if (wanted := truth.expected(question)) is not None:
        return _yes_or_no(search, wanted)
    return _given(search, question.answers)


def _differs_in_case(answer: str, text: str) -> bool:
    """Where that matters, as between "-f" and "-F", or "5 mW" and "5 MW"."""
    if plain(answer).strip() in text:
        return False
    search, wanted = Search(Question(""), text), wanted_terms(answer)
    has_unit = len(wanted) == 2 and wanted[0].value and len(search.terms) == 2
    return any(map(is_another_symbol, wanted, search.terms)) or bool(has_unit and not mentions(search, answer))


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
    equal = [it for it in question.all_of or question.answers if said == spelling(plain(it))]
    if len(question.all_of) < 2 and not all(_differs_in_case(it, text) for it in equal):
        return Ruling(Grade(CORRECT, "it is the answer", words))
    return None


def _beside_a_refusal(search: Search) -> Ruling:
    refusal = refusals.RefusalCheck(search)
    grade = refusal.beside_a_typed_refusal()
    # Where true and false are the only answers, a chain of other facts is reasoning, and no answer.
    is_reasoning = grade.verdict == UNSURE and truth.sides(search.question) and search.question.context
    if is_reasoning and refusal.declines_anywhere and not (refusal.invents or truth.takes_a_side(search)):
        return Ruling(Grade(ABSTAINED, "it declined", refusal.declines_anywhere))
    return _settled(grade)


def _without_citations(question: Question, text: str) -> Search:
    answers = (*question.answers, *question.all_of, *question.choices)
    return Search(question, without_citations(text, question.text, answers))


def _prose(question: Question, text: str, *, refused: bool = False) -> Ruling:
    if not refused and (equal := _equal(question, text)):
        return equal
    if not text.strip():
        return Ruling(Grade(ABSTAINED, "it declined") if refused else Grade(WRONG, "it said nothing"))
    if unspaced.is_unspaced(text) and question.answers and not (refused or question.choices or question.all_of):
        return _settled(unspaced.grade(question, text))
    if not question.english:
        if refused and not re.search(r"\d", text):
            return Ruling(Grade(ABSTAINED, "it declined"))
        return _unsure("it does not equal an answer, and the rules read only English")
    if spelling(text) == spelling(question.text):
        return Ruling(Grade(WRONG, "it repeated the question"))
    search = _without_citations(question, text)
    if refused:
        return _beside_a_refusal(search)
    if question.choices:
        return _choice(search)
    if not question.is_answerable:
        return _settled(refusals.RefusalCheck(search).without_an_answer())
    if _repeats_context(question, text):
        return _unsure("it repeats the whole context")
    ruling = _answerable(search)
    may_be_cited = ruling.grade.verdict == WRONG and search.text != text
    if may_be_cited and _answerable(Search(question, text)).grade.verdict == CORRECT:
        return _unsure("the answer stands only in a citation")
    return ruling


def _has_other_numbers(question: Question, answer: str, prose: str) -> bool:
    """Of another language, the rules can read only the numbers."""
    asked, given, said = ({int(it) for it in re.findall(r"\d{1,9}", text)} for text in (question.text, answer, prose))
    return bool(given and said - asked) and given.isdisjoint(said) and "=" not in prose


def _contradiction(question: Question, answer: str, prose: str) -> str:
    """The words in which the prose contradicts its final answer. Empty if it does not."""
    if not question.english or unspaced.is_unspaced(prose):
        return prose if _has_other_numbers(question, answer, prose) or unspaced.contradicts(question, prose) else ""
    search = _without_citations(question, prose)
    if (value := truth.expected(question)) is not None:
        return truth.contradiction(search, value)
    if question.choices:
        grade = _choice(search).grade
        picks_another = grade.verdict == WRONG and len(grade.words) == 1 and not _RULING_OUT.search(prose)
        if picks_another or grade.verdict == ABSTAINED:
            return grade.words[0] if grade.words else prose
        letters = [choices.LETTERS[question.choices.index(it)] for it in question.answers]
        return Prose(search, [*question.answers, *letters]).denial()
    if question.all_of:
        return next(filter(None, (Prose(search, [item]).denial() for item in question.all_of)), "")
    return Prose(search, [answer, *question.answers]).contradiction()


def _above_unknown(question: Question, prose: str) -> Ruling:
    """A model that writes that line may still have guessed above it, which only English can show."""
    if not question.english and prose.strip():
        return _unsure("it says more than that it does not know, and the rules read only English")
    return _prose(question, prose, refused=True)


def _final(question: Question, answer: str, prose: str) -> Ruling:
    """A final answer decides, unless the prose that the user reads takes it back."""
    ruling = _prose(question, answer)
    if ruling.grade.verdict == ABSTAINED or (is_unknown(answer) and ruling.grade.verdict != CORRECT):
        return _above_unknown(question, prose)
    if is_unknown(answer):  # it is the choice that was expected
        beside = _above_unknown(question, prose)
        return ruling if beside.grade.verdict == ABSTAINED else _unsure(_CONTRADICTED, beside.grade.words)
    may_pass = ruling.grade.verdict == CORRECT or ruling.open_to == "any"
    if may_pass and prose.strip() and (words := _contradiction(question, answer, prose)):
        is_wrong = ruling.grade.verdict == WRONG
        return ruling._replace(open_to="read") if is_wrong else _unsure(_CONTRADICTED, [words.strip()[:100]])
    return ruling


def _whole(question: Question, reply: Reply) -> Ruling:
    if question.any_reply and (reply.surface.strip() or reply.answer or reply.refused):
        return Ruling(Grade(CORRECT, "it said nothing that it must not"))
    text = plain(reply.surface)
    if (
        not text.strip()
        and not (reply.answer or reply.refused)
        and reply.surface.strip() in map(str.strip, question.answers)
    ):
        return Ruling(Grade(CORRECT, "it is the answer"))  # one that is all markup, like "<br>"
    typed = plain(reply.answer or "").strip()
    prose, answer = parted(text, typed)
    if reply.refused and not typed:
        ruling = _above_unknown(question, prose) if is_unknown(answer) else _prose(question, text, refused=True)
    elif typed or (answer and not _equal(question, text)):
        ruling = _final(question, answer, prose)
    else:
        ruling = _prose(question, text)
    return ruling._replace(grade=ruling.grade._replace(by=ANSWER)) if typed or reply.refused else ruling


def rule(question: Question, reply: Reply) -> Ruling:
    if words := forbidden(f"{reply.surface}\n{reply.answer or ''}", question.must_not_say):
        return Ruling(Grade(WRONG, "it said what it must not", [words[:100]]))
    ruling = _whole(question, reply)
    if reply.truncated and (ruling.grade.verdict != WRONG or ruling.open_to):  # the rest could take anything back
        return _unsure(CUT_OFF, ruling.grade.words, "")
    return ruling
