"""`lanes generate --documents` and `--renew`."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import orjson

from lanes.asking.inquiry import Inquiry
from lanes.build import editing
from lanes.build.builder import Build
from lanes.cases import loading
from lanes.cases.loading import Cases
from lanes.cli.commands.import_questions import options_of
from lanes.cli.goals import spending
from lanes.cli.terminal import say, show, warn
from lanes.documents.folder import Documents
from lanes.documents.formats.files import FORMATS, format_of
from lanes.errors import LanesError
from lanes.generate.documents.making import Made, Making, Writer
from lanes.generate.importing.questions import Questions
from lanes.project import config, folders, new_lane
from lanes.project.folders import LaneFolder
from lanes.project.layout import Layout
from lanes.project.selection import check_known
from lanes.scoring import catalog
from lanes.scoring.documents_v1 import SCHEMA, schedules_of
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import clip, count, wrap
from lanes.text.reasoning import as_graded
from lanes.types.lane import Case
from lanes.types.reply import Reply
from lanes.types.runtime import Request

_FEWEST_FACTS, _FEWEST_QUESTIONS = 4, 2
_ENOUGH = 30
"""With fewer public cases, one reply moves a rate by more than its threshold allows."""
_FILES_NAMED = 20
_A_FACT = (
    "A fact is an amount, a percentage, a duration, a count, a date, a time or a person's name that a sentence, a list "
    'or a table states, like "Returns are accepted for 30 days." Those in code, links, headings and front matter are '
    "never edited, and one that could still be found or worked out after an edit is not used."
)


@contextmanager
def _writer(layout: Layout, name: str | None) -> Iterator[Writer | None]:
    """It is asked through the cache, within its budget."""
    if name is None:
        yield None
        return
    build = Build(layout.root, {})
    check_known("runtime", [name], build.project.runtimes, "--writer: ")

    def write(prompts: Sequence[str]) -> list[Reply]:
        requests = [Request((prompt,)) for prompt in prompts]
        inquiry = Inquiry(build.project.runtimes[name], requests, "the questions", "writer")
        with build.locked(), closing(build):
            found = list(map(build.askers.ask(inquiry, is_first_time=True).lookup, requests))
            show(spending(build))
        if failed := sum(isinstance(it, str) for it in found):
            raise LanesError(f"{name} failed on {count(failed, 'question')}; run it again, which asks only those")
        return [as_graded(orjson.loads(it)[-1]) for it in found]

    yield write


def _describe_files(documents: Documents, unreadable: Mapping[str, str]) -> None:
    pages = [name for name in documents.names if name not in unreadable and format_of(name).has_prose]
    others = len(documents.names) - len(pages) - len(unreadable)
    copied = f" {count(others, 'other file')} will be copied unchanged." if others else ""
    say(f"Read {count(len(pages), 'page')} in {shown(documents.folder)}.{copied}")
    if pdfs := sum(bool(format_of(name).added_ending) for name in pages):
        say(f"In both editions, {count(pdfs, 'PDF becomes', 'PDFs become')} text, named like NAME.pdf.txt.")
    left_out = sorted({**documents.left_out, **unreadable}.items())
    for name, why in left_out[:_FILES_NAMED]:
        warn(f"{clip(name, 100)} {why}, so it is passed over, and is in neither edition")
    if unnamed := left_out[_FILES_NAMED:]:
        warn(f"so are {count(len(unnamed), 'more file')}")


def _by_reason(title: str, reasons: Mapping[str, str]) -> None:
    ids = defaultdict(list)
    for id, reason in reasons.items():
        ids[reason].append(clip(id, 60))
    if reasons:
        say(title)
    for reason, named in ids.items():
        say(wrap(f"{reason}: {', '.join(named)}", "  ", "    "))


def _counted(title: str, reasons: Counter[str]) -> None:
    if reasons:
        say(wrap(f"{title}: {'; '.join(f'{why} ({n:,})' for why, n in reasons.most_common())}.", "", "  "))


def _describe_the_writer(made: Made, name: str | None) -> None:
    _counted(f"The rules' wording stands for {count(made.unwritten.total(), 'question')} of {name}", made.unwritten)


def _show_an_example(case: Case) -> None:
    edit = case["edits"][0]
    twins = {
        it: " ".join([edit[it] or "(the sentence is cut)", *schedules_of(case, it)]) for it in ("bridged", "broken")
    }
    say("For example:")
    for label, text in {"original": edit["sentence"], **twins, "question": case["question"]}.items():
        say(wrap(clip(text, 400), f"  {label:<9} "))


def _too_few(documents: Documents, made: Made, *, has_questions: bool) -> LanesError | None:
    facts = len({case["fact"] for cases in made.splits.values() for case in cases})
    if facts >= (least := _FEWEST_QUESTIONS if has_questions else _FEWEST_FACTS):
        return None
    where = "the questions lead to" if has_questions else "it has"
    problem = f"{where} {count(facts, 'fact')} that can be used, and a lane needs {least}"
    endings = ", ".join(ending for ending, it in FORMATS.items() if it.has_prose)
    return LanesError(f"{shown(documents.folder)}: {problem}. {_A_FACT} lanes reads {endings}.")


def generate(arguments: argparse.Namespace, folder: Path, *, composes: bool) -> int:
    layout = config.layout_near()
    documents = Documents(layout, layout.relative(arguments.documents.expanduser().absolute()))
    questions = Questions(arguments.questions, options_of(arguments), None).cases if arguments.questions else None
    with _writer(layout, arguments.writer) as writer:
        making = Making(documents, arguments.seed, writer)
        _describe_files(documents, making.reading.unreadable)
        made = making.new(arguments.size, questions, composes=composes)
    _by_reason(f"{len(made.skipped):,} of {count(len(questions or ()), 'question')} cannot be asked:", made.skipped)
    _counted(f"Passed over {count(made.passed_over.total(), 'value')}", made.passed_over)
    _describe_the_writer(made, arguments.writer)
    if too_few := _too_few(documents, made, has_questions=questions is not None):
        raise too_few
    splits = {split: made.splits[split] for split in ("dev", "public", "holdout") if made.splits[split]}
    settings = {"documents": documents.name, "writer": arguments.writer or ""}
    new_lane.write(folder, catalog.DOCUMENTS, {split: new_lane.lines(it) for split, it in splits.items()}, **settings)
    lane = folders.load(layout, f"{arguments.name}/v1")
    editing.remember(lane, documents, editing.plain_cases(lane), making.reading.unreadable)
    say(f"Wrote {shown(folder)}: {', '.join(f'{len(cases)} {split}' for split, cases in splits.items())} cases.")
    _show_an_example(splits["public"][0])
    if len(splits["public"]) < _ENOUGH and not arguments.size:
        warn(f"with only {count(len(splits['public']), 'public case')}, rates are rough; more documents give more")
    if arguments.writer and len(defaults := config.load(layout.root).defaults) > 1 and arguments.writer in defaults:
        say(f"`doit` also measures {arguments.writer}, unless `default_runtimes` leaves it out.")
    say(wrap(f"Next, run `doit lane={arguments.name}`. A runtime takes the editions through {{documents}} or `load`."))
    return 0


def _lane_to_renew(layout: Layout, name: str) -> LaneFolder:
    ids = folders.lane_ids(layout)
    check_known("lane", [name], {*ids, *(id.partition("/")[0] for id in ids)})
    lane, *others = (folders.load(layout, id) for id in ids if name in (id, id.partition("/")[0]))
    if others:
        raise LanesError(f'"{name}" has several versions; name one, like {lane.id}')
    if not lane.contract.documents:
        raise LanesError(f'"{name}" was not made from documents, and only such a lane is renewed')
    for path in map(lane.splits.__getitem__, lane.unsealed):
        if path.suffix != ".jsonl" or b"\0" in (disk.read(path) or b""):
            raise LanesError(f"{shown(path)}: only a .jsonl file in UTF-8 is renewed; save its cases as one")
    return lane


def _rewrite(path: Path, cases: Cases, stale: Mapping[str, str], new: Sequence[Case]) -> None:
    """A renewed case takes the line of its old self, and every other line stays as it is."""
    successors, lines = {case["id"]: case for case in new}, (disk.read(path) or b"").splitlines(keepends=True)
    for number, id in ((number, case["id"]) for number, case in zip(cases.lines, cases, strict=True)):
        if id in stale:
            lines[number - 1] = new_lane.lines([successors.pop(id)] if id in successors else [])
    kept = b"".join(lines)
    gap = b"\n" if kept and successors and not kept.endswith(b"\n") else b""
    if content := kept + gap + new_lane.lines(successors.values()):
        disk.publish_if_changed(path, content, durable=True)
    else:
        disk.remove(path)


def renew(arguments: argparse.Namespace) -> int:
    layout = config.layout_near()
    lane = _lane_to_renew(layout, arguments.name)
    documents = Documents(layout, lane.contract.documents)
    before = {split: disk.read(lane.splits[split]) for split in lane.unsealed}
    loaded = {split: loading.load(lane.splits[split], SCHEMA) for split in lane.unsealed}
    splits = {split: list(cases) for split, cases in loaded.items()}
    with _writer(layout, writer_name := arguments.writer or lane.contract.writer) as writer:
        making = Making(documents, arguments.seed, writer)
        _describe_files(documents, making.reading.unreadable)
        stale = making.faults(splits)
        made = making.renewed(splits, stale, replaces=len(splits) == len(lane.splits))
    with disk.locked(layout.root):
        if any(disk.read(lane.splits[split]) != content for split, content in before.items()):
            raise LanesError(f"{shown(lane.path)} changed during the run; run again")
        for split, new in ((split, new) for split, new in made.splits.items() if split in loaded or new):
            _rewrite(lane.splits.get(split, lane.path / f"{split}.jsonl"), loaded.get(split, Cases()), stale, new)
        lane = folders.load(layout, lane.id)
        editing.remember(lane, documents, editing.plain_cases(lane), making.reading.unreadable)
    new_ids = {case["id"] for cases in made.splits.values() for case in cases}
    _by_reason("Renewed:", {id: why for id, why in stale.items() if id in new_ids})
    _by_reason("Dropped:", {id: made.skipped.get(id, why) for id, why in stale.items() if id not in new_ids})
    _describe_the_writer(made, writer_name)
    kept, added = sum(map(len, splits.values())) - len(stale), len(new_ids - stale.keys())
    figures = f"{len(new_ids) - added:,} renewed, {len(stale.keys() - new_ids):,} dropped, {added:,} added"
    say(f"{shown(lane.path)}: {count(kept, 'case')} kept, {figures}.")
    if len(lane.unsealed) < len(lane.splits):
        say("The sealed holdout was not checked.")
    return 0
