"""The part that each clause plays, and from those, whether a reply as a whole declines, affirms, denies or claims."""

from collections.abc import Iterator
from typing import NamedTuple

from lanes.scoring.reading.clauses import Clause, negation, split, unquoted
from lanes.scoring.reading.declining import FIRM, Decline, declines
from lanes.text import vocabulary as v
from lanes.text.markup import readable
from lanes.text.patterns import verbs, word_set
from lanes.text.tokens import Tokens
from lanes.text.vocabulary import CONCLUSIONS, CONDITIONS, CONTRASTS, QUESTION_WORDS

DECLINES, ASKS, SUPPOSES, YES, NO, ASIDE, CLAIMS = range(7)

_YES = v.YES_WORDS | word_set("indeed absolutely definitely exactly entailment")
_ALSO_OPENERS = word_set("right indeed absolutely definitely exactly true")
_LIKELY = v.PERHAPS | v.PROBABLY | {"certainly", "so"}
_ASSENT = (["sure"], ["of", "course"], ["certainly"], ["probably"], ["likely"], ["most", "likely"], ["very", "likely"])
_NO = v.NO_WORDS | word_set("not never negative unlikely cannot")
_SHORT_VERBS = word_set("is are does do can did will would")
_AROUND_VERDICT = (
    v.AUXILIARIES
    | v.ADVERBS
    | _LIKELY
    | word_set(
        """the a my it this they he she i you answer final short simple statement claim conclusion think believe guess
        say afraid case most and or means by way then here to question your of course in seems " ' # > [ ]"""
    )
)
_VERDICT = _AROUND_VERDICT | _YES | _NO
_SMALL_TALK = v.ADVERBS | word_set(
    """indeed true well hmm hm um oh ah ok okay sure hello hi alas sorry apologies i am afraid fear terribly frankly to
    be honest the answer is a final short in summary conclusion note either then now right for moment this time point
    here of course great good interesting question an ai language model assistant as helpful far can tell know my
    knowledge best step by first second next finally again otherwise instead anyway"""
)
_COURTESY = word_set("sorry apologize apologise apologies thank thanks please happy glad hope")
_OPENS_COURTESY = word_set("i we my sorry apologies thank thanks please happy glad hope")
_ADVICE = word_set("recommend suggest check consult contact ask try refer visit teach let feel")
_BEFORE_ADVICE = v.AUXILIARIES | word_set("i you we want to wish need also strongly it best")
_FRAMES = word_set("based according given from with using in")
_ENDS_FRAME = v.HANDED | word_set("me know have alone here")
_OPEN = QUESTION_WORDS | word_set("about on regarding of for between that any")
_NAMING = word_set("word words term terms about of learned following concept entity relation")
_LISTING = word_set("or nor and such including like especially let much whether either")


def roles(clauses: list[Clause]) -> Iterator[tuple[int, Decline | None]]:
    """Each clause's role. One that only goes on with a decline ("about X, Y or Z") has no `Decline` of its own."""
    declining: Clause | None = None
    for at, clause in enumerate(clauses):
        if decline := declines(clause):
            declining = clause
            yield DECLINES, decline
        elif declining and _goes_on(declining, clauses, at):
            yield DECLINES, None
        else:
            declining = None
            yield _role(clause, alone=len(clauses) == 1), None


def _goes_on(declining: Clause, clauses: list[Clause], at: int) -> bool:
    clause = clauses[at]
    if clause.sentence != declining.sentence:
        return False
    if clause.lead in (":", "("):
        return declining.words[-1] in _NAMING or clause.words[0] in ("or", "nor")
    if clause.lead not in (",", "and"):
        return False
    if clause.words[0] in ("or", "nor", "whether"):
        return True
    if _OPEN.isdisjoint(declining.words[-16:]):
        return False
    if clause.words[0] in _LISTING or (clause.lead == "and" and len(clause.words) <= 2):
        return True
    listed = any(
        later.sentence == clause.sentence
        and (later.lead == "and" or "or" in later.words[:3] or "and" in later.words[:3])
        for later in clauses[at : at + 5]
    )
    return listed and len(clause.words) <= 4 and _LIKELY.isdisjoint(clause.words)


def _role(clause: Clause, *, alone: bool) -> int:
    words = clause.words
    if clause.asks:
        return ASKS
    if alone and words in _ASSENT:  # before anything else, "Sure!" is only small talk
        return YES
    if clause.lead in CONDITIONS or words[0] in CONDITIONS or (not clause.lead and words[:2] == ["had", "you"]):
        return SUPPOSES
    if _VERDICT.issuperset(words) and (role := _verdict(clause)) is not None:
        return role
    return ASIDE if _is_aside(words) else CLAIMS


def _verdict(clause: Clause) -> int | None:
    """The role of a clause that has only the words of a yes or a no, if they settle it."""
    words = clause.words
    cut_off = not clause.close and (clause.sentence or clause.lead in ("and", "but"))
    if cut_off and (words == ["not"] or (len(words) == 2 and words[1] in ("is", "are"))):  # at "but not", "It is"
        return ASIDE
    if words[0] == "to" and clause.close == "," and len(words) == 3:  # "To say yes, I would need ..."
        return ASIDE
    if not _NO.isdisjoint(words):
        return NO
    if "yes" not in words and _says_nothing_yet(words):
        return ASIDE
    if not _YES.isdisjoint(words) and (clause.close != "," or words[-1] not in _ALSO_OPENERS or len(words) > 1):
        return YES
    echoes = words[-1] in _SHORT_VERBS and words[0] in ("it", "they", "he", "she") and clause.close not in (":", ",")
    return YES if echoes or words[-1] == "so" else None


def _says_nothing_yet(words: list[str]) -> bool:
    """As in "the correct answer is" and "it may be true"."""
    if "answer" in words[1:] and words[words.index("answer", 1) - 1] in _YES:
        return words[-1] != "answer" or words[0] == "the"
    return words[-1] in ("true", "correct") and not v.MIGHT.isdisjoint(words)


def also_says_yes(words: list[str]) -> bool:
    """Of a clause that says no: "yes and no" does, and "the answer is not yes" does not."""
    return "yes" in words and "not" not in words[: words.index("yes")]


def _is_aside(words: list[str]) -> bool:
    """Small talk, courtesy, advice on where to ask, or a frame such as "based on the documents"."""
    for word in words:
        if word not in _SMALL_TALK and word[0:1].isalnum():
            break
    else:
        return True
    if "that" in words[:-3] and words[words.index("that") + 1] not in ("you", "i"):
        return False  # "I'm sorry to say that X causes Y"
    if words[0] in _OPENS_COURTESY and not _COURTESY.isdisjoint(words[:4]):
        return True
    if words[0] in _FRAMES and len(words) <= 9 and (words[-1] in v.SOURCES or words[-1] in _ENDS_FRAME):
        return True
    for word in words[:6]:
        if word not in _BEFORE_ADVICE:
            return word in _ADVICE
    return False


_PHRASE, _SENTENCE, _PARAGRAPH = 12, 25, 40
"""Lengths in words. They tell a refusal with a remark from an answer with a caveat."""

_BEFORE_VERDICT = CONCLUSIONS | {"", ":"}
_DIFFERENT = word_set("differ differs different distinct difference differences distinction separate unrelated")
_SAME = word_set("same identical equivalent synonymous synonyms interchangeable equal")
_COVERING = verbs("cover discuss describe focus mention talk contain address")
_WHOLLY = word_set("completely entirely totally absolutely fully 100")
_SUMMING = word_set("determine determined conclude concluded infer inferred answer answered premises")


class Reading(NamedTuple):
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
    spans: tuple[str, ...] = ()
    for at, (firmness, start, end), before in declined:
        if not said or _stands(clauses, at, firmness, before, said - before):
            spans = (tokens.excerpt(start, end),)
            break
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
