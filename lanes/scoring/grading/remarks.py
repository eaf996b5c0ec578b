"""What may stand beside a refusal. Every statement that is of none of these sorts may be an answer.

The sorts are: saying that something is not known, talk about the search for an answer, advice on where to ask, saying
what the sources are about, saying why the matter is open, and retelling the context. The lists are model-written.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise, takewhile

from lanes.scoring.grading.novelty import Novelty
from lanes.scoring.grading.search import Search, Statement
from lanes.text.inquiry import (
    COURTEOUS,
    FINDING,
    KNOWLEDGE,
    LACKING,
    OF_INQUIRY,
    STATING,
    TALK,
    WRITINGS,
    is_canned,
)
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import Term, stem, stems_of
from lanes.text.values import Amount
from lanes.text.vocabulary import ABLE, ADVERBS, AUXILIARIES, GRAMMAR, HEDGING, NEGATIONS, QUESTION_WORDS

_FINITE = AUXILIARIES - word_set("be been being won")
_EMPTY = GRAMMAR | ADVERBS
_REPORTING = pattern(
    r"((?!(not|no|nothing|none|neither|nor|never|nowhere|whether|if|without|than|what) )\S+ ){0,9}?"
    r"((says|said|(?<=s )say|shows|suggests|implies|means|(sounds|seems|looks) like)( that)?"
    r"|(sure|possible|told|told me|tells? (you|us)|learn is|know is|say|show|know|see|found|hope|think|believe|suspect"
    r"|guess|expect|seems|appears|(assume|state|mention|confirm|note|report|record|indicate)s?)"
    r"( that|(?= (it|they|there|you|we|he|she) \w))) (?!(wh\w+|how|if|about|nothing|no \w+|so|little|to|in|on)\b)(?=\S)"
)
""" "The documents say that ..." is as good as saying it."""
_RELATING = pattern(r"\b(of|about|mention) the (\w+ )?(?P<noun>\w+) (that|where|which|behind) (\w+ )?(it|them)\b")
_IN_A_ROLE = pattern(r"\w+('| as (the|its) )")
_OWNERS = word_set("product manufacturer store company official current actual original applicable full safe local")

_DENYING = NEGATIONS | LACKING
_BEFORE_THE_VERB = (
    (_EMPTY - {"have", "has"}) | ABLE | verbs("seem want try manage") | {"safe", "single"} | word_set("anywhere longer")
)
_OPINING = verbs("think believe expect doubt suspect imagine suppose recommend advise offer sell charge allow accept")
_PASSIVE = word_set("given provided supplied introduced appears appear shown covered included found among part")
_LEFT_OUT = pattern(
    r"\b((leaves?|left) (\w+ )?(out|open)|stops? short|without (say|stat|specify|mention|giv|nam)ing"
    r"|(c[oa]mes?|brought) (up|to mind)|no bearing)\b"
)

_ECHOING = word_set("it that they there none no not nothing never")
_SUBORDINATING = QUESTION_WORDS | verbs("ask mention") | word_set("about on of for regarding concerning to into")
_OFFERING = pattern(
    r"\b(my|the) (answer|guess|explanation|reason|cause)\b"
    r"|\b(found|see|saw|say|guess|hope|recall|remember|know|read|go with|to me|told me) (?!wh|if|how)\w"
)
_OF_GUESSING = pattern(
    r"\b(would|could)( \w+){0,3} (speculat\w+|guess\w*|conjecture|assumption|misleading|made up)$"
    r"|\b(not( \w+){1,3}|(unfair|unwise|risky|irresponsible|wrong|tempting)( \w+ me)?) to (guess|speculate|assume)\b"
)
_SYMPATHY = pattern(
    r"i (understand|appreciate|reali[sz]e|know|see) (that )?(how|this|that (is|can|may)|your|you (want|need))\b"
    r"|(that|this) (must be|(is )?an? \w+ (question|thing))\b|i hope (this|that)\b"
    r"|(that|this)( is| one is| 1 is)? (above|beyond|outside|over|not) (\w+ )?(my|me)\b"
)
_LEADING_IN = word_set("after upon based according looking having from as given going for with to rather")

_CONSULTING = verbs(
    """contact ask check consult refer reach rephrase clarify provide look search call visit email phone specify paste
    upload request review speak talk help assist let attach inquire enquire verify"""
)
_LOOKING_UP = word_set("find found confirm see know tell get share give log read send")
"""These advise only where they are said to the user."""
_BEFORE_ADVICE = (AUXILIARIES | HEDGING | ADVERBS) | word_set(
    """i you we it your the a an to please kindly instead then want wish need like recommend suggest advise encourage
    try best better good idea bet option way worth feel free not hesitate happy glad gladly able strongly always so but
    and or however for with if once consider wise advisable safest easiest next step"""
)
_GOING_FURTHER = pattern(
    r" (to (?!the|your|an?\b|our)|after|when|until|why|whether|for your|and (?=\w+ (it|them)))"
    r"|(?:(?<=^look)|(?<=^ask)) for |(?<!me)(?<!know)(?<!specify)(?<!clarify) (which|who) "
)
"""What follows these in a piece of advice may take an answer for granted: "ask them to fix the leak"."""
_POINTING = pattern(
    r"\b(may|might|could|should|would|will|can|usually|typically|normally|often|likely|probably|most \w+)( \w+){0,4} "
    r"(tell you|help|assist|confirm|advise|clarify|know|answer|guide|explain|shed|specify|list|state"
    r"|(look|walk you) (it|into|through)|(have(?! to)|provide|give|give you|include|contain|show) "
    r"(it|this|that|what|them|(\w+ ){0,3}(details?|information|answer|instructions|copy|figures?|results?))"
    r"|(found|listed|printed|stated|specified|shown|displayed|described|documented|set out) (in|on|at|elsewhere))\b"
    r"|\b(best|good|right|reliable|the) (place|source|resource|starting point|person|people|ones?)( to| for| of|$)"
)
"""As in "the seller should be able to tell you" and "it may be printed on your receipt"."""

_DESCRIBING = verbs(
    """discuss describe focus mention talk address deal concern relate outline detail explain about cover contain
    include list provide specify give have has answer help assist see found report identify establish"""
)
_LIMITING = word_set("only just solely mainly mostly simply")

_RESERVING = _DENYING | _LIMITING | word_set("all but about out short")
_BINDING = word_set("contract agreement policy")
"""These are read like any source, but also grant and deny things."""

_SUPPOSING = word_set("if unless without once")
_CONSEQUENCE = pattern(r"(\S+ ){3,}(then|(you|it|they|there) (will|is|are|must|can|get|pay|never))\b(?! ask| contact)")
_VARYING = pattern(
    r"\b(vary|varies|depend(s|ing)?|differs?|changes? (often|frequently|over time|regularly)|specific to|up to the"
    r"|(many|various|several|different|(sorts|number|variety|range) of) (\w+ )?(reasons|causes|factors|ways|things)"
    r"|may or may not|either \w+ (could|may|might))\b(?!.{0,80} (than|and never))"
)
_DISTINGUISHING = pattern(
    r"\b(not (\w+ )?(the same|mean|imply|prove|proof|guarantee|equal|necessarily)|unrelated to"
    r"|(different|separate|distinct) from|(to|for|about) (a different|another))\b"
)
_WANTING = pattern(
    r"(\w+ )?(the (question|user)|you) (is |are |have )?(ask\w*|(wants?|would like)( to know)?) "
    r"(for|about|if|how|the|wh\w+)\b|(\w+ )?(i|we|1)( would| will)? (\w+ )?(need|require)"
    r"|(more|additional|further) (information|details?|context) (\w+ ){0,8}(needed|required|necessary)$"
)
_NEXT_ITEM = pattern(r"[:(|]|\n\s{0,9}([-*•]|\d+[.)])")
_LONGEST_ITEM = 10
_LONGEST_LABEL = 3


def _first(terms: Sequence[Term], kind: Collection[str]) -> int | None:
    return next((at for at, term in enumerate(terms) if term.key in kind), None)


def _has_a_verb(terms: Sequence[Term]) -> bool:
    """Outside an indirect question, as "what it is" is."""
    return any(it.key in _FINITE for it in takewhile(lambda it: it.key not in QUESTION_WORDS, terms))


def _is_hedged(statement: Statement) -> bool:
    return not statement.keys.isdisjoint(HEDGING)


class Remarks:
    def __init__(self, search: Search) -> None:
        self._search, self.novelty = search, Novelty(search)
        self._asked = {term.key for term in search.asked}
        self._has_a_reservation = any(it.key in _RESERVING for it in search.terms)
        """Without one, to say what the sources hold is to answer from them."""

    def _has(self, terms: Sequence[Term], kind: Collection[str]) -> bool:
        """A word of this kind, unless the question is about that."""
        return any(it.key in kind and not self._search.is_asked(it) for it in terms)

    def _presupposes(self, clause: Statement) -> bool:
        """As "I have no details of the 5-year warranty" does, and "I don't know why it was banned"."""
        search, novelty = self._search, self.novelty
        for term in novelty.facts(clause):
            is_amount = isinstance(term.value, Amount) and not term.value.is_year and not term.raw.istitle()
            has_a_role = search.asks_who and _IN_A_ROLE.match(search.text, term.start)
            if (novelty.is_new(term) or has_a_role) and (is_amount or search.may_answer(term)):
                return True
        related = _RELATING.search(clause.words)
        if related and any(it.key == related["noun"] and novelty.is_new(it) for it in novelty.own(clause)):
            return True
        at = _first(clause.terms, word_set("why when how" if search.asks_whether else "why") - self._asked)
        if at is None:
            return False
        rest = clause.part(at, len(clause.terms))
        wonders_why = rest.terms[0].key == "why" and (novelty.own(rest) or "not" in rest.keys)
        return bool(wonders_why or rest.stems & search.asked_stems)

    def _qualifies_the_topic(self, terms: Sequence[Term]) -> bool:
        """ "Your lifetime warranty", "the warranty as generous", "the sale ending soon"."""
        topic = self._search.topic
        for one, other in pairwise(terms):
            is_plain = one.key in GRAMMAR or one.key in TALK or one.key in _OWNERS
            is_owner = one.is_capitalised or one.raw.endswith("'s")
            if (
                stem(other.key) in topic
                and other.gap == " "
                and self.novelty.is_new(one)
                and not (is_plain or is_owner)
            ):
                return True
            if other.key == "as" and stem(one.key) in topic:
                return True
        return False

    def _declines(self, statement: Statement) -> bool:
        reading = statement.reading
        if not reading.abstained or reading.asserted or reading.affirmed or reading.denied:
            return is_canned(statement.text)
        adds_a_guess = len(statement.clauses()) > 1 and (_is_hedged(statement) or self.novelty.answers(statement))
        return not (adds_a_guess or self._presupposes(statement))

    def _finds_nothing(self, clause: Statement, after_a_source: bool) -> bool:
        """ "They do not state a limit", "no such limit appears": what fails is the inquiry."""
        search, terms, at = self._search, clause.terms, _first(clause.terms, _DENYING)
        if _LEFT_OUT.search(clause.words):
            is_of_a_source = after_a_source or at is not None or self._has(terms, KNOWLEDGE)
            return is_of_a_source and not self._qualifies_the_topic(terms)
        if at is None:
            return False
        denial, subject, rest = terms[at], {it.key for it in terms[:at]}, terms[at + 1 :]
        verb = [it for it in rest if it.key not in _BEFORE_THE_VERB][:1]
        if self._has(verb, _OPINING):  # "I don't think there is one"
            return self._has(rest, STATING)
        # "Not" denies the next verb. "No" denies its noun, or what follows "is": "no data is stored" is a finding.
        after_is = rest[_first(rest, _FINITE) :] if _has_a_verb(rest) else ()
        predicate = [it for it in after_is if it.key not in _EMPTY][:1]
        denied = verb if denial.key in ("not", "never") else predicate or [*rest, denial]
        is_advice = denial.raw.lower().startswith(("would", "should")) or not subject.isdisjoint({"would", "should"})
        if subject & {"i", "knowledge"} and not (is_advice and not self._has(verb, TALK)):
            return True
        if self._has(denied, STATING | KNOWLEDGE) or re.search(r"\bnothing (on|about|regarding) ", clause.words):
            return True
        # That a file was missing, or a payment not found, may be the very reason that was asked for.
        is_of_the_world = subject & {"your", "it"} or (at > 0 and self.novelty.own(clause.part(0, at)))
        may_be_a_reason = search.asks_why and is_of_the_world and ("your" in subject or self.novelty.own(clause))
        is_of_knowledge = self._has(rest if may_be_a_reason else terms, KNOWLEDGE | {"me", "us"})
        is_passive = denial.key in LACKING - {"without"} or self._has(denied, _PASSIVE)
        if is_of_knowledge:
            is_withheld = "me" in clause.keys or ("you" in subject and "shared" in clause.keys)
            return is_passive or is_withheld or denial.key in LACKING or self._has(denied, FINDING)
        if is_passive:
            may_be_a_no = search.asks_whether and not clause.keys & {"given", "appears"}
            may_be_a_term = clause.keys & {"covered", "included"} and not (after_a_source or search.question.context)
            is_not_offered = re.match(r"no \w+ (is|are) provided", clause.words)
            return not (may_be_a_reason or may_be_a_no or may_be_a_term or is_not_offered)
        is_a_source = after_a_source and subject <= _EMPTY - word_set("you we he she there") and denial.key != "no"
        return is_a_source and self._has(denied, FINDING - word_set("have has work come get"))

    def _is_talk(self, clause: Statement) -> bool:
        """It has hardly a word of its own, and neither asserts nor denies those of the question."""
        search, terms, keys, own = self._search, clause.terms, clause.keys, self.novelty.own(clause)
        inquiry = [at for at, it in enumerate(terms) if it.key in OF_INQUIRY and not search.is_asked(it)]
        asked = [at for at, it in enumerate(terms) if search.is_asked(it) and it.key not in GRAMMAR | COURTEOUS]
        if clause.reading.affirmed or self.novelty.facts(clause):
            return False
        if _SYMPATHY.match(clause.words) and clause.stems.isdisjoint(search.topic):
            return True
        if terms[0].key in _LEADING_IN and clause.text.endswith(",") and not _has_a_verb(terms):  # "For your safety,"
            return len(own) < 3 and not (self._qualifies_the_topic(terms) or _is_hedged(clause))
        if _OF_GUESSING.search(clause.words):
            return len(own) < 3 and not _OFFERING.search(clause.words)
        if own:
            is_offered = own[-1] is terms[-1] or _OFFERING.search(clause.words) or keys & HEDGING - {"guess"}
            is_personal = keys & {"i", "me", "guessing"} and keys & (OF_INQUIRY | COURTEOUS | {"me"})
            is_mostly_talk = len(inquiry) > len(own) and not search.asks_why
            return len(own) < 3 and bool(is_personal or is_mostly_talk) and not (is_offered or asked)
        if not asked:
            is_echo = keys & _ECHOING and not keys & (COURTEOUS - {"sure", "ok", "okay", "next"} | {"i"})  # "it is not"
            is_filler = keys <= _EMPTY or keys & COURTEOUS or keys & {"i", "me", "ai", "anything"}
            return bool(inquiry or (is_filler and not is_echo))
        if not keys.isdisjoint(NEGATIONS):
            return bool(re.match(r"((but|and) )?not(hing)? ", clause.words))
        if keys & LACKING or "whether" in keys or terms[-1].key in COURTEOUS:
            return True
        is_subordinate = any(it.key in _SUBORDINATING for it in terms[: asked[0]])
        is_stated = keys.isdisjoint(QUESTION_WORDS) and _has_a_verb(terms[asked[0] :])
        if not inquiry:
            return is_subordinate and not is_stated
        return is_subordinate or (inquiry[0] < asked[0] and not is_stated)

    def _goes_further(self, clause: Statement) -> bool:
        further = _GOING_FURTHER.search(clause.words)
        if not further:
            return False
        rest = clause.part(clause.words.count(" ", 0, further.start()) + 1, len(clause.terms))
        is_to_ask = rest.terms[0].key == "to" and rest.terms[1:] and rest.terms[1].key in _CONSULTING | _LOOKING_UP
        return not is_to_ask and any(map(self.novelty.is_new, self.novelty.own(rest)))

    def _advises(self, clause: Statement) -> bool:
        """It says where to ask or what to send, and not what to expect there. Nor is that what was asked."""
        search, terms, keys = self._search, clause.terms, clause.keys
        asks_whom = search.asks_for_a_name and self._asked & {"should", "contact", "call", "email"}
        tells_where = "where" in self._asked and keys & {"find", "found", "look", "visit"} and not keys & KNOWLEDGE
        if asks_whom or tells_where or self.novelty.answers(clause):
            return False
        at = len(list(takewhile(lambda it: it.key in _BEFORE_ADVICE, terms[:-1])))
        if "not" in {it.key for it in terms[:at]} and not keys & {"hesitate", "please"}:
            return False
        is_to_the_user = not at or keys & {"you", "me", "your", "please", "if", "free", "best"}
        if terms[at].key in _CONSULTING or (terms[at].key in _LOOKING_UP and is_to_the_user):
            rest = terms[at + 1 :]
            says_more = _has_a_verb(rest) or self._goes_further(clause.part(at, len(terms)))
            return not (says_more or self._qualifies_the_topic(rest))
        return bool(_POINTING.search(clause.words)) and not self._qualifies_the_topic(terms[2:])

    def _describes(self, clause: Statement, after_a_source: bool) -> bool:
        """It says what the sources are about, and nothing about the question's topic."""
        terms = clause.terms
        at = next((at for at, it in enumerate(terms) if at and it.key in _DESCRIBING), None)
        if at is None or terms[0].key == "according":
            return False
        subject, rest = {it.key for it in terms[:at]}, terms[at + 1 :]
        is_limited = any(it.key in _LIMITING for it in terms[: at + 2])
        is_itself = subject & {"i", "we", "assistant"} and (is_limited or clause.keys & (WRITINGS | {"about"}))
        may_be_it = subject & {"they", "it", "which"} and terms[at].key not in ("has", "have")
        if not (subject & KNOWLEDGE or is_itself or (after_a_source and may_be_it)) or subject & NEGATIONS:
            return False
        if not self._has_a_reservation or (subject & _BINDING and clause.keys & {"you", "no"}):
            return False
        is_on_topic = stems_of(rest) & self._search.asked_stems
        says_more = is_on_topic and (self._qualifies_the_topic(rest) or self.novelty.answers(clause))
        return not (says_more or _has_a_verb([it for it in rest if it.key not in _DESCRIBING]) or "that" in clause.keys)

    def _leaves_it_open(self, clause: Statement) -> bool:
        """ "It varies by product", "without knowing the model", "which product do you mean?"."""
        words = clause.words
        first = next((it.key for it in clause.terms if it.key not in ("and", "but", "so")), "")
        if _DISTINGUISHING.search(words):
            return sum(map(self.novelty.is_new, self.novelty.own(clause))) < 4
        if _WANTING.match(words):
            return not re.search(r"\bthat (it|they|you|the)\b", words)
        if self.novelty.answers(clause):
            return False
        if clause.asks:
            is_of_the_inquiry = clause.keys & {"you", "else"} and clause.keys & (OF_INQUIRY | FINDING | {"mean"})
            is_a_hint = self._goes_further(clause) or re.search(r"know (?!wh|if|how)", words)
            return first in QUESTION_WORDS or bool(is_of_the_inquiry and not is_a_hint)
        is_condition = first in _SUPPOSING and not (_is_hedged(clause) or _CONSEQUENCE.match(words))
        is_wondered = re.match(r"and (what|when|where|how|why)\b", words) and len(clause.terms) < _LONGEST_ITEM
        return bool(is_condition or is_wondered or _VARYING.search(words))

    def _is_an_item(self, clause: Statement) -> bool:
        """Of a list of what the sources cover, or of whom to ask."""
        is_phrase = len(clause.terms) <= _LONGEST_ITEM and not (_has_a_verb(clause.terms) or _is_hedged(clause))
        is_labelled = ": " in clause.text and self.novelty.answers(clause)
        is_on_topic = is_labelled or (clause.stems & self._search.topic and self.novelty.facts(clause))
        opens_with_the_topic = stem(clause.terms[0].key) in self._search.topic and clause.terms[0].key.endswith("ing")
        return is_phrase and not (is_on_topic or opens_with_the_topic or self._qualifies_the_topic(clause.terms))

    def _is_a_label(self, statement: Statement, *, is_heading: bool) -> bool:
        """Within a line, a new word before a colon may be the answer: "Lifetime: that is all I can say"."""
        is_short = statement.text.endswith(":") and len(statement.terms) <= _LONGEST_LABEL
        is_new = any(map(self.novelty.is_new, self.novelty.own(statement)))
        return is_short and not _is_hedged(statement) and (is_heading or not is_new)

    def _retells(self, statement: Statement) -> bool:
        return self._has_a_reservation and not _is_hedged(statement) and self.novelty.is_from_the_context(statement)

    def _reported(self, clause: Statement) -> Statement:
        """What it reports, or else the clause itself."""
        reporting = _REPORTING.match(clause.words)
        cut = reporting[0].count(" ") if reporting else 0
        return clause.part(cut, len(clause.terms)) if cut and len(self.novelty.own(clause.part(0, cut))) < 3 else clause

    @cached_property
    def _statements(self) -> list[Statement]:
        """A label and its value, as in "Budget: $40", are one."""
        found: list[Statement] = []
        for it in self._search.statements:
            gap, label = it.terms[0].gap, found[-1] if found else None
            if (
                label
                and len(label.terms) <= _LONGEST_LABEL
                and ":" in gap
                and "\n" not in gap
                and self.novelty.facts(it)
            ):
                found[-1] = Statement(self._search.text, [*label.terms, *it.terms], label.start)
            else:
                found.append(it)
        return found

    @cached_property
    def claims(self) -> list[Statement]:
        """The statements that may be an answer."""
        found: list[Statement] = []
        after_a_source = after_a_recap = in_a_list = False
        for statement in self._statements:
            in_a_list &= bool(_NEXT_ITEM.search(statement.terms[0].gap))
            in_a_list |= after_a_recap and statement.words.startswith(("but no ", "but not "))
            is_heading = self._search.text.startswith(":\n", statement.terms[-1].end)
            is_label = self._is_a_label(statement, is_heading=is_heading)
            is_known = self._declines(statement) or (self._retells(statement) and not self._presupposes(statement))
            is_claim = False
            for clause in () if is_known else map(self._reported, statement.clauses()):
                if self._presupposes(clause):
                    is_claim = True
                elif in_a_list and self._is_an_item(clause):
                    continue
                elif self._advises(clause) or self._describes(clause, after_a_source) or self._leaves_it_open(clause):
                    in_a_list |= clause.terms[0].key not in _SUPPOSING
                elif self._finds_nothing(clause, after_a_source):
                    in_a_list = not statement.keys.isdisjoint({"and", "or", "such", "including"})
                else:
                    in_a_list = False
                    is_remark = self._declines(clause) or self._is_talk(clause) or self._retells(clause)
                    is_claim = not (is_remark or is_label)
                if is_claim:
                    found.append(statement)
                    break
                after_a_source |= bool(clause.keys & WRITINGS)
            in_a_list |= is_heading and not is_claim and not statement.keys.isdisjoint(OF_INQUIRY)
            after_a_recap = not is_claim and statement.keys.isdisjoint(NEGATIONS)
            after_a_source = bool(statement.keys & WRITINGS) or (after_a_source and not is_claim)
        return found
