"""`lanes init`: starts a project. It adds what is missing and overwrites nothing."""

import argparse
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lanes.errors import LanesError
from lanes.pipeline import ledger
from lanes.pipeline.measure import prepared
from lanes.project import config, git, toml, vacancy
from lanes.project.layout import Layout
from lanes.project.selection import select
from lanes.scoring.catalog import BUILT_IN
from lanes.system import disk
from lanes.system.text import count, wrap
from lanes.templates import runtimes, template, workflow
from lanes.terminal import say, warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="where to start it (default: here)")
    parser.add_argument("--kind", choices=list(runtimes.STARTERS), help="write the settings for a runtime of this kind")
    parser.add_argument("--no-cases", action="store_true", help="leave out the built-in lanes")
    parser.add_argument("--ci", choices=["github"], help="add a workflow that gates every change")


def _create(path: Path, content: bytes) -> bool:
    if path.exists() or path.is_symlink():
        return False
    disk.publish(path, [content], durable=True)
    return True


def _append(path: Path, addition: bytes, what: str = "") -> None:
    """In place, so that the file keeps its links and permissions."""
    try:
        with path.open("ab+") as file:
            file.seek(0)
            before = file.read()
            ending = b"\r\n" if b"\r\n" in before else b"\n"
            gap = b"" if not before else ending if before.endswith(b"\n") else ending * 2
            file.write(gap + addition.replace(b"\n", ending))
    except OSError as error:
        raise LanesError(f"{path}: cannot write it ({error.strerror}); make it writable") from None
    say(f"{'added to' if before else 'created':9} {path}{what}")


def _configure_project(path: Path, kind: str | None) -> None:
    if path.exists():
        settings = config.settings_in(toml.read(path))
        toml.check_doit_reads(path)
        if settings is not None:
            if not kind:
                say(f"kept      {path}")
            return
        if not toml.is_valid(path.read_bytes() + b"\n[tool.lanes]\n"):
            raise LanesError(f"{path}: cannot add a table at its end; add [tool.lanes] yourself, then run again")
    moves = vacancy.moves(path.parent.resolve())
    lines = "".join(f'{it.setting} = "{it.folder}"\n' for it in moves)
    _append(path, b"[tool.lanes]\n" + lines.encode() + (b"" if kind else template("pyproject.toml")))
    for it in moves:
        say(wrap(f'with {it.setting} = "{it.folder}", since {it.why}', " " * 10))


def _add_runtime(path: Path, kind: str) -> str:
    """Gives its name. A runtime of that kind that is there already stands for it."""
    present = (config.settings_in(toml.read(path)) or {}).get("runtimes", {})
    if not isinstance(present, dict):
        raise LanesError(f"{path}: `runtimes` must be a table; correct it, then run again")
    if same := [name for name, it in present.items() if isinstance(it, dict) and it.get("kind") == kind]:
        say(f'kept      {path}: it has the {kind} runtime "{same[0]}"')
        return str(same[0])
    name = kind if present else runtimes.NAME
    table = runtimes.table(kind, name)
    if not toml.is_valid(path.read_bytes() + b"\n" + table):
        raise LanesError(f"{path}: cannot add a table at its end; add these settings yourself:\n{table.decode()}")
    _append(path, table, f": [tool.lanes.runtimes.{name}]")
    return name


def _say_what_is_next(arguments: argparse.Namespace, layout: Layout, runtime: str | None) -> None:
    enter = "" if Path(arguments.folder) == Path() else f"in {arguments.folder}, "
    if runtime is None:
        step = f"add a lane under {layout.relative(layout.cases)}/, then run" if arguments.no_cases else "run"
        say(wrap(f"Next, {enter}{step} `doit`. pyproject.toml says how to measure your own runtime."))
        return
    lane = "faq" if arguments.no_cases or arguments.kind == "recorded" else "compositionality"
    say(wrap(f"Next, {enter}open pyproject.toml and {runtimes.STARTERS[arguments.kind].to_do}. Then:"))
    steps = {"lanes import faq FILE": "make a lane from your questions"} if lane == "faq" else {}
    chosen = f" --runtime {runtime}" * (runtime != runtimes.NAME)
    steps[f"lanes try {lane}{chosen}"] = "prove the wiring on three cases"
    steps |= {"doit plan": "count what a whole run would ask", "doit": "ask it, and gate"}
    for command, purpose in steps.items():
        say(f"  {command:{max(map(len, steps))}}  # {purpose}")


def _built_in_conversations(project: config.Project, runtime: str) -> int:
    total = 0
    for job in select(project, {"runtime": runtime}).jobs:
        if job.lane.id in BUILT_IN and not job.private:
            with prepared(project, job) as work:
                total += sum(1 for inquiry in work.inquiries() for _ in inquiry.requests)
    return total


def _warn_of_the_bill(layout: Layout, added: str | None) -> None:
    """The built-in lanes are large, and nothing else would say so before the first run."""
    with suppress(LanesError):  # `doit` will say what is wrong, and ask nothing
        project = config.load(layout.root)
        for name in [added] if added else project.defaults:
            if not ledger.is_free(project.runtimes[name]) and (total := _built_in_conversations(project, name)):
                text = f"`doit` will ask {name} {count(total, 'conversation')} for the built-in lanes. "
                remedy = 'If it costs money, try `doit limit=20` first, and set `max_calls` or `lanes = ["..."]`.'
                say(wrap(text + remedy), "yellow")


def _git_rules(name: str, layout: Layout) -> Iterator[bytes]:
    """None that would take a file of the user's out of git."""
    folders = {"cache": layout.relative(layout.cached), "results": layout.relative(layout.results)}
    for line in template(name).decode().splitlines():
        rule = re.sub(r"^/(cache|results)/", lambda usual: f"/{folders[usual[1]]}/", line)
        if "/../" in rule:  # the folder lies outside the project
            continue
        hidden = layout.root.glob(rule.strip("/")) if name == ".gitignore" and rule.startswith("/") else ()
        if name == ".gitattributes" and " " in folders["results"]:
            rule = '"{}" {}'.format(*rule.rsplit(" ", 1))
        if all(layout.outputs.holds(str(path)) for path in hidden):
            yield rule.encode()


def _warn_of_neighbours(layout: Layout) -> None:
    for setting, path in (("results_dir", layout.results), ("cache_dir", layout.cache)):
        if layout.is_shared(path):
            warn(f"{disk.shown(path)} also holds your files, which lanes leaves alone; to part them, set `{setting}`")
    for text in git.ignored_evidence(layout, layout.cases.glob("*/*/public.*")):
        warn(text)


def _add_workflow(folder: Path) -> None:
    path, (content, source) = folder / workflow.PATH, workflow.render(folder)
    created = _create(path, content)
    say(f"{'created' if created else 'kept':9} {path}")
    if created and source:
        say(wrap(f"It installs {source}. Add whatever else your runtime needs to its Install step.", " " * 10))
    elif created:
        text = f"edit {path}: set INSTALL_LANES_FROM to a git address or a wheel of lanes. "
        warn(
            wrap(text + "This copy came from no address that CI can reach, and lanes is not on PyPI.", " " * 9).lstrip()
        )
    if not (folder / ".git").exists() and any((parent / ".git").exists() for parent in folder.resolve().parents):
        text = "GitHub reads workflows only at the repository's root. Move this one there, set its working-directory, "
        warn(
            wrap(
                text + "and put this folder before those of the cache and the results in its `path` and `if` lines.",
                " " * 9,
            ).lstrip()
        )


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LanesError(f"{folder}: cannot make it a folder ({error.strerror}); choose another") from None
    _configure_project(folder / "pyproject.toml", arguments.kind)
    runtime = _add_runtime(folder / "pyproject.toml", arguments.kind) if arguments.kind else None
    layout = config.layout_at(folder.resolve())
    for name in ("dodo.py",) if runtime else ("dodo.py", "bot.py"):
        say(f"{'created' if _create(folder / name, template(name)) else 'kept':9} {folder / name}")
    if b"task_lanes" not in (disk.read(folder / "dodo.py") or b""):
        warn(f"add this line to {folder / 'dodo.py'}:\n  from lanes.tasks import DOIT_CONFIG, task_lanes")
    for name in (".gitignore", ".gitattributes"):
        present = (disk.read(folder / name) or b"").splitlines()
        if missing := [line + b"\n" for line in _git_rules(name, layout) if line not in present]:
            _append(folder / name, b"".join(missing))
    if not arguments.no_cases:
        from lanes.authoring import builtin

        # A lane that is already there is the user's, even if it lacks a split or keeps one in another format.
        cases = folder / layout.relative(layout.cases)
        files = {cases / name.removeprefix("cases/"): content for name, content in builtin.files().items()}
        theirs = {path.parent for path in files if path.parent.exists()}
        made = sum(_create(path, content) for path, content in files.items() if path.parent not in theirs)
        say(f"created   {count(made, 'file')} under {cases}" if made else f"kept      {cases}")
    if arguments.ci:
        _add_workflow(folder)
    _warn_of_neighbours(layout)
    _say_what_is_next(arguments, layout, runtime)
    _warn_of_the_bill(layout, runtime)
    return 0
