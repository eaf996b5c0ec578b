"""Says, in the user's terms, why a case does not fit its lane's schema."""

import json
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry

from lanes.errors import suggest
from lanes.system.text import clip

_TYPES = {
    "string": "text in quotes",
    "array": "a list in [ ]",
    "object": "an object in { }",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
}


def _field(error: ValidationError, *more: str) -> str:
    steps = [f"[{step}]" if isinstance(step, int) else f".{step}" for step in (*error.absolute_path, *more)]
    return f'"{"".join(steps)[1:]}"' if steps else "the case"


def _problems(error: ValidationError) -> Iterator[str]:
    field = _field(error)
    value: Any = error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    shown = clip(json.dumps(value, ensure_ascii=False), 60)
    match str(error.validator):
        case "required":
            spare = [key for key in value if key not in schema.get("properties", ())]
            for name in rule:
                if name not in value:
                    near = get_close_matches(name, spare, n=1)
                    yield f"{_field(error, name)} is missing; " + (f'rename "{near[0]}"' if near else "add it")
        case "enum":
            yield f"{field} is {shown}; {suggest(str(value), map(str, rule))}"
        case "type":
            kinds = [rule] if isinstance(rule, str) else rule
            yield f"{field} is {shown}; make it {' or '.join(_TYPES[kind] for kind in kinds)}"
        case "pattern" if not value.strip():
            yield f"{field} is blank; fill it in"
        case "minItems" if not value:
            yield f"{field} is empty; give at least one"
        case "maxItems":
            yield f"{field} has {len(value):,} items, and the limit is {rule:,}; shorten it"
        case "minimum":
            yield f"{field} is {shown}; make it {rule} or more"
        case _:
            yield f"{field}: {schema.get('description') or clip(error.message)}; correct it"


def explain(schema: Mapping[str, Any], case: Any) -> list[str]:
    validator = Draft202012Validator(schema, registry=Registry())  # an empty registry fetches no remote $ref
    problems = [problem for error in validator.iter_errors(case) for problem in _problems(error)]
    return list(dict.fromkeys(problems))[:10] or ["a field holds only white space; fill it in"]
