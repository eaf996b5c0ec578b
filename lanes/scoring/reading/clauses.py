"""Cuts words into clauses, and says which of them ask, suppose or negate."""

from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.sentences import ABBREVIATIONS, is_full_stop
from lanes.text.tokens import Tokens
from lanes.text.vocabulary import CONCLUSIONS, CONDITIONS, CONTRASTS, NEGATIONS, NOT_NEGATING, QUESTION_WORDS

NAME = "Name"
"""Stands for a word of a known name. Words are case folded, so no word of a reply equals it."""

_ENDS = frozenset(".!?\n")
_PAUSES = frozenset(",;:—()|-")
_BREAKS = (
    _ENDS | _PAUSES | CONTRASTS | CONCLUSIONS | word_set("because since and yet as if unless then which except without")
)
_CERTAIN = (_ENDS | _PAUSES) - frozenset(".,-")
_NEW_SUBJECTS = word_set("i we there nothing no none neither it that this they")
_OPENS_QUESTION = word_set("is are do does did can could would will should may right ok okay correct")
_WONDERING = (
    v.INFERRING
    | v.KNOWING
    | v.TELLING
    | v.UNKNOWN
    | verbs("check ask wonder test")
    | {"on", "me", "you", "out", "idea"}
)
_BEFORE_SO = word_set("think believe suspect suppose guess do if")
_QUOTES = frozenset("\"'")
_OWN_WORDS = word_set("answer reply response conclusion verdict")


class Clause:
    """A stretch of words between two pauses. Not frozen: there is one for every few words of every reply."""

    __slots__ = ("asks", "close", "end", "lead", "sentence", "start", "words")

    def __init__(self, words: list[str], start: int, lead: str, close: str, sentence: int) -> None:
        self.words = words
        self.start = start
        self.end = start + len(words)
        self.lead = lead  # the conjunction or pause before it; "" at the start of a sentence
        self.close = close  # the one after it
        self.sentence = sentence
        self.asks = close == "?"


def split(tokens: Tokens, words: list[str]) -> list[Clause]:
    """The clauses of `words`, which are those of `tokens` with any that must not break a clause replaced."""
    clauses: list[Clause] = []
    start, lead, sentence, last = 0, "", 0, len(words) - 1
    for at, word in enumerate(words):
        if word not in _BREAKS:
            continue
        is_certain = word in _CERTAIN or (word == "." and at == last)
        if not (is_certain or (lead in CONDITIONS if word == "then" else _breaks(tokens, words, at))):
            continue
        if at > start:
            clauses.append(Clause(words[start:at], start, lead, word, sentence))
            lead = word
        elif word in CONDITIONS or (word.isalpha() and lead not in CONCLUSIONS and lead not in CONDITIONS):
            lead = word
        if word in _ENDS:
            if word == "?":
                _mark_question(clauses, sentence)
            lead, sentence = "", sentence + 1
        start = at + 1
    if start < len(words):
        clauses.append(Clause(words[start:], start, lead, "", sentence))
    return clauses


def _breaks(tokens: Tokens, words: list[str], at: int) -> bool:
    word = words[at]
    before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
    if word == ".":
        # A lone letter may be a name and no initial, and the claim after it must not be lost in a refusal before it.
        is_dotted = len(before) == 1 and at > 1 and words[at - 2] == "." and tokens.joined(at - 1)
        may_go_on = before in ABBREVIATIONS or is_dotted or (after.isalnum() and tokens.joined(at + 1))
        return not may_go_on or is_full_stop(tokens.text, tokens.place(at))
    if word == ",":  # "I do not, sadly, know" is one clause
        opens = before in NEGATIONS and before != "no" and after in v.ADVERBS and words[at + 2 : at + 3] == [","]
        closes = before in v.ADVERBS and words[max(0, at - 3) : at - 1] in (["not", ","], ["cannot", ","])
        return not (opens or closes)
    if word == "-":
        return not (tokens.joined(at) and tokens.joined(at + 1))
    return _opens_clause(before, word, after)


def _opens_clause(before: str, word: str, after: str) -> bool:
    """Whether a conjunction starts a clause, as it does not in "salt and pepper" or "so far"."""
    if word == "which":
        return after == "i"
    if word == "without":
        return before == NAME
    if word == "except":
        return after == "that"
    if word == "and":
        return after in _NEW_SUBJECTS or after == "not" or before in (",", "know", "sure", "idea")
    if word == "as":
        return after in _NEW_SUBJECTS and before not in ("far", "same", "such")
    if word == "but":
        return before not in ("nothing", "help")
    if word == "yet":
        return before in (",", "and")
    if word == "so":
        return after not in ("far", "much", "many", "sure", "sorry", ".", "") and before not in _BEFORE_SO
    if word == "if":  # after a verb of knowing or asking it is "whether"
        return before not in _WONDERING
    return True


def _mark_question(clauses: list[Clause], sentence: int) -> None:
    """A question reaches back over commas, but "It is X, isn't it?" and "I don't know; do you?" still say something."""
    for clause in reversed(clauses):
        if clause.sentence != sentence:
            break
        clause.asks = True
        opening = clause.words[0]
        if clause.lead != "," or opening in QUESTION_WORDS or opening in _OPENS_QUESTION:
            break


def negation(words: list[str]) -> int | None:
    """Where the clause is negated. "Not only" and "no doubt" negate nothing."""
    if not NEGATIONS.isdisjoint(words):
        for at, word in enumerate(words):
            if word in NEGATIONS and (at + 1 == len(words) or words[at + 1] not in NOT_NEGATING):
                return at
    return None


def unquoted(tokens: Tokens, words: list[str]) -> list[str]:
    """`words` with each quotation blanked, unless it is the speaker's answer or names something."""
    if _QUOTES.isdisjoint(words):
        return words
    voiced, opened = words.copy(), -1
    for at, word in enumerate(words):
        if word == "\n":
            opened = -1
        elif word in _QUOTES:
            inside = tokens.joined(at) and words[at - 1].isalnum()
            if opened < 0:
                opened = -1 if inside else at
            elif word == words[opened] and not (inside and tokens.joined(at + 1) and words[at + 1].isalnum()):
                if not _is_own(words, opened, at) and NAME not in words[opened:at]:
                    voiced[opened + 1 : at] = ["quotation"] * (at - opened - 1)
                    if words[at - 1] in _ENDS:
                        voiced[at] = words[at - 1].replace("?", ".")
                opened = -1
    return voiced


def _is_own(words: list[str], opened: int, closed: int) -> bool:
    if opened == 0 or words[opened - 1] in ".!":
        return not any(map(str.isalnum, words[closed + 1 : closed + 3]))
    before = words[max(0, opened - 5) : opened]
    return not _OWN_WORDS.isdisjoint(before[-3:]) or ("say" in before and "i" in before)
