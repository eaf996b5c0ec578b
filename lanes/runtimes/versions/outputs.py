"""Tells what lanes writes from what users keep in the same folders, such as checkpoints, an index or a package.

Only the first may be overwritten or removed, and only the second can be an input of a runtime.
"""

import os
import re
from typing import NamedTuple

from lanes.runtimes.versions.places import within

PAGE, JUNIT, SUMMARY = VIEWS = ("report.html", "junit.xml", "summary.md")
"""What `doit report` writes."""
PINS, PROVENANCE = "SHA256SUMS", "provenance.json"
SEALED_EDITIONS = ".sealed"
"""Among the editions. Only a run that is killed leaves anything there."""

_HASH = "[0-9a-f]{32}"
_PARTIAL = re.compile(r"(?<![^/])\.([^/]+)\.[0-9a-f]{8}\.tmp$")
_REPORT = r"[^/]+/[^/]+/[^/]+_(dev|public|holdout|external|summary)\.json"
_IN_CACHE = re.compile(rf"v\d+/([a-z]+\.record|stamps/.+\.record|replies/{_HASH}/[^/]+)", re.ASCII | re.DOTALL)
_CACHE_FOLDERS = re.compile(rf"\.|v\d+(/stamps(/.+)?|/replies(/{_HASH})?)?")
_BEGINNINGS = {
    _REPORT: rb'\{"cases":\[\r?\n|\{"format":\d+,\r?\n"lane":',
    f"[^/]+/{re.escape(PROVENANCE)}": rb'\{\s+"reports": \{(\}|\s+"[^"]+\.json": \{)',
    PINS: rb"(\xef\xbb\xbf)?(# lanes pins|[0-9a-f]{64} [ *]%b|\Z)" % _REPORT.encode(),
    re.escape(PAGE): rb"(?s)<!doctype html>.*<title>Gate [^<]* lanes</title>",
    re.escape(JUNIT): rb'<\?xml[^>]*>\s*<testsuites name="lanes"',
    re.escape(SUMMARY): rb"## [^ ]+ Gate [^\n]*\s+[^\n]*Gated: ",
}
"""By its name under results/, how each file of ours begins. Every release has written them so."""


def begins_as_ours(results: str, name: str) -> bool:
    try:
        with open(
            os.path.join(results, name), "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)
        ) as file:
            start = file.read(2048)
    except OSError:
        return False
    return any(re.fullmatch(names, name) and re.match(beginning, start) for names, beginning in _BEGINNINGS.items())


class Outputs(NamedTuple):
    """Every path is absolute."""

    root: str
    cases: str
    results: str
    cache: str

    @property
    def scratch(self) -> str:
        """Where a runtime may keep what is no input of it."""
        return os.path.join(self.cache, "scratch")

    @property
    def editions(self) -> str:
        """A runtime reads these, and they are no input of it: each is in the key of the conversations that need it."""
        return os.path.join(self.cache, "v1", "editions")

    def is_near(self, path: str) -> bool:
        """Whether anything of ours can be at or under this path."""
        return any(within(path, top) or within(top, path) for top in (self.results, self.cache)) or within(
            self.root, path
        )

    def is_file(self, path: str) -> bool:
        """Whether lanes or doit wrote this file or, if it is not there, may do so."""
        whole = _PARTIAL.sub(r"\1", path)
        if within(path, self.cache):
            return bool(_IN_CACHE.fullmatch(os.path.relpath(whole, self.cache)))
        if within(path, self.results):
            name = os.path.relpath(whole, self.results)
            if not any(re.fullmatch(names, name) for names in _BEGINNINGS):
                return False
            return whole != path or begins_as_ours(self.results, name) or not os.path.lexists(path)
        return path.startswith(os.path.join(self.root, ".doit.db"))

    def _may_make(self, folder: str) -> bool:
        if within(folder, self.cache):
            return bool(_CACHE_FOLDERS.fullmatch(os.path.relpath(folder, self.cache)))
        if within(folder, self.results):
            return folder.count("/") <= self.results.count("/") + 2
        return not within(self.root, folder) and (within(self.results, folder) or within(self.cache, folder))

    def holds(self, path: str) -> bool:
        """Whether all that is at this path is ours. To a runtime's version, such a path is as good as absent."""
        if self.is_file(path) or within(path, self.scratch) or within(path, self.editions):
            return True
        if not self._may_make(path):
            return False
        try:
            return all(self.holds(os.path.join(path, name)) for name in os.listdir(path))
        except OSError:
            return False

    def partial_files(self) -> list[str]:
        """What writes that were killed have left behind."""
        found = []
        for top in (self.results, self.cache):
            for folder, folders, names in os.walk(top):
                folders[:] = [name for name in folders if self._may_make(os.path.join(folder, name))]
                found += [os.path.join(folder, name) for name in names if _PARTIAL.match(name)]
        return list(filter(self.is_file, found))
