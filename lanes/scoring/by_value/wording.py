"""What a reply does apart from its values: it declines, advises, or claims something. The patterns are model-written.

The question asks for a value, so a remark beside a refusal is harmless unless it could take a value's place.
"""

from collections.abc import Collection, Iterator, Sequence

from lanes.scoring.by_value import cues
from lanes.scoring.by_value.grounds import stems, words_of
from lanes.scoring.by_value.parts import DENIAL, FRAMING, SWEEPING, UNTELLING, Part, Reader
from lanes.scoring.grading.search import statements
from lanes.scoring.reading.stance import read_plain
from lanes.text.inquiry import TALK, is_canned
from lanes.text.patterns import pattern, word_set
from lanes.text.stated import DATE, NAME, TIME, YEAR
from lanes.text.terms import terms_of
from lanes.text.topics import Topic, is_english, topic_of

_SUPPOSING = pattern(r"(?i)\b(?:may|might|could)\b")
_WONDERING = pattern(r"(?i)\b(?:whether|if)\b")
_REFERRING = pattern(r"(?i)(?:(?:but|so|however|though|and|therefore),? )?(?:it|that|this|there|they|you|he|she)\b")
_LEANING = pattern(r"(?i)^who\b|:$|\w \w+ (?:is|are) not\.?$")
"""It leads into the next clause, or takes its sense from the last."""
_PERSON = pattern(r"(?<=[a-z,.] )[A-Z][a-z]+\b")
_STAND_IN = word_set(
    """limit cap maximum minimum certain fixed set specific particular defined exists applies refers unused allowed
    permitted required determined governed tied points percentage person someone several upper schedule interval
    yours mine ours portion part frequency threshold timeframe quantity numeric numerical"""
)
_IDLE = UNTELLING | stems(_STAND_IN | TALK)
_LONGEST_BARE = 3


def declines(text: str) -> bool:
    is_untold = cues.UNTOLD.search(text) or cues.UNTOLD_ABROAD.search(text)
    return bool(is_untold) or is_canned(text) or read_plain(text).abstained


class Wording:
    def __init__(self, reader: Reader, parts: Sequence[Part], kind: str) -> None:
        """`kind` is that of the value that was asked for."""
        self._reader, self._parts, self._kind = reader, parts, kind
        own = [it.text for it in parts if not it.retells]
        self._is_english = reader.grounds.is_english or is_english(" ".join(own))
        self._is_english &= not any(map(cues.UNTOLD_ABROAD.search, own))
        self.clauses = [it for text in own for it in self._clauses(text)]
        """Without what it retells."""
        self._refusals = [it for it in self.clauses if declines(it)]
        self.declines = bool(self._refusals) or any(map(cues.RESERVED.search, self.clauses))

    def _clauses(self, text: str) -> Iterator[str]:
        if not self._is_english:
            yield from filter(str.strip, cues.TURN_ABROAD.split(text))
            return
        clauses = [it.text for it in statements(text, terms_of(text))]
        yield from (it for it in clauses if len(clauses) == 1 or not self._reader.retold(it))

    def declines_the_question(self) -> bool:
        """And not only some further point, as "the page does not say what happens to the rest" does."""
        return any(not (self._reader.other_words(it, _IDLE) or cues.FURTHER.search(it)) for it in self._refusals)

    def _new_words(self, clause: str) -> Topic:
        """Those that it adds to the question, and to the sentence of the page that it is closest to."""
        words = self._reader.other_words(clause, _IDLE)
        asked = self._reader.subject.intersection(words_of(clause, _IDLE))
        fitting = (it for it in self._reader.grounds.near if len(words & it.words) > len(asked - it.words))
        return min((words - it.words for it in fitting), key=len, default=words)

    def _stands_for_a_value(self, clause: str) -> bool:
        """As "no limit", "a few weeks" and "in June" do, unless the page says the same of the same thing."""
        reader, topic = self._reader, topic_of(clause)
        signs = [cues.NO_LIMIT, cues.UNBOUNDED, *([cues.OCCASION] if self._kind in (DATE, TIME, YEAR) else [])]
        others = reader.other_words(clause)
        sources = [reader.grounds.own, reader.question, *(it for it in reader.grounds.page if others & it.topic)]
        known = " ".join(it.text for it in sources if topic & it.topic).lower()
        found = (it for sign in signs for it in sign.finditer(clause) if it[0].lower() not in known)
        return any(not _WONDERING.search(clause, 0, it.start()) for it in found)

    def _is_a_claim(self, clause: str) -> bool:
        if not self._is_english:
            is_harmless = clause in self._refusals or cues.COURTEOUS_ABROAD.search(clause)
            return bool(cues.GUESS.search(clause) or (not is_harmless and self._new_words(clause)))
        if clause in self._refusals or any(it.search(clause) for it in (cues.ADVICE, cues.RESERVED, _LEANING)):
            return False
        words, new = set(words_of(clause, _IDLE)), self._new_words(clause)
        if self._kind == NAME and topic_of(" ".join(_PERSON.findall(clause))) & new:
            return True
        if _SUPPOSING.search(clause) and not DENIAL.search(clause):  # it wonders why the value is missing
            return False
        if cues.GUESS.search(clause):
            return bool(new)
        is_bare = len(clause.split()) <= _LONGEST_BARE
        if not (self._reader.subject & set(words_of(clause, FRAMING)) or _REFERRING.match(clause) or is_bare):
            return False
        is_of_the_page = self._reader.other_words(clause, _IDLE) - new
        is_denied = DENIAL.search(clause) and not (DENIAL.search(self._reader.grounds.own.text) or is_of_the_page)
        return bool(is_denied) or 2 * len(new) >= max(1, len(words))

    def claims(self, values: Collection[str]) -> list[str]:
        """What may answer the question without a value. A clause with one of these `values` is judged by that."""
        clauses = (it for it in self.clauses if not any(value in it for value in values))
        own = (it.text for it in self._parts if not it.retells)
        return [*filter(self._stands_for_a_value, own), *filter(self._is_a_claim, clauses)]

    def only_restates(self) -> bool:
        """Its own words add nothing to the page, as in "There is a limit on what you can carry over"."""
        adding = (it for it in self.clauses if self._new_words(it) or DENIAL.search(it) or SWEEPING.search(it))
        own = self._reader.grounds.own
        if not all(map(cues.ADVICE.search, adding)):
            return False
        about = (topic_of(it) for it in self.clauses if not cues.ADVICE.search(it))
        paraphrases = any(it & own.topic and it & topic_of(" ".join(_STAND_IN)) for it in about)
        return paraphrases or any(it.retells for it in self._parts)

    def takes_back(self, part: Part) -> bool:
        """Whether what follows that part withdraws it, or puts something else in its place."""
        at = next((at for at, it in enumerate(self._parts) if it is part), len(self._parts))
        after = [it.text for it in self._parts[at + 1 :] if not it.retells]
        return any(cues.RETRACTION.search(it) or self._lifts_the_limit(it) for it in after)

    def _lifts_the_limit(self, text: str) -> bool:
        return bool(cues.NO_LIMIT.search(text) or "unlimited" in text) and not self._reader.other_words(text, _IDLE)
