"""A file that holds replies: how the `recorded` kind is to read it, and the id by which each case finds its row."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from lanes.asking import recording
from lanes.cases.faults import Fault, Record
from lanes.errors import LanesError
from lanes.generate.importing.columns import Column, Columns
from lanes.generate.importing.table import QuestionTable, RowNotes

READ_BY_NAME = ("error", "citations", "refused", "truncated", "retrievedcontextids")
"""The other columns that the `recorded` kind reads, folded."""


def _question_path(table: QuestionTable, column: Column) -> str:
    first = next((row for _, row in table if isinstance(row, dict)), {})
    return f"{column.name}[?role=='user'] | [-1].content" if isinstance(column.get(first), list) else column.name


class Log:
    def __init__(self, path: Path, table: QuestionTable, columns: Columns) -> None:
        """Reads it as the runtime will, so that the settings that are shown are known to work. Raises LanesError."""
        theirs = {"id": columns.chosen["id"].name} if "id" in columns.chosen else {}
        theirs["question"] = _question_path(table, columns.chosen["question"])
        theirs |= {part: column.name for part, column in columns.logged.items()}
        self.path, self.columns = path, {ours: name for ours, name in theirs.items() if name != ours}
        """The runtime's `columns`."""
        remedy = (
            "To check its replies, save it as UTF-8 with one row for each, and name a part of an object like "
            f"--map reply=output.text. To import only its questions, give --ignore {shlex.quote(theirs['reply'])}"
        )
        try:
            self._rows = recording.read_replies(path, self.columns)
        except LanesError as error:
            raise LanesError(f"{error}\n{remedy}") from None
        if len(self._rows) != sum(1 for _ in table):
            raise table.error(f"its replies cannot be matched to its questions. {remedy}")
        answered = [row for row in self._rows if row.reply is not None]
        if not answered:
            raise table.error(f"every row has an error, or no reply. {remedy}")
        self._has_ids = "id" in theirs and len({row.id for row in answered if row.id}) == len(answered)
        if not self._has_ids:
            self.columns.pop("id", None)
        sources = (source for row in answered if row.reply for source in row.reply.get("sources", ()))
        self.has_passages = any(it["text"] if isinstance(it, dict) else it for it in sources)

    def identified(self, records: Iterable[Record], notes: RowNotes) -> Iterator[Record]:
        """Every reply gets a case of its own, however often its question was asked."""
        times: Counter[str] = Counter()
        for (number, case), row in zip(records, self._rows, strict=True):
            question, notes.number = recording.folded(row.question), number
            if row.reply is None:
                notes.add("it has an error or no reply, and was left out")
                continue
            times[question] += 1
            if not isinstance(case, Fault):
                case["id"] = row.id if self._has_ids else recording.log_id(question, times[question])
            yield number, case

    def settings(self, root: Path) -> list[str]:
        """The lines of a runtime that plays it back."""
        path = self.path.absolute()
        file = path.relative_to(root) if path.is_relative_to(root) else path
        lines = ['kind = "recorded"', f"file = {json.dumps(file.as_posix(), ensure_ascii=False)}"]
        pairs = [f"{ours} = {json.dumps(name, ensure_ascii=False)}" for ours, name in self.columns.items()]
        return [*lines, f"columns = {{ {', '.join(pairs)} }}"] if pairs else lines
