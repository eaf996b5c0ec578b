"""`lanes init`: starts a project. It adds what is missing and overwrites nothing."""

import argparse
import itertools
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lanes.build import ledger
from lanes.build.measure import prepared
from lanes.cli.templates import STARTERS, template, workflow
from lanes.cli.terminal import say, warn
from lanes.errors import LanesError
from lanes.project import config, git, toml
from lanes.project.contract import SPLITS
from lanes.project.folders import CONTRACT
from lanes.project.layout import DEFAULTS, Layout, layout_of
from lanes.project.selection import select
from lanes.scoring.catalog import BUILT_IN
from lanes.system import disk
from lanes.system.text import count, wrap

_FIRST_RUNTIME = "mine"
_INDENT = " " * len("added to  ")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="where to start it (default: here)")
    parser.add_argument("--kind", choices=list(STARTERS), help="write the settings for a runtime of this kind")
    parser.add_argument("--no-cases", action="store_true", help="leave out the built-in lanes")
    parser.add_argument("--ci", choices=["github"], help="add a workflow that gates every change")


def _create(path: Path, content: bytes) -> bool:
    is_new = not os.path.lexists(path)
    if is_new:
        disk.publish(path, [content], durable=True)
    say(f"{'created' if is_new else 'kept':9} {path}")
    return is_new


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


def _append_settings(path: Path, settings: str, what: str = "") -> None:
    try:
        tomllib.loads(f"{(disk.read(path) or b'').decode()}\n{settings}")
    except ValueError:
        raise LanesError(f"{path}: cannot add a table at its end; add this, then run again:\n{settings}") from None
    _append(path, settings.encode(), what)


def _settings(path: Path) -> dict[str, Any] | None:
    """[tool.lanes]. doit reads the file before lanes is loaded, only as plain UTF-8, or else ends in a traceback."""
    if not path.exists():
        return None
    whole = toml.read(path)
    try:
        tomllib.loads(path.read_text(encoding="utf-8"))
    except ValueError:
        raise LanesError(
            f"{disk.shown(path)}: it has a byte order mark (BOM) or is UTF-16, and neither doit nor pip can parse "
            'that; save it as "UTF-8" without a BOM, then run again'
        ) from None
    return config.settings_in(whole)


def _is_taken(layout: Layout, folder: Path) -> bool:
    """By files of the user's. Where no runtime has been run, a folder named scratch is theirs too."""
    if folder != layout.cases:
        return layout.is_shared(folder) or list(folder.glob("*")) == [Path(layout.outputs.scratch)]
    has_splits = any(path.name.partition(".")[0] in SPLITS for path in folder.glob("*/v[0-9]*/*"))
    has_lanes = has_splits or any(folder.glob(f"*/*/{CONTRACT}"))
    return folder.is_file() or (any(folder.glob("[!.]*")) and not has_lanes)


def _other_folders(root: Path) -> Iterator[tuple[str, str]]:
    """For each usual folder that cannot serve, a setting that names one which is not there yet, and the reason."""
    usual = layout_of(root)
    for setting, name in DEFAULTS.items():
        names = (f"lanes-{name}-{number}" if number > 1 else f"lanes-{name}" for number in itertools.count(1))
        vacant = next(it for it in names if not os.path.lexists(root / it))
        if _is_taken(usual, root / name):
            yield f'{setting} = "{vacant}"', f"{name}/ is taken"
        elif root / name != usual.cache and git.ignoring(root, [root / name / "any"]):
            yield f'{setting} = "{vacant}"', f"git ignores {name}/"


def _add_project(path: Path, kind: str | None) -> None:
    if _settings(path) is None:
        others = dict(_other_folders(path.parent.resolve()))
        comments = "" if kind else template("pyproject.toml").decode()
        _append_settings(path, "\n".join(["[tool.lanes]", *others, comments]))
        for setting, reason in others.items():
            say(wrap(f"with {setting}, since {reason}", _INDENT))
    elif not kind:
        say(f"kept      {path}")


def _add_runtime(path: Path, kind: str) -> str:
    """Gives its name. A runtime of that kind that is there already stands for it."""
    present = (_settings(path) or {}).get("runtimes", {})
    if not isinstance(present, dict):
        raise LanesError(f"{path}: `runtimes` must be a table; correct it, then run again")
    for name, settings in present.items():
        if isinstance(settings, dict) and settings.get("kind") == kind:
            say(f'kept      {path}: it has the {kind} runtime "{name}"')
            return str(name)
    name = kind if present else _FIRST_RUNTIME
    header = f"[tool.lanes.runtimes.{name}]"
    _append_settings(path, f'{header}\nkind = "{kind}"\n{STARTERS[kind].settings}', f": {header}")
    return name


def _say_what_is_next(
    arguments: argparse.Namespace, layout: Layout, runtime: str | None, *, has_runtimes: bool
) -> None:
    enter = "" if Path(arguments.folder) == Path() else f"in {arguments.folder}, "
    if runtime is None:
        step = (
            "run" if any(layout.cases.glob("*/*/")) else f"add a lane under {layout.relative(layout.cases)}/, then run"
        )
        hint = "" if has_runtimes else " pyproject.toml says how to measure your own runtime."
        say(wrap(f"Next, {enter}{step} `doit`.{hint}"))
        return
    lane = "faq" if arguments.no_cases or arguments.kind == "recorded" else "compositionality"
    say(wrap(f"Next, {enter}open pyproject.toml and {STARTERS[arguments.kind].to_do}. Then:"))
    makers = {"lanes generate faq --documents DIR": "make a lane from your documents"}
    steps = {**makers, "lanes import faq FILE": "or from your questions"} if lane == "faq" else {}
    chosen = "" if runtime == _FIRST_RUNTIME else f" --runtime {runtime}"
    steps[f"lanes try {lane}{chosen}"] = "prove the wiring on three cases"
    steps |= {"doit plan": "count what a whole run would ask", "doit": "ask it, and gate"}
    for command, purpose in steps.items():
        say(f"  {command:{max(map(len, steps))}}  # {purpose}")


def _built_in_conversations(project: config.Project, runtime: str) -> Iterator[int]:
    for job in select(project, {"runtime": runtime}).jobs:
        if job.lane.id in BUILT_IN and not job.private:
            with prepared(project, job) as work:
                yield sum(1 for inquiry in work.inquiries() for _ in inquiry.requests)


def _warn_of_the_bill(layout: Layout, added: str | None) -> None:
    """The built-in lanes are large, and nothing else would say so before the first run."""
    with suppress(LanesError):  # `doit` will say what is wrong, and ask nothing
        project = config.load(layout.root)
        for name in [added] if added else project.defaults:
            if not ledger.is_free(project.runtimes[name]) and (total := sum(_built_in_conversations(project, name))):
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


def _add_cases(cases: Path) -> None:
    """A lane that is already there is the user's, even if it lacks a split or keeps one in another format."""
    from lanes.generate import builtin

    files = {cases / name.removeprefix("cases/"): content for name, content in builtin.files().items()}
    missing = [path for path in files if not path.parent.exists()]
    for path in missing:
        disk.publish(path, [files[path]], durable=True)
    say(f"created   {count(len(missing), 'file')} under {cases}" if missing else f"kept      {cases}")


def _add_workflow(folder: Path) -> None:
    path, (content, source) = folder / workflow.PATH, workflow.render(folder)
    created, warnings = _create(path, content), []
    if created and source:
        say(wrap(f"It installs {source}. Add whatever else your runtime needs to its Install step.", _INDENT))
    elif created:
        warnings.append(
            f"edit {path}: set INSTALL_LANES_FROM to a git address or a wheel of lanes. "
            "This copy came from no address that CI can reach, and lanes is not on PyPI."
        )
    if not (folder / ".git").exists() and any((parent / ".git").exists() for parent in folder.resolve().parents):
        warnings.append(
            "GitHub reads workflows only at the repository's root. Move this one there, set its working-directory, "
            "and put this folder before those of the cache and the results in its `path` and `if` lines."
        )
    for text in warnings:
        warn(wrap(text, " " * len("warning: ")).lstrip())


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LanesError(f"{folder}: cannot make it a folder ({error.strerror}); choose another") from None
    has_runtimes = bool((_settings(folder / "pyproject.toml") or {}).get("runtimes"))
    _add_project(folder / "pyproject.toml", arguments.kind)
    runtime = _add_runtime(folder / "pyproject.toml", arguments.kind) if arguments.kind else None
    layout = config.layout_at(folder.resolve())
    for name in ("dodo.py",) if runtime or has_runtimes else ("dodo.py", "bot.py"):
        _create(folder / name, template(name))
    if b"task_lanes" not in (disk.read(folder / "dodo.py") or b""):
        warn(f"add this line to {folder / 'dodo.py'}:\n  from lanes.tasks import DOIT_CONFIG, task_lanes")
    for name in (".gitignore", ".gitattributes"):
        present = (disk.read(folder / name) or b"").splitlines()
        if missing := [line + b"\n" for line in _git_rules(name, layout) if line not in present]:
            _append(folder / name, b"".join(missing))
    if not arguments.no_cases:
        _add_cases(folder / layout.relative(layout.cases))
    if arguments.ci:
        _add_workflow(folder)
    _warn_of_neighbours(layout)
    _say_what_is_next(arguments, layout, runtime, has_runtimes=has_runtimes)
    _warn_of_the_bill(layout, runtime)
    return 0
