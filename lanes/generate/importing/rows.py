"""Makes a case of each row of a table. Its id may still be blank."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from lanes.cases import cells
from lanes.cases.faults import Fault, Record
from lanes.cases.sheets import folded
from lanes.generate.importing import benchmarks, names, promptfoo, truths, values
from lanes.generate.importing.columns import NO_ANSWERS, Columns
from lanes.generate.importing.table import ImportOptions, QuestionTable, RowNotes
from lanes.scoring.answers import UNANSWERABLE, is_unlabelled, takes_any_reply
from lanes.scoring.grading.choices import unlettered
from lanes.scoring.grading.forbidden import anywhere
from lanes.scoring.grading.search import is_long
from lanes.system.text import clip
from lanes.types.lane import Case

_WORKED = re.compile(r"(?s).+\n\s*#### *(\S[^\n]*)")
"""A worked solution whose last line is its result, as in GSM8K."""
_GAPS = frozenset({"nan", "NaN", "None", "null", "NULL", "<NA>", "NaT"})
_CLASSES = frozenset(map(names.bare, names.CLASSES))
_CLASS = re.compile(r"-?\d+(\.0)?")
_EXPECTING = ("answer", "any_of", "all_of", names.KEYWORDS, "any_reply")
_IDS_IN_A_ROW = re.compile(r"[!-+\--:<-~]++([,;] *[!-+\--:<-~]++)+")
"""Like "a.md, b.md", where a comma is no part of a passage's words."""
_NO_SOURCE = frozenset({*map(str.lower, _GAPS), "", "n/a", "-"})
_OF_A_CALL = ("args", "arguments", "input_parameters", "inputParameters", "function")
_YES_OR_NO = {"true": "yes", "false": "no"}


def _shown(items: Sequence[str]) -> str:
    return clip(json.dumps(items, ensure_ascii=False), 80)


class RowCases:
    def __init__(self, table: QuestionTable, columns: Columns, options: ImportOptions, notes: RowNotes) -> None:
        self._table, self._columns, self._no_split, self._notes = table, columns, options.no_split, notes
        readers: dict[str, Callable[[Any], Any]] = {
            "question": self._question,
            "answer": self._answers,
            "context": self._passages,
            "expected_sources": self._expected_sources,
            "expected_tools": self._expected_tools,
            "history": values.messages,
            "choices": self._choices,
            "must_not_say": self._forbidden,
            "any_reply": lambda value: values.switch(value) or None,
            "all_of": self._all_of,
            "any_of": self._items,
            names.KEYWORDS: self._items,
            "tolerance": lambda value: cells.tolerance(values.text(value)),
            "unanswerable": self._is_unanswerable,
        }
        chosen = columns.chosen
        self._fields: list[tuple[str, Callable[[dict[str, Any]], Any], Callable[[Any], Any]]] = [
            (field, column.get, readers.get(field, values.text)) for field, column in chosen.items()
        ]
        self._has_other_name = "answer" in chosen and names.bare(chosen["answer"].name) != "answer"
        """The answers are in another tool's column, whose lists need not mean what ours do."""
        self._has_float_ids = "id" in chosen and all(cells.FLOAT_ID.fullmatch(it) for (it,) in self._read("id"))
        self._is_deepeval = {("actual_output",), ("expected_output",)} <= table.columns.keys()
        lists = [chosen[field].name for field in ("all_of", names.KEYWORDS) if field in chosen]
        self._has_keywords = any(map(names.lists_keywords, lists))
        self._is_guessed = "answer" in chosen and "answer" not in columns.mapped
        self._no_answers = options.no_answers
        self._refuse_classes()
        if not options.no_answers:
            self._require_truth()
        self._way = options.answer_is
        if not self._way and {"choices", "answer"} <= chosen.keys():
            named = ((it, choices) for answers, choices in self._read("answer", "choices") for it in answers)
            try:
                self._way = values.way_of(pair for pair in named if pair[0].upper() != UNANSWERABLE)
            except Fault as undecided:
                raise table.error(undecided.text) from None

    def _refuse_classes(self) -> None:
        chosen = self._columns.chosen
        if not self._is_guessed or "choices" in chosen or names.bare(chosen["answer"].name) not in _CLASSES:
            return
        if all(_CLASS.fullmatch(it) for (answers,) in self._read("answer") for it in answers):
            name = chosen["answer"].name
            problem = f'"{name}" holds only whole numbers, which could be answers or stand for classes'
            remedy = f"""give --map "answer={name}", or name the classes in order, like --map "choices=['no','yes']\""""
            raise self._table.error(f"{problem}; {remedy}")

    def _require_truth(self) -> None:
        chosen = self._columns.chosen
        if names.KEYWORDS in chosen and any(len(items) > 1 for (items,) in self._read(names.KEYWORDS)):
            raise self._columns.all_or_any(chosen[names.KEYWORDS])
        if not self._columns.has_truth and "expected_tools" not in chosen:
            flagged = sum(1 for field in chosen.keys() & {"unanswerable", "any_reply"} for _ in self._read(field))
            if flagged < sum(isinstance(row, dict) for _, row in self._table):
                raise self._columns.lacking(["answer"])

    def _read(self, *fields: str) -> Iterator[list[Any]]:
        """For a look at whole columns: the rows in which these are all filled and readable. It makes no notes."""
        wanted = [next(it for it in self._fields if it[0] == field) for field in fields]
        notes, self._notes = self._notes, RowNotes(self._notes.places)
        try:
            for _, row in self._table:
                with suppress(Fault):
                    if isinstance(row, dict) and all(found := [read(get(row)) for _, get, read in wanted]):
                        yield found
        finally:
            self._notes = notes

    def _split(self, cell: str, *, commas_are_text: bool) -> list[str]:
        """A line break separates only in a sheet, where it is how people type a list."""
        is_whole = "|" not in cell and "\n" in cell and not self._table.is_sheet
        if is_whole or self._no_split:
            return [cell]
        return cells.items(cell, commas_are_text=commas_are_text)

    def _items(self, value: Any, *, commas_are_text: bool = False) -> list[str]:
        opens_list = type(value) is str and value.lstrip().startswith("[")
        if opens_list and (not self._no_split or values.looks_structured(value)):
            value = values.parsed(value)
        if isinstance(value, list):
            return [values.text(it["text"] if isinstance(it, dict) and "text" in it else it) for it in value]
        cell = values.text(value)
        return self._split(cell, commas_are_text=commas_are_text) if cell else []

    def _forbidden(self, value: Any) -> list[str]:
        """A column named like must_not_contain comes from a test for substrings."""
        name = names.bare(self._columns.chosen["must_not_say"].name)
        is_substring = ("contain" in name or "substring" in name) and "must_not_say" not in self._columns.mapped
        return [anywhere(it) if is_substring and it else it for it in self._items(value)]

    def _expected_sources(self, value: Any) -> list[str]:
        value = values.structured(value)
        if isinstance(value, dict):
            is_graded = all(isinstance(it, (int, float)) for it in value.values())  # from each id to its relevance
            value = [id for id, grade in value.items() if grade > 0] if is_graded else [value]
        if isinstance(value, list):
            found = list(map(values.source_named, value))
        else:
            found = self._items(value, commas_are_text=not _IDS_IN_A_ROW.fullmatch(values.text(value)))
        return [it for it in dict.fromkeys(found) if it.lower() not in _NO_SOURCE]

    def _expected_tools(self, value: Any) -> list[str] | None:
        """None for a blank, which says nothing. An empty list says that no tool may be called."""
        value = values.parsed(value) if values.looks_structured(value) else value
        if not isinstance(value, (list, dict)):
            return self._items(value) or None
        calls = value if isinstance(value, list) else [value]
        if any(isinstance(it, dict) and any(map(it.get, _OF_A_CALL)) for it in calls):
            self._notes.add("only the names of the expected tools are kept, so their arguments are not checked")
        return list(dict.fromkeys(map(values.tool_named, calls)))

    def _all_of(self, value: Any) -> list[str] | bool | None:
        is_switch = not (self._has_keywords or isinstance(value, list)) and values.text(value).lower() in cells.SWITCHES
        return values.switch(value) if is_switch else self._items(value)

    def _is_unanswerable(self, value: Any) -> bool | None:
        switch = values.switch(value)
        is_inverse = names.bare(self._columns.chosen["unanswerable"].name) in names.ANSWERABLE
        return None if switch is None else switch != is_inverse

    def _question(self, value: Any) -> str | list[dict[str, str]]:
        inner = values.structured(value)
        is_chat = isinstance(inner, list) and (inner is value or any(isinstance(it, dict) for it in inner))
        return values.messages(inner) if is_chat else values.text(value)

    def _choices(self, value: Any) -> list[str]:
        value, labels = values.structured(value), None
        if isinstance(value, dict) and isinstance(value.get("text"), list):
            value, labels = value["text"], value.get("label")
        elif isinstance(value, dict):
            labels = sorted(label for label in value if value[label] is not None)
            value = [value[label] for label in labels]
        elif isinstance(value, list) and all(isinstance(it, dict) and "label" in it for it in value):
            labels = [it["label"] for it in value]
        texts = self._items(value)
        return values.LabelledChoices(texts, map(values.text, labels)) if isinstance(labels, list) else texts

    def _passages(self, value: Any) -> str | list[str]:
        found = values.passages(value)
        if isinstance(found, list) or "|" not in found or self._no_split:
            return found
        is_table = bool(re.search(r"(?m)^ *\|", found))
        if self._is_deepeval and not is_table:
            self._notes.add("the context was split at |, as DeepEval joins passages; to keep it, give --no-split")
            return cells.split(found, "|")
        if self._is_deepeval or not is_table:
            self._notes.add('the context has a |, and is kept as one passage; for several, write ["one", "two"]')
        return found

    def _unwrapped(self, value: dict[str, Any]) -> list[Any] | None:
        """The answers in SQuAD's object, or in TriviaQA's."""
        if isinstance(value.get("text"), list):
            return value["text"] or [UNANSWERABLE]
        if "value" in value and isinstance(value.get("aliases"), list):
            return [value["value"], *value["aliases"]]
        return None

    def _answers(self, value: Any) -> list[str]:
        if type(value) is str:
            cell = value.strip()
            if cell[:1] not in "[{" and "|" not in cell and "\n" not in cell:
                return [cell]
            return self._answers_in(cell)
        if value == [] and self._has_other_name:
            self._notes.add("the list of answers is empty, so a refusal is expected")
            return [UNANSWERABLE]
        return self._items(self._unwrapped(value) or value if isinstance(value, dict) else value)

    def _answers_in(self, cell: str) -> list[str]:
        if values.looks_structured(cell) and (cell[0] == "[" or cell[1] == "'"):
            return self._answers(values.parsed(cell))
        if isinstance(inner := values.structured(cell), dict) and (answers := self._unwrapped(inner)):
            return self._items(answers)
        if cell.startswith("[") and not self._no_split:
            raise Fault('could be a list or a text; write a list like ["1", "2"], or give --no-split for a text')
        if worked := _WORKED.fullmatch(cell):
            self._notes.add('the answer is a worked solution, so only its result "{}" is expected', clip(worked[1], 40))
            return [worked[1].strip()]
        answers = self._split(cell, commas_are_text=True) if cell else []
        if cell and answers != [cell]:
            self._notes.add("the answer was split into {}; to keep each answer whole, give --no-split", _shown(answers))
        return answers

    def _settle_question(self, case: Case) -> None:
        """The last message of the user's is the question. What follows it would give the answer away."""
        said = case["question"]
        at = max((at for at, message in enumerate(said) if message["role"] == "user"), default=None)
        if at is None:
            raise Fault('"question" has no message from the user; add one')
        case["question"] = said[at]["content"]
        if history := [*case.get("history", ()), *said[:at]]:
            case["history"] = history
        if said[at + 1 :]:
            self._notes.add("what follows the user's last message is left out")

    def _chosen(self, answer: str, choices: Sequence[str]) -> str:
        if not self._way:
            places = {values.choice_named(way, answer, choices) for way in ("text", "letter")}
            if len(found := [at for at in places if at is not None]) > 1:
                raise Fault(f"the answer \"{answer}\" is one choice's text and another's letter; give --answer-is")
            return unlettered(choices)[found[0]] if found else answer  # the lane reads "(b)", or says what is wrong
        if (at := values.choice_named(self._way, answer, choices)) is None:
            raise Fault(f'the answer "{clip(answer, 60)}" names no choice by --answer-is {self._way}; correct one')
        return unlettered(choices)[at]

    def _expects_refusal(self, case: Case) -> bool:
        """By a column like "unanswerable", by its group, or by an answer that is itself a refusal."""
        if "unanswerable" in case:
            return bool(case.pop("unanswerable"))
        given = next(filter(None, map(case.get, _EXPECTING)), None)
        if given is None:
            return folded(case.get("group", "")) in names.NO_ANSWER
        if given is True or "choices" in case or self._no_split:
            return False
        if not all(truths.is_refusal(answer, case["question"]) for answer in given):
            return False
        note = 'the answer "{}" is itself a refusal, so any refusal is expected; to keep it, give --no-split'
        self._notes.add(note, clip(given[0], 60))
        return True

    def _settle_keywords(self, case: Case) -> None:
        """Keywords are what the file's author checked replies by. A sentence beside them is only a sample reply."""
        if keywords := case.pop(names.KEYWORDS, None):
            case["all_of"] = keywords
        if any_of := case.pop("any_of", None):
            case["answer"] = any_of
        elif self._has_keywords and "all_of" in case:
            if self._is_guessed and "answer" in case and all(map(is_long, case["answer"])):
                self._notes.add("the answer is a sentence, so the keywords {} stand for it", _shown(case["all_of"]))
                del case["answer"]
            if "answer" not in case and len(case["all_of"]) == 1:
                case["answer"] = case.pop("all_of")

    def _drop_citations(self, case: Case) -> None:
        if "answer" in case and "choices" not in case and not self._no_split:
            answers = list(map(truths.without_citations, case["answer"]))
            if answers != case["answer"]:
                note = "without its citation marks, the answer is {}; to keep them, give --no-split"
                self._notes.add(note, _shown(answers))
                case["answer"] = answers

    def _settle_answer(self, case: Case) -> None:
        answers = case.get("answer", ())
        if len(answers) == 1 and answers[0].upper() == UNANSWERABLE:
            case["answer"] = [UNANSWERABLE]
        elif not answers:
            if is_unlabelled(case) and "expected_tools" not in case:
                raise Fault(f'"any_reply" needs "must_not_say", or no reply could be wrong; add it. {NO_ANSWERS}')
            if not (isinstance(case.get("all_of"), list) or takes_any_reply(case)):
                remedy = f"fill it in, or write {UNANSWERABLE} to expect a refusal (for a log, give --no-answers)"
                raise Fault(f'"answer" is blank; {remedy}')
            if takes_any_reply(case) and "any_reply" not in case:
                self._notes.add("it has no answer, so any reply passes that calls the expected tools")
        elif "choices" in case:
            case["answer"] = [self._chosen(answer, case["choices"]) for answer in answers]
            if len(set(case["answer"])) > 1 and self._is_guessed and self._has_other_name:
                flag = f'--map "answer={self._columns.chosen["answer"].name}"'
                raise Fault(f"the answer names several choices; if any one of them will do, give {flag}")
            if case["answer"][0].lower() in benchmarks.UNDECIDED and "refusal_choice" not in case:
                remedy = f"to expect a refusal, write {UNANSWERABLE} or, for a benchmark, give --format"
                self._notes.add(f'the choice "{{}}" counts as an answer; {remedy}', case["answer"][0])
        elif len(answers) > 1:
            case["answer"] = list(dict.fromkeys(answers))
        elif answers[0] in _GAPS:
            remedy = f"if there is none, write {UNANSWERABLE}"
            self._notes.add(f'the answer "{{}}" may be how a program wrote a gap; {remedy}', answers[0])
        elif len(answers[0]) < 6 and answers[0].lower() in _YES_OR_NO:
            case["answer"] = [_YES_OR_NO[answers[0].lower()]]

    def _apply_assertions(self, case: Case, given: list[Any], variables: dict[str, Any]) -> None:
        if forbidden := promptfoo.forbidden(given, variables):
            case["must_not_say"] = list(dict.fromkeys([*case.get("must_not_say", ()), *forbidden]))
        if "answer" not in self._columns.mapped:
            case |= promptfoo.expected(given, variables, self._notes.add)
        elif any(given):
            self._notes.add("the answer comes from --map, so of the assertions only those like not-contains are used")

    def _case(self, row: dict[str, Any]) -> Case:
        case: Case = {"id": "", "question": ""}
        field, variables = "", row["vars"] if isinstance(row.get("vars"), dict) else row
        try:
            for field, get, read in self._fields:
                cell = promptfoo.filled(get(row), variables) if self._columns.is_promptfoo else get(row)
                if (value := read(cell)) or value is False or (value == [] and field == "expected_tools"):
                    case[field] = value
            if self._columns.has_settings:
                field = "options"
                promptfoo.check_options(row.get(field))
            if self._columns.assertions:
                field = self._columns.assertions[0].name
                self._apply_assertions(case, [it.get(row) for it in self._columns.assertions], variables)
        except Fault as fault:
            raise fault.in_column(field) from None
        if type(case["question"]) is list:
            self._settle_question(case)
        if self._has_float_ids:
            case["id"] = case["id"].removesuffix(".0")
        if self._no_answers:
            return case | {"any_reply": True}
        self._drop_citations(case)
        if self._expects_refusal(case):  # which may come in any words, so that its keywords do not count
            case = {field: it for field, it in case.items() if field not in _EXPECTING} | {"answer": [UNANSWERABLE]}
        self._settle_keywords(case)
        self._settle_answer(case)
        if "choices" in case:
            case["choices"] = list(case["choices"])
        return case

    def __iter__(self) -> Iterator[Record]:
        for number, row in self._table:
            self._notes.number = number
            try:
                yield number, row if isinstance(row, Fault) else self._case(row)
            except Fault as fault:
                yield number, fault
