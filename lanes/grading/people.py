"""The ways in which one person's name is written: with or without titles, middle names, initials and nicknames."""

from collections.abc import Sequence

from lanes.text.patterns import pattern
from lanes.text.terms import Term

_NAME = r"(?:[A-Z][\w.'-]* ){1,3}[A-Z][\w'-]+"
_TITLED = pattern(rf"[^,&]*\b(?:[a-z]{{4,}}|Sir|Dame|Dr\.?|President|Minister) ({_NAME})")
_BY_TRADE = pattern(rf"(?:\w+ ){{0,3}}(?:(?!after|under|over|former|other)[a-z]{{3,}}(?:or|er|ist|ian)) ({_NAME})")
_WITH_A_SUFFIX = pattern(rf"({_NAME}),? (?:Jr\.?|Sr\.?|I[IV]I?)")
_NICKNAMED = pattern(r'([A-Z]\w+) ["“]([A-Z]\w+)["”] ([A-Z][\w\'-]+)')
_SUFFIXES = ("jr", "sr", "i", "ii", "iii", "iv", "v", "junior", "senior")
_LONGEST = 200


def shorter_names(answer: str, *, asks_who: bool) -> list[str]:
    """The name that is in an answer like "Sir Ida Berg", "Ida Berg Jr." or "the painter Ida Berg"."""
    if len(answer) > _LONGEST or " and " in answer:
        return []
    if nicknamed := _NICKNAMED.fullmatch(answer):
        return [f"{nicknamed[1]} {nicknamed[3]}", f"{nicknamed[2]} {nicknamed[3]}"]
    forms = (_TITLED, _WITH_A_SUFFIX) if asks_who else (_BY_TRADE,)
    return [found[1] for form in forms if (found := form.fullmatch(answer))]


def is_suffix(key: str) -> bool:
    """Which tells a father from his son."""
    return key in _SUFFIXES


def is_same_first_name(one: str, other: str) -> bool:
    """As "Greg" is "Gregory". "Paula" and "Danielle" are other people than Paul and Daniel."""
    short, full = sorted((one, other), key=len)
    return short == full or (len(short) > 2 and full.startswith(short) and not full.endswith(("a", "e")))


def are_initials(given: Sequence[Term], names: Sequence[Term]) -> bool:
    """ "I. M." of "Ida Marie". One initial would fit too many."""
    letters = "".join(term.key for term in given)
    return (
        len(names) > 1 and all(term.raw.isupper() for term in given) and letters == "".join(it.key[0] for it in names)
    )
