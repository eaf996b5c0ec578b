"""A reply's `sources` and `citations`, from the objects that libraries and services give to the form that is stored.

The stored form is read as itself, since a reply passes through here in a worker, in the build, and from a report.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.returned import field, misshapen

_TEXTS = (
    *("text", "page_content", "pageContent", "content", "snippet"),
    *("passage", "chunk", "chunk_text", "excerpt", "body", "document"),
)
_IDS = (
    *("id", "id_", "node_id", "doc_id", "docId", "document_id", "documentId"),
    *("source_id", "sourceId", "segment_id", "file_id"),
)
_FILES = ("source", "file_path", "filepath", "filePath", "path", "file_name", "filename", "fileName", "file")
_ADDRESSES = ("url", "uri", "link", "source_url", "doc_uri")
_TITLES = ("document_name", "title", "document_title", "name")
_NAMES = (*_IDS, *_FILES, *_ADDRESSES, *_TITLES, "chunk_id", "names")
"""The first that is the same in every run becomes the id."""
_PARTS = (
    *("node", "kwargs", "document", "doc", "payload", "_source", "text_resource", "content", "source"),
    *("metadata", "meta", "extra_info", "url_citation"),
    *("relationships", "1"),  # the document that a LlamaIndex node was cut from
    *("location", "s3Location", "webLocation", "confluenceLocation", "sharePointLocation", "salesforceLocation"),
)
"""The objects inside a source that may hold its text or its names."""
_DEEPEST = 3

_GENERATED = r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
"""A UUID, or a digest, which may cover a path."""
_GENERATED_BY_VERCEL = r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{16}"
_PROSE = r"(?:[^\W\d_]\S*+\s++(?:[\W\d_]\S*+\s++)*){3}[^\W\d_]|[^\x00-\x7f]{12}"
"""Four words, or a run of a script that has no spaces."""

_REMEDIES = {
    "sources": 'give a list of texts, or of objects like {"id": ..., "text": ...}; '
    'a path in `reply` can pick the fields, like "docs[].{id: key, text: words}"',
    "citations": "give a list of ids, or of objects with an `id` or a `url`",
}


class Folders(NamedTuple):
    """Those that differ between checkouts. Without a root, paths stay as they are."""

    root: str = ""
    documents: str = ""

    def relative(self, name: str) -> str:
        """From the root, if it is a path in one of them."""
        path = name.removeprefix("file://")
        if "\n" in path or not any(folder and path.startswith(f"{folder}/") for folder in self):
            return name
        return os.path.relpath(path, self.root)

    def portable(self, name: str) -> str:
        """A file that lies elsewhere keeps only its own name."""
        name = self.relative(name)
        is_elsewhere = self.root and name.startswith(("/", "file:///")) and os.path.splitext(name)[1]
        return os.path.basename(name) if is_elsewhere else name


class _Source(NamedTuple):
    text: str
    names: dict[str, str | None]
    """Each as it was given, and as it is stored. None for one that changes when an index is built again."""


def _is_object(value: object) -> bool:
    return hasattr(value, "_fields") or not (value is None or isinstance(value, (str, bytes, int, float, list, tuple)))


def _get(holder: object, key: str) -> Any:
    try:
        return field(holder, key)
    except Exception:  # a property may raise, as `text` does on a LlamaIndex NodeWithScore around a Document
        return None


def _holders(item: object) -> list[object]:
    """The item and its parts, outermost first."""
    found, level = [item], [item]
    for _ in range(_DEEPEST):
        level = [part for holder in level for key in _PARTS if _is_object(part := _get(holder, key))]
        found += level
    return found


def _name(value: Any) -> str:
    """Empty for what is no name."""
    is_name = isinstance(value, (str, os.PathLike)) or type(value).__name__.lower().endswith(("uuid", "url"))
    is_count = hasattr(value, "__index__") and not (isinstance(value, bool) or hasattr(value, "__len__"))
    return str(value) if (is_name or is_count) and str(value).strip() else ""


def _stable(key: str, name: str, folders: Folders) -> str | None:
    if key in (*_IDS, "chunk_id") and re.search(_GENERATED, name):
        return None
    if key == "sourceId" and re.fullmatch(_GENERATED_BY_VERCEL, name):
        return None
    if key in (*_IDS, *_FILES):
        return folders.portable(name)
    return name if key == "names" else folders.relative(name)


def _names(holders: Sequence[object], folders: Folders) -> dict[str, str | None]:
    names: dict[str, str | None] = {}
    if isinstance(_get(holders[0], "text"), str) and (id := _name(_get(holders[0], "id"))):
        names[id] = id
    for key in _NAMES:
        for value in (_get(holder, key) for holder in holders):
            for name in map(_name, value if key == "names" and isinstance(value, (list, tuple)) else [value]):
                is_position = key == "chunk_id" and name.isdigit() and names
                if name and not is_position:
                    names.setdefault(name, _stable(key, name, folders))
    return names


def _text(value: object) -> str | None:
    if not isinstance(value, (list, tuple)):
        return value if isinstance(value, str) else None
    parts = [part if isinstance(part, str) else _get(part, "text") for part in value]
    return "\n".join(parts) if all(isinstance(part, str) for part in parts) else None


def _keys(value: object) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value)
    declared = (key for holder in ("__dict__", "__slots__", "_fields") for key in getattr(value, holder, ()))
    return [key for key in declared if not key.startswith("_")]


def _prose_in(value: object, path: str = "", depth: int = _DEEPEST) -> Iterator[str]:
    """The fields that read like a passage, and are no name."""
    if isinstance(value, str):
        if re.search(_PROSE, value[:500]):
            yield path
    elif depth and isinstance(value, (list, tuple)) and not _is_object(value):
        for item in value:
            yield from _prose_in(item, path, depth - 1)
    elif depth:
        for key in _keys(value):
            inner = _get(value, key)
            if not (key in _NAMES and _name(inner)) and key != "names":
                yield from _prose_in(inner, f"{path}.{key}" if path else str(key), depth - 1)


def _is_scored(value: object) -> bool:
    """A pair of a source and its score."""
    if not isinstance(value, (list, tuple)) or _is_object(value) or len(value) != 2:
        return False
    return hasattr(value[1], "__float__") and not isinstance(value[1], bool)


def _items(value: Any) -> Sequence[Any]:
    if _is_object(value) or not isinstance(value, (list, tuple)):
        return [value]
    is_one_pair = isinstance(value, tuple) and _is_scored(value) and _is_object(value[0])
    return [value] if is_one_pair else value


def _bare(item: Any) -> Any:
    item = item[0] if _is_scored(item) else item
    return {"path": item} if isinstance(item, os.PathLike) else item


def _wrong(name: str, number: int, item: object, problem: str) -> Failed:
    return misshapen(f'item {number} of "{name}" {problem}; {_REMEDIES[name]}', item)


def _source(number: int, given: object, folders: Folders) -> _Source:
    item = _bare(given)
    if isinstance(item, str):
        return _Source(folders.relative(item), {})
    if not _is_object(item):
        raise _wrong("sources", number, given, "is not a text, an object, or a pair of one and its score")
    holders = _holders(item)
    names = _names(holders, folders)
    found = [(key, value) for holder in holders for key in _TEXTS if (value := _get(holder, key)) is not None]
    if texts := [text for _, value in found if (text := _text(value)) is not None]:
        return _Source(next(filter(None, texts), ""), names)
    if key := next((key for key, value in found if not (key in _PARTS and _is_object(value))), None):
        raise _wrong("sources", number, given, f'has a "{key}" that is not text')
    if path := next(_prose_in(item), None):
        raise _wrong("sources", number, given, f'may have its text in "{path[:80]}", which lanes does not read')
    if not names:
        raise _wrong("sources", number, given, "has no text, and no id, file, URL or title")
    return _Source("", names)


def _citation(number: int, given: object, folders: Folders) -> dict[str, str | None]:
    """The names by which it cites."""
    if name := _name(given):
        return {name: folders.relative(name)}
    item = _bare(given)
    if _is_object(item) and (names := _names(_holders(item), folders)):
        return names
    raise _wrong("citations", number, given, "names no source")


def _kept_names(source: _Source, surface: str) -> list[str]:
    """One that the reply's own words use stays as it is. So does the only thing that is known of a source."""
    names = [*filter(None, source.names.values()), *(name for name in source.names if name in surface)]
    return list(dict.fromkeys(names)) or ([] if source.text else list(source.names))


def _cited(citation: Mapping[str, str | None], sources: Sequence[_Source], kept: Sequence[list[str]]) -> str:
    """A cited source that has no lasting name is given one in `kept`, by its position."""
    for name in citation:
        for number, (source, names) in enumerate(zip(sources, kept, strict=True), 1):
            if name in source.names:
                if not names:
                    names.append(f"source-{number}")
                return source.names[name] or names[0]
    return next(filter(None, citation.values()), next(iter(citation)))


def _stored(text: str, names: Sequence[str]) -> object:
    if not names:
        return text
    return {"id": names[0], "text": text, **({"names": names[1:]} if names[1:] else {})}


def with_stored_sources(reply: dict[str, Any], folders: Folders) -> dict[str, Any]:
    """The reply, with its `sources` and `citations` as they are stored. Raises Failed."""
    given, citations = reply.get("sources"), reply.get("citations")
    if given is None and citations is None:
        return reply
    items = () if given is None else _items(given)
    sources = [_source(number, item, folders) for number, item in enumerate(items, 1)]
    kept = [_kept_names(source, str(reply.get("surface"))) for source in sources]
    stored = dict(reply)
    if citations is not None:
        read = (_citation(number, item, folders) for number, item in enumerate(_items(citations), 1))
        stored["citations"] = [_cited(citation, sources, kept) for citation in read]
    if given is not None:
        stored["sources"] = [_stored(source.text, names) for source, names in zip(sources, kept, strict=True)]
    return stored
