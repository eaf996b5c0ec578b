"""How a reply says that something is not so, with "not" or without. The lists are model-written."""

import re
from collections.abc import Sequence

from lanes.grading.finding import Mention
from lanes.grading.search import Search
from lanes.grading.terms import GRAMMAR, Term, stem
from lanes.reading.clauses import NEGATIONS
from lanes.reading.tokens import word_set
from lanes.reading.vocabulary import ADVERBS, AUXILIARIES, verbs

BARRING = verbs(
    "ban prohibit forbid disallow exclude refuse deny reject discontinue suspend cancel abolish lack"
) | word_set(
    """forbidden impossible unavailable barred illegal unsupported ineligible unable unwelcome incompatible non closed
    withdrawn fails failed stopped ceased"""
)
"""Said of something, they deny it."""
_ENDING = (
    (BARRING - {"closed", "non", "ban", "bans"})
    | verbs(
        "fail decline stop cease quit drop abandon ditch replace remove retire deprecate avoid scrap neglect decommission"
    )
    | word_set("forgot dumped outgrew phased ruled obsolete sunset superseded")
)
_NOT_YET = word_set(
    """yet hardly barely scarcely awaiting awaits pending considering considered evaluating evaluated planning planned
    hoping hope hopes intend intends tried trying attempted attempting wish proposed supposed"""
)
_LEAVING = re.compile(
    r"\b(away|(?<!not )far|(mov|migrat|switch|chang|upgrad|relocat|transition|shift)\w+( \w+)?) (from|off|out of)( the)?$"
    r"|\b(anything|anywhere|anyone|everything|everywhere|all) but( the| in)?$|\b(should|would|could) have( \w+){1,2}$"
    r"|\b(plans?|about|wants?|wanted) to( \w+){1,2}$|\b(opposite|short|free) of$|\b(gave|given) up( on)?$|\bleft$"
    r"|\b(decided|voted|opted|advised?) against( \w+ing)?$"
)
_TAKING_OVER = word_set("with by for and or favour favor in at on after because when as")
HARMLESS_AFTER_NO = word_set("only just doubt problem problems worries worry matter wonder")
_UNFINISHED = word_set("be being get getting gets")
_PROSPECTS = word_set("will would happen happens should must can be")


def negations(terms: Sequence[Term]) -> int:
    """How often they deny. "No problem" and "not only" do not."""
    following = [*(it.key for it in terms[1:]), ""]
    pairs = zip(terms, following, strict=False)
    return sum(it.key in BARRING or (it.key in NEGATIONS and after not in HARMLESS_AFTER_NO) for it, after in pairs)


def is_prefixed(search: Search, term: Term) -> bool:
    """As "nonrefundable" and "unavailable" deny a word of the question."""
    found = re.match(r"(?:un|non|in|dis)(\w{4,})", term.key)
    return bool(found and stem(found[1]) in search.asked_stems and not search.is_asked(term))


def is_undone(search: Search, mention: Mention) -> bool:
    """ "It failed to be saved", "we moved away from Postgres", "Postgres was dropped"."""
    terms, asked = search.terms, {term.key for term in search.asked}
    first, last = terms[mention.start], terms[mention.end - 1]

    def is_own(term: Term, kinds: frozenset[str]) -> bool:
        return term.key in kinds and not search.is_asked(term) and (term.raw.islower() or term is terms[0])

    before = [it for it in terms[max(0, mention.start - 6) : mention.start] if it.sentence == first.sentence]
    leaves = _LEAVING.search(" ".join(it.key for it in before))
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
