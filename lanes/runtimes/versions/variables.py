"""Which environment variables are inputs of a runtime that reads them.

Rotating a key must cost no replies, and a key's digest must never reach a cache that others can read. But TOKEN_LIMIT
and SORT_KEY are settings, so the name alone does not always tell. The word lists are model-written.
"""

import re

from lanes.runtimes.versions import digests
from lanes.system.credentials import is_secret

_OF_THE_SHELL = frozenset({"_", "OLDPWD", "PWD", "SHLVL", "PYTHONHASHSEED"})
# Patterns are compiled on first use: every build imports this, and most read no variable.
_OF_THE_MACHINE = (
    r"PATH|HOME|USER(NAME)?|L(OG)?NAME|HOSTNAME|SHELL|TERM(INFO|_PROGRAM\w*)?|COLUMNS|LINES|(NO_|FORCE_|CLI)?COLOR(TERM)?"
    r"|(WAYLAND_)?DISPLAY|EDITOR|PAGER|LANG|LC_(ALL|CTYPE|MESSAGES)|TE?MP(DIR)?|VIRTUAL_ENV|CUDA_VISIBLE_DEVICES|CI"
    r"|GITHUB_(ACTIONS|SHA|REF\w*|RUN_\w+|WORKSPACE)|(HTTPS?|ALL|NO)_PROXY|\w+_(CA_BUNDLE|NUM_THREADS)|_?PYTHON[A-Z]*"
    r"|(XDG|SSL|SSH|TTY|LD|DYLD|OMP|KMP|MALLOC|CONDA|PYTEST|_?PYTHON|DASK|VSCODE|JPY|JUPYTER)_\w*"
)
_CREDENTIAL = (
    r"(API|ACCESS|AUTH|BEARER|PRIVATE|SECRET|SESSION|REFRESH|LICEN[CS]E|SUBSCRIPTION|SIGNING|HF|HUB|GH|OPENAI|ANTHROPIC)"
    r"_?(KEY|TOKEN)(_ID|_?\d+)?$|(SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_?\d+)?$"
)
_MAYBE_CREDENTIAL = r"(^|_)(KEY|TOKEN)(_?\d+)?$|API_?KEY|SECRET|PASSW|CREDENTIAL"
_NO_SECRET = r"(?i)true|false|yes|no|on|off|\d{1,3}"
_RANDOM = r"(?=[A-Za-z0-9]*(\d[A-Za-z]|[A-Za-z]\d))[A-Za-z0-9]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

WHOLE_ENVIRONMENT = "env-names:"
SET = "set"
"""Stands for a credential's value. Only its absence is an input, so a machine without the key can use the cache."""
UNTOLD = "untold"
"""Stands for a value that may be a secret as well as a setting."""


def is_of_the_machine(name: str) -> bool:
    """Libraries read these by the dozen, and they differ between any two terminals."""
    return bool(re.fullmatch(_OF_THE_MACHINE, name.upper()))


def is_credential(name: str) -> bool:
    return is_secret(name) and bool(re.search(_CREDENTIAL, name.upper()))


def input_of(name: str) -> str | None:
    """The input that reading it makes. The kind "keyed" is for a name that is, or resembles, a secret's."""
    return None if name in _OF_THE_SHELL else f"{'keyed' if is_secret(name) else 'env'}:{name}"


def keyed(name: str, value: str | None) -> str:
    """What a manifest may hold of such a variable."""
    if not value:
        return digests.ABSENT
    if re.fullmatch(_NO_SECRET, value):  # as in REQUIRE_PASSWORD=true
        return digests.of_value(value)
    is_random = bool(re.search(_RANDOM, value))
    if is_credential(name) or re.search(_MAYBE_CREDENTIAL, name.upper()):
        return SET if is_random or is_credential(name) else UNTOLD
    return UNTOLD if is_random else digests.of_value(value)
