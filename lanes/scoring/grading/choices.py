"""Multiple choice: how the options are shown, and which of them a reply picks."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from lanes.scoring.grading.doubts import Doubts
from lanes.scoring.grading.finding import mentions
from lanes.scoring.grading.search import Mention, Search
from lanes.scoring.reading.matching import fold
from lanes.text.markup import plain
from lanes.text.patterns import pattern, word_set
from lanes.text.vocabulary import PERHAPS

LETTERS = ascii_uppercase

_BEFORE_PICK = pattern(
    r"\b(answer|option|choice|one) (is|would be)( option| choice)?$|\bi (choose|pick|select)( option)?$"
)
_BETWEEN_PICKS = PERHAPS | word_set("or and either both it is could be the answer a option options")


def spelling(text: str) -> str:
    """What must be equal for a reply to be the answer in any language."""
    bare = fold(text).strip("\"'«» ").rstrip(".!。 ").strip("\"'«» ")
    return re.sub(r"(?<=\d) (?=\d{3}\b)", "", bare) or fold(text)


def unlettered(choices: Sequence[str]) -> Sequence[str]:
    """Without the letters that a sheet may already give them, as in "A. Mars|B. Venus"."""
    found = [
        re.fullmatch(rf"(?is)\s*\(?{letter}[.):] +(\S.*)", it) for letter, it in zip(LETTERS, choices, strict=False)
    ]
    return [it[1] for it in found if it] if all(found) else choices


def shown(choices: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {choice}" for letter, choice in zip(LETTERS, choices, strict=False))


def named(text: str, choices: Sequence[str]) -> list[int]:
    """The choices that this whole text can name: first by their words, then as "B", "(b)" or "B. Leeds"."""
    said, options = spelling(plain(text)), [spelling(plain(choice)) for choice in choices]
    found = [at for at, option in enumerate(options) if option == said]
    if lettered := re.fullmatch(r"(?:option )?[(\[]?([a-z])(?:[.:)\]] ?| - | (?=\()|$)(.*)", said):
        at = LETTERS.index(lettered[1].upper())
        found += [at] if at < len(options) and options[at] in (lettered[2] or options[at], lettered[2][1:-1]) else []
    return list(dict.fromkeys(found))


def mentioned(search: Search) -> dict[int, list[Mention]]:
    """By choice. "York" is not mentioned by the words of another choice, "New York"."""
    choices = search.question.choices
    found = [(at, it) for at, choice in enumerate(choices) for it in mentions(search, choice)]
    found += [(at, it) for at in range(len(choices)) for it in mentions(search, LETTERS[at])]
    kept: dict[int, list[Mention]] = {}
    reached = (0, 0)
    for at, mention in sorted(found, key=lambda pair: (pair[1].start, -pair[1].end)):
        if mention.end > reached[1] or mention[:2] == reached:
            kept.setdefault(at, []).append(mention)
            reached = mention[:2]
    return kept


def _is_announced(search: Search, mention: Mention) -> bool:
    """ "The answer is B", or a reply that opens with "B." or "B, since"."""
    if mention.start:
        return bool(
            _BEFORE_PICK.search(" ".join(it.key for it in search.terms[max(0, mention.start - 5) : mention.start]))
        )
    return bool(re.match(r"[.:)]|,? (since|because)\b| - ", search.text[search.terms[mention.end - 1].end :][:12]))


def picked(search: Search) -> tuple[list[int], Sequence[str], str]:
    """The choices that the reply picks, its words for them, and any doubt about that."""
    found = mentioned(search)
    words = [search.span(*some[0][:2]) for some in found.values()]
    if len(found) > 1:
        covered = {at for some in found.values() for it in some for at in range(it.start, it.end)}
        if all(at in covered or term.key in _BETWEEN_PICKS for at, term in enumerate(search.terms)):
            return list(found), words, ""
        announced = {
            at: some for at, every in found.items() if (some := [it for it in every if _is_announced(search, it)])
        }
        lettered = len(re.findall(r"(?m)(?:^|\s)\(?[A-Z][.)] ", search.text)) > 1  # the options, repeated
        announced = {at: some for at, some in announced.items() if some[-1].start or not lettered}
        if len(announced) != 1:
            return list(found), words, "stands among other choices"
        found = {at: [it for it in found[at] if it.start >= some[-1].start] for at, some in announced.items()}
    for at, some in found.items():
        mention, doubt = Doubts(search, some).settle()
        return [at], [search.span(*mention[:2])], doubt
    return [], (), ""
