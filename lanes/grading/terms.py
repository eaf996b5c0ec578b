"""Cuts plain text into terms: words without case and accents, and numbers, dates and times as values."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lanes.grading import values
from lanes.grading.values import Amount, Moment
from lanes.reading.clauses import CONCLUSIONS, CONTRASTS, NEGATIONS, QUESTION_WORDS
from lanes.reading.tokens import normalized, word_set
from lanes.reading.vocabulary import AUXILIARIES

GRAMMAR = (
    AUXILIARIES - {"won"}
    | QUESTION_WORDS
    | NEGATIONS
    | CONTRASTS
    | CONCLUSIONS
    | word_set(
        """a an the and or of in on at to by for from with as about into than then it its i my me we us our you your he
        his him she her they their them this that these those there here also all any some such many much"""
    )
)
"""Words that say nothing of their own. Like every word list in this package, it is model-written."""

NEAR = 40
"""How many terms around a place a rule looks at. Looking no further keeps the time linear in the reply."""

_SPELT_UNITS = {
    **dict.fromkeys(("miles per hour", "miles an hour"), "mph"),
    **dict.fromkeys(("kilometres per hour", "kilometers per hour", "km/h"), "kph"),
    **dict.fromkeys(("square metres", "square meters", "sq m"), "m^2"),
}
_WORD = (
    rf"(?:[^\W\d_]\.){{2,}}(?!\w)|degrees? (?:c|celsius|centigrade|f|fahrenheit)\b|(?:{'|'.join(_SPELT_UNITS)}|m\^2)\b"
    r"|(?-i:\b[a-z]{2,20}+(?=[A-Z])|\b(?:the|of|in|on|is|was)(?=\d))"  # a space that was lost in copying
    r"|\w++(?:'t\b|'s\b)?(?:[+#]+(?!\w)|(?<=\b[a-f])-(?![\w-]))?"
)
_TERM = re.compile(
    rf"(?=[\w$€£¥₹√.-])(?:(?<!\d)(?:(?P<date>{values.DATE})|(?P<time>{values.TIME}))|{values.NUMBER}{values.AFTER_NUMBER}"
    rf"|(?P<code>\d++(?:[.,:^]-?\d++)+|√\d++)|{_WORD})|°[cf]?\b|[^\w\s!-%'-;?@\[-`{{-}}\u2010-\u2027\u2600-\u27bf\U0001f300-\U0001faff]",
    re.IGNORECASE,
)
_ENDS = re.compile(r"[.!?][\"')\]]*\s|\n")
_PAUSES = re.compile(r"[,;:()—–]|\s-+\s")
_NEXT_WORD = re.compile(r"[ -][A-Za-z]+")
_OPENS_CLAUSE = CONTRASTS | word_set("because since which who")
_ABBREVIATIONS = word_set("mr mrs ms dr st prof vs mt jr approx inc")
_IRREGULAR = [
    set(pair.split("/"))
    for pair in word_set(
        """child/children person/people man/men woman/women foot/feet tooth/teeth goose/geese mouse/mice ox/oxen
        knife/knives wife/wives leaf/leaves loaf/loaves thief/thieves calf/calves shelf/shelves wolf/wolves"""
    )
]
_LATIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": "and"})


class Term:
    __slots__ = ("clause", "end", "gap", "key", "raw", "sentence", "start", "value")

    def __init__(self, key: str, raw: str, start: int, gap: str, value: Amount | Moment | None = None) -> None:
        self.key, self.raw, self.value, self.start, self.end = key, raw, value, start, start + len(raw)
        self.gap = gap
        """What stands between the term before and this one."""
        self.sentence = self.clause = 0

    @property
    def is_capitalised(self) -> bool:
        return self.raw[0].isupper() and not self.value and self.key not in GRAMMAR


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    word = word.casefold().replace(".", "")
    word = _SPELT_UNITS.get(word, word)
    if word.endswith("n't") or word == "cannot":
        return "not"
    word = re.sub(r"^degrees? (.).*", r"°\1", word).removesuffix("'s")
    return re.sub("[\u0300-\u036f]", "", normalized(word, "NFKD")).translate(_LATIN) or word


@cache
def _stemmer() -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer("english")


@lru_cache(maxsize=1 << 16)
def stem(key: str) -> str:
    if key[0].isdigit():
        return re.sub("(st|nd|rd|th|s)$", "", key)
    return str(_stemmer().stemWord(key)) if len(key) < 40 else key


def is_same_word(one: str, other: str) -> bool:
    """Or its plural. Equal stems alone would also make one word of "universe" and "university"."""
    single, plural = (one, other) if len(one) <= len(other) else (other, one)
    if single == plural or {single, plural} in _IRREGULAR:
        return True
    is_regular = len(single) > 2 and plural in (single + "s", single + "es", single[:-1] + "ies")
    return is_regular and stem(plural) in (stem(single), plural[:-1])


def _value(found: re.Match[str]) -> Amount | Moment | None:
    if found["digits"]:
        sign = (found["before"] or found["after"] or "").strip().lower()
        return values.amount(
            found["digits"], sign, (found["scale"] or "").lower(), negative=bool(found["minus"] or found["inner"])
        )
    return values.moment(found[0], is_time=bool(found["time"])) if found["date"] or found["time"] else None


def _number_in_words(text: str, start: int, first: str) -> tuple[str, int]:
    """The digits of the number that is spelt out from here, and where it ends."""
    digits, end = values.in_digits(first), start + len(first)
    at, limit = end, end + 200
    while word := _NEXT_WORD.match(text, at, limit):
        at = word.end()
        if word[0][1:].lower() not in ("and", "point"):
            longer = values.in_digits(text[start : word.end()].lower())
            if not re.fullmatch(r"[\d.]+(st|nd|rd|th)?", longer):
                break
            digits, end = longer, word.end()
    return digits, end


def _cut(text: str) -> Iterator[Term]:
    end = 0
    while found := _TERM.search(text, end):
        start, raw, gap = found.start(), found[0], text[end : found.start()]
        term = Term(_key(raw), raw, start, gap)
        if found.lastgroup:
            term = _valued(text, found, gap)
        elif term.key == "dozen":
            term.value = values.amount("12")
        elif raw.isalpha() and raw[-1] != "s" and values.in_digits(term.key) != term.key:
            term = _spelt(text, term)
        if isinstance(term.value, Amount) and (longer := values.continued(term.value, text, term.end)):
            term = Term(term.key + "+", text[start : longer[1]], start, gap, longer[0])
        end = term.end
        yield term


def _valued(text: str, found: re.Match[str], gap: str) -> Term:
    start, raw = found.start(), found[0]
    if found["digits"] and (ending := re.match(r"(?i)(st|nd|rd|th|'?s)\b", text[found.end() : found.end() + 3])):
        return Term((raw + ending[0]).lower().replace("'", ""), raw + ending[0], start, gap)
    if found["scale"] in ("m", "mm", "b", "B", "MM") and not (found["before"] or found["after"]):  # 5m is a length
        return Term(
            found["digits"].replace(" ", ""),
            text[start : found.end("digits")],
            start,
            gap,
            values.amount(found["digits"], negative=bool(found["minus"])),
        )
    return Term(raw.lower().replace(" ", ""), raw, start, gap, _value(found))


def _spelt(text: str, word: Term) -> Term:
    digits, end = _number_in_words(text, word.start, word.raw.lower())
    around = text[max(0, word.start - 7) : end + 4].lower()
    if not re.fullmatch(r"[\d.]+", digits) or (
        digits == "1" and re.search(r"\b(no|the|this|that|which|any) one\b|\bone of\b", around)
    ):
        return Term(digits if digits[-1].isalpha() else word.key, text[word.start : end], word.start, word.gap)
    after = re.compile(values.AFTER_NUMBER, re.IGNORECASE).match(text, end)
    assert after
    value = values.amount(
        digits,
        (after["after"] or "").lower(),
        (after["scale"] or "").lower(),
        negative=bool(re.match(r".?(minus|gative) ", around)),
    )
    return Term(digits, text[word.start : after.end()], word.start, word.gap, value)


def terms_of(text: str) -> list[Term]:
    terms = list(_cut(text))
    sentence = clause = 0
    for before, term in pairwise(terms):
        if term.gap != " ":
            shortened = term.gap == ". " and (
                before.key in _ABBREVIATIONS
                or (len(before.raw) == 1 and before.raw.isupper())
                or (before.key == "no" and term.raw[0].isdigit())
            )
            ends = _ENDS.search(term.gap) and not shortened
            sentence += bool(ends)
            clause += bool(ends or _PAUSES.search(term.gap))
        clause += term.key in _OPENS_CLAUSE
        term.sentence, term.clause = sentence, clause
    return terms
