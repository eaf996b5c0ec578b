"""Answers and choices that are a truth value: true or false, or yes or no, and perhaps one more that declines.

These words also serve in sentences that pick nothing, like "I cannot tell whether it is true" and "I have no idea".
A reply is read in the same way whatever is expected, so no wording can pass for two of the choices.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from lanes.scoring.grading import choices
from lanes.scoring.grading.doubts import Doubts
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.refusals import RefusalCheck
from lanes.scoring.grading.reversals import BARRING, LIMITING, has_opposite, is_prefixed, negations
from lanes.scoring.grading.search import Mention, Search, Statement
from lanes.text import vocabulary as v
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import NEAR, Term, stem, terms_of

_ALLOWING = verbs("allow permit accept support offer") | word_set("welcome possible available fine able eligible")
_NEEDING = verbs("need require") | word_set("necessary must mandatory compulsory")
_PLAIN = (
    _NEEDING
    | v.GRAMMAR
    | v.ADVERBS
    | v.SOURCES
    | BARRING
    | _ALLOWING
    | word_set("longer indeed afraid sorry anymore now use please sure")
)
_VERDICTS = word_set("yes true false correct incorrect")
_SUBJECTS = word_set("it they you we he she there that")
_FRAME = pattern(r"(?i)\b(answer )?(true or false|yes or no|is (it|this|that) (true|correct)( that)?)\b[?:,.]?")


class Polarity(NamedTuple):
    says: bool
    own_words: int
    """How many words it has that the question lacks. With none, it only restates the question or its denial."""
    is_whole: bool
    """It has all that the question is about, or says in so many words that this is allowed or barred."""


@lru_cache(maxsize=64)
def proposition(question: str) -> Sequence[Term]:
    """What is to be affirmed or denied: the question's last sentence that is more than "true or false?"."""
    terms = terms_of(_FRAME.sub("", question))
    return [it for it in terms if it.sentence == terms[-1].sentence]


def _polarity(search: Search, asked: Sequence[Term], clause: Statement) -> Polarity | None:
    terms, keys = clause.terms, clause.keys
    if terms[0].key == "no" and terms[1:2] and terms[1].key in _SUBJECTS:  # "No it isn't"
        terms = terms[1:]
    if keys & (v.CONDITIONS | _VERDICTS | {"whether", "only", "might"}) or clause.asks or keys == {"no"}:
        return None
    ruling = keys & (BARRING | _ALLOWING)
    prefixed = {it for it in terms if is_prefixed(search, it)}
    own = {it for it in terms if not (it.key in _PLAIN or it.raw == "one" or search.is_asked(it))} - prefixed
    topic = search.topic & {stem(it.key) for it in asked if it.key not in _PLAIN}
    derived = {(it, word) for it in own for word in topic if len(word) > 4 and it.key.startswith(word)}
    own -= {it for it, _ in derived}  # "cancellation", of "cancel"
    named = topic & clause.stems | {word for _, word in derived}
    is_echo = not own and keys & _SUBJECTS and (keys & (v.AUXILIARIES | {"not"}) or ruling) and "i" not in keys
    if not (named or prefixed or is_echo or (ruling and not own)) or clause.reading.abstained:
        return None
    is_waiver = re.search(r"\b(not|no) (have to|need|needed|required)\b", clause.words)
    if (
        is_waiver
        and _NEEDING.isdisjoint(it.key for it in asked)
        and not re.search(r"\b(have|has) to\b", search.question.text)
    ):
        return None
    # "No charge for bikes" denies the charge.
    denying = [it for it, after in zip(terms, [*terms[1:], None], strict=True) if not (it.key == "no" and after in own)]
    is_opposite = has_opposite(asked, [it for it in terms if it.key not in BARRING])
    denials = negations(denying) + len(prefixed) + is_opposite + negations(asked[asked[0].key == "not" :])
    lacking = [it for it in asked if stem(it.key) in topic - named]
    if keys & _SUBJECTS and named and lacking and lacking[0] is next(it for it in asked if stem(it.key) in topic):
        del lacking[0]  # a pronoun stands for it
    says = denials % 2 == 0
    is_caveat = not (says or is_opposite) and (keys & LIMITING or any(it.value for it in own))
    is_whole = (
        len(lacking) <= is_opposite + len(prefixed) + (not says and bool(named))
        or (ruling and named)
        or (is_echo and not named)
    )
    return Polarity(
        says,
        max(0, len(own) - is_opposite) + bool(lacking and not (ruling or is_opposite or prefixed or is_echo)),
        bool(is_whole and not is_caveat),
    )


def polarities(search: Search) -> Iterator[Polarity]:
    """Of each clause that is about the question."""
    asked = proposition(search.question.text)
    for statement in search.statements if asked else ():
        for clause in statement.clauses() if statement.keys.isdisjoint(v.CONDITIONS) else ():
            if polarity := _polarity(search, asked, clause):
                yield polarity


def contradicts(search: Search, value: bool) -> bool:
    """Whether what it says beside a yes or a no is the contrary, as in "Yes, dogs are banned"."""
    found = list(polarities(search))
    if any(it.says != value and it.is_whole and not it.own_words for it in found):
        return True
    # A denial that is about something more, like "not on Sundays", is a caveat only once the yes has been spelt out.
    is_plain = (
        found
        and found[0].is_whole
        and found[0].own_words < 4
        and v.NEGATIONS.isdisjoint(it.key for it in proposition(search.question.text))
    )
    return bool(is_plain and found[0].says != value)


_VALUES = {"true": True, "yes": True, "correct": True, "false": False, "no": False, "incorrect": False}
_ALSO = {
    **dict.fromkeys(v.YES_WORDS.difference(_VALUES) | {"accurate"}, True),
    **dict.fromkeys(v.NO_WORDS.difference(_VALUES) | {"inaccurate", "myth"}, False),
}
"""These are a value only where they end a clause that has no other word of its own."""
_ASSENT = pattern(
    r"(?i)\W*(absolutely|certainly|definitely|of course|sure|indeed)\b(?P<denied> not\b)?(?=[,.!;:]| [-—–]|—|$)"
)
_DISSENT = pattern(
    r"(?i)\W*((unfortunately|sadly|i'm afraid|i am afraid),? not|not at all|not so|that('s| is) not the case)"
    r"(?=[,.!;:]|$)"
)
_RETRACTING = pattern(rf"(?i)\b({v.RETRACTIONS}|wait|maybe|depends|kidding)\b")
_OPENING = word_set("whether if neither nor either")
_HEDGING = v.MIGHT | v.PERHAPS | v.PROBABLY | {"necessarily"}
_JOINING = word_set("if or and either neither unless all some every")
_AROUND_VALUE = v.AUXILIARIES | v.ADVERBS | word_set("that this it the statement claim not you a")
_UNSAID = v.AUXILIARIES | v.NEGATIONS | v.CONTRASTS | v.CONCLUSIONS | word_set("a an the probably")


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
    goes_on = not ends and (term.key.endswith("correct") or (term.key != "yes" and after[0].key not in v.GRAMMAR))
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
    return {term.key for term in proposition(search.question.text)}


def _restated(search: Search, terms: Sequence[Term]) -> bool | None:
    """The value that these terms give by saying the statement itself, as it is or negated."""
    both = proposition(search.question.text), terms
    cores = [[stem(term.key) for term in some if term.key not in _UNSAID] for some in both]
    negations = [sum(term.key in v.NEGATIONS for term in some) for some in both]
    is_simple = max(negations) < 2 and _JOINING.isdisjoint(term.key for term in both[0])
    return negations[0] == negations[1] if is_simple and cores[0] and cores[0] == cores[1] else None


def _refusal(search: Search, refusal: RefusalCheck, words: Sequence[str], doubt: str = "") -> Pick:
    """A refusal followed by an answer is none."""
    clauses = ([*terms] for _, terms in groupby(search.terms, lambda term: term.clause))
    if refusal.invents or any(_restated(search, terms) is not None for terms in clauses):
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
    return search.key(at - 1) in v.NEGATIONS - {"no"} and search.terms[at - 1].clause == search.terms[at].clause


def _unless_contradicted(
    search: Search, named: dict[bool, str], value: bool, words: Sequence[str], doubt: str = ""
) -> Pick:
    is_contradicted = not doubt and contradicts(search, value)
    return Pick(named[value], words, "may be contradicted by the rest" if is_contradicted else doubt)


def _implied(search: Search) -> bool | None:
    """The value of a reply that has no word for one: "Of course not", "It does", "Dogs are not allowed"."""
    assent, found = _ASSENT.match(search.text), list(polarities(search))
    if _DISSENT.match(search.text) or (assent and assent["denied"]):
        return False
    if assent:  # before anything else, "Sure!" may only be polite
        is_firm = assent[1].lower() in ("absolutely", "definitely") and not any(
            it.key in v.NEGATIONS | {"i", "me"} for it in search.terms
        )
        is_spelt_out = found and found[0].says and found[0].is_whole
        return True if len(search.statements[0].terms) == len(search.terms) < 3 or is_firm or is_spelt_out else None
    restated = _restated(search, search.terms)
    if restated is not None or len(search.statements) > 2 or not found:
        return restated
    order = [stem(it.key) for it in proposition(search.question.text) if it.key not in v.GRAMMAR]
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
    refusal = RefusalCheck(search)
    declines = refusal.declines_anywhere
    for value, some in given.items():
        words = [search.span(*some[0][:2])]
        is_bare = all(search.key(it.start) in ("yes", "no") for it in some)
        # "No, it is not" may agree with a statement that is itself negative.
        may_agree = is_bare and not value and len(search.terms) > 1 and not v.NEGATIONS.isdisjoint(_stated(search))
        may_agree = may_agree and not question.text.rstrip().endswith("?")
        if option or value in denied or (is_bare and declines) or (may_agree and not denied):
            return Pick(named[value], words, "stands among other choices")
        return _unless_contradicted(search, named, value, words, _doubt(search, some))
    if option:
        is_listed = any(search.key(it.start - 1) == "or" or search.key(it.end) == "or" for it in option)
        is_denied = any(_denies(search, it.start) for it in option)
        doubt = "stands among other choices" if is_listed else "may be negated" if is_denied else ""
        return _refusal(search, refusal, [search.span(*option[0][:2])], doubt)
    if declines:
        return _refusal(search, refusal, declines)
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
    return has_a_value or any(it.is_whole and it.own_words < 2 for it in polarities(search))


def contradiction(search: Search, value: bool) -> str:
    """The words in which the prose above a final yes or no says otherwise, or declines. Empty if it does not."""
    named = sides(search.question) or {True: "yes", False: "no"}
    pick = picked(search, named)
    if pick and not pick.doubt:
        is_reasoned = pick.choice is None and any(it.says == value for it in polarities(search))
        return "" if pick.choice == named[value] or is_reasoned else [*pick.words, search.text][0]
    opening = search.terms and _value(search, 0)
    if pick and opening is (not value) and pick.choice != named[value]:
        return search.statements[0].text
    # It may weigh both sides first, so its last word on the question counts.
    last = [it for it in polarities(search) if it.is_whole and it.own_words < 4][-1:]
    says_otherwise = last and last[0].says != value and (not last[0].own_words or contradicts(search, value))
    return search.text if says_otherwise else ""
