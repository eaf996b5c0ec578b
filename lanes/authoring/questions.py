"""From a sheet of questions to the cases of a lane like "answers"."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lanes.cases import cells, loading
from lanes.cases.faults import Fault, Record
from lanes.cases.loading import Cases
from lanes.cases.tables import read_rows
from lanes.errors import LanesError
from lanes.reading.matching import fold
from lanes.scoring.answers import LANE, SCHEMA, UNANSWERABLE, conversations, is_answerable
from lanes.system.disk import shown

COLUMNS = ("question", "answer", "id", "group", "context", "must_not_say")

MEANINGS = {
    "answer_recall": "Of the questions that have an answer, the share answered correctly.",
    "wrong_answer_rate": "Of all questions, the share answered wrongly.",
    "refusal_recall": f"Of the {UNANSWERABLE} questions, the share declined.",
}


def _records(rows: Sequence[tuple[int, dict[str, str]]]) -> Iterator[Record]:
    floats = all(cells.FLOAT_ID.fullmatch(row["id"]) for _, row in rows if row["id"])
    for number, (line, row) in enumerate(rows, 1):
        id = (row["id"].removesuffix(".0") if floats else row["id"]) or f"q{number}"
        case = cells.case_of({**row, "id": id}, SCHEMA)
        if not isinstance(case, Fault):
            if not row["answer"]:
                case = Fault(f'"answer" is blank; fill it in, or write {UNANSWERABLE} to expect a refusal')
            elif [str(answer).upper() for answer in case["answer"]] == [UNANSWERABLE]:
                case["answer"] = [UNANSWERABLE]
        yield line, case


def read(path: Path, renamed: Mapping[str, str]) -> Cases:
    """`renamed` maps our name for a column to the sheet's. Raises LanesError with every bad row."""
    # A column that bears our name gives way to the one that was asked for.
    aliases = {ours: f"{ours} (replaced by --map)" for ours in renamed} | {name: ours for ours, name in renamed.items()}
    required = list(dict.fromkeys(["question", "answer", *renamed]))
    options = {"lists": ("answer", "must_not_say"), "may_be_blank": COLUMNS}
    rows = list(read_rows(path, COLUMNS, required=required, aliases=aliases, headerless=False, **options))
    if not rows:
        raise LanesError(f"{shown(path)}: it has no questions; put one on each row, under the header question, answer")
    return loading.check(_records(rows), shown(path), SCHEMA)


def warnings(cases: Cases) -> Iterator[tuple[int, str]]:
    first: dict[str, int] = {}
    for line, case in zip(cases.lines, cases, strict=True):
        yield from ((line, text) for text in LANE.warnings(case))
        if (earlier := first.setdefault(fold(conversations(case)[0][0]), line)) != line:
            yield line, f"the question is also on line {earlier}; keep one, with | between its answers"


def unmeasurable(cases: Cases) -> str | None:
    """The metric that none of these cases has a part in."""
    kinds = set(map(is_answerable, cases))
    return None if len(kinds) > 1 else "refusal_recall" if True in kinds else "answer_recall"
