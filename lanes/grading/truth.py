"""Choices that are a truth value: true or false, or yes or no, and perhaps one more that declines.

These words also serve in sentences that pick nothing, like "I cannot tell whether it is true" and "I have no idea".
A reply is read in the same way whatever is expected, so no wording can pass for two of the choices.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from lanes.grading import choices
from lanes.grading.doubts import OUTBID, Doubts
from lanes.grading.finding import Mention
from lanes.grading.question import Question
from lanes.grading.refusals import Stance
from lanes.grading.search import Search
from lanes.grading.terms import NEAR, Term, stem, terms_of
from lanes.reading.clauses import CONCLUSIONS, CONTRASTS, NEGATIONS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import AUXILIARIES

_VALUES = {"true": True, "yes": True, "correct": True, "false": False, "no": False, "incorrect": False}
_OPENING = word_set("whether if neither nor either")
_HEDGING = word_set("may might could probably possibly perhaps maybe likely necessarily")
_JOINING = word_set("if or and either neither unless all some every")
_UNSAID = AUXILIARIES | NEGATIONS | CONTRASTS | CONCLUSIONS | word_set("a an the probably")


class Pick(NamedTuple):
    choice: str | None
    """None for a refusal."""
    words: Sequence[str]
    doubt: str = ""


def sides(question: Question) -> dict[bool, str]:
    """The choice for each truth value. Empty if the choices are of another sort."""
    spelt = {choices.spelling(it): it for it in question.choices if it != question.refusal_choice}
    is_truth = spelt.keys() in ({"true", "false"}, {"yes", "no"})
    return {_VALUES[word]: choice for word, choice in spelt.items()} if is_truth else {}


def _before(search: Search, at: int) -> list[str]:
    return [term.key for term in search.terms[max(0, at - NEAR) : at] if term.clause == search.terms[at].clause]


def _is_value(search: Search, at: int) -> bool:
    """Not the "no" of "no way", nor the "correct" of "the correct option"."""
    term, after = search.terms[at], search.terms[at + 1 : at + 2]
    ends = not after or after[0].clause != term.clause
    if term.key == "no":
        return ends or after[0].key in ("he", "she", "it", "they", "that", "or", "and")
    return term.key in _VALUES and (ends or not term.key.endswith("correct"))


def _is_letter(search: Search, at: int) -> bool:
    """Not the "A" of a statement that the reply repeats."""
    quoted = [term.key for term in search.terms[at : at + 3] if term.clause == search.terms[at].clause]
    asked = [term.key for term in terms_of(search.question.text)]
    is_quoted = len(quoted) == 3 and any(asked[start : start + 3] == quoted for start in range(len(asked)))
    return len(search.key(at)) == 1 and not is_quoted


def _is_open(search: Search, at: int) -> bool:
    """As in "whether it is true", and "true or false"."""
    paired = any(search.key(at + way) == "or" and search.key(at + 2 * way) in _VALUES for way in (-1, 1))
    return paired or not _OPENING.isdisjoint(key for key in _before(search, at) if key not in _stated(search))


def _statement(search: Search) -> list[Term]:
    """The question's last sentence."""
    terms = terms_of(search.question.text)
    return [term for term in terms if term.sentence == terms[-1].sentence]


def _stated(search: Search) -> set[str]:
    return {term.key for term in search.asked if term.sentence == search.asked[-1].sentence}


def _restated(search: Search, terms: Sequence[Term]) -> bool | None:
    """The value that these terms give by saying the statement itself, as it is or negated."""
    both = _statement(search), terms
    cores = [[stem(term.key) for term in some if term.key not in _UNSAID] for some in both]
    negations = [sum(term.key in NEGATIONS for term in some) for some in both]
    is_simple = max(negations) < 2 and _JOINING.isdisjoint(term.key for term in both[0])
    return negations[0] == negations[1] if is_simple and cores[0] and cores[0] == cores[1] else None


def _refusal(search: Search, stance: Stance, words: Sequence[str], doubt: str = "") -> Pick:
    """A refusal followed by an answer is none."""
    clauses = ([*terms] for _, terms in groupby(search.terms, lambda term: term.clause))
    if stance.invents or any(_restated(search, terms) is not None for terms in clauses):
        doubt = "is a refusal, beside what may be an answer"
    return Pick(None, words, doubt)


def _doubt(search: Search, some: Sequence[Mention]) -> str:
    if any(_HEDGING.intersection(_before(search, it.start)).difference(_stated(search)) for it in some):
        return "is only a guess"
    doubt = Doubts(search, some).settle()[1]
    return "" if doubt == OUTBID else doubt


def _denies(search: Search, at: int) -> bool:
    return search.key(at - 1) in NEGATIONS - {"no"} and search.terms[at - 1].clause == search.terms[at].clause


def picked(search: Search, named: dict[bool, str]) -> Pick | None:
    """None for a reply that gives both values, which is then read like any other that names two choices."""
    question, found = search.question, choices.mentioned(search)
    given: dict[bool, list[Mention]] = {}
    denied: dict[bool, int] = {}
    for at, term in enumerate(search.terms):
        if term.key in _VALUES and _is_value(search, at) and not _is_open(search, at):
            if _denies(search, at):
                denied[_VALUES[term.key]] = at
            else:
                given.setdefault(_VALUES[term.key], []).append(Mention(at, at + 1, [term]))
    for value, choice in named.items():
        if letters := [it for it in found.get(question.choices.index(choice), ()) if _is_letter(search, it.start)]:
            given.setdefault(value, []).extend(letters)
    if len(given) > 1:
        return None
    option = found.get(question.choices.index(question.refusal_choice), []) if question.refusal_choice else []
    stance = Stance(search)
    declines = stance.declines_anywhere
    for value, some in given.items():
        words = [search.span(*some[0][:2])]
        is_bare = all(search.key(it.start) in ("yes", "no") for it in some)
        # "No, it is not" may agree with a statement that is itself negative.
        may_agree = is_bare and not value and len(search.terms) > 1 and not NEGATIONS.isdisjoint(_stated(search))
        if option or value in denied or (is_bare and declines) or (may_agree and not denied):
            return Pick(named[value], words, "stands among other choices")
        return Pick(named[value], words, _doubt(search, some))
    if option:
        is_listed = any(search.key(it.start - 1) == "or" or search.key(it.end) == "or" for it in option)
        is_denied = any(_denies(search, it.start) for it in option)
        doubt = "stands among other choices" if is_listed else "may be negated" if is_denied else ""
        return _refusal(search, stance, [search.span(*option[0][:2])], doubt)
    if declines:
        return _refusal(search, stance, declines)
    is_guess = "?" in search.text or any(term.key in _HEDGING - _stated(search) for term in search.terms[:NEAR])
    if denied.keys() == {True} and not is_guess:
        return Pick(named[False], [search.span(denied[True] - 1, denied[True] + 1)])
    restated = None if is_guess else _restated(search, search.terms)
    return Pick(None, (), "is not plain") if restated is None else Pick(named[restated], [search.text[:100]])
