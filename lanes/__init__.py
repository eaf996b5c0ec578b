"""Reproducible evidence that a language runtime composes what it was taught and refuses what it cannot ground.

The public API is `Reply`, `read_reply` and what dodo.py imports from `lanes.tasks`. Every other module is private.
"""

TYPE_CHECKING = False  # `typing` is slow to import, and every worker and `lanes --help` pass through here
if TYPE_CHECKING:
    from lanes.reading import read_reply
    from lanes.types.reply import Reply

__version__ = "0.1.0"
__all__ = ["Reply", "read_reply"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'lanes' has no attribute {name!r}")
        from importlib import import_module

        value = globals()[name] = getattr(
            import_module("lanes.types.reply" if name == "Reply" else "lanes.reading"), name
        )
        return value
