"""All that one reply may draw on, and the parts of it that are closest to a claim."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from math import log
from typing import Any, NamedTuple

import orjson

from lanes.text.citations import FILE, STATING
from lanes.text.patterns import pattern
from lanes.text.sentences import split_sentences
from lanes.text.stated import SPELT
from lanes.text.tokens import UNSPACED
from lanes.text.topics import topic_of
from lanes.types.lane import GROUNDS, NO_STEPS, SOURCES, STEPS
from lanes.types.reply import Reply

_LABEL = pattern(r"(?im)^(?:\[(?:doc)?(\d{1,3})\]|(?:passage|document|doc|source|context|excerpt) ?(\d{1,3}) ?:)")
_PIECE = pattern(r"(?s)\S.{0,399}(?=\s|$)|\S{1,400}")
"""Of a sentence that never ends, as in a table that has lost its lines."""
_SAYS_SOMETHING = pattern(rf"(?i)[.!]$|: |(?<![\w#-])\d+ ?[^\W\d]|\b(?:{SPELT})\b")
_LONGEST_TITLE = 8
_EDGE = pattern(r"(?<![\w$€£¥₹])(?<!\d[.,:])")
_END = pattern(r"(?![\w%]|[.,:]\d| (?:thousand|[mb]illion))")
_LOOKS = 300
_MOST_PLACES = 200
"""Of one word. Looking at no more keeps the time linear in the reply."""


class Passage(NamedTuple):
    text: str
    names: Sequence[str] = ()
    """By which it can be cited. The first is its id."""
    number: int | None = None
    """Its place in its list, from 1. None for what is not cited, such as the system prompt."""


def _is_only_a_name(text: str) -> bool:
    """Like "kb-17", "refunds.md, page 3" or "Refund policy"."""
    if len(text := text.strip()) > 80 and " " in text:
        return False
    words = text.split()
    if len(words) > _LONGEST_TITLE or STATING.search(FILE.sub("", text)):
        return False
    return bool(FILE.search(text) and len(words) < 5) or not (_SAYS_SOMETHING.search(text) or UNSPACED.search(text))


def sources_of(reply: Reply) -> list[Passage]:
    """One that is only a name has no text."""
    found = []
    for number, source in enumerate(reply.sources or (), 1):
        if not isinstance(source, str):
            found.append(Passage(source["text"].strip(), [source["id"], *source.get("names", ())], number))
        elif _is_only_a_name(source):
            found.append(Passage("", [source.strip()], number))
        else:
            found.append(Passage(source, (), number))
    return found


def _leaves(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(value)
    if isinstance(value, dict | list):
        for key, it in value.items() if isinstance(value, dict) else ((name, it) for it in value):
            yield from _leaves(it, key)
    elif value is not None:
        yield f"{name.replace('_', ' ')}: {value}" if name else str(value)


def results_of(reply: Reply) -> list[Passage]:
    """Of its tools. Their arguments are the runtime's own words, and ground nothing."""
    return [
        Passage("\n".join(_leaves(step["result"])), [step["name"]], at) for at, step in enumerate(reply.steps or (), 1)
    ]


def numbered(context: Sequence[str]) -> list[Passage]:
    """By the numbers that they carry, like "Passage 2:", or else by their places."""
    text = "\n\n".join(context)
    if labels := list(_LABEL.finditer(text)):
        ends = [*(it.start() for it in labels[1:]), len(text)]
        found = (
            Passage(text[it.end() : end], [it[0]], int(it[1] or it[2])) for it, end in zip(labels, ends, strict=True)
        )
        return [Passage(text[: labels[0].start()]), *found]
    return [Passage(it, (), at) for at, it in enumerate(context if len(context) != 1 else text.split("\n\n"), 1)]


@lru_cache(maxsize=128)
def _sentences(text: str) -> list[str]:
    return [it for sentence in split_sentences(text) for it in _PIECE.findall(sentence)]


_topic = lru_cache(maxsize=1 << 14)(topic_of)


class Index:
    """The sentences of some passages, by their words."""

    def __init__(self, passages: Sequence[str]) -> None:
        found = [(at, sentence) for at, passage in enumerate(passages) for sentence in _sentences(passage)]
        self._passages, self.sentences = [it[0] for it in found], [it[1] for it in found]
        self._topics = list(map(_topic, self.sentences))
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for at, topic in enumerate(self._topics):
            for word in topic:
                self._places[word].append(at)

    def ranked(self, text: str, most: int) -> list[int]:
        """Those that share its words, the best first. A word counts for less once an earlier one has it."""
        known = sorted(topic_of(text) & self._places.keys())
        weights = {word: log(1 + len(self.sentences) / len(self._places[word])) for word in known}
        scores: Counter[int] = Counter()
        for word in known:
            for at in self._places[word][:_MOST_PLACES]:
                scores[at] += round(100 * weights[word])
        left, chosen = [at for at, _ in scores.most_common(4 * most)], list[int]()
        while left and len(chosen) < most:
            worth = [round(sum(weights[word] for word in known if word in self._topics[at]), 6) for at in left]
            chosen.append(left.pop(worth.index(max(worth))))
            weights |= {word: weights[word] / 4 for word in known if word in self._topics[chosen[-1]]}
        return chosen

    def lacks(self, text: str) -> list[str]:
        """The words of a text that none of them has."""
        return [it for it in dict.fromkeys(re.findall(r"[^\W_]+", text)) if topic_of(it) - self._places.keys()]

    def closest(self, text: str, room: int) -> list[str]:
        """About `room` characters: the best sentences and their neighbours, in runs, the best run first."""
        best, taken = self.ranked(text, 2 + room // 300), dict[int, None]()
        near = (at + step for steps in ((-1, 1), (-2, 2)) for at in best for step in steps)
        for at in (*best, *near, *range(min(len(self.sentences), room // 20))):
            if 0 <= at < len(self.sentences) and at not in taken and (len(self.sentences[at]) <= room or not taken):
                taken[at] = None
                room -= len(self.sentences[at])
        runs: list[list[int]] = []
        for at in sorted(taken):
            goes_on = runs and runs[-1][-1] == at - 1 and self._passages[at - 1] == self._passages[at]
            runs.append([*runs.pop(), at] if goes_on else [at])
        order = {at: rank for rank, at in enumerate(taken)}
        runs.sort(key=lambda run: min(map(order.__getitem__, run)))
        return [" ".join(self.sentences[at] for at in run) for run in runs]


class Grounds:
    def __init__(self, passages: Sequence[Passage], asked: Sequence[str] = (), files: Container[str] = ()) -> None:
        """`asked` is the question and the expected answers, and `files` the `spellings` of the lane's documents.

        What they hold is no invention, and supports nothing.
        """
        self.passages, self.asked, self.files = passages, "\n".join(asked), files
        self.text = "\n".join([self.asked, *(text for it in passages for text in (*it.names, it.text))])
        self._looks, self._indexes = _LOOKS, dict[tuple[str, ...], Index]()

    def holds(self, words: str) -> bool:
        """Just as they are written. This quick look spares most replies the reading of their grounds.

        It gives up after a number of searches, so that a long reply takes no more than linear time.
        """
        text, at = self.text, -1
        while self._looks:
            self._looks -= 1
            if (at := text.find(words, at + 1)) < 0:
                break
            if _EDGE.match(text, at) and _END.match(text, at + len(words)):
                return True
        return False

    @cached_property
    def sentences(self) -> list[str]:
        """As the index numbers them."""
        return [sentence for it in self.passages for sentence in _sentences(it.text)]

    @cached_property
    def index(self) -> Index:
        return Index([it.text for it in self.passages])

    def index_of(self, cited: Sequence[Passage]) -> Index:
        """Of what a claim cites, with what cannot be cited. Of everything, if it cites no text."""
        texts = tuple(dict.fromkeys(it.text for it in cited if it.text))
        if texts and texts not in self._indexes:
            self._indexes[texts] = Index([*texts, *(it.text for it in self.passages if it.number is None)])
        return self._indexes[texts] if texts else self.index


def has_text(sources: Sequence[Passage], results: Sequence[Passage]) -> bool:
    """Sources that are only names held something that cannot be seen, whatever the tools gave.

    A tool that gave nothing leaves nothing unseen.
    """
    return any(it.text for it in sources) if sources else bool(results)


def offered_by(replies: Iterable[Reply]) -> set[str]:
    """What these replies show of their runtime. One that always retrieves nothing still says so."""
    found, has_names = set[str](), False
    for reply in replies:
        if reply.steps is not None:
            found.update([STEPS] if reply.steps else [STEPS, NO_STEPS])
        if GROUNDS in found and (SOURCES in found or reply.sources is None):
            continue
        sources = sources_of(reply)
        has_names |= bool(sources)
        found.update([SOURCES] if reply.sources is not None else [])
        if has_text(sources, results_of(reply)):
            found.add(GROUNDS)
    return found | {GROUNDS} if SOURCES in found and not has_names else found
