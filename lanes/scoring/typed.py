"""Parts a reply into its prose and what it typed: the last line, or the fields that a runtime sets itself."""

from collections.abc import Collection
from typing import NamedTuple

from lanes.text.answer_line import is_unknown, parted
from lanes.text.markup import readable
from lanes.types.reply import Reply


class Typed(NamedTuple):
    prose: str
    answer: str = ""
    declines: bool = False
    is_stated: bool = False
    """An answer or a last line says so, and not `refused` alone."""


def typed_in(reply: Reply, names: Collection[str] = ()) -> Typed:
    """`names` are those of the case, since one of them may be "Unknown"."""
    if not reply.answer and ":" not in reply.surface and "&" not in reply.surface:  # not even an escaped colon
        return Typed(reply.surface, declines=bool(reply.refused))
    typed = readable(reply.answer, with_struck=True).strip() if reply.answer else ""
    prose, answer = parted(readable(reply.surface, with_struck=True), typed)
    if not answer:
        return Typed(reply.surface, declines=bool(reply.refused))
    if is_unknown(answer) and answer.casefold() not in map(str.casefold, names):
        return Typed(prose, declines=True, is_stated=True)
    return Typed(prose, answer, bool(reply.refused), is_stated=True)
