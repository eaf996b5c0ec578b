"""The names and quotations of a reply that its grounds lack. The word lists are model-written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import pairwise, starmap

from lanes.scoring.grounding.grounds import Grounds
from lanes.scoring.grounding.known import MONTHS, figures_in
from lanes.text.inquiry import TALK
from lanes.text.markup import normalized
from lanes.text.patterns import pattern, word_set
from lanes.text.people import FIRST_NAMES
from lanes.text.sentences import ABBREVIATIONS
from lanes.text.stated import DATE, UNITS
from lanes.text.vocabulary import GRAMMAR

_QUOTATION = pattern(r"""(?<!\w)"([^"]++)"|«([^«»]++)»|(?<![^\s(])'(\w[^']{12,300}+)'(?!\w)""")
_SUGGESTING = pattern(
    r"(?i)\b(?:ask|try|search|type|example|instance|e\.g|like|such as|as in|question|query|answer|about|regarding)"
    r"(?:ing)?(?: (?:for|me|is))?\W{0,4}$"
)
_WORD = pattern(r"[^\W_]+")
_CAPITALISED = pattern(r"(?<![\w'])(?:[A-ZÀ-ÞА-Я]|[a-z]{1,2}[A-Z])[^\W\d_]++(?!\d)")
_JOINT = pattern(r"[ -]|\. | (?:of|de|van|von|&) ")
_OPENING = pattern(r"(?:^|[:.!?|—–•(\[]|\s-|=>?|->)[\W_]*$")
_LABEL = pattern(r"[^:=]{1,60}(?::(?!\d)|=)|\|[^|]{1,60}\||(?:[A-Z][a-z']*+ ){3,9}[A-Z][a-z]*+!?$")
_CAPITALISED_RUN = pattern(r"\b[A-Z][\w.]*+(?:[ -](?:(?:of|and|the|for) )*+[A-Z][\w.]*+)++|(?:[A-Z]\.){2,}")
_FILLING = pattern(
    r"(?:[:|] |[(\[])[A-Z]\w+(?<!ed)(?<!ing)(?<!ble)(?<!al)(?<!ly)(?<!ive)(?: [A-Z]\w+)*+ ?(?:[|)\]]|\.?$)"
)
"""All of a cell or a bracket, or all that follows a label, unless it ends as an adjective does."""
_OF_A_PLACE = pattern(r"(?:ans?|ish|ese|ic|ists?|ism|i)$")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = "(mon|tue|wed|thu|fri|sat|sun)"
_RANGE_OF_DAYS = pattern(rf"\b{_DAY}\w*\.?(?: ?[-–] ?| to | through ){_DAY}")
_ORDINARY = word_set(
    """ok am pm fy wed sat sun asap tl faq hr celsius fahrenheit english internet option free none customer support team
    service care human resources desk center centre manager department api http https id url json error failed"""
)
_NO_NAMES = (GRAMMAR - {"may"}) | TALK | UNITS | ABBREVIATIONS | _ORDINARY
_REACH = 4
"""How far apart the words of a name may stand in the grounds."""


def _folded(text: str) -> str:
    text = text.casefold()
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", normalized(text, "NFKD"))


def _root(word: str) -> str:
    """The same for "Canada" and "Canadian", and for "van" and "vans"."""
    return word[:5].removesuffix("s")


def _singulars(word: str) -> tuple[str, ...]:
    return word, word.removesuffix("s"), f"{word[:-3]}y" if word.endswith("ies") else word


def _days_in_ranges(text: str) -> Iterator[str]:
    for ends in _RANGE_OF_DAYS.findall(text.lower().replace("weekday", "mon-fri").replace("weekend", "sat-sun")):
        first, last = ([day[:3] for day in _DAYS].index(it) for it in ends)
        yield from (_DAYS[(first + step) % 7] for step in range((last - first) % 7 + 1))


def _days_of_dates(text: str) -> Iterator[str]:
    """Of those that programs write, like 2027-03-05."""
    for written in set(re.findall(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", text)):
        with suppress(ValueError):
            yield _DAYS[date.fromisoformat(written).weekday()]


def _triples(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Their first letters, since a quotation may change an ending to fit its sentence."""
    cut = [word if word[0].isdigit() else word[:3] for word in words]
    return zip(cut, cut[1:], cut[2:], strict=False)


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in _CAPITALISED.finditer(text):
        if run and not _JOINT.fullmatch(text, run[-1].end(), word.start()):
            yield run
            run = []
        run.append(word)
    yield from [run] if run else ()


def _is_beside_a_figure(name: str, before: str, after: str) -> bool:
    """A unit, or the month of a date, which is checked with its figure."""
    if name.lower() in MONTHS:
        return bool(
            re.search(r"\b\d\d?(?:st|nd|rd|th)? (?:of )?$", before) or re.match(r" (?:the )?\d\d?(?!\d)", after)
        )
    return len(name) < 5 and before.removesuffix(" ")[-1:].isdigit()


class Names:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds

    @cached_property
    def _sequence(self) -> list[str]:
        return _WORD.findall(_folded(self._grounds.text))

    @cached_property
    def _words(self) -> set[str]:
        return set(self._sequence)

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(self._sequence))

    @cached_property
    def _forms(self) -> set[str]:
        """What else a name of the grounds may be written as: inflected, joined up, or by its initials."""
        words = re.findall(r"[^\W\d]+", " ".join(self._words))
        found = {*(it[:size] for it in words for size in range(5, min(len(it), 12))), *map("".join, self._pairs)}
        found.update(form for it in words for form in _singulars(it))
        for run in _CAPITALISED_RUN.findall(self._grounds.text):
            initials = "".join(re.findall(r"\b[A-Z]", run))[:12].lower()
            found.update(initials[start : start + size] for start in range(len(initials)) for size in range(2, 7))
        return found

    @cached_property
    def _roots(self) -> set[str]:
        return set(map(_root, self._words))

    @cached_property
    def _roots_of_adjectives(self) -> set[str]:
        return {_root(it) for it in self._words if _OF_A_PLACE.search(it)}

    @cached_property
    def _initials(self) -> set[str]:
        initials = "".join(word[0] for word in self._sequence if word not in GRAMMAR)
        return {initials[at : at + size] for at in range(len(initials)) for size in (3, 4, 5)}

    @cached_property
    def _acronyms(self) -> set[str]:
        return set(re.findall(r"\b[A-Z]{2,}(?=s?\b)", self._grounds.text.replace(".", "")))

    @cached_property
    def _months(self) -> set[str]:
        dated = {int(it.size) // 100 for it in figures_in(self._grounds.text, True) if it.kind == DATE}
        return {month for at, month in enumerate(MONTHS, 1) if month[:3] in self._words or at in dated}

    @cached_property
    def _days(self) -> frozenset[str]:
        named = (day for day in _DAYS if not self._words.isdisjoint((day, day[:3], f"{day}s")))
        return frozenset([*named, *_days_in_ranges(self._grounds.text), *_days_of_dates(self._grounds.text)])

    @cached_property
    def _triples(self) -> set[tuple[str, ...]]:
        return set(_triples(self._sequence))

    @cached_property
    def _neighbours(self) -> set[frozenset[str]]:
        roots = [_root(it) for it in self._sequence if it not in GRAMMAR]
        return {frozenset(pair) for apart in range(1, _REACH + 1) for pair in zip(roots, roots[apart:], strict=False)}

    def quotations(self, text: str) -> Iterator[str]:
        """Of four words or more. A shorter one is a label or a term, and one after "for example" is no quotation."""
        for found in _QUOTATION.finditer(text):
            quoted = found[1] or found[2] or found[3]
            is_suggested = _SUGGESTING.search(text, found.start() - 40, found.start())
            pieces = [_WORD.findall(_folded(it)) for it in re.split(r"\.\.\.|\[[^\[\]]*+\]", quoted)]
            is_new = any(it not in self._triples for words in pieces for it in _triples(words))
            if is_new and sum(map(len, pieces)) > 3 and not is_suggested:
                yield quoted

    def shares_a_word(self, text: str) -> bool:
        words = [it for it in _WORD.findall(_folded(text)) if it.isalpha() and len(it) > 1 and it not in _NO_NAMES]
        return not words or any(_root(it) in self._roots for it in words)

    def _has(self, name: str) -> bool:
        word = _folded(name)
        if word in _NO_NAMES or word in self._words:
            return True
        if word in MONTHS or word.removesuffix("s") in _DAYS:
            return word in self._months if word in MONTHS else word.removesuffix("s") in self._days
        is_an_acronym = name.removesuffix("s").isupper() and _folded(name.removesuffix("s")) in self._initials
        is_derived = _root(word) in (self._roots if _OF_A_PLACE.search(word) else self._roots_of_adjectives)
        return is_an_acronym or is_derived or not self._forms.isdisjoint(_singulars(word))

    def _are_joined(self, one: str, other: str) -> bool:
        """Or "Ana Chen" could be made of "Ana Lopez" and "Mei Chen"."""
        words = _folded(one), _folded(other)
        if words in self._pairs or not (self._words.issuperset(words) and _NO_NAMES.isdisjoint(words)):
            return True
        return frozenset(map(_root, words)) in self._neighbours

    def _is_no_name(self, text: str, words: Sequence[str], start: int, end: int) -> bool:
        """A label, the initials of the words before it, or the words for initials that the grounds have."""
        label = _LABEL.match(text)
        if label and start < label.end() and not re.search(r"\b[a-z]{4}", label[0]) and words[0] not in FIRST_NAMES:
            return True
        if text[start - 1 : start] + text[end : end + 1] == "()" and text[start:end].isupper():
            return any(it[0] == text[start] for it in text[max(0, start - 80) : start].upper().split()[-7:])
        initials = "".join(it[0] for it in words if it != "The")
        return len(initials) > 1 and initials in self._acronyms

    def names(self, text: str) -> Iterator[str]:
        """A capital shows no name where it opens a sentence, or stands in a label like "Key Points:"."""
        for run in _runs(text):
            words, start, end = [it[0] for it in run], run[0].start(), run[-1].end()
            before, after = text[max(0, start - 8) : start], text[end : end + 8]
            fills = any(_FILLING.match(text, at) for at in (start - 2, start - 1) if at >= 0)
            is_marked = not words[0][1:].islower() or words[0] in FIRST_NAMES or fills
            named = words[1:] if not is_marked and _OPENING.search(before) else words
            if not named or self._grounds.holds(text[run[-len(named)].start() : end]):
                continue
            if all(map(self._has, named)) and all(starmap(self._are_joined, pairwise(named))):
                continue
            if not (self._is_no_name(text, words, start, end) or _is_beside_a_figure(" ".join(named), before, after)):
                yield text[start:end]
