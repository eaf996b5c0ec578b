"""Cuts a text into comparable words, each of which can be traced back to where it stands."""

from functools import cached_property, lru_cache
from itertools import accumulate

from lanes.text.markup import normalized
from lanes.text.patterns import pattern, word_set

# No alternative can fail after an unbounded run, so cutting is linear. Markdown's *, _ and ` count as white space.
_NUMBER = r"(?<![\w-])-\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)+"
_CLITIC = r"['’ʼ‘´′＇](?<=\w.)(?:[tsmdTSMD]|ve|ll|re|VE|LL|RE)\b"
_TOKEN = rf"{_NUMBER}|[^\W_]+|{_CLITIC}|[-=]>|--|\n|[^\s*_`]"
_LATIN = pattern(f"({_TOKEN})")
_BEYOND_LATIN = pattern("[^\0-\xac\xae-\u02af\u2011-\u2027]")
# The same cuts in ASCII, where the common cases (a word, a stop, a comma, a space) are settled before the rest.
_ASCII = pattern(rf"([A-Za-z][A-Za-z0-9]*+|[.,]|(?! )(?:{_TOKEN}))")

# Thai and Lao, Tibetan and Myanmar, Khmer, kana and Han; and Hangul, whose particles are written onto the noun.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
UNSPACED = pattern(f"[{_UNSPACED}]")
"""A character of a script that does not set its words apart."""
_COMBINING = "\xad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_IGNORED = "\u200b-\u200f\ufeff\u2600-\u2775\ufe0f\U0001f300-\U0001faff"
_ANY_SCRIPT = pattern(rf"({_NUMBER}|{_CLITIC}|(?:[^\W_ʼ{_UNSPACED}]|[{_COMBINING}])++|[-=]>|--|\n|[^\s*_`{_IGNORED}])")
"""Keeps combining marks in their word, cuts unspaced scripts into characters, and leaves out emoji."""

_CLITICS = {"t": "not", "s": "is", "m": "am", "d": "would", "ve": "have", "ll": "will", "re": "are"}
_CONTRACTED = word_set("do does did is are was were has have had could would should must")
_SPELLING = {
    **{mark + clitic: word for clitic, word in _CLITICS.items() for mark in "'’ʼ‘´′"},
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


def _split(text: str) -> list[str]:
    """The gaps and the tokens by turns, beginning with a gap. The narrower patterns are only quicker."""
    return (_ASCII if text.isascii() else _ANY_SCRIPT if _BEYOND_LATIN.search(text) else _LATIN).split(text)


def places(text: str) -> list[tuple[int, int]]:
    """Where each token starts and ends."""
    edges = list(accumulate(map(len, _split(text))))
    return list(zip(edges[::2], edges[1::2], strict=False))


@lru_cache(maxsize=1 << 14)
def _word(token: str) -> str:
    folded = token.lower() if token.isascii() else normalized(token.replace("´", "'")).casefold().replace("\xad", "")
    return _SPELLING.get(folded, folded)


class Tokens:
    """`words` are case folded, with contractions spelled out: "Don't" is "do", "not"."""

    def __init__(self, text: str) -> None:
        self.text, self._parts = text, _split(text)
        self.words: list[str] = list(map(_word, self._parts[1::2]))

    @cached_property
    def _edges(self) -> list[int]:
        return list(accumulate(map(len, self._parts)))

    def place(self, at: int) -> int:
        """Where word `at` starts in the text."""
        return self._edges[2 * at]

    def span(self, start: int, end: int) -> str:
        """Words `start` to `end` as they stand in the text."""
        return "".join(self._parts[2 * start + 1 : 2 * end])

    def excerpt(self, start: int, end: int) -> str:
        """The same, cut to a length that suits a report."""
        return "".join(self._parts[2 * start + 1 : 2 * (end if end - start < 16 else start + 16)])[:100]

    def joined(self, at: int) -> bool:
        """Whether word `at` follows the one before without a space."""
        return 0 < at < len(self.words) and not self._parts[2 * at]
