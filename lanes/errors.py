"""The failure that users are meant to see."""

from collections.abc import Iterable


class LanesError(Exception):
    """Could not measure (exit 2). The message says where, what and what to do, and is shown without a traceback."""


class ScorerFailed(LanesError):
    """A user's scorer raised, or returned what it must not."""


class StaleCases(LanesError):
    """The documents have changed under a lane's cases, so that their labels may be untrue."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a mistyped name: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    names = sorted(known)
    typed, spellings = word.casefold(), {name.casefold(): name for name in names}
    near = get_close_matches(typed, spellings, n=1) or [name for name in spellings if typed and name.startswith(typed)]
    if near:
        return f'did you mean "{spellings[near[0]]}"?'
    return f"use one of: {', '.join(names)}" if names else "there is none to choose from"
