"""Gives a lane of documents its editions, once every case has been held against the documents as they are now."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import orjson

from lanes.cache import records
from lanes.cases import loading
from lanes.documents import checking, twins
from lanes.documents.editions import Edition, editions_of, name_in_an_edition
from lanes.documents.folder import Documents
from lanes.errors import StaleCases
from lanes.project.folders import LaneFolder
from lanes.project.resolve import lane_of
from lanes.runtimes.versions import digests
from lanes.runtimes.versions.digests import FileDigests
from lanes.runtimes.versions.observer import Observer
from lanes.runtimes.versions.outputs import SEALED_EDITIONS
from lanes.scoring import documents_v1
from lanes.system.disk import shown
from lanes.system.text import clip, count
from lanes.types.lane import Case, Lane

_FAULTS_SHOWN = 10
_latest: dict[Path, Mapping[str, Edition]] = {}
"""For each lane. They keep the pages that they have parsed."""


class _Checked(NamedTuple):
    """That no case had a fault, when the documents were these."""

    basis: str
    """The digest of the cases, and of the code that checked them."""
    files: Mapping[str, str]
    unreadable: Mapping[str, str]


def _record_name(folder: LaneFolder) -> str:
    return f"stamps/documents/{folder.id}.record"


@cache
def _own_code() -> str:
    return Observer("", FileDigests()).own_code("")


def _basis(cases: Sequence[Case]) -> str:
    return digests.of_value([cases, _own_code()])


def remember(folder: LaneFolder, documents: Documents, cases: Sequence[Case], unreadable: Mapping[str, str]) -> None:
    checked = _Checked(_basis(cases), documents.digests, unreadable)
    records.write(folder.layout.cache, _record_name(folder), orjson.dumps(tuple(checked)))


def _last_check(folder: LaneFolder, cases: Sequence[Case]) -> _Checked:
    record, basis = records.read(folder.layout.cache, _record_name(folder)), _basis(cases)
    with suppress(ValueError, TypeError):
        if (checked := _Checked(*orjson.loads(record or b""))).basis == basis:
            return checked
    return _Checked(basis, {}, {})


def _stale(folder: LaneFolder, faults: Mapping[str, str]) -> StaleCases:
    lines = [f'  "{clip(id, 60)}": {fault}' for id, fault in faults.items()]
    if unshown := lines[_FAULTS_SHOWN:]:
        lines[_FAULTS_SHOWN:] = [f"  and {len(unshown):,} more"]
    problem = f"{count(len(faults), 'case no longer fits', 'cases no longer fit')} {folder.contract.documents}"
    remedy = f"Run `lanes generate {folder.id} --renew`, which keeps every other case as it is."
    return StaleCases("\n".join([f"{shown(folder.path)}: {problem}", *lines, remedy]))


def _check(folder: LaneFolder, documents: Documents, cases: Sequence[Case], *, is_sealed: bool) -> Mapping[str, str]:
    """Gives the files that cannot be read. A fault lies between a case and one page, so only a new page brings one."""
    last = _Checked("", {}, {}) if is_sealed else _last_check(folder, cases)
    if last.files == documents.digests:
        return last.unreadable
    edited = checking.edited_files(cases)
    news = [name for name, digest in documents.digests.items() if name in edited or last.files.get(name) != digest]
    reading = checking.read(documents, news)
    if faults := checking.Checker(documents, reading).faults(cases):
        raise _stale(folder, faults)
    same = {name: why for name, why in last.unreadable.items() if last.files[name] == documents.digests.get(name)}
    if not is_sealed:
        remember(folder, documents, cases, {**same, **reading.unreadable})
    return {**same, **reading.unreadable}


def plain_cases(folder: LaneFolder) -> list[Case]:
    """Of all the splits that are not sealed, which share two editions."""
    return [case for split in folder.unsealed for case in loading.load(folder.splits[split], documents_v1.SCHEMA)]


def _digests(by_name: Mapping[str, Edition]) -> list[object]:
    return [(it.digest, it.originals) for it in by_name.values()]


def editions(folder: LaneFolder, sealed: Sequence[Case] | None = None) -> Mapping[str, Edition]:
    """By name. A `sealed` holdout has its own. Raises LanesError."""
    documents, top = Documents(folder.layout, folder.contract.documents), Path(folder.layout.outputs.editions)
    if sealed is not None:
        unreadable = _check(folder, documents, sealed, is_sealed=True)
        return editions_of(documents, sealed, unreadable, top / SEALED_EDITIONS, is_sealed=True)
    cases, home = plain_cases(folder), top / folder.id
    made = editions_of(documents, cases, _check(folder, documents, cases, is_sealed=False), home, is_sealed=False)
    if _digests(_latest.get(home, {})) != _digests(made):
        _latest[home] = made
    return _latest[home]


def with_editions(folder: LaneFolder, by_name: Mapping[str, Edition], *, gives_passages: bool = False) -> Lane:
    edition = next(iter(by_name.values()))
    bound = documents_v1.Editions(
        lambda case, name: twins.conversation(case, by_name[name], gives_passages=gives_passages),
        lambda case, name: twins.grounds(case, by_name[name]),
        [it for name in edition.names for it in (name, name_in_an_edition(name), f"{edition.originals}/{name}")],
    )
    return lane_of(folder, bound)
