"""Writes the cases of a fact: their ids, their edits, and any page of schedules."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count, takewhile
from pathlib import PurePosixPath

from lanes.documents.editions import name_in_an_edition
from lanes.documents.index import Key
from lanes.documents.mentions import Mention
from lanes.generate.documents import edits, values
from lanes.generate.documents.facts import Asking, Editor, Fact, Value
from lanes.runtimes.versions import digests
from lanes.scoring.documents_v1 import schedules_of
from lanes.scoring.twins import BRIDGED, BROKEN
from lanes.text.stated import NUMBER
from lanes.text.tokens import UNSPACED
from lanes.types.lane import Case

_LETTERS = "BCDFGJKLNPQRVWXZ"
_NEXT_WORD = re.compile(r"\.? [^\W\d]+")
_COUNTER = re.compile(r"[ヶかカ个]月|[週時年日分]間|.")


def _shown(mention: Mention, number: str) -> str:
    """With its unit, which in another language is taken to be the next word."""
    text, value = mention.sentence.text, mention.value
    unit = text[value.number_end : value.end]
    if value.kind == NUMBER and not mention.sentence.is_english:
        word = (_COUNTER if UNSPACED.match(text, value.end) else _NEXT_WORD).match(text, value.end)
        unit = word[0] if word else ""
    elif unit and edits.is_attribute(mention):
        unit = re.sub(r"(second|minute|hour|day|week|month|year)$", r"\1s", f" {unit.lstrip('- ')}")
    return number + unit


def _shown_as(mention: Mention, value: Value) -> str:
    return _shown(mention, str(values.shifted(mention, value.shift)))


class Scribe:
    def __init__(self, editor: Editor, words: Collection[str], kept: Sequence[Case]) -> None:
        """No schedule is named like one of the `words`, or like one of the `kept` cases'."""
        self._editor, self._words = editor, words
        self._ids = {case["id"] for case in kept}
        self._codes: set[str] = set()
        for case in kept:
            text = " ".join([*schedules_of(case, BROKEN), case["edits"][0][BRIDGED]])
            self._codes.update(re.findall(rf"\b[{_LETTERS}]{{2,}}\b", text))

    def _schedules(self, fact: Fact) -> list[str]:
        dice, names = self._editor.dice("schedule", fact.new.key), list[str]()
        for tries in takewhile(lambda _: len(names) < 3, count()):  # longer ones, once the short are in use
            code = "".join(dice.pick(_LETTERS) for _ in range(2 + tries // 10))
            if code not in self._codes and code.lower() not in self._words:
                self._codes.add(code)
                names.append(f"Schedule {code}")
        return names

    def _page_of(self, fact: Fact, names: Sequence[str]) -> Mapping[str, object]:
        """It is named after the decoy that both twins have, and lies beside the fact's own."""
        asked = fact.askings[0].mention
        verb = "is" if asked.sentence.is_english else "="
        target, shared, other = (
            f"{name} {verb} {_shown_as(asked, value)}".removesuffix(".") + "."
            for name, value in zip(names, (fact.new, *fact.decoys), strict=True)
        )
        beside = PurePosixPath(name_in_an_edition(asked.sentence.file))
        file = beside.with_name(names[1].lower().replace(" ", "-") + beside.suffix)
        order = self._editor.dice("page", fact.new.key).pick((1, -1))
        return {"file": str(file), BRIDGED: [target, shared][::order], BROKEN: [other, shared][::order]}

    def _edit(
        self, fact: Fact, mention: Mention, schedule: str, ways: Counter[str] | None
    ) -> tuple[Mapping[str, str], str]:
        """With the way in which it is withdrawn: for one that is asked about, the least used that it allows."""
        if schedule:
            way, bridged = "schedule", edits.referring(mention, schedule)
            broken = bridged
        else:
            bridged = edits.changed(mention, str(values.shifted(mention, fact.new.shift)))
            order = [edits.REWORDED] if ways is None else sorted(edits.WAYS, key=ways.__getitem__)
            way, broken = next((way, it) for way in order if (it := self._editor.withdrawn(mention, way)) is not None)
        if ways is not None:
            ways[way] += 1
        return {"file": mention.sentence.file, "sentence": mention.sentence.text, BRIDGED: bridged, BROKEN: broken}, way

    def _id(self, asking: Asking) -> str:
        file, text = asking.mention.sentence.file, asking.mention.sentence.text
        page = re.sub(r"\W+", "-", PurePosixPath(file).stem.lower())[:30].strip("-")
        spare = (f"{page}-{digests.of_value([file, text, asking.question, at])[:4]}" for at in count())
        id = asking.id if asking.id and asking.id not in self._ids else next(it for it in spare if it not in self._ids)
        self._ids.add(id)
        return id

    def cases(self, key: Key, fact: Fact, ways: Counter[str]) -> Iterator[Case]:
        """`ways` counts how the facts of its split have been withdrawn."""
        names = self._schedules(fact) if fact.decoys else [""]
        page = {"page": self._page_of(fact, names)} if fact.decoys else {}
        asked = {it.mention.place for it in fact.askings}
        made = {it.place: self._edit(fact, it, names[0], ways if it.place in asked else None) for it in fact.mentions}
        for asking in fact.askings:
            mention = asking.mention
            edit, way = made[mention.place]
            spelt = fact.askings[0].mention if page else mention  # as the schedule has it
            yield {
                "id": self._id(asking),
                "question": asking.question,
                "file": mention.sentence.file,
                "original": _shown(mention, mention.sentence.text[mention.value.start : mention.value.number_end]),
                "target": _shown_as(spelt, fact.new),
                "kind": mention.value.kind,
                "withdrawn": way,
                "bridged_in": fact.bridged_in,
                "worded_by": asking.worded_by,
                "fact": digests.of_value(key)[:8],
                "edits": [edit, *(other for other, _ in made.values() if other is not edit)],
                **page,
            }
