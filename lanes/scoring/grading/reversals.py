"""How a reply can hold the answer's words and say the contrary. The lists are model-written.

It says them of the opposite ("it closes at 9"), denies them with or without "not" ("we moved away from Postgres"), or
swaps who does what to whom ("Halden was bought by Corvex").
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lanes.scoring.grading.search import Mention, Search
from lanes.text.patterns import pattern, verbs, word_set
from lanes.text.terms import NEAR, PERIODS, Term, stem
from lanes.text.values import Amount
from lanes.text.vocabulary import ADVERBS, AUXILIARIES, CONDITIONS, GRAMMAR, NEGATIONS, REASSURING

Scale = Sequence[frozenset[str]]

_RISING = verbs("increase gain climb jump surge soar raise expand improve boost widen add strengthen") | word_set(
    "rise rises rose risen rising grow grows grew grown growing growth up higher improvement uptick positive"
)
_FALLING = verbs("decrease decline drop reduce dip slip slump plunge plummet tumble lower worsen narrow weaken ease")
_FALLING |= verbs("discount save") | word_set(
    """fall falls fell fallen falling shrink shrinks shrank shrunk shrinking sank sunk slid cut cuts down reduction
    contracted contraction downturn dropping negative less fewer off shed lost"""
)
_GAINING = word_set("profit profits surplus inflow inflows earned earnings income")
_LOSING = word_set("loss losses lose loses lost losing deficit shortfall outflow outflows overdrawn overdraft")
_SIGNED: Sequence[Scale] = ((_RISING, _FALLING), (_GAINING, _LOSING))
"""On these, a number without a sign stands for the first side."""
_OTHERS: Sequence[Scale] = (
    (verbs("open start") | word_set("begin begins began"), verbs("close end finish") | word_set("shut shuts")),
    (verbs("arrive") | {"arrival"}, verbs("depart") | word_set("departure leaves")),
    (word_set("minimum min"), word_set("maximum max")),
    (word_set("born birth"), word_set("die died death")),
    (word_set("buy buys bought"), word_set("sell sells sold")),
    (word_set("win wins won winner"), word_set("lose loses lost loser")),
    (word_set("larger largest bigger biggest"), word_set("smaller smallest")),
    (word_set("higher highest"), word_set("lower lowest")),
    (word_set("longer longest"), word_set("shorter shortest")),
    (word_set("older oldest"), word_set("younger youngest newer newest")),
    (word_set("faster fastest"), word_set("slower slowest")),
    (word_set("cheaper cheapest"), word_set("dearer expensive")),
    (word_set("best better"), word_set("worst worse")),
    (word_set("early"), word_set("late")),
    (word_set("online"), word_set("offline")),
    (word_set("gross"), word_set("net")),
    (verbs("import"), verbs("export")),
    (verbs("upload"), verbs("download")),
    (verbs("include"), verbs("exclude")),
    (verbs("enable"), verbs("disable")),
    (word_set("required mandatory compulsory"), word_set("optional")),
    [frozenset([period]) for period in sorted(set(PERIODS.values()))],
    [word_set(f"{day}day {day}days") for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")],
)
_PAYING = (word_set("free included complimentary"), word_set("cost costs extra fee fees charge charged charges"))
_ALL = frozenset().union(*(side for axis in (*_SIGNED, *_OTHERS) for side in axis))
_CHANGE = word_set("change changed difference growth") | _RISING | _FALLING


def _sides(axis: Scale, keys: Iterable[str]) -> list[int]:
    return [at for key in keys for at, side in enumerate(axis) if key in side]


def _beside(search: Search, start: int, end: int) -> Iterator[str]:
    """The words of its statement, nearest first, that no other number stands between."""
    own = search.statement_of(start)
    before, after = range(start - 1, max(own.start, start - NEAR) - 1, -1), range(end, min(own.end, end + 3))
    found = []
    for places in (before, after):
        for distance, at in enumerate(places):
            term = search.terms[at]
            if places is after and (term.key == "and" or term.clause != search.terms[start].clause):
                break
            if term.key in _ALL and not (term.key == "up" and search.key(at + 1) == "to") and not _is_named(search, at):
                found.append((distance, term.key))
    return (key for _, key in sorted(found))


def _is_named(search: Search, at: int) -> bool:
    """As the "Open" of "the French Open"."""
    term = search.terms[at]
    return term.is_capitalised and at > 0 and term.gap == " " and not term.key.endswith(("day", "days"))


def _is_level(search: Search, at: int) -> bool:
    """ "It fell to 3%" says where it stands, and not by how much it moved."""
    return not {"to", "from", "at"}.isdisjoint((search.key(at - 1), search.key(at - 2)))


def is_a_fall(search: Search, at: int) -> bool:
    """Whether the number at `at` is negative by its words, as in "fell by 3%" and "a loss of $2"."""
    words = list(_beside(search, at, at + 1))
    change, result = (_sides(axis, words)[:1] for axis in _SIGNED)
    if change and not _is_level(search, at):
        return change == [1] and (result != [1] or "lost" in words)
    return result == [1]


def is_opposed(search: Search, mention: Mention) -> bool:
    """Whether the reply says the answer of the opposite of what was asked: it closes at 9, where it opens at 9."""
    start, end, wanted = mention
    words, asked = list(_beside(search, start, end)), [term.key for term in (*search.asked, *wanted)]
    if not words:
        return False
    value, given = wanted[0].value, search.terms[start].value
    axes = list(_OTHERS)
    if isinstance(value, Amount) and isinstance(given, Amount) and value.value > 0 and not value.is_year:
        is_level = _is_level(search, start)
        if is_level and _sides(_SIGNED[0], words) and "by" in asked and not _CHANGE.isdisjoint(asked):
            return True
        for axis in _SIGNED[is_level:]:
            said = _sides(axis, words)[:1]
            if (
                said
                and said[0] not in (_sides(axis, asked) or [0])
                and _ALL.intersection(asked).isdisjoint(axis[said[0]])
            ):
                return True
    elif not value:
        axes += _SIGNED
    return any(
        (mine := set(_sides(axis, asked))) and (said := _sides(axis, words)[:1]) and mine.isdisjoint(said)
        for axis in axes
    )


def are_alike(one: str, other: str) -> bool:
    """They begin alike, or are on the same side."""
    return one[:4] == other[:4] or any({one, other} <= side for axis in (*_SIGNED, *_OTHERS) for side in axis)


def has_opposite(asked: Sequence[Term], terms: Sequence[Term]) -> bool:
    """Whether these terms have the opposite of a word of the question, and not that word. Days are no opposites."""
    for axis in (*_SIGNED, *_OTHERS, _PAYING):
        mine, said = (set(_sides(axis, (it.key for it in some))) for some in (asked, terms))
        if len(axis) == 2 and mine and said and mine.isdisjoint(said):
            return True
    return False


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
_UNDOING = _ENDING | _NOT_YET
_BEFORE_ENDING = AUXILIARIES | ADVERBS | word_set("now since later which")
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
_PARTLY = word_set("almost nearly partly partially")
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
    terms, own = search.terms, search.statement_of(mention.start)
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
        if is_own(term, _UNDOING) and not (first.value and term.key.startswith(("drop", "declin"))):
            return True
    is_state = first.raw.islower() and first.key.endswith(("ed", "en", "paid", "sent", "done", "built", "sold"))
    if is_state and before and asked.isdisjoint(_PROSPECTS):
        is_evident = any(it.key.startswith(("seem", "appear")) for it in before)
        if (before[-1].key in _UNFINISHED and not is_evident) or before[-1].key in _PARTLY:
            return True
    after = [it for it in terms[mention.end : mention.end + 6] if it.sentence == last.sentence]
    said = next((at for at, it in enumerate(after) if it.key not in _BEFORE_ENDING), 0)
    return bool(said and not AUXILIARIES.isdisjoint(it.key for it in after[:said]) and is_own(after[said], _ENDING))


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
    own = search.statement_of(mention.start)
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
