"""What a runtime may do that tracing cannot follow, and which setting makes up for each.

A manifest notes a cause as `unseen:TEXT`, where the text follows the runtime's name in a sentence.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # workers import this
    from lanes.types.runtime import Runtime

SERVER = "is a server"
CHILD = "starts a child process"
NETWORK = "opens a network connection"
ATTACHES = "attaches a database out of sight"
TIMES = "looks at when folders were changed"
STATE = "changes files in the cache folder that it also reads"
EARLIER = "was traced by an earlier release of lanes"
NATIVE = "may read files natively, through {}"
ENVIRONMENT = "reads variables through {}"
MAYBE_SECRET = "reads ${}, which is named like a secret"
LIKELY_SECRET = "takes ${}, which looks like a secret"

_SERVED = "set a `version` that you change with the server, or list in `watch` the files that it is made from"
_NAMED = "list it in `env` if it is a setting; end its name with _API_KEY if it is a secret; or set `version`"
_REMEDIES = {
    SERVER: _SERVED,
    NETWORK: _SERVED,
    STATE: "set `version` or, if they change no reply, keep them under scratch/ in that folder",
    EARLIER: "give reask=none; otherwise it is asked again only this once",
    ENVIRONMENT: "list all of those variables in `env`, or set `version`",
    MAYBE_SECRET: _NAMED,
    LIKELY_SECRET: _NAMED,
}


def causes(inputs: Iterable[str]) -> list[str]:
    return sorted(name.partition(":")[2] for name in inputs if name.startswith("unseen:"))


def _is(cause: str, template: str) -> bool:
    return cause.startswith(template.partition("{}")[0])


def remedy(cause: str) -> str:
    files = 'list the files that it reads in `watch`, like watch = ["data/**"], or set `version`'
    return next((text for template, text in _REMEDIES.items() if _is(cause, template)), files)


def _is_declared(cause: str, runtime: "Runtime") -> bool:
    if _is(cause, LIKELY_SECRET) and runtime.watch:
        return True
    if _is(cause, MAYBE_SECRET) or _is(cause, LIKELY_SECRET):
        variable = cause.partition("$")[2].partition(",")[0]
        return any(fnmatchcase(variable, pattern) for pattern in runtime.env)
    return cause != EARLIER and bool(runtime.env if _is(cause, ENVIRONMENT) else runtime.watch)


def undeclared(runtime: "Runtime", found: Iterable[str]) -> list[str]:
    """The causes that its settings say nothing of. A runtime that has any, and no `max_age`, is unseen."""
    return [] if runtime.version else [cause for cause in found if not _is_declared(cause, runtime)]
