"""Whether a reply's statements say yes or no to a question that asks for one, apart from those two words."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lanes.grading.denials import BARRING, LIMITING, is_prefixed, negations
from lanes.grading.opposites import has_opposite
from lanes.grading.search import Search
from lanes.grading.statements import Statement
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import Term, stem, terms_of
from lanes.text.vocabulary import ADVERBS, AUXILIARIES, CONDITIONS, GRAMMAR, NEGATIONS, SOURCES

_ALLOWING = verbs("allow permit accept support offer") | word_set("welcome possible available fine able eligible")
_NEEDING = verbs("need require") | word_set("necessary must mandatory compulsory")
_PLAIN = (
    _NEEDING
    | GRAMMAR
    | ADVERBS
    | SOURCES
    | BARRING
    | _ALLOWING
    | word_set("longer indeed afraid sorry anymore now use please sure")
)
_VERDICTS = word_set("yes true false correct incorrect")
_SUBJECTS = word_set("it they you we he she there that")
_FRAME = pattern(r"(?i)\b(answer )?(true or false|yes or no|is (it|this|that) (true|correct)( that)?)\b[?:,.]?")


class Side(NamedTuple):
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


def _side(search: Search, asked: Sequence[Term], clause: Statement) -> Side | None:
    terms, keys = clause.terms, clause.keys
    if terms[0].key == "no" and terms[1:2] and terms[1].key in _SUBJECTS:  # "No it isn't"
        terms = terms[1:]
    if keys & (CONDITIONS | _VERDICTS | {"whether", "only", "might"}) or clause.asks or keys == {"no"}:
        return None
    ruling = keys & (BARRING | _ALLOWING)
    prefixed = {it for it in terms if is_prefixed(search, it)}
    own = {it for it in terms if not (it.key in _PLAIN or it.raw == "one" or search.is_asked(it))} - prefixed
    topic = search.topic & {stem(it.key) for it in asked if it.key not in _PLAIN}
    derived = {(it, word) for it in own for word in topic if len(word) > 4 and it.key.startswith(word)}
    own -= {it for it, _ in derived}  # "cancellation", of "cancel"
    named = topic & clause.stems | {word for _, word in derived}
    is_echo = not own and keys & _SUBJECTS and (keys & (AUXILIARIES | {"not"}) or ruling) and "i" not in keys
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
    return Side(
        says,
        max(0, len(own) - is_opposite) + bool(lacking and not (ruling or is_opposite or prefixed or is_echo)),
        bool(is_whole and not is_caveat),
    )


def sides(search: Search) -> Iterator[Side]:
    """Of each clause that is about the question."""
    asked = proposition(search.question.text)
    for statement in search.statements if asked else ():
        for clause in statement.clauses() if statement.keys.isdisjoint(CONDITIONS) else ():
            if side := _side(search, asked, clause):
                yield side


def contradicts(search: Search, value: bool) -> bool:
    """Whether what it says beside a yes or a no is the contrary, as in "Yes, dogs are banned"."""
    found = list(sides(search))
    if any(it.says != value and it.is_whole and not it.own_words for it in found):
        return True
    # A denial that is about something more, like "not on Sundays", is a caveat only once the yes has been spelt out.
    is_plain = (
        found
        and found[0].is_whole
        and found[0].own_words < 4
        and NEGATIONS.isdisjoint(it.key for it in proposition(search.question.text))
    )
    return bool(is_plain and found[0].says != value)
