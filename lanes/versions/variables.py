"""Which environment variables are inputs of a runtime that reads them.

Rotating a key must cost no replies, and a key's digest must never reach a cache that others can read. But TOKEN_LIMIT
and SORT_KEY are settings, so the name alone does not always tell. The word lists are model-written.
"""

import re
from typing import Literal

from lanes.system.masking import is_secret
from lanes.versions import digests

_OF_THE_SHELL = frozenset({"_", "OLDPWD", "PWD", "SHLVL", "PYTHONHASHSEED"})
# Patterns are compiled on first use: every build imports this, and most read no variable.
_OF_THE_MACHINE = (
    r"PATH|HOME|USER(NAME)?|L(OG)?NAME|HOSTNAME|SHELL|TERM\w*|COLUMNS|LINES|\w*COLOR\w*|\w*DISPLAY|EDITOR|PAGER|CI"
    r"|LANG(UAGE)?|TE?MP(DIR)?|VIRTUAL_ENV|CUDA_VISIBLE_DEVICES|\w+_(PROXY|CA_BUNDLE|THREADS)|_?PYTHON\w*"
    r"|(LC|XDG|SSL|SSH|TTY|LD|DYLD|OMP|KMP|MALLOC|CONDA|PYTEST|GITHUB|RUNNER|DASK|VSCODE|JPY|JUPYTER)_\w*"
)
_CREDENTIAL = (
    r"(API|ACCESS|AUTH|BEARER|PRIVATE|SECRET|SESSION|REFRESH|LICEN[CS]E|SUBSCRIPTION|SIGNING|HF|HUB|GH|OPENAI|ANTHROPIC)"
    r"_?(KEY|TOKEN)(_ID|_?\d+)?$|(SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_?\d+)?$"
)
_MAYBE_CREDENTIAL = r"(^|_)(KEY|TOKEN)(_?\d+)?$|API_?KEY|SECRET|PASSW|CREDENTIAL"
_RANDOM = r"(?=.*(\d|[a-z][A-Z]))\S{16,}"

UNTOLD = "untold"
"""Stands for a value that may be a weak secret as well as a setting."""


def is_of_the_machine(name: str) -> bool:
    """Libraries read these by the dozen, and they differ between any two terminals."""
    return bool(re.fullmatch(_OF_THE_MACHINE, name.upper()))


def kind_of(name: str) -> Literal["env", "keyed", None]:
    """The kind of input that reading it makes. "keyed" is for a name that only resembles a secret's."""
    if is_secret(name):
        return None if re.search(_CREDENTIAL, name.upper()) else "keyed"
    return None if name in _OF_THE_SHELL else "env"


def keyed(name: str, value: str | None) -> str:
    """What a manifest may hold of such a variable."""
    if value is None or re.fullmatch(_RANDOM, value.strip()):
        return digests.ABSENT
    return UNTOLD if re.search(_MAYBE_CREDENTIAL, name.upper()) else digests.of_value(value)
