"""What only says where a text looked: the year of "(Annual Report 2019)" and the number of "[2]" answer nothing."""

import re
from collections.abc import Iterable

from lanes.text.patterns import pattern

_PLACE = (
    r"(?:source|doc|document|ref|reference|citation|page|section|chapter|paragraph|clause|article|table|figure"
    r"|appendix|passage|excerpt|chunk|snippet|context|footnote|slide|exhibit)s?"
)
_WORK = r"(?:report|handbook|policy|manual|guide|survey|filing|edition|brochure|memo|faq|wiki|wikipedia|10-[kq])"
_YEAR = r"(?:19|20)\d\d\b"
_NUMBERED = (
    rf"(?:\b{_PLACE}[ _]?|\b(?:pp?|pg|fig|para|sec|ch)\. ?|§ ?)"
    r"(?:#|no\. ?)?\d{1,5}(?:(?:[.–-]| and )\d{1,5}){0,5}\b(?!%|,\d{3})"
)
EXTENSION = r"\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|rst)\b"
_FILE = rf"(?<![\w./-])[\w./-]{{1,200}}{EXTENSION}|\bhttps?://[^\s)\]]{{1,500}}"
FILE = pattern(_FILE)
_DATED = (
    rf"\b{_YEAR} (?=(?:\w{{1,20}} ){{0,2}}(?:{_WORK}|article|study|paper|source|document)\b)"
    rf"|(?P<work>\b{_WORK}|\baccording to \w{{1,20}}),? (?:of |for |from )?\(?{_YEAR}\)?"
)
_AUTHORED = rf"(?<=[a-z.]) \({_YEAR}\)(?=,| (?:say|state|note|report|write|wrote|found|show))"
_CITING = pattern(
    rf"(?i){_NUMBERED}|{_FILE}|\b(?:{_PLACE}|{_WORK}|et al|see|cf|retrieved|accessed)\b|†"
    rf"|^(?-i:[A-Z][^\d,]{{1,40}}),? {_YEAR}$"
)
STATING = pattern(r"(?i)[$€£¥₹%]|\b(is|are|was|were|has|have|not|no|but|probably|says|lasts|costs|takes)\b|n't")
_BRACKETED = pattern(r" ?[(\[【]([^()\[\]【】\n]{1,200})[)\]】]")
_LISTED = pattern(
    r"(?im)(?:^|(?<=[.!?] ))[ \t#>-]{0,9}(?:sources?|references?|citations?|see also)(?: used| consulted)?(?::|$)"
    r".*(?:\n{1,2}[ \t]{0,9}(?:[-*•\[\d].*|\S{1,200}\.\w{2,4}\b.*))*"
)
_POINTING = pattern(rf"(?i){_NUMBERED}|{_FILE}|{_DATED}|{_AUTHORED}")
_WORTH_A_LOOK = pattern(r"(?i)[\d(\[【]|\.\w|source|reference|citation|see also")
_ASKING = pattern(
    rf"(?i)\b(?:which|what|how many) (?:\w+ )?(?:{_PLACE}|{_WORK}|file)\b"
    r"|\b(?:url|link|website|cited?|file ?name|published)\b"
)

_NOTE = r"\^?\d{1,3}"
_FOOTNOTE = pattern(rf"(?<=\S)(?<![:=(])(?<! is) ?\[{_NOTE}\](?!\()")
_NAMED = r"(?i:(?:doc(?:ument)?|source|ref|passage|chunk|citation)[ _:]{0,2}\d{1,4})"
_MARK = rf"\[(?:{_NOTE}|{_NAMED}|[^\[\]\n]{{1,100}}{EXTENSION}(?:#[\w=]{{1,20}})?)\](?!\()"
_SEVERAL = r"\[\d{1,3}(?:[,–-] ?\d{1,3}){1,20}\](?!\()"
_MARKS = pattern(
    rf"(?:(?<=[.!?。]) ?(?:{_MARK}|{_SEVERAL})|(?<=[\w%)])(?<!\bis)(?<!\bare) {_MARK}|(?<=\S) ?【[^【】]{{1,40}}】$)"
    rf"(?:,? ?{_MARK})*+"
)

TRAILING = pattern(
    rf"([.!?。])((?: ?(?:\[[^\[\]\n]{{1,60}}\](?!\()|【[^【】]{{1,40}}】|\((?i:{_PLACE})\b[^()]{{0,60}}\)),?){{1,20}})"
)
"""The end of a sentence, and the citations after it."""


def without_footnotes(text: str) -> str:
    """Without the "[2]" of "It costs $40 [2]." and "Leeds[2]", which a page shows as a link or not at all."""
    return _FOOTNOTE.sub("", text)


def without_marks(text: str) -> str:
    """Without the brackets that surely cite. Those of "items[0]", "x = [4]" and "the interval [0, 1]" stay."""
    return _MARKS.sub("", text) if "[" in text or "【" in text else text


def _list(found: re.Match[str]) -> str:
    return "\n".join(filter(STATING.search, found[0].split("\n")))


def _bracket(found: re.Match[str]) -> str:
    return "" if _CITING.search(found[1]) and not STATING.search(found[1]) else found[0]


def _pointer(found: re.Match[str]) -> str:
    """A word stays in its place, so that "page 3 does not say" is still a sentence."""
    return found["work"] or ("" if re.fullmatch(r"[\d ()]+", found[0]) else "the source")


def without_citations(text: str, question: str, answers: Iterable[str]) -> str:
    """A reply without its lists of sources, and its mentions of them. They stay where they are what was asked for."""
    if not _WORTH_A_LOOK.search(text) or _ASKING.search(question):
        return text
    if any(_POINTING.search(answer) for answer in answers if len(answer) < 80):
        return text
    kept = _POINTING.sub(_pointer, _BRACKETED.sub(_bracket, _LISTED.sub(_list, text)))
    return kept if kept.strip() else text
