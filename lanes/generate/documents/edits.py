"""A sentence with its value changed, withdrawn, or left to a schedule. The wordings are model-written.

A value is withdrawn in one of three ways. One stand-in would be a cue to refuse, and would let a runtime that never
refuses pass by repeating it. Cutting every sentence would let one pass by refusing whenever few words overlap.
"""

import re
from collections.abc import Iterator

from lanes.documents.formats.blocks import PARAGRAPH, ROW
from lanes.documents.mentions import Mention, column_of, stated_in
from lanes.generate.dice import Dice
from lanes.text.stated import AMOUNT, DATE, DURATION, NAME, NUMBER, PERCENTAGE, TIME, YEAR
from lanes.text.vocabulary import GRAMMAR

SENTENCE_CUT, CLAUSE_CUT, REWORDED = WAYS = "sentence_cut", "clause_cut", "reworded"

VAGUE = ("set", "certain", "fixed", "specified", "limited", "given", "designated")
IN_A_CELL = ("varies", "to be confirmed", "on request", "TBD", "-")
ELISION = "…"
_NOUNS = {kind: kind for kind in (AMOUNT, PERCENTAGE, NUMBER, DATE, TIME, YEAR)} | {NAME: "person"}
_DETERMINED = re.compile(r"(?i)\b(an?|the|your|our|their|this|these|those|all|each|per|single,?) ~?$")
_ARTICLE = re.compile(r"(?i)\b(an?|the|your|our|these|those|all) $")
_BOUNDED = re.compile(r"(?i)\b(to|than|least|most|of|over|under|exceeds?|about) $")
_ORDERED = re.compile(r"(?i)\b(first|last|next|past|another|additional|extra|further|every) $")
_PHRASE = re.compile(
    r"(?i),? (?:within|by|after|before|until|for|on|at|in|since|no later than)"
    r"(?: (?:the (?:first|last|next)|up to|at least|about|approximately|around))? $"
)
_AWAITING = re.compile(
    r"\b(is|are|was|were|be|been|due|and|or|(open|close|start|begin|end|expire|last|run|renew|change|found)(s|e?d)?"
    r"|out|under|with|valid|available|only|free)$"
)
"""After these, the sentence would be unfinished without its phrase, or say something else: "The office is closed."."""
_DESCRIBED = re.compile(r"(?i)\ban? \w+ $")
_LEAST_WORDS_LEFT = 4


def _with(mention: Mention, new: str, *, whole: bool = False) -> str:
    """In place of its number, or of the `whole` value with its unit."""
    text, value = mention.sentence.text, mention.value
    before, after = text[: value.start], text[value.end if whole else value.number_end :]
    if not mention.sentence.is_english:
        return before + new + after
    if not re.search(r"\d", new) and re.search(r"\d", text[value.start : value.number_end]):
        before, after = before.removesuffix("~"), after.removeprefix("+")
        after = f" {after}" if after[:1].isalpha() else after
    if not new:
        new, after = after.lstrip(), ""
    if article := re.search(r"\b([Aa])n? $", before):
        is_vowel = re.match(r"(?i)\W?([aeio](?!ne)|8|1[18](?!\d))", new)
        before = f"{before[: article.start()]}{article[1]}{'n' if is_vowel else ''} "
    return before + (new if before else new[0].upper() + new[1:]) + after


def changed(mention: Mention, number: str) -> str:
    return _with(mention, number)


def is_its_cell(mention: Mention) -> bool:
    row = mention.sentence
    return row.kind == ROW and row.text.split("|")[column_of(row, mention.value.start)[0]].strip() == mention.text


def is_attribute(mention: Mention) -> bool:
    """As in "a 30-minute lunch" and "the $35 fee"."""
    text, value = mention.sentence.text, mention.value
    if value.kind in _NOUNS:
        before, noun = text[: value.start], re.match(r" ([^\W\d]+)", text[value.end :])
        return bool(noun and noun[1] not in GRAMMAR and (_DETERMINED.search(before) or _DESCRIBED.search(before)))
    unit = text[value.number_end : value.end]
    is_singular = unit.endswith(("second", "minute", "hour", "day", "week", "month", "year"))
    return unit.startswith("-") or is_singular or bool(re.search(r"(?i)\ban? $", text[: value.start]))


def _described(mention: Mention, article: str, adjective: str) -> str:
    """With "a set" or "the Schedule KD" for its value."""
    before, kind = mention.sentence.text[: mention.value.start], mention.value.kind
    if is_attribute(mention):
        return _with(mention, adjective, whole=True)
    words = f"{adjective} {_NOUNS.get(kind, 'number of')}"
    return _with(mention, words if _DETERMINED.search(before) or _ORDERED.search(before) else f"{article} {words}")


def referring(mention: Mention, schedule: str) -> str:
    if not mention.sentence.is_english:
        return _with(mention, f"(→ {schedule})")
    if is_its_cell(mention):
        return _with(mention, f"see {schedule}", whole=True)
    if mention.value.kind == NAME:
        return _with(mention, f"the person named in {schedule}")
    return _described(mention, "the", schedule)


def _adjectives(mention: Mention) -> tuple[str, ...]:
    """Those of VAGUE that suit it."""
    text, kind = mention.sentence.text, mention.value.kind
    if kind == NAME:
        return ("designated",)
    if kind == YEAR:
        return "certain", "given"
    if is_attribute(mention):
        return "set", "fixed"
    is_limit = kind not in _NOUNS and "limit" not in text and not _BOUNDED.search(text[: mention.value.start])
    return ("set", "certain", "fixed", "specified", "given", *["limited"] * is_limit)


def _in_prose(mention: Mention, adjective: str) -> Iterator[str]:
    text, value = mention.sentence.text, mention.value
    before, following = text[: value.start], re.match(r" ([^\W\d]+)", text[value.end :])
    if is_attribute(mention):
        if _ARTICLE.search(before) and following and following[1] not in GRAMMAR:
            yield _with(mention, "", whole=True)  # "a two-day conference"
    elif value.kind not in _NOUNS and _ARTICLE.search(before):
        yield _with(mention, "")  # "those four weeks"
    elif value.kind not in _NOUNS and (order := _ORDERED.search(before)):
        yield _with(mention, {"every": "so many", "another": "set number of"}.get(order[1].lower(), "several"))
    yield _described(mention, "a", adjective)


def left_vague(mention: Mention) -> str:
    """Its sentence for a question about another of its values."""
    if not mention.sentence.is_english:
        return _with(mention, ELISION)
    if mention.value.kind == DURATION and mention.value.number == 1:
        return _with(mention, "a certain period", whole=True)
    return _with(mention, "", whole=True) if is_attribute(mention) else next(_in_prose(mention, "certain"))


def _reworded(mention: Mention, dice: Dice) -> Iterator[str]:
    if not mention.sentence.is_english:
        yield _with(mention, dice.pick((ELISION, "?", "…?")) if is_its_cell(mention) else ELISION)
    elif is_its_cell(mention):
        yield from (_with(mention, it, whole=True) for it in (dice.pick(IN_A_CELL), *IN_A_CELL))
    else:
        yield from _in_prose(mention, dice.pick(_adjectives(mention)))


def _without_its_clause(mention: Mention) -> Iterator[str]:
    text, value = mention.sentence.text, mention.value
    before, after = text[: value.start], text[value.end :]
    if is_its_cell(mention):
        yield before + after
    elif (opening := re.search(r" \([^()]*$", before)) and (closing := re.match(r"[^()]*\)", after)):
        yield before[: opening.start()] + after[closing.end() :]
    elif mention.sentence.is_english and (phrase := _PHRASE.search(before)):
        rest = re.match(
            r"(?: (?:of|before|after|in advance)\b[\w '’-]{0,60})?(?=[.;!]|$|, (?:and|but|so|\w+ing)\b)", after
        )
        if (
            rest
            and len(before[: phrase.start()].split()) >= _LEAST_WORDS_LEFT
            and not _AWAITING.search(before[: phrase.start()])
        ):
            yield before[: phrase.start()] + after[rest.end() :]


def withdrawn(mention: Mention, way: str, dice: Dice) -> Iterator[str]:
    """The sentences that it may become. A cut takes no other value with it."""
    sentence = mention.sentence
    if way == REWORDED:
        yield from _reworded(mention, dice)
        return
    others = sum(not mention.value.start <= it.start < mention.value.end for it in stated_in(sentence))
    if way == CLAUSE_CUT:
        yield from (it for it in _without_its_clause(mention) if len(stated_in(sentence._replace(text=it))) == others)
    elif (sentence.kind == PARAGRAPH or sentence.before) and not (others or sentence.text.endswith(":")):
        yield ""
