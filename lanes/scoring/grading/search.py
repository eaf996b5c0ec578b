"""One reply as terms and statements, beside the terms of its question: what every rule starts from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from lanes.scoring.grading.question import Question
from lanes.scoring.reading import Reading
from lanes.scoring.reading.stance import read_plain
from lanes.text import values
from lanes.text.markup import plain
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import PERIODS, Term, stem, stems_of, terms_of
from lanes.text.values import Moment
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS, GRAMMAR, QUESTION_WORDS

_TURNING = (CONTRASTS | CONCLUSIONS | word_set("anyway except")) - {"while"}
_VERB = r"(?:is|are|was|were|has|have|had|will|can|does|do|costs|takes|lasts|uses|gets)(?:n't)?\b"
_SUBJECT = r"(?:i|we|you|they|he|she|there|it|that|this|none)\b(?:'| (?!and\b|or\b|as\b)\w)"
_JOINED = pattern(
    rf"(?i)(?:and|as|because|since|while|yet) (?:{_SUBJECT}|(?:\w+ ){{0,3}}{_VERB})"
    rf"|which (?:{_VERB}|means|suggests|implies)"
    r"|(?:other than|apart from|aside from|besides|beyond) (?:that|the fact|it)\b"
)
_AFTER_COMMA = pattern(
    rf"(?i){_SUBJECT}|the (?:\w+ ){{1,3}}{_VERB}"
    r"|(?:which|who|where|while|yet|still|meaning|implying|suggesting|indicating)\b"
)
_UNREAD = pattern(r" ?\([A-Z&]{2,8}s?\)|(?<=\b[A-Z])\.")
"""The reader would end a clause at an acronym's brackets and points."""
_APART = pattern(r"[;—]|:\s|\s[-–]\s")
_BRACKETED_CLAIM = pattern(rf"(?i)[^()]{{0,80}}?\b(?:{_VERB}|probably|maybe|perhaps)")


class Statement:
    def __init__(self, whole: str, terms: Sequence[Term], start: int) -> None:
        self._whole, self.terms = whole, terms
        self.start, self.end = start, start + len(terms)
        """Its place among the reply's terms."""
        self.text = whole[terms[0].start : terms[-1].end + 1]
        self.keys = {term.key for term in terms}

    @cached_property
    def stems(self) -> set[str]:
        return stems_of(self.terms)

    @cached_property
    def reading(self) -> Reading:
        return read_plain(_UNREAD.sub("", self.text))

    @property
    def words(self) -> str:
        return " ".join(term.key for term in self.terms)

    @property
    def asks(self) -> bool:
        return self.text.endswith("?")

    def part(self, start: int, end: int) -> "Statement":
        return Statement(self._whole, self.terms[start:end], self.start + start)

    def clauses(self) -> list["Statement"]:
        """The "which" of "I do not know which model" opens none, and a label stays with its value."""
        cuts = [
            at
            for at, (before, term) in enumerate(pairwise(self.terms), 1)
            if before.clause != term.clause
            and ":" not in term.gap
            and not (term.key in ("which", "who") and term.gap == " ")
        ]
        return [self.part(start, end) for start, end in pairwise([0, *cuts, len(self.terms)])]


def _opens(text: str, before: Term, term: Term) -> bool:
    if term.sentence != before.sentence or (term.gap != " " and _APART.search(term.gap)):
        return True
    if "(" in term.gap and _BRACKETED_CLAIM.match(text, term.start):
        return True
    if term.key in _TURNING:
        return before.key not in ("do", "doing", "if", "think") and not text.startswith("so far", term.start)
    if term.raw == "And" or (before.value and term.key == "and" and text[term.end + 1 : term.end + 2].isdigit()):
        return False  # in a title, or between two numbers
    return bool(_JOINED.match(text, term.start) or ("," in term.gap and _AFTER_COMMA.match(text, term.start)))


def statements(text: str, terms: Sequence[Term]) -> list[Statement]:
    cuts = [at for at, term in enumerate(terms) if not at or _opens(text, terms[at - 1], term)]
    return [Statement(text, terms[start:end], start) for start, end in pairwise([*cuts, len(terms)])]


_SILENT = ("a", "an", "the", "and")
_PLACING = ("in", "on", "at", "about", "around", "approximately")
_RANGING = ("to", "until", "till", "til", "through", "thru")
_WEEKDAY = pattern(r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?")
_WHICH_PERSON = pattern(
    r"(?i)\b(which|what) (\w+ ){0,3}(\w+(ist|ician|man|woman)|actor|actress|author|writer|poet|singer|composer"
    r"|painter|president|minister|king|queen|person|player|director|manager|employee|engineer|explorer|inventor)\b"
)
_WHY = pattern(r"(?i)\b(why|how (do|does|did|can|could|should|is|are|was|were|to|come)|reason|caused?)\b")
GENERAL = verbs(
    """answer result total sum amount number figure value price cost fee charge rate time date day week month year hour
    minute deadline limit window period duration length long size name place location address reason one take use need
    pay last run happen occur call know locate base situate find see say tell mean stand work leave send get go make
    come give ask look check like receive entitle question default standard allowance policy customer employee worker
    user company firm fund business monthly weekly daily hourly yearly"""
) | word_set(
    """took taken got getting went gone made came gave given paid ran known found said told left sent people about
    around approximately roughly exactly just only currently now usually typically still within up out per each every
    after before until during between over under next because due instead right correct sure yes well ok okay
    please certainly course final finally short simply actually indeed thank thanks hello hi
    rose fell grew lost gained dropped increased decreased"""
)
"""Words that can serve in a sentence about anything, so that they do not show what it is about."""


def _counts(terms: Sequence[Term], at: int) -> bool:
    """Articles and "and" do not, unless it is the A of "vitamin A" or of "A, B"."""
    term = terms[at]
    if term.key in _RANGING:  # "9 to 5" is "9-5"
        return not (0 < at < len(terms) - 1 and terms[at - 1].value and terms[at + 1].value)
    if term.key in ("per", "each", "every") and at + 1 < len(terms):  # "$5 per user" is "$5/user"
        is_rate = term.key == "per" and at and not terms[at - 1].raw.isdigit()
        return not (is_rate or terms[at + 1].key in PERIODS.values())
    if term.key not in _SILENT:
        return True
    opens = not at or terms[at - 1].sentence != term.sentence or "." in term.gap
    is_shouted = 0 < at < len(terms) - 1 and all(
        it.raw.isupper() and len(it.raw) > 1 for it in (terms[at - 1], terms[at + 1])
    )
    return (
        term.raw == "A"
        and not (is_shouted and terms[at - 1].key in GRAMMAR)
        and not (opens and at + 1 < len(terms) and terms[at + 1].gap == " " and terms[at + 1].key not in GRAMMAR)
    )


@lru_cache(maxsize=1024)
def wanted_terms(answer: str) -> Sequence[Term]:
    """Those that a reply must have. "In Leeds" and "about 5" do without their first, and "in stock" does not."""
    terms = terms_of(plain(answer))
    kept = [term for at, term in enumerate(terms) if _counts(terms, at)] or terms
    dated = {at for at, term in enumerate(kept) if isinstance(term.value, Moment) and term.value.day}
    kept = [term for at, term in enumerate(kept) if not (at + 1 in dated and _WEEKDAY.fullmatch(term.key))]
    is_placed = len(kept) > 1 and (kept[0].key in _PLACING or (kept[0].key == "from" and len(kept) == 3))
    return kept[1:] if is_placed and (kept[1].value or (kept[0].raw.islower() and kept[1].is_capitalised)) else kept


def is_long(answer: str) -> bool:
    """A right reply seldom repeats more than six words in a row, so that their absence shows nothing."""
    return len(wanted_terms(answer)) > 6


class Mention(NamedTuple):
    """Where an answer stands among the terms of a reply."""

    start: int
    end: int
    wanted: Sequence[Term]


class Search:
    def __init__(self, question: Question, text: str) -> None:
        self.question, self.text, self.terms = question, text, terms_of(text)
        self.counted = [at for at in range(len(self.terms)) if _counts(self.terms, at)]
        self.asked = wanted_terms(question.text)
        self.asked_stems = stems_of(self.asked)
        self.topic = stems_of([it for it in self.asked if it.key not in GENERAL]) or self.asked_stems
        """The stems that show what the question is about."""
        self._asked_values = {term.value for term in self.asked if term.value}
        self._asked_keys = [term.key for term in self.asked]
        self.asks_who = not {"who", "whom", "whose"}.isdisjoint(self._asked_keys) or bool(
            _WHICH_PERSON.search(question.text)
        )
        self.asks_when = not {"when", "year", "date"}.isdisjoint(self._asked_keys) and "how" not in self._asked_keys
        self.asks_for_a_name = self.asks_who or not {"where", "which", "name", "called"}.isdisjoint(self._asked_keys)
        self.asks_why = bool(_WHY.search(question.text))
        """Or in what way: any statement may answer such a question."""
        self.asks_whether = (QUESTION_WORDS - {"if"}).isdisjoint(self._asked_keys)

    def key(self, at: int) -> str:
        """Empty before the first term and after the last."""
        return self.terms[at].key if 0 <= at < len(self.terms) else ""

    def span(self, start: int, end: int) -> str:
        return self.text[self.terms[start].start : self.terms[end - 1].end][:100]

    def is_asked(self, term: Term) -> bool:
        """Whether the question has it too, so that it is no news."""
        return term.value in self._asked_values if term.value else stem(term.key) in self.asked_stems

    def may_answer(self, fact: Term) -> bool:
        """Whether this name, date or number is of a sort that the question may ask for."""
        if not fact.value or (fact.raw.istitle() and fact.raw.isalpha()):  # "Formula One"
            return self.asks_when if _WEEKDAY.fullmatch(fact.key) else self.asks_for_a_name
        if isinstance(fact.value, Moment) or fact.value.is_year:
            return self.asks_when or "time" in self._asked_keys
        return not (self.asks_for_a_name or self.asks_whether or self.asks_why)

    def own_words(self, terms: Sequence[Term]) -> set[str]:
        """The stems by which these terms speak of something that the question does not."""
        return stems_of([it for it in terms if it.key not in GENERAL]) - self.asked_stems

    @cached_property
    def statements(self) -> list[Statement]:
        return statements(self.text, self.terms)

    @cached_property
    def letters(self) -> str:
        """The reply without its spaces, which get lost in copying."""
        return "".join(term.key for term in self.terms)

    @cached_property
    def in_titles(self) -> set[int]:
        """The places of the terms in a quotation or an opening heading that mostly repeats the question."""
        found: set[int] = set()
        for title in re.finditer(r'"[^"\n]{1,120}"|^[^:.\n]{1,120}:', self.text):
            places = range(*(bisect_left(self.terms, it, key=lambda term: term.start) for it in title.span()))
            words = [self.terms[at] for at in places if self.terms[at].key not in GRAMMAR]
            if len(words) > 1 and 2 * sum(map(self.is_asked, words)) > len(words):
                found.update(places)
        return found

    def statement_at(self, at: int) -> int:
        """The number of the statement that holds this term."""
        return bisect_right(self.statements, at, key=lambda it: it.start) - 1

    def statement_of(self, at: int) -> Statement:
        return self.statements[self.statement_at(at)]

    @cached_property
    def offered(self) -> set[str]:
        """The words on each side of the question's "or"."""
        keys = self._asked_keys
        return {key for at, word in enumerate(keys) if word == "or" for key in keys[max(0, at - 2) : at + 3]}

    @cached_property
    def asked_scale(self) -> int:
        """As in "What was the revenue, in USD millions?"."""
        named = re.search(rf"(?i)\b({'|'.join(values.SCALES)})s\b", self.question.text)
        return values.SCALES[named[1].lower()] if named else 1

    @cached_property
    def asked_unit(self) -> str:
        """As in "How many days?" and "What is the dose in ml?"."""
        named = re.findall(r"\b(?:many|in) ([a-z]+)\b", self.question.text)
        return next(filter(values.is_unit, named), "")
