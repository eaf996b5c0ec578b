"""A reply as parts, each with the sentence of the edition that it retells, if any. The word lists are model-written."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from lanes.scoring.by_value.grounds import Grounds, Said, stems, words_of
from lanes.scoring.grading.search import GENERAL
from lanes.text.citations import without_citations, without_marks
from lanes.text.inquiry import COURTEOUS, KNOWLEDGE, STATING
from lanes.text.markup import plain
from lanes.text.patterns import pattern, word_set
from lanes.text.sentences import split_sentences
from lanes.text.topics import Topic, topic_of
from lanes.text.vocabulary import ADVERBS, HANDED

FRAMING = stems(KNOWLEDGE | STATING | COURTEOUS | HANDED | ADVERBS) | stems(
    word_set("according based read note found relevant closest related additionally separately fill blank")
)
"""The words in which a reply says where it has something from."""
UNTELLING = FRAMING | stems(GENERAL | word_set("percentage certain fixed set several"))
"""These do not show what a text is about."""
DENIAL = pattern(r"(?i)\b(?:not(?! only)|no(?! problem)|never|cannot|neither|nor|none|nothing|nowhere)\b|n['’]t\b")

SWEEPING = pattern(r"(?i)\b(?:all|any|always|as (?:much|many|long))\b|\?$")
"""A topic leaves these out, though they change what a sentence says."""

_NOTE = pattern(r" ?\[\^?\d\d?(?:[,–-] ?\d\d?)*\]|(?m:^[ \t]{0,9}\d\d?[.)] (?=\S))")
_ADDRESS = pattern(r"\bhttps?://[^\s)\]]+|(?<![\w./-])[\w./-]+\.(?:md|pdf|txt|docx?|html?|rst)\b")
_TURN = pattern(r"(?i)(?<=[;—])|(?<=\s)(?=(?:but|however|although|though|whereas|so|therefore|thus|hence)\b)")
_REPORTING = pattern(r"(?:\bthat|[:,]) $")
_QUOTED = pattern(r"[\"“„«][^\"“”„«»]{15,}(?:[\"”“»]|$)|^[^\"“”„«»]{15,}[\"”»]")
"""A quotation may begin in one sentence and end in another."""
MOST_OF_IT = 0.6
_LONG_FRAGMENT = 4
_MOST_SEARCHES = 12
"""Each goes through the whole edition."""


class Part(NamedTuple):
    """A sentence, a quotation in it, or what stands between its "but" and "so"."""

    text: str
    retells: Said | None = None
    """It has no word that this sentence lacks."""


def share(topic: Topic, of: Said) -> float:
    return len(topic & of.topic) / len(of.topic) if of.topic else 0


def denials(text: str) -> int:
    return len(DENIAL.findall(text))


def _cut(text: str, places: Sequence[int]) -> list[str]:
    return [piece for start, end in pairwise([0, *places, len(text)]) if (piece := text[start:end].strip())]


class Reader:
    def __init__(self, question: str, grounds: Grounds) -> None:
        self.grounds, self.question = grounds, Said(question, english=grounds.is_english)
        self.subject = self.question.topic | grounds.own.words
        self._copies = {it.text: it for it in reversed(grounds.near) if it.text}
        self._found: dict[str, Sequence[Said]] = {}

    def other_words(self, text: str, without: Collection[str] = UNTELLING) -> Topic:
        """Those by which it speaks of something that was not asked about."""
        return frozenset(words_of(text, without)) - self.subject

    def elsewhere(self, text: str) -> Sequence[Said]:
        """The sentences of the pages that are most like it."""
        if text not in self._found and len(self._found) < _MOST_SEARCHES and self.other_words(text):
            self._found[text] = [it for it in self.grounds.search(text) if it.text != self.grounds.own.text]
        return self._found.get(text, ())

    def retold(self, text: str) -> Said | None:
        """The sentence of which it is a copy, or a fair part."""
        if text in self._copies:
            return self._copies[text]
        topic, words = topic_of(text), frozenset(words_of(text))
        needed = frozenset(words_of(text, FRAMING))

        def retells(said: Said) -> bool:
            if not (needed & said.topic and needed <= said.words):
                return False
            if any(it.lower() not in said.text.lower() for it in SWEEPING.findall(text)):
                return False
            if share(topic, said) >= MOST_OF_IT:
                return denials(text) == denials(said.text)
            is_enough = len(words & said.topic) >= _LONG_FRAGMENT or said is self.grounds.own
            return is_enough and (denials(text) in (0, denials(said.text)) or text in said.text)

        fitting = list(filter(retells, self.grounds.near))
        if not fitting and len(needed) >= _LONG_FRAGMENT - 1:
            fitting = list(filter(retells, self.elsewhere(text)))
        return max(fitting, key=lambda it: share(topic, it), default=None)

    def _ending_copy(self, sentence: str) -> list[Part]:
        """As in "The page adds that you can ...", where nothing in the lead takes that back."""
        text = sentence.rstrip(".")
        for said in self.grounds.near:
            copy = said.text.rstrip(".")[1:]
            if len(said.topic) >= _LONG_FRAGMENT - 1 and text.endswith(copy):
                at = len(text) - len(copy) - 1
                if _REPORTING.search(lead := sentence[: max(0, at)]) and not denials(lead):
                    return [Part(lead.strip()), Part(sentence[at:], said)]
        return []

    def _of_sentence(self, sentence: str) -> Iterator[Part]:
        if said := self.retold(sentence):
            yield Part(sentence, said)
        elif parts := self._ending_copy(sentence):
            yield from parts
        else:
            quoted = [at for it in _QUOTED.finditer(sentence) if self.retold(it[0]) for at in it.span()]
            for piece in _cut(sentence, quoted):
                turns = [] if self.retold(piece) else [it.start() for it in _TURN.finditer(piece)]
                yield from (Part(it, self.retold(it)) for it in _cut(piece, turns))

    def parts(self, text: str) -> tuple[list[Part], list[Part]]:
        """Of plain text: those without its citations, and then the sentences that had some, as they stand."""
        parts, citing = list[Part](), list[Part]()
        text = without_marks(text.replace(plain(self.question.text), "this question"))
        for is_copied, lines in groupby(text.split("\n"), self._copies.__contains__):
            if is_copied:
                parts += (Part(it, self._copies[it]) for it in lines)
                continue
            prose = "\n".join(lines)
            kept = split_sentences(_NOTE.sub("", without_citations(prose, "", ())))
            parts += (part for sentence in kept for part in self._of_sentence(sentence))
            whole = split_sentences(_ADDRESS.sub("", _NOTE.sub("", prose)))
            citing += (Part(it, self._copies.get(it)) for it in whole if it not in kept)
        return parts, citing
