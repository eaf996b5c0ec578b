"""The words in which a runtime speaks of its own search for an answer. The lists are model-written."""

import re

from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import ADVERBS, INFORMATION, SOURCES, UNKNOWN, verbs

GUESSING = word_set("guess believe suspect bet probably maybe perhaps presumably")
HEDGING = GUESSING | word_set("possibly assume likely typically usually generally normally estimate think hunch reckon")
WRITINGS = SOURCES | word_set("faq faqs file files page pages section sections guide extract entry entries policy")
STATED = word_set("mentioned given listed stated specified appears appear described")

OF_INQUIRY = (WRITINGS | INFORMATION | UNKNOWN | STATED) | verbs(
    """ask question answer query request response reply search lookup look check read review scan examine see seen find
    found locate retrieve match hit mention state specify specific specification say said tell told list give gave
    provide supply share address discuss describe indicate indication define identify determine confirm verify infer
    deduce conclude know known understand clarify clarification explain calculate compute appear show shown refer
    name note guess speculate speculation assume assumption invent fabricate mislead analysis reasoning explanation
    conclusion thought topic subject matter issue point scope access help assist assistance need necessary require
    missing silent insufficient detail document"""
)
"""A statement about the inquiry has one of these."""
COURTEOUS = verbs(
    """sorry apologize apologise apology afraid thank please happy glad hope hello hi okay ok sure well hmm alas welcome
    patience inconvenience confusion frustrating disappointing wish step 1st next again finally summary"""
)
TALK = (OF_INQUIRY | COURTEOUS | ADVERBS) | verbs(
    """great good interesting fair important able unable possible impossible want like try let make made go went get got
    take took come came use base according regard concern relate relevant pertain available present contain include
    cover enough sufficient lack return after before general anything something everything anywhere elsewhere else
    other another further more additional only one either both careful carefully thorough thoroughly closely through
    over second now accurate accuracy correct incorrect wrong false reliable definitive definite exact precise clear
    explicit direct particular certain certainty confident confidence honest best better prefer risk avoid mere pure
    way mean without within out outside beyond up length duration amount number figure value date time period kind
    sort type part piece thing user assistant ai language model hand front disposal case moment stage overall seem
    offer suitable similar useful helpful whole entire per unless until ever current latest real update cutoff train"""
)
"""All the words that such a statement may have."""

_NOTHING = (
    r"(?:empty|no|null|blank|insufficient|missing|zero|0)"
    r"(?: (?:relevant|matching|good|suitable|valid|related|search|supporting|such))*"
    r" (?:response|reply|answer|result|matche?|hit|document|doc|source|context|data|info(?:rmation)?|passage|record"
    r"|chunk|content|evidence|entrie|article)s?",
    r"nothing(?: relevant)?(?= \w)",
    r"(?:answer )?not(?= found)",
    r"out of (?:scope|domain)",
    r"(?:cannot|can't|unable to) answer|unanswerable",
    r"not in (?:context|kb|docs)",
)
_CANNED = re.compile(
    rf"(?i)\W*(?:(?:error|warning|sorry|status)\W+)?(?:{'|'.join(_NOTHING)})"
    r"(?: (?:was|were|is|are|could be))?(?: (?:found|available|returned|retrieved|generated|provided|matched))?"
    r"(?: (?:in|for|from|to) (?:the |your |this |that |our )?"
    r"(?:kb|knowledge ?base|index|query|question|search|database|documents?|context|request))?\W*"
)
_STATUS = re.compile(r"\W*([A-Z]+(_[A-Z]+)+|(?i:declined?|refused?|abstain(ed)?))\W*")


def is_canned(text: str) -> bool:
    """What software says when it found nothing: "Empty Response", "No relevant documents found.", "NOT_FOUND"."""
    return len(text) < 100 and bool(_CANNED.fullmatch(text.replace("_", " ")))


def is_status(text: str) -> bool:
    """A code like "E_POLICY", which says nothing to the question."""
    return bool(_STATUS.fullmatch(text))
