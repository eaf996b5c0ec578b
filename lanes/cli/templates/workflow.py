"""Fills in the GitHub workflow for one project. lanes is not on PyPI, so it is only ever installed from an address."""

import json
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from lanes.cli.templates import template
from lanes.project import config, toml
from lanes.system import disk

PATH = ".github/workflows/lanes.yml"

_DECLARED = re.compile(r"\s*evallanes\s*(\[[\w, ]*\])?\s*@\s*(\S+)", re.IGNORECASE)
_ADDRESS = re.compile(r"(git\+)?(https|ssh)://[\w.~:/@%+=&#-]+", re.ASCII)
_DEPENDENCIES = (
    'python -c \'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], '
    'sep="\\n")\' > "$RUNNER_TEMP/needed.txt"',
    'python -m pip install -r "$RUNNER_TEMP/needed.txt"',
)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _candidates(folder: Path, settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Extras and an address: those that the project declares, then those that this copy was installed from."""
    listed = (disk.read(folder / "requirements.txt") or b"").decode(errors="replace").splitlines()
    for text in (*_texts([settings.get("project"), settings.get("dependency-groups")]), *listed):
        if declared := _DECLARED.match(text):
            yield declared[1] or "", declared[2]
    with suppress(KeyError, TypeError):
        source = settings["tool"]["uv"]["sources"]["evallanes"]
        revision = next((f"@{source[key]}" for key in ("rev", "tag", "branch") if key in source), "")
        yield "", f"git+{source['git']}{revision}"
    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("evallanes").read_text("direct_url.json") or "")
        vcs = origin.get("vcs_info")
        address = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
        yield "", address + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def _source(folder: Path, settings: Mapping[str, Any]) -> str:
    for extras, address in _candidates(folder, settings):
        if _ADDRESS.fullmatch(address):
            user, _, host = urlsplit(address).netloc.rpartition("@")
            public = address if user in ("", "git") else address.replace(f"{user}@{host}", host, 1)  # it may be a token
            return f"evallanes{extras} @ {public}"
    return ""


def _installs(folder: Path, settings: Mapping[str, Any]) -> Iterator[str]:
    """After lanes itself, so that a dependency on its bare name is already met."""
    if (folder / "requirements.txt").exists():
        yield "python -m pip install -r requirements.txt"
    if "build-system" in settings:
        yield "python -m pip install -e ."
    elif isinstance(settings.get("project"), dict) and settings["project"].get("dependencies"):
        yield from _DEPENDENCIES


def _scalar(text: str) -> str:
    """In quotes wherever YAML might take it for something else."""
    is_plain = re.fullmatch(r"(cache|results|always\(\)|\.?lanes)[^#:]*", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def render(folder: Path) -> tuple[bytes, str]:
    """The workflow, and where it installs lanes from: empty if the user must say."""
    settings = toml.read(folder / "pyproject.toml")
    source = _source(folder, settings)
    layout = config.layout_at(folder.resolve())
    cached, results = (
        layout.relative(path) if path.is_relative_to(layout.root) else str(path)
        for path in (layout.cached, layout.results)
    )
    values = {
        "cached": _scalar(cached),
        "has_cache": _scalar("always() && hashFiles('{}/**') != ''".format(cached.replace("'", "''"))),
        "results": _scalar(results),
        "quoted": shlex.quote(results),
        "source": json.dumps(source),
        "python": "{}.{}".format(*sys.version_info),
        "install": "".join(f"{' ' * 10}{line}\n" for line in _installs(folder, settings)),
    }
    text = re.sub(rf"\{{({'|'.join(values)})\}}", lambda found: values[found[1]], template("github.yml").decode())
    return text.encode(), source
