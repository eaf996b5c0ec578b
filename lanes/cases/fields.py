"""What a field that its lane does not read seems to be for, going by its name. The word lists are model-written."""

import re
from typing import Literal

_FORBIDS = re.compile(
    r"(must|should|does|do)no?t(say|contain|include|mention)?"
    r"|(never|not)(say|contain|include|mention)s?|forbidden"
)
_INSTRUCTIONS = frozenset(
    """
    must should not never forbid forbidden banned prohibited disallowed exclude excluded avoid blacklist blocklist
    require required expect expected assert assertion contain include accept accepted acceptable allowed alias aliases
    alternative synonym answer answerable unanswerable impossible refuse refusal abstain truth gold ideal correct
    reference target keyword regex match exact sensitive strict tolerance rubric criteria threshold weight skip xfail
    ignore disabled enabled max min history message conversation turn dialogue system prompt instruction premise
    context passage document doc fact choice option of judge scorer grader temperature
    """.split()  # noqa: SIM905
)
_NOTES = frozenset(
    """
    note comment remark description explanation rationale reason source origin url link tag label category topic
    domain title difficulty author owner reviewer ticket date created updated id meta metadata
    """.split()  # noqa: SIM905
)


def forbids(field: str) -> bool:
    """Whether it can only mean `must_not_say`."""
    return not field.startswith("_") and bool(_FORBIDS.fullmatch(re.sub(r"[\W_]", "", field.casefold())))


def purpose(field: str) -> Literal["instruction", "note", "unknown"]:
    """An instruction is meant to change what is asked, or how it is graded."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", field).lower().split()
    forms = [{word, word.removesuffix("s")} for word in words]
    is_note, instructs = bool(forms and forms[-1] & _NOTES), any(form & _INSTRUCTIONS for form in forms)
    if field.startswith("_") or (is_note and not instructs):
        return "note"
    return "instruction" if instructs and not is_note else "unknown"
