"""`[tool.lanes]` in pyproject.toml."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lanes import limits
from lanes.errors import LanesError, suggest
from lanes.project import folders, toml
from lanes.project.layout import DEFAULTS, Layout, layout_of
from lanes.runtimes import chat, handover
from lanes.runtimes.kinds import KINDS, kind_of
from lanes.runtimes.settings import SWITCH, TABLE, TEXT, TEXTS, Shape, whole_number
from lanes.runtimes.versions.outputs import VIEWS
from lanes.system import quantities
from lanes.system.quantities import SECONDS
from lanes.types.runtime import SIGNALS, Price, Runtime

_WHERE = "pyproject.toml: [tool.lanes]"
_TARGET = "lanes.reference:Reference"

REFERENCE = Runtime("reference", "python", {"target": _TARGET, "options": {}}, baseline="reference_unconstrained")
_BUILT_IN = (
    REFERENCE,
    Runtime("reference_unconstrained", "python", {"target": _TARGET, "options": {"bridge_check": False}}),
)
NLI = "nli"

_READ_ONLY = "LANES_REMOTE_CACHE_READ_ONLY"


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e12


_PAYING: Mapping[str, Shape] = {
    "samples": whole_number(1, limits.SAMPLES),
    "price": Shape(
        lambda value: (
            TABLE.accepts(value) and value.keys() == {*Price._fields} and all(map(_is_amount, value.values()))
        ),
        "what a million tokens cost, like { input = 2.5, output = 10 }",
    ),
    "max_calls": whole_number(0, 10**12),
    "max_cost": Shape(_is_amount, "a number like 5 or 0.25, with no quotes or currency"),
}
_PROJECT: Mapping[str, Shape] = {
    **dict.fromkeys(DEFAULTS, TEXT),
    "default_runtimes": TEXTS,
    "runtimes": TABLE,
    "remote_cache": Shape(
        lambda value: TEXT.accepts(value) and ("://" not in value or bool(re.fullmatch(r"s3://[\w.-]+(/.*)?", value))),
        'a folder, or like "s3://bucket/prefix"',
    ),
    "remote_cache_read_only": SWITCH,
}
_RUNTIME: Mapping[str, Shape] = {
    "kind": TEXT,
    "watch": TEXTS,
    "env": TEXTS,
    "version": TEXT,
    "signals": TEXTS,
    "deterministic": SWITCH,
    "baseline": TEXT,
    "lanes": Shape(lambda value: TEXTS.accepts(value) and value != [], 'a list of lanes, like ["compositionality/v2"]'),
    "gate": Shape(lambda value: SWITCH.accepts(value) or TEXTS.accepts(value), "true, false or a list of lanes"),
    "timeout": Shape(lambda value: type(value) in (int, float) and 0 < value < 1e7, "a number of seconds above 0"),
    "max_age": Shape(
        lambda value: isinstance(value, str) and quantities.parse(value, SECONDS) is not None,
        'a number and one of s, m, h, d or w, like "7d"',
    ),
    "load": handover.LOAD,
    "retries": whole_number(0, 100),
    "workers": whole_number(1, 256),
    "concurrency": whole_number(1, 1024),
    **_PAYING,
}


class Project(NamedTuple):
    layout: Layout
    runtimes: Mapping[str, Runtime]
    configured: Sequence[str]
    """The user's runtimes, but for those that are only another's baseline."""
    defaults: Sequence[str]
    remote_cache: str | None = None
    remote_cache_read_only: bool = False
    chosen: Sequence[str] = ()
    """The runtimes that the settings ask in so many words to be measured."""

    @property
    def root(self) -> Path:
        return self.layout.root

    @property
    def results(self) -> Path:
        return self.layout.results

    @property
    def cache(self) -> Path:
        return self.layout.cache

    def runtime(self, name: str) -> Runtime:
        """Also the built-in judge, unless a runtime of the user's has its name."""
        if name not in self.runtimes and name == NLI:
            from lanes.runtimes.nli import RUNTIME

            return RUNTIME
        return self.runtimes[name]


def _paying(where: str, table: Mapping[str, Any]) -> dict[str, Any]:
    """What `samples` and `price` come to."""
    for key in (key for key in _PAYING if key in table and table["kind"] == "recorded"):
        raise LanesError(f"{where}: a file of replies is read and not asked, so `{key}` would do nothing; remove it")
    if "max_cost" in table and "price" not in table:
        raise LanesError(f"{where}: `max_cost` needs a `price`, like price = {{ input = 2.5, output = 10 }}")
    if table.get("samples", 1) > 1 and (table.get("deterministic") or table["kind"] == "transformers"):
        cause = "`deterministic` is true" if table.get("deterministic") else "a local model decodes greedily"
        raise LanesError(f"{where}: {cause}, so all its `samples` would be alike; remove `samples`")
    price = Price(**table["price"]) if "price" in table else None
    return {"price": price, "deterministic": table.get("deterministic", table.get("samples", 1) == 1)}


def _runtime(name: str, table: Any) -> Runtime:
    where = f"pyproject.toml: [tool.lanes.runtimes.{name}]"
    toml.check_name(where, "runtime", name)
    if not isinstance(table, dict):
        raise LanesError(f'{where} must be a table of settings, beginning with kind = "python"')
    if not isinstance(table.get("kind"), str) or table["kind"] not in KINDS:
        problem = f'there is no kind "{table["kind"]}"' if "kind" in table else "`kind` is missing"
        raise LanesError(f"{where}: {problem}; {suggest(str(table.get('kind', '')), KINDS)}")
    kind = kind_of(table["kind"])
    toml.check(where, table, {**_RUNTIME, **kind.shapes})
    own = {**kind.defaults, **{key: table[key] for key in kind.shapes if key in table}}
    if "system_prompt" in own:
        own |= chat.implied(table)
    for key, shape in kind.shapes.items():
        if key not in own:
            raise LanesError(f"{where}: `{key}` is missing; it must be {shape.description}")
    shared = {key: table[key] for key in _RUNTIME if key in table} | _paying(where, table)
    shared["signals"] = frozenset(table.get("signals", kind.signals))
    shared["signals_assumed"] = "signals" not in table and table["kind"] == "python"
    shared["max_age"] = quantities.parse(table.get("max_age", ""), SECONDS)
    for signal in sorted(shared["signals"].difference(SIGNALS)):
        raise LanesError(f'{where}: there is no signal "{signal}"; {suggest(signal, SIGNALS)}')
    runtime = Runtime(name=name, own=own, **shared)
    kind.check(runtime)
    handover.check(runtime)
    return runtime


def _with_baselines(runtimes: list[Runtime]) -> list[Runtime]:
    """`baseline = "unconstrained"` stands for a runtime of its own: the same model without its system prompt."""
    named = any(runtime.name == "unconstrained" for runtime in runtimes)
    expanded = []
    for runtime in runtimes:
        if runtime.baseline == "unconstrained" and "system_prompt" in runtime.own and not named:
            own = {**runtime.own, "system_prompt": "", "answer_line": False}
            baseline = runtime._replace(
                name=f"{runtime.name}_unconstrained", own=own, baseline=None, payer=runtime.name
            )
            expanded += [runtime._replace(baseline=baseline.name), baseline]
        else:
            expanded.append(runtime)
    return expanded


def _with_documents(runtime: Runtime, layout: Layout) -> Runtime:
    found = set()
    for id in filter(runtime.runs, folders.lane_ids(layout)):
        with suppress(LanesError):  # a lane that is not selected may be broken
            found.add(folders.load(layout, id).contract.documents)
    return runtime._replace(documents=sorted({os.path.normpath(it) for it in found if it}))


def _by_name(runtimes: Sequence[Runtime]) -> dict[str, Runtime]:
    taken = {"sha256sums", *VIEWS}
    for runtime in runtimes:
        if runtime.name.casefold() in taken:  # some file systems ignore case
            raise LanesError(f'{runtime.where}: the name "{runtime.name}" is already in use; choose another')
        taken.add(runtime.name.casefold())
    return {runtime.name: runtime for runtime in runtimes}


def _strays(table: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Runtimes under a mistyped header. Unnoticed, they would leave some other runtime to be gated."""
    for name, inner in table.items():
        if isinstance(inner, dict) and (*path, name) != ("tool", "lanes"):
            kind = inner.get("kind")
            shapes = kind_of(kind).shapes if isinstance(kind, str) and kind in KINDS else {}
            if not shapes.keys().isdisjoint(inner) and inner.keys() <= {*shapes, *_RUNTIME}:
                yield (*path, name)
            yield from _strays(inner, (*path, name))


def settings_in(pyproject: Mapping[str, Any]) -> dict[str, Any] | None:
    tools = pyproject.get("tool")
    table = tools.get("lanes") if isinstance(tools, dict) else None
    return table if isinstance(table, dict) else None


def load(root: Path) -> Project:
    path = root / "pyproject.toml"
    whole = toml.read(path) if path.exists() else {}
    for stray in _strays(whole):
        raise LanesError(
            f"pyproject.toml: [{'.'.join(stray)}] holds a runtime's settings, and is not read; "
            f"write its header as [tool.lanes.runtimes.{stray[-1]}]"
        )
    table = settings_in(whole)
    if table is None:
        raise LanesError("there is no [tool.lanes] in pyproject.toml here; go to your project, or run `lanes init`")
    toml.check(_WHERE, table, _PROJECT)
    own = _with_baselines([_runtime(name, settings) for name, settings in table.get("runtimes", {}).items()])
    runtimes = _by_name([*_BUILT_IN, *own])
    for runtime in own:
        others = runtimes.keys() - {runtime.name}
        if runtime.baseline is not None and runtime.baseline not in others:
            raise LanesError(
                f'{runtime.where}: `baseline` must name another runtime, not "{runtime.baseline}"; '
                f"{suggest(runtime.baseline, others)}"
            )
    gated = {name for name, it in table.get("runtimes", {}).items() if it.get("gate")}
    baselines = {runtime.baseline for runtime in own} - gated
    configured = [runtime.name for runtime in own if runtime.name not in baselines] or [r.name for r in own]
    defaults = list(dict.fromkeys(table.get("default_runtimes", configured or [REFERENCE.name])))
    if not defaults:
        raise LanesError(f"{_WHERE}: `default_runtimes` is empty; name a runtime, or remove the setting")
    for name in defaults:
        if name not in runtimes:
            raise LanesError(f'{_WHERE}: `default_runtimes` names no runtime "{name}"; {suggest(name, runtimes)}')
    read_only = table.get("remote_cache_read_only") or os.environ.get(_READ_ONLY, "").lower() not in ("", "0", "false")
    named = [name for name, it in table.get("runtimes", {}).items() if name in gated or "lanes" in it]
    chosen = table.get("default_runtimes", named)
    layout = layout_of(root.resolve(), table)
    runtimes |= {it.name: _with_documents(it, layout) for it in own if handover.takes_a_folder(it)}
    return Project(layout, runtimes, configured, defaults, table.get("remote_cache"), read_only, chosen)


def is_root(folder: Path) -> bool:
    path = folder / "pyproject.toml"
    try:
        return path.exists() and settings_in(toml.read(path)) is not None
    except LanesError:  # loading it says why
        return (folder / "dodo.py").exists()


def find_root() -> Path:
    """The nearest folder, from here upwards, that has [tool.lanes]."""
    here = Path.cwd()
    return next(filter(is_root, (here, *here.parents)), here)


def layout_at(root: Path) -> Layout:
    """Whatever faults the other settings have."""
    table = settings_in(toml.read(root / "pyproject.toml")) or {}
    toml.check(_WHERE, {key: table[key] for key in DEFAULTS if key in table}, _PROJECT)
    return layout_of(root, table)


def layout_near() -> Layout:
    """For a command that also works outside a project."""
    root = find_root().resolve()
    return layout_at(root) if is_root(root) else layout_of(root)
