"""Reads the records of a case file, in a stream, with the line that each came from."""

from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, NamedTuple

from lanes import canonical, limits


class Fault(NamedTuple):
    """A record that cannot be read. The text says what is wrong and what to do."""

    text: str


Record = tuple[int, Any]
"""A line number, and a JSON value or a Fault."""

TOO_DEEP = Fault(f"it is nested more than {limits.NESTING} deep; flatten it")
TOO_LONG = Fault(f"it is longer than the limit of {limits.CASE_BYTES // limits.MIB} MiB for a case; shorten it")


def _json_lines(stream: BinaryIO) -> Iterator[Record]:
    import jsonlines

    number = 0

    def lines() -> Iterator[bytes]:
        nonlocal number
        while line := stream.readline(limits.CASE_BYTES + 2):
            number += 1
            if len(line) > limits.CASE_BYTES + 1:
                raise OverflowError
            if not line.isspace():
                yield line

    # Without `loads=`, jsonlines would let the last of two equal keys win, and pick its parser by what is installed.
    reader = jsonlines.Reader(lines(), loads=canonical.loads_strict)  # type: ignore[arg-type]
    value: Any
    while True:
        try:
            value = reader.read(allow_none=True)
        except EOFError:
            return
        except OverflowError:  # the line may never end, so nothing after it is read
            yield number, TOO_LONG
            return
        except RecursionError:
            value = TOO_DEEP
        except jsonlines.InvalidLineError as error:
            value = _explain(error.__cause__)
        yield number, value


def _explain(cause: BaseException | None) -> Fault:
    if isinstance(cause, UnicodeDecodeError):
        return Fault("it is not UTF-8; save the file as UTF-8")
    if hasattr(cause, "colno") and hasattr(cause, "msg"):
        return Fault(f"it is not JSON ({cause.msg}: column {cause.colno}); write one JSON object on each line")  # type: ignore[union-attr]
    return Fault(str(cause))


def records(stream: BinaryIO, ending: str, schema: Mapping[str, Any]) -> Iterator[Record]:
    """`ending` is the file's suffix, and `schema` is that of one case."""
    return _json_lines(stream)
