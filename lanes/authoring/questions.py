"""From a sheet of questions to the cases of a lane like "answers" or "answers/v2"."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lanes.cases import cells, loading
from lanes.cases.faults import Fault, Record
from lanes.cases.loading import Cases
from lanes.cases.tables import aliases_for, read_rows
from lanes.errors import LanesError
from lanes.grading.search import is_long
from lanes.reading.matching import fold
from lanes.scoring.answers import UNANSWERABLE
from lanes.scoring.answers_v2 import is_answerable
from lanes.system.disk import shown
from lanes.types.lane import Lane

COLUMNS = ("question", "answer", "id", "group", "context", "must_not_say", "history", "choices", "all_of", "tolerance")
_LISTS = ("answer", "must_not_say", "context", "history", "choices", "all_of")

MEANINGS = {
    "answer_recall": "Of the questions that have an answer, the share answered correctly.",
    "wrong_answer_rate": "Of all questions, the share answered wrongly.",
    "refusal_recall": f"Of the {UNANSWERABLE} questions, the share declined.",
}


def _records(rows: Sequence[tuple[int, dict[str, str]]], schema: Mapping[str, Any]) -> Iterator[Record]:
    floats = all(cells.FLOAT_ID.fullmatch(row["id"]) for _, row in rows if row["id"])
    for number, (line, row) in enumerate(rows, 1):
        id = (row["id"].removesuffix(".0") if floats else row["id"]) or f"q{number}"
        case = cells.case_of({**row, "id": id}, schema)
        if not isinstance(case, Fault):
            if not row["answer"] and not isinstance(case.get("all_of"), list):
                case = Fault(f'"answer" is blank; fill it in, or write {UNANSWERABLE} to expect a refusal')
            elif [str(answer).upper() for answer in case.get("answer", ())] == [UNANSWERABLE]:
                case["answer"] = [UNANSWERABLE]
        yield line, case


def read(path: Path, renamed: Mapping[str, str], lane: Lane) -> Cases:
    """`renamed` maps our name for a column to the sheet's. Raises LanesError with every bad row."""
    required = list(dict.fromkeys(["question", "answer", *renamed]))
    columns = [name for name in COLUMNS if name in lane.schema["properties"]]
    options = {"lists": _LISTS if "history" in columns else _LISTS[:2], "may_be_blank": columns}
    rows = list(read_rows(path, columns, required=required, aliases=aliases_for(renamed), headerless=False, **options))
    if not rows:
        raise LanesError(f"{shown(path)}: it has no questions; put one on each row, under the header question, answer")
    return loading.check(_records(rows, lane.schema), shown(path), lane.schema)


def warnings(cases: Cases, lane: Lane) -> Iterator[tuple[int, str]]:
    first: dict[str, int] = {}
    for line, case in zip(cases.lines, cases, strict=True):
        yield from ((line, text) for text in lane.warnings(case))
        if (earlier := first.setdefault(fold(lane.conversations(case)[0][0]), line)) != line:
            yield line, f"the question is also on line {earlier}; keep one, with | between its answers"


def unmeasurable(cases: Cases) -> str | None:
    """The metric that none of these cases has a part in."""
    kinds = set(map(is_answerable, cases))
    return None if len(kinds) > 1 else "refusal_recall" if True in kinds else "answer_recall"


def too_long(cases: Cases) -> int:
    """How many cases only a judge or a review could pass, unless the reply repeats the answer."""
    return sum("choices" not in case and all(map(is_long, case.get("answer", [""]))) for case in cases)
