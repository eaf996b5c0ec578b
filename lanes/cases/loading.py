"""Reads a split once, checks every case, and keeps a copy that no later edit to the file can reach."""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from blake3 import blake3

from lanes import canonical, limits
from lanes.cases import files
from lanes.cases.faults import HALF_CHARACTER, TOO_DEEP, Fault, Places, Record
from lanes.cases.fields import forbids
from lanes.errors import LanesError
from lanes.system.disk import shown
from lanes.system.spool import LineSpool
from lanes.system.text import clip, count
from lanes.types.lane import FAULTS, NEVER_MISSPELT, Case

FINGERPRINT_BYTES = 8

_FAULTS_SHOWN = 200
_MOST_UNREAD = 100
_EMPTY: tuple[object, ...] = (None, "", [], {})
_ID_BUCKETS = 16  # repeated ids are sought one bucket at a time, so that a million ids never fill one set


class BadCases(LanesError):
    """A split that cannot be used, with every bad line."""

    def __init__(self, places: Places, faults: Iterable[tuple[int, str]], unshown: int = 0) -> None:
        self.places, self.faults, self.unshown = places, sorted(faults, key=lambda fault: fault[0]), unshown
        more = [f"{places}: and {count(unshown, 'more bad line')}"] if unshown else []
        super().__init__("\n".join([*(f"{places.at(line)}: {text}" for line, text in self.faults), *more]))


class Cases:
    """The valid cases of a split, in order. Can be iterated any number of times."""

    def __init__(self) -> None:
        self.spool = LineSpool()
        self.lines = array("I")
        """The line of the file that each case came from."""
        self.fingerprints = bytearray()
        """A digest of each case."""
        self.plain = True
        self.unread: set[str] = set()
        """The fields that some case fills in, and the schema does not know."""

    @classmethod
    def of(cls, valid: Iterable[Case]) -> "Cases":
        cases = cls()
        for case in valid:
            cases.add(0, case)
        return cases

    def add(self, line: int, case: Case) -> bytes:
        try:
            data = orjson.dumps(case, option=orjson.OPT_SORT_KEYS)
        except TypeError:  # floats and long integers, which orjson would not give back as they were
            data, self.plain = canonical.dumps(case), False
        self.spool.append(data)
        self.lines.append(line)
        self.fingerprints += blake3(data).digest(FINGERPRINT_BYTES)
        return data

    def chosen(self, flags: Iterable[bool]) -> "Cases":
        """Those whose flag is true. The others are not even parsed."""
        return Cases.of(map(canonical.STRICT.decode, map(bytes.decode, compress(self.spool, flags))))

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[Case]:
        return map(orjson.loads if self.plain else json.loads, self.spool)

    def json_lines(self) -> Iterator[bytes]:
        """As the content of a case file."""
        return map(canonical.escape_line_breaks, self.spool.blocks())

    def sha256(self) -> str:
        """Of the canonical JSON of each case, each followed by a newline."""
        digest = hashlib.sha256()
        for block in self.spool.blocks():
            digest.update(block)
        return digest.hexdigest()


def _is_too_deep(value: Any, room: int = limits.NESTING) -> bool:
    if not isinstance(value, (dict, list)):
        return False
    return not room or any(
        _is_too_deep(item, room - 1) for item in (value.values() if isinstance(value, dict) else value)
    )


def _repeated_ids(cases: Cases, buckets: list["array[int]"], places: Places) -> Iterator[tuple[int, str]]:
    crowded = [bucket for bucket in buckets if len(set(bucket)) < len(bucket)]
    suspects = {code for bucket in crowded for code, times in Counter(bucket).items() if times > 1}
    first: dict[str, int] = {}
    for line, case in zip(cases.lines, cases if suspects else (), strict=False):
        id = case["id"]
        if hash(id) in suspects and first.setdefault(id, line) != line:
            yield line, f'"id" is "{clip(id, 60)}", as on {places.other(first[id])}; give each case its own'


class _Faults:
    def __init__(self) -> None:
        self.shown: list[tuple[int, str]] = []
        self.unshown = 0

    @property
    def full(self) -> bool:
        return len(self.shown) >= _FAULTS_SHOWN

    def add(self, line: int, *texts: str) -> None:
        if self.full:
            self.unshown += 1
        else:
            self.shown += [(line, text) for text in texts]


def _as_whole(value: Any) -> Any:
    """Spreadsheets and data frames write 7 as 7.0. Beyond 2**53 a float has lost digits, and is left to be refused."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


@lru_cache(maxsize=1024)
def _meant(key: str, fields: tuple[str, ...]) -> str:
    if "must_not_say" in fields and forbids(key[:100]):
        return "must_not_say"
    key = key[:100].casefold()
    meant = next(iter(get_close_matches(key, fields, n=1, cutoff=0.85)), "")
    own, its = (name.removeprefix("expected_") for name in (key, meant))  # `expected_total` is no `expected_tools`
    return meant if own == key or get_close_matches(own, [its], cutoff=0.75) else ""


def _misspellings(case: Case, fields: tuple[str, ...]) -> list[str]:
    return [
        f'"{clip(key, 60)}" is not read; rename it "{meant}" or, if it is yours, something less alike'
        for key in case
        if key not in fields and (meant := _meant(key, fields)) and meant not in case
    ]


def check(records: Iterable[Record], name: str | Places, schema: Mapping[str, Any]) -> Cases:
    """Raises BadCases, with every bad line of the file `name`."""
    import jsonschema_rs

    is_valid = jsonschema_rs.Draft202012Validator({key: schema[key] for key in schema if key != FAULTS}).is_valid
    further = schema.get(FAULTS)
    cases, faults, places = Cases(), _Faults(), Places(name) if isinstance(name, str) else name
    buckets = [array("q") for _ in range(_ID_BUCKETS)]
    whole = [field for field, rule in schema["properties"].items() if rule.get("type") == "integer"]
    optional = [field for field in schema["properties"] if field not in schema["required"]]
    guarded = tuple(field for field, rule in schema["properties"].items() if NEVER_MISSPELT in rule)
    known = frozenset(schema["properties"])
    for line, case in records:
        if isinstance(case, Fault):
            faults.add(line, case.text)
            continue
        if isinstance(case, dict):
            if type(case.get("id")) is not str and type(number := _as_whole(case.get("id"))) is int:
                case["id"] = str(number)
            for field in optional:
                if case.get(field, field) is None:  # as a blank cell would be
                    del case[field]
            if not known.issuperset(case) and len(cases.unread) < _MOST_UNREAD:
                cases.unread.update(
                    clip(key, 60) for key in case.keys() - known - cases.unread if case[key] not in _EMPTY
                )
            for field in whole:
                if type(case.get(field)) is canonical.Real:
                    case[field] = _as_whole(case[field])
        try:
            data = cases.add(line, case) if isinstance(case, dict) and type(case.get("id")) is str else b""
            if (not data or data.count(b"[") + data.count(b"{") > limits.NESTING) and _is_too_deep(case):
                faults.add(line, TOO_DEEP.text)
            elif not is_valid(case if cases.plain else json.loads(canonical.dumps(case))):
                from lanes.cases.explain import explain

                faults.add(line, *(() if faults.full else explain(schema, case)))
            elif guarded and (misspelt := _misspellings(case, guarded)):
                faults.add(line, *misspelt)
            elif further and (found := list(further(case))):
                faults.add(line, *found)
        except RecursionError:
            faults.add(line, TOO_DEEP.text)
        except UnicodeEncodeError:
            faults.add(line, HALF_CHARACTER.text)
        else:
            if data:
                code = hash(case["id"])
                buckets[code % _ID_BUCKETS].append(code)
    for line, text in _repeated_ids(cases, buckets, places):
        faults.add(line, text)
    if faults.shown:
        raise BadCases(places, faults.shown, faults.unshown)
    return cases


def parse(stream: BinaryIO, path: Path, schema: Mapping[str, Any], ending: str = "") -> Cases:
    return check(files.records(stream, (ending or path.suffix).lower(), schema), shown(path), schema)


def load(path: Path, schema: Mapping[str, Any]) -> Cases:
    """Raises BadCases, or LanesError if there is no reading the file."""
    try:
        with path.open("rb") as stream:
            return parse(stream, path, schema)
    except OSError as error:
        raise LanesError(f"{shown(path)}: cannot read it ({error.strerror or error})") from None
