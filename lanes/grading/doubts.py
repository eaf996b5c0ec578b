"""Why an answer that stands in a reply may not be what the reply answers. A doubt makes it unsure, never wrong."""

import re
from collections.abc import Sequence
from functools import cached_property, partial

from lanes.grading.denials import is_undone
from lanes.grading.finding import is_another_symbol
from lanes.grading.opposites import is_opposed
from lanes.grading.parties import is_reversed
from lanes.grading.rivals import Rivals
from lanes.grading.search import Mention, Search
from lanes.grading.topics import Topics
from lanes.reading.stance import read_plain
from lanes.text.patterns import pattern, word_set
from lanes.text.terms import NEAR, PERIODS
from lanes.text.values import Moment
from lanes.text.vocabulary import GRAMMAR, NEGATIONS, REASSURING, RETRACTIONS

RIVALLED = "is not all that the reply offers"
ELSEWHERE = "may be said of something else"
ENTAILABLE = (RIVALLED, ELSEWHERE)
"""The only doubts that a model of entailment can lay to rest. It takes "New York" to entail "York"."""

_UNSAYING = NEGATIONS | word_set("whether if unless suppose instead unlike except excluding without besides nowhere")
_LESSENING = word_set("vice deputy assistant former ex non anti semi")
_QUALIFYING = word_set("new north south east west northern southern eastern western upper lower")
_BOUNDS = word_set("than over under above below before after exceeding beyond nearly almost < > ≠")
_HEARSAY = pattern(
    r"(?<!\bi )\b(think|thinks|thought|believe|believes|assume|assumed|claims|mistaken\w*|unlike)\b"
    r"|\b(used to|formerly|previously)( \S+){0,3}$|\b(than|rul(e|es|ed|ing) out)( the)?$"
)
RETRACTING = pattern(
    rf"\b({RETRACTIONS}|wait (no|it|i|that)|sorry|wrong|incorrect|mistake|myth|outdated"
    r"|no longer|i mean|2nd thoughts?|make that|in fact|edit|ignore|disregard)\b"
)
_RESTATING = pattern(r"\b(it|they)( is| are| was)(?! (not|worth|best|important|possible|unclear|debatable)\b)")
TURNING = word_set("but however now instead currently until moved changed replaced")
_COMPANY_FORMS = word_set("corporation inc limited plc llc gmbh company")
_MOST_WEIGHED = 50


class Doubts:
    def __init__(self, search: Search, mentions: Sequence[Mention], beside: Sequence[Mention] = ()) -> None:
        """`beside` are the mentions of the other items that are asked for, which are no rivals."""
        self._search, self._terms, self._key = search, search.terms, search.key
        self._mentions = sorted(mentions, key=lambda it: (it.start, -it.end))
        self._rivals = Rivals(search, [*mentions, *beside])
        self._topics = Topics(search, self._rivals.covered)
        self._asked = {term.key for term in search.asked} - {"to", "than"}

    def settle(self) -> tuple[Mention, str]:
        """A mention that is plainly the reply's answer and "", or else one and the doubt about it."""
        first, last = self._mentions[0], self._mentions[-1]
        if last.start > first.start and not NEGATIONS.isdisjoint(self._before(last)[-3:]):
            return last, "may be taken back"
        plain = (mention for mention in self._mentions[:_MOST_WEIGHED] if not self._doubt(mention))
        return (mention, "") if (mention := next(plain, None)) else (first, self._doubt(first))

    def _doubt(self, mention: Mention) -> str:
        doubts = (
            (self.is_not_asserted, "may be negated, asked or supposed"),
            (partial(is_undone, self._search), "may be denied in other words"),
            (partial(is_opposed, self._search), "may be said of the opposite"),
            (partial(is_reversed, self._search), "may have the other role"),
            (self._is_written_otherwise, "has another sign or case"),
            (self._is_an_aside, "stands only in brackets"),
            (self._is_bound, "is given as a bound"),
            (self._rivals.list_it, "stands among others"),
            (self._is_withdrawn, "may be taken back"),
            (self._is_part, "is part of a longer name or word"),
            (self._rivals.compete_with_it, RIVALLED),
            (self._topics.is_elsewhere, ELSEWHERE),
        )
        return next((doubt for applies, doubt in doubts if applies(mention)), "")

    def _words(self, start: int, end: int, beside: int, within: str) -> list[str]:
        """Those in the same "clause" or "sentence" as the term `beside`. The question's own words are blanked."""
        own = getattr(self._terms[beside], within)
        near = (
            at for at in range(max(0, start), min(end, len(self._terms))) if getattr(self._terms[at], within) == own
        )
        titles = () if beside in self._search.in_titles or '"' not in self._search.text else self._search.in_titles
        return ["_" if self._key(at) in self._asked or at in titles else self._key(at) for at in near]

    def _before(self, mention: Mention, within: str = "clause") -> list[str]:
        return self._words(mention.start - NEAR, mention.start, mention.start, within)

    def _after(self, mention: Mention, within: str = "clause") -> list[str]:
        return self._words(mention.end, mention.end + NEAR, mention.end - 1, within)

    def is_not_asserted(self, mention: Mention) -> bool:
        """ "Not Leeds", "Leeds: no", "many think it is Leeds", "Leeds?", "I don't know, so ask Leeds"."""
        before, after = self._before(mention, "sentence"), self._after(mention, "sentence")
        if _UNSAYING.intersection(self._before(mention)) or NEGATIONS.intersection(self._after(mention)[:3]):
            return True
        is_marked_no = self._key(mention.end) == "no" and self._key(mention.end + 1) not in REASSURING
        if is_marked_no or _HEARSAY.search(" ".join(before)):
            return True
        if {"ask", "contact", "try", "able"}.intersection(before + after) and self._declines:
            return True
        end = self._terms[mention.end - 1 + len(after)].end
        return bool(re.match(r"[)\]]?\?(?![\"'])", self._search.text[end : end + 3]))

    @cached_property
    def _declines(self) -> bool:
        return read_plain(self._search.text).abstained

    def _is_written_otherwise(self, mention: Mention) -> bool:
        """ "-F" for "-f", "Co" for "CO", "A minus" for "A"."""
        given = self._terms[mention.start : mention.end]
        if mention.wanted[-1].raw.isupper() and self._key(mention.end) in ("plus", "minus", "positive", "negative"):
            return self._terms[mention.end].gap == " " and len(given[-1].raw) < 4
        return len(given) == len(mention.wanted) and any(map(is_another_symbol, mention.wanted, given))

    def _is_an_aside(self, mention: Mention) -> bool:
        """ "It opened in 2009 (revised 2016)", the mark of a note, "(3)", or a label, "(RFC 3)"."""
        terms, (start, end, wanted) = self._terms, mention
        opening = next((at for at in range(start, max(0, start - 4), -1) if "(" in terms[at].gap), None)
        if opening is None or not wanted[0].value or any(")" in it.gap for it in terms[opening + 1 : start + 1]):
            return False
        is_labelled = (
            opening == start - 1 and terms[opening].is_capitalised and not self._search.is_asked(terms[opening])
        )
        is_mark = (opening == start or is_labelled) and start == end - 1 and re.fullmatch(r"\d\d?", terms[start].raw)
        earlier = self._rivals.between(mention, opening - NEAR, opening)
        return bool(is_mark) or any(terms[at].sentence == terms[start].sentence for at in earlier)

    def _is_bound(self, mention: Mention) -> bool:
        """ "Less than 2 years", "200+"."""
        is_open = self._search.text.startswith("+", self._terms[mention.end - 1].end)
        return bool(mention.wanted[0].value) and (is_open or not _BOUNDS.isdisjoint(self._before(mention)[-1:]))

    @cached_property
    def _retracts(self) -> bool:
        last = self._mentions[-1]
        terms = enumerate(self._terms[last.end :], last.end)
        rest = (term.key for at, term in terms if term.key != "actually" or self._corrects(last, at))
        return bool(RETRACTING.search(" ".join(key for key in rest if key in GRAMMAR or key not in self._asked)))

    def _corrects(self, mention: Mention, at: int) -> bool:
        """The "actually" of "actually, ..." and "it is actually ...", and not that of "this can actually vary"."""
        is_said_of_it = self._key(at - 1) in ("it", "is", "was", "are", "but", "well", "or") and at - mention.end < 20
        return self._terms[at].gap != " " or is_said_of_it or bool(self._rivals.between(mention, at, at + 4))

    def _is_withdrawn(self, mention: Mention) -> bool:
        """ "Actually ...", "but it is Hull", "it is now 55", unless the reply then comes back to it."""
        terms, end = self._terms, max(self._mentions[-1].end, mention.end)
        for at in range(end, min(len(terms), end + NEAR)):
            term, opens = terms[at], terms[at].clause != terms[at - 1].clause
            if term.sentence > terms[end - 1].sentence + 1:
                break
            if term.key in ("no", "wait") and opens and self._key(at + 1) and terms[at + 1].gap.strip():
                return True
            if term.key in TURNING and term.key not in self._asked:
                start, reach = max(end, at if opens else at - 3), 4 if self._rivals.are_many(mention) else 7
                if any(terms[it].sentence == term.sentence for it in self._rivals.between(mention, start, at + reach)):
                    return True
                says = " ".join(map(self._key, range(start, at + 5)))
                if not mention.wanted[0].is_capitalised and _RESTATING.search(says):
                    return True
        return self._retracts

    def _is_part(self, mention: Mention) -> bool:
        """ "Gluten-free", "New York", "shop.com.au". More of a person's name is the same person."""
        terms, (start, end, _) = self._terms, mention
        for at, own in ((start - 1, terms[start]), (end, terms[end - 1])):
            if not self._key(at) or at in self._rivals.covered or self._search.is_asked(terms[at]):
                continue
            other, gap = terms[at], terms[max(at, start)].gap
            # "The Danish krone", where Denmark's was asked for, and "Corvex Ltd" are no other names.
            is_derived = any(len(it) > 4 and other.key.startswith(it) for it in self._search.asked_stems)
            if gap == " " and (is_derived or (at == end and other.key in _COMPANY_FORMS)):
                continue
            if at < start:
                is_apart = not gap and (other.key in GRAMMAR or own.raw[0].isupper())  # a space that was lost
            else:
                is_rate = other.key in PERIODS.values() or not own.raw[0].isdigit()
                is_unit = own.value and not other.value and (gap != "/" or is_rate) and (gap or other.raw.islower())
                is_apart = bool(is_unit or (not gap and isinstance(own.value, Moment)))  # or a footnote
            if (gap in ("-", "/", "", "@") and not is_apart) or (
                gap == "." and (other if at == end else own).raw.islower()
            ):
                return True
            is_longer = other.is_capitalised and end - start == 1 and not self._search.asks_who
            is_longer = own.is_capitalised and (is_longer or (at < start and other.key in _QUALIFYING))
            if gap == " " and (is_longer or (at < start and other.key in _LESSENING)):
                return True
        return False
