"""What may stand beside a refusal. Every statement that is of none of these sorts may be an answer.

The sorts are: declining, talk about the search for an answer, advice on where to ask, saying what the sources are
about, saying why the matter is open, and repeating the context. The lists are model-written.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise, takewhile

from lanes.grading.inquiry import COURTEOUS, HEDGING, OF_INQUIRY, STATED, TALK, WRITINGS, is_canned
from lanes.grading.news import News
from lanes.grading.search import Search
from lanes.grading.statements import Statement
from lanes.grading.terms import GRAMMAR, Term, stem, stems_of
from lanes.grading.values import Amount
from lanes.reading.clauses import NEGATIONS, QUESTION_WORDS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import ADVERBS, AUXILIARIES, UNKNOWN, verbs

_FINITE = AUXILIARIES - word_set("be been being won")
_EMPTY = GRAMMAR | ADVERBS
_ECHOING = word_set("it that they there none no not nothing")
_SUBORDINATING = QUESTION_WORDS | verbs("ask mention") | word_set("about on of for regarding concerning to into")
_WITHOUT_SAYING = re.compile(r"\bwithout (saying|stating|specifying|mentioning|giving|naming)\b")
_FRAMING = word_set("after upon based according looking having from in as given going")
_REPORTING = re.compile(
    r"((?!not |no |nothing |none |neither |to |if |whether )\S+ )*(said|sure|(say|state|show|confirm|indicate|note)s?)"
    r" (that (?!i |not? )|it |they |there (?!\w+ no (\w+ )?(mention|information))|you |we |the (?!\w+$))"
)
""" "The documents say that ..." is as good as saying it."""
_OFFERING = re.compile(
    r"\b(my|the) (answer|guess)\b|\b(found|see|saw|say|guess|recall|remember|know|read|go with|to me|told me) \w"
)

_CONSULTING = verbs("contact ask check consult refer reach rephrase clarify provide look search call visit email")
_CONSULTING |= word_set("specify paste upload send review speak help assist let")
_FINDING = word_set("find found confirm see know tell get share")
"""These advise only where they are said to the user."""
_BEFORE_ADVICE = (AUXILIARIES | HEDGING) | word_set(
    """i you we it your the a an to please kindly also just instead still then want wish need like recommend suggest
    advise encourage try best better good idea bet option way worth feel free do not hesitate happy glad able strongly
    always so but and however for with if once"""
)
_POINTING = re.compile(
    r"\b(may|might|could|should|would|will|can|usually|typically|often|likely|probably)( \w+){0,4} "
    r"(tell you|help|assist|confirm|advise|clarify|know|answer"
    r"|(have|provide|give you|list|state|include|contain) (\w+ ){0,2}(it|this|that|details?|information|answer)"
    r"|(found|listed|printed|stated|specified|shown) (in|on|at) (your|the|their|its))\b(?! that \w)"
    r"|\b(best|good|right) (place|source|person|people) (to|for)\b"
)
"""As in "the seller should be able to tell you" and "it may be printed on your receipt"."""
_OWNERS = word_set("product manufacturer store company official current actual original applicable")

_DESCRIBING = verbs("discuss describe focus mention talk address deal concern relate outline detail explain about")
_HOLDING = verbs("cover contain include list provide specify give have has answer help assist see found")
_LIMITING = word_set("only just solely mainly mostly")

_SUPPOSING = word_set("if unless without once")
_CONSEQUENCE = re.compile(r"(\S+ ){3,}(then|(you|it|they|there) (will|is|are|must|can|get|pay))\b(?! ask| contact)")
_VARYING = verbs("vary depend differ")
_DISTINGUISHING = re.compile(r"\b(not the same|(different|separate|distinct) from|unrelated to)\b")
_WANTING = re.compile(
    r"(the (question|user)|you) (is |are |have )?(ask\w*|(wants?|would like)( to know)?) (for|about|if|how|the|wh\w+)\b"
    r"|(\w+ )?(i|we|one)( would| will)? (\w+ )?(need|require)"
)
_SYMPATHY = re.compile(r"i (understand|appreciate|reali[sz]e|know|see) (that )?(how|this|that (is|can|may)|your)\b")
_NEXT_ITEM = re.compile(r"[:(]|\n\s{0,9}[-*•]")
_LONGEST_ITEM = 8


def _first(terms: Sequence[Term], kind: Collection[str]) -> int | None:
    return next((at for at, term in enumerate(terms) if term.key in kind), None)


def _has_a_verb(terms: Sequence[Term]) -> bool:
    """Outside an indirect question, as "what it is" is."""
    return any(it.key in _FINITE for it in takewhile(lambda it: it.key not in QUESTION_WORDS, terms))


class Remarks:
    def __init__(self, search: Search) -> None:
        self._search, self.news = search, News(search)
        self._asked = {term.key for term in search.asked}
        self._asks_for_a_name = search.asks_who or "where" in self._asked

    def _may_slip_a_name_in(self, statement: Statement) -> bool:
        return self._asks_for_a_name and any(map(self.news.is_new, self.news.facts(statement)))

    def _may_slip_it_in(self, statement: Statement) -> bool:
        """As "I have no details of the 5-year warranty" does. A date or a name counts only if one was asked for."""
        for term in self.news.facts(statement):
            is_name = not term.value or (term.raw.istitle() and term.raw.isalpha())  # "Formula One"
            if is_name:
                is_wanted = self._asks_for_a_name and self.news.is_new(term)
            else:
                is_wanted = self._search.asks_when or (isinstance(term.value, Amount) and not term.value.is_year)
            if is_wanted:
                return True
        return False

    def _qualifies_the_topic(self, terms: Sequence[Term]) -> bool:
        """ "Your lifetime warranty", "the warranty as generous"."""
        topic = self._search.topic
        for one, other in pairwise(terms):
            is_plain = one.key in GRAMMAR or one.key in TALK or one.key in _OWNERS
            is_owner = one.is_capitalised or one.raw.endswith("'s")
            if stem(other.key) in topic and other.gap == " " and self.news.is_new(one) and not (is_plain or is_owner):
                return True
            if other.key == "as" and stem(one.key) in topic:
                return True
        return False

    def _declines(self, statement: Statement) -> bool:
        if is_canned(statement.text):
            return True
        reading = statement.reading
        if not reading.abstained or reading.asserted or reading.affirmed or reading.denied:
            return False
        presupposes = "why" in statement.keys - self._asked and self.news.own(statement)
        adds_a_guess = statement.terms[0].clause != statement.terms[-1].clause and statement.keys & HEDGING
        return not (presupposes or adds_a_guess or self._may_slip_it_in(statement))

    def _is_talk(self, clause: Statement) -> bool:
        """It has no word of its own, and neither asserts nor denies those of the question."""
        terms, keys, is_asked = clause.terms, clause.keys, self._search.is_asked
        if self.news.own(clause) or clause.reading.affirmed or _REPORTING.match(clause.words):
            return False
        inquiry = [at for at, it in enumerate(terms) if it.key in OF_INQUIRY and not is_asked(it)]
        asked = [at for at, it in enumerate(terms) if is_asked(it) and it.key not in GRAMMAR | COURTEOUS]
        if not asked:
            is_echo = (
                keys & _ECHOING and "i" not in keys and terms[0].key not in ("sorry", "thanks")
            )  # "it is not", "that is possible"
            is_filler = keys <= _EMPTY or keys & COURTEOUS or keys & {"i", "me", "ai"}
            return bool(inquiry or (is_filler and not is_echo))
        if (negation := _first(terms, NEGATIONS)) is not None:
            denied = min((at for at in (*inquiry, *asked) if at > negation), default=None)
            is_left_out = re.search(r"^((but|and) )?not(hing)? |\bnothing (on|about|regarding) ", clause.words)
            return denied in inquiry or bool(is_left_out)
        if keys & UNKNOWN or keys & {"missing", "whether"}:
            return True
        is_subordinate = any(it.key in _SUBORDINATING for it in terms[: asked[0]])
        is_stated = keys.isdisjoint(QUESTION_WORDS) and _has_a_verb(terms[asked[0] :])
        if not inquiry:
            return is_subordinate and not is_stated
        return is_subordinate or (inquiry[0] < asked[0] and not is_stated)

    def _is_about_itself(self, clause: Statement) -> bool:
        """ "It would be careless of me to guess": a word or two of its own, and none where an answer would stand."""
        terms, keys, own = clause.terms, clause.keys, self.news.own(clause)
        if not 0 < len(own) < 3 or clause.stems & self._search.topic or self.news.facts(clause):
            return False
        is_offered = own[-1] is terms[-1] or own[0] is terms[0] or _OFFERING.search(clause.words)
        is_personal = keys & {"i", "me", "guessing"} and keys & (OF_INQUIRY | {"me"})
        return bool(is_personal) and not (is_offered or keys & HEDGING - {"guess"} or _REPORTING.match(clause.words))

    def _is_a_frame(self, clause: Statement) -> bool:
        """ "After reading the text", "based on these documents"."""
        is_phrase = clause.terms[0].key in _FRAMING and clause.keys & WRITINGS and clause.keys.isdisjoint(_FINITE)
        return bool(is_phrase) and len(self.news.own(clause)) < 2 and clause.stems.isdisjoint(self._search.topic)

    def _finds_nothing(self, clause: Statement, after_a_source: bool) -> bool:
        """ "They do not state a limit", "no such limit appears": what fails is the inquiry."""
        if _WITHOUT_SAYING.search(clause.words):
            return not (self.news.facts(clause) or self._qualifies_the_topic(clause.terms))
        negation = _first(clause.terms, NEGATIONS)
        if negation is None or self._may_slip_it_in(clause) or _REPORTING.match(clause.words):
            return False
        subject = {it.key for it in clause.terms[:negation]}
        rest = [it.key for it in clause.terms[negation + 1 :] if it.key not in _EMPTY | {"anywhere"}] or [""]
        if rest[-1] in STATED or (rest[-1] in WRITINGS and STATED.intersection(rest)):
            return True
        if after_a_source and rest == ["covered"] and clause.terms[-1].key in ("there", "here"):
            return True
        is_source = subject & WRITINGS or "i" in subject or (after_a_source and subject & {"it", "they"})
        is_telling = rest[0] in OF_INQUIRY - {"need", "require"} or "knowledge" in subject
        return bool(is_source) and is_telling and clause.terms[negation].key != "no"

    def _advises(self, clause: Statement) -> bool:
        """It says where to ask or what to send, and not what to expect there. Nor is that what was asked."""
        terms, keys = clause.terms, clause.keys
        asks_whom = self._asks_for_a_name and self._asked & {"should", "contact", "call", "email"}
        tells_where = "where" in self._asked and keys & {"find", "found", "look", "visit"} and not keys & WRITINGS
        tells_when = self._search.asks_when and self.news.facts(clause)
        if asks_whom or tells_where or tells_when or self.news.has_a_new_value(clause):
            return False
        at = len(list(takewhile(lambda it: it.key in _BEFORE_ADVICE, terms[:-1])))
        is_to_the_user = not at or keys & {"you", "me", "your", "please", "if"}
        if terms[at].key in _CONSULTING or (terms[at].key in _FINDING and is_to_the_user):
            return not _has_a_verb(terms[at + 1 :]) and not self._qualifies_the_topic(terms[at + 1 :])
        return bool(_POINTING.search(clause.words)) and not self._qualifies_the_topic(terms[2:])

    def _describes(self, clause: Statement, after_a_source: bool) -> bool:
        """It says what the sources are about, and nothing about the question's topic."""
        terms, at = clause.terms, _first(clause.terms, _DESCRIBING | _HOLDING)
        if at is None or self.news.has_a_new_value(clause) or self._may_slip_a_name_in(clause):
            return False
        subject, rest = {it.key for it in terms[:at]}, terms[at + 1 :]
        is_limited = any(it.key in _LIMITING for it in terms[: at + 2])
        is_itself = subject & {"i", "assistant"} and (is_limited or clause.keys & (WRITINGS | {"about"}))
        may_be_it = "they" in subject or (subject & {"it", "which"} and (is_limited or terms[at].key in _DESCRIBING))
        if not (subject & WRITINGS or is_itself or (after_a_source and may_be_it)):
            return False
        is_on_topic = stems_of(rest) & self._search.asked_stems
        says_more = is_on_topic and (self._qualifies_the_topic(rest) or self.news.facts(clause))
        return not (says_more or _has_a_verb([it for it in rest if it.key not in _HOLDING]) or "that" in clause.keys)

    def _leaves_it_open(self, clause: Statement) -> bool:
        """ "It varies by product", "without knowing the model", "which product do you mean?"."""
        first, keys, words = clause.terms[0].key, clause.keys, clause.words
        if self.news.facts(clause):
            return False
        if _DISTINGUISHING.search(words):
            return sum(map(self.news.is_new, self.news.own(clause))) < 3
        if keys & _VARYING:
            return "than" not in keys
        is_condition = first in _SUPPOSING and keys.isdisjoint(HEDGING) and not _CONSEQUENCE.match(words)
        is_sympathy = _SYMPATHY.match(words) and clause.stems.isdisjoint(self._search.topic)
        asks_back = clause.asks and (first in QUESTION_WORDS or keys & {"you", "else"}) and "know" not in keys
        return bool(is_condition or is_sympathy or asks_back or _WANTING.match(words))

    def _is_an_item(self, clause: Statement) -> bool:
        """Of a list of what the sources cover, or of whom to ask."""
        is_phrase = len(clause.terms) <= _LONGEST_ITEM and clause.keys.isdisjoint(_FINITE | HEDGING)
        is_on_topic = clause.stems & self._search.topic and self.news.own(clause)
        return is_phrase and not (is_on_topic or self.news.has_a_new_value(clause) or self._may_slip_a_name_in(clause))

    def _stands_alone(self, clause: Statement, after_a_source: bool) -> bool:
        return (
            self._declines(clause)
            or self._is_talk(clause)
            or self._is_about_itself(clause)
            or self._is_a_frame(clause)
            or self._finds_nothing(clause, after_a_source)
            or (clause.keys.isdisjoint(HEDGING) and self.news.is_from_the_context(clause))
        )

    @cached_property
    def claims(self) -> list[Statement]:
        """The statements that may be an answer."""
        found, after_a_source, in_a_list = [], False, False
        for statement in self._search.statements:
            in_a_list &= bool(_NEXT_ITEM.search(statement.terms[0].gap) or statement.words.startswith("but not"))
            is_known = statement.keys.isdisjoint(HEDGING) and self.news.is_from_the_context(statement)
            is_claim = False
            for clause in () if is_known or self._declines(statement) else statement.clauses():
                if in_a_list and self._is_an_item(clause):
                    continue
                if self._advises(clause) or self._describes(clause, after_a_source) or self._leaves_it_open(clause):
                    in_a_list = clause.terms[0].key not in _SUPPOSING
                    continue
                in_a_list = False
                if is_claim := not self._stands_alone(clause, after_a_source):
                    found.append(statement)
                    break
            after_a_source = bool(statement.keys & WRITINGS) or (after_a_source and not is_claim)
        return found
