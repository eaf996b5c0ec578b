"""A file's rows under the names that it gives them, read once and kept for several passes."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from lanes.cases import decoding, delimited, json_records, tables
from lanes.cases.faults import Fault, Record
from lanes.cases.header import Wanted, folded
from lanes.errors import LanesError
from lanes.importing import benchmarks, documents, names
from lanes.system.disk import shown
from lanes.system.spool import Spool

Key = tuple[str, ...]
"""A column's name or, inside an object like promptfoo's `vars`, both names."""

_AT_ONCE = 64
_NO_OBJECT = Fault("it is not an object; give each row a question and an answer, under those names")


class Table:
    def __init__(self, path: Path, wanted: Wanted, after: int, encoding: str) -> None:
        """`wanted` helps to find the header, or the rows. Their numbers go on from `after`. Raises LanesError."""
        self.name, self.unit = shown(path), "line"
        self.is_sheet = self.is_squad = False
        self.columns: dict[Key, bool] = {}
        """Whether any row fills each."""
        self.beside: list[str] = []
        """What the file holds outside its rows."""
        self.last = after
        self._wanted, self._spool, self._blocks = wanted, Spool(), list[tuple[int, int]]()
        ending = path.suffix.lower()
        with tables.opened(path) as stream:
            self._keep((after + number, row) for number, row in self._records(stream, ending, encoding))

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

    def _is_row(self, row: dict[str, Any]) -> bool:
        inner = (
            key for name, it in row.items() if isinstance(it, dict) and folded(name) in names.WRAPPERS for key in it
        )
        return "question" in self._wanted.found_in([*row, *inner]) or "assert" in row

    def _rows_in(self, document: Any) -> Iterator[Any]:
        return documents.rows(document, self._is_row, self.beside)

    def _records(self, stream: BinaryIO, ending: str, encoding: str) -> Iterator[Record]:
        if ending == ".parquet":
            self.unit = "row"
            yield from enumerate(self._parquet(stream), 1)
        elif ending in (".xlsx", ".xlsm"):
            from lanes.cases import workbook

            self.is_sheet = True
            yield from workbook.records(stream, self._wanted)
        else:
            with decoding.decoded(stream, encoding) as text:
                yield from self._of_text(text, ending)

    def _of_text(self, text: TextIO, ending: str) -> Iterator[Record]:
        if ending in (".yaml", ".yml"):
            from lanes.importing import yaml_file

            for whole in yaml_file.documents(text):
                yield from ((getattr(row, "line", 1), row) for row in self._rows_in(whole))
        elif ending == ".json" and (document := documents.one_object(text)):
            self.unit = "row"
            self.is_squad = benchmarks.is_squad(document)
            rows = benchmarks.squad_rows(document) if self.is_squad else self._rows_in(document)
            yield from enumerate(rows, 1)
        elif ending in (".json", ".jsonl", ".ndjson"):
            yield from json_records.records(text, ending)
        else:
            self.is_sheet = True
            yield from delimited.records(text, self._wanted)

    def _parquet(self, stream: BinaryIO) -> Iterator[dict[str, Any]]:
        try:
            from lanes.importing import parquet
        except ImportError:
            remedy = "install lanes with its `parquet` extra, as in pip install '.[parquet]'"
            raise LanesError(f"{self.name}: reading Parquet needs pyarrow; {remedy}") from None
        return parquet.rows(stream, self.name)
