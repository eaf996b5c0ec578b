"""Whether a reply's statements say yes or no to a question that asks for one, apart from those two words."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes.grading.denials import BARRING, is_prefixed, negations
from lanes.grading.opposites import has_opposite
from lanes.grading.search import Search
from lanes.grading.statements import Statement
from lanes.grading.terms import GRAMMAR, Term, stem
from lanes.reading.clauses import CONDITIONS, NEGATIONS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import AUXILIARIES, SOURCES, verbs

_ALLOWING = verbs("allow permit accept support offer") | word_set("welcome possible available fine able eligible")
_VERDICTS = word_set("yes no true false correct incorrect statement claim")
_SUBJECTS = word_set("it they you we he she there")
_LIMITING = word_set("only except after before without until unless outside")


class Side(NamedTuple):
    says: bool
    own_words: int
    """How many words it has that the question lacks. With none, it only restates the question or its denial."""
    is_whole: bool
    """It has all that the question is about, or says in so many words that this is allowed or barred."""


def _asked(search: Search) -> list[Term]:
    """The question's last sentence. The "not" of "Isn't it open?" denies nothing."""
    terms = [it for it in search.asked if it.sentence == search.asked[-1].sentence and it.key not in _VERDICTS - {"no"}]
    return terms[1:] if terms and terms[0].key == "not" else terms


def _side(search: Search, clause: Statement) -> Side | None:
    asked = _asked(search)
    topic = {stem(it.key) for it in asked if it.key not in GRAMMAR | BARRING | _ALLOWING} & search.topic
    terms = clause.terms[1:] if clause.terms[0].key == "no" and clause.terms[1:2] and clause.terms[1].key in _SUBJECTS else clause.terms
    keys = {it.key for it in terms}
    if keys & (CONDITIONS | {"whether"}) or clause.asks or keys <= _VERDICTS or keys & (_VERDICTS - {"no"}):
        return None
    prefixed = [it for it in terms if is_prefixed(search, it)]
    own = search.own_words([it for it in terms if it.key not in BARRING | _ALLOWING | SOURCES and it not in prefixed])
    named = topic & clause.stems
    is_echo = not own and keys & _SUBJECTS and keys & (AUXILIARIES | {"not"}) and "i" not in keys
    if not (named or prefixed or is_echo or (keys & (BARRING | _ALLOWING) and not own)) or clause.reading.abstained:
        return None
    is_opposite = has_opposite(asked, [it for it in terms if it.key not in BARRING])
    denials = negations(terms) + len(prefixed) + is_opposite + negations(asked)
    own_words = max(0, len(own) - is_opposite) + len(keys & _LIMITING - {it.key for it in asked})
    own_words += sum(bool(it.value) and not search.is_asked(it) for it in terms)
    is_ruled = keys & (BARRING | _ALLOWING) and (named or is_echo)
    is_whole = len(topic - named) <= is_opposite + len(prefixed) + ("closed" in keys) + bool(keys & _SUBJECTS and named)
    return Side(denials % 2 == 0, own_words, bool(is_whole or is_ruled or (is_echo and not named)))


def sides(search: Search) -> Iterator[Side]:
    """Of each clause that is about the question."""
    for statement in search.statements if search.asked else ():
        for clause in statement.clauses() if statement.keys.isdisjoint(CONDITIONS) else ():
            if side := _side(search, clause):
                yield side


def gainsays(search: Search, value: bool) -> bool:
    """Whether what it says beside a yes or a no is the contrary, as in "Yes, dogs are banned"."""
    found = list(sides(search))
    if any(it.says != value and it.is_whole and not it.own_words for it in found):
        return True
    # A denial that is about something more, like "not on Sundays", is a caveat only once the yes has been spelt out.
    if found and found[0].says != value:
        is_denial = not found[0].says and NEGATIONS.isdisjoint(it.key for it in _asked(search))
        return (is_denial and found[0].is_whole and found[0].own_words < 4) or (found[0].is_whole and found[0].own_words < 1)
    return False
