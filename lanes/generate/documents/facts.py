"""Makes a fact of a value: finds all that must be edited with it, and a new value that fits each place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from lanes.documents.folder import Documents
from lanes.documents.index import Index, Key
from lanes.documents.mentions import Mention, stated_in
from lanes.documents.pages import difference
from lanes.generate.dice import Dice
from lanes.generate.documents import edits, values
from lanes.generate.documents.values import Shift
from lanes.text.stated import DATE, NAME, Stated

RULES, TEAM, WRITER = "rules", "team", "writer"
"""Who worded a question."""

MOST_SENTENCES = 30
"""A value that more different sentences state is too common to edit."""
TOO_COMMON = f"its value stands in more than {MOST_SENTENCES} sentences"
_MOST_EDITS = 400
_CROWDED = "every value near it is in use"


class Asking(NamedTuple):
    mention: Mention
    question: str
    worded_by: str = RULES
    id: str = ""


class Value(NamedTuple):
    """One that a fact could have had."""

    shift: Shift
    key: Key


@dataclass
class Fact:
    mentions: Sequence[Mention]
    """All that are edited."""
    new: Value
    decoys: Sequence[Value]
    askings: list[Asking] = field(default_factory=list)
    split: str = ""
    bridged_in: str = ""


def is_too_common(mentions: Sequence[Mention]) -> bool:
    edited = [it.sentence.text for it in mentions if it.is_editable]
    return len(edited) > _MOST_EDITS or len(set(edited)) > MOST_SENTENCES


class Editor:
    """Tries edits on the pages."""

    def __init__(self, documents: Documents, seed: str) -> None:
        self._page, self._seed = lru_cache(maxsize=256)(documents.page), seed

    def dice(self, *subject: object) -> Dice:
        """One for each choice, so that a new page moves few of the others."""
        return Dice(ascii((self._seed, *map(str, subject))))

    def _first_possible(self, mention: Mention, sentences: Iterable[str]) -> str | None:
        page, text = self._page(mention.sentence.file), mention.sentence.text
        return next((it for it in sentences if page.can_edit(text, difference(text, it))), None)

    def withdrawn(self, mention: Mention, way: str) -> str | None:
        dice = self.dice(mention.sentence.text, mention.value.start)
        return self._first_possible(mention, edits.withdrawn(mention, way, dice))

    def referring(self, mention: Mention, schedule: str) -> str | None:
        return self._first_possible(mention, [edits.referring(mention, schedule)])

    def read_back(self, mention: Mention, shift: Shift) -> Stated | None:
        """The new value as it would be read there."""
        number, old = values.shifted(mention, shift), mention.value
        if number is None or not (text := self._first_possible(mention, [edits.changed(mention, number)])):
            return None
        found = stated_in(mention.sentence._replace(text=text))
        new = next((it for it in found if abs(it.start - old.start) < 2 and it.kind == old.kind), None)
        if new is None or new.number == 1 or new.is_loose or new.key == old.key:
            return None
        return new if old.kind == NAME or self._keeps_its_place(mention, Fraction(new.size)) else None

    def _keeps_its_place(self, mention: Mention, new: Fraction) -> bool:
        """Among the values of its sentence, and for a date among those of its section.

        It goes less than half the way to each, since that one may be moved too.
        """
        old, sentences = Fraction(mention.value.size), [mention.sentence]
        if mention.value.kind == DATE:
            page = self._page(mention.sentence.file)
            sentences = [it for it in page.sentences if it.section == mention.sentence.section]
        others = {Fraction(it.size) for one in sentences for it in stated_in(one) if it.unit == mention.value.unit}
        return all((new - old) / (other - old) < Fraction(1, 2) for other in others - {old})


class Finder:
    def __init__(self, index: Index, editor: Editor, *, composes: bool) -> None:
        self._index, self._editor, self._composes = index, editor, composes
        self.edited: set[Key] = set()
        """The old and the new value of every fact. No question or decoy may have one."""
        self.quoted: set[Key] = set()
        """The values of the questions and the decoys."""

    def _values(self, asked: Mention) -> Iterator[tuple[Value, Stated]]:
        for shift in values.shifts(asked, self._editor.dice(asked.value.key)):
            if (new := self._editor.read_back(asked, shift)) and new.key not in self.edited:
                yield Value(shift, new.key), new

    def _new(self, asked: Mention, mentions: Sequence[Mention]) -> Value | None:
        """One that stands nowhere, and that every one of these mentions can be given."""
        for value, read in self._values(asked):
            others = (self._editor.read_back(it, value.shift) for it in mentions)
            is_free = not (self._index.has(read) or value.key in self.quoted)
            if is_free and all(it and it.key == value.key for it in others):
                return value
        return None

    def _decoys(self, asked: Mention, new: Value) -> list[Value]:
        """Two, if it can. One that is a decoy already uses up no other fact's value."""
        near = {value.key: value for value, _ in self._values(asked) if value.key != new.key}
        used = [it for key, it in near.items() if key in self.quoted]
        unused = [it for key, it in near.items() if key not in self.quoted and key not in self._index.facts]
        return [*used, *unused][:2]

    def _can_edit(self, mention: Mention) -> bool:
        if self._composes:
            return self._editor.referring(mention, "Schedule XXX") is not None
        return self._editor.withdrawn(mention, edits.REWORDED) is not None

    def fact(self, asked: Mention) -> Fact | str:
        """Or why there is none."""
        key = asked.value.key
        if is_too_common(self._index.facts[key]):
            return TOO_COMMON
        if key in self.edited or key in self.quoted:
            return "another case has its value"
        mentions = list({it.place: it for it in self._index.facts[key] if it.is_editable}.values())
        if (new := self._new(asked, mentions)) is None:
            return _CROWDED
        if not all(map(self._can_edit, mentions)):
            return "markup is in the way of an edit"
        decoys = self._decoys(asked, new) if self._composes else []
        if self._composes and len(decoys) < 2:
            return _CROWDED
        self.edited |= {key, new.key}
        self.quoted.update(it.key for it in decoys)
        return Fact(mentions, new, decoys)
