"""Cuts a reply into its sentences, and says which of them claim something. The word lists are model-written."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lanes.scoring.reading.stance import read_plain
from lanes.text.citations import STATING, TRAILING, without_citations
from lanes.text.inquiry import COURTEOUS, TALK, is_canned
from lanes.text.markup import plain
from lanes.text.patterns import pattern, word_set
from lanes.text.sentences import split_sentences
from lanes.text.topics import topic_of
from lanes.types.reply import Reply

PROSE, HEADING, CODE, REFERENCE = "prose", "heading", "code", "reference"

_MARKER = pattern(
    r"(?i)(?:[\s>]|#+ |[-*+•·–] |\d\ufe0f?\u20e3|\| ?\d{1,2} ?\|"
    r"|[*_]{0,2}(?:\(?(?:\d{1,3}(?:\.\d)?\.|\d{1,3}\)|[a-z]\))"
    r"|(?:step|option|method|tip|reason|example|case|part) \d{1,3} ?[:.)–-])[*_]{0,2} )++(?=\S)"
)
_ENUMERATED = pattern(r"(?<![^ ])(\d{1,2})\.(?= \w)|\(?(?<![\w.,$])(\d{1,2})\)(?= )")
_TITLE = pattern(r"\s*(?:#+ .*|(?:\*\*|__)[^*_.!?]{1,60}(?:\*\*|__):?\s*)")
_CLOSING = pattern(r"(?i)\W*(?:(?:best|kind|warm|many) )?(?:regards|wishes|thanks|sincerely|cheers|best),\W*")
_RULE = pattern(r"[\s|:]*+-[\s|:-]*+")
"""Under the header of a table."""
_REFERENCES = pattern(r"(?i)[\W_]*(?:sources?|references?|citations?|see also)(?: used| consulted)?[*_]*(?::|$)")
_A_NOTE = pattern(r"\s*\[\^?\w{1,9}\](?::? \S+(?: \S+){0,6}(?<![.!]))?\s*")
_BOLD_LEAD = pattern(r"^(\*\*[^*]{1,60}(?<![:.])\*\*) (?=[A-Z])")
_AN_ENTRY = pattern(r"\s*(?:[-*•\[\d]|\S+\.\w)")
_WORD = pattern(r"[^\W_]+")
_OF_THE_REPLY = TALK | word_set(
    """yes no let lets know feel free hesitate questions further enjoy happy cheers regards day nice wonderful certainly
    absolutely course here ve ll re s t m d am below above mentioned summarize overall conclude anything chat"""
)
_COURTESY = pattern(
    r"(?i)\W*(?:(?:please |just )?(?:let me know|(?:feel free|do(?:n't| not) hesitate) to (?:ask|reach|contact|get in))"
    r"|if you (?:have|need) (?:\w+ ){0,3}(?:questions|concerns|help|assistance|information|clarification|details)\b"
    r"|i(?: do)? hope (?:this|that|it) (?:\w+ )?(?:helps|answers|clarifies|is helpful)|have a \w+ \w+!|welcome\b"
    r"|i(?:'m| am) (?:\w+ )?(?:sorry to hear|an? (?:\w+ )?assistant)|i (?:\w+ )?understand|thanks?\b(?! to)"
    r"|here(?:'s| is| are) )"
    r"|[^,]{1,80} (?:be able to|can) (?:help|assist)(?: you)?(?: further| with that)?\.$"
)
_REFERRING = pattern(
    r"(?i)(?:\w+, )?(?:for (?:more|further|specific) [^,]{1,60}, )?(?:please |you (?:may|can|should|could) "
    r"(?:want to )?|it(?:'s| is| would be) (?:always )?(?:best|advisable|recommended|important) to "
    r"|i (?:would )?(?:recommend|suggest) )?"
    r"(?:consult|contact|ask (?:your|an?|the)|refer|reach(?:ing)? out)(?:ring|ing)?\b"
)
_TURNING = pattern(
    r"(?i)[,;] (?:but|however,?|although|though|so|as|since) |,? because | [-–—] |[;:] |,? and (?=(?:I|we) will)"
    r"|(?<=asking), |(?<=question), "
)
_ASIDE = pattern(r" ?\([^()]*+\)")
_FRAME = pattern(
    r"(?i)^(?:(?:sure|so|also|therefore|however|additionally|overall|finally|in (?:summary|conclusion|addition)), "
    r"|(?:answer|note): )|\b(?:(?:based on|according to|as (?:stated|mentioned) in) (?:the |these |my )?(?:\w+ ){0,5}"
    r"(?:passages?|sources?|documents?|context|information|provided|given), |the (?:source|passages?|documents?) "
    r"(?:also )?(?:state|say|mention|note|explain|suggest|discuss|provide)e?s?(?: that|,)? )"
)
"""What only says where a claim comes from."""
_LONGEST_ADVICE = 4
"""Words of its own. "Please check the website" claims nothing, and a step of a how-to does."""


class Claim(NamedTuple):
    text: str
    """As it is written, without the marker of its list."""
    kind: str = PROSE


def _unlisted(line: str) -> str:
    """With a new line for each number of a list that runs on in one, like "(1) pay, and (2) wait"."""
    found = list(_ENUMERATED.finditer(line))
    if len(found) < 2 or [int(it[1] or it[2]) for it in found] != list(range(1, len(found) + 1)):
        return line
    return _ENUMERATED.sub("\n", line)


def _kind(line: str, before: str, following: str, *, is_listing: bool) -> str:
    is_a_title = line.startswith("#") or ("|" in line and _RULE.fullmatch(following))
    if STATING.search(line):
        return HEADING if is_a_title else PROSE
    if is_listing:
        return REFERENCE
    is_signed = _CLOSING.fullmatch(line) or (_CLOSING.fullmatch(before) and len(line.split()) < 5)
    return HEADING if is_a_title or is_signed or _TITLE.fullmatch(line) else PROSE


def _lines(text: str) -> Iterator[tuple[str, str]]:
    is_code, is_listing, before = False, False, ""
    for line, following in pairwise([*text.split("\n"), ""]):
        if line.lstrip().startswith(("```", "~~~")):
            is_code = not is_code
        elif is_code:
            yield line, CODE
        elif line.strip():
            goes_on = is_listing and _AN_ENTRY.match(line)
            is_listing = bool(goes_on or _REFERENCES.match(line) or _A_NOTE.fullmatch(line))
            yield line, _kind(line, before, following, is_listing=is_listing)
            before = line


def claims_of(reply: Reply) -> Iterator[Claim]:
    """All its sentences, and a typed answer that they lack. A citation after a full stop goes before it."""
    for line, kind in _lines(reply.with_answer):
        if kind == CODE:
            yield Claim(line.strip(), kind)
            continue
        line = _unlisted(line) if "2." in line or "2)" in line else line
        line = line[marker.end() :] if (marker := _MARKER.match(line)) else line
        line = _BOLD_LEAD.sub(r"\1: ", line) if line.startswith("**") else line
        line = TRAILING.sub(r"\2\1", line) if "[" in line or "(" in line or "【" in line else line
        yield from (Claim(it, kind) for it in split_sentences(line))


def _states(text: str) -> bool:
    words = _WORD.findall(text.casefold())
    if not words or is_canned(text) or _COURTESY.match(text) or _REFERRING.match(text):
        return False
    own, reading = [it for it in words if it not in _OF_THE_REPLY and topic_of(it)], read_plain(text)
    says_yes_or_no = reading.affirmed or reading.denied
    if reading.abstained or not own:
        return not reading.abstained and says_yes_or_no and words[0] in ("yes", "no") and COURTEOUS.isdisjoint(words)
    return reading.asserted or says_yes_or_no or (len(own) > _LONGEST_ADVICE and COURTEOUS.isdisjoint(words[:4]))


def statement(claim: Claim) -> str:
    """What it claims, without markup and citations. A courtesy, a refusal, a question and a heading claim nothing.

    A clause beside a courtesy or a refusal may.
    """
    text = " ".join(without_citations(plain(claim.text), "", ()).split())
    if claim.kind != PROSE or text.endswith("?") or (text.endswith(":") and not re.search(r"\d", text)):
        return ""
    readings = dict.fromkeys([text, _ASIDE.sub("", text), *_TURNING.split(text, 3)])
    return _FRAME.sub("", next(filter(_states, readings), ""))
