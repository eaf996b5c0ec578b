"""`reviews.jsonl`: the verdicts that a person gave on single replies, committed beside a lane's cases."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from lanes import canonical
from lanes.errors import suggest
from lanes.project.review_keys import Keys, with_fewer_answers
from lanes.system import disk
from lanes.system.text import clip
from lanes.types.lane import Case, Lane, Observed, Replies
from lanes.types.verdict import ABSTAINED, CORRECT, SUPPORTED, UNSUPPORTED, WRONG

FILE = "reviews.jsonl"
FORMAT = 2
OF_CLAIMS = (SUPPORTED, UNSUPPORTED)
VERDICTS = (CORRECT, WRONG, ABSTAINED, *OF_CLAIMS)

Review = dict[str, Any]
"""One line: "key" and "verdict", the "split", "case" and "twin" that it was of, a "note", and the grade "before"."""


class Reviews:
    """Those of one lane, as one split's replies meet them."""

    def __init__(self, lane: Lane, split: str, by_key: Mapping[str, Review]) -> None:
        self._lane, self._split, self._by_key = lane, split, by_key
        self._named = {str(review.get("case")) for review in by_key.values()}
        self._has_claims = any(review["verdict"] in OF_CLAIMS for review in by_key.values())
        self._met: set[str] = set()
        self._applied: set[str] = set()

    def _gives_one(self, case: Case, answers: Sequence[str], replies: Replies) -> bool:
        return self._lane.score({**case, "answer": answers}, Observed(replies)).verdict == CORRECT

    def names(self, id: str) -> bool:
        return id in self._named

    def _find(self, case: Case, replies: Replies, conversation: int) -> Review | None:
        keys = Keys(conversation, replies[conversation][-1])
        earlier = with_fewer_answers(case) if case["id"] in self._named and self._lane.may_be_unsure else ()
        for then, added in chain([(case, list[str]())], earlier):
            if review := next(filter(None, map(self._by_key.get, keys.all(then))), None):
                is_outdone = added and review["verdict"] != CORRECT and self._gives_one(case, added, replies)
                return None if is_outdone else review
        return None

    def _applying(self, case: Case, found: list[Review | None]) -> list[Review | None]:
        self._applied.update(review["key"] for review in found if review)
        if case["id"] in self._named:
            self._met.add(case["id"])
        return found

    def of(self, case: Case, replies: Replies) -> list[Review | None]:
        """For each conversation, the review of its last reply."""
        return self._applying(case, [self._find(case, replies, at) for at in range(len(replies))])

    def of_claims(self, case: Case, replies: Replies) -> list[Review | None]:
        """The same, of whether its grounds support it."""
        keys = (Keys(at, said[-1]).of_claims(case) for at, said in enumerate(replies) if self._has_claims)
        return self._applying(case, list(map(self._by_key.get, keys)) or [None] * len(replies))

    def count_lapsed(self) -> int:
        """Once every case has been met: the replies that had a review, and have none now."""

        def subject(review: Review) -> tuple[str, str, bool]:
            return str(review.get("case")), str(review.get("twin", "")), review["verdict"] in OF_CLAIMS

        standing = {subject(self._by_key[key]) for key in self._applied}
        standing |= {
            (id, "", False) for id, _, of_claims in standing if not of_claims
        }  # format 1 names neither the twin nor the split
        ours = (
            review
            for review in self._by_key.values()
            if review.get("split") == self._split or ("split" not in review and str(review.get("case")) in self._met)
        )
        return len(set(map(subject, ours)) - standing)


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


def add(folder: Path, new: Iterable[tuple[Review, Review | None]]) -> None:
    """Each review, with any earlier one of its reply, which it replaces. The caller holds the project's lock."""
    reviews = read(folder)
    for review, replaced in new:
        earlier = reviews.pop(replaced["key"], {}) if replaced and replaced["key"] != review["key"] else {}
        reviews[review["key"]] = {**reviews.get(review["key"], earlier), "format": FORMAT, **review}
    lines = (canonical.escape_line_breaks(canonical.dumps(review)) + b"\n" for review in reviews.values())
    disk.publish(folder / FILE, lines, durable=True)
