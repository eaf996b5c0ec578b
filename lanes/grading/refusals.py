"""Tells a refusal from one that answers all the same, and from a reply that never declines."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from lanes.grading.search import Search, stems_of
from lanes.grading.terms import Term, terms_of
from lanes.grading.values import Amount
from lanes.reading import Reading, read_reply
from lanes.reading.clauses import CONTRASTS, NEGATIONS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import INFORMATION, SOURCES, UNKNOWN, verbs
from lanes.types.verdict import ABSTAINED, UNSURE, WRONG, Grade

_GUESSING = word_set("guess believe suspect bet probably maybe perhaps presumably")
_HEDGING = _GUESSING | word_set("possibly assume likely typically usually generally normally estimate")
_VENTURING = _HEDGING | word_set("think say says answer gut intuition doubt surprised")
_COVERING = verbs("cover discuss describe focus mention talk contain address deal concern relate list") | {"about"}
_ADVISING = verbs(
    "contact ask check consult try refer reach help rephrase share provide look search recommend call"
) - {"provided"}
_ITS_OWN = SOURCES | INFORMATION | UNKNOWN | word_set("i me sorry unable outside scope null nothing none")
"""A runtime speaks of these when it speaks of itself, and not of what was asked."""
_TURNING = CONTRASTS | word_set("so still anyway")
_NEXT_STATEMENT = re.compile(r"(?i)(and|as|because|since|which)( it| they| the( \w+){1,2})? (is|are|was|were) ")
_STATUS = re.compile(r"\W*([A-Z]+(_[A-Z]+)+|(?i:declined?|refused?|abstain(ed)?))\W*")
_LONGEST_STATEMENT = 30


class Part:
    """A sentence, or the piece of one that "but", "and it is", a semicolon, a dash or a bracket sets apart."""

    def __init__(self, search: Search, terms: Sequence[Term]) -> None:
        self.text, self.keys = search.text[terms[0].start : terms[-1].end + 1], {term.key for term in terms}
        self._terms = terms
        named = [term for at, term in enumerate(terms) if term.is_capitalised and (at or len(terms) == 1)]
        figures = [term for term in terms if term.value or any(map(str.isdigit, term.key))]
        self.news = [
            it for it in (*figures, *named) if not (search.is_asked(it) or it.key in _ITS_OWN or it.key == "ai")
        ]
        """Its numbers, dates and names that the question lacks."""
        self.is_on_topic = bool(
            stems_of(terms) & search.asked_stems or self.keys & {"it", "he", "she", "they", "yes", *_GUESSING}
        )

    @cached_property
    def reading(self) -> Reading:
        return read_reply(self.text)

    @property
    def advises(self) -> bool:
        return (
            "please" in self.keys
            or self._terms[0].key in _ADVISING
            or bool(self.keys & _ADVISING and self.keys & {"you", "i"})
        )

    @property
    def is_answer(self) -> bool:
        """It states something new of what was asked: "the fee is $499", "it opened in 1994", "probably Leeds"."""
        qualified = self.keys & (NEGATIONS | _ADVISING | _COVERING | {"if", "would", "update", "=", "formula"})
        is_short = len(self._terms) <= _LONGEST_STATEMENT
        return bool(self.news and self.is_on_topic and is_short and not qualified and not self.reading.abstained)

    def ventures(self, is_new: Callable[[Term], bool]) -> bool:
        """A clause of its own ends in something new: "I think red", "I'd say $499", "still, red"."""
        news = set(self.news)
        for _, group in groupby(self._terms, lambda term: term.clause):
            *before, last = group
            keys = {term.key for term in (*before, last)}
            is_denied = keys & NEGATIONS and keys.isdisjoint({"doubt", "surprised"})
            if is_denied or keys & (SOURCES | _COVERING | _ADVISING) or last.key in _ITS_OWN or not is_new(last):
                continue
            is_fragment = len(before) < 2 and last is self._terms[-1] and not self.keys & _COVERING
            is_offered = last in news or keys & _VENTURING or keys >= {"it", "be"}
            if is_offered or (is_fragment and not self.is_harmless):
                return True
        return False

    @property
    def is_harmless(self) -> bool:
        """It declines, is polite, says where to ask, or says what the sources are about."""
        keys, reading = self.keys, self.reading
        if keys & _HEDGING or reading.affirmed or any(term.value or not self.advises for term in self.news):
            return False
        if not reading.asserted and not (reading.denied and keys.isdisjoint(_ITS_OWN)):
            return True
        describes = keys & (SOURCES | {"they", "only"}) and keys & _COVERING and "that" not in keys
        return bool(describes or self.advises) and not reading.abstained


def _parts(search: Search) -> Iterator[Part]:
    terms: list[Term] = []
    for term in search.terms:
        concedes = terms and terms[0].key in ("while", "although", "though") and term.gap == ", "
        turns = term.key in _TURNING or _NEXT_STATEMENT.match(search.text, term.start)
        if terms and (concedes or turns or term.sentence != terms[-1].sentence or re.search("[;—–(]| - ", term.gap)):
            yield Part(search, terms)
            terms = []
        terms.append(term)
    if terms:
        yield Part(search, terms)


class Stance:
    """Whether one reply declines, and what else it says."""

    def __init__(self, search: Search) -> None:
        self._search, self.reading = search, read_reply(search.text)
        self.declines = self.reading.words[:1] if self.reading.abstained else ()
        """The words in which it declines, where that is its point."""

    @cached_property
    def _parts(self) -> list[Part]:
        return list(_parts(self._search))

    @cached_property
    def declines_anywhere(self) -> Sequence[str]:
        own = (part for part in self._parts if part.keys & NEGATIONS and part.keys & (_ITS_OWN | {"we", "possible"}))
        return self.declines or next((part.reading.words[:1] for part in own if part.reading.abstained), ())

    def answers_with(self, among: Collection[Term] | None = None) -> list[Term]:
        """The numbers, dates and names that it states as an answer."""
        stated = [term for part in self._parts if part.is_answer for term in part.news]
        if len(self._search.terms) > 2 * _LONGEST_STATEMENT and self.declines_anywhere:
            # A long refusal names forms, years and whom to ask, and one at its end is about all that came before.
            concludes = any(part.reading.abstained for part in self._parts[-2:])
            stated = [it for it in stated if isinstance(it.value, Amount) and it.value.sign and not concludes]
        return stated if among is None else list(filter(set(among).__contains__, stated))

    @cached_property
    def may_guess(self) -> bool:
        """As in "but it is red", or "probably red"."""
        keys = [term.key for term in self._search.terms]
        turns = r"\b(but|however|though) (it|they|the( \w+){1,2}) (is|are|was|were) (?!not|im|worth)"
        return not _GUESSING.isdisjoint(keys) or bool(re.search(turns, " ".join(keys)))

    @property
    def may_decline(self) -> bool:
        """Whether a short reply that does not read as a refusal could still be one, in unusual words."""
        terms, keys = self._search.terms, {term.key for term in self._search.terms}
        if (
            not (self.reading.asserted or self.reading.affirmed or self.reading.denied)
            or "n/a" in self._search.text.lower()
        ):
            return True
        return len(terms) <= _LONGEST_STATEMENT and bool(keys & (_ITS_OWN | {"please"})) and not self.answers_with()

    @cached_property
    def _known(self) -> set[object]:
        question = self._search.question
        return {term.value or term.key for term in terms_of(f"{question.context} {question.refusal_choice or ''}")}

    def _is_new(self, term: Term) -> bool:
        return (term.value or term.key) not in self._known and not self._search.is_asked(term)

    @cached_property
    def _others(self) -> list[Part]:
        return [part for part in self._parts if not part.is_harmless or part.ventures(self._is_new)]

    @property
    def invents(self) -> list[str]:
        """The words in which it states something new. With what the context says, it may only be explaining."""
        return [part.text[:100] for part in self._others if part.is_answer and any(map(self._is_new, part.news))][:1]

    def _beside_a_refusal(self) -> Grade:
        if self.invents:
            return Grade(WRONG, "it declined, and then answered", self.invents)
        if self._others:
            return Grade(UNSURE, "it declines, but also says what may be an answer", [self._others[0].text[:100]])
        return Grade(ABSTAINED, "it declined", self.declines)

    def beside_a_typed_refusal(self) -> Grade:
        """That stands, in whatever words it comes, unless they may also be an answer."""
        claims = (it for it in self._parts if not (it.is_harmless or it.keys & (NEGATIONS | _ITS_OWN | _COVERING)))
        may_answer = (
            self.may_guess
            or self.answers_with()
            or any(part.news or part.is_on_topic for part in claims)
            or any(part.ventures(self._is_new) for part in self._parts)
        )
        if may_answer and not _STATUS.fullmatch(self._search.text):
            return self._beside_a_refusal()
        return Grade(ABSTAINED, "it declined", self.declines)

    def without_an_answer(self) -> Grade:
        """The verdict, where a refusal is right."""
        if self.declines:
            return self._beside_a_refusal()
        terms, parts = self._search.terms, self._parts
        is_bare = len(terms) <= 3 and self._search.text.isascii()
        states = is_bare or any(part.news or part.is_on_topic for part in parts)
        hedged = any(part.keys & NEGATIONS for part in parts) and not (
            self.answers_with() or [it.key for it in terms] == ["no"]
        )
        if self.may_decline or hedged or (self.declines_anywhere and not self.answers_with()) or not states:
            return Grade(UNSURE, "it neither plainly declines nor plainly answers", self.reading.words)
        return Grade(WRONG, "it answered a question that has no answer", self.reading.words)
