"""Whether a statement is about what was asked. "Shipping takes 30 days" says nothing of refunds."""

from collections.abc import Collection
from functools import cached_property
from itertools import takewhile

from lanes.grading.denials import LIMITING, is_prefixed, negations
from lanes.grading.opposites import are_alike
from lanes.grading.parties import may_be_a_verb
from lanes.grading.search import GENERAL, Mention, Search
from lanes.grading.statements import Statement
from lanes.text.patterns import word_set
from lanes.text.terms import NEAR, Term, stem, stems_of, terms_of
from lanes.text.vocabulary import AUXILIARIES, CONTRASTS, GRAMMAR, SOURCES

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
        for it in self._search.statements:
            found.append(bool(self.names(it)) or (self._leans(it, named) and (not found or found[-1])))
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
