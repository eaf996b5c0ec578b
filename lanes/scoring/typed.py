"""Parts a reply into its prose and what it typed: the last line, or the fields that a runtime sets itself."""

from collections.abc import Collection
from typing import NamedTuple

from lanes.grading.answer_line import answer_line, is_unknown
from lanes.types.reply import Reply


class Typed(NamedTuple):
    prose: str
    answer: str = ""
    declines: bool = False
    is_stated: bool = False
    """An answer or a last line says so, and not `refused` alone."""


def typed_in(reply: Reply, names: Collection[str] = ()) -> Typed:
    """`names` are those of the case, since one of them may be "Unknown"."""
    line = answer_line(reply.surface) if ":" in reply.surface else None
    answer = (reply.answer or "").strip() or (line.answer if line else "")
    if not answer:
        return Typed(reply.surface, declines=bool(reply.refused))
    prose = line.prose if line and line.answer == answer else reply.surface
    if is_unknown(answer) and answer.casefold() not in map(str.casefold, names):
        return Typed(prose, declines=True, is_stated=True)
    return Typed(prose, answer, bool(reply.refused), is_stated=True)
