"""Clears what plain runs of a holdout have left in results/ and cache/, when it is sealed."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import orjson

from lanes.asking.requests import every_request
from lanes.build import editing
from lanes.build.holdouts.vault import sealed_report
from lanes.cache import blobs, packs, upkeep
from lanes.cache.packs import key_of
from lanes.cases.loading import Cases
from lanes.errors import LanesError
from lanes.generate.documents.facts import WRITER
from lanes.project.config import NLI
from lanes.project.folders import LaneFolder
from lanes.project.selection import report_name
from lanes.reports import judging, ownership, stored, summary
from lanes.runtimes.versions.outputs import PROVENANCE
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import count
from lanes.text.reasoning import as_graded
from lanes.types.lane import Case, Lane, Observed
from lanes.types.verdict import Referral


def _clear_report(path: Path, cases_sha256: str) -> str:
    """A report of these very cases becomes the one that a sealed run would write. Any other is out of date."""
    report = stored.read_if_intact(path)
    if report is None or report.cases_sha256 != cases_sha256:
        disk.remove(path)
        return f"Removed {shown(path)}: it was of other cases."
    disk.publish_if_changed(path, sealed_report(report), durable=True)
    return f"Kept only totals and groups in {shown(path)}."


def _clear_provenance(path: Path, report: str) -> None:
    """It quotes the turns on which a runtime failed."""
    with suppress(ValueError, KeyError, TypeError):
        content = json.loads(disk.read(path) or b"")
        del content["reports"][report]
        disk.publish(path, [json.dumps(content, indent=1, sort_keys=True).encode(), b"\n"])


def _packs(cache: Path) -> list[Path]:
    return sorted(packs.root(cache).glob("*/*.pack"))


def _asked(cache: Path, place: str, ways: Sequence[Lane], cases: Cases) -> dict[bytes, list[Case]]:
    """The keys of the cached replies to these cases, with the cases that each answers."""
    held = {key for pack in _packs(cache) for key, _ in packs.held(pack)}
    asked: defaultdict[bytes, list[Case]] = defaultdict(list)
    for case in cases if held else ():
        requests = (it for lane in ways for it in every_request(place, case, lane.conversations(case)))
        for key in held.intersection(map(key_of, requests)):
            asked[key].append(case)
    return asked


def _judged(cache: Path, lane: Lane, asked: Mapping[bytes, list[Case]]) -> set[bytes]:
    """The keys of all that a judge of either sort could have been asked about those replies."""
    if not lane.may_be_unsure:
        return set()
    referred: list[Referral] = []
    for key, replies in (entry for pack in _packs(cache) for entry in packs.held(pack)):
        for case in asked.get(key, ()):
            said = [list(map(as_graded, json.loads(replies)))] * len(lane.conversations(case))
            if pending := lane.score(case, Observed(said)).pending:
                referred += pending.referrals
    return {key_of(request) for kind in (NLI, "any other") for request in judging.requests(kind, referred)}


def _written(cache: Path, cases: Cases) -> set[bytes]:
    """The keys of the replies in which a writer worded their questions."""
    questions = [orjson.dumps(case["question"])[1:-1] for case in cases if case.get("worded_by") == WRITER]
    entries = (entry for pack in _packs(cache) for entry in packs.held(pack)) if questions else ()
    return {key for key, replies in entries if any(question in replies for question in questions)}


def _clear_replies(cache: Path, keys: Collection[bytes]) -> int:
    try:
        return sum(packs.forget(pack, keys)[0] for pack in _packs(cache))
    except OSError as error:
        raise LanesError(
            f"cannot clear the holdout's replies from {shown(cache)}/ ({error.strerror}); delete it"
        ) from None


def clear(folder: LaneFolder, lane: Lane, cases: Cases) -> list[str]:
    """Says what it did. The caller holds the project's lock."""
    cache, results, done = folder.layout.cache, folder.layout.results, []
    ways = [lane]
    if folder.contract.documents:
        editions = editing.editions(folder)
        ways = [editing.with_editions(folder, editions, gives_passages=it) for it in (False, True)]
        upkeep.drop(Path(folder.layout.outputs.editions, folder.id))
    asked = _asked(cache, f"{folder.id}/holdout", ways, cases)
    for runtime in sorted(results.glob("*/")):
        report = report_name(runtime.name, folder.id, "holdout")
        foreign = ownership.make_room(folder.layout, runtime.name, folder.id)
        if (results / report).exists() and results / report not in foreign:
            done.append(_clear_report(results / report, cases.sha256()))
            summary.refresh(results, runtime.name, folder.id)
        _clear_provenance(runtime / PROVENANCE, report)
    for view in ownership.our_views(results):
        disk.remove(view)
        done.append(f"Removed {shown(view)}; `doit report` writes it again.")
    for stamp in blobs.folder(cache).glob(f"stamps/*/{folder.id}_holdout*.record"):  # they hold a few failing rows
        upkeep.drop(stamp)
    disk.sweep(folder.layout.outputs.partial_files())
    if verdicts := _clear_replies(cache, _judged(cache, ways[0], asked)):  # first, since only the replies lead to them
        done.append(f"Removed {count(verdicts, 'cached verdict')} of a judge.")
    if replies := _clear_replies(cache, {*asked, *_written(cache, cases)}):
        done.append(f"Removed {count(replies, 'cached reply', 'cached replies')} to its cases.")
    return done
