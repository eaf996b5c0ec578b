"""Finds a phrase in a reply as whole words, whatever its case, width, quotes and white space."""

from bisect import bisect_left, bisect_right
from unicodedata import category

from lanes.reading.clauses import Clause, negation, split, unquoted
from lanes.reading.roles import ASKS, DECLINES, SUPPOSES, roles
from lanes.reading.stance import read_reply
from lanes.reading.tokens import UNSPACED, Tokens, normalized, word_set

_PLAIN = (*((curly, "'") for curly in "‘’‚‛ʼ′"), *((curly, '"') for curly in "“”„‟"), ("\u2010", "-"), ("\xad", ""))
_ENUMERATOR = word_set(". )")
_SUBJECTS = word_set("it they he she you we there that the")
_BOUNDS = [[word, "than"] for word in ("more", "less", "fewer", "later", "earlier", "other")]
_UNASSERTING = word_set("whether if instead rather unlike except")
_RELATIVES = word_set("which who where that when")


def fold(text: str) -> str:
    """The form in which texts are compared: NFKC, case folded, plain quotes, single spaces."""
    if text.isascii():
        return " ".join(text.lower().split())
    text = normalized(normalized(text).casefold())
    for fancy, plain in _PLAIN:
        text = text.replace(fancy, plain)
    return " ".join(text.split())


def mentions(text: str, phrase: str) -> str | None:
    """The first stretch of `text` that is `phrase` as whole words, as it stands there. A blank phrase is nowhere."""
    folded, wanted = fold(text), fold(phrase)
    start = folded.find(wanted) if wanted else -1
    while start >= 0:
        if _is_edge(folded, start) and _is_edge(folded, start + len(wanted)):
            return _unfold(text, folded, start, start + len(wanted))
        start = folded.find(wanted, start + 1)
    return None


def states(text: str, phrase: str) -> str | None:
    """Like `mentions`, but only where the reply says it: not negated, asked, supposed or declined.

    A number is matched whole, so "1,000" does not state "1". A negation inside the phrase is part of the answer.
    """
    wanted = fold(phrase)
    if not wanted or wanted not in fold(text):
        return None
    tokens, sought = Tokens(text), Tokens(wanted).words
    if not sought:
        return mentions(text, phrase)
    starts = _places(tokens, sought)
    voiced = unquoted(tokens, tokens.words).copy()
    if sought == ["no"]:
        return _says_no(text, tokens, starts)
    for start in starts:  # the phrase's own commas and negations are not the reply's
        voiced[start : start + len(sought)] = ["phrase"] * len(sought)
    clauses = split(tokens, voiced)
    limits = _limits(clauses)
    openings = [clause.start for clause in clauses]
    for start in starts:
        at = bisect_right(openings, start) - 1
        if at < 0 or start >= limits[at]:
            continue
        found = tokens.span(start, start + len(sought))
        if fold(found) == wanted:
            return found
    return None


def _says_no(text: str, tokens: Tokens, starts: list[int]) -> str | None:
    """The word is an answer in "No, it isn't", and only a determiner in "no idea" or "Yes, there is no fee"."""
    alone = [
        at for at in starts if not "".join(tokens.words[at + 1 : at + 2]).isalnum() or tokens.words[at + 1] in _SUBJECTS
    ]
    return tokens.span(alone[0], alone[0] + 1) if alone and read_reply(text).denied else None


def _places(tokens: Tokens, sought: list[str]) -> list[int]:
    """Where the words stand, apart from the numbers of a numbered list."""
    words, size = tokens.words, len(sought)
    starts = [at for at, word in enumerate(words) if word == sought[0] and words[at : at + size] == sought]
    if size == 1 and sought[0].isdigit():
        numbers = {
            at
            for at, word in enumerate(words[:-2])
            if word.isdigit()
            and words[at + 1] in _ENUMERATOR
            and words[at + 2] != "\n"
            and (not at or words[at - 1] == "\n")
        }
        return [at for at in starts if at not in numbers or len(numbers) == 1]
    return starts


def _limits(clauses: list[Clause]) -> list[int]:
    """For each clause, the place from which its words are no longer stated."""
    limits: list[int] = []
    negated = -1  # the sentence whose negation a list may still be under: "not X, Y or Z"
    for place, (clause, (role, _)) in enumerate(zip(clauses, roles(clauses), strict=True)):
        own = clause.words
        at = negation(own)
        listed = negated == clause.sentence and clause.lead == "," and _ends_in_or(clauses[place : place + 4])
        if role in (ASKS, SUPPOSES, DECLINES) or listed:
            limits.append(clause.start)
        elif at is None or own[at + 1 : at + 3] in _BOUNDS:
            unasserted = [index for index, word in enumerate(own) if word in _UNASSERTING]
            limits.append(clause.start + unasserted[0] if unasserted else clause.end)
        else:
            # "A city with no port" and "items that are not damaged" state what comes first; "Paris is not it" does not.
            aside = own[at - 1 : at] == ["with"] or not _RELATIVES.isdisjoint(own[max(1, at - 3) : at])
            limits.append(clause.start + at if aside else clause.start)
            negated = clause.sentence
    return limits


def _ends_in_or(clauses: list[Clause]) -> bool:
    for clause in clauses:
        if clause.lead != "," or len(clause.words) > 5:
            break
        if "or" in clause.words or "nor" in clause.words:
            return True
    return False


def _unfold(text: str, folded: str, start: int, end: int) -> str:
    """The stretch of `text` that became `folded[start:end]`."""
    if fold(text[start:end]) == folded[start:end] and len(text) == len(folded):
        return text[start:end]

    def folded_length(cut: int) -> int:
        return len(fold(text[:cut]))

    cuts = range(len(text) + 1)
    first, last = bisect_right(cuts, start, key=folded_length) - 1, bisect_left(cuts, end, key=folded_length)
    while last < len(text) and category(text[last])[0] == "M":  # composed into the last letter
        last += 1
    return text[first:last].strip()


def _is_unspaced(char: str) -> bool:
    """Whether the character's script does not set its words apart."""
    return char >= "\u0e00" and any(low <= ord(char) <= high for low, high in UNSPACED)


def _is_edge(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return True
    before, after = text[at - 1], text[at]
    if before == " " or after == " ":
        return True
    if "_" in (before, after):  # "_night_" is emphasis, "night_owl" is one word
        bar = at if after == "_" else at - 1
        return not (text[bar - 1 : bar].isalnum() and text[bar + 1 : bar + 2].isalnum())
    if category(after)[0] == "M":
        return False
    in_word = after.isalnum() and (before.isalnum() or category(before)[0] == "M")
    return not in_word or _is_unspaced(before) or _is_unspaced(after)
