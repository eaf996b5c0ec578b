"""Reads what a cell holds: a text, a switch, a list or, by a lane's schema, the field of a case."""

import ast
import datetime
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from lanes import canonical, limits
from lanes.cases import json_records
from lanes.cases.faults import HALF_CHARACTER, TOO_DEEP, Fault, Unclear
from lanes.system.text import clip
from lanes.types.lane import COMMAS_ARE_TEXT, ONE_OR_MANY

_TOKEN = re.compile(
    r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|,\s*dtype=[^()]*+\)|[A-Za-z_][\w.]*+\(?|[-+\d][-+\w.]*+|\S"""
)
_WORDS = {"None": None, "nan": None, "True": True, "False": False, "np.True_": True, "np.False_": False}
_CLOSING = {"[": "]", "{": "}"}


def _frame_items(tokens: Iterator[str], closing: str, depth: int) -> Iterator[Any]:
    """An array has spaces where a list has commas. Both at once is a typing slip."""
    gaps, token = set(), next(tokens)
    while token != closing:
        item = _frame_value(token, tokens, depth)
        if closing == "}":
            if next(tokens) != ":" or not isinstance(item, str):
                raise ValueError("a key is not a text, or has no colon")
            item = item, _frame_value(next(tokens), tokens, depth)
        yield item
        if (token := next(tokens)) != closing:
            gaps.add(token == ",")
            token = next(tokens) if token == "," else token
    if len(gaps) > 1:
        raise ValueError("a comma is missing")


def _frame_value(token: str, tokens: Iterator[str], depth: int) -> Any:
    if depth > limits.NESTING:
        raise ValueError("it is nested too deep")
    if token[0] in "'\"" and len(token) > 1:
        if "\\" not in token:
            return token[1:-1]
        with warnings.catch_warnings(action="error"):  # an unknown escape
            return ast.literal_eval(token)
    if token in _CLOSING:
        return (list if token == "[" else dict)(_frame_items(tokens, _CLOSING[token], depth + 1))
    if re.fullmatch(r"(array|np\.\w+)\(", token):
        inner = _frame_value(next(tokens), tokens, depth + 1)
        if not next(tokens).endswith(")"):
            raise ValueError("a bracket is not closed")
        return inner
    return _WORDS[token] if token in _WORDS else int(token) if token.lstrip("-").isdigit() else float(token)


def from_data_frame(cell: str) -> Any:
    """A list or a dictionary as a data frame writes it into a cell: in Python's spelling, or NumPy's.

    Raises ValueError, also for a long array that NumPy has shortened with "...".
    """
    tokens = iter(_TOKEN.findall(cell))
    try:
        value = _frame_value(next(tokens), tokens, 0)
    except (StopIteration, RuntimeError, SyntaxError, Warning):
        raise ValueError("it ends too soon") from None
    if next(tokens, None):
        raise ValueError("there is more after its end")
    return value


FLOAT_ID = re.compile(r"\s*(0|[1-9][0-9]*)\.0\s*")
"""How a data frame writes a whole number."""

SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WHOLE = re.compile(r"([+-]?[0-9]{1,18})(?:[.,]0+)?")
_TOLERANCE = re.compile(r"(?:±|\+/?-)?\s*+(?P<number>([0-9]*+[.,])?[0-9]++([Ee][+-]?[0-9]{1,2})?)\s*+(?P<share>%?)")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_MAYBE_SEVERAL = re.compile(r";|(?<![0-9]),(?!.*[.?!。]$)|,(?![0-9])(?!.*[.?!。]$)")


def text(value: Any) -> str:
    """A cell, or a single value of JSON or Parquet, as a sheet would show it. Raises Fault."""
    if type(value) is str:
        if not value.isascii() and _SURROGATE.search(value):
            raise Fault(HALF_CHARACTER.text.removeprefix("it "))
        return value
    if isinstance(value, Unclear):
        raise Fault(value)
    if value is None or value != value:  # a data frame has NaN for a gap
        return ""
    if isinstance(value, (int, float)):
        return json.dumps(value).removesuffix(".0")
    if isinstance(value, datetime.datetime) and not value.tzinfo and value.time() == datetime.time():
        return str(value.date())  # a data frame has no type for a day
    if isinstance(value, (Decimal, datetime.date, datetime.time)):
        return str(value)
    raise Fault("holds more than one value; make it text in quotes")


def switch(cell: str) -> bool | None:
    """None for a blank. Raises Fault."""
    word = cell.strip().lower().removesuffix(".0")
    if word and word not in SWITCHES:
        raise Fault(f'is "{clip(cell.strip(), 40)}"; write true or false')
    return SWITCHES.get(word)


def _structure(cell: str) -> Any:
    try:
        return canonical.loads_strict(cell)
    except ValueError as error:
        with suppress(ValueError):  # a list of texts, as a data frame writes it
            items = from_data_frame(cell) if cell.startswith("['") else None
            if items and all(type(item) is str for item in items) and repr(items) == cell:
                return items
        raise Fault(f"begins with {cell[0]}, and {json_records.explain(error)}") from None


def split(cell: str, mark: str) -> list[str]:
    return [item.strip() for item in cell.split(mark) if item.strip()]


def items(cell: str, *, commas_are_text: bool = False) -> list[Any]:
    """A list: as JSON, or split at "|", or else at line breaks. Raises Fault."""
    cell = cell.strip()
    if cell.startswith("["):
        return list(_structure(cell))
    found = split(cell, "|" if "|" in cell else "\n")
    if len(found) == 1 and not commas_are_text and _MAYBE_SEVERAL.search(cell):
        raise Fault(f'is "{clip(cell, 60)}", which may be one item or several; put | between items, or write ["..."]')
    return found


def tolerance(cell: str) -> str:
    """With a decimal point and no exponent. What is no number is left for the schema to refuse. Raises Fault."""
    if not (found := _TOLERANCE.fullmatch(cell)):
        return cell
    number = found["number"].replace(",", ".")
    if _MAYBE_THOUSANDS.fullmatch(found["number"]):
        raise Fault(
            f'is "{cell}", which may be {number.replace(".", "")} or {Decimal(number).normalize():f}; write one'
        )
    if found["number"] == number and "e" not in number.lower():  # a case's digest holds it as it was written
        return cell[found.start("number") :]
    return f"{Decimal(number):f}{found['share']}"


def _value(name: str, cell: str, schema: Mapping[str, Any] | None) -> Any:
    bare = cell.strip()
    if schema is None:
        try:
            return _structure(bare) if bare.startswith(("[", "{")) else cell
        except Fault:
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


def _fields(cells: Mapping[str, str], schema: Mapping[str, Any], within: str = "") -> dict[str, Any]:
    known, found = schema.get("properties", {}), {}
    parts: dict[str, dict[str, str]] = {}
    for name, cell in cells.items():
        whole, dot, part = name.partition(".")
        if dot and known.get(whole, {}).get("type") == "object":
            parts.setdefault(whole, {})[part] = cell
        elif cell.strip() or (name in schema.get("required", ()) and known.get(name, {}).get("type") != "object"):
            try:
                found[name] = _value(name, cell, known.get(name))
            except Fault as fault:
                raise fault.in_column(within + name) from None
    for whole, inner in parts.items():
        if whole not in found:
            found[whole] = _fields(inner, known[whole], f"{within}{whole}.")
        elif "".join(inner.values()).strip():
            raise Fault(f'"{within}{whole}" is given both whole and in parts; keep one')
    return found


def case_of(cells: Mapping[str, str], schema: Mapping[str, Any]) -> dict[str, Any] | Fault:
    """The case that a JSON file would hold. A blank cell of an optional column is no field at all."""
    try:
        case = _fields(cells, schema)
    except Fault as fault:
        return fault
    except RecursionError:
        return TOO_DEEP
    case["id"] = case["id"].strip()
    return case
