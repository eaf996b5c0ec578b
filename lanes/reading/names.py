"""Finds a conversation's names among a text's words."""

from collections.abc import Iterable
from functools import lru_cache

from lanes.reading.clauses import NAME
from lanes.reading.relations import RELATION_WORDS
from lanes.text import vocabulary as v
from lanes.text.markup import readable
from lanes.text.patterns import word_set
from lanes.text.tokens import Tokens
from lanes.text.vocabulary import NEGATIONS

Mentions = dict[int, tuple[int, str]]
"""From a name's first word to its end and its spelling."""

_GRAMMAR = v.AUXILIARIES | NEGATIONS | word_set("a an the i it in of to so as and or yes us")
_LABELS = word_set("answer conclusion question reasoning reason premise premises fact facts inference result step note")
_TALK = v.SOURCES | v.INFORMATION | v.EVIDENCE | _LABELS | word_set("logic word term meaning understanding")
_DETERMINERS = v.HANDED | word_set(
    """no any enough insufficient sufficient more further the your this these final short correct specific lack without
    have"""
)


def tokens_of(text: str) -> Tokens:
    """A name that is struck through has still been said."""
    return Tokens(readable(text, with_struck=True))


@lru_cache(maxsize=8192)
def _spellings(name: str) -> tuple[tuple[str, ...], ...]:
    """A name's words, then the same in the plural."""
    words = tuple(tokens_of(name).words)
    if not words:
        return ()
    last = words[-1]
    if len(last) < 3:
        return (words,)
    plurals = (last + "s", last + "es", *([last[:-1] + "ies"] if last.endswith("y") else []))
    return (words, *((*words[:-1], plural) for plural in plurals))


def mask(tokens: Tokens, names: Iterable[str]) -> tuple[list[str], Mentions]:
    """The words with each name's replaced by `NAME`, so that a name's "not" or "and" means nothing.

    The longest name wins, and a name wins over another's plural.
    """
    words, present = tokens.words, set(tokens.words)
    spelled: dict[tuple[str, ...], str] = {}
    for name in sorted(names):
        for plural, spelling in enumerate(_spellings(name)):
            if spelling[0] in present and (not plural or spelling not in spelled):
                spelled[spelling] = name
    openers = {spelling[0] for spelling in spelled}
    longest = max(map(len, spelled), default=0)
    masked, mentions = words.copy(), Mentions()
    for at, word in enumerate(words):
        if word not in openers or masked[at] is NAME:
            continue
        for end in range(min(at + longest, len(words)), at, -1):
            found = spelled.get(tuple(words[at:end]))
            if found is not None and (end - at > 1 or _is_name(tokens, at, found)):
                mentions[at] = end, found
                masked[at:end] = [NAME] * (end - at)
                break
    return masked, mentions


def _is_name(tokens: Tokens, at: int, name: str) -> bool:
    """A name such as "A" or "evidence" is also an ordinary word: "a kind", "no evidence", "the answer is"."""
    words = tokens.words
    word = words[at]
    if word in _GRAMMAR:
        return tokens.span(at, at + 1) == name
    if word not in _TALK:
        return True
    before, after = words[max(0, at - 3) : at], words[at + 1 : at + 4]
    if word in _LABELS and after[:1] == [":"]:
        return False
    if not before or before[-1] not in _DETERMINERS:
        return True
    related = not RELATION_WORDS.isdisjoint([*before[-2:], *after[:1]]) or "kind" in after or "kind" in before
    return related and before[-1] == "the"
