"""How a reply says that something is not so, with "not" or without. The lists are model-written."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lanes.grading.search import Mention, Search
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import NEAR, Term, stem
from lanes.text.vocabulary import ADVERBS, AUXILIARIES, CONDITIONS, GRAMMAR, NEGATIONS, REASSURING

BARRING = verbs("ban prohibit forbid disallow exclude lack") | word_set(
    """forbidden impossible unavailable barred illegal unsupported ineligible unable unwelcome incompatible non closed
    withdrawn fails failed stopped ceased refused denied rejected discontinued suspended cancelled canceled abolished"""
)
"""Said of something, they deny it."""
_ENDING = (BARRING - {"closed", "non", "ban", "bans"}) | verbs(
    """fail decline stop cease quit drop abandon ditch replace remove retire deprecate avoid scrap neglect decommission
    refuse deny reject discontinue cancel forgot dump outgrew phased ruled obsolete sunset supersede"""
)
_NOT_YET = word_set(
    """yet hardly barely scarcely awaiting awaits pending considering considered evaluating evaluated planning planned
    hoping hope hopes intend intends tried trying attempted attempting wish proposed supposed"""
)
_LEAVING = pattern(
    r"\b(away|(?<!not )far|(mov|migrat|switch|chang|upgrad|relocat|transition|shift|port|convert)\w+( \w+)?)"
    r" (from|off|out of)$"
    r"|\b(anything|anywhere|anyone|everything|everywhere|all) but( in)?$|\b(should|would|could) have( \w+){1,2}$"
    r"|\b(plans?|about|wants?|wanted) to( \w+){1,2}$|\b(opposite|short|free) of$|\b(gave|given) up( on)?$|\bleft$"
    r"|\b(decided|voted|opted|advised?) against( \w+ing)?$"
)
_REJECTING = pattern(
    r"((is|was|are|would be) )?(wrong|incorrect|a myth|outdated|not( (right|correct|it|true|the)\b|$)|no longer)"
)
_BETWEEN = GRAMMAR | ADVERBS | word_set("true case correct right longer located based within")
_TAKING_OVER = word_set("with by for and or favour favor in at on after because when as")
LIMITING = word_set("after before beyond during later outside over past under unless until without except")
"""A denial that has one of these holds only in part."""
_UNFINISHED = word_set("be being get getting gets")
_PROSPECTS = word_set("will would happen happens should must can be")


def negations(terms: Sequence[Term]) -> int:
    """How often they deny. "No problem" and "not only" do not."""
    following = [*(it.key for it in terms[1:]), ""]
    pairs = zip(terms, following, strict=False)
    return sum(it.key in BARRING or (it.key in NEGATIONS and after not in REASSURING) for it, after in pairs)


def is_prefixed(search: Search, term: Term) -> bool:
    """As "nonrefundable" and "unavailable" deny a word of the question."""
    found = re.match(r"(?:un|non|in|dis)(\w{4,})", term.key)
    return bool(found and stem(found[1]) in search.asked_stems and not search.is_asked(term))


def is_negated(search: Search, mention: Mention) -> bool:
    """ "It is not Leeds" and "30 days is wrong", but not "it is not far from Leeds" or "not after 30 days"."""
    terms, own = search.terms, search.statements[search.statement_at(mention.start)]
    if own.keys & CONDITIONS or any(it.key in NEGATIONS for it in search.asked):
        return False
    for at in range(mention.start - 1, max(own.start, mention.start - NEAR) - 1, -1):
        term = terms[at]
        if term.clause != terms[mention.start].clause:
            break
        if term.key in NEGATIONS or term.key == "instead":
            return True
        if term.key == "than":  # "orders of more than $50 are free" only draws a line
            is_a_line = mention.wanted[0].value and search.own_words(terms[own.start : max(own.start, at - 1)])
            return own.keys.isdisjoint(NEGATIONS) and (search.key(at - 1) == "rather" or not is_a_line)
        if term.key not in _BETWEEN and (not search.is_asked(term) or term.key in ("after", "beyond")):
            break
    after = terms[mention.end : min(own.end, mention.end + 5)]
    did_not = any(it.key == "not" and search.is_asked(verb) for it, verb in pairwise(after[:3]))
    return did_not or bool(_REJECTING.match(" ".join(it.key for it in after)))


def is_undone(search: Search, mention: Mention) -> bool:
    """ "It failed to be saved", "we moved away from Postgres", "Postgres was dropped"."""
    terms, asked = search.terms, {term.key for term in search.asked}
    first, last = terms[mention.start], terms[mention.end - 1]

    def is_own(term: Term, kinds: frozenset[str]) -> bool:
        return term.key in kinds and not search.is_asked(term) and (term.raw.islower() or term is terms[0])

    before = [it for it in terms[max(0, mention.start - 6) : mention.start] if it.sentence == first.sentence]
    leaves = _LEAVING.search(" ".join(it.key for it in before if it.key != "the"))
    if (
        leaves
        and not (first.value and leaves[0] == "left")
        and not asked.intersection(set(leaves[0].split()) - GRAMMAR)
    ):
        return True
    for term in reversed(before[-5:]):
        if term.clause != first.clause or term.key in _TAKING_OVER or (first.value and term.key == "to"):
            break
        if is_own(term, _ENDING | _NOT_YET) and not (first.value and term.key.startswith(("drop", "declin"))):
            return True
    is_state = first.raw.islower() and first.key.endswith(("ed", "en", "paid", "sent", "done", "built", "sold"))
    if is_state and before and asked.isdisjoint(_PROSPECTS):
        is_evident = any(it.key.startswith(("seem", "appear")) for it in before)
        if (before[-1].key in _UNFINISHED and not is_evident) or before[-1].key in (
            "almost",
            "nearly",
            "partly",
            "partially",
        ):
            return True
    after = [it for it in terms[mention.end : mention.end + 6] if it.sentence == last.sentence]
    said = next(
        (at for at, it in enumerate(after) if it.key not in AUXILIARIES | ADVERBS | {"now", "since", "later", "which"}),
        0,
    )
    return bool(said and not AUXILIARIES.isdisjoint(it.key for it in after[:said]) and is_own(after[said], _ENDING))
