"""Reads files of questions into checked cases."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from lanes.cases import loading, tables
from lanes.cases.faults import Fault, Places, Record
from lanes.cases.loading import Cases
from lanes.cases.sheets import WantedColumns, no_column
from lanes.errors import LanesError
from lanes.generate.importing import benchmarks, columns, identity, names
from lanes.generate.importing.columns import NO_ANSWERS, Columns
from lanes.generate.importing.log import READ_BY_NAME, Log
from lanes.generate.importing.rows import RowCases
from lanes.generate.importing.table import ImportOptions, QuestionTable, RowNotes
from lanes.scoring import answers, catalog
from lanes.scoring.grading.search import is_long
from lanes.system import events
from lanes.system.disk import shown
from lanes.system.text import clip, wrap

_LIKE = "answers/v2"
REFUSAL, ANSWER, ANY_REPLY = range(3)
SEARCHED = 10_000
"""How many cases are searched for what weakens them. That takes longer than importing them."""


def _listed(found: Iterable[str]) -> str:
    return clip(", ".join(f'"{name}"' for name in found))


def _holds_retrieved(columns: Columns) -> bool:
    present = [*columns.unused, *(it.name for field, it in columns.chosen.items() if field == "context")]
    return any(names.bare(name).startswith(("retriev", "sourcedocuments")) for name in present)


def _describe(table: QuestionTable, columns: Columns) -> None:
    """What is read from where, and what is left."""
    chosen = columns.chosen | columns.logged
    unused = [name for name in columns.unused if not ("reply" in chosen and names.bare(name) in READ_BY_NAME)]
    read = [f'{field} from "{it.name}"' for field, it in chosen.items() if names.bare(it.name) != names.bare(field)]
    if read:
        events.note(wrap(f"{table.name}: reading {clip(', '.join(read), 400)}", "", "  "))
    if unused:
        events.warn(f"{table.name}: not used: {_listed(unused)}; to use one, give --map FIELD=COLUMN")
    if columns.left_out:
        remedy = "to grade replies by them, import it without --no-answers"
        events.warn(f"{table.name}: the expected answers in {_listed(columns.left_out)} are left out; {remedy}")
    if "sources" in chosen and "reply" not in chosen:
        problem = f'"{chosen["sources"].name}" is what was retrieved for a reply, and is left out'
        remedy = (
            "name the replies with --map reply=COLUMN, or have it said before the question with --map context=COLUMN"
        )
        events.warn(f"{table.name}: {problem}; {remedy}")
    if "reply" in chosen and "context" in chosen and "context" not in columns.mapped:
        problem = f'"{chosen["context"].name}" is said before the question to any runtime that is asked'
        remedy = f"if the assistant retrieved it, give --map {shlex.quote('sources=' + chosen['context'].name)}"
        events.warn(f"{table.name}: {problem}; {remedy}")
    if table.beside:
        remedy = "put what the runtime needs into each row, or into its settings"
        events.warn(f"{table.name}: not used, as it is outside the rows: {_listed(table.beside)}; {remedy}")
    signs = [name for name in columns.unused if names.OF_A_RUN.search(name.lower())]
    is_guessed = "answer" in chosen and "answer" not in columns.mapped
    if signs and is_guessed and names.bare(chosen["answer"].name) == "answer":
        problem = f'beside {_listed(signs)}, "{chosen["answer"].name}" may be what a model said, and not the truth'
        events.warn(f"{table.name}: {problem}; check it, or give --map answer=COLUMN")
    if is_guessed and names.bare(chosen["answer"].name) == "answer" and _holds_retrieved(columns):
        problem = f'beside what was retrieved, "{chosen["answer"].name}" may be the reply, and not the truth'
        events.warn(f"{table.name}: {problem}. {NO_ANSWERS}")


class Questions:
    def __init__(self, files: Sequence[Path], options: ImportOptions, like: str | None) -> None:
        """`like` is that of the lane that they join. Raises LanesError with every bad row."""
        self._options, self._layout = options, options.layout
        self.places = Places()
        self.notes = RowNotes(self.places)
        self.kinds = bytearray()
        """What each case expects: REFUSAL, ANSWER or ANY_REPLY."""
        self.fields: set[str] = set()
        """Those that some case has."""
        self.log: Log | None = None
        """The file, if it holds replies."""
        sources = list(self._sources(files))
        if self.log and len(files) > 1:
            raise LanesError(
                f"{shown(self.log.path)}: a runtime plays back one log; join the files, or import each alone"
            )
        keeps_copies = bool(self._layout)  # a benchmark's published scores count them
        records: Iterable[Record] = chain(*sources)
        if not self.log:
            records = identity.identified(records, self.notes, keeps_copies=keeps_copies)
        self.cases: Cases = loading.check(self._noted(records), self.places, catalog.model(like or _LIKE).schema)
        if not self.cases:
            remedy = "put one on each row, under the header question, answer"
            raise LanesError(f"{shown(files[0])}: it has no questions; {remedy}")
        self.like = like or ("squad" if self._layout == "squad" else _LIKE)

    def _sources(self, files: Sequence[Path]) -> Iterator[Iterable[Record]]:
        options, after = self._options, 0
        needed = benchmarks.LAYOUTS[str(options.layout)][1] if options.layout in benchmarks.LAYOUTS else ()
        wanted = WantedColumns(needed, needed, is_open=True) if needed else columns.wanted(options)
        for path in files:
            if options.layout == "babi":
                self.places.add(after, shown(path), "line")
                with tables.opened(path) as stream, tables.decoded(stream, options.encoding) as text:
                    records = [(after + number, case) for number, case in benchmarks.babi(text, path.name)]
                after = records[-1][0] if records else after
                yield records
            else:
                table = QuestionTable(path, wanted, after, options.encoding)
                self.places.add(after, table.name, table.unit)
                after = table.last
                yield self._of_table(path, table)

    def _of_table(self, path: Path, table: QuestionTable) -> Iterable[Record]:
        options = self._options
        is_squad = table.is_squad and not (options.mapped or options.ignored or options.no_answers)
        layout = options.layout or ("squad" if is_squad else None)
        if not table.columns:
            return ((number, row) for number, row in table if isinstance(row, Fault))
        if layout:
            self._layout, present = layout, [key[0] for key in table.columns]
            if lacking := [name for name in benchmarks.LAYOUTS[layout][1] if name not in present]:
                raise table.error(no_column(lacking[:1], present, "check --format, or leave it out and use --map"))
            return ((number, benchmarks.case_of(layout, row)) for number, row in table)
        chosen = Columns(table, options)
        rows = RowCases(table, chosen, options, self.notes)
        _describe(table, chosen)
        if "reply" not in chosen.logged:
            return rows
        self.log = Log(path, table, chosen)
        return self.log.identified(rows, self.notes)

    def _noted(self, records: Iterable[Record]) -> Iterator[Record]:
        for number, case in records:
            if not isinstance(case, Fault):
                expected = ANSWER if answers.is_answerable(case) else REFUSAL
                self.kinds.append(ANY_REPLY if answers.takes_any_reply(case) else expected)
                self.fields.update(case)
            yield number, case

    def warnings(self) -> Iterator[str]:
        lane = catalog.model(self.like)
        for number, case in islice(zip(self.cases.lines, self.cases, strict=True), SEARCHED):
            yield from (f"{self.places.at(number)}: {text}" for text in lane.warnings(case))

    def too_long(self) -> int:
        """How many cases only a judge or a review could pass, unless the reply repeats the answer."""
        searched = islice(self.cases, SEARCHED)
        return sum("choices" not in case and all(map(is_long, case.get("answer", [""]))) for case in searched)
