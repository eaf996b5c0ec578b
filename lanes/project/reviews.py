"""`reviews.jsonl`: the verdicts that a person gave on single replies, committed beside a lane's cases."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from lanes import canonical
from lanes.errors import LanesError, suggest
from lanes.project.review_keys import Keys, of_case, with_fewer_answers
from lanes.system import disk
from lanes.system.text import clip
from lanes.types.lane import Case, Lane, Observed, Replies
from lanes.types.verdict import ABSTAINED, CORRECT, SUPPORTED, UNSUPPORTED, WRONG

FILE = "reviews.jsonl"
FORMAT = 2
OF_ANSWER = (CORRECT, WRONG, ABSTAINED)
OF_CLAIMS = (SUPPORTED, UNSUPPORTED)
FLAGGED = "flagged"
"""Of a case, and no reply: its question or its expected answer is at fault."""
VERDICTS = (*OF_ANSWER, *OF_CLAIMS, FLAGGED)

Review = dict[str, Any]
"""One line: "key" and "verdict", the "split", "case" and "twin" that it was of, a "note", and the grade "before"."""


class Reviewed(NamedTuple):
    """What has been said of one reply."""

    keys: Keys
    of_answer: Review | None
    of_claims: Review | None


class Change(NamedTuple):
    """One line of the file. Either side may be absent, and an older line may have had another key."""

    before: Review | None
    after: Review | None


class Overtaken(LanesError):
    """Somebody else has changed a line since it was read."""


class Reviews:
    """Those of one lane, as one split's replies meet them."""

    def __init__(self, lane: Lane, split: str, by_key: Mapping[str, Review]) -> None:
        self._lane, self._split, self.by_key = lane, split, by_key
        self._named = {str(review.get("case")) for review in by_key.values()}
        self._met: set[str] = set()
        self._applied: set[str] = set()

    def _gives_one(self, case: Case, answers: Sequence[str], replies: Replies) -> bool:
        return self._lane.score({**case, "answer": answers}, Observed(replies)).verdict == CORRECT

    def names(self, id: str) -> bool:
        return id in self._named

    def _find(self, case: Case, replies: Replies, keys: Keys) -> Review | None:
        earlier = with_fewer_answers(case) if case["id"] in self._named and self._lane.may_be_unsure else ()
        for then, added in chain([(case, list[str]())], earlier) if self.by_key else ():
            if review := next(filter(None, map(self.by_key.get, keys.all(then))), None):
                is_outdone = added and review["verdict"] != CORRECT and self._gives_one(case, added, replies)
                return None if is_outdone else review
        return None

    def of(self, case: Case, replies: Replies) -> list[Reviewed]:
        """For the last reply of each conversation."""
        each = (Keys(case, at, said[-1]) for at, said in enumerate(replies))
        found = [Reviewed(keys, self._find(case, replies, keys), self.by_key.get(keys.of_claims)) for keys in each]
        self._applied.update(review["key"] for it in found for review in (it.of_answer, it.of_claims) if review)
        if case["id"] in self._named:
            self._met.add(case["id"])
        return found

    def flag_of(self, case: Case) -> Review | None:
        return self.by_key.get(of_case(case)) if self.by_key else None

    def count_lapsed(self, runtime: str) -> int:
        """Once every case has been met: its replies that had a review, and have none now."""

        def subject(review: Review) -> tuple[str, str, bool]:
            return str(review.get("case")), str(review.get("twin", "")), review["verdict"] in OF_CLAIMS

        standing = {subject(self.by_key[key]) for key in self._applied}
        standing |= {
            (id, "", False) for id, _, of_claims in standing if not of_claims
        }  # format 1 names neither the twin nor the split
        ours = (
            review
            for review in self.by_key.values()
            if review["verdict"] != FLAGGED and review.get("runtime", runtime) == runtime
            if review.get("split") == self._split or ("split" not in review and str(review.get("case")) in self._met)
        )
        return len(set(map(subject, ours)) - standing)


def before_of(review: Review) -> object:
    """What the graders had said."""
    before = review.get("before")
    return before.get("verdict") if isinstance(before, dict) else None


def made_on(reviews: Mapping[str, Review], runtime: str, split: str) -> list[Review]:
    return [it for it in reviews.values() if (it.get("runtime"), it.get("split")) == (runtime, split)]


def is_key(text: object) -> bool:
    return isinstance(text, str) and len(text) == 64 and not text.strip("0123456789abcdef")


def _problem(line: Any, earlier: Mapping[str, Review]) -> str:
    remedy = "restore the line from git, or delete it and review that reply again"
    if not isinstance(line, dict) or not is_key(line.get("key")):
        return f'it is not a review with a whole "key"; {remedy}'
    number = line.get("format", FORMAT)
    if type(number) is int and number > FORMAT:
        return f"it has format {number}, and this lanes reads up to {FORMAT}; upgrade lanes"
    if type(number) is not int or number < 1:
        return f'"format" must be a number from 1 to {FORMAT}; {remedy}'
    if (verdict := line.get("verdict")) not in VERDICTS:
        return f'"verdict" is {clip(json.dumps(verdict), 40)}; {suggest(str(verdict), VERDICTS)}'
    if earlier.get(line["key"], line)["verdict"] != verdict:
        return "an earlier line gives the same reply another verdict; keep one"
    return ""


def read(folder: Path) -> dict[str, Review]:
    """By key. Raises LanesError for a damaged line, which may have been the one that failed a case."""
    path, reviews = folder / FILE, dict[str, Review]()
    if not path.exists() and not path.is_symlink():
        return reviews
    from lanes.cases import tables
    from lanes.cases.faults import Fault

    with tables.opened(path) as stream:
        for number, line in tables.records(stream, path.suffix, tables.ANY_COLUMNS):
            if problem := line.text if isinstance(line, Fault) else _problem(line, reviews):
                raise Fault(problem, number)
            reviews[line["key"]] = line
    return reviews


def _verdict(review: Review | None) -> str | None:
    return review["verdict"] if review else None


def save(folder: Path, changes: Iterable[Change]) -> None:
    """All or none. It locks the lane's folder alone, so that no build holds a verdict up. Raises Overtaken."""
    with disk.locked(folder):
        reviews = read(folder)
        for before, after in changes:
            for key in dict.fromkeys(it["key"] for it in (before, after) if it):
                expected = [_verdict(it if it and it["key"] == key else None) for it in (before, after)]
                if (found := _verdict(reviews.get(key))) not in expected:
                    case = (before or after or {}).get("case")
                    raise Overtaken(f'"{case}" has meanwhile been {f"reviewed as {found}" if found else "undone"}')
            if before and (not after or after["key"] != before["key"]):
                reviews.pop(before["key"], None)
            if after:
                reviews[after["key"]] = after
        lines = (canonical.escape_line_breaks(canonical.dumps(review)) + b"\n" for review in reviews.values())
        disk.publish(folder / FILE, lines, durable=True)
