"""The words in which a runtime speaks of its own search for an answer. The lists are model-written."""

from lanes.text.patterns import pattern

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
