"""Reads YAML as plain data. Numbers, dates and words like "no" stay text, and no tag makes an object."""

from collections.abc import Iterator
from typing import Any, TextIO

import yaml

from lanes import limits
from lanes.cases.faults import TOO_DEEP, Document, Fault, Record
from lanes.system.text import clip

_WORDS = {"": None, "~": None, "null": None, "Null": None, "NULL": None}
_WORDS |= {spell(str(value)): value for value in (True, False) for spell in (str, str.lower, str.upper)}  # type: ignore[misc]
_TAGS = (None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "seq", "map")))
_NODE_WEIGHT = 8
_LIMIT = f"{limits.YAML_BYTES // limits.MIB} MiB"


class _Mapping(dict[str, Any]):
    """A mapping, and the line on which it begins."""

    line = 0


class _Builder:
    """Works from the parser's events, so that it stops before a file can fill the stack or the memory."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events, self._weight = events, 0
        self._anchors: dict[str, tuple[Any, int]] = {}

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _mapping(self, line: int, depth: int) -> _Mapping:
        own, merged = _Mapping(), {}
        for event in self._until(yaml.MappingEndEvent):
            at, key = event.start_mark.line + 1, getattr(event, "value", None)
            if key is None:
                raise Fault("a key is not a text; put it in quotes", at)
            if key in own:
                raise Fault(f'"{clip(key, 60)}" is given twice; keep one', at)
            value = self.value(next(self._events), depth + 1)
            bases = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(base, dict) for base in bases):
                merged = {name: it for base in reversed(bases) for name, it in base.items()}
            else:
                own[key] = value
        own.update({name: it for name, it in merged.items() if name not in own})
        own.line = line
        return own

    def value(self, event: Any, depth: int = 0) -> Any:
        line, before = event.start_mark.line + 1, self._weight
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Fault(f"*{clip(str(event.anchor), 60)} names no anchor above it; correct it, or quote it", line)
            value, weight = self._anchors[event.anchor]
            self._weight += weight
            if self._weight > 8 * limits.YAML_BYTES:
                raise Fault(f"its aliases make it many times the limit of {_LIMIT}; write fewer", line)
            return value
        if event.tag not in _TAGS:
            raise Fault(f"the tag {clip(event.tag, 60)} is not read; remove it, or put the text in quotes", line)
        if depth > limits.NESTING:
            raise Fault(TOO_DEEP.text, line)
        self._weight += _NODE_WEIGHT
        if isinstance(event, yaml.ScalarEvent):
            self._weight += len(event.value)
            value = event.value if event.style or event.tag else _WORDS.get(event.value, event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, depth + 1) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(line, depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._weight - before
        return value


def records(text: TextIO) -> Iterator[Record]:
    """The items of each document that is a list, and each other document whole."""
    content = text.read(limits.YAML_BYTES + 1)
    if len(content) > limits.YAML_BYTES:
        raise Fault(f"it is longer than the limit of {_LIMIT} for YAML; save it as JSON Lines", 1)
    events = yaml.parse(content, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    builder = _Builder(events)
    try:
        found = [builder.value(next(events)) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or clip(str(error), 80)
        remedy = "correct it; a text that holds a colon, or begins with a sign, needs quotes"
        raise Fault(f"it is not YAML ({problem}); {remedy}", mark.line + 1 if mark else 1) from None
    for document in found:
        if isinstance(document, list):
            yield from ((getattr(item, "line", 1), item) for item in document)
        elif document is not None:
            yield (document.line, Document(document)) if isinstance(document, _Mapping) else (1, document)
