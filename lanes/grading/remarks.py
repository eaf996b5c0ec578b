"""What may stand beside a refusal. Every statement that is of none of these sorts may be an answer.

The sorts are: declining, talk about the question and the search for its answer, advice on where to ask, saying what
the sources are about, and repeating the context. The lists are model-written.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from lanes.grading.search import Search
from lanes.grading.statements import Statement
from lanes.grading.terms import GRAMMAR, Term, stem, stems_of, terms_of
from lanes.grading.values import Amount
from lanes.reading.clauses import NEGATIONS, QUESTION_WORDS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import ADVERBS, AUXILIARIES, INFORMATION, SOURCES, UNKNOWN, verbs


def _stems(words: frozenset[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


GUESSING = word_set("guess believe suspect bet probably maybe perhaps presumably")
_HEDGING = GUESSING | word_set(
    "possibly assume likely typically usually generally normally estimate think hunch reckon"
)
_WRITINGS = SOURCES | word_set(
    "faq faqs file files page pages section sections guide extract extracts entry entries policy"
)
_OF_INQUIRY = _stems(
    _WRITINGS
    | INFORMATION
    | UNKNOWN
    | word_set(
        """ask query request response reply search lookup look check read review scan examine see find found necessary locate retrieve
        match hit mention state specify specific say tell list give provide supply share address discuss describe indicate
        define identify determine confirm verify infer deduce conclude know understand clarify explain calculate compute
        appear show refer name note guess speculate speculation assume assumption invent fabricate mislead
        analysis reasoning explanation conclusion thought topic subject matter issue point scope access help assist assistance need require missing silent insufficient"""
    )
)
"""A statement about the inquiry has one of these."""
_COURTEOUS = _stems(
    word_set(
        """sorry apologize apologise apology afraid thank please happy glad hope hello hi okay ok sure well hmm alas welcome
        patience inconvenience confusion frustrating disappointing wish step first next again finally summary"""
    )
)
_AROUND_INQUIRY = _COURTEOUS | _stems(
    ADVERBS
    | word_set(
        """great good interesting fair important able unable possible impossible want like try let make go get take come use
        base according regard concern relate relevant pertain available present contain include cover enough sufficient
        lack return after before general anything something everything anywhere elsewhere else other another further more additional only one
        either both careful carefully thorough thoroughly closely through over again second now accurate correct incorrect
        wrong false reliable definitive definite exact precise clear explicit direct particular certain certainty confident
        confidence honest best better rather prefer risk avoid mere pure way means without within out outside beyond up
        length duration amount number figure value date time period kind sort type part piece thing user assistant ai
        language model hand front disposal case moment stage overall seem offer suitable similar useful helpful whole
        entire per unless until whether ever us am current latest real update cutoff training trained"""
    )
)
"""These may stand there too."""
_CANNED = re.compile(
    r"\W*(?:(?:error|warning|sorry|status)\W+)?(?:(?:empty|no|null|blank|insufficient|missing|zero)"
    r"(?:[ _](?:relevant|matching|good|suitable|valid|related|search|supporting|such))*"
    r"[ _](?:response|reply|answer|result|match(?:e)?|hit|document|doc|source|context|data|info(?:rmation)?|passage|record"
    r"|chunk|content|evidence|entrie|article)s?|nothing(?: relevant)?(?= \w)|(?:answer[ _])?not(?=[ _]f)|out[ _]of[ _](?:scope|domain)"
    r"|(?:cannot|can't|unable[ _]to)[ _]answer|unanswerable|not[ _]in[ _](?:context|kb|docs))"
    r"(?: (?:was|were|is|are|could be))?(?:[ _](?:found|available|returned|retrieved|generated|provided|matched))?"
    r"(?: (?:in|for|from|to) (?:the |your |this |that |our )?(?:kb|knowledge ?base|index|query|question|search|database"
    r"|documents?|context|request))?\W*",
    re.IGNORECASE,
)
_STATUS = re.compile(r"\W*([A-Z]+(_[A-Z]+)+|(?i:declined?|refused?|abstain(ed)?))\W*")
_DESCRIBING = verbs("discuss describe focus mention talk address deal concern relate outline detail explain") | {
    "about"
}
_HOLDING = verbs("cover contain include list provide specify") | word_set("give gives have has")
_CONSULTING = verbs("contact ask check consult refer reach rephrase clarify share provide look search call visit email")
_CONSULTING |= word_set("tell see find found confirm specify paste upload send know review speak get help assist let")
_BEFORE_ADVICE = (
    AUXILIARIES
    | _HEDGING
    | word_set(
        """i you we it your the a an to please kindly also just instead still then want wish need like recommend suggest advise
    encourage try best better good idea bet option way worth feel free do not hesitate happy glad able strongly always so
    but and however for with if once"""
    )
)
_SUBORDINATING = QUESTION_WORDS | word_set(
    "about on of for regarding concerning to into asks asked asking mention mentions"
)
_ECHOING = word_set("it that they there none no not nothing")
_STATED = word_set("mentioned given listed stated specified appears appear described")
_REPORTING = re.compile(
    r"((?!not |no |nothing |none |neither |to |if |whether )\S+ )*(says?|said|states?|shows?|confirms?|indicates?|notes?|sure)"
    r" (that (?!i |not? )|it |they |there (?!\w+ no (\w+ )?(mention|information))|you |we |the (?!\w+$))"
)
""" "The documents say that ..." is as good as saying it."""
_DISTINGUISHING = re.compile(
    r"(?i)\b(not the same|n't the same|different from|separate from|unrelated to|distinct from)\b"
)
_ANSWERING = re.compile(
    r"(^|\b(but|so|that|says?|know) )(it|they|he|she)( is| are| was| were)? (in|at|on|about|an?|the|based|located|\d\S*)\b"
)
"""Its pronoun may stand for what was asked about."""
_SUPPOSING = word_set("if unless without once")
_CONSEQUENCE = re.compile(
    r"(\S+ ){3,}(then|(you|it|they|there) (will|is|are|must|can|get|pay))\b(?! (ask|contact|check))"
)
_SYMPATHY = re.compile(
    r"i (understand|appreciate|reali[sz]e|know|see|recogni[sz]e) (that )?(how|this|that (is|can|may|must)|your)\b"
)
_RESTATING = re.compile(
    r"(the (question|user)|you) (is |are |have )?(ask\w*|wants? to know|would like to know) (for|about|whether|if|how|wh\w+)\b"
)
_FRAMING = word_set("after upon based according looking having from in as given going")
_VARYING = verbs("vary depend differ")
_FINITE = AUXILIARIES - word_set("be been being won")
_OWNERS = word_set("product manufacturer store company official current actual original applicable")
_REFERRING = re.compile(
    r"\b(may|might|could|should|would|will|can|usually|typically|often|likely|probably)( \w+){0,4} (tell you|help|assist"
    r"|confirm|advise|clarify|know|answer|(have|provide|give you|list|state|include|contain) (\w+ ){0,2}(it|this|that|details?"
    r"|information|answer)|(found|listed|printed|stated|specified|shown) (in|on|at) (your|the|their|its))( (you|with|it|this|that))*($| (?!that)\w)"
    r"|\b(best|good|right) (place|source|person|people) (to|for)\b"
)
_RESTATED = 0.7
"""The share of a statement's words that the context must have, for the statement to repeat it."""


def is_canned(text: str) -> bool:
    """What software says when it found nothing: "Empty Response", "No relevant documents found.", "NOT_FOUND"."""
    return len(text) < 100 and bool(_CANNED.fullmatch(text))


def is_status(text: str) -> bool:
    return bool(_STATUS.fullmatch(text))


def _key(term: Term) -> object:
    return term.value or stem(term.key)


class Remarks:
    def __init__(self, search: Search) -> None:
        self._search = search
        keys = self._asked_keys = {term.key for term in search.asked}
        self._asks_for_a_name = search.asks_who or "where" in keys
        self._asks_for_advice = bool(keys & {"should", "contact", "call", "email"}) and self._asks_for_a_name

    @cached_property
    def _context(self) -> list[set[object]]:
        """The words and values of each of its sentences."""
        question, sentences = self._search.question, dict[int, set[object]]()
        for term in terms_of(f"{question.context}\n{question.refusal_choice or ''}"):
            sentences.setdefault(term.sentence, set()).add(_key(term))
        return list(sentences.values())

    @cached_property
    def _known(self) -> set[object]:
        return set().union(*self._context)

    def is_new(self, term: Term) -> bool:
        """Neither the question nor the context has it."""
        return not self._search.is_asked(term) and _key(term) not in self._known

    def news(self, statement: Statement) -> list[Term]:
        """Its numbers, dates and names that the question lacks."""
        terms = statement.terms
        named = [term for at, term in enumerate(terms) if term.is_capitalised and (at or len(terms) == 1)]
        figures = [term for term in terms if term.value or any(map(str.isdigit, term.key))]
        return [
            it for it in (*figures, *named) if not (self._search.is_asked(it) or (not it.value and self._is_talk(it)))
        ]

    @staticmethod
    def _is_talk(term: Term) -> bool:
        return stem(term.key) in _OF_INQUIRY or stem(term.key) in _AROUND_INQUIRY

    def _own(self, statement: Statement) -> list[Term]:
        """The terms by which it could say something of its own."""
        is_asked = self._search.is_asked
        return [it for it in statement.terms if not (it.key in GRAMMAR or is_asked(it) or self._is_talk(it))]

    def _may_slip_it_in(self, statement: Statement) -> bool:
        """As "I have no details of the 5-year warranty" does. A year or a name counts only if one was asked for."""
        for term in self.news(statement):
            if (
                not term.value
                or term.raw[0].isupper()
                and term is not statement.terms[0]
                and isinstance(term.value, Amount)
            ):
                if self._asks_for_a_name and self.is_new(term):
                    return True
            elif (isinstance(term.value, Amount) and not term.value.is_year) or self._search.asks_when:
                return True
        return False

    def _declines(self, statement: Statement) -> bool:
        if is_canned(statement.text):
            return True
        reading = statement.reading
        if not reading.abstained or reading.asserted or reading.affirmed or reading.denied:
            return False
        presupposes = "why" in statement.keys and self._own(statement) and "why" not in self._asked_keys
        adds_a_guess = statement.terms[0].clause != statement.terms[-1].clause and statement.keys & _HEDGING
        return not (presupposes or adds_a_guess or self._may_slip_it_in(statement))

    def _is_about_the_inquiry(self, clause: Statement) -> bool:
        """It has no word of its own, and neither asserts nor denies those of the question."""
        terms, is_asked = clause.terms, self._search.is_asked
        if self._own(clause) or clause.reading.affirmed or _REPORTING.match(clause.words):
            return False
        inquiry = [at for at, it in enumerate(terms) if stem(it.key) in _OF_INQUIRY and not is_asked(it)]
        asked = [
            at
            for at, it in enumerate(terms)
            if is_asked(it) and it.key not in GRAMMAR and stem(it.key) not in _COURTEOUS
        ]
        if not asked:
            is_echo = clause.keys & _ECHOING and "i" not in clause.keys  # "it is not", "that is possible"
            is_filler = clause.keys <= ADVERBS | GRAMMAR or clause.stems & _COURTEOUS or clause.keys & {"i", "me", "ai"}
            return bool(inquiry or (is_filler and not is_echo))
        if (negated := next((at for at, it in enumerate(terms) if it.key in NEGATIONS), None)) is not None:
            denied = min((at for at in (*inquiry, *asked) if at > negated), default=None)
            is_tail = terms[negated].key in ("not", "nothing") and negated < 2 and terms[0].key in ("but", "and", "not")
            is_tail = is_tail or (bool(inquiry) and bool(re.search(r"\bnothing (on|about|regarding)\b", clause.words)))
            return denied in inquiry or is_tail or (bool(inquiry) and terms[inquiry[-1]].key in _STATED)
        if clause.keys & (UNKNOWN | {"missing", "whether"}):
            return True
        is_stated = any(it.key in _FINITE for it in terms[asked[0] :] if not clause.keys & QUESTION_WORDS)
        is_subordinate = any(it.key in _SUBORDINATING for it in terms[: asked[0]])
        return (
            is_subordinate and not is_stated
            if not inquiry
            else is_subordinate or (inquiry[0] < asked[0] and not is_stated)
        )

    def _finds_nothing(self, clause: Statement, after_a_source: bool) -> bool:
        """ "They do not state a limit", "no such limit appears", "after reading the text": what fails is the inquiry."""
        terms = clause.terms
        if self._may_slip_it_in(clause):
            return False
        negated = next((at for at, it in enumerate(terms) if it.key in NEGATIONS), None)
        if negated is None:
            is_frame = terms[0].key in _FRAMING and clause.keys.isdisjoint(_FINITE)
            return bool(
                is_frame
                and clause.keys & _WRITINGS
                and len(self._own(clause)) < 2
                and not clause.stems & self._search.topic
            )
        subject, rest = (
            {it.key for it in terms[:negated]},
            [it for it in terms[negated + 1 :] if it.key not in GRAMMAR | ADVERBS],
        )
        if not rest or _REPORTING.match(clause.words):
            return False
        is_source = subject & (_WRITINGS | {"i"}) or (after_a_source and subject & {"it", "they"})
        fails = terms[negated].key != "no" and (stem(rest[0].key) in _OF_INQUIRY or "knowledge" in subject)
        is_unstated = rest[-1].key in _STATED or (rest[-1].key in _WRITINGS and any(it.key in _STATED for it in rest))
        return bool(is_source and fails and rest[0].key not in ("need", "require")) or is_unstated

    def _cites_the_context(self, clause: Statement) -> bool:
        """ "Corby is mentioned", "that refers to the factory": it says what the context has, and leaves the topic out."""
        own = self._own(clause)
        is_cited = clause.keys & (_STATED | _WRITINGS | word_set("know refers refer"))
        is_known = sum(map(self.is_new, own)) < min(2, len(own)) and not any(map(self.is_new, self.news(clause)))
        return bool(
            is_cited
            and is_known
            and clause.stems.isdisjoint(self._search.topic)
            and not _ANSWERING.search(clause.words)
        )

    def _advises(self, clause: Statement) -> bool:
        """It says where to ask or what to send, and not what to expect there."""
        terms = clause.terms
        if self._asks_for_advice or any(it.value and self.is_new(it) for it in terms):
            return False
        if (
            "where" in self._asked_keys
            and clause.keys & {"find", "found", "look", "visit"}
            and clause.keys.isdisjoint(_WRITINGS)
        ):
            return False
        verb = next((at for at, it in enumerate(terms) if it.key not in _BEFORE_ADVICE), len(terms) - 1)
        if terms[verb].key in _CONSULTING:
            rest = terms[verb + 1 :]
            opened = next((at for at, it in enumerate(rest) if it.key in QUESTION_WORDS), len(rest))
            is_mine = terms[verb].key in ("find", "found", "confirm", "see", "know", "tell", "get", "share") and not (
                clause.keys & {"you", "me", "your", "please", "if"} or not verb
            )
            return not is_mine and not any(it.key in _FINITE for it in rest[:opened]) and not self._qualifies(rest)
        # "The seller should be able to tell you", "it may be printed on your receipt"
        return bool(_REFERRING.search(clause.words)) and not self._qualifies(terms[2:])

    def _qualifies(self, terms: Sequence[Term]) -> bool:
        """ "Your lifetime warranty", "the warranty as generous"."""
        search = self._search
        for at, (one, other) in enumerate(pairwise(terms)):
            is_own = (
                one.key not in GRAMMAR and not self._is_talk(one) and self.is_new(one) and not one.raw.endswith("'s")
            )
            if (
                is_own
                and stem(other.key) in search.topic
                and other.gap == " "
                and one.key not in _OWNERS
                and not one.is_capitalised
            ):
                return True
            if other.key == "as" and stem(one.key) in search.topic and at + 2 < len(terms):
                return True
        return False

    def _describes(self, clause: Statement, after_a_source: bool) -> bool:
        """It says what the sources are about, and nothing about the question's topic."""
        keys = [term.key for term in clause.terms]
        verb = next(
            (
                at
                for at, key in enumerate(keys)
                if key in _DESCRIBING | _HOLDING | {"help", "answer", "answers", "assist", "see", "found"}
            ),
            None,
        )
        if verb is None or any(it.value and self.is_new(it) for it in clause.terms):
            return False
        subject, rest = set(keys[:verb]), clause.terms[verb + 1 :]
        is_limited = not {"only", "just", "solely", "mainly", "mostly"}.isdisjoint(keys[: verb + 2])
        is_source = subject & _WRITINGS or (subject & {"i", "assistant"} and (is_limited or clause.keys & _WRITINGS))
        may_be_source = (
            after_a_source
            and subject & {"it", "they"}
            and (keys[verb] in _DESCRIBING or "they" in subject or is_limited)
        )
        opened = next((at for at, it in enumerate(rest) if it.key in QUESTION_WORDS), len(rest))
        states = any(it.key in _FINITE or it.key == "that" for it in rest[:opened] if it.key not in _HOLDING)
        names_it = self._search.asked_stems & stems_of(rest) and (self._qualifies(rest) or self.news(clause))
        return bool(is_source or may_be_source) and not (states or names_it or self._may_slip_a_name(clause))

    def _may_slip_a_name(self, clause: Statement) -> bool:
        return self._asks_for_a_name and any(map(self.is_new, self.news(clause)))

    def repeats_the_context(self, statement: Statement) -> bool:
        """One sentence there has its values, most of its words, and all that it takes from the question."""
        if _ANSWERING.search(statement.words):
            return False
        terms = [
            it for it in statement.terms if it.key not in GRAMMAR and (not self._is_talk(it) or _key(it) in self._known)
        ]
        words = {_key(it) for it in terms}
        needed = {_key(it) for it in (*filter(self._search.is_asked, terms), *self.news(statement))}
        units = {_key(it) for before, it in pairwise(statement.terms) if before.value}
        if len({it for it in words - units if isinstance(it, str)}) < (1 if statement.keys & _WRITINGS else 2):
            return False
        return any(needed <= it and len(words & it) >= _RESTATED * len(words) for it in self._context)

    def _leaves_it_open(self, clause: Statement) -> bool:
        """ "It varies by product", "without knowing the model", "which product do you mean?"."""
        first = clause.terms[0].key
        if self.news(clause):
            return False
        if _DISTINGUISHING.search(clause.text):
            return sum(map(self.is_new, self._own(clause))) < 3
        if clause.keys & _VARYING:
            return "than" not in clause.keys
        is_condition = first in _SUPPOSING and clause.keys.isdisjoint(_HEDGING) and not _CONSEQUENCE.match(clause.words)
        if _RESTATING.match(clause.words):
            return True
        is_sympathy = _SYMPATHY.match(clause.words) and clause.stems.isdisjoint(self._search.topic)
        asks_back = clause.asks and (first in QUESTION_WORDS or "you" in clause.keys or "else" in clause.keys)
        needs = bool(re.match(r"(?i)(\w+ )?(i|we|one)('d| would| will|'ll)? (\w+ )?(need|require)", clause.text))
        return bool(is_condition or is_sympathy or (asks_back and "know" not in clause.keys) or needs)

    def _is_harmless(self, statement: Statement, after_a_source: bool, lists: bool) -> tuple[bool, bool]:
        """Also whether it may go on in a list."""
        if self._declines(statement):
            return True, False
        is_known = self._context and statement.keys.isdisjoint(_HEDGING)
        if is_known and (self.repeats_the_context(statement) or self._cites_the_context(statement)):
            return True, False
        for clause in statement.clauses():
            is_item = (
                len(clause.terms) < 9
                and clause.keys.isdisjoint(_FINITE | _HEDGING)
                and not self._may_slip_a_name(clause)
            )
            is_item = is_item and not any(it.value and self.is_new(it) for it in clause.terms)
            if lists and is_item and not (clause.stems & self._search.topic and self._own(clause)):
                continue
            if self._advises(clause) or self._describes(clause, after_a_source) or self._leaves_it_open(clause):
                lists = clause.terms[0].key not in _SUPPOSING
            elif (
                self._declines(clause)
                or self._is_about_the_inquiry(clause)
                or self._finds_nothing(clause, after_a_source)
            ):
                lists = False
            elif self._context and (self.repeats_the_context(clause) or self._cites_the_context(clause)):
                lists = False
            else:
                return False, False
        return True, lists

    @cached_property
    def claims(self) -> list[Statement]:
        """The statements that may be an answer."""
        found, after_a_source, lists, text = [], False, False, self._search.text
        for statement in self._search.statements:
            opening = statement.terms[0]
            goes_on = re.search(r"[:(]|\n\s*[-*•]", opening.gap) or text.startswith(
                ("but not", "but nothing"), opening.start
            )
            is_harmless, lists = self._is_harmless(statement, after_a_source, lists and bool(goes_on))
            after_a_source = bool(statement.keys & _WRITINGS) or (after_a_source and is_harmless)
            if not is_harmless:
                found.append(statement)
        return found
