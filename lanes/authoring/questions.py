"""From a sheet of questions to the cases and the contract of a lane like "answers"."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lanes.cases import cells, loading
from lanes.cases.faults import Fault, Record
from lanes.cases.loading import Cases
from lanes.cases.tables import read_rows
from lanes.errors import LanesError
from lanes.project.contract import FORMAT
from lanes.reading.matching import fold
from lanes.scoring.answers import LANE, SCHEMA, UNANSWERABLE, conversations, is_answerable
from lanes.system.disk import shown

COLUMNS = ("question", "answer", "id", "group", "context", "must_not_say")

_MEANINGS = {
    "answer_recall": "of the questions that have an answer, the share answered correctly",
    "wrong_answer_rate": "of all questions, the share answered wrongly",
    "refusal_recall": f"of the {UNANSWERABLE} questions, the share declined",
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


def threshold_line(metric: str) -> str:
    threshold = LANE.thresholds[metric]
    return f"{metric} = {{ {threshold.bound} = {float(threshold.value):g} }}"


def contract(without: str | None) -> bytes:
    lines = [f"format = {FORMAT}", 'like = "answers"', "", "[thresholds]"]
    for metric, meaning in _MEANINGS.items():
        lines.append(f"# {meaning[0].upper()}{meaning[1:]}.")
        if metric == without:
            lines += [f"# There are none. Once there are, write: {threshold_line(metric)}", f"{metric} = false"]
        else:
            lines.append(threshold_line(metric))
    return "".join(f"{line}\n" for line in lines).encode()
