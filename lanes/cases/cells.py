"""Turns a sheet's row into the case that a JSON file would hold. The lane's schema says what each cell is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lanes import canonical
from lanes.cases import frames, json_records
from lanes.cases.faults import Fault
from lanes.system.text import clip
from lanes.types.lane import COMMAS_ARE_TEXT, ONE_OR_MANY

Schema = Mapping[str, Any]

FLOAT_ID = re.compile(r"\s*(0|[1-9][0-9]*)\.0\s*")
"""How a data frame writes a whole number."""

SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WHOLE = re.compile(r"([+-]?[0-9]{1,18})(?:[.,]0+)?")
_TOLERANCE = re.compile(r"(?:±|\+/?-)?\s*+(?P<number>([0-9]*+[.,])?[0-9]++([Ee][+-]?[0-9]{1,2})?)\s*+(?P<share>%?)")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_MAYBE_SEVERAL = re.compile(r";|(?<![0-9]),(?!.*[.?!。]$)|,(?![0-9])(?!.*[.?!。]$)")


class BadCell(Exception):
    """Its text goes after the column's name."""


def _structure(cell: str) -> Any:
    try:
        return canonical.loads_strict(cell)
    except ValueError as error:
        with suppress(ValueError):  # a list of texts, as a data frame writes it
            items = frames.parse(cell) if cell.startswith("['") else None
            if items and all(type(item) is str for item in items) and repr(items) == cell:
                return items
        raise BadCell(f"begins with {cell[0]}, and {json_records.explain(error, 'correct it').text}") from None


def split(cell: str, mark: str) -> list[str]:
    return [item.strip() for item in cell.split(mark) if item.strip()]


def items(cell: str, *, commas_are_text: bool = False) -> list[Any]:
    """A list: as JSON, or split at "|", or else at line breaks. Raises BadCell."""
    cell = cell.strip()
    if cell.startswith("["):
        return list(_structure(cell))
    found = split(cell, "|" if "|" in cell else "\n")
    if len(found) == 1 and not commas_are_text and _MAYBE_SEVERAL.search(cell):
        raise BadCell(f'is "{clip(cell, 60)}", which may be one item or several; put | between items, or write ["..."]')
    return found


def tolerance(cell: str) -> str:
    """With a decimal point and no exponent. What is no number is left for the schema to refuse. Raises BadCell."""
    if not (found := _TOLERANCE.fullmatch(cell)):
        return cell
    number = found["number"].replace(",", ".")
    if _MAYBE_THOUSANDS.fullmatch(found["number"]):
        raise BadCell(
            f'is "{cell}", which may be {number.replace(".", "")} or {Decimal(number).normalize():f}; write one'
        )
    if found["number"] == number and "e" not in number.lower():  # a case's digest holds it as it was written
        return cell[found.start("number") :]
    return f"{Decimal(number):f}{found['share']}"


def _value(name: str, cell: str, schema: Schema | None) -> Any:
    bare = cell.strip()
    if schema is None:
        try:
            return _structure(bare) if bare.startswith(("[", "{")) else cell
        except BadCell:
            return cell
    if ONE_OR_MANY in schema:  # "[1] The fee is ..." is one passage
        return items(bare) if re.match(r"""\[\s*["'{]""", bare) else cell
    match schema.get("type"):
        case ["array", "boolean"]:
            return SWITCHES[bare.lower()] if bare.lower() in SWITCHES else items(bare)
        case "boolean" if bare.lower() in SWITCHES:
            return SWITCHES[bare.lower()]
        case "array":
            return items(bare, commas_are_text=COMMAS_ARE_TEXT in schema)
        case "object" if bare.startswith("{"):
            return _structure(bare)
        case "integer" if whole := _WHOLE.fullmatch(bare):
            return int(whole[1])
        case ["number", "string"] if name == "tolerance":
            return tolerance(bare)
        case "string":
            return cell
    return bare


def _fields(cells: Mapping[str, str], schema: Schema, within: str = "") -> dict[str, Any]:
    known, found = schema.get("properties", {}), {}
    parts: dict[str, dict[str, str]] = {}
    for name, cell in cells.items():
        whole, dot, part = name.partition(".")
        if dot and known.get(whole, {}).get("type") == "object":
            parts.setdefault(whole, {})[part] = cell
        elif cell.strip() or (name in schema.get("required", ()) and known.get(name, {}).get("type") != "object"):
            try:
                found[name] = _value(name, cell, known.get(name))
            except BadCell as bad:
                raise BadCell(f'"{within}{name}" {bad}') from None
    for whole, inner in parts.items():
        if whole not in found:
            found[whole] = _fields(inner, known[whole], f"{within}{whole}.")
        elif "".join(inner.values()).strip():
            raise BadCell(f'"{within}{whole}" is given both whole and in parts; keep one')
    return found


def case_of(cells: Mapping[str, str], schema: Schema) -> dict[str, Any] | Fault:
    """A blank cell of an optional column is no field at all."""
    try:
        case = _fields(cells, schema)
    except BadCell as bad:
        return Fault(str(bad))
    except RecursionError as error:
        return json_records.explain(error, "")
    case["id"] = case["id"].strip()
    return case
