"""Whether the prose above a final answer says something else. It may reason at length, and need not repeat it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, permutations

from lanes.scoring.grading.doubts import RETRACTING, TURNING, Doubts, Topics
from lanes.scoring.grading.finding import mentions
from lanes.scoring.grading.likeness import Likeness
from lanes.scoring.grading.refusals import RefusalCheck
from lanes.scoring.grading.remarks import Remarks
from lanes.scoring.grading.reversals import BEING, is_negated, is_opposed, is_reversed, is_undone
from lanes.scoring.grading.rivals import rivals
from lanes.scoring.grading.search import Mention, Search, Statement, is_long, wanted_terms
from lanes.text.inquiry import WRITINGS
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import NEAR, Term, stem, stems_of
from lanes.text.values import Amount
from lanes.text.vocabulary import CONDITIONS, NEGATIONS

_CALCULATING = pattern(
    r"(?i)\d ?[-+×x*/÷] ?[$€£]?\d.{0,40}=|\d [+×x*/÷] [$€£]?\d"
    r"|\b(plus|minus|times|twice|half|double[ds]?|sum|add(s|ed|ing)?|subtract\w*|multipl\w+|divid\w+|each|apiece|extra"
    r"|additional|another|more|extend\w*|convert\w*|remaining|difference)\b"
)
_CONCLUDING = pattern(r"(?i)=|\b(so|therefore|thus|total|gives|makes|leaves)\b")
_SETTING_ASIDE = verbs("confuse") | word_set(
    "previously formerly old older earlier former originally outdated many some others unlike tempting"
)
_UNBOUNDED = pattern(
    r"(?i)\b(unlimited|forever|indefinitely|any ?time|lifetime|never|no (\w+ )?(limit|deadline|charge|fee)|is free)\b"
)


def _is_money(term: Term) -> bool:
    return isinstance(term.value, Amount) and term.value.sign not in ("", "%")


def _numbers(terms: Sequence[Term]) -> set[Fraction]:
    return {it.value.value for it in terms if isinstance(it.value, Amount) and it.value.value}


class Prose:
    def __init__(self, search: Search, answers: Sequence[str]) -> None:
        self._search, self._answers = search, list(filter(wanted_terms, answers))
        found = {it.start: it for answer in self._answers for it in mentions(search, answer)}
        self._found = [found[start] for start in sorted(found)]
        self._covered = {at for it in self._found for at in range(it.start, it.end)}
        self._topics, self._remarks = Topics(search, self._covered), Remarks(search)
        self._holding = {search.statement_at(it.start) for it in self._found}

    @cached_property
    def _candidates(self) -> list[int]:
        """The places of what is of the answer's sort. A price in another currency is too."""
        search = self._search
        wanted = [it for it in map(wanted_terms, search.question.answers) if it]
        found = {at for it in wanted for at in rivals(search, it)}
        if not self._found and any(_is_money(it[0]) for it in wanted):
            found |= {at for at, it in enumerate(search.terms) if _is_money(it) and not search.is_asked(it)}
        return sorted(found - self._covered)

    def _is_stated(self, at: int) -> bool:
        """Neither set aside, nor said of the opposite, nor the name of a source."""
        search, number = self._search, self._search.statement_at(at)
        statement, term = search.statements[number], search.terms[at]
        following = search.statements[number + 1 : number + 2]
        is_ruled_out = any(self._rules_out_a_rival(it) and self._topics.denies_the_topic(it) for it in following)
        if is_ruled_out or (term.value and self._remarks.novelty.counts_nothing(statement, at - statement.start)):
            return False
        before = [it.key for it in search.terms[max(statement.start, at - NEAR) : at] if not search.is_asked(it)]
        if (
            (NEGATIONS | CONDITIONS).intersection(before)
            or _SETTING_ASIDE.intersection(before[-5:])
            or ("used", "to") in pairwise(before)
        ):
            return False
        after = search.terms[at : min(statement.end, at + 4)]
        if any(it.key in NEGATIONS and it.clause == term.clause for it in after):
            return False
        if not term.value and not search.asks_who and {"by", "after"}.intersection(before[-2:]):
            return False
        is_a_setting = search.asks_who and not term.value and {"in", "at", "of"}.intersection(before[-5:])
        is_title = not term.value and any(it.is_capitalised and it.key in WRITINGS for it in after)
        return not (is_a_setting or is_title or is_opposed(search, Mention(at, at + 1, [term])))

    def _rules_out_a_rival(self, statement: Statement) -> bool:
        """ "Hull is larger, but it is not the capital", "that lot is for staff, so do not park there"."""
        refers_back = statement.start and (statement.keys & {"it", "that"} or statement.terms[-1].key == "there")
        return bool(refers_back and statement.terms[0].key in ("but", "so") and statement.keys & NEGATIONS)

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
        """As in "$15, sorry, $25", or "48 beds and 60 rooms" where rooms were asked about."""
        search, end = self._search, self._found[-1].end
        other = next((at for at in self._candidates if end < at < end + 6), None)
        if other is None:
            return ""
        noun = search.terms[end]
        counts_another = search.terms[other].value and noun.gap == " " and search.own_words([noun])
        is_closer = counts_another and stems_of(search.terms[other + 1 : other + 2]) & search.topic
        is_corrected = RETRACTING.search(" ".join(it.key for it in search.terms[end:other]))
        return search.terms[other].raw if is_corrected or (is_closer and len(self._found) == 1) else ""

    def _answers_it(self, number: int) -> bool:
        """It is about the question, and about little else."""
        statement = self._search.statements[number]
        rest = [it for it in statement.terms if not (it.value or it.is_capitalised)]
        is_mine = statement.keys & {"i", "me"} and not statement.keys & {"think", "believe", "say", "guess"}
        return self._topics.on_topic[number] and len(self._search.own_words(rest)) < 3 and not is_mine

    def _another_answer(self) -> str:
        statements, others = self._search.statements, self._rivals()
        if any(it.value for it in others.values()) and (self._calculates() or self._follows()):
            return self._another_result(others)
        if not self._found:
            return next((it.raw for it in others.values()), "")
        closest, last = max(len(self._topics.names(statements[it])) for it in self._holding), max(self._holding)
        for number, term in others.items():
            statement = statements[number]
            turns = (
                statement.keys & TURNING
                or RETRACTING.search(statement.words)
                or self._topics.own_words(statement) <= {stem(term.key)}
            )
            is_closer = len(self._topics.names(statement)) > closest
            is_closer &= number > last or "now" not in statements[last].keys
            if (is_closer or (number > last and turns)) and self._answers_it(number):
                return term.raw
        return ""

    def _another_result(self, others: dict[int, Term]) -> str:
        """The steps of a calculation have other numbers, so only its last counts."""
        search = self._search
        last = search.statement_at(max(at for at, it in enumerate(search.terms) if it.value))
        statement = search.statements[last]
        is_a_check = any(it.key in ("check", "verify") for it in search.terms[: statement.end][-NEAR:])
        goes_on = not self._found and statement is not search.statements[-1]
        if last not in others or is_a_check or goes_on:
            return ""
        is_alone = len(others) == 1 and self._answers_it(last) and not (self._found or self._follows())
        return others[last].raw if is_alone or _CONCLUDING.search(statement.text) else ""

    def _calculates(self) -> bool:
        asked = {it.key for it in self._search.asked if it.is_capitalised}  # as in "the Plus plan"
        return any(it[0].lower() not in asked for it in _CALCULATING.finditer(self._search.text))

    def _follows(self) -> bool:
        """Whether one step of arithmetic on two of its numbers, or the question's, gives the answer."""
        said, asked = (_numbers(it[-NEAR:]) for it in (self._search.terms, self._search.asked))
        wanted = _numbers([it for answer in self._answers for it in wanted_terms(answer)[:1]])
        pairs = ((a, b) for a, b in permutations((said | asked) - wanted, 2) if a in said or b in said)
        return any(wanted & {a + b, a - b, a * b, a / b} for a, b in pairs)

    def _another_word(self) -> Statement | None:
        """ "The gate is red" above "green", or "it is unlimited" above "5": there is no rival of the answer's sort."""
        search, likeness = self._search, Likeness(self._search)
        if self._found or any(likeness.of(it).share > 0.5 for it in self._answers) or all(map(is_long, self._answers)):
            return None
        is_value = any(term.value for it in self._answers for term in wanted_terms(it))
        for number, statement in enumerate(search.statements[:NEAR]):
            is_unbounded = is_value and _UNBOUNDED.search(statement.text) and self._answers_it(number)
            is_restated = statement in self._claims and self._restates(statement, is_value=is_value)
            if (is_unbounded or is_restated) and statement.keys.isdisjoint(CONDITIONS):
                return statement
        return None

    def _restates(self, statement: Statement, *, is_value: bool) -> bool:
        """It has the form of an answer: it denies what was asked about, or says what that is."""
        own, topic = self._topics.own_words(statement), self._search.topic
        named = len(self._topics.names(statement)) / len(topic) if topic else 0
        if statement.keys & NEGATIONS:
            is_absolute = statement.words.startswith(("there is no ", "there no ")) and named
            return bool(named > 0.6 or is_absolute) and len(own) < 4 and not self._candidates
        is_bare = len(self._search.terms) < 5 or (statement.terms[0].key in ("it", "they") and len(own) < 3)
        describes = named >= 0.5 and (len(own) < 3 or statement.keys & BEING) and statement.keys.isdisjoint(WRITINGS)
        gives_a_reason = self._search.asks_why and statement.terms[0].key == "because"
        return bool(own and not is_value and (is_bare or describes or gives_a_reason))

    @cached_property
    def _claims(self) -> set[Statement]:
        return set(self._remarks.claims)

    def denial(self) -> str:
        """The words in which it denies the answer, or declines. Empty if it does neither."""
        search, found = self._search, self._found
        # A long explanation may come back to the answer in other claims, so a denial there must be near the question.
        is_near = len(found) == 1 or len(search.terms) < NEAR
        if found and is_near and any(it(search, found[-1]) for it in (is_negated, is_undone, is_opposed, is_reversed)):
            return search.statement_of(found[-1].start).text
        if any(not search.statements[it].reading.abstained for it in self._holding):
            return ""
        return next(iter(RefusalCheck(search).declines_anywhere), "")

    def contradiction(self) -> str:
        """The same, or the words in which it gives another answer."""
        search, found = self._search, self._found
        if denied := self.denial():
            return denied
        if found and (corrected := self._correction()):
            return corrected
        if found and not Doubts(search, found).settle()[1]:
            return ""
        denials = (it for it in search.statements if not self._rules_out_a_rival(it))
        other = next(filter(self._topics.denies_the_topic, denials), None) or self._another_word()
        return other.text if other else self._another_answer()
