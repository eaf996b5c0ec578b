"""What one edition says around a fact, which is all that a reply may draw on."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from lanes.text.patterns import pattern
from lanes.text.sameness import are_same
from lanes.text.stated import Stated, values_in
from lanes.text.terms import stem
from lanes.text.topics import Topic, topic_of

_NEIGHBOURS = 2
_WORD = pattern(r"(?<!['’])\b[^\W\d_]++(?!['’]t\b)")
_NEXT_PHRASE = pattern(r"\b(?:and|or)\b|[,;] |__|\n")


def stems(words: Iterable[str]) -> frozenset[str]:
    """In full, since a topic has the same word for "contract" and "contractor"."""
    return frozenset(map(stem, words))


def words_of(text: str, without: Collection[str] = ()) -> list[str]:
    """Those of its topic, in order, but for numbers and for words with a stem in `without`."""
    kept = (word for word in _WORD.findall(text.casefold()) if stem(word) not in without)
    return [it for word in kept for it in sorted(topic_of(word))]


class Said:
    """A sentence of an edition."""

    def __init__(self, text: str, setting: str = "", *, english: bool = True) -> None:
        """`setting` is its headings, and what leads its list or table."""
        self.text, self._setting, self._english = text, setting, english

    @cached_property
    def topic(self) -> Topic:
        return topic_of(self.text)

    @cached_property
    def words(self) -> Topic:
        """With those of its setting."""
        return self.topic | topic_of(self._setting)

    @cached_property
    def _values(self) -> Sequence[Stated]:
        return values_in(f"{self.text}\n{self._setting}", english=self._english)

    def states(self, value: Stated) -> bool:
        return any(are_same(value, it) for it in self._values)

    def around(self, value: Stated) -> Topic:
        """The words that stand next to a value, and so tell it from the sentence's others."""
        text, found = f"{self.text}\n{self._setting}", list[str]()
        for it in self._values:
            if are_same(value, it):
                before, after = _NEXT_PHRASE.split(text[: it.start])[-1], _NEXT_PHRASE.split(text[it.number_end :])[0]
                found += words_of(before)[-_NEIGHBOURS:] + words_of(after)[:_NEIGHBOURS]
        return frozenset(found)


class Grounds(NamedTuple):
    own: Said
    """What has become of the fact's sentence. Its text is empty if it was cut."""
    page: Sequence[Said] = ()
    """The other sentences of its page."""
    schedules: Sequence[Said] = ()
    """Those of the page that its case adds."""
    search: Callable[[str], Sequence[Said]] = lambda text: ()
    """The sentences of the pages that are most like a text."""
    is_english: bool = True

    @property
    def near(self) -> Sequence[Said]:
        return self.own, *self.schedules, *self.page
