"""`lanes import`: makes a lane from files of questions and answers. It overwrites nothing."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from itertools import compress, islice
from pathlib import Path

from lanes.cli.terminal import say, warn
from lanes.errors import LanesError, suggest
from lanes.generate.importing import benchmarks, names, values
from lanes.generate.importing.identity import Splits
from lanes.generate.importing.questions import ANSWER, REFUSAL, SEARCHED, Questions
from lanes.generate.importing.table import ImportOptions
from lanes.project import config, contract, folders, new_lane, toml
from lanes.project.contract import SPLITS, Contract, threshold_line
from lanes.project.layout import Layout
from lanes.project.resolve import lane_of
from lanes.scoring import catalog
from lanes.scoring.answers import UNANSWERABLE
from lanes.system import disk
from lanes.system.disk import shown
from lanes.system.text import clip, count, quoted, wrap
from lanes.types.lane import INVENTION, RECALL, TOOLS

_WARNINGS_SHOWN = 20
_PREVIEW = 600
_HOLES = {
    "refusal_recall": f"no row is {UNANSWERABLE}, so this lane cannot see a runtime make up an answer that it lacks",
    "answer_recall": "no row has an answer, so a runtime that always refuses passes this lane",
}
_WRONG = "wrong_answer_rate"
_EPILOG = """\
answers:
  An answer loses citation marks like [4], and one like "I don't know" expects
  any refusal. The import says so, and --no-split stops it. Keywords replace an
  answer of over six words, which a right reply would seldom repeat.

promptfoo's assertions, which lanes checks by meaning and not by exact form:
  equals, contains, contains-any, contains-all   become answer or all_of
  not-contains, not-contains-any                 become must_not_say
  is-refusal                                     becomes UNANSWERABLE

public benchmarks, of which lanes ships none; check the licence before use:
  squad        SQuAD 2.0 (Rajpurkar, Jia and Liang), CC BY-SA 4.0
               https://rajpurkar.github.io/SQuAD-explorer/
  proofwriter  ProofWriter (Tafjord, Dalvi and Clark), licence not confirmed,
               and PrOntoQA (Saparov and He), Apache-2.0, both as laid out in
               https://github.com/teacherpeterpan/Logic-LLM
  folio        FOLIO (Han and others), CC BY-SA 4.0
               https://github.com/Yale-LILY/FOLIO
  babi         bAbI (Weston and others), CC BY 3.0, a file for each task
               https://github.com/facebookarchive/bAbI-tasks
  Impossible, Unknown, Uncertain and maybe expect a refusal. The questions on
  one text are a cluster. Repeated ones are kept, as in published scores."""


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError("give a share between 0 and 1, like 0.2")
    return share


def _encoding(name: str) -> str:
    try:
        b"\xff".decode(name, "replace")
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError("name an encoding, like cp1252, cp1251 or cp932 (Shift-JIS)") from None
    return name


READING = ("map", "ignore", "answer_is", "no_split", "encoding", "format")
"""The flags that say how files of questions are read."""


def add_reading_flags(add: Callable[..., object]) -> None:
    fields = ", ".join(names.FIELDS)
    mapping = f"the column, or the JMESPath path, that holds one of {fields}; may be repeated"
    add("--map", action="append", default=[], metavar="FIELD=PATH", help=mapping)
    add("--ignore", action="append", default=[], metavar="COLUMN", help="a column to leave out; may be repeated")
    add(
        "--answer-is", choices=values.ANSWER_WAYS, help="how an answer names one of the choices, if that cannot be told"
    )
    add("--no-split", action="store_true", help="take each cell as it is written, with any |, line break or [4]")
    add("--encoding", type=_encoding, metavar="NAME", help="that of files which are not Unicode, like cp1252")
    add("--format", choices=benchmarks.FORMATS, help="the layout of a public benchmark")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EPILOG, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("name", metavar="NAME", help="the lane's name")
    add("files", metavar="FILE", nargs="+", type=Path, help="CSV, TSV, xlsx, JSON Lines, JSON, YAML or Parquet")
    add_reading_flags(add)
    logs = "for a log: expect no answers, and check replies only against their sources; --map takes reply and sources"
    add("--no-answers", action="store_true", help=logs)
    add("--dry-run", action="store_true", help="check the rows and show the first case, and write nothing")
    add("--split", choices=SPLITS, default="public", help="where the rows go (default: public)")
    add("--holdout", type=_share, metavar="SHARE", help="the share of them that goes to the holdout instead, like 0.2")
    add("--dev", type=_share, metavar="SHARE", help="the same for dev")
    add("--seed", default="0", metavar="TEXT", help="decides which rows those are (default: 0)")
    add("--version", default="v1", metavar="V", help="the lane's version (default: v1)")


def _mapped(pairs: Sequence[str], *, no_answers: bool) -> dict[str, str]:
    mapped: dict[str, str] = {}
    for pair in pairs:
        field, _, path = (part.strip() for part in pair.partition("="))
        if not path:
            raise LanesError(f"--map {pair}: give our name, then the file's, like --map question=Prompt")
        if no_answers and field in names.LABELS:
            remedy = "leave out one of them, or name the assistant's replies with --map reply=COLUMN"
            raise LanesError(f'--map {pair}: with --no-answers, a case has no "{field}"; {remedy}')
        if field in names.LOGGED and not no_answers:
            raise LanesError(f'--map {pair}: "{field}" is read only from a log, by `lanes import --no-answers`')
        if field not in (*names.FIELDS, *names.LOGGED):
            raise LanesError(f'--map {pair}: a case has no "{field}"; {suggest(field, names.FIELDS)}')
        if field in mapped or mapped.get({"question": "answer", "answer": "question"}.get(field, "")) == path:
            raise LanesError(f"--map {pair}: that column is mapped twice; keep one")
        mapped[field] = path
    return mapped


def options_of(arguments: argparse.Namespace, *, no_answers: bool = False) -> ImportOptions:
    if arguments.format and no_answers:
        raise LanesError("--format reads a benchmark with its answers; leave out it or --no-answers")
    if arguments.format and (arguments.map or arguments.ignore or arguments.answer_is or arguments.no_split):
        remedy = "leave out --map, --ignore, --answer-is and --no-split"
        raise LanesError(f"--format decides how the rows are read; {remedy}")
    mapped, encoding = _mapped(arguments.map, no_answers=no_answers), arguments.encoding or ""
    return ImportOptions(
        arguments.format, mapped, arguments.ignore, arguments.no_split, arguments.answer_is, encoding, no_answers
    )


def _shares(arguments: argparse.Namespace) -> dict[str, float]:
    shares = {split: share for split in ("holdout", "dev") if (share := getattr(arguments, split))}
    if arguments.split in shares:
        remedy = f"leave it out, or --{arguments.split}"
        raise LanesError(f"--split {arguments.split} takes the rows that are left; {remedy}")
    if sum(shares.values()) >= 1:
        raise LanesError(f"--holdout and --dev leave no rows for {arguments.split}; give smaller shares")
    return shares


def _joined(layout: Layout, id: str, splits: Collection[str]) -> Contract | None:
    """That of the lane, if it is there already. Raises LanesError if it has no room for the rows."""
    folder, remedy = layout.cases / id, "choose another name, or a new --version"
    if not folder.is_dir() or not any(folder.iterdir()):
        return None
    lane = folders.load(layout, id)
    if lane.contract.like not in catalog.GRADED:
        raise LanesError(f"{shown(folder)}: it is a lane of another kind; {remedy}")
    for split in filter(lane.splits.__contains__, splits):
        raise LanesError(f"{shown(lane.splits[split])} is already there; move it away to import again, or {remedy}")
    return lane.contract


def _refuse_misleading(joined: Contract, without: Collection[str]) -> None:
    """A contract that is kept must gate what cases without answers measure, and claim nothing else."""
    lines = [f"{metric} = false" for metric in without if metric not in joined.ungated]
    if INVENTION not in joined.thresholds:
        lines.append(threshold_line(str(joined.like), INVENTION))
    if lines:
        remedy = f"choose another name or a new --version, or write under [thresholds]: {', '.join(lines)}"
        raise LanesError(f"{joined.where}: its thresholds are for questions that have answers; {remedy}")


def _show(questions: Questions) -> None:
    for note in questions.notes:
        warn(note)
    problems = questions.warnings()
    for text in islice(problems, _WARNINGS_SHOWN):
        warn(text)
    if more := sum(1 for _ in problems):
        warn(f"and {more:,} more; `doit lint` lists them")
    if len(questions.cases) > SEARCHED:
        say(f"Only the first {SEARCHED:,} rows were searched for weak answers; `doit lint` searches them all.")
    lane, case = catalog.model(questions.like), next(iter(questions.cases))
    asked = lane.conversations(case)[0].turns[0]
    if len(asked) > 2 * _PREVIEW:
        asked = f"{asked[:_PREVIEW]} [{len(asked) - 2 * _PREVIEW:,} more characters] {asked[-_PREVIEW:]}"
    say(f"The first case, {clip(case['id'], 60)}, is asked as:", "bold")
    say(quoted(asked))
    say(wrap(clip(lane.expected(case), 400), "  expected: ", "    "))


def _advise(questions: Questions, lane: folders.LaneFolder, without: Collection[str], was_there: bool) -> None:
    """On what the gate will and will not show, given these public cases."""
    gated, where = lane_of(lane).thresholds, lane.contract.where
    for metric in _HOLES:
        if metric in without and metric in gated:
            warn(f"{_HOLES[metric]}; add such rows, or the gate fails until {where} has {metric} = false")
        elif metric in without:
            warn(f"{_HOLES[metric]}; {metric} is not gated until you add rows of the other kind and its threshold")
        elif was_there and metric not in gated:
            warn(f"{where}: {metric} can be measured now; write {threshold_line(questions.like, metric)}")
    if lane.contract.like in catalog.GRADED and not lane.contract.judge and (long := questions.too_long()):
        remedy = f'add judge = "nli" to {where}, or expect many unsure verdicts'
        warn(f"{count(long, 'question has', 'questions have')} an answer too long to match by its words; {remedy}")


def _say_what_is_checked(questions: Questions) -> None:
    checked = "whether a reply gives a number, date, name, address or quotation that is not in its sources or context, "
    checked += f"or cites what is not there ({INVENTION})"
    if "must_not_say" in questions.fields:
        checked += f', and whether it holds anything of "must_not_say" ({_WRONG})'
    if "expected_sources" in questions.fields:
        checked += f', and whether it retrieved the "expected_sources" ({RECALL})'
    if "expected_tools" in questions.fields:
        checked += f', and whether it called the "expected_tools" ({TOOLS})'
    unchecked = "whether the answers are right, and whether the assistant refuses too much or too little. "
    say(wrap(f"{unchecked}One that always declines passes.", "NOT checked: "), "bold")
    say(wrap(f"{checked}.", "Checked:     "))
    if questions.log and not (questions.log.has_passages or "context" in questions.fields):
        remedy = "log the passages that were retrieved, or name their column with --map sources=COLUMN"
        warn(f"{shown(questions.log.path)}: no reply has the text of its sources, so the gate will exit 2; {remedy}")


def _say_how_to_answer(questions: Questions, project: config.Project, id: str) -> None:
    if not questions.log:
        needs = (
            "" if "context" in questions.fields else " The runtime must give `sources` or `steps`, or the gate exits 2."
        )
        say(wrap(f"No replies were found; if the file has them, give --map reply=COLUMN.{needs}"))
        return
    name = id.partition("/")[0]
    runtime = f"{name}-log"
    say(f"To check the replies in {shown(questions.log.path)}, have this in pyproject.toml:\n")
    say(f"[tool.lanes.runtimes.{runtime if re.fullmatch(r'[A-Za-z0-9_-]+', runtime) else json.dumps(runtime)}]")
    for line in (*questions.log.settings(project.layout.root), f"lanes = {json.dumps([name])}\n"):
        say(line)
    if others := [it for it in project.configured if it != runtime and project.runtimes[it].runs(id)]:
        say(wrap(f"These questions also go to {', '.join(others)}, unless a runtime's `lanes` leaves them out."))


def run(arguments: argparse.Namespace) -> int:
    project, no_answers = config.load(config.find_root()), arguments.no_answers
    layout, options, shares = project.layout, options_of(arguments, no_answers=no_answers), _shares(arguments)
    toml.check_name("lanes import", "lane", arguments.name)
    toml.check_name("lanes import", "version", arguments.version)
    new_lane.refuse_built_in(arguments.name)
    id, splits = f"{arguments.name}/{arguments.version}", [arguments.split, *shares]
    contract_file = layout.cases / id / folders.CONTRACT
    with nullcontext() if arguments.dry_run else disk.locked(layout.root):
        joined = _joined(layout, id, splits)
        questions = Questions(arguments.files, options, joined.like if joined else None)
        dealt = Splits(questions.cases, arguments.split, shares, arguments.seed)
        kinds = {split: Counter(compress(questions.kinds, dealt.holds(split))) for split in splits}
        needs = {"refusal_recall": REFUSAL, "answer_recall": ANSWER}
        without = [metric for metric, kind in needs.items() if "public" in kinds and not kinds["public"][kind]]
        if no_answers or (len(without) == len(needs) and "expected_tools" in questions.fields):
            without = [*needs] if "must_not_say" in questions.fields else [*needs, _WRONG]
        if no_answers and joined:
            _refuse_misleading(joined, without)
        _show(questions)
        if not (joined or arguments.dry_run):
            insisting, cluster = [INVENTION] if no_answers else [], "cluster" if "cluster" in questions.fields else ""
            text = contract.render(questions.like, without, insisting, cluster=cluster)
            disk.publish(contract_file, [text], durable=True)
        for split in splits:
            target = layout.cases / id / f"{split}.jsonl"
            if not arguments.dry_run:
                disk.publish(target, dealt.json_lines(split), durable=True)
            expected = "no expected answers" if no_answers else f"{kinds[split][REFUSAL]:,} of them {UNANSWERABLE}"
            figures = f"{count(dealt.size(split), 'question')}, {expected}"
            say(f"{'would create' if arguments.dry_run else 'created':9} {shown(target)}: {figures}")
    if arguments.dry_run:
        if no_answers:
            _say_what_is_checked(questions)
        say("Nothing was written. If that case is right, run it again without --dry-run.")
        return 0
    say(f"{'kept' if joined else 'created':9} {shown(contract_file)}: its thresholds are yours to edit")
    lane = folders.load(layout, id)
    if _WRONG in lane.contract.ungated and _WRONG not in without:
        warn(f"{lane.contract.where}: {_WRONG} can be measured now; write {threshold_line(questions.like, _WRONG)}")
    if no_answers:
        _say_what_is_checked(questions)
        _say_how_to_answer(questions, project, id)
    elif "public" in splits:
        _advise(questions, lane, without, bool(joined))
    if "cluster" in questions.fields and not lane.contract.cluster:
        remedy = 'so that the intervals allow for them, write cluster = "cluster"'
        warn(f"{lane.contract.where}: the cases have clusters; {remedy}")
    if lane.splits.keys() - set(splits):
        say(f"The lane has other splits; `doit lint lane={arguments.name}` names any question that is in two.")
    there = "" if layout.root == Path.cwd() else f" in {layout.root}"
    run_it = f"Next, run `doit lane={arguments.name}`{there}."
    say(run_it if "public" in lane.splits else "Next, import a public split.")
    return 0
