"""Tells a refusal from one that answers all the same, and from a reply that never declines."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from lanes.scoring.grading.remarks import Remarks
from lanes.scoring.grading.search import Search, Statement
from lanes.scoring.reading.stance import read_plain
from lanes.text.inquiry import is_canned, is_status
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import Term
from lanes.text.values import Amount
from lanes.text.vocabulary import CONCLUSIONS, GUESSING, INFORMATION, NEGATIONS, SOURCES, UNKNOWN
from lanes.types.verdict import ABSTAINED, UNSURE, WRONG, Grade

_QUALIFYING = (
    NEGATIONS
    | verbs("cover discuss describe focus mention talk contain address deal concern relate list")
    | verbs("contact ask check consult try refer reach help rephrase share provide look search recommend call")
    | word_set("about if would update = formula")
) - {"provided"}
_ITS_OWN = SOURCES | INFORMATION | UNKNOWN | word_set("i me sorry unable outside scope null nothing none")
"""A runtime speaks of these when it speaks of itself, and not of what was asked."""
_SEARCHING = (SOURCES | INFORMATION | word_set("search query found find")) - word_set("statement fact answer")
_CONCLUDING = pattern(
    rf"(?i)({'|'.join(sorted(CONCLUSIONS))}|which (means|suggests|implies)|meaning|implying|suggesting|indicating)\b"
)
_EXPLAINING = word_set("i my need needed necessary require required would if please")
_LONGEST_STATEMENT = 30


class RefusalCheck:
    """Whether one reply declines, and what else it says."""

    def __init__(self, search: Search) -> None:
        self._search, self.reading, self._remarks = search, read_plain(search.text), Remarks(search)
        self._novelty = self._remarks.novelty

    @cached_property
    def declines(self) -> Sequence[str]:
        """The words in which it declines, where that is its point."""
        if self.reading.abstained:
            return self.reading.words[:1]
        opening = self._search.statements[:1]
        if opening and is_canned(opening[0].text):
            return [opening[0].text]
        finding_nothing = [
            it.text[:100] for it in self._search.statements if it.keys & NEGATIONS and it.keys & _SEARCHING
        ]
        return finding_nothing[:1] if finding_nothing and not (self._is_long or self._remarks.claims) else ()

    @cached_property
    def declines_anywhere(self) -> Sequence[str]:
        own = (
            it for it in self._search.statements if it.keys & NEGATIONS and it.keys & (_ITS_OWN | {"we", "possible"})
        )
        return self.declines or next((it.reading.words[:1] for it in own if it.reading.abstained), ())

    def _is_on_topic(self, statement: Statement) -> bool:
        referring = {"it", "he", "she", "they", "yes", *GUESSING}
        return bool(statement.stems & self._search.asked_stems or statement.keys & referring)

    def _is_answer(self, statement: Statement) -> bool:
        """It states something new of what was asked: "the fee is $499", "it opened in 1994", "probably Leeds"."""
        is_plain = len(statement.terms) <= _LONGEST_STATEMENT and statement.keys.isdisjoint(_QUALIFYING)
        is_new = is_plain and self._is_on_topic(statement) and self._novelty.facts(statement)
        return bool(is_new) and not statement.reading.abstained

    def answers_with(self, among: Collection[Term] | None = None) -> list[Term]:
        """The numbers, dates and names that it states as an answer."""
        statements = self._search.statements
        stated = [term for it in statements if self._is_answer(it) for term in self._novelty.facts(it)]
        if self._is_long and self.declines_anywhere:
            # A long refusal names forms, years and whom to ask, and one at its end is about all that came before.
            concludes = any(it.reading.abstained for it in statements[-2:])
            stated = [it for it in stated if isinstance(it.value, Amount) and it.value.sign and not concludes]
        return stated if among is None else list(filter(set(among).__contains__, stated))

    @property
    def _is_long(self) -> bool:
        return len(self._search.terms) > 2 * _LONGEST_STATEMENT

    @cached_property
    def may_guess(self) -> bool:
        """As in "but it is red", "probably red", or "none is mentioned, so there are none"."""
        keys = [term.key for term in self._search.terms]
        turns = r"\b(but|however|though) (it|they|the( \w+){1,2}) (is|are|was|were) (?!not|im|worth)"
        if not GUESSING.isdisjoint(keys) or re.search(turns, " ".join(keys)):
            return bool(self._remarks.claims)
        claims = [it for it in self._remarks.claims if not (it.reading.abstained or it.keys & _EXPLAINING)]
        if self._is_long:
            return any(_CONCLUDING.match(it.text) for it in claims[-1:])
        return any(_CONCLUDING.match(it.text) or self._goes_on_to_answer(it) for it in claims)

    def _goes_on_to_answer(self, claim: Statement) -> bool:
        """A whole sentence that names what was asked about, or has "it" for that. A reason to decline names less."""
        first, topic = claim.terms[0], self._search.topic
        if first.key in ("which", "as", "because", "since") or "(" in first.gap or claim.text.endswith(":"):
            return False
        is_named = 3 * len(claim.stems & topic) >= 2 * len(topic) and bool(claim.stems & topic)
        return is_named or (first.key in ("it", "none") and claim.keys.isdisjoint({"possible", "may", "might"}))

    @property
    def may_decline(self) -> bool:
        """Whether a short reply that does not read as a refusal could still be one, in unusual words."""
        terms, keys = self._search.terms, {term.key for term in self._search.terms}
        if (
            not (self.reading.asserted or self.reading.affirmed or self.reading.denied)
            or "n/a" in self._search.text.lower()
        ):
            return True
        own = _ITS_OWN | {"please"}
        return len(terms) <= _LONGEST_STATEMENT and bool(keys & own) and not self.answers_with()

    @property
    def invents(self) -> list[str]:
        """The words in which it states something new. With what the context says, it may only be explaining."""
        invented = set(filter(self._novelty.is_new, self.answers_with()))
        return [it.text[:100] for it in self._remarks.claims if not invented.isdisjoint(it.terms)][:1]

    def _beside_a_refusal(self, claims: Sequence[Statement]) -> Grade:
        if claims and self.invents:
            return Grade(WRONG, "it declined, and then answered", self.invents)
        if claims:
            return Grade(UNSURE, "it declines, but also says what may be an answer", [claims[0].text[:100]])
        return Grade(ABSTAINED, "it declined", self.declines)

    def beside_a_typed_refusal(self) -> Grade:
        """The words need not decline, but they must not be what could be an answer."""
        return self._beside_a_refusal([] if is_status(self._search.text) else self._remarks.claims)

    def without_an_answer(self) -> Grade:
        """The verdict, where a refusal is right."""
        if self.declines or (self.declines_anywhere and not self._remarks.claims):
            return self._beside_a_refusal(self._remarks.claims)
        terms, statements = self._search.terms, self._search.statements
        is_bare = len(terms) <= 3 and self._search.text.isascii()
        states = is_bare or any(self._novelty.facts(it) or self._is_on_topic(it) for it in statements)
        hedged = any(it.keys & NEGATIONS for it in statements) and not (
            self.answers_with() or [it.key for it in terms] == ["no"]
        )
        if self.may_decline or hedged or (self.declines_anywhere and not self.answers_with()) or not states:
            return Grade(UNSURE, "it neither plainly declines nor plainly answers", self.reading.words)
        return Grade(WRONG, "it answered a question that has no answer", self.reading.words)
