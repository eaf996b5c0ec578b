"""The pages of the manual, and the blocks and commands that they show."""

import re
from typing import NamedTuple

from driver import REPOSITORY

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (REPOSITORY / "docs").glob("*.md"))]
_FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


class Block(NamedTuple):
    language: str
    text: str
    before: str
    """The paragraph that leads to it, on one line."""
    after: str


def text_of(page):
    return (REPOSITORY / page).read_text()


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def blocks_of(page):
    text = text_of(page)
    for found in _FENCED.finditer(text):
        before = text[: found.start()].rstrip().rpartition("\n\n")[2]
        after = text[found.end() :].lstrip().partition("\n\n")[0]
        yield Block(found[1], found[2], " ".join(before.split()), " ".join(after.split()))


def shown(page, words):
    """The text of the one block that holds these words."""
    (text,) = (block.text for block in blocks_of(page) if words in block.text)
    return text


def spans_of(page):
    """What stands between backticks in its sentences and tables."""
    return [" ".join(span.split()) for _, span in re.findall(r"(?s)(``?)(.+?)\1", prose_of(page))]
