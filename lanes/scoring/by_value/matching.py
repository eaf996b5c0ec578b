"""Whether a value of a reply is a fact's, and whether the reply stands by it. The patterns are model-written."""

from lanes.scoring.by_value.cues import GUESS
from lanes.scoring.by_value.giving import Given
from lanes.scoring.by_value.parts import DENIAL
from lanes.text.patterns import pattern
from lanes.text.sameness import are_same
from lanes.text.stated import BUSINESS_DAY, DATE, DAY, NAME, NUMBER, TIME, YEAR, Stated, values_in

_HALF_OF_THE_DAY = pattern(r"(?i)\d ?([ap])\.?m\b")
_PERIOD = pattern(
    r"(?i)\d[ -]?(?:(minut)|(hour|stunde|heure|hora|ore\b|uur)|(day|\w*tag|jour|día|dia|giorn|dag)"
    r"|(week|woche|semaine|semana|settiman|weken)|(month|monat|mois|mes|maand)|(year|jahr|ans?\b|año|ano|ann|jaar))"
)
"""In another language a number has no unit, so only this tells days from weeks."""

_BOUNDING = pattern(
    r"(?i)\b(?:than|(?<!carry )(?<!roll )over|under|above|below|beyond|exceed\w*|until|before|after|past"
    r"|least|most|up to|within|by|max\w*)\b"
)
_OUTSIDE = pattern(r"(?i)\b(?:(?:more|less|fewer|longer|later|earlier) than|(?<!carry )over|under|above|below) $")
_OPEN_ENDED = pattern(r"(?i) or (?:more|so|longer|later|something)\b")
_LAST_WORDS = pattern(r"(?:[^\s,:;()]+\s+){0,5}[^\s,:;()]*$")
_DISOWNED = pattern(
    r"(?i)\b(?:(?:not|n['’]t|never|nicht|kein\w*|pas)(?: be)?|no longer|used to be|previously|formerly|instead of"
    r"|rather than|other than|(?:old|previous|former) (?:\w+ ){1,2}(?:was|of))\W+$|n['’]t\W+$"
)
_DISOWNED_AFTER = pattern(
    r"(?i)\W* (?:(?:is|was|are|would be) (?:not|wrong|incorrect|false|outdated|no longer|the (?:old|former|previous))"
    r"|(?:is|was)n['’]t"
    r"|does(?: not|n['’]t) apply|no longer)\b"
)


def value_of(text: str, *, english: bool) -> Stated:
    found = values_in(text, english=english)
    return found[0] if found else Stated(NAME, NAME, text.casefold(), None, 0, len(text), len(text))


def _details(text: str, kind: str) -> set[object]:
    """What a value's key leaves out: the year of a date, the half of the day, and a unit in another language."""
    if kind == DATE:
        return {it.size for it in values_in(text) if it.kind == YEAR}
    if kind == TIME:
        return {it.lower() for it in _HALF_OF_THE_DAY.findall(text)}
    return {it.lastindex} if kind == NUMBER and (it := _PERIOD.search(text)) else set()


def is_it(given: Given, value: Stated, written: str) -> bool:
    """It may leave out what the fact has, such as the "business" of its days, and may not differ there."""
    own, text = given.value, given.text
    if value.unit == BUSINESS_DAY and own.number == value.number and own.size == DAY * (own.number or 0):
        return "calendar" not in text
    if not are_same(own, value):
        return False
    if own.kind == NUMBER:
        text += "".join(given.after[:20].partition(" ")[1:]).rstrip()
    details = _details(written, value.kind)
    return not details or _details(text, value.kind) <= details


def is_disowned(given: Given, fact: str) -> bool:
    """As in "not 216", "it used to be 216" and "216 is wrong", unless `fact` has those words."""
    found = _DISOWNED.search(given.before[-60:]), _DISOWNED_AFTER.match(given.after)
    return any(it and it[0].lower() not in fact.lower() for it in found)


def is_asserted(given: Given, fact: str) -> bool:
    """It is not asked, guessed, denied or made a bound, except as `fact`, the sentence and its question, has it."""
    text, known = given.part.text, fact.lower()
    if given.source is not None and given.part.retells is given.source and not text.endswith("?"):
        return not given.value.is_loose or given.text in given.source.text
    if text.endswith("?") or given.after.startswith("?") or given.value.is_loose:
        return False
    if (open_end := _OPEN_ENDED.match(given.after)) and open_end[0] not in known:
        return False
    if any(not it["usual"] and it[0].lower() not in known for it in GUESS.finditer(text)):
        return False
    lead = _LAST_WORDS.search(given.before[-100:])
    words = lead[0] if lead else ""
    if DENIAL.search(words):
        return bool(_BOUNDING.search(words) or DENIAL.search(fact))
    outside = _OUTSIDE.search(words)
    return not outside or outside[0].lower() in known or len(given.after.split()) > 2
