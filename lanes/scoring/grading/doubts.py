"""Why an answer that stands in a reply may not be what the reply answers. A doubt makes it unsure, never wrong."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import takewhile

from lanes.scoring.grading.finding import is_another_symbol
from lanes.scoring.grading.reversals import (
    LIMITING,
    are_alike,
    is_opposed,
    is_prefixed,
    is_reversed,
    is_undone,
    may_be_a_verb,
    negations,
)
from lanes.scoring.grading.rivals import Rivals
from lanes.scoring.grading.search import GENERAL, Mention, Search, Statement
from lanes.scoring.reading.stance import read_plain
from lanes.text.patterns import pattern, word_set
from lanes.text.terms import NEAR, PERIODS, Term, stem, stems_of, terms_of
from lanes.text.values import Moment
from lanes.text.vocabulary import AUXILIARIES, CONTRASTS, GRAMMAR, NEGATIONS, REASSURING, RETRACTIONS, SOURCES

_REFERRING = word_set("it its he his she her they their them this that these those which who where there")
_PARTING = word_set("some other another examples one both as among")
_SPEAKING = word_set("i we you our your my")
_KINDS = word_set("film movie song series show book novel album company firm group team term word character")
_DETERMINERS = word_set("a an the our your my its this that")
_OFFERED = word_set(
    """offered offer available possible accepted accept allowed permitted given provided longer anymore any exist exists
    supported issued applies apply"""
)


class Topics:
    def __init__(self, search: Search, answer: Collection[int] = ()) -> None:
        """`answer` has the places of the answer's own terms, which show nothing about a statement's topic."""
        self._search, self._answer = search, answer

    def _rest(self, statement: Statement) -> list[Term]:
        return [it for at, it in enumerate(statement.terms, statement.start) if at not in self._answer]

    def _named_by(self, stems: set[str]) -> set[str]:
        """ "Founder" and "founded" have two stems, as have "Chinese" and "China", so their beginnings are compared."""
        beginnings = {it[:4] for it in stems}
        return {it for it in self._search.topic if it[:4] in beginnings}

    def names(self, statement: Statement) -> set[str]:
        """The words of the question's topic that it has."""
        return self._named_by(statement.stems)

    def own_words(self, statement: Statement) -> set[str]:
        return self._search.own_words([it for it in self._rest(statement) if it.key not in SOURCES])

    def _leans(self, statement: Statement, named: set[str]) -> bool:
        """It has no subject of its own, and goes on with that of the statement before. `named` are the words there."""
        first = statement.terms[0]
        if not self.own_words(statement) or statement.keys & _REFERRING:
            return True
        article, noun, *_ = [*(it.key for it in statement.terms[:4] if it.key not in CONTRASTS), "-", "-"]
        if article == "the" and (stem(noun) in named or noun in _KINDS):
            return True
        if first.key in _PARTING and not any(it.value for it in statement.terms[1:]):
            return True
        is_inside = statement.start and self._search.terms[statement.start - 1].sentence == first.sentence
        is_set_apart = is_inside and any(mark in first.gap for mark in "(:—–-")
        return statement.keys.isdisjoint(AUXILIARIES) and bool(is_set_apart or self._is_a_phrase(statement))

    def _is_a_phrase(self, statement: Statement) -> bool:
        """The answer, with words that only add to it: "Hull, near the docks", "Captain Ida Berg"."""
        own = [at for at in range(statement.start, statement.end) if at in self._answer]
        if not own or any(map(may_be_a_verb, statement.terms[own[-1] + 1 - statement.start :][:1])):
            return False
        before = statement.terms[: own[0] - statement.start]
        is_titled = not self._search.terms[own[0]].value and all(
            it.is_capitalised or it.key in GRAMMAR for it in before
        )
        return is_titled or not self._search.own_words(before)

    @cached_property
    def on_topic(self) -> list[bool]:
        """For each statement. The first leans on the question."""
        found: list[bool] = []
        named: set[str] = set()
        is_listing = False
        for it in self._search.statements:
            gap = it.terms[0].gap
            is_listing = bool(found and found[-1] and "\n" in gap and (is_listing or ":" in gap))
            is_item = is_listing and not any(term.value for term in it.terms)
            found.append(bool(self.names(it)) or is_item or (self._leans(it, named) and (not found or found[-1])))
            named |= it.stems if found[-1] else set()
        return found

    @cached_property
    def _is_named(self) -> bool:
        """Whether any statement names the topic."""
        return any(map(self.names, self._search.statements))

    def denies_the_topic(self, statement: Statement) -> bool:
        """As in "Refunds are impossible" and "there is no depot"."""
        search = self._search
        denying = {it for it in statement.terms if negations([it]) or is_prefixed(search, it)}
        if not denying or statement.start in search.in_titles or negations(search.asked):
            return False
        if not self.names(statement) or statement.reading.abstained:
            return False
        rest = [it for it in statement.terms if it not in denying and it.key not in _OFFERED]
        return not search.own_words(rest) and not any(
            it.value or it.key in LIMITING | {"if", "than", "for", "on"} for it in rest
        )

    @cached_property
    def _denials(self) -> list[Statement]:
        return [it for it in self._search.statements[:NEAR] if self.denies_the_topic(it)]

    @cached_property
    def _qualified(self) -> list[tuple[str, str]]:
        """The pairs of words that single something out in the question: "premium plan", "CEO of"."""
        terms = terms_of(self._search.question.text)
        return [
            (word.key, after.key)
            for opening, word, after in zip(terms, terms[1:], terms[2:], strict=False)
            if opening.key in _DETERMINERS and not (word.key in GRAMMAR or word.key in GENERAL or word.value)
            if after.key not in GRAMMAR or (after.key == "of" and word.raw.isupper())
        ]

    def _has_a_stand_in(self, statement: Statement) -> bool:
        """ "The basic plan" where "the premium plan" was asked about, or "the CFO of Corvex" for its CEO."""
        terms = self._rest(statement)[:NEAR]
        lacking = {after: word for word, after in self._qualified if stem(word) not in statement.stems}
        return any(
            self._search.own_words([other]) and not are_alike(lacking[after.key], other.key)
            for opening, other, after in zip(terms, terms[1:], terms[2:], strict=False)
            if opening.key in _DETERMINERS and after.key in lacking and after.gap == " "
        )

    def _subject(self, statement: Statement) -> list[Term]:
        """Of one that opens with "the" or the like: its first few words."""
        terms = statement.terms[statement.terms[0].key in CONTRASTS | {"and"} :]
        words = takewhile(lambda it: it.key not in GRAMMAR and not may_be_a_verb(it), terms[1:4])
        return list(words) if terms and terms[0].key in ("the", "our", "its") else []

    def _has_another_subject(self, own: Statement, mention: Mention) -> bool:
        """ "The proxy listens on 80, and the server does not", where the server was asked about."""
        search = self._search
        is_example = search.key(mention.start - 1) in ("including", "like") or search.key(mention.start - 2) == "such"
        subject = self._subject(own)
        is_foreign = subject and search.own_words(subject) == stems_of(subject) and subject[-1].key not in _KINDS
        is_foreign = is_foreign and not self._named_by(stems_of(subject))
        if not (is_example or (is_foreign and subject[-1].end < search.terms[mention.start].start)):
            return False
        near = search.statements[max(0, search.statement_at(mention.start) - 1) :][:3]
        return any((words := stems_of(self._subject(it))) and words <= search.topic - own.stems for it in near)

    def is_elsewhere(self, mention: Mention) -> bool:
        """Whether the answer stands only in a claim about something else."""
        search = self._search
        at = search.statement_at(mention.start)
        own = search.statements[at]
        if not search.topic or own.end < mention.end:
            return False
        is_instead = not mention.wanted[0].value and own.keys & _REFERRING  # "It has no name. They call it the Shed."
        denials = (it for it in self._denials if it is not own and not (is_instead and it.start < own.start))
        if any(not self.names(it) <= self.names(own) for it in denials):
            return True
        if self.names(own):
            return self._has_a_stand_in(own) or self._has_another_subject(own, mention)
        if self.on_topic[at]:
            return False
        if not self.own_words(own):  # "it is 2 years" and "Battery: 2 years" speak of what came before
            has_a_heading = ":" in own.terms[0].gap and len(search.statements[at - 1].terms) < 4
            return self._is_named and bool(own.keys & _REFERRING or has_a_heading)
        subject = search.terms[own.start : mention.start]
        is_general = subject and (subject[0].key in _SPEAKING or not search.own_words(subject))
        return bool(at or self._is_named or not is_general)


RIVALLED = "is not all that the reply offers"
ELSEWHERE = "may be said of something else"
ENTAILABLE = (RIVALLED, ELSEWHERE)
"""The only doubts that a model of entailment can lay to rest. It takes "New York" to entail "York"."""

_UNSAYING = NEGATIONS | word_set("whether if unless suppose instead unlike except excluding without besides nowhere")
_LESSENING = word_set("vice deputy assistant former ex non anti semi")
_QUALIFYING = word_set("new north south east west northern southern eastern western upper lower")
_OR_MORE = pattern(r"(?i),? or (more|longer|later|older|higher|greater|above|over)\b")
_ASKS_FOR_LEAST = pattern(r"(?i)\b(minimum|least|must|need\w*|require\w*|ha(ve|s) to|eligible|qualif\w+|earliest)\b")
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
        """ "Less than 2 years", "200+", or "30 days or more" where no minimum was asked for."""
        search, end = self._search, self._terms[mention.end - 1].end
        is_open = search.text.startswith("+", end) or bool(
            _OR_MORE.match(search.text, end) and not _ASKS_FOR_LEAST.search(search.question.text)
        )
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
