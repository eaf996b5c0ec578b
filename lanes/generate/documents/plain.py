"""Turns a sentence of one clause and a known shape into a question. The word lists are model-written."""

import re

from lanes.documents.mentions import Mention
from lanes.generate.documents.edits import is_attribute
from lanes.text.stated import AMOUNT, COUNT, DATE, DURATION, MEASURE, NAME, NUMBER, TIME, YEAR

_JOINING = r"if|when|unless|because|that|which|who|where|and|or|but|so|not|no|than|there|it|they|this|these|please"
_AUXILIARIES = "can|may|must|will|should|is|are|was|were"
_VERBS = """accept|allow|arrive|begin|charge|close|contain|cost|cover|deliver|earn|employ|end|expire|get|hold|include
|keep|last|need|offer|open|pay|receive|renew|reply|require|respond|run|seat|ship|start|take|time|weigh""".replace(
    "\n", ""
)
_WORD = rf"(?:(?!(?i:{_JOINING}|{_AUXILIARIES})\b)[\w'’&-]+ )"
_SUBJECT = rf"(?P<subject>You |We |(?:(?!(?i:you|we)\b){_WORD}){{1,7}})"
_BOUND = r"(?P<bound>(?:within|for|after|by|on|at|in|to|before|until|up to|at least|a maximum of|for up to) )?"
_IS = re.compile(rf"(?P<subject>(?:The|Our|Your) {_WORD}{{1,8}})(?P<verb>is|are) ")
_LABELLED = re.compile(rf"(?P<subject>{_WORD}{{0,3}}(?i:size|limit|fee|price|rate|deadline|date|period|length)): ")
_WITH_AUXILIARY = re.compile(rf"{_SUBJECT}(?P<verb>{_AUXILIARIES}) (?P<middle>{_WORD}{{1,9}}?){_BOUND}")
_WITH_VERB = re.compile(
    rf"{_SUBJECT}(?P<verb>ha(?:s|ve)|(?:{_VERBS})s?) (?P<middle>out |(?:to )?\w+s |(?:the|your) \w+ )??{_BOUND}"
)
_DANGLING = re.compile(
    r"(?<!carry )\b(an?|the|your|of|in|from|with|about|around|over|under|up|first|last|next|every|another|between"
    r"|least|most|within|for|after|by|on|at|to|before|until|approximately|only|just) $"
)
_TAIL = re.compile(rf"(?P<of> of {_WORD}{{0,4}}?[\w'’-]+)?(?P<rest> (?:per|an?|each|for|to|from|in|on|before) .*)?\.?")
_DOES = re.compile(rf" (?:is|was|leads|manages|runs|heads|owns|handles|approves|chairs|founded) {_WORD}+[\w'’-]+\.")
_SIZES = {("last", DURATION): "how long", ("take", DURATION): "how long", ("weigh", MEASURE): "how much"}
_MOMENTS = {
    DATE: ("by ", "on ", "before ", "until "),
    TIME: ("by ", "at ", "before ", "until "),
    YEAR: ("in ", "by ", "until "),
}


def _lowered(subject: str) -> str:
    """A name keeps its capital, and so does a word that may be one: "Acme"."""
    first, _, rest = subject.partition(" ")
    is_common = first in ("The", "Our", "Your", "A", "An", "Each", "All", "You", "We")
    is_a_name = rest[:1].isupper() or not (rest or first.endswith("s"))
    return subject[0].lower() + subject[1:] if is_common or (first.istitle() and not is_a_name) else subject


def _wanted(mention: Mention, bound: str, verb: str) -> str:
    """What opens the question: "within how many days". Empty if nothing would."""
    value, bound = mention.value, bound.replace("a maximum of", "up to")
    unit = mention.sentence.text[value.number_end : value.end]
    if value.kind in _MOMENTS:
        return f"{bound}what {value.kind}" if bound in _MOMENTS[value.kind] else ""
    if bound in ("", "for ") and (verb, value.kind) in _SIZES:
        return _SIZES[verb, value.kind]
    if value.kind in (DURATION, COUNT, MEASURE) and bound not in ("by ", "on ", "at ") and unit.startswith(" "):
        return f"{bound}how many{unit}"
    return f"{bound}how much" if value.kind == AMOUNT and bound in ("", "up to ", "at least ") else ""


def _clause(before: str) -> tuple[str, str, str] | None:
    """From "The shop opens at ": "does the shop open", "at " and "open"."""
    if said := _WITH_AUXILIARY.fullmatch(before):
        auxiliary, verb = said["verb"], ""
    elif said := _WITH_VERB.fullmatch(before):
        verb = "have" if said["verb"] == "has" else said["verb"].removesuffix("s")
        auxiliary = "do" if verb == said["verb"] else "does"
        is_plural = bool(re.search(r"(^You|^We|[^su]s) $", said["subject"]))
        if is_plural != (auxiliary == "do") or _DANGLING.search(said["subject"].lower()):
            return None  # the verb may be a noun
    else:
        return None
    if _DANGLING.search(middle := said["middle"] or ""):
        return None
    return " ".join(f"{auxiliary} {_lowered(said['subject'])} {verb} {middle}".split()), said["bound"] or "", verb


def plain_question(mention: Mention) -> str:
    """From "You can claim up to 9 days of leave." to "Up to how many days of leave can you claim?". Or empty."""
    text, value = mention.sentence.text, mention.value
    before, after = text[: value.start], text[value.end :]
    if value.kind == NAME and not before:
        return f"Who{after[:-1]}?" if _DOES.fullmatch(after) else ""
    tail = _TAIL.fullmatch(after)
    if not tail or is_attribute(mention) or re.search(rf"[,;:(!]|\b({_JOINING})\b", after):
        return ""
    of, rest = tail["of"] or "", (tail["rest"] or "").removesuffix(".")
    said = _IS.fullmatch(before) or _LABELLED.fullmatch(before)
    if said and not of and re.fullmatch(r"( (per|an?|each) \w+)?", rest):
        subject = _lowered(said["subject"]).strip()
        clause = f"{said['verb']} {subject}" if said.re is _IS else f"is the {subject.removeprefix('the ')}"
        return f"{'Who' if value.kind == NAME else 'What'} {clause}{rest}?"
    if value.kind == NUMBER or not (found := _clause(before)):
        return ""
    clause, bound, verb = found
    wanted = _wanted(mention, bound, verb)
    if not wanted or (of and "how many" not in wanted):
        return ""
    return f"{wanted[0].upper()}{wanted[1:]}{of} {clause}{rest}?"
