"""Reproducible evidence that a language runtime composes what it was taught and refuses what it cannot ground.

The public API is these names, and what dodo.py imports from `lanes.tasks`. Every other module is private.
"""

TYPE_CHECKING = False  # `typing` is slow to import, and every worker and `lanes --help` pass through here
if TYPE_CHECKING:
    from lanes.api import run
    from lanes.errors import LanesError
    from lanes.scoring.reading import read_reply
    from lanes.types.reply import Reply

__version__ = "0.1.0"
__all__ = ["LanesError", "Reply", "read_reply", "run"]

_HOMES = {"LanesError": "errors", "Reply": "types.reply", "read_reply": "scoring.reading", "run": "api"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lanes' has no attribute {name!r}")
        from importlib import import_module

        value = globals()[name] = getattr(import_module(f"lanes.{_HOMES[name]}"), name)
        return value
