"""A reply as parts, each with its values and with the sentence of the edition that it comes from, if any."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lanes.scoring.by_value.grounds import Grounds, Said, are_same
from lanes.scoring.grading.reversals import negations
from lanes.scoring.grading.search import GENERAL, statements
from lanes.text.citations import without_citations, without_marks
from lanes.text.inquiry import COURTEOUS, KNOWLEDGE, STATING
from lanes.text.patterns import pattern
from lanes.text.sentences import split_sentences
from lanes.text.stated import NUMBER, YEAR, Stated, values_in
from lanes.text.terms import terms_of
from lanes.text.topics import Topic, topic_of
from lanes.text.vocabulary import HANDED, HEDGING

_FRAMING = topic_of(" ".join(KNOWLEDGE | STATING | COURTEOUS | HANDED) + " according based read note found relevant")
"""The words in which a reply says where it has something from."""
_UNTELLING = _FRAMING | topic_of(" ".join(GENERAL))
_HEDGES = topic_of(" ".join(HEDGING))
_NOTE = pattern(r" ?\[\^?\d\d?(?:[,–-] ?\d\d?)*\]")
MOST_OF_IT = 0.6
_LONG_FRAGMENT = 4
_MOST_SEARCHES = 12
"""Each goes through the whole edition."""


class Part(NamedTuple):
    text: str
    values: Sequence[Stated]
    """Without those that the question has."""
    retells: Said | None = None
    """It says nothing that this sentence does not."""
    speaks_of: Said | None = None
    """In its own words, it gives this sentence's values for this sentence's subject."""

    @property
    def source(self) -> Said | None:
        return self.retells or self.speaks_of

    @property
    def is_a_frame(self) -> bool:
        """As in "The handbook says:"."""
        return not (self.values or topic_of(self.text) - _FRAMING or denials(self.text))


def share(topic: Topic, of: Said) -> float:
    return len(topic & of.topic) / len(of.topic) if of.topic else 0


def denials(text: str) -> int:
    return negations(terms_of(text))


def _words(topic: Topic) -> Topic:
    return frozenset(word for word in topic if not word[0].isdigit())


class Reader:
    def __init__(self, question: str, grounds: Grounds) -> None:
        self._grounds, self._searches = grounds, 0
        self._asked = values_in(question, english=grounds.is_english)
        self._subject = topic_of(question) | grounds.own.words

    def _values(self, text: str) -> list[Stated]:
        found = values_in(text, english=self._grounds.is_english)
        return [value for value in found if not any(are_same(value, it) for it in self._asked)]

    def _other_words(self, topic: Topic) -> Topic:
        """Those by which it speaks of something that was not asked about."""
        return _words(topic - self._subject - _UNTELLING)

    def has_another_subject(self, part: Part) -> bool:
        topic = topic_of(part.text)
        return topic.isdisjoint(_HEDGES) and bool(self._other_words(topic))

    def _retells(self, part: Part, topic: Topic, said: Said) -> bool:
        shared = _words(topic & said.topic)
        if not shared or not all(map(said.states, part.values)):
            return False
        is_whole = share(topic, said) >= MOST_OF_IT
        if not (is_whole or len(shared) >= _LONG_FRAGMENT or (said is self._grounds.own and not part.values)):
            return False
        return denials(part.text) == denials(said.text) or not (is_whole or denials(part.text))

    def _speaks_of(self, part: Part, topic: Topic, said: Said) -> bool:
        its, asked = self._other_words(topic) & said.words, (topic & self._subject) - said.words - _UNTELLING
        is_closer = len(its) >= max(1, len(asked)) and not (topic & _HEDGES) - said.topic
        return is_closer and all(map(said.states, part.values))

    def _elsewhere(self, part: Part, topic: Topic) -> Sequence[Said]:
        if not self._other_words(topic) or self._searches == _MOST_SEARCHES:
            return ()
        self._searches += 1
        return [it for it in self._grounds.search(part.text) if it.text != self._grounds.own.text]

    def _placed(self, part: Part, *, is_a_clause: bool) -> Part:
        """Only a clause can speak of another subject, since a sentence may hold an answer beside that."""
        topic = topic_of(part.text)
        needed = _words(topic - _FRAMING)

        def among(sentences: Iterable[Said]) -> Part | None:
            fitting = [it for it in sentences if not topic.isdisjoint(it.words)]
            if retold := [it for it in fitting if needed <= it.words and self._retells(part, topic, it)]:
                return part._replace(retells=max(retold, key=lambda it: share(topic, it)))
            spoken = (it for it in fitting if is_a_clause and part.values and self._speaks_of(part, topic, it))
            return next((part._replace(speaks_of=it) for it in spoken), None)

        return among(self._grounds.near) or among(self._elsewhere(part, topic)) or part

    def _of_sentence(self, sentence: str) -> Iterator[Part]:
        values, clauses = self._values(sentence), statements(sentence, terms_of(sentence))
        starts = [it.terms[0].start for it in clauses if not (it.terms[0].value and ":" in it.terms[0].gap)]
        whole = self._placed(Part(sentence, values), is_a_clause=len(starts) < 2)
        if whole.source or len(starts) < 2:
            yield whole
            return
        for start, end in zip([0, *starts[1:]], [*starts[1:], len(sentence)], strict=True):
            inside = (it for it in values if start <= it.start < end)
            own = [it._replace(start=it.start - start, end=it.end - start) for it in inside]
            yield self._placed(Part(sentence[start:end], own), is_a_clause=True)

    def parts(self, text: str) -> list[Part]:
        """Of plain text. A value with a unit counts even inside a citation, and a bare number there does not."""
        kept = without_citations(_NOTE.sub("", without_marks(text)), "", ())
        parts = [part for sentence in split_sentences(kept) for part in self._of_sentence(sentence)]
        seen = {value.key for part in parts for value in part.values}
        for sentence in split_sentences(text) if kept != text else ():
            if cited := [it for it in self._values(sentence) if it.key not in seen and it.kind not in (NUMBER, YEAR)]:
                parts.append(self._placed(Part(sentence, cited), is_a_clause=True))
        return parts
