"""How a file names the right one of the choices: by its text, its letter or its place."""

from collections.abc import Iterable, Sequence

from lanes.grading.choices import LETTERS, spelling, unlettered

WAYS = ("text", "letter", "index0", "index1")
_LETTERS = list(LETTERS)
_SYNONYMS = {"true": "yes", "false": "no"}


class Undecided(Exception):
    """Its text names the flags."""


class Labelled(list[str]):
    """Choices that the file gives labels of its own, which need not be A, B and C in order."""

    def __init__(self, texts: Iterable[str], labels: Iterable[str]) -> None:
        super().__init__(texts)
        self.labels = [label.upper() for label in labels]


def place(way: str, answer: str, choices: Sequence[str]) -> int | None:
    """Which choice the answer names, when it is read in this way."""
    if way == "text":
        if answer in choices:
            return choices.index(answer)
        spelt, said = list(map(spelling, unlettered(choices))), spelling(answer)
        return next((spelt.index(it) for it in (said, _SYNONYMS.get(said)) if it in spelt), None)
    if way == "letter":
        labels = choices.labels if isinstance(choices, Labelled) else _LETTERS
        at = labels.index(answer.upper()) if answer.upper() in labels else -1
    else:
        digits = answer.removesuffix(".0")
        at = int(digits) - int(way[-1]) if digits.isdecimal() and len(digits) < 3 else -1
    return at if 0 <= at < len(choices) else None


def way_of(rows: Iterable[tuple[str, Sequence[str]]]) -> str | None:
    """From each answer and its choices: the one way that fits them all. None leaves it to each row."""
    ways, differ = list(WAYS), set[frozenset[str]]()
    for answer, choices in rows:
        places = {way: at for way in ways if (at := place(way, answer, choices)) is not None}
        if "letter" in places and isinstance(choices, Labelled):  # a label "1" is no index
            places = {way: at for way, at in places.items() if not way.startswith("index")}
        ways = list(places)
        if not ways:
            return None
        if len(ways) > 1:
            differ.update(frozenset((one, other)) for one in ways for other in ways if places[one] != places[other])
    if any(pair.issubset(ways) for pair in differ):
        meanings = ("a choice's text", "a letter", "an index from 0", "an index from 1")
        could = " or ".join(meanings[WAYS.index(way)] for way in ways)
        raise Undecided(f"each answer could be {could}; give {' or '.join(f'--answer-is {way}' for way in ways)}")
    return ways[0]
