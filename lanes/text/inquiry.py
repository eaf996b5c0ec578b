"""The words in which a runtime speaks of its own search for an answer. The lists are model-written.

They extend `vocabulary`, and stand apart from it since `read_reply` needs none of them and must be quick to import.
"""

from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.vocabulary import ADVERBS, HOLDING, INFORMATION, SOURCES, TELLING, UNKNOWN

WRITINGS = (SOURCES - {"fact"}) | verbs(
    """faq file page section guide extract entry policy description listing summary abstract overview paper note log
    message chat thread discussion exchange session history sentence clause provision wording spec readme menu contract
    agreement biography bio announcement notice brief table chart story review attachment website site resource"""
)
"""What an answer may be read in."""
KNOWLEDGE = (INFORMATION | WRITINGS) | verbs(
    "indication explanation instruction figure clarity visibility access recollection guidance confirmation"
)
STATING = (TELLING - verbs("license warrant shed")) | verbs(
    """list name disclose reveal document report record spell know known infer deduce derive conclude ascertain guess
    speculate assume recall remember calculate compute settle cite reference quantify elaborate touch familiar aware
    sure certain clear explicit"""
)
"""Denied, these say that something is not known, whatever their subject."""
FINDING = (HOLDING - verbs("allow support lead let")) | verbs(
    """find see seen supply gave come came attach receive locate retrieve verify check look read view browse
    get got work figure help assist rule part among visible communicate publish hold"""
)
"""Denied, these say so only of a source or of the speaker."""
LACKING = (
    UNKNOWN
    | verbs("lack omit")
    | word_set(
        """missing absent absence silent insufficient unavailable unable impossible nowhere without ambiguous vague
    unnamed undated undisclosed undocumented"""
    )
)
OF_INQUIRY = (KNOWLEDGE | STATING | LACKING - {"without", "impossible", "unavailable"}) | verbs(
    """ask query request response reply search lookup look check read scan examine see seen find found locate retrieve
    match hit specific specification give gave given provide supply share verify understand clarification appear show
    shown refer speculation conjecture guesswork assumption invent fabricate fabrication mislead analysis reasoning
    conclusion thought topic subject matter issue point scope help assist assistance need necessary require learn
    unreliable unfounded unsupported inaccurate speculative hallucinate inference"""
)
"""A statement about the inquiry has one of these."""
COURTEOUS = verbs(
    """sorry apologize apologise apology afraid thank please happy glad hope hello hi okay ok sure well hmm oh ah
    alright alas welcome patience inconvenience confusion frustrating frustration disappointing annoying stressful
    worrying exciting wish luck step 1st next again finally summary important honest upfront transparent frank
    curious"""
)
TALK = (OF_INQUIRY | COURTEOUS | LACKING | ADVERBS) | verbs(
    """great good interesting fair able possible want like love try let make made go went get got take took come came
    use base according regard concern relate relevant pertain available present contain include cover enough sufficient
    return after before general anything something everything anywhere elsewhere else other another further more
    additional only one either both careful carefully thorough thoroughly closely through over second now accurate
    accuracy correct incorrect wrong false reliable definitive definite exact precise direct particular certainty
    confident confidence best better prefer risk avoid mere merely pure way mean within out outside beyond up length
    duration amount number value date time period kind sort type part piece thing user assistant ai language model
    computer program hand front disposal case moment stage overall seem sound offer suitable similar useful helpful
    whole entire start beginning per unless until ever current latest real update cutoff train result outcome reason
    cause fact follow prior previous earlier far itself myself alone solely instead few several different key main
    reach work right"""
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
_CANNED = pattern(
    rf"(?i)\W*(?:(?:error|warning|sorry|status)\W+)?(?:{'|'.join(_NOTHING)})"
    r"(?: (?:was|were|is|are|could be))?(?: (?:found|available|returned|retrieved|generated|provided|matched))?"
    r"(?: (?:in|for|from|to) (?:the |your |this |that |our )?"
    r"(?:kb|knowledge ?base|index|query|question|search|database|documents?|context|request))?\W*"
)
_STATUS = pattern(r"\W*([A-Z]+(_[A-Z]+)+|(?i:declined?|refused?|abstain(ed)?))\W*")


def is_canned(text: str) -> bool:
    """What software says when it found nothing: "Empty Response", "No relevant documents found.", "NOT_FOUND"."""
    return len(text) < 100 and bool(_CANNED.fullmatch(text.replace("_", " ")))


def is_status(text: str) -> bool:
    """A code like "E_POLICY", which says nothing to the question."""
    return bool(_STATUS.fullmatch(text))
