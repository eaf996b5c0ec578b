"""Reads a list or a dictionary as a data frame writes it into a cell: Python's spelling, and NumPy's."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

from lanes import limits

_TOKEN = re.compile(
    r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|,\s*dtype=[^()]*+\)|[A-Za-z_][\w.]*+\(?|[-+\d][-+\w.]*+|\S"""
)
_WORDS = {"None": None, "nan": None, "True": True, "False": False, "np.True_": True, "np.False_": False}
_CLOSING = {"[": "]", "{": "}"}


def _items(tokens: Iterator[str], closing: str, depth: int) -> Iterator[Any]:
    """An array has spaces where a list has commas. Both at once is a typing slip."""
    gaps, token = set(), next(tokens)
    while token != closing:
        item = _value(token, tokens, depth)
        if closing == "}":
            if next(tokens) != ":" or not isinstance(item, str):
                raise ValueError("a key is not a text, or has no colon")
            item = item, _value(next(tokens), tokens, depth)
        yield item
        if (token := next(tokens)) != closing:
            gaps.add(token == ",")
            token = next(tokens) if token == "," else token
    if len(gaps) > 1:
        raise ValueError("a comma is missing")


def _value(token: str, tokens: Iterator[str], depth: int) -> Any:
    if depth > limits.NESTING:
        raise ValueError("it is nested too deep")
    if token[0] in "'\"" and len(token) > 1:
        if "\\" not in token:
            return token[1:-1]
        with warnings.catch_warnings(action="error"):  # an unknown escape
            return ast.literal_eval(token)
    if token in _CLOSING:
        return (list if token == "[" else dict)(_items(tokens, _CLOSING[token], depth + 1))
    if re.fullmatch(r"(array|np\.\w+)\(", token):
        inner = _value(next(tokens), tokens, depth + 1)
        if not next(tokens).endswith(")"):
            raise ValueError("a bracket is not closed")
        return inner
    return _WORDS[token] if token in _WORDS else int(token) if token.lstrip("-").isdigit() else float(token)


def parse(text: str) -> Any:
    """Raises ValueError, also for a long array that NumPy has shortened with "..."."""
    tokens = iter(_TOKEN.findall(text))
    try:
        value = _value(next(tokens), tokens, 0)
    except (StopIteration, RuntimeError, SyntaxError, Warning):
        raise ValueError("it ends too soon") from None
    if next(tokens, None):
        raise ValueError("there is more after its end")
    return value
