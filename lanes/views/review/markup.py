"""A text as a tree that the page builds node by node, with its Markdown read and some of its words marked."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from lanes.views.marking import Span

Node = str | list[Any]
"""A text, or a tag with its class and then its children."""
Marks = Callable[[str], Sequence[tuple[str, Sequence[Span]]]]
"""From a text as it reads, to each class with the spans that get it. A later class wins."""

_LONGEST = 100_000


class _Reader(MarkdownIt):
    """An address stays as it was written, since it is shown and never followed."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


@cache
def _reader() -> MarkdownIt:
    return _Reader("js-default").disable(["reference", "entity", "autolink", "code"])


def _node(node: SyntaxTreeNode) -> Iterator[Node]:
    children = [it for child in node.children for it in _node(child)]
    match node.type:
        case "text" | "text_special":
            yield node.content
        case "softbreak" | "hardbreak":
            yield "\n"
        case "code_inline":
            yield ["code", "", node.content]
        case "fence":
            yield ["pre", "", ["small", "", f"{node.info}\n".lstrip()], node.content]
        case "link" | "image":
            address = " ".join(str(it) for name, it in node.attrs.items() if name != "alt")
            yield from (["u", "", *children], ["small", "address", f" ({address})"])
        case "list_item":
            yield [
                "li",
                "",
                ["span", "bullet", f"{node.info}{node.markup} " if node.info else "• "],
                ["div", "", *children],
            ]
        case "root" | "inline":
            yield from children
        case "heading":
            yield ["p", "title", *children, "\n"]
        case _:
            yield [node.tag, "", *children, *(["\n"] if node.tag in ("p", "td", "th") else [])]


def _texts(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        yield from [node] if isinstance(node, str) else _texts(node[2:])


def _read(text: str) -> list[Node]:
    """As it is, if reading it would hide any of it, as the extra cells of a table's row would be."""
    nodes = list(_node(SyntaxTreeNode(_reader().parse(text)))) if len(text) <= _LONGEST else []
    is_whole = sum(map(str.isalnum, "".join(_texts(nodes)))) >= sum(map(str.isalnum, text))
    return nodes if nodes and is_whole else [["p", "", text]]


def _marked(nodes: Sequence[Node], classes: Iterator[str]) -> Iterator[Node]:
    for node in nodes:
        if not isinstance(node, str):
            yield [*node[:2], *_marked(node[2:], classes)]
            continue
        own = [name for _, name in zip(node, classes, strict=False)]
        edges = [0, *(at for at in range(1, len(own)) if own[at] != own[at - 1]), len(own)] if own else []
        for start, end in pairwise(edges):
            yield ["mark", own[start], node[start:end]] if own[start] and node[start:end].strip() else node[start:end]


def tree(text: str, marks: Marks = lambda text: (), *, is_markdown: bool = True) -> list[Node]:
    nodes: list[Node] = _read(text) if is_markdown else [["p", "", text]]
    reads = "".join(_texts(nodes))
    classes = [""] * len(reads)
    for name, spans in marks(reads[:_LONGEST]):
        for start, end in spans:
            classes[start:end] = [name] * (end - start)
    return list(_marked(nodes, iter(classes))) if any(classes) else nodes
