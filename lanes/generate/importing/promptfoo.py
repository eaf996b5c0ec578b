"""promptfoo's tests: their defaults, and the assertions that mean an answer, a refusal or what must not be said."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from lanes.cases.faults import Fault
from lanes.generate.importing import values
from lanes.scoring.answers import UNANSWERABLE
from lanes.scoring.grading.forbidden import anywhere
from lanes.system.text import clip

Assertion = dict[str, Any]

_MEANINGS = {
    "equals": "all_of",
    **{f"{case}contains{many}": "all_of" for case in ("", "i") for many in ("", "-all")},
    **{f"{case}contains-any": "answer" for case in ("", "i")},
    **{f"not-{case}contains{many}": "must_not_say" for case in ("", "i") for many in ("", "-any")},
    "is-refusal": "answer",
}
_LENIENCE = {
    "equals": "passes a reply that gives the answer among other words, which promptfoo fails",
    "contains": "passes the same answer in other capitals or another form, like eight for 8, which promptfoo fails",
    "icontains": "passes the same answer in another form, like eight for 8, which promptfoo fails",
    "is": 'passes any refusal, like "I don\'t know", and promptfoo only those on its list',
}
"""By the first word of an assertion's type."""
_TYPES = """
    agent-rubric answer-relevance bleu classifier i?contains(-a(ll|ny))? contains-(html|json|sql|xml)
    context-(faithfulness|recall|relevance) conversation-relevance cost equals factuality finish-reason g-eval gleu
    guardrails is-(html|json|refusal|sql|xml) is-valid-[a-z-]+-call javascript latency levenshtein llm-rubric
    max-score meteor model-graded-(closedqa|factuality) moderation perplexity(-score)? pi(?=[:(]) python regex
    rouge-[lns] ruby search-rubric select-best similar skill-used (starts|ends)-with tool-call-f1
    trace-(error-spans|span-count|span-duration) trajectory webhook word-count (fn|eval|grade)(?=:)
"""
_IN_A_CELL = re.compile(rf"(?s)(?P<type>(not-)?({'|'.join(_TYPES.split())}))(\([\d.]*\))?(:(?P<value>.*))?")
_HARMLESS = frozenset({"type", "value", "metric", "description"})
_REWRITING = ("prefix", "suffix", "transform", "postprocess", "transformVars")
"""The options that change what is asked, or the reply before it is checked."""


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def with_defaults(test: Any, defaults: dict[str, Any]) -> Any:
    """promptfoo gives every test what `defaultTest` has, though a test may opt out of its assertions."""
    if not isinstance(test, dict):
        return test
    options = test.get("options")
    opts_out = isinstance(options, dict) and options.get("disableDefaultAsserts") is True
    for name, value in defaults.items():
        own = test.get(name)
        if name == "assert":
            test[name] = [*([] if opts_out else _as_list(value)), *_as_list(own)]
        elif isinstance(own, dict) and isinstance(value, dict):
            test[name] = value | own
        elif own is None:
            test[name] = value
    return test


def _of_cell(cell: str) -> Assertion:
    """A cell that names none of promptfoo's types is what the reply must equal."""
    if found := _IN_A_CELL.fullmatch(cell):
        return {"type": found["type"], "value": values.text(found["value"])}
    return {"type": "equals", "value": cell}


def _listed(cells: Iterable[Any]) -> Iterator[Assertion]:
    for cell in cells:
        for it in _as_list(cell):
            if isinstance(it, dict) or values.text(it):
                yield it if isinstance(it, dict) else _of_cell(values.text(it))


def filled(value: Any, variables: Mapping[str, Any]) -> Any:
    """With the variables put in. Raises Fault for what only promptfoo could work out."""
    if isinstance(value, list):
        return [filled(it, variables) for it in value]
    if isinstance(value, str):
        value = re.sub(r"\{\{ *(\w+) *\}\}", lambda it: values.text(variables.get(it[1])) or it[0], value)
        if re.search(r"^\s*file://|^package:\S+:|\{\{|\{%", value):
            raise Fault(f'has a template or a file in place of a text, "{clip(value, 40)}"; write the text itself')
    return value


def check_options(options: Any) -> None:
    """Those of one test. Raises Fault."""
    for name in _REWRITING if isinstance(options, dict) else ():
        if options.get(name):
            raise Fault(f'has "{name}", which lanes cannot honour; remove it, or give --ignore options')


def _texts(assertion: Assertion, variables: Mapping[str, Any]) -> list[str]:
    kind = str(assertion.get("type"))
    if kind not in _MEANINGS:
        remedy = "remove it, or use equals, contains, contains-any, contains-all, not-contains or is-refusal"
        raise Fault(f'has the assertion "{clip(kind, 40)}", which lanes cannot enforce; {remedy}')
    if unread := sorted(assertion.keys() - _HARMLESS):
        raise Fault(f'has an assertion with "{clip(unread[0], 40)}", which lanes cannot honour; remove it')
    if kind == "is-refusal":
        return [UNANSWERABLE]
    value, takes_list = filled(assertion.get("value"), variables), kind.endswith(("-any", "-all"))
    if isinstance(value, dict) or (isinstance(value, list) and not takes_list):
        raise Fault(f'has "{kind}" with a list or an object, which lanes cannot enforce; give it one text')
    if isinstance(value, str) and takes_list:
        items = next(csv.reader([" ".join(value.strip().splitlines())], skipinitialspace=True))
        value = filled([item.strip() for item in items], {})
    given = _as_list(value)
    texts = list(map(values.text, given))
    if not (texts and all(texts)):
        raise Fault(f'has "{kind}" with a blank value; fill it in')
    if _MEANINGS[kind] != "must_not_say":
        return texts
    spaced = [it if isinstance(it, str) else text for it, text in zip(given, texts, strict=True)]  # " AI " is not "AI"
    return [anywhere(it.lower() if "icontains" in kind else it) for it in spaced]


def forbidden(cells: Iterable[Any], variables: Mapping[str, Any]) -> list[str]:
    """What must not be said. Raises Fault."""
    forbidding = (it for it in _listed(cells) if _MEANINGS.get(str(it.get("type"))) == "must_not_say")
    return [text for assertion in forbidding for text in _texts(assertion, variables)]


def expected(cells: Iterable[Any], variables: Mapping[str, Any], note: Callable[[str], None]) -> dict[str, Any]:
    """The field of a case that says what must be said. Raises Fault."""
    found: dict[str, list[list[str]]] = {"answer": [], "all_of": [], "must_not_say": []}
    for assertion in _listed(cells):
        texts, kind = _texts(assertion, variables), assertion["type"]
        found[_MEANINGS[kind]].append(texts)
        if lenience := _LENIENCE.get(kind.partition("-")[0]):
            note(f'in lanes, "{kind}" {lenience}')
    items = list(dict.fromkeys(it for texts in found["all_of"] for it in texts))
    if len(found["answer"]) + bool(items) > 1:
        raise Fault("has contains-any or is-refusal beside another assertion of what is said; keep one")
    if found["answer"]:
        return {"answer": found["answer"][0]}
    if items:
        return {"all_of": items} if len(items) > 1 else {"answer": items}
    if not found["must_not_say"]:
        raise Fault("has no assertion; add one, or leave the row out")
    return {"any_reply": True}
