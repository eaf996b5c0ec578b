"""Reads Parquet in batches, with each value as its writer would show it."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, BinaryIO

import pyarrow
import pyarrow.parquet

from lanes.cases.faults import Fault, Unclear


def _classes(metadata: Mapping[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a class as a number, and its name here."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    named = {name: it for name, it in features.items() if isinstance(it, dict) and it.get("_type") == "ClassLabel"}
    return {name: dict(enumerate(it["names"])) for name, it in named.items() if "names" in it}


def _retyped(kind: Any, change: Callable[[Any], Any]) -> Any:
    """With each plain type changed, however deep it is in lists and objects."""
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(_retyped(field.type, change)) for field in kind])
    if pyarrow.types.is_list(kind):
        return pyarrow.list_(_retyped(kind.value_type, change))
    if pyarrow.types.is_large_list(kind):
        return pyarrow.large_list(_retyped(kind.value_type, change))
    return change(kind)


def _as_in_python(kind: Any) -> Any:
    """Its floats are long, and its times have no nanoseconds."""
    if pyarrow.types.is_timestamp(kind) and kind.unit == "ns":
        return pyarrow.timestamp("us", kind.tz)
    nearest = {
        pyarrow.float32(): pyarrow.float64(),
        pyarrow.time64("ns"): pyarrow.time64("us"),
        pyarrow.duration("ns"): pyarrow.duration("us"),
    }
    return nearest.get(kind, kind)


def _cells(column: Any) -> list[Any]:
    # By way of text, or a short float's 0.1 would become 0.10000000149011612.
    spelt = _retyped(column.type, lambda kind: pyarrow.string() if kind == pyarrow.float32() else kind)
    try:
        return list(column.cast(spelt).cast(_retyped(column.type, _as_in_python), safe=False).to_pylist())
    except (pyarrow.ArrowException, ValueError, OverflowError, LookupError):
        return [Unclear(f"holds a {column.type} that Python cannot read; export the column as text")] * len(column)


def rows(stream: BinaryIO) -> Iterator[dict[str, Any]]:
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names, classes = file.schema_arrow.names, _classes(file.schema_arrow.metadata or {})
        for batch in file.iter_batches(1024, use_threads=False):
            for cells in zip(*map(_cells, batch.columns), strict=True):
                row = dict(zip(names, cells, strict=True))
                for column in classes.keys() & row.keys():
                    row[column] = classes[column].get(row[column])
                yield row
    except (pyarrow.ArrowException, OSError, ValueError):
        raise Fault("it is damaged or not Parquet; export or download it again") from None
