"""The layouts of public benchmarks. Each reader gives cases whose id may be blank, and raises Fault."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TextIO

from blake3 import blake3

from lanes.cases.faults import Fault, Record, bounded_lines
from lanes.generate.importing import values
from lanes.scoring.answers import UNANSWERABLE
from lanes.scoring.grading.choices import unlettered
from lanes.system.text import clip
from lanes.types.lane import Case

UNDECIDED = ("unknown", "uncertain", "maybe")
_DIRECTIONS = {"n": "north", "s": "south", "e": "east", "w": "west"}
_NOTHING = ["nothing", "none", "zero", "no objects"]


def _tag(text: str) -> str:
    return blake3(text.encode(errors="surrogatepass")).hexdigest(6)


def _with_choices(answer: str, choices: list[str]) -> Case:
    """The choice that leaves the question open is a refusal, and where it is right, any refusal is."""
    open_ = next((choice for choice in choices if choice.lower() in UNDECIDED), None)
    expected = {"choices": choices, "answer": [UNANSWERABLE if answer == open_ else answer]}
    return expected | ({"refusal_choice": open_} if open_ else {})


def is_squad(document: dict[str, Any]) -> bool:
    match document:
        case {"data": [{"paragraphs": list()}, *_]}:
            return True
    return False


def squad_rows(document: dict[str, Any]) -> Iterator[Any]:
    """One for each question, as Hugging Face lays them out."""
    try:
        for article in document["data"]:
            for paragraph in article["paragraphs"]:
                yield from (
                    {**it, "title": article.get("title"), "context": paragraph["context"]} for it in paragraph["qas"]
                )
    except (KeyError, TypeError, AttributeError):
        problem = 'it is not laid out as SQuAD is, with "context" and "qas" in each of the "paragraphs"'
        raise Fault(f"{problem}; correct it", 1) from None


def _squad(row: dict[str, Any]) -> Case:
    given = values.structured(row["answers"])
    texts = given["text"] if isinstance(given, dict) else [answer["text"] for answer in given]
    answers = list(dict.fromkeys(filter(None, map(values.text, texts))))
    if values.switch(row.get("is_impossible")) is bool(texts):
        raise Fault('"is_impossible" and "answers" disagree; correct one')
    context, title = values.text(row["context"]), values.text(row.get("title"))
    case = {"question": values.text(row["question"]), "context": context, "answer": answers or [UNANSWERABLE]}
    return case | {"id": values.text(row.get("id")), "group": title, "cluster": title or _tag(context)}


def _depth(row: dict[str, Any]) -> str:
    """PrOntoQA's proofs take two lines for each step. ProofWriter's ids name a theory's sort and depth."""
    if isinstance(proof := values.structured(row.get("explanation")), list):
        return f"depth {len(proof) // 2}"
    named = re.search(r"([A-Za-z]+)-[CO]WA-D(\d+)", values.text(row.get("id")))
    return f"depth {named[2]}, {named[1]}" if named else ""


def _proofwriter(row: dict[str, Any]) -> Case:
    options = values.structured(row["options"])
    choices, answer = list(unlettered(list(map(values.text, options)))), values.text(row["answer"])
    at = next((at for way in ("text", "letter") if (at := values.choice_named(way, answer, choices)) is not None), None)
    if at is None or not isinstance(options, list):
        raise Fault(f'the answer "{clip(answer, 40)}" names none of the "options"; correct it')
    context = values.text(row["context"])
    case = {"id": values.text(row.get("id")), "question": values.text(row["question"]), "context": context}
    return case | {"group": _depth(row), "cluster": _tag(context), **_with_choices(choices[at], choices)}


def _folio(row: dict[str, Any]) -> Case:
    premises, label = values.passages(row["premises"]), values.text(row["label"]).lower()
    context = "\n".join(map(str.strip, premises.split("\n") if isinstance(premises, str) else premises))
    answer = "Uncertain" if label in UNDECIDED else label.capitalize()
    if answer not in (choices := ["True", "False", "Uncertain"]):
        raise Fault(f'the label is "{clip(label, 40)}"; write True, False or Uncertain')
    if not (conclusion := values.text(row["conclusion"])):
        raise Fault('"conclusion" is blank; fill it in')
    question = f"Given these premises, is the following statement true, false or uncertain? {conclusion}"
    case = {"id": values.text(row.get("example_id")), "question": question, "context": context}
    return case | {"group": answer.lower(), "cluster": _tag(context), **_with_choices(answer, choices)}


LAYOUTS: Mapping[str, tuple[Callable[[dict[str, Any]], Case], tuple[str, ...]]] = {
    "squad": (_squad, ("question", "context", "answers")),
    "proofwriter": (_proofwriter, ("question", "context", "options", "answer")),
    "folio": (_folio, ("premises", "conclusion", "label")),
}
"""Each with the columns that it needs."""
FORMATS = (*LAYOUTS, "babi")


def case_of(layout: str, row: dict[str, Any] | Fault) -> Case | Fault:
    read, needed = LAYOUTS[layout]
    if isinstance(row, Fault):
        return row
    try:
        return {name: it for name, it in read(row).items() if it or name in ("id", "question")}
    except Fault as fault:
        return fault
    except (KeyError, TypeError):
        return Fault(f"it is not laid out as {layout} is, with {', '.join(needed)}; correct it")


def _babi_answer(answer: str, has_maybe: bool) -> Case:
    items = [item.strip() for item in answer.split(",")]
    if answer in ("yes", "no", "maybe"):
        return _with_choices(answer, ["yes", "no", "maybe"] if has_maybe else ["yes", "no"])
    if len(items) > 1 and set(items) <= {*_DIRECTIONS, *_DIRECTIONS.values()}:  # a path, whose order matters
        steps = [_DIRECTIONS.get(item, item) for item in items]
        return {"answer": [", then ".join(steps), ", then go ".join(steps)]}
    return {"all_of": items} if len(items) > 1 else {"answer": _NOTHING if answer in _NOTHING[:2] else items}


def babi(text: TextIO, name: str) -> Iterator[Record]:
    """A question's context is its story so far. The task comes from the file's name."""
    has_maybe = any("\tmaybe\t" in line for line in bounded_lines(text))
    task = re.search(r"qa\d+", name)
    group, story, first = task[0] if task else name.partition(".")[0], list[str](), 0
    text.seek(0)
    for number, line in enumerate(bounded_lines(text), 1):
        found = re.fullmatch(r"(\d+) +([^\t]*)(?:\t+([^\t]+).*)?", line.strip())
        if line.strip() and (not found or (found[2].strip().endswith("?") and not found[3])):
            form = "a number and a sentence or, with tabs between, a question and its answer"
            raise Fault(f"it is not a line of bAbI: {form}; check the file, and --format", number)
        if found and (found[1] == "1" or not first):
            story, first = [], number
        if found and found[3]:
            case = {"id": "", "question": found[2].strip(), "context": "\n".join(story), "group": group}
            yield number, case | {"cluster": f"{name}:{first}", **_babi_answer(found[3].strip(), has_maybe)}
        elif found:
            story.append(found[2].strip())
