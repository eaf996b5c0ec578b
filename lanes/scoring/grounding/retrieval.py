"""`source_recall`: whether a reply's sources hold those that its case expects."""

import re
from collections.abc import Sequence

from lanes.scoring.added import with_checks
from lanes.scoring.grounding.addresses import bare
from lanes.scoring.grounding.citing import spellings
from lanes.scoring.grounding.grounds import Passage, sources_of
from lanes.system.text import clip
from lanes.text.citations import FILE
from lanes.text.markup import plain
from lanes.text.tokens import UNSPACED
from lanes.types.lane import RECALL, SOURCES, Case, Lane, Metric, Observed, Score, at_least

_METRIC = Metric(
    RECALL,
    "Of the cases that have `expected_sources`, the share with all of them among the reply's sources.",
    at_least("0.8"),
    rests_on=SOURCES,
)
_NEARLY_ALL = 0.8
"""Of a long passage, which a retriever may have cut at other places."""
_LONG = 20


def _words(text: str) -> list[str]:
    return re.findall(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_])+", plain(text).casefold())


def _is_named(expected: str, source: Passage) -> bool:
    """A path may have more folders before it on either side."""
    wanted, paths = bare(expected.replace("\\", "/")), [bare(name).partition("?")[0] for name in source.names]
    is_a_tail = any(it.endswith(f"/{wanted}") or ("." in it and wanted.endswith(f"/{it}")) for it in paths)
    is_headed = (
        not source.names and bool(FILE.fullmatch(wanted)) and wanted in source.text[: len(wanted) + 10].casefold()
    )
    return is_a_tail or is_headed or any(wanted in spellings(name) for name in source.names)


def _is_quoted(wanted: Sequence[str], texts: Sequence[list[str]]) -> bool:
    if len(wanted) < _LONG:
        return any(f" {' '.join(wanted)} " in f" {' '.join(words)} " for words in texts)
    known = {it for words in texts for it in zip(words, words[1:], words[2:], strict=False)}
    found = [it in known for it in zip(wanted, wanted[1:], wanted[2:], strict=False)]
    return sum(found) >= _NEARLY_ALL * len(found)


def _may_be_words(expected: str, *, has_ids: bool) -> bool:
    """A name is not sought in the texts, which may only point to it."""
    if FILE.fullmatch(expected) or re.fullmatch(r"[a-zA-Z_#-]*\d[\w-]*", expected, re.ASCII):
        return False
    return not has_ids or len(_words(expected)) > 2 or bool(re.search(r"\d", expected))


def _missing(expected: Sequence[str], sources: Sequence[Passage]) -> list[str] | None:
    """None if only the text of the sources could tell."""
    unnamed = [it for it in expected if not any(_is_named(it, source) for source in sources)]
    has_ids, texts = any(it.names for it in sources), [_words(it.text) for it in sources if unnamed and it.text]
    phrases = [it for it in unnamed if _may_be_words(it.strip(), has_ids=has_ids)]
    if sources and not texts and unnamed and all(len(_words(it)) > 3 for it in unnamed) and phrases == unnamed:
        return None
    return [it for it in unnamed if not (it in phrases and _is_quoted(_words(it), texts))]


def with_recall(lane: Lane, *, is_gated: bool) -> Lane:
    def check(case: Case, observed: Observed) -> Score:
        if not case.get("expected_sources"):
            return Score(True, {}, "")
        sources = sources_of(observed.replies[0][-1])
        missing = _missing(case["expected_sources"], sources) if SOURCES in observed.signals else None
        why = f'its sources lack "{clip(missing[0], 80)}"' if missing else ""
        return Score(not (missing and is_gated), {RECALL: None if missing is None else not missing}, why)

    return with_checks(lane, [_METRIC], check, lambda case: {} if case.get("expected_sources") else {RECALL: None})
