"""Finds the words that matter in a text, and cuts the text so that they stay."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lanes.types.verdict import Fault

Span = tuple[int, int]

_MOST_WINDOWS = 6
_LONGEST_WORD = 20
_OPENING = 40
"""Enough of a claim to find it. Its end may differ from the reply's, where a citation followed the full stop."""


def _found(text: str, phrase: str, *, only_whole: bool = False) -> list[Span]:
    """As whole words if there are any. The checks read a reply without its markup, and with plain quotes."""
    words = (re.sub("['\"]", "['\"‘’“”]", re.escape(word)) for word in phrase[:200].split())
    if not (pattern := r"[*_`]{0,3}\s+[*_`]{0,3}".join(words)):
        return []
    whole = rf"(?i)(?<![^\W_])(?<!\d[.,](?=\d)){pattern}(?![^\W_]|(?<=\d)[.,]\d)"
    found = [it.span() for it in re.finditer(whole, text)]
    return found if found or only_whole else [it.span() for it in re.finditer(f"(?i){pattern}", text)]


def first_spans(text: str, phrases: Iterable[str]) -> Iterator[Span]:
    return (span for phrase in dict.fromkeys(phrases) for span in _found(text, phrase)[:1])


def all_spans(text: str, phrases: Iterable[str], *, only_whole: bool = False) -> list[Span]:
    """In order, with those that overlap or stand side by side as one."""
    joined: list[Span] = []
    for start, end in sorted(span for phrase in phrases for span in _found(text, phrase, only_whole=only_whole)):
        if joined and not text[joined[-1][1] : start].strip(" "):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def spans_in_reply(reply: str, fault: Fault) -> list[Span]:
    """Its words within its claim, since other sentences may use them rightly. Without any, the claim itself."""
    claim = fault.claim.rstrip(".!?")
    at = reply.find(claim)
    opening = (at, at) if at >= 0 else next(first_spans(reply, [re.split(r" ?[\[(【]", claim[:_OPENING])[0]]), None)
    if opening is None:
        return all_spans(reply, fault.words)
    start, end = opening[0], min(len(reply), opening[0] + len(fault.claim))
    if not fault.words:
        return [(start, end)]
    within = all_spans(reply[start : end + (at < 0)], fault.words)
    return [(start + first, start + last) for first, last in within] or all_spans(reply, fault.words)


def _window(text: str, span: Span, margin: int) -> Span:
    """It ends at spaces where it can, since half a number would read as another."""
    begin, stop = max(0, span[0] - margin), min(len(text), span[1] + margin)
    after = text.find(" ", begin, min(span[0], begin + _LONGEST_WORD)) if begin else -1
    before = text.rfind(" ", max(span[1], stop - _LONGEST_WORD), stop + 1) if stop < len(text) else -1
    return begin if after < 0 else after + 1, stop if before < 0 else before


def around(text: str, spans: Iterable[Span], limit: int, gap: str = " … ") -> str:
    """About `limit` characters: the start, and what stands around the first `spans`. `gap` may count what it hides."""
    if len(text) <= limit:
        return text
    kept = sorted(list(spans)[: min(_MOST_WINDOWS, max(1, limit // 80))])
    if all(end <= limit - _LONGEST_WORD for _, end in kept):
        kept = []
    share = limit // (1 + len(kept))
    shown = _window(text, (0, 0), share)[1]
    parts = [text[:shown]]
    for span in kept:
        begin, stop = (max(shown, it) for it in _window(text, span, share // 2))
        parts += [gap.format(begin - shown) if begin > shown else "", text[begin:stop]]
        shown = stop
    return "".join([*parts, gap.format(len(text) - shown).rstrip() if shown < len(text) else ""])


def claim_parts(fault: Fault, limit: int) -> Sequence[str]:
    """The claim on one line, in parts of which every second is marked. Words that it does not show come last."""
    claim = " ".join(fault.claim.split())
    claim = around(claim, first_spans(claim, fault.words), limit, " ... ")
    edges = [0, *(edge for span in all_spans(claim, fault.words) for edge in span), len(claim)]
    parts = [claim[start:end] for start, end in pairwise(edges)]
    if unseen := [" ".join(it.split()) for it in fault.words if it.strip() and not _found(claim, it)]:
        parts[-1] += " (also " if parts[1:] else " ("
        parts += [", ".join(unseen), ")"]
    return parts
