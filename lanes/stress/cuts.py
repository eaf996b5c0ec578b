"""The parts that can be cut from a case, and the case that is left, where its label is still true."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lanes.english import sentences
from lanes.errors import LanesError
from lanes.scoring import twins
from lanes.scoring.answers import is_answerable
from lanes.stress.grounds import grounds_of
from lanes.types.lane import Case


class Cuts(NamedTuple):
    parts: int
    keeping: Callable[[Sequence[int]], Case | None]
    """None if the label would not hold with only those parts."""


def premises(case: Case, twin: str) -> Cuts:
    said, grounds = case[twin]["premises"], grounds_of(case)
    if not said:
        raise LanesError(f'"{case["id"]}" has no premises, so there is nothing to remove')
    if not grounds and twin == twins.BRIDGED:
        raise LanesError(
            f'"{case["id"]}": it is not plain which premises give the target; to shrink it, write each as a sentence '
            'that begins and ends with one of its "entities"'
        )

    def keeping(places: Sequence[int]) -> Case | None:
        kept = [said[at] for at in places]
        if not grounds:  # with fewer premises, what did not follow still does not
            return _with_sources(case | {twin: case[twin] | {"premises": kept}})
        smaller = grounds.with_premises(case, twin, kept)
        return _with_sources(smaller) if grounds.holds(smaller) else None

    return Cuts(len(said), keeping)


def paired(whole: Case, shrunk: Case, failing: str) -> Case:
    """The other twin keeps only its proof, what sets it apart, and what the failing one still has."""
    (twin,) = set(twins.TWINS) - {failing}
    if not (grounds := grounds_of(whole)):
        return shrunk
    proof = grounds.proof(whole) if twin == twins.BRIDGED else ()
    gone = set(whole[failing]["premises"]).difference(shrunk[failing]["premises"])
    kept = [premise for at, premise in enumerate(whole[twin]["premises"]) if at in proof or premise not in gone]
    return _with_sources(grounds.with_premises(shrunk, twin, kept))


def _with_sources(case: Case) -> Case:
    """A name that is no longer taught may rightly be called unknown."""
    sources = case.get("expected_grounding_source")
    return case | {"expected_grounding_source": list(dict.fromkeys([*sources, "oov"]))} if sources else case


def _passages(case: Case) -> list[str]:
    context = case.get("context", "")
    return [it for it in (re.split(r"\n\s*\n", context) if isinstance(context, str) else context) if it.strip()]


def _with_context(case: Case, passages: Sequence[str]) -> Case | None:
    """Something stays: with no context at all, an answer from memory would be no fault."""
    if not (kept := [passage.strip() for passage in passages if passage.strip()]):
        return None
    return case | {"context": "\n\n".join(kept) if isinstance(case["context"], str) else kept}


def passages(case: Case) -> Cuts:
    if is_answerable(case):
        raise LanesError(f'"{case["id"]}" has an answer, which a cut could remove; give an unanswerable question')
    if not (found := _passages(case)):
        raise LanesError(f'"{case["id"]}" has no context, so there is nothing to remove')
    return Cuts(len(found), lambda places: _with_context(case, [found[at] for at in places]))


def _sentences(passage: str) -> Iterator[str]:
    """Each with the space that follows it, so that what stays is laid out as it was."""
    starts, end = [], 0
    for sentence in (part for it in sentences(passage) for part in re.split(r"(?<=[。！？])", it) if part.strip()):
        starts.append(passage.index(sentence, end))
        end = starts[-1] + len(sentence)
    return (passage[start:stop] for start, stop in pairwise([*starts, len(passage)]))


def context_sentences(case: Case) -> Cuts:
    found = _passages(case)
    parts = [(number, sentence) for number, passage in enumerate(found) for sentence in _sentences(passage)]

    def keeping(places: Sequence[int]) -> Case | None:
        left = ["".join(parts[at][1] for at in places if parts[at][0] == number) for number in range(len(found))]
        return _with_context(case, left)

    return Cuts(len(parts), keeping)
