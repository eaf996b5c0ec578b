"""Takes out of a reply what only says where it looked: the year of "(Annual Report 2019)" answers nothing."""

import re

from lanes.grading.question import Question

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
_FILE = r"(?<![\w./-])[\w./-]{1,200}\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|rst)\b|\bhttps?://[^\s)\]]{1,500}"
_DATED = (
    rf"\b{_YEAR} (?=(?:\w{{1,20}} ){{0,2}}(?:{_WORK}|article|study|paper|source|document)\b)"
    rf"|(?P<work>\b{_WORK}|\baccording to \w{{1,20}}),? (?:of |for |from )?\(?{_YEAR}\)?"
)
_AUTHORED = rf"(?<=[a-z.]) \({_YEAR}\)(?=,| (?:say|state|note|report|write|wrote|found|show))"
_CITING = re.compile(
    rf"(?i){_NUMBERED}|{_FILE}|\b(?:{_PLACE}|{_WORK}|et al|see|cf|retrieved|accessed)\b|†"
    rf"|^(?-i:[A-Z][^\d,]{{1,40}}),? {_YEAR}$"
)
_STATING = re.compile(r"(?i)[$€£¥₹%]|\b(is|are|was|were|has|have|not|no|but|probably|says|lasts|costs|takes)\b|n't")
_BRACKETED = re.compile(r" ?[(\[【]([^()\[\]【】\n]{1,200})[)\]】]")
_LISTED = re.compile(
    r"(?im)(?:^|(?<=[.!?] ))[ \t#>-]{0,9}(?:sources?|references?|citations?|see also)(?: used| consulted)?(?::|$)"
    r".*(?:\n{1,2}[ \t]{0,9}(?:[-*•\[\d].*|\S{1,200}\.\w{2,4}\b.*))*"
)
_POINTING = re.compile(rf"(?i){_NUMBERED}|{_FILE}|{_DATED}|{_AUTHORED}")
_WORTH_A_LOOK = re.compile(r"(?i)[\d(\[【]|\.\w|source|reference|citation|see also")
_ASKING = re.compile(
    rf"(?i)\b(?:which|what|how many) (?:\w+ )?(?:{_PLACE}|{_WORK}|file)\b"
    r"|\b(?:url|link|website|cited?|file ?name|published)\b"
)


def _list(found: re.Match[str]) -> str:
    return "\n".join(filter(_STATING.search, found[0].split("\n")))


def _bracket(found: re.Match[str]) -> str:
    return "" if _CITING.search(found[1]) and not _STATING.search(found[1]) else found[0]


def _pointer(found: re.Match[str]) -> str:
    """A word stays in its place, so that "page 3 does not say" is still a sentence."""
    return found["work"] or ("" if re.fullmatch(r"[\d ()]+", found[0]) else "the source")


def without_citations(question: Question, text: str) -> str:
    """They stay where they are what was asked for."""
    if not _WORTH_A_LOOK.search(text) or _ASKING.search(question.text):
        return text
    if any(_POINTING.search(it) for it in (*question.answers, *question.all_of, *question.choices) if len(it) < 80):
        return text
    kept = _POINTING.sub(_pointer, _BRACKETED.sub(_bracket, _LISTED.sub(_list, text)))
    return kept if kept.strip() else text
