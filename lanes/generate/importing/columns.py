"""Decides which column gives each field of a case: by `--map`, or by its name."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from operator import methodcaller
from typing import Any, NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError

from lanes.cases.faults import Fault
from lanes.cases.sheets import WantedColumns, folded
from lanes.errors import LanesError
from lanes.generate.importing import names, values
from lanes.generate.importing.table import ColumnKey, ImportOptions, QuestionTable
from lanes.system.text import clip

_HARMLESS = ("id", "group")
"""Where several columns could be one of these, the first will do."""
_TRUTHS = frozenset({"answer", "all_of", "any_of"})
NO_ANSWERS = "For a log that has no expected answers, give --no-answers"


class Column(NamedTuple):
    name: str
    get: Callable[[dict[str, Any]], Any]
    keys: Sequence[ColumnKey]
    """The file's columns that it reads."""


class _PathRow:
    """A row as a path sees it: names match as a sheet's headers do, and a cell may hold a list or an object."""

    def __init__(self, row: dict[str, Any]) -> None:
        self._row = row

    def get(self, name: str) -> Any:
        key = name if name in self._row else next((key for key in self._row if folded(key) == folded(name)), name)
        return values.structured(self._row.get(key))


def _roots(node: Mapping[str, Any]) -> Iterator[str]:
    """The columns at which a parsed path begins."""
    if node["type"] == "field":
        yield node["value"]
    is_chain = node["type"].endswith(("subexpression", "projection", "index_expression", "pipe"))
    for child in node["children"][: 1 if is_chain else None]:
        yield from _roots(child) if isinstance(child, dict) else ()


def _compiled(path: str) -> Any:
    try:
        return jmespath.compile(path)
    except (JMESPathError, RecursionError):
        return None


def wanted(options: ImportOptions) -> WantedColumns:
    """What marks a row as the header."""
    mapped, required = options.mapped, ("question",) if options.no_answers else ("question", "answer")
    spellings = {name: field for name, field in names.SPELLINGS.items() if field not in mapped}
    spellings |= dict.fromkeys((*names.LAST_RESORTS, "__expected1") if "answer" not in mapped else (), "answer")
    for field, path in sorted(mapped.items(), key=lambda pair: pair[0] in ("question", "answer")):
        parsed = _compiled(path)
        spellings |= dict.fromkeys((path, *(_roots(parsed.parsed) if parsed else ())), field)
    return WantedColumns(names.FIELDS, required, spellings, is_open=True)


def _getter(keys: Sequence[ColumnKey]) -> Callable[[dict[str, Any]], Any]:
    """The rows of JSON may spell one name in several ways."""

    def get(row: dict[str, Any]) -> Any:
        holders = [(row.get(key[0]) if len(key) > 1 else row, key[-1]) for key in keys]
        found = [it[name] for it, name in holders if isinstance(it, dict) and it.get(name) is not None]
        if len(found) > 1:
            raise Fault("is given twice; keep one")
        return found[0] if found else None

    return methodcaller("get", keys[0][0]) if len(keys) == len(keys[0]) == 1 else get


def _is_in_truth(column: Column) -> bool:
    return len(column.keys[0]) > 1 and folded(column.keys[0][0]) in names.TRUTHS


def _is_label(column: Column) -> bool:
    is_named = names.field_of(column.name) in (*names.LABELS, names.KEYWORDS)
    is_in_truth = _is_in_truth(column) and not names.field_of(column.name)
    return is_named or is_in_truth or bool(names.ASSERTIONS.fullmatch(column.name))


def _is_logged(part: str, column: Column) -> bool:
    """A chain gives what it retrieved as the "context" among its outputs."""
    if part == "sources" and folded(column.name) == "outputs.context":
        return True
    return names.bare(column.name) in map(folded, names.LOGGED[part]) and not _is_in_truth(column)


class Columns:
    def __init__(self, table: QuestionTable, options: ImportOptions) -> None:
        """Raises LanesError."""
        self._table, self.mapped = table, options.mapped.keys()
        spelt: dict[str, list[ColumnKey]] = {}
        for key in table.columns:
            name = ".".join(it if names.ASSERTIONS.fullmatch(it) else folded(it) for it in key)
            spelt.setdefault(name, []).append(key)
        self._every = [Column(".".join(keys[0]), _getter(keys), keys) for keys in spelt.values()]
        self.chosen = {field: self._mapped(field, path) for field, path in options.mapped.items()}
        self._taken = {key for name in options.ignored for it in self._ignored(name) for key in it.keys}
        self._taken |= {key for it in self.chosen.values() if self._named(it.name) for key in it.keys}
        self.logged: dict[str, Column] = {}
        """The parts of a log's replies. No case holds them."""
        self.left_out: list[str] = []
        """A log's columns that say what a right reply is."""
        if options.no_answers:
            self._set_aside()
        self.assertions = [it for it in self._free() if names.ASSERTIONS.fullmatch(it.name)]
        self.is_promptfoo = bool(self.assertions) or any(key[0] == "vars" for key in table.columns)
        self.has_settings = self.is_promptfoo and not table.is_sheet and ("options",) not in self._taken
        """There, "options" are not choices."""
        for field in (it for it in names.FIELDS if not (options.no_answers and it in names.LABELS)):
            if field not in self.mapped and (column := self._recognised(field)):
                self.chosen[field] = column
        if not options.no_answers:
            if "choices" not in self.chosen and (choices := self._choices()):
                self.chosen["choices"] = choices
            if not self.assertions and self.mapped.isdisjoint(_TRUTHS) and (keywords := self._keywords()):
                self.chosen[names.KEYWORDS] = keywords
        self._taken |= {key for it in (*self.chosen.values(), *self.assertions) for key in it.keys}
        self.unused = [it.name for it in self._free() if self._is_filled(it) and it.keys[0][:1] not in self._taken]
        self._check(needs_truth=not options.no_answers)

    def _set_aside(self) -> None:
        """So that no reply is taken for an expected answer, and nothing that was retrieved for a context."""
        for part, usual in names.LOGGED.items():
            found = [it for it in self._free() if _is_logged(part, it)]
            order = {folded(name): at for at, name in enumerate(usual)}
            filled = sorted(filter(self._is_filled, found), key=lambda it: order.get(names.bare(it.name), 0))
            if part in self.mapped:
                self.logged[part] = self.chosen.pop(part)
            elif filled:
                rivals = [it for it in filled if names.bare(it.name) not in ("answer", "result")]
                if part == "reply" and len(rivals) > 1:
                    raise self._undecided(part, rivals)
                self.logged[part] = filled[0]
            aside = found if part == "sources" else [self.logged[part]] if part in self.logged else []
            self._taken |= {key for it in aside for key in it.keys}
        labels = list(filter(_is_label, self._free()))
        self.left_out = [it.name for it in labels if self._is_filled(it)]
        self._taken |= {key for it in labels for key in it.keys}

    def _free(self) -> list[Column]:
        return [column for column in self._every if column.keys[0] not in self._taken]

    def _is_filled(self, column: Column) -> bool:
        return any(self._table.columns[key] for key in column.keys)

    def _named(self, name: str) -> list[Column]:
        exact = [it for it in self._every if it.name == name]
        return exact or [it for it in self._every if folded(it.name) == folded(name)]

    def _error(self, problem: str, remedy: str) -> LanesError:
        present = clip(", ".join(column.name for column in self._every), 400)
        return self._table.error(f"{problem} (it has: {present}); {remedy}")

    def _ignored(self, name: str) -> list[Column]:
        found = self._named(name) or [it for it in self._every if folded(it.keys[0][0]) == folded(name)]
        if not found:
            raise self._error(f'there is no column "{name}"', "correct --ignore")
        return found

    def _mapped(self, field: str, path: str) -> Column:
        """A column's own name comes first, since it may hold spaces or dots."""
        if found := self._named(path):
            return found[0]
        parsed, flag = _compiled(path), f"--map {field}={path}"
        if not parsed:
            raise self._error(f'"{path}" is neither a column nor a valid JMESPath path', f"correct {flag}")
        roots = list(_roots(parsed.parsed))
        keys = [key[:1] for key in self._table.columns if folded(key[0]) in map(folded, roots)]
        for root in roots:
            if not any(folded(root) == folded(key[0]) for key in keys):
                raise self._error(f'there is no column "{root}"', f"correct {flag}, to a column or a JMESPath path")

        def get(row: dict[str, Any]) -> Any:
            try:
                found = parsed.search(_PathRow(row))
            except JMESPathError as error:
                raise Fault(f"does not fit {flag} ({clip(str(error), 120)}); correct one") from None
            return row if isinstance(found, _PathRow) else found

        def finds(row: Any) -> bool:
            try:
                return isinstance(row, dict) and get(row) not in (None, [])
            except Fault:
                return True  # it will be named with its line

        if not any(finds(row) for _, row in self._table):
            first = next((row for _, row in self._table if isinstance(row, dict)), {})
            held = clip(", ".join(f"{root}: {_PathRow(first).get(root)}" for root in roots), 300)
            raise self._table.error(f"{flag} finds nothing in any row (the first has {held}); correct it")
        return Column(path, get, keys)

    def _recognised(self, field: str) -> Column | None:
        found = [it for it in self._free() if names.field_of(it.name) == field]
        if self.has_settings:
            found = [it for it in found if it.name != "options"]
        own, filled = [it for it in found if names.bare(it.name) == folded(field)], list(filter(self._is_filled, found))
        if field == "answer":
            return self._answer(found, filled, own)
        rivals = own[:1] if own and (own[0] in filled or not filled) else filled or found[:1]
        if len(rivals) > 1 and field not in _HARMLESS:
            raise self._undecided(field, rivals)
        return rivals[0] if rivals else None

    def _answer(self, found: list[Column], filled: list[Column], own: list[Column]) -> Column | None:
        """Our own name does not settle it, since many tools call a model's output "answer"."""
        rivals = found if filled and filled == own else filled or found[:1]
        if rivals and not any(map(_is_in_truth, rivals)):
            rivals = [*rivals, *filter(self._is_filled, filter(_is_in_truth, self._free()))]
        if self.assertions and not filled:
            return None
        rivals = rivals or [it for it in self._free() if names.bare(it.name) in map(folded, names.LAST_RESORTS)]
        if self.assertions:
            remedy = f'give --map "answer={rivals[0].name}", or --ignore "{rivals[0].name}" for the assertions'
            raise self._table.error(f'"{rivals[0].name}" and the assertions could each be the truth; {remedy}')
        if len(rivals) > 1:
            raise self._undecided("answer", sorted(rivals, key=lambda it: (not _is_in_truth(it), it in own)))
        return rivals[0] if rivals else None

    def _keywords(self) -> Column | None:
        """A list whose name does not say whether all of it is wanted."""
        free = list(filter(self._is_filled, self._free()))
        found = [it for it in free if names.field_of(it.name) == names.KEYWORDS]
        if not found and _TRUTHS.isdisjoint(self.chosen):
            found = [it for it in free if names.bare(it.name) == names.KEYWORDS]
        if len(found) > 1 or (found and "all_of" in self.chosen):
            raise self.all_or_any(found[0])
        return found[0] if found else None

    def all_or_any(self, column: Column) -> LanesError:
        every, one = (shlex.quote(f"{field}={column.name}") for field in ("all_of", "any_of"))
        problem = f'a reply may need all that "{column.name}" lists, or any one'
        remedy = f"give --map {every} or --map {one}, or --ignore {shlex.quote(column.name)}"
        return self._table.error(f"{problem}; {remedy}")

    def _undecided(self, field: str, rivals: Sequence[Column]) -> LanesError:
        listed = " and ".join(f'"{it.name}"' for it in rivals)
        flags = " or ".join(f"--map {shlex.quote(f'{field}={it.name}')}" for it in rivals)
        return self._table.error(f"{listed} could each be the {field}; give {flags}")

    def _choices(self) -> Column | None:
        """From a column for each choice, like A, B and C."""
        matches = ((names.OPTION.fullmatch(names.bare(column.name)), column) for column in self._free())
        marked = {match[1] or match[2]: column for match, column in matches if match}
        marks = "".join(sorted(marked))
        if len(marks) < 2 or not any(order.startswith(marks) for order in ("abcdefghij", "0123456789", "123456789")):
            return None
        parts = [marked[mark] for mark in marks]

        def get(row: dict[str, Any]) -> list[str]:
            found = [values.text(part.get(row)) for part in parts]
            while found and not found[-1]:
                found.pop()
            return found

        return Column(", ".join(it.name for it in parts), get, [key for it in parts for key in it.keys])

    @property
    def has_truth(self) -> bool:
        return bool(self.assertions or self.chosen.keys() & {*_TRUTHS, names.KEYWORDS})

    def lacking(self, missing: Sequence[str]) -> LanesError:
        near = [it for field in missing for it in get_close_matches(field, self.unused, n=1)]
        flags = " ".join(f"--map {field}=COLUMN" for field in missing)
        remedy = f"give {flags}, where COLUMN may be a JMESPath path"
        if near:
            remedy = "rename " + " and ".join(f'"{it}"' for it in near) + f", or {remedy}"
        if "answer" in missing:
            remedy += "; any one item of a list is then enough, so if all are needed, map it to all_of instead"
            remedy += f". {NO_ANSWERS}"
        is_taken = any(names.field_of(it.name) in missing for it in self._every)
        problem = "the flags leave no column for " if is_taken else "there is no column "
        return self._error(problem + " or ".join(f'"{it}"' for it in missing), remedy)

    def _check(self, *, needs_truth: bool) -> None:
        if "question" not in self.chosen:
            raise self.lacking(["question", "answer"] if needs_truth and not self.has_truth else ["question"])
        for name in self.unused:
            if (field := names.field_of(name)) in ("must_not_say", "all_of", "any_of"):
                remedy = f'move its phrases to "{self.chosen[field].name}", or give --ignore {shlex.quote(name)}'
                raise self._table.error(f'the column "{name}" would not be enforced; {remedy}')
