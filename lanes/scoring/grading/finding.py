"""Finds an answer among the terms of a reply, however its articles, plurals, hyphens and names are written."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lanes.scoring.grading.amounts import is_value, period_after, unit_after
from lanes.scoring.grading.search import Mention, Search, wanted_terms
from lanes.text.patterns import pattern
from lanes.text.terms import NEAR, PERIODS, Term, is_same_word
from lanes.text.vocabulary import GRAMMAR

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


_GLOSSED = pattern(r"(.{3,}?)(?: \([^()\d]+\)\.?|, (?:who|or) .*)")
_NUMERALS = ("II", "III", "IV", "V", "VI", "VII", "VIII")


def _bare(search: Search, at: int) -> str:
    """Copied from a page, "Leeds¹." becomes "Leeds1."."""
    term = search.terms[at]
    ends = term.key[-1].isdigit() and search.text.startswith((".", ","), term.end)
    noted = re.fullmatch(r"(\D{3,})\d{1,3}", term.key) if ends else None
    return noted[1] if noted else term.key


def _has_period(search: Search, period: str, at: int) -> bool:
    """ "The monthly fee is $20" gives "$20 per month", and so does "$20" where the monthly fee was asked for."""
    before = [it for it in search.terms[max(0, at - NEAR) : at] if it.sentence == search.terms[at].sentence]
    named = {it.key for it in (*before, *search.asked)}.intersection(PERIODS.values())
    return named == {period} and not period_after(search.terms, at)


def _end(search: Search, wanted: Sequence[Term], place: int, *, exactly: bool) -> int | None:
    """Where the answer ends, if it begins at this place among the terms that count."""
    step = at = 0
    while step < len(wanted):
        if step and step == len(wanted) - 1 and wanted[0].value and _has_period(search, wanted[step].key, at):
            break
        if place == len(search.counted):
            return None
        term, at = wanted[step], search.counted[place]
        if not term.value:
            spellings = (search.key(at), _bare(search, at))
            if term.key not in spellings and (exactly or not is_same_word(term.key, spellings[0])):
                return None
        elif not is_value(search, wanted, step, at):
            return None
        elif unit_after(wanted, step):
            has_unit = unit_after(search.terms, at) is not None
            step, place, at = step + 1, place + has_unit, at + has_unit
        step, place = step + 1, place + 1
    return at + 1


def _joined_end(search: Search, wanted: Sequence[Term], start: int) -> int | None:
    """The same letters with other spaces or hyphens, as "e-mail" and "email" have."""
    rest = "".join(term.key for term in wanted)
    for at, term in enumerate(search.terms[start : start + len(rest)], start):
        if at > start and (term.gap not in ("", " ", "-", ". ") or (term.value and search.terms[at - 1].value)):
            return None
        if term.key == rest or (len(rest) > 2 and is_same_word(term.key, rest)):
            return at + 1 if at + 1 - start != len(wanted) else None
        if not rest.startswith(term.key):
            return None
        rest = rest[len(term.key) :]
    return None


def _unspaced_end(search: Search, wanted: Sequence[Term], start: int) -> int | None:
    """Bold words that are copied from a page can lose the space on each side: "byIda Bergin 1990", "themain hallof"."""
    terms, letters = search.terms[start : start + len(wanted)], "".join(term.key for term in wanted)
    before, found, after = "".join(term.key for term in terms).partition(letters)
    is_joined = before in ("the", "is", "was") if before else start > 0 and not terms[0].gap
    is_whole = len(after) != 1 and (not before or after in {"", *GRAMMAR} or after.isdigit())
    return start + len(wanted) if found and len(letters) > 4 and is_joined and is_whole else None


def _name_end(search: Search, wanted: Sequence[Term], start: int) -> int | None:
    """A person's first and last names, where only one side has others between them."""
    for end in range(start + 1, min(start + len(wanted), len(search.terms))):
        if _bare(search, end) == wanted[-1].key and are_initials(search.terms[start:end], wanted[:-1]):
            return end + 1
    first, room = search.terms[start], 4 if len(wanted) == 2 else 3
    is_first_name = first.is_capitalised and is_same_first_name(first.key, wanted[0].key)
    for at, term in enumerate(search.terms[start + 1 : start + room] if is_first_name else (), start + 1):
        is_between = len(wanted) == 2 or term.key in {it.key for it in wanted} or _bare(search, at) == wanted[-1].key
        if not (term.is_capitalised and is_between) or term.clause != first.clause:
            break
        if _bare(search, at) == wanted[-1].key:
            return at + 1
    return None


def _is_other_word(search: Search, wanted: Sequence[Term], at: int) -> bool:
    """ "us" is not "US", "may" is not "May", and neither is the "May" of "May I help?"."""
    terms, only = search.terms, wanted[0]
    if len(wanted) > 1 or only.value or only.raw.islower() or not (only.key in GRAMMAR or len(only.key) == 1):
        return False
    opens = not at or terms[at - 1].sentence != terms[at].sentence
    goes_on = bool(search.key(at + 1)) and terms[at + 1].clause == terms[at].clause
    is_ordinary = opens and goes_on and only.key in GRAMMAR and only.raw == only.raw.capitalize()
    return is_ordinary or terms[at].raw.replace(".", "") != only.raw.replace(".", "")


def is_another_symbol(wanted: Term, given: Term) -> bool:
    """In a flag, a symbol, a grade or a name in code, capitals and dashes mean something."""
    dashes = [term.gap[len(term.gap.rstrip("-")) :] for term in (wanted, given)]
    if (
        dashes[0]
        and not wanted.gap.removesuffix(dashes[0]).strip()
        and (not wanted.start - len(wanted.gap) or wanted.gap != dashes[0])
    ):
        return dashes[0] != dashes[1] or wanted.raw != given.raw
    if wanted.raw == given.raw or wanted.raw.lower() != given.raw.lower() or wanted.value:
        return False
    is_cased = not (wanted.raw.islower() or given.raw.islower() or wanted.key in GRAMMAR - {"no"})
    return "_" in wanted.raw or (is_cased and bool(re.fullmatch(r"(?i)[a-z]{2}|[abc]{3}[\d+-]?", wanted.raw)))


def occurrences(search: Search, wanted: Sequence[Term], *, strict: bool = True) -> list[Mention]:
    """Unless `strict`, capitals mean nothing."""
    if not wanted:
        return []
    first, is_name = wanted[0], strict and sum(term.is_capitalised for term in wanted) > 1  # John Adam, John Adams
    is_person = is_name and search.asks_who and len(wanted) < 5 and all(term.is_capitalised for term in wanted)
    may_join = not first.value and not any(one.value and other.value for one, other in pairwise(wanted))
    found = []
    for place, at in enumerate(search.counted):
        if search.terms[at].value if first.value else search.key(at)[0] == first.key[0]:
            end = _end(search, wanted, place, exactly=is_name)
            end = end or (is_person and _name_end(search, wanted, at)) or (may_join and _joined_end(search, wanted, at))
            if end and not (strict and _is_other_word(search, wanted, at)):
                found.append(Mention(at, end, wanted))
    if found or not may_join or len(wanted) > 6 or "".join(term.key for term in wanted) not in search.letters:
        return found
    return [Mention(at, end, wanted) for at in search.counted if (end := _unspaced_end(search, wanted, at))]


def _without_asked(search: Search, wanted: Sequence[Term]) -> list[Mention]:
    """ "Which line?" is answered by "Central" as well as by "Central line", but not by "Central station"."""
    if len(wanted) < 2 or any(term.value for term in wanted):
        return []
    own = [at for at, term in enumerate(wanted) if term.key not in GRAMMAR and not search.is_asked(term)]
    if not own:
        return []
    found = []
    for start, end in dict.fromkeys([(0, own[-1] + 1), (own[0], len(wanted)), (own[0], own[-1] + 1)]):
        dropped = (*wanted[:start], *wanted[end:])
        if (
            dropped
            and all(search.is_asked(it) or it.key in ("of", "in") for it in dropped)
            and any(map(search.is_asked, dropped))
        ):
            for it in occurrences(search, wanted[start:end]):
                begins = not start or _ends_a_name(search, it.start - 1, it.start)
                if begins and (end == len(wanted) or _ends_a_name(search, it.end, it.end)):
                    found.append(it)
    return found


def _ends_a_name(search: Search, beside: int, gap: int) -> bool:
    key = search.key(beside)
    is_ended = key in ("", "called") or search.terms[gap].gap != " " or search.is_asked(search.terms[beside])
    return is_ended or (key in GRAMMAR and key != "of")


def _numbered(search: Search, wanted: Sequence[Term]) -> list[Mention]:
    """ "Floor 2" for "the second floor", and "Part 2" for "Part II"."""
    ordinal = re.fullmatch(r"(\d+)(st|nd|rd|th)", wanted[0].key) if len(wanted) == 2 else None
    if ordinal:
        return occurrences(search, wanted_terms(f"{wanted[1].raw.lower()} {ordinal[1]}"))
    if len(wanted) > 1 and wanted[-1].raw in _NUMERALS:
        return occurrences(search, [*wanted[:-1], *wanted_terms(str(_NUMERALS.index(wanted[-1].raw) + 2))])
    return []


def mentions(search: Search, answer: str) -> list[Mention]:
    """Also without a gloss, as in "Echidna (spiny anteater)", unless the reply has another, or a person's title."""
    wanted = wanted_terms(answer)
    if found := occurrences(search, wanted) or _without_asked(search, wanted) or _numbered(search, wanted):
        return found
    if glossed := len(answer) < 200 and _GLOSSED.fullmatch(answer):
        return [
            it for it in mentions(search, glossed[1]) if not search.key(it.end) or "(" not in search.terms[it.end].gap
        ]
    names = shorter_names(answer, asks_who=search.asks_who)
    return [it for name in names for it in occurrences(search, wanted_terms(name)) if not is_suffix(search.key(it.end))]


def items_of(search: Search, answer: str) -> list[str]:
    """Of an answer that is a list, where the question asks for no order. "Paris, Texas" is none."""
    items = re.split(r",? (?:and|&) |[,;] ", answer)
    is_list = len(items) > 2 or (len(items) == 2 and ", " not in answer)
    is_ordered = re.search(r"(?i)\b(order|rank|sequence|sort|steps|respectively|first|top)", search.question.text)
    return items if is_list and not is_ordered and not re.search(r"\d", answer) else []
