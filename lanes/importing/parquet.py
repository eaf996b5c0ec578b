"""Reads Parquet in batches, with each value as its writer would show it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import pyarrow
import pyarrow.parquet

from lanes.errors import LanesError


def _classes(metadata: Mapping[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a class as a number, and its name here."""
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    named = {name: it for name, it in features.items() if isinstance(it, dict) and it.get("_type") == "ClassLabel"}
    return {name: dict(enumerate(it["names"])) for name, it in named.items() if "names" in it}


def _widened(column: Any) -> Any:
    """By way of text, or a short float's 0.1 would become 0.10000000149011612."""
    if column.type == pyarrow.float32():
        return column.cast(pyarrow.string()).cast(pyarrow.float64())
    if column.type == pyarrow.list_(pyarrow.float32()):
        return column.cast(pyarrow.list_(pyarrow.string())).cast(pyarrow.list_(pyarrow.float64()))
    return column


def rows(stream: BinaryIO, name: str) -> Iterator[dict[str, Any]]:
    """Raises LanesError."""
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        classes = _classes(file.schema_arrow.metadata or {})
        for batch in file.iter_batches(1024, use_threads=False):
            for row in pyarrow.record_batch(list(map(_widened, batch.columns)), batch.schema.names).to_pylist():
                for column in classes.keys() & row.keys():
                    row[column] = classes[column].get(row[column])
                yield row
    except (pyarrow.ArrowException, OSError, ValueError):
        raise LanesError(f"{name}: it is damaged or not Parquet; export or download it again") from None
