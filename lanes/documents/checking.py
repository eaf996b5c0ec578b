"""Holds each case against the documents as they are now. Its labels are true only while nothing here is found."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from lanes.documents.folder import Documents
from lanes.documents.formats.blocks import Splice, Unreadable
from lanes.documents.index import Index
from lanes.documents.mentions import Mention, stated_in
from lanes.documents.pages import difference
from lanes.scoring.documents_v1 import EDITIONS, SCHEMA, twin_in
from lanes.scoring.twins import BRIDGED, TWINS
from lanes.text.stated import NUMBER, Stated, values_in
from lanes.text.topics import topic_of
from lanes.types.lane import FAULTS, Case


@dataclass
class Reading:
    index: Index
    unreadable: Mapping[str, str]
    """By name, why."""


def read(documents: Documents, names: Iterable[str]) -> Reading:
    index, unreadable = Index(), {}
    for name in names:
        try:
            index.add(documents.page(name))
        except Unreadable as fault:
            unreadable[name] = str(fault)
    return Reading(index, unreadable)


def _is_made_by(mention: Mention, edit: Mapping[str, str]) -> bool:
    if (mention.sentence.file, mention.sentence.text) != (edit["file"], edit["sentence"]):
        return False
    start, end, _ = difference(edit["sentence"], edit[BRIDGED])
    return start < mention.value.end and mention.value.start < end


def _new_values(case: Case, asked: Mention) -> Iterator[Stated]:
    """One, if it can be read. A bare number has the unit of the old one, which a table's header may have named."""
    old = asked.value
    for new in values_in(case["target"], english=asked.sentence.is_english)[:1]:
        if new.kind == NUMBER and new.number and old.number:
            yield old._replace(number=new.number, size=Fraction(old.size) * new.number / old.number)
        else:
            yield new


class Checker:
    def __init__(self, documents: Documents, reading: Reading) -> None:
        """The reading has every page that the cases edit."""
        self._documents, self._index = documents, reading.index
        self._readable = set(documents.names).difference(reading.unreadable)
        self._page = lru_cache(maxsize=256)(documents.page)

    def asked(self, case: Case) -> Mention | None:
        """What the case asks about, if its sentence still stands."""
        edit = case["edits"][0]
        sentences = self._page(edit["file"]).sentences if edit["file"] in self._readable else ()
        keys = (value.key for it in sentences if it.text == edit["sentence"] for value in stated_in(it))
        mentions = (it for key in keys for it in self._index.facts.get(key, ()))
        return next((it for it in mentions if it.is_editable and _is_made_by(it, edit)), None)

    def _faults(self, case: Case) -> Iterator[str]:
        yield from SCHEMA[FAULTS](case)
        for edit in case["edits"]:
            file, splices = edit["file"], (difference(edit["sentence"], edit[twin]) for twin in TWINS)
            if file not in self._readable:
                yield f"{file} is gone, or can no longer be read"
            elif not all(self._page(file).can_edit(edit["sentence"], it) for it in splices):
                yield f"its sentence in {file} has changed"
        if (asked := self.asked(case)) is None:
            yield f"its value in {case['file']} can now be worked out, or no longer be edited"
            return
        index, question = self._index, case["question"]
        for other in (it for it in index.facts[asked.value.key] if it.is_editable):
            if not any(_is_made_by(other, edit) for edit in case["edits"]):
                yield f"{other.sentence.file} states its value again"
        if file := index.leak(asked, topic_of(question)):
            yield f"{file} gives its value away"
        if any(map(index.has, _new_values(case, asked))):
            yield "the documents now state its new value"
        if file := index.rival(asked, question):
            yield f"its question also fits a value in {file}"
        if case.get("page", {}).get("file") in self._documents.digests:
            yield f"the documents now have a {case['page']['file']}"

    def faults(self, cases: Sequence[Case]) -> dict[str, str]:
        """By id, the first of each case that has any."""
        found, clashes = {}, _Clashes()
        for case in cases:
            if fault := next(self._faults(case), "") or clashes.of(case):
                found[case["id"]] = fault
        return found


class _Clashes:
    """Cases of one fact have the same edits. Any others must leave each other's words alone."""

    def __init__(self) -> None:
        self._made: defaultdict[tuple[str, str, str], dict[Splice, str]] = defaultdict(dict)

    def of(self, case: Case) -> str:
        places = [
            (
                self._made[edition, edit["file"], edit["sentence"]],
                difference(edit["sentence"], edit[twin_in(case, edition)]),
            )
            for edition in EDITIONS
            for edit in case["edits"]
        ]
        for made, own in places:
            for other, id in made.items():
                if other != own and other.start < own.end and own.start < other.end:
                    return f'its edit clashes with that of "{id}"'
        for made, own in places:
            made.setdefault(own, case["id"])
        return ""


def edited_files(cases: Sequence[Case]) -> set[str]:
    return {edit["file"] for case in cases for edit in case["edits"]}
