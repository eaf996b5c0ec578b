"""Cuts a text into comparable words, each of which can be traced back to where it stands."""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal
from unicodedata import normalize


def word_set(words: str) -> frozenset[str]:
    """A word list, written with spaces."""
    return frozenset(words.split())


def normalized(text: str, form: Literal["NFKC", "NFKD"] = "NFKC") -> str:
    """In linear time: sorting a run of combining marks is quadratic, so one longer than any script's is cut up."""
    if len(text) < 64:
        return normalize(form, text)
    return "".join([normalize(form, piece) for piece in re.split(r"((?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){64})", text)])


# No alternative can fail after an unbounded run, so cutting is linear. Markdown's *, _ and ` count as white space.
_NUMBER = r"(?<![\w-])-\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)+"
_CLITIC = r"['’ʼ](?<=\w.)(?:[tsmdTSMD]|ve|ll|re|VE|LL|RE)\b"
_TOKEN = rf"{_NUMBER}|[^\W_]+|{_CLITIC}|[-=]>|--|\n|[^\s*_`]"
_BEYOND_LATIN = "[^\0-\xac\xae-\u02af\u2011-\u2027]"
# The same cuts in ASCII, where the common cases (a word, a stop, a comma, a space) are settled before the rest.
_ASCII = re.compile(rf"([A-Za-z][A-Za-z0-9]*+|[.,]|(?! )(?:{_TOKEN}))")

# Thai and Lao, Tibetan and Myanmar, Khmer, kana and Han; and Hangul, whose particles are written onto the noun.
UNSPACED = (
    (0x0E00, 0x109F),
    (0x1780, 0x17FF),
    (0x2E80, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0xF900, 0xFAFF),
    (0x20000, 0x323AF),
)

_CLITICS = {"t": "not", "s": "is", "m": "am", "d": "would", "ve": "have", "ll": "will", "re": "are"}
_CONTRACTED = word_set("do does did is are was were has have had could would should must")
_SPELLING = {
    **{mark + clitic: word for clitic, word in _CLITICS.items() for mark in "'’ʼ"},
    **{verb + "n": verb for verb in _CONTRACTED},
    **{verb + "nt": "not" for verb in _CONTRACTED},
    **dict.fromkeys("“”„‟«»「」", '"'),
    **dict.fromkeys("‘’‚‛ʼ′", "'"),
    **dict.fromkeys(("–", "--"), "—"),
    **dict.fromkeys(("->", "=>", "⇒", "⟶", "➔", "➜", "➡"), "→"),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys(("。", "…", "...", "।"), "."),
    "、": ",",
    "؟": "?",
    "cant": "cannot",
    "im": "i",
}


class Tokens:
    """`words` are case folded, with contractions spelled out: "Don't" is "do", "not"."""

    def __init__(self, text: str) -> None:
        fold: Callable[[str], str]
        if text.isascii():
            parts, fold = _ASCII.split(text), str.lower
        elif re.search(_BEYOND_LATIN, text):  # compiled on first use, so ASCII replies never pay for it
            parts, fold = _any_script().split(text), _fold_any_script
        else:
            parts, fold = re.split(f"({_TOKEN})", text), str.casefold
        self._parts = parts
        folded = list(map(fold, parts[1::2]))
        self.words: list[str] = list(map(_SPELLING.get, folded, folded))

    def span(self, start: int, end: int) -> str:
        """Words `start` to `end` as they stand in the text."""
        return "".join(self._parts[2 * start + 1 : 2 * end])

    def excerpt(self, start: int, end: int) -> str:
        """The same, cut to a length that suits a report."""
        return "".join(self._parts[2 * start + 1 : 2 * (end if end - start < 16 else start + 16)])[:100]

    def joined(self, at: int) -> bool:
        """Whether word `at` follows the one before without a space."""
        return 0 < at < len(self.words) and not self._parts[2 * at]


def _fold_any_script(word: str) -> str:
    return normalized(word).casefold().replace("\xad", "")


@cache
def _any_script() -> re.Pattern[str]:
    """Keeps combining marks in their word and cuts unspaced scripts into characters. Slow to compile, so lazy."""
    unspaced = "".join(f"{chr(low)}-{chr(high)}" for low, high in UNSPACED)
    marks = "\xad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
    emoji = "\u2600-\u2775\ufe0f\U0001f300-\U0001faff"
    word = rf"(?:[^\W_ʼ{unspaced}]|[{marks}])++"
    return re.compile(rf"({_NUMBER}|{_CLITIC}|{word}|[-=]>|--|\n|[^\s*_`\u200b-\u200f\ufeff{emoji}])")
