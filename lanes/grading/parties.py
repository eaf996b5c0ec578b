"""Who does what to whom. "Halden was bought by Corvex" does not say that Halden bought Corvex."""

from collections.abc import Sequence
from itertools import pairwise

from lanes.grading.search import Mention, Search
from lanes.text.patterns import verbs, word_set
from lanes.text.terms import Term, stem
from lanes.text.vocabulary import ADVERBS, AUXILIARIES, GRAMMAR

BEING = word_set("is are was were be been being got")
_SILENT = ADVERBS | (AUXILIARIES - BEING) | word_set("a an the later then recently")
_PAST = word_set("bought sold beat won sent wrote made led built took gave paid taught told lent hit ran found sang")
_MUTUAL = verbs("marry meet merge play face border date partner join star feature equal mean involve include") | {"met"}
_LINKING = word_set("to for from with on of")
_REACH = 7


def may_be_a_verb(term: Term) -> bool:
    return term.raw.islower() and term.key not in GRAMMAR and (term.key in _PAST or term.key.endswith(("ed", "s")))


def _asks_for_the_doer(asked: Sequence[Term]) -> bool | None:
    """ "Who bought it?" does, and "What did it buy?" and "What was bought by it?" do not. None if unclear."""
    keys = [term.key for term in asked]
    at = next((at for at, key in enumerate(keys[:3]) if key in ("who", "whom", "which", "what")), None)
    if at is None:
        return None
    if "by" in (keys[0], keys[-1]):
        return True
    verb = next((it for it in range(at + 1, min(at + 4, len(keys) - 1)) if keys[it] in AUXILIARIES), None)
    if verb is None:
        return any(map(may_be_a_verb, asked[at + 1 : at + 4])) or None
    if keys[verb] in ("has", "have", "had") and may_be_a_verb(asked[verb + 1]):
        return True
    if keys[verb] not in BEING:
        return (
            None if keys[verb + 2 : verb + 3] in (["of"], ["for"]) and keys[at] == "who" else False
        )  # "who does the voice of"
    return False if "by" in keys[verb + 2 : verb + 4] else True if asked[verb + 1].raw.endswith("'s") else None


def _first_acts(search: Search, between: Sequence[Term]) -> bool | None:
    """Whether the party before these terms acts on the one after them. None if they do not say."""
    words = [term for term in between if term.key not in _SILENT]
    keys = [term.key for term in words]
    if len(keys) > 2 and keys[0] in BEING and keys[-1] == "by":
        return False if len(keys) < 6 else None
    if keys[1:] == ["sold", "to"] and keys[0] in BEING and not search.is_asked(words[1]):
        return False
    if not words or not words[0].raw.islower() or keys[0] in GRAMMAR | _MUTUAL:
        return None
    if len(words) == 2 and keys[1] in _LINKING and search.is_asked(words[0]):
        return any(term.key == keys[1] for term in search.asked) or None
    return (len(words) == 1 and may_be_a_verb(words[0])) or None


def _is_party(search: Search, term: Term) -> bool:
    return search.is_asked(term) and not (term.raw.islower() and (term.key in _PAST or term.key.endswith("ed")))


def _owns_the_role(search: Search, mention: Mention) -> bool:
    """ "Anna is Tom's manager" and "Anna is the manager of Tom", where Anna's manager was asked for."""
    terms, asked = search.terms, search.asked
    roles = {stem(it.key) for before, it in pairwise(asked) if before.raw.endswith("'s")}
    roles |= {stem(it.key) for it, of in pairwise(asked[:-1]) if of.key == "of" and it.raw.islower()}
    roles -= {stem(it.key) for before, it in pairwise(asked) if before.key in ("what", "which")}
    if any(term.key in ("whose", "which", "what") for term in asked[3:]) or asked[0].key == "whose":
        return False
    if terms[mention.end - 1].raw.endswith("'s") and not mention.wanted[-1].raw.endswith("'s"):
        return bool(search.key(mention.end)) and stem(search.key(mention.end)) in roles
    if search.key(mention.start - 1) != "of" or mention.start < 4:
        return False
    subject = [it for it in terms[max(0, mention.start - _REACH) : mention.start - 2] if it.key not in _SILENT]
    has_subject = len(subject) > 1 and subject[-1].key in BEING and search.is_asked(subject[-2])
    return has_subject and stem(search.key(mention.start - 2)) in roles


def is_reversed(search: Search, mention: Mention) -> bool:
    """Whether the answer and what the question names have changed places."""
    if mention.wanted[0].value or not search.asked:
        return False
    if _owns_the_role(search, mention):
        return True
    doer, terms = _asks_for_the_doer(search.asked), search.terms
    if doer is None:
        return False
    own = search.statements[search.statement_at(mention.start)]
    for at in range(mention.end + 1, min(own.end, mention.end + _REACH)):
        if _is_party(search, terms[at]) and (acts := _first_acts(search, terms[mention.end : at])) is not None:
            return acts != doer
    for at in range(mention.start - 2, max(own.start, mention.start - _REACH) - 1, -1):
        is_subject = at - own.start < 4 and (terms[at].is_capitalised or terms[own.start].key == "the")
        if is_subject and _is_party(search, terms[at]) and terms[at].clause == terms[mention.start].clause:
            acts = _first_acts(search, terms[at + 1 : mention.start])
            if acts is not None:
                return acts == doer
    return False
