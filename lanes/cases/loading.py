"""Reads a split once, checks every case, and keeps a copy that no later edit to the file can reach."""

import hashlib
import json
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

import orjson

from lanes import canonical, limits
from lanes.cases import files
from lanes.cases.faults import HALF_CHARACTER, TOO_DEEP, Fault, Record
from lanes.errors import LanesError
from lanes.project.folders import SEALED_ENDING
from lanes.system.disk import shown
from lanes.system.spool import LineSpool
from lanes.system.text import clip, count
from lanes.types.lane import NEVER_MISSPELT, Case

_FAULTS_SHOWN = 200
_ID_BUCKETS = 16  # repeated ids are sought one bucket at a time, so that a million ids never fill one set


class BadCases(LanesError):
    """A split that cannot be used, with every bad line."""


class Cases:
    """The valid cases of a split, in order. Can be iterated any number of times."""

    def __init__(self, *, private: bool = False) -> None:
        self.spool = LineSpool(private=private)
        self.lines = array("I")
        """The line of the file that each case came from."""
        self.fingerprints = array("I")
        """Enough to count how many cases differ from an earlier build's. Nothing else may rest on them."""
        self.plain = True

    def add(self, line: int, case: Case) -> bytes:
        try:
            data = orjson.dumps(case, option=orjson.OPT_SORT_KEYS)
        except TypeError:  # floats and long integers, which orjson would not give back as they were
            data, self.plain = canonical.dumps_floats(case), False
        self.spool.append(data)
        self.lines.append(line)
        self.fingerprints.append(crc32(data))
        return data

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


def _repeated_ids(cases: Cases, buckets: list["array[int]"]) -> Iterator[tuple[int, str]]:
    crowded = [bucket for bucket in buckets if len(set(bucket)) < len(bucket)]
    suspects = {code for bucket in crowded for code, times in Counter(bucket).items() if times > 1}
    first: dict[str, int] = {}
    for line, case in zip(cases.lines, cases if suspects else (), strict=False):
        id = case["id"]
        if hash(id) in suspects and first.setdefault(id, line) != line:
            yield line, f'"id" is "{clip(id, 60)}", as on line {first[id]}; give each case its own'


class _Faults:
    def __init__(self, name: str, private: bool) -> None:
        self._name, self._private = name, private
        self._shown: list[tuple[int, str]] = []
        self._unshown = 0

    @property
    def full(self) -> bool:
        return len(self._shown) >= _FAULTS_SHOWN

    def add(self, line: int, *texts: str, lacks: Sequence[str] = ()) -> None:
        """`lacks` are names from the schema, so they give no holdout away."""
        if self.full:
            self._unshown += 1
        elif self._private:
            problem = f'"{lacks[0]}" is missing' if lacks else "it is not a valid case"
            self._shown.append((line, f"{problem}; check the plain file (a holdout's text is withheld)"))
        else:
            self._shown += [(line, text) for text in texts]

    def raise_any(self) -> None:
        lines = [f"{self._name}:{line}: {text}" for line, text in sorted(self._shown, key=lambda fault: fault[0])]
        if self._unshown:
            lines.append(f"{self._name}: and {count(self._unshown, 'more bad line')}")
        if lines:
            raise BadCases("\n".join(lines))


def _as_whole(value: Any) -> Any:
    """Spreadsheets and data frames write 7 as 7.0. Beyond 2**53 a float has lost digits, and is left to be refused."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


@lru_cache(maxsize=1024)
def _meant(key: str, fields: tuple[str, ...]) -> str:
    from difflib import get_close_matches

    return next(iter(get_close_matches(key[:100].casefold(), fields, n=1, cutoff=0.85)), "")


def _misspellings(case: Case, fields: tuple[str, ...]) -> list[str]:
    return [
        f'"{clip(key, 60)}" is not read; rename it "{meant}" or, if it is yours, something less alike'
        for key in case
        if key not in fields and (meant := _meant(key, fields)) and meant not in case
    ]


def check(records: Iterable[Record], name: str, schema: Mapping[str, Any], *, private: bool = False) -> Cases:
    """Raises BadCases, with every bad line of the file `name`."""
    import jsonschema_rs

    is_valid = jsonschema_rs.Draft202012Validator(dict(schema)).is_valid
    cases, faults = Cases(private=private), _Faults(name, private)
    buckets = [array("q") for _ in range(_ID_BUCKETS)]
    whole = [field for field, rule in schema["properties"].items() if rule.get("type") == "integer"]
    optional = [field for field in schema["properties"] if field not in schema["required"]]
    guarded = tuple(field for field, rule in schema["properties"].items() if NEVER_MISSPELT in rule)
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
            for field in whole:
                if type(case.get(field)) is canonical.Real:
                    case[field] = _as_whole(case[field])
        try:
            data = cases.add(line, case) if isinstance(case, dict) and type(case.get("id")) is str else b""
            if (not data or data.count(b"[") + data.count(b"{") > limits.NESTING) and _is_too_deep(case):
                faults.add(line, TOO_DEEP.text)
            elif not is_valid(case if cases.plain else json.loads(canonical.dumps_floats(case))):
                from lanes.cases.explain import explain

                lacks = [field for field in schema["required"] if isinstance(case, dict) and field not in case]
                faults.add(line, *(() if faults.full else explain(schema, case)), lacks=lacks)
            elif guarded and (misspelt := _misspellings(case, guarded)):
                faults.add(line, *misspelt)
        except RecursionError:
            faults.add(line, TOO_DEEP.text)
        except UnicodeEncodeError:
            faults.add(line, HALF_CHARACTER.text)
        else:
            if data:
                code = hash(case["id"])
                buckets[code % _ID_BUCKETS].append(code)
    for line, text in _repeated_ids(cases, buckets):
        faults.add(line, text)
    faults.raise_any()
    return cases


def parse(stream: BinaryIO, path: Path, schema: Mapping[str, Any], *, private: bool = False) -> Cases:
    ending = Path(path.name.removesuffix(SEALED_ENDING)).suffix.lower()
    return check(files.records(stream, ending, schema, shown(path)), shown(path), schema, private=private)


def load(path: Path, schema: Mapping[str, Any], *, private: bool = False) -> Cases:
    """Raises BadCases. With `private`, no text of the file reaches a message or the disk."""
    try:
        with path.open("rb") as stream:
            if path.suffix != SEALED_ENDING:
                return parse(stream, path, schema, private=private)
            from lanes.cases.sealed import unseal

            return parse(unseal(stream, path), path, schema, private=True)
    except OSError as error:
        raise BadCases(f"{shown(path)}: cannot read it ({error.strerror or error})") from None
