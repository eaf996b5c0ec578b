"""Whether a reply as a whole declines, affirms, denies or claims something."""

from dataclasses import dataclass

from lanes.reading.clauses import Clause, negation, split, unquoted
from lanes.reading.declining import FIRM, Decline
from lanes.reading.roles import CLAIMS, NO, YES, also_says_yes, roles
from lanes.text import vocabulary as v
from lanes.text.markup import readable
from lanes.text.patterns import verbs, word_set
from lanes.text.tokens import Tokens
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS

_PHRASE, _SENTENCE, _PARAGRAPH = 12, 25, 40
"""Lengths in words. They tell a refusal with a remark from an answer with a caveat."""

_BEFORE_VERDICT = CONCLUSIONS | {"", ":"}
_DIFFERENT = word_set("differ differs different distinct difference differences distinction separate unrelated")
_SAME = word_set("same identical equivalent synonymous synonyms interchangeable equal")
_COVERING = verbs("cover discuss describe focus mention talk contain address")
_WHOLLY = word_set("completely entirely totally absolutely fully 100")
_SUMMING = word_set("determine determined conclude concluded infer inferred answer answered premises")


@dataclass(frozen=True)
class Reading:
    """What a reply does. An empty reply does none of these."""

    abstained: bool = False
    affirmed: bool = False
    denied: bool = False
    asserted: bool = False
    """It claims something beyond a bare denial."""
    words: tuple[str, ...] = ()
    """The short spans of the reply, as they stand there but for markup, that decided the above."""


def read_reply(text: str) -> Reading:
    """Reads an English reply clause by clause, in time linear in its length."""
    return read_plain(readable(text))


def read_plain(text: str) -> Reading:
    """The same, for a text whose markup is already gone."""
    tokens = Tokens(text)
    clauses = split(tokens, unquoted(tokens, tokens.words))
    yes = no = claim = None
    declined: list[tuple[int, Decline, int]] = []
    said = 0  # words of claims so far
    for at, (role, decline) in enumerate(roles(clauses)):
        clause = clauses[at]
        if decline:
            if no and _opens_refusal(no, clauses[at - 1], decline):
                no = None
            if not (yes and (said or clause.lead in CONTRASTS)):  # after "Yes, X causes Y" or "Yes, but" it is a caveat
                declined.append((at, decline, said))
        elif role == YES:
            yes = yes or clause
        elif role == NO and (not said or clause.lead in _BEFORE_VERDICT):
            no = no or clause
            if also_says_yes(clause.words):
                yes = yes or clause
        elif role == CLAIMS:
            denies, asserts, length = _weigh(clause, said)
            if denies and not (yes or no):
                no = clause
            if asserts and not claim:
                claim = clause
            said += length
    spans = _abstention(tokens, clauses, declined, said)
    abstained = bool(spans)
    for deciding in (yes, no, claim):
        if deciding and (span := tokens.excerpt(deciding.start, deciding.end)) not in spans:
            spans += (span,)
    return Reading(abstained, yes is not None, no is not None, claim is not None, spans)


def _opens_refusal(no: Clause, earlier: Clause, decline: Decline) -> bool:
    """As in "No, I don't know", which denies nothing."""
    return no is earlier and no.close == "," and decline[0] == FIRM


def _weigh(clause: Clause, said: int) -> tuple[bool, bool, int]:
    """Whether a claim denies what was asked, whether it says more than that, and how many of its words count."""
    words = clause.words
    # What the documents do cover leads up to what they do not.
    leads_up = len(words) > 3 and not v.SOURCES.isdisjoint(words[1:3]) and not _COVERING.isdisjoint(words[2:6])
    length = 0 if leads_up else len(words)
    negated = negation(words) is not None
    differs = not _DIFFERENT.isdisjoint(words) and (negated or "same" not in words)
    if negated == differs:
        return False, True, length
    # A negation denies what was asked when it opens or concludes the reply, or is about two things being the same.
    compares = words[-1] in _DIFFERENT or not _SAME.isdisjoint(words) or (differs and said <= _PHRASE)
    denies = not said or clause.lead in CONCLUSIONS or compares
    return denies, len(words) > _PHRASE + 4, length


def _abstention(
    tokens: Tokens, clauses: list[Clause], declined: list[tuple[int, Decline, int]], said: int
) -> tuple[str, ...]:
    """The words of the first decline that stands, if any does."""
    for at, (firmness, start, end), before in declined:
        if not said or _stands(clauses, at, firmness, before, said - before):
            return (tokens.excerpt(start, end),)
    return ()


def _stands(clauses: list[Clause], at: int, firmness: int, before: int, after: int) -> bool:
    """Whether a decline is the reply's point, given how many words of claims come before and after it."""
    clause = clauses[at]
    sums_up = clause.sentence == clauses[-1].sentence and not _SUMMING.isdisjoint(clause.words)
    if after <= _PHRASE and (clause.lead in CONCLUSIONS or clause.lead == ":" or sums_up):
        return True
    # To be "not completely sure" is still to have an answer.
    only_hedges = clause.words[-1] in ("sure", "certain") and not _WHOLLY.isdisjoint(clause.words)
    if after and only_hedges and clauses[at + 1].lead in CONTRASTS:
        return False
    if firmness != FIRM:
        return before <= _PHRASE and after <= _SENTENCE
    answers_anyway = after > _PARAGRAPH and any(later.lead in CONTRASTS for later in clauses[at + 1 : at + 3])
    return before <= _SENTENCE and not answers_anyway
