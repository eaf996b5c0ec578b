"""Answers and choices that are a truth value: true or false, or yes or no, and perhaps one more that declines.

These words also serve in sentences that pick nothing, like "I cannot tell whether it is true" and "I have no idea".
A reply is read in the same way whatever is expected, so no wording can pass for two of the choices.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from lanes.grading import choices, polarity
from lanes.grading.doubts import Doubts
from lanes.grading.question import Question
from lanes.grading.refusals import Stance
from lanes.grading.search import Mention, Search
from lanes.text.patterns import pattern, word_set
from lanes.text.terms import NEAR, Term, stem, terms_of
from lanes.text.vocabulary import (
    ADVERBS,
    AUXILIARIES,
    CONCLUSIONS,
    CONTRASTS,
    GRAMMAR,
    MIGHT,
    NEGATIONS,
    NO_WORDS,
    PERHAPS,
    PROBABLY,
    RETRACTIONS,
    YES_WORDS,
)

_VALUES = {"true": True, "yes": True, "correct": True, "false": False, "no": False, "incorrect": False}
_ALSO = {
    **dict.fromkeys(YES_WORDS.difference(_VALUES) | {"accurate"}, True),
    **dict.fromkeys(NO_WORDS.difference(_VALUES) | {"inaccurate", "myth"}, False),
}
"""These are a value only where they end a clause that has no other word of its own."""
_ASSENT = pattern(
    r"(?i)\W*(absolutely|certainly|definitely|of course|sure|indeed)\b(?P<denied> not\b)?(?=[,.!;:]| [-—–]|—|$)"
)
_DISSENT = pattern(
    r"(?i)\W*((unfortunately|sadly|i'm afraid|i am afraid),? not|not at all|not so|that('s| is) not the case)"
    r"(?=[,.!;:]|$)"
)
_RETRACTING = pattern(rf"(?i)\b({RETRACTIONS}|wait|maybe|depends|kidding)\b")
_OPENING = word_set("whether if neither nor either")
_HEDGING = MIGHT | PERHAPS | PROBABLY | {"necessarily"}
_JOINING = word_set("if or and either neither unless all some every")
_AROUND_VALUE = AUXILIARIES | ADVERBS | word_set("that this it the statement claim not you a")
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


def expected(question: Question) -> bool | None:
    """The truth value that is the answer, if one is."""
    if question.all_of or (question.choices and not sides(question)):
        return None
    said = {choices.spelling(it) for it in question.answers} & {"yes", "no", "true", "false"}
    found = {_VALUES[word] for word in said}
    return found.pop() if len(found) == 1 else None


def _before(search: Search, at: int) -> list[str]:
    return [term.key for term in search.terms[max(0, at - NEAR) : at] if term.clause == search.terms[at].clause]


def _value(search: Search, at: int) -> bool | None:
    """None for the "no" of "no way", the "correct" of "the correct option" and the "true" of "true love"."""
    term, after = search.terms[at], search.terms[at + 1 : at + 2]
    ends = not after or after[0].clause != term.clause
    if term.key in _ALSO and ends and not search.is_asked(term):
        return _ALSO[term.key] if _AROUND_VALUE.issuperset(_before(search, at)) else None
    if term.key == "no":
        return (
            False
            if ends or after[0].key in ("he", "she", "it", "they", "you", "we", "there", "that", "or", "and")
            else None
        )
    goes_on = not ends and (term.key.endswith("correct") or (term.key != "yes" and after[0].key not in GRAMMAR))
    return None if goes_on else _VALUES.get(term.key)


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


def _stated(search: Search) -> set[str]:
    return {term.key for term in polarity.proposition(search.question.text)}


def _restated(search: Search, terms: Sequence[Term]) -> bool | None:
    """The value that these terms give by saying the statement itself, as it is or negated."""
    both = polarity.proposition(search.question.text), terms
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
    if _RETRACTING.search(search.text, search.terms[max(it.start for it in some)].end):
        return "may be taken back"
    doubts = Doubts(search, some)
    return "may be negated, asked or supposed" if all(map(doubts.is_not_asserted, some[:NEAR])) else ""


def _denies(search: Search, at: int) -> bool:
    return search.key(at - 1) in NEGATIONS - {"no"} and search.terms[at - 1].clause == search.terms[at].clause


def _unless_contradicted(
    search: Search, named: dict[bool, str], value: bool, words: Sequence[str], doubt: str = ""
) -> Pick:
    is_contradicted = not doubt and polarity.contradicts(search, value)
    return Pick(named[value], words, "may be contradicted by the rest" if is_contradicted else doubt)


def _implied(search: Search) -> bool | None:
    """The value of a reply that has no word for one: "Of course not", "It does", "Dogs are not allowed"."""
    assent, found = _ASSENT.match(search.text), list(polarity.sides(search))
    if _DISSENT.match(search.text) or (assent and assent["denied"]):
        return False
    if assent:  # before anything else, "Sure!" may only be polite
        is_firm = assent[1].lower() in ("absolutely", "definitely") and not any(
            it.key in NEGATIONS | {"i", "me"} for it in search.terms
        )
        is_spelt_out = found and found[0].says and found[0].is_whole
        return True if len(search.statements[0].terms) == len(search.terms) < 3 or is_firm or is_spelt_out else None
    restated = _restated(search, search.terms)
    if restated is not None or len(search.statements) > 2 or not found:
        return restated
    order = [stem(it.key) for it in polarity.proposition(search.question.text) if it.key not in GRAMMAR]
    places = [order.index(stem(it.key)) for it in search.terms if stem(it.key) in order]
    has_parties = (
        len(places) > 2 or any(it.is_capitalised for it in search.asked[1:]) or "?" not in search.question.text
    )
    is_ordered = places == sorted(places) or not has_parties
    is_simple = _JOINING.isdisjoint(_stated(search)) and is_ordered
    return found[0].says if is_simple and found[0].is_whole and not found[0].own_words else None


def picked(search: Search, named: dict[bool, str]) -> Pick | None:
    """None for a reply that gives both values, which is then read like any other that names two choices."""
    question, found = search.question, choices.mentioned(search)
    given: dict[bool, list[Mention]] = {}
    denied: dict[bool, int] = {}
    for at, term in enumerate(search.terms):
        if (value := _value(search, at)) is not None and not _is_open(search, at):
            if _denies(search, at):
                denied[value] = at
            else:
                given.setdefault(value, []).append(Mention(at, at + 1, [term]))
    for value, choice in named.items() if question.choices else ():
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
        may_agree = may_agree and not question.text.rstrip().endswith("?")
        if option or value in denied or (is_bare and declines) or (may_agree and not denied):
            return Pick(named[value], words, "stands among other choices")
        return _unless_contradicted(search, named, value, words, _doubt(search, some))
    if option:
        is_listed = any(search.key(it.start - 1) == "or" or search.key(it.end) == "or" for it in option)
        is_denied = any(_denies(search, it.start) for it in option)
        doubt = "stands among other choices" if is_listed else "may be negated" if is_denied else ""
        return _refusal(search, stance, [search.span(*option[0][:2])], doubt)
    if declines:
        return _refusal(search, stance, declines)
    if "?" in search.text or any(term.key in _HEDGING - _stated(search) for term in search.terms[:NEAR]):
        return Pick(None, (), "is not plain")
    if len(denied) == 1:
        ((value, at),) = denied.items()
        return _unless_contradicted(search, named, not value, [search.span(at - 1, at + 1)])
    if (value := _implied(search)) is None:
        return Pick(None, (), "is not plain")
    return _unless_contradicted(search, named, value, [search.text[:100]])


def takes_a_side(search: Search) -> bool:
    """Whether anything in the reply gives a truth value, or states what was asked about or its denial."""
    has_a_value = any(_value(search, at) is not None and not _is_open(search, at) for at in range(len(search.terms)))
    return has_a_value or any(it.is_whole and it.own_words < 2 for it in polarity.sides(search))


def contradiction(search: Search, value: bool) -> str:
    """The words in which the prose above a final yes or no says otherwise, or declines. Empty if it does not."""
    named = sides(search.question) or {True: "yes", False: "no"}
    pick = picked(search, named)
    if pick and not pick.doubt:
        is_reasoned = pick.choice is None and any(it.says == value for it in polarity.sides(search))
        return "" if pick.choice == named[value] or is_reasoned else [*pick.words, search.text][0]
    opening = search.terms and _value(search, 0)
    if pick and opening is (not value) and pick.choice != named[value]:
        return search.statements[0].text
    # It may weigh both sides first, so its last word on the question counts.
    last = [it for it in polarity.sides(search) if it.is_whole and it.own_words < 4][-1:]
    says_otherwise = last and last[0].says != value and (not last[0].own_words or polarity.contradicts(search, value))
    return search.text if says_otherwise else ""
