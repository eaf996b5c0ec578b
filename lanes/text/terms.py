"""Reads the tokens of plain text as terms: words without case and accents, and numbers, dates and times as values."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from lanes.text import values
from lanes.text.markup import normalized
from lanes.text.patterns import pattern, word_set
from lanes.text.sentences import sentence_ends
from lanes.text.tokens import places
from lanes.text.values import Amount, Moment
from lanes.text.vocabulary import CONTRASTS, GRAMMAR

NEAR = 40
"""How many terms around a place a rule looks at. Looking no further keeps the time linear in the reply."""

PERIODS = {
    word: adverb
    for adverb, words in {
        "minutely": "minute min",
        "hourly": "hour hr h",
        "daily": "day",
        "weekly": "week wk",
        "monthly": "month mo mth",
        "quarterly": "quarter",
        "yearly": "year yr annum",
    }.items()
    for word in words.split()
}
"""The key of each word where it makes a rate, as in "per month", "/mo" and "$20 a month"."""

_SPELT_UNITS = {
    **dict.fromkeys(("miles per hour", "miles an hour", "mi/h"), "mph"),
    **dict.fromkeys(("kilometres per hour", "kilometers per hour", "km per hour", "km/hr", "km/h", "kmh"), "kph"),
    **dict.fromkeys(("kilometres an hour", "kilometers an hour"), "kph"),
    **dict.fromkeys(("metres per second", "meters per second", "m/s"), "meter/second"),
    **dict.fromkeys(("square metres", "square meters", "sq m"), "m^2"),
    **dict.fromkeys(("revolutions per minute",), "rpm"),
    **dict.fromkeys(("frames per second",), "fps"),
    **dict.fromkeys(("beats per minute",), "bpm"),
}
_SAME_KEYS = {**_SPELT_UNITS, "annually": "yearly", "annual": "yearly", "ave": "avenue", "rd": "road", "bce": "bc"}
_SAME_KEYS |= {"pcm": "monthly", "ltd": "limited", "corp": "corporation"} | dict.fromkeys(
    ("beneath", "underneath", "below"), "under"
)
_PREFIXES = {"k": "kilo", "m": "mega", "g": "giga", "t": "tera"}
_DATA_RATE = r"(?:[kmgt]|kilo|mega|giga|tera)b(?:its?|ytes?)?(?:ps|(?:/| per | a )s(?:ec|econd)?)\b"
_SIGNS = r"(?:[+#]+(?!\w)|(?<=\b[a-f])-(?![\w-]))"
_WORD = (
    rf"(?:[^\W\d_]\.){{2,}}(?!\w)|degrees? (?:c|celsius|centigrade|f|fahrenheit)\b|(?:{'|'.join(_SPELT_UNITS)}|m\^2)\b"
    rf"|{_DATA_RATE}"
    r"|(?-i:\b[a-z]{2,20}+(?=[A-Z])|\b(?:the|of|in|on|is|was)(?=\d))"  # a space that was lost in copying
    r"|work(?=days?\b)|(?-i:[A-Z]{1,3})[-–](?![\w-])"  # a grade, like AA-
    rf"|\w++(?:'(?:[tsmd]|ve|ll|re)\b{_SIGNS}?|{_SIGNS})|[^\W_]*+_\w*"  # "don't", "C++", "max_tokens"
)
_TERM = pattern(
    rf"(?=[\w$€£¥₹√.–-])(?:(?<!\d)(?:(?P<date>{values.DATE})|(?P<time>{values.TIME}))"
    rf"|{values.NUMBER}{values.AFTER_NUMBER}|(?P<code>\d++(?:[.,:^]-?\d++)+|√\d++)|{_WORD})"
    r"|°[cf]?\b",
    re.IGNORECASE,
)
"""A term that is more than one token, or only a part of one."""
_SYMBOL = pattern(r"[^\w\s!-%'-;?@\[-`{-}\u2010-\u2027\u2600-\u27bf\U0001f300-\U0001faff]")
_AFTER_NUMBER = pattern(values.AFTER_NUMBER, re.IGNORECASE)
_IS_DATA_RATE = pattern(_DATA_RATE, re.IGNORECASE)
_TRAILING_MINUS = pattern(r"-(?:$|[.,;\n])")
_BEFORE_FIGURE = pattern(r"(?i)(^|[:=|\n]|\b(is|are|was|were|be|of|at|to|totall?ed|reported|recorded|posted))\s*\($")
_PAUSES = pattern(r"[,;:()—–]|\s-+\s")
_NEXT_WORD = pattern(r"[ -][A-Za-z]+")
_OPENS_CLAUSE = CONTRASTS | word_set("because since which who")
_IRREGULAR = [
    set(pair.split("/"))
    for pair in word_set(
        """child/children person/people man/men woman/women foot/feet tooth/teeth goose/geese mouse/mice ox/oxen
        knife/knives wife/wives leaf/leaves loaf/loaves thief/thieves calf/calves shelf/shelves wolf/wolves"""
    )
]
_PLAIN_VERBS = {
    form: forms.partition("/")[0]
    for forms in word_set(
        """write/wrote/written sing/sang/sung buy/bought sell/sold build/built make/made take/took/taken give/gave/given
        begin/began/begun speak/spoke/spoken hold/held lead/led pay/paid send/sent win/won lose/lost grow/grew/grown
        choose/chose/chosen drive/drove/driven fly/flew/flown teach/taught fight/fought draw/drew/drawn come/came
        go/goes/went"""
    )
    for form in forms.split("/")
}
_LATIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": "and"})


class Term:
    __slots__ = ("clause", "end", "gap", "key", "raw", "readings", "sentence", "start", "value")

    def __init__(self, key: str, raw: str, start: int, gap: str, readings: Sequence[Amount | Moment] = ()) -> None:
        self.key, self.raw, self.start, self.end = key, raw, start, start + len(raw)
        self.readings, self.value = readings, readings[0] if readings else None
        """The values that it can mean, and the likeliest. 1,250 and 04/03/2019 have two each."""
        self.gap = gap
        """What stands between the term before and this one."""
        self.sentence = self.clause = 0

    @property
    def is_capitalised(self) -> bool:
        return self.raw[0].isupper() and not self.value and self.key not in GRAMMAR


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    if _IS_DATA_RATE.fullmatch(word):
        in_bytes = "byte" in word.lower() or re.match("[kKMGT]B[^IP]", word)
        return f"{_PREFIXES.get(word[0].casefold(), '')}{'byte' if in_bytes else 'bit'}/second"
    word = word.casefold().replace(".", "").replace("–", "-")
    word = _SAME_KEYS.get(word, word)
    if word.isascii() and word.isalnum() and word != "cannot":
        return word
    if word.endswith("n't") or word == "cannot":
        return "not"
    word = re.sub(r"'([smd]|ve|ll|re)$", "", re.sub(r"^degrees? (.).*", r"°\1", word))
    return re.sub("[\u0300-\u036f]", "", normalized(word, "NFKD")).translate(_LATIN) or word


@cache
def _stemmer() -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer("english")


@lru_cache(maxsize=1 << 16)
def stem(key: str) -> str:
    if key[0].isdigit():
        return re.sub("(st|nd|rd|th|s)$", "", key)
    return str(_stemmer().stemWord(_PLAIN_VERBS.get(key, key))) if len(key) < 40 else key


def stems_of(terms: Sequence[Term]) -> set[str]:
    return {stem(term.key) for term in terms if term.key not in GRAMMAR and not term.value}


def is_same_word(one: str, other: str) -> bool:
    """Or its plural. Equal stems alone would also make one word of "universe" and "university"."""
    single, plural = (one, other) if len(one) <= len(other) else (other, one)
    if single == plural or {single, plural} in _IRREGULAR:
        return True
    is_regular = len(single) > 2 and plural in (single + "s", single + "es", single[:-1] + "ies")
    return is_regular and stem(plural) in (stem(single), plural[:-1])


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
    """Punctuation is no term. It stays in the gap before the next."""
    end = 0
    for start, stop in places(text):
        while start > end and text[start - 1] == "_":  # between tokens, but part of a name in code
            start -= 1
        if start < end:
            start = end
        while start < stop:
            if term := _term_at(text, start, stop, text[end:start]):
                start = end = term.end
                yield term
            else:
                start += 1


def _term_at(text: str, start: int, stop: int, gap: str) -> Term | None:
    """The term that begins at `start`, in a token that ends at `stop`."""
    found = _TERM.match(text, start)
    if not (found or text[start].isalnum()):
        return Term(_key(text[start]), text[start], start, gap) if _SYMBOL.match(text, start) else None
    raw = found[0] if found else text[start:stop]
    term = Term(_key(raw), raw, start, gap)
    if found and found.lastgroup:
        term = _valued(text, found, gap)
    elif term.key == "dozen":
        term = Term(term.key, raw, start, gap, values.amounts("12"))
    elif raw.isalpha() and raw[-1] != "s" and values.in_digits(term.key) != term.key:
        term = _spelt(text, term)
    if isinstance(term.value, Amount) and (longer := values.continued(term.value, text, term.end)):
        term = Term(term.key + "+", text[start : longer[1]], start, gap, longer[:1])
    return term


def _valued(text: str, found: re.Match[str], gap: str) -> Term:
    start, raw, digits = found.start(), found[0], found["digits"]
    key = raw.lower().replace(" ", "")
    if not digits:
        return Term(
            key, raw, start, gap, values.times(raw) if found["time"] else values.dates(raw) if found["date"] else ()
        )
    if ending := re.match(r"(?i)(st|nd|rd|th|'?s)\b", text[found.end() : found.end() + 3]):
        return Term((raw + ending[0]).lower().replace("'", ""), raw + ending[0], start, gap)
    negative = bool(found["minus"] or found["inner"] or found["bracket"])
    if found["scale"] in ("m", "mm", "b", "B", "MM") and not (found["before"] or found["after"]):  # 5m is a length
        raw = text[start : found.end("digits")]
        return Term(digits.replace(" ", ""), raw, start, gap, values.amounts(digits, negative=negative))
    sign, scale = (found["before"] or found["after"] or "").strip().lower(), (found["scale"] or "").lower()
    readings = values.amounts(digits, sign, scale, negative=negative)
    if (
        readings
        and gap.endswith("(")
        and text.startswith(")", found.end())
        and not (negative or re.fullmatch(r"(19|20)\d\d", raw))
    ):
        return _in_brackets(text, Term(key, raw, start, gap, readings), digits, sign, scale)
    if _TRAILING_MINUS.match(text, found.end()):
        readings += values.amounts(digits, sign, scale, negative=True)
    return Term(key, raw, start, gap, readings)


def _in_brackets(text: str, term: Term, digits: str, sign: str, scale: str) -> Term:
    """Accounts write "it was (12.5)" and "(3) million" for what is negative. "Twelve (12)" is only a gloss."""
    after = _AFTER_NUMBER.match(text, term.end + 1)
    assert after
    parts = digits, sign or (after["after"] or "").lower(), scale or (after["scale"] or "").lower()
    plus, minus = values.amounts(*parts), values.amounts(*parts, negative=True)
    is_gloss = re.search(r"\w $", text[max(0, term.start - 3) : term.start - 1]) and plus[0].step == 1 and not sign
    is_figure = _BEFORE_FIGURE.search(text, max(0, term.start - 16), term.start)
    is_label = re.match(r" [A-Za-z]", text[after.end() : after.end() + 2]) and not after[0] and digits.isdigit()
    readings = (
        [*minus, *plus]
        if (is_figure or (after[0] and not is_gloss)) and not (is_label and len(digits) < 2)
        else [*plus, *minus]
    )
    return Term(term.key, text[term.start : after.end()] if after[0] else term.raw, term.start, term.gap, readings)


def _spelt(text: str, word: Term) -> Term:
    digits, end = _number_in_words(text, word.start, word.raw.lower())
    around = text[max(0, word.start - 7) : end + 4].lower()
    if not re.fullmatch(r"[\d.]+", digits) or (
        digits == "1" and re.search(r"\b(no|the|this|that|which|any) one\b|\bone of\b", around)
    ):
        return Term(digits if digits[-1].isalpha() else word.key, text[word.start : end], word.start, word.gap)
    after = _AFTER_NUMBER.match(text, end)
    assert after
    readings = values.amounts(
        digits,
        (after["after"] or "").lower(),
        (after["scale"] or "").lower(),
        negative=bool(re.match(r".?(minus|gative) ", around)),
    )
    return Term(digits, text[word.start : after.end()], word.start, word.gap, readings[:1])


def _mark_units(terms: Sequence[Term]) -> None:
    """Gives one key to the wordings of a rate and to those of a working day, and a value to the "a" of "a year"."""
    for at, term in enumerate(terms[1:], 1):
        if term.key not in PERIODS and term.key not in ("days", "hours"):
            continue
        before, earlier = terms[at - 1], terms[max(0, at - 3) : at - 1]
        is_article = before.key in ("a", "an") and term.gap == " " and term.raw.islower()
        follows_amount = any(it.value or it.key in ("once", "twice", "times") for it in earlier)
        if before.key in ("working", "work") and term.key in ("day", "days", "hours"):
            before.key = "business"
        elif term.key not in PERIODS:
            continue
        elif before.key in ("per", "each", "every") or term.gap.strip() == "/" or (is_article and follows_amount):
            term.key = PERIODS[term.key]
        elif is_article and term.key != "quarter" and not any(it.key == "half" for it in earlier):
            before.readings = values.amounts("1")
            before.key, before.value = "1", before.readings[0]


def terms_of(text: str) -> list[Term]:
    terms, ends = list(_cut(text)), sentence_ends(text)
    _mark_units(terms)
    for before, term in pairwise(terms):
        is_apart = term.gap != " " or before.raw.endswith(".")
        is_first = is_apart and bisect_left(ends, before.end) < bisect_right(ends, term.start)
        pauses = is_first or (is_apart and bool(_PAUSES.search(term.gap)))
        term.sentence = before.sentence + is_first
        term.clause = before.clause + pauses + (term.key in _OPENS_CLAUSE)
    return terms
