"""Finds the rows in a file that is read whole: YAML, or JSON that is one object."""

import json
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from lanes import canonical, limits
from lanes.cases import json_records
from lanes.cases.faults import Unreadable

IsRow = Callable[[dict[str, Any]], bool]


def one_object(text: TextIO) -> dict[str, Any] | None:
    """None for any other JSON, which can be read row by row."""
    start = text.read(limits.CASE_BYTES + 2).lstrip()
    if not start.startswith("{"):
        return None
    try:
        if start[canonical.STRICT.raw_decode(start)[1] :].strip():
            return None
    except (ValueError, RecursionError):
        pass  # it is longer than that, or the whole will show what is wrong
    text.seek(0)
    content = text.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        size = limits.DOCUMENT_BYTES // limits.MIB
        raise Unreadable(1, f"it is longer than the limit of {size} MiB for one JSON object; save it as JSON Lines")
    try:
        return dict(canonical.STRICT.decode(content))
    except (ValueError, RecursionError) as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else 1
        raise Unreadable(line, json_records.explain(error, "correct it").text) from None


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


def _with_defaults(test: Any, defaults: dict[str, Any]) -> Any:
    """promptfoo gives every test what `defaultTest` has, though a test may opt out of its assertions."""
    if not isinstance(test, dict):
        return test
    options = test.get("options")
    opts_out = isinstance(options, dict) and options.get("disableDefaultAsserts") is True
    for name, value in defaults.items():
        own = test.get(name)
        if name == "assert":
            test[name] = [*([] if opts_out else _as_list(value)), *_as_list(own)]
        elif isinstance(own, dict) and isinstance(value, dict):
            test[name] = value | own
        elif own is None:
            test[name] = value
    return test


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def rows(document: Any, is_row: IsRow, beside: list[str]) -> Iterator[Any]:
    """`is_row` says whether an object has a column that is known. What is left over is named in `beside`.

    Raises Unreadable.
    """
    if not isinstance(document, dict):
        yield from document if isinstance(document, list) else [document]
        return
    if found := _under_columns(document):
        yield from found
        return
    if document and all(name.isdigit() and isinstance(it, dict) for name, it in document.items()):  # orient="index"
        yield from document.values()
        return
    lists = {name: it for name, it in document.items() if isinstance(it, list) and it and isinstance(it[0], dict)}
    holders = [name for name, it in lists.items() if is_row(it[0])]
    if is_row(document) or not lists:
        first = next((it for name, it in document.items() if is_row({name: it})), None)
        is_one = isinstance(first, list) and first and isinstance(first[0], dict)  # its messages
        yield from [document] if is_one else _transposed(document) or [document]
    elif len(holders or lists) > 1:
        names = " and ".join(f'"{name}"' for name in holders or lists)
        raise Unreadable(1, f"the lists {names} could each be meant; save the one you mean as a file of its own")
    else:
        (name,) = holders or lists
        beside += [other for other, it in document.items() if it and other not in (name, "defaultTest")]
        if not isinstance(defaults := document.get("defaultTest") or {}, dict):
            raise Unreadable(1, '"defaultTest" is not written out, so its assertions would be lost; copy it in here')
        yield from (_with_defaults(row, defaults) for row in lists[name])
