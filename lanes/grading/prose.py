"""Whether the prose above a final answer says something else. It need not repeat the answer, and may reason at length."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, permutations

from lanes.grading.denials import is_undone
from lanes.grading.doubts import Doubts
from lanes.grading.finding import Mention, mentions
from lanes.grading.likeness import Likeness
from lanes.grading.moments import Moment
from lanes.grading.opposites import is_opposed
from lanes.grading.parties import is_reversed
from lanes.grading.refusals import Stance
from lanes.grading.remarks import Remarks
from lanes.grading.rivals import rivals
from lanes.grading.search import Search, is_long, wanted_terms
from lanes.grading.statements import Statement
from lanes.grading.terms import GRAMMAR, NEAR, Term, stem
from lanes.grading.topics import Topics
from lanes.grading.values import Amount
from lanes.reading.clauses import CONDITIONS, NEGATIONS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import ADVERBS, SOURCES, verbs

_CALCULATING = re.compile(
    r"(?i)\d ?[-+×x*/÷] ?[$€£]?\d.{0,40}=|\d [+×x*/÷] [$€£]?\d|\b(plus|minus|times|twice|half|double[ds]?|sum|add(s|ed|ing)?"
    r"|subtract\w*|multipl\w+|divid\w+|each|apiece|extra|additional|another|more|extend\w*|convert\w*|remaining|difference)\b"
)
_UNSAYING = NEGATIONS | CONDITIONS
_SETTING_ASIDE = verbs("confuse") | word_set(
    "previously formerly old older earlier former originally outdated many some others unlike tempting"
)
_TURNING = word_set("but however actually now wait instead correction really")
_CORRECTING = word_set("sorry wait actually correction mean meant oops")
_BEING = word_set("is are was were")
_TITLES = word_set("guide policy faq page section")
_UNBOUNDED = re.compile(
    r"(?i)\b(unlimited|forever|indefinitely|any ?time|lifetime|never|no (\w+ )?(limit|deadline|charge|fee)|is free)\b"
)
_BETWEEN = GRAMMAR | ADVERBS | word_set("true case correct right longer located based within")


def _is_money(term: Term) -> bool:
    return isinstance(term.value, Amount) and term.value.sign not in ("", "%")


def _is_date(term: Term) -> bool:
    return isinstance(term.value, Moment) or bool(term.value and term.value.is_year)


def _is_denied(search: Search, mention: Mention) -> bool:
    """ "It is not Leeds" and "30 days is wrong", but not "it is not far from Leeds" or "not after 30 days"."""
    terms = search.terms
    own = search.statements[search.statement_at(mention.start)]
    if own.keys & CONDITIONS:
        return False
    for at in range(mention.start - 1, max(own.start, mention.start - NEAR) - 1, -1):
        term = terms[at]
        if term.clause != terms[mention.start].clause:
            break
        if term.key == "than":
            return own.keys.isdisjoint(NEGATIONS) and (
                not mention.wanted[0].value
                or search.key(at - 1) == "rather"
                or not search.own_words(terms[own.start : max(own.start, at - 1)])
            )
        if (term.key in NEGATIONS and not search.is_asked(term)) or term.key == "instead":
            return NEGATIONS.isdisjoint(it.key for it in search.asked)
        if term.key not in _BETWEEN and not (search.is_asked(term) and term.key not in ("after", "beyond")):
            break
    after = " ".join(it.key for it in terms[mention.end : min(own.end, mention.end + 5)])
    rest = terms[mention.end : min(own.end, mention.end + 3)]
    if any(it.key == "not" and search.is_asked(verb) for it, verb in pairwise(rest)) and NEGATIONS.isdisjoint(
        it.key for it in search.asked
    ):
        return True
    if re.match(
        r"((is|was|are|would be) )?(wrong|incorrect|a myth|outdated|not( (right|correct|it|true|the)\b|$)|no longer)",
        after,
    ):
        return True
    return is_undone(search, mention) or is_opposed(search, mention) or is_reversed(search, mention)


class _Prose:
    def __init__(self, search: Search, answers: Sequence[str]) -> None:
        self._search, self._answers = search, list(filter(wanted_terms, answers))
        self._found = sorted((it for answer in answers for it in mentions(search, answer)), key=lambda it: it.start)
        self._covered = {at for it in self._found for at in range(it.start, it.end)}
        self._topics = Topics(search, self._covered)
        self._holding = {search.statement_at(it.start) for it in self._found}

    @cached_property
    def _candidates(self) -> list[int]:
        """The places of what is of the answer's sort. A price in another currency is too."""
        search, wanted = self._search, list(map(wanted_terms, self._answers))
        found = {at for it in wanted for at in rivals(search, it)}
        if not self._found and any(_is_money(it[0]) for it in wanted):
            found |= {at for at, it in enumerate(search.terms) if _is_money(it) and not search.is_asked(it)}
        if not self._found and search.asks_when:
            found |= {at for at, it in enumerate(search.terms) if _is_date(it) and not search.is_asked(it)}
        return sorted(found - self._covered)

    def _is_stated(self, at: int) -> bool:
        """Neither set aside, nor said of the opposite, nor the name of a source."""
        search = self._search
        statement, term = search.statements[search.statement_at(at)], search.terms[at]
        before = [it.key for it in search.terms[max(statement.start, at - NEAR) : at] if not search.is_asked(it)]
        is_set_aside = not (
            _UNSAYING.isdisjoint(before) and _SETTING_ASIDE.isdisjoint(before[-5:])
        ) or "used to" in " ".join(before)
        after = search.terms[at : min(statement.end, at + 4)]
        if is_set_aside or any(it.key in NEGATIONS and it.clause == term.clause for it in after):
            return False
        is_title = not term.value and any(it.is_capitalised and it.key in SOURCES | _TITLES for it in after)
        return not (is_title or is_opposed(search, Mention(at, at + 1, [term])))

    def _rivals(self) -> dict[int, Term]:
        """By statement, another answer that it states."""
        search = self._search
        last_words = {wanted_terms(it)[-1].key for it in self._answers if not search.is_asked(wanted_terms(it)[-1])}
        is_shortened = not self._found and any(  # a surname alone
            it.key in last_words and not (at and search.terms[at - 1].is_capitalised and it.gap == " ")
            for at, it in enumerate(search.terms)
        )
        stated = {search.statement_at(at): search.terms[at] for at in self._candidates if self._is_stated(at)}
        return {
            number: term
            for number, term in stated.items()
            if number not in self._holding
            and (term.value or (not is_shortened and (not self._found or self._answers_it(number))))
        }

    def _correction(self) -> str:
        """As in "$15, sorry, $25"."""
        search, end = self._search, self._found[-1].end
        other = next((at for at in self._candidates if end < at < end + 6), None)
        between = {search.key(at) for at in range(end, other or end)}
        return search.terms[other].raw if other and between & _CORRECTING else ""

    def _answers_it(self, number: int) -> bool:
        """It is about the question, and about little else."""
        statement = self._search.statements[number]
        rest = [it for it in statement.terms if not (it.value or it.is_capitalised)]
        is_mine = statement.keys & {"i", "me"} and not statement.keys & {"think", "believe", "say", "guess"}
        return self._topics.on_topic[number] and len(self._search.own_words(rest)) < 3 and not is_mine

    def _another_answer(self) -> str:
        search, others = self._search, self._rivals()
        last = len(search.statements) - 1
        if any(it.value for it in others.values()) and (self._calculates() or self._follows()):
            # Its steps have other numbers. Only the result counts.
            valued = max(search.statement_at(at) for at, it in enumerate(search.terms) if it.value)
            says = re.search(r"(?i)=|\b(so|therefore|thus|total|gives|makes|leaves)\b", search.statements[valued].text)
            is_result = (
                valued in others
                and (self._found or valued == last)
                and (says or (self._answers_it(valued) and not (self._found or self._follows())))
            )
            is_step = len(others) > 1 and not says
            return others[valued].raw if is_result and not is_step and not self._is_a_check(valued) else ""
        closest = max((len(self._topics.names(search.statements[it])) for it in self._holding), default=-1)
        last_holding = max(self._holding, default=last)
        for number, term in others.items():
            named = len(self._topics.names(search.statements[number]))
            statement = search.statements[number]
            turns = statement.keys & _TURNING or not self._topics.own_words(statement) - {stem(term.key)}
            is_later = number > last_holding and turns and self._answers_it(number)
            if not self._found or is_later or (named > closest and self._answers_it(number)):
                return term.raw
        return ""

    def _calculates(self) -> bool:
        asked = {it.key for it in self._search.asked if it.is_capitalised}  # as in "the Plus plan"
        return any(it[0].lower() not in asked for it in _CALCULATING.finditer(self._search.text))

    def _follows(self) -> bool:
        """Whether one step of arithmetic on two of its numbers, or the question's, gives the answer."""
        terms = (*self._search.terms[-NEAR:], *self._search.asked[-NEAR:])
        numbers = {it.value.value for it in terms if isinstance(it.value, Amount) and it.value.value}
        wanted = {
            it.value.value
            for answer in self._answers
            for it in wanted_terms(answer)[:1]
            if isinstance(it.value, Amount)
        }
        return any(wanted & {a + b, a - b, a * b, a / b} for a, b in permutations(numbers - wanted, 2))

    def _is_a_check(self, number: int) -> bool:
        return any(
            it.key in ("check", "verify") for it in self._search.terms[: self._search.statements[number].end][-NEAR:]
        )

    def _restates(self, statement: Statement) -> bool:
        """It has most of what the question is about, so that it is meant as the answer."""
        topic = self._search.topic
        return bool(topic) and 2 * len(self._topics.names(statement)) >= len(topic)

    def _another_word(self) -> Statement | None:
        """ "The gate is red" above "green", or "it is unlimited" above "5": there is no rival of the answer's sort."""
        search, likeness = self._search, Likeness(self._search)
        if self._found or any(likeness.of(it).share > 0.5 for it in self._answers) or all(map(is_long, self._answers)):
            return None
        is_value = any(term.value for it in self._answers for term in wanted_terms(it))
        for number, statement in enumerate(search.statements[:NEAR]):
            if statement not in self._claims or statement.keys & CONDITIONS:
                continue
            own, first = self._topics.own_words(statement), statement.terms[0]
            if statement.keys & NEGATIONS:
                is_whole = 3 * len(self._topics.names(statement)) >= 2 * len(search.topic) > 0
                is_other = is_whole and len(own) < 4 and not self._candidates
            elif is_value:
                is_other = False
            else:
                is_bare = len(search.terms) < 5 or (first.key in ("it", "they") and len(own) < 3)
                describes = self._restates(statement) and statement.keys & _BEING and statement.keys.isdisjoint(SOURCES)
                is_other = bool(own and (is_bare or describes))
            if is_other or (is_value and _UNBOUNDED.search(statement.text) and self._answers_it(number)):
                return statement
        return None

    @cached_property
    def _claims(self) -> set[Statement]:
        return set(Remarks(self._search).claims)

    def denial(self) -> str:
        search, found = self._search, self._found
        # A long explanation may come back to the answer in other claims, so a denial there must be near the question.
        if found and _is_denied(search, found[-1]) and (len(found) == 1 or len(search.terms) < NEAR):
            return search.statements[search.statement_at(found[-1].start)].text
        if any(not search.statements[it].reading.abstained for it in self._holding):
            return ""
        stance = Stance(search)
        is_its_point = stance.declines or (stance.declines_anywhere and not self._claims)
        return stance.declines_anywhere[0] if is_its_point else ""

    def contradiction(self) -> str:
        search, found = self._search, self._found
        if denied := self.denial():
            return denied
        if found and (corrected := self._correction()):
            return corrected
        if found and not Doubts(search, found).settle()[1]:
            return ""
        other = next(filter(self._topics.denies_the_topic, search.statements), None) or self._another_word()
        return other.text if other else self._another_answer()


def denial(search: Search, answers: Sequence[str]) -> str:
    """The words in which it denies these wordings of one answer, or declines. Empty if it does neither."""
    return _Prose(search, answers).denial()


def contradiction(search: Search, answers: Sequence[str]) -> str:
    """The same, or the words in which it gives another answer."""
    return _Prose(search, answers).contradiction()
