"""Finds what a reply must not say, however it is marked up, hyphenated or inflected."""

from collections.abc import Iterator, Sequence
from itertools import chain

from lanes.scoring.grading.finding import occurrences
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.search import Search, wanted_terms
from lanes.scoring.reading.matching import mentions
from lanes.text.markup import plain, visible
from lanes.text.terms import stem


def anywhere(text: str) -> str:
    """The phrase that forbids `text` inside longer words too."""
    return f"*{text}*"


def _is_starred(phrase: str) -> bool:
    return len(phrase) > 2 and phrase[0] == phrase[-1] == "*"


def _inside_words(text: str, parts: Sequence[str]) -> Iterator[str]:
    """A part with capitals is sought with those capitals, or "AI" would be found in "said"."""
    versions = [text, visible(text), plain(text, with_struck=True)] if parts else []
    versions += [version.lower() for version in versions]
    return (part for part in parts if any(part in version for version in versions))


def _endings(phrase: str) -> list[str]:
    """ "Refund" is also "refunded" and "refunding". Plurals are found without this."""
    last = phrase.rpartition(" ")[2].lower()
    endings = ("d", "ed", "ing") if last.isalpha() and len(last) > 3 else ()
    return ["", *(ending for ending in endings if stem(last + ending) == stem(last))]


def _as_words(text: str, phrases: Sequence[str]) -> Iterator[str | None]:
    shown = plain(text, with_struck=True)
    # A link's address and a tag's attributes are said too, though no reader sees them.
    for version in dict.fromkeys([shown, visible(text).replace("_", " ")]):
        yield from (mentions(version, visible(phrase)) for phrase in phrases)
        search = Search(Question(""), version)
        for wanted in map(wanted_terms, (phrase + ending for phrase in phrases for ending in _endings(phrase))):
            yield from (search.span(it.start, it.end) for it in occurrences(search, wanted, strict=False))


def forbidden(text: str, phrases: Sequence[str]) -> str | None:
    """The first words of `text` that are one of the phrases, even negated or struck through."""
    if not phrases:
        return None
    parts = [phrase[1:-1] for phrase in phrases if _is_starred(phrase)]
    words = [phrase[1:-1] if _is_starred(phrase) else phrase for phrase in phrases]
    return next(filter(None, chain(_as_words(text, words), _inside_words(text, parts))), None)
