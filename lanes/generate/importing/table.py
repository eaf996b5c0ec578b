"""A file's rows under the names that it gives them, read once and kept for several passes."""

import pickle
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from lanes import canonical
from lanes.cases import tables
from lanes.cases.faults import Document, Fault, Places, Record
from lanes.cases.sheets import WantedColumns, folded
from lanes.errors import LanesError
from lanes.generate.importing import benchmarks, names, promptfoo
from lanes.system.disk import shown
from lanes.system.spool import Spool
from lanes.system.text import count

ColumnKey = tuple[str, ...]
"""A column's name or, inside an object like promptfoo's `vars`, both names."""

_AT_ONCE = 64
_NO_OBJECT = Fault("it is not an object; give each row a question and an answer, under those names")


class ImportOptions(NamedTuple):
    """The flags that say how files are read."""

    layout: str | None
    mapped: Mapping[str, str]
    ignored: Collection[str]
    no_split: bool
    answer_is: str | None
    encoding: str
    no_answers: bool = False


class RowNotes:
    """What an import has to say about rows that it took: each thing once, with its first row and a count."""

    def __init__(self, places: Places) -> None:
        self.places, self.number = places, 0
        """The row that is being read."""
        self._first: dict[str, tuple[int, str]] = {}
        self._times: Counter[str] = Counter()

    def add(self, note: str, example: object = "") -> None:
        """`note` has {} for the example, and any remedy after a semicolon."""
        self._times[note] += 1
        if note not in self._first:
            self._first[note] = self.number, str(example)

    def __iter__(self) -> Iterator[str]:
        for note, (number, example) in self._first.items():
            said, mark, remedy = note.partition(";")
            more = f", and likewise in {count(self._times[note] - 1, 'more row')}" if self._times[note] > 1 else ""
            yield f"{self.places.at(number)}: {said.format(example)}{more}{mark}{remedy}"


def _transposed(document: dict[str, Any]) -> list[dict[str, Any]]:
    """A list for each column, or an object from row numbers, as a data frame saves itself."""
    columns = list(document.values())
    if all(isinstance(it, dict) and it.keys() == columns[0].keys() and "".join(it).isdigit() for it in columns):
        columns = [[column[key] for key in columns[0]] for column in columns]
    elif len(columns) < 2 or not all(isinstance(it, list) and len(it) == len(columns[0]) for it in columns):
        return []
    return [dict(zip(document, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _under_columns(document: dict[str, Any]) -> list[dict[str, Any]]:
    """As a data frame saves itself with orient="split"."""
    header, table = document.get("columns"), document.get("data")
    if not (isinstance(header, list) and isinstance(table, list)):
        return []
    fits = all(isinstance(it, list) and len(it) == len(header) for it in table)
    return [dict(zip(map(str, header), it, strict=True)) for it in table] if fits else []


class QuestionTable:
    def __init__(self, path: Path, wanted: WantedColumns, after: int, encoding: str) -> None:
        """`wanted` helps to find the header, or the rows. Their numbers go on from `after`. Raises LanesError."""
        self._ending = ending = path.suffix.lower()
        self.name, self.unit = shown(path), "row" if ending == ".parquet" else "line"
        self.is_sheet, self.is_squad = tables.is_sheet(ending), False
        self.columns: dict[ColumnKey, bool] = {}
        """Whether any row fills each."""
        self.beside: list[str] = []
        """What the file holds outside its rows."""
        self.last = after
        self._wanted, self._spool, self._blocks = wanted, Spool(), list[tuple[int, int]]()
        with tables.opened(path) as stream:
            records = tables.records(stream, ending, wanted, encoding=encoding, whole=canonical.STRICT)
            self._keep(self._numbered(records, after))

    def _numbered(self, records: Iterable[Record], after: int) -> Iterator[Record]:
        """YAML says on which line each row of a document begins, and JSON does not."""
        for line, value in records:
            if not isinstance(value, Document):
                yield after + line, value
            elif self._ending == ".json":
                self.unit, self.is_squad = "row", benchmarks.is_squad(value)
                yield from enumerate(benchmarks.squad_rows(value) if self.is_squad else self._rows_in(value), after + 1)
            else:
                yield from ((after + getattr(row, "line", line), row) for row in self._rows_in(value))

    def _keep(self, records: Iterator[Record]) -> None:
        filled: set[str] = set()
        while block := list(islice(records, _AT_ONCE)):
            for at, (number, row) in enumerate(block):
                if not isinstance(row, dict):
                    block[at] = number, row if isinstance(row, Fault) else _NO_OBJECT
                elif not filled.issuperset(row):
                    filled.update(self._survey(row, [name for name in row if name not in filled]))
            data = pickle.dumps(block)
            self._blocks.append((self._spool.append(data), len(data)))
            self.last = max(self.last, *(number for number, _ in block))

    def _survey(self, row: dict[str, Any], unsettled: Iterable[str]) -> Iterator[str]:
        """Gives the columns that need no further look."""
        for name in unsettled:
            value = row[name]
            if isinstance(value, dict) and folded(name) in names.WRAPPERS:
                for inner, it in value.items():
                    self.columns[name, inner] = self.columns.get((name, inner)) or it not in (None, "")
            elif self.columns.setdefault((name,), False) or value not in (None, "", []):
                self.columns[name,] = True
                yield name

    def __iter__(self) -> Iterator[Record]:
        for block in self._blocks:
            yield from pickle.loads(self._spool.read(*block))

    def error(self, text: str) -> LanesError:
        return LanesError(f"{self.name}: {text}")

    def _is_row(self, row: dict[str, Any]) -> bool:
        """Whether it has a column that is known."""
        wrapped = (it for name, it in row.items() if isinstance(it, dict) and folded(name) in names.WRAPPERS)
        return "question" in self._wanted.found_in(chain(row, *wrapped)) or "assert" in row

    def _rows_in(self, document: Document) -> Iterable[Any]:
        """Raises Fault."""
        if found := _under_columns(document):
            return found
        if document and all(name.isdigit() and isinstance(it, dict) for name, it in document.items()):  # orient="index"
            return document.values()
        lists = {name: it for name, it in document.items() if isinstance(it, list) and it and isinstance(it[0], dict)}
        if self._is_row(document) or not lists:
            question = next((name for name, it in document.items() if self._is_row({name: it})), None)
            has_messages = question in lists
            return [document] if has_messages else _transposed(document) or [document]
        holder, *rivals = [name for name, it in lists.items() if self._is_row(it[0])] or lists
        if rivals:
            listed = " and ".join(f'"{name}"' for name in (holder, *rivals))
            raise Fault(f"the lists {listed} could each be meant; save the one you mean as a file of its own", 1)
        self.beside += [name for name, it in document.items() if it and name not in (holder, "defaultTest")]
        if not isinstance(defaults := document.get("defaultTest") or {}, dict):
            raise Fault('"defaultTest" is not written out, so its assertions would be lost; copy it in here', 1)
        return (promptfoo.with_defaults(row, defaults) for row in lists[holder])
