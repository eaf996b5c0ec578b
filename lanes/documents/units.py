"""The days that a duration may be taken for, in any unit and in several languages. The word lists are model-written."""

import re
from fractions import Fraction

from lanes.text.stated import BUSINESS_DAY, DAY, DURATION, HOUR, NUMBER, WORKING_HOUR, Stated, values_in

MONTH = (
    r"(?i:jan|jän|f[eé][bv]r|m[aä]r[szç]|maart|a[bpv]ril|ma[iy]o?\b|mei\b|ju[nl][ihy]|juin|juil|aug|ago|août|se[pt]t?i?em"
    r"|o[ckut]t[ou]b|novem|d[eéi][czs]i?em|enero|gennaio|febbraio|fevereiro|maggio|giugno|luglio)"
)
"""The beginning of a month's name in another language."""
_FOREIGN_UNITS = {
    "hours": r"stunden?\b|heures?\b|horas?\b|or[ae]\b|uur\b|時間|小时",
    "days": r"(kalender|werk|arbeits)?tag(e|en)?\b|jours?\b|d[ií]as?\b|giorn[oi]\b|dag(en)?\b|日|天",
    "weeks": r"wochen?\b|semaines?\b|semanas?\b|settiman[ae]\b|wee?k(en)?\b|週|周",
    "months": r"monat(e|en)?\b|mois\b|m[eê]s(es|e|i)?\b|maand(en)?\b|[ヶかカ个]月",
    "years": r"jahr(e|en)?\b|ans?\b|années?\b|a[ñn]os?\b|ann[oi]\b|jaar\b|年",
}
_FOREIGN_UNIT = re.compile(f"(?i)[ -]?(?:{'|'.join(f'(?P<{unit}>{it})' for unit, it in _FOREIGN_UNITS.items())})")
_IN_DAYS = {
    "second": Fraction(1, DAY),
    "month": Fraction(30),
    BUSINESS_DAY: Fraction(7, 5),
    WORKING_HOUR: Fraction(1, 24),
}


def rough_days(value: Stated) -> tuple[Fraction, ...]:
    """80 hours are two working weeks, and 52 weeks a year."""
    if value.kind != DURATION:
        return ()
    size = Fraction(value.size)
    days = size * _IN_DAYS[value.unit]
    if value.unit == BUSINESS_DAY:
        return days, size
    if value.unit == WORKING_HOUR or (value.unit == "second" and size == HOUR * (value.number or 0) >= 8 * HOUR):
        return days, 3 * days, 3 * days * _IN_DAYS[BUSINESS_DAY]
    return (days, Fraction(360)) if days in (364, 365) else (days, Fraction(30)) if days == 28 else (days,)


def rough_days_abroad(value: Stated, text: str) -> tuple[Fraction, ...]:
    """Of a number in another language, by the word after it."""
    unit = _FOREIGN_UNIT.match(text, value.end) if value.kind == NUMBER else None
    if not (unit and value.number):
        return ()
    return tuple(days for it in values_in(f"{float(value.number):g} {unit.lastgroup}") for days in rough_days(it))
