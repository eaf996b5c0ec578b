"""What a contract says of how a lane of questions or of documents is graded."""

from collections.abc import Container, Sequence
from typing import NamedTuple


class Settings(NamedTuple):
    english: bool = True
    support: bool = False
    grounds: Sequence[str] = ()
    rubric: str = ""
    ungated: Sequence[str] = ()
    """The metrics that fail no case."""
    files: Container[str] = ()
    """The names by which a reply may cite a lane's documents, whatever its sources are called."""
