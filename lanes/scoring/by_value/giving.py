"""The values that a reply gives, and what it says each one of. The word lists are model-written."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanes.scoring.by_value.cues import ADVICE, GUESS
from lanes.scoring.by_value.grounds import Said, words_of
from lanes.scoring.by_value.parts import FRAMING, UNTELLING, Part, Reader, share
from lanes.scoring.by_value.wording import declines
from lanes.text.patterns import pattern
from lanes.text.stated import DATE, NAME, NUMBER, TIME, YEAR, Stated, values_in
from lanes.text.topics import Topic, is_english, topic_of

_PAUSE = pattern(r"(?i),\s|\b(?:and|or|while|not|only)\b")
_SEARCHED = pattern(
    r"(?i)(?:\w+ ){0,2}(?:passage|document|doc|source|excerpt|snippet|chunk|result|section|file|page|article|option"
    r"|suggestion|step|thing|way|schedule|other)s\b"
)
_LETTERED = pattern(r"\([a-z]\)")
"""A number before this is a name, like "401(k)"."""
_DATING = pattern(r"(?i)\b(?:in|as of|since|the|for|from|year|dated|updated|fy) $")
_POINTED_AT = pattern(r"(?i)\b(?:the|these|those|other) $")
_OFFERING = pattern(
    r"(?i)\b(?:answer|blank|same(?! page| section| doc)|too|as well|likewise|similar\w*|also applies)\b"
)
_CAPITALS = pattern(r"\b(?!The )[A-Z][a-z]+ [A-Z][a-z]+\b")


class Given(NamedTuple):
    part: Part
    value: Stated
    source: Said | None = None
    """The sentence that says of this value what the reply does. Without one, the value is offered as an answer."""
    is_final: bool = False
    """It stands in a typed answer, or in an "Answer:" line."""

    @property
    def text(self) -> str:
        return self.part.text[self.value.start : self.value.end]

    @property
    def before(self) -> str:
        return self.part.text[: self.value.start]

    @property
    def after(self) -> str:
        return self.part.text[self.value.end :]


def _is_said_of(given: Given, its: Topic, asked: Topic, *, is_apart: bool) -> bool:
    """Whether the nearest words on each side of a value are `its` own, and not those of what was `asked`.

    A sentence that `is_apart` from the fact's may be put in the question's words, if its own are more, or come first.
    """
    telling, idle = its | asked, UNTELLING if is_apart else FRAMING
    whole = given.before[-300:], given.part.text[given.value.number_end :][:300]
    phrase = _PAUSE.split(whole[0])[-1], _PAUSE.split(whole[1])[0]
    for sides in (phrase, whole):
        before, after = ([it for it in words_of(side, idle) if it in telling] for side in sides)
        if nearest := {*before[-1:], *after[:1]}:
            lead = len(its & {*before, *after}) - len(asked & {*before, *after})
            outweighs = lead > 0 or (lead == 0 and not its.isdisjoint(before[-1:]))
            return nearest <= its or (is_apart and not nearest <= asked and outweighs)
    return False


def _overlaps(found: re.Match[str], values: Sequence[Stated]) -> bool:
    return any(it.start < found.end() and found.start() < it.end for it in values)


def _is_alone(text: str, value: Stated) -> bool:
    return words_of(f"{text[: value.start]} {text[value.end :]}") in ([], ["answer"])


class Giving:
    def __init__(self, reader: Reader, wanted: Stated, names: Sequence[str]) -> None:
        """`names` are people for whom a surname will do."""
        self._reader, self._grounds, self._wanted, self._names = reader, reader.grounds, wanted, names

    def _is_of_the_search(self, text: str, value: Stated) -> bool:
        """As in "the 3 passages" and "neither of the two", unless such things were to be counted."""
        if _is_alone(text, value) and not text.endswith(":"):
            return False
        if counted := _SEARCHED.match(text, value.number_end + 1):
            is_asked = self._wanted.unit and counted[0].split()[-1].lower().startswith(self._wanted.unit)
            return not is_asked and value.end >= counted.end()
        return value.kind == NUMBER and text[value.start].isalpha() and bool(_POINTED_AT.search(text[: value.start]))

    def _people(self, text: str, known: Sequence[Stated]) -> Iterator[Stated]:
        for name in self._names:
            first, last = (re.escape(name.split()[at]) for at in (0, -1))
            for it in re.finditer(rf"(?i:\b{first} (?:\w\. )?{last}\b)|\b{last}\b", text):
                is_another = " " not in it[0] and re.search(r"\b(?!M[rs]s?\b|Dr\b)[A-Z][a-z]+ $", text[: it.start()])
                if not (is_another or _overlaps(it, known)):
                    yield Stated(NAME, NAME, name.casefold(), None, it.start(), it.end(), it.end())

    def _strangers(self, text: str, known: Sequence[Stated]) -> Iterator[Stated]:
        """Two words with capitals are taken for a name where nothing else is said of them."""
        if self._wanted.kind != NAME or declines(text) or self._reader.other_words(_CAPITALS.sub("", text)):
            return
        for it in _CAPITALS.finditer(text):
            is_asked = topic_of(it[0]) <= self._reader.question.topic and it[0] != text.rstrip(".")
            if len(words_of(it[0], UNTELLING)) == 2 and not (is_asked or ADVICE.search(text) or _overlaps(it, known)):
                yield Stated(NAME, NAME, it[0].casefold(), None, it.start(), it.end(), it.end())

    def _undated(self, text: str, value: Stated) -> Stated:
        """Where a size was asked for, "1750" is one, unless it stands as a year does."""
        is_a_size = value.kind == YEAR and not value.is_loose and self._wanted.kind not in (YEAR, DATE, TIME, NAME)
        if is_a_size and not _DATING.search(text[: value.start]):
            return value._replace(kind=NUMBER, unit="")
        return value

    def _values(self, text: str) -> list[Stated]:
        found = values_in(text, english=self._grounds.is_english or is_english(text))
        found = [it for it in found if it.kind != NAME or self._wanted.kind == NAME]
        found = [self._undated(text, it) for it in found if not _LETTERED.match(text, it.end)]
        found = [*(it for it in found if not self._is_of_the_search(text, it)), *self._people(text, found)]
        return [*found, *self._strangers(text, found)]

    def _is_as_in_the_fact(self, given: Given, said: Said) -> bool:
        """Of another value of the fact's own sentence, or of the question, whose words are all on the subject."""
        question = self._reader.question.topic
        if said is self._reader.question and declines(given.part.text) and not GUESS.search(given.part.text):
            return True
        if "|" in said.text:  # a cell is told from the next by its column's header
            return _is_said_of(given, said.words - question - said.topic, question - said.topic, is_apart=False)
        around = said.around(given.value)
        return _is_said_of(given, around, self._reader.subject - around, is_apart=False)

    def _is_as_in(self, given: Given, said: Said) -> bool:
        reader, part = self._reader, given.part
        if not (said.states(given.value) or (given.value.kind == NAME and given.text in said.text)):
            return False
        if part.retells is said and said.text.rstrip(".")[1:] in part.text:
            return True
        if _is_alone(part.text, given.value):
            return False
        if any(it[0].lower() not in said.text.lower() for cue in (GUESS, _OFFERING) for it in cue.finditer(part.text)):
            return False
        if said is self._grounds.own or said is reader.question:
            return self._is_as_in_the_fact(given, said)
        its, asked = said.words - reader.subject, reader.subject - said.words
        is_whole = part.retells is said and share(topic_of(part.text), said) == 1
        return is_whole or _is_said_of(given, its, asked, is_apart=True)

    def _candidates(self, given: Given) -> Iterator[Said]:
        """Any value stands somewhere in an edition, so a sentence of another page must share more than one word."""
        part, reader = given.part, self._reader
        yield from filter(None, [part.retells])
        words = frozenset(words_of(part.text))
        yield from (it for it in (*self._grounds.near, reader.question) if not words.isdisjoint(it.words))
        others = reader.other_words(part.text)
        yield from (it for it in reader.elsewhere(part.text) if len(others & it.words) > 1)

    def _placed(self, part: Part, value: Stated) -> Given:
        given = Given(part, value)
        return given._replace(source=next((it for it in self._candidates(given) if self._is_as_in(given, it)), None))

    def of(self, parts: Sequence[Part], citing: Sequence[Part]) -> list[Given]:
        """A value with a unit counts even inside a citation, and a bare number there does not."""
        found = [self._placed(part, it) for part in parts for it in self._values(part.text)]
        seen = {it.value.key for it in found}
        cited = ((part, it) for part in citing for it in self._values(part.text) if it.kind not in (NUMBER, YEAR))
        return found + [self._placed(part, it) for part, it in cited if it.key not in seen]
