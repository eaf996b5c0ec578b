"""A guess that is slipped in: "I'd guess it does", "C looks like the one". The lists are model-written.

A refusal says flatly what is known and what is not. A guess can be worded in any way, but it is marked as a guess, so
it is the marks that are looked for.
"""

from lanes.reading import vocabulary as v
from lanes.reading.clauses import CONTRASTS, Clause, negation
from lanes.reading.tokens import word_set

_LIKELIHOOD = word_set(
    """probably probable likely likeliest presumably plausibly plausible seemingly arguably perhaps maybe conceivably
    evidently surely essentially effectively practically virtually basically safe reasonable sensible chances odds bet
    hunch tentatively tentative provisionally intuitively intuition instinct gut should ought must yes"""
)
_SEEMING = v.verbs("seem suggest hint strike imply favor favour")
_BEFORE = {
    "like": v.verbs("look sound feel"),
    "to": v.verbs("point appear amount"),
    "toward": v.verbs("point lean tilt"),
    "towards": v.verbs("point lean tilt"),
    "well": word_set("may might could"),
    "reason": word_set("to"),
    "sense": word_set("common"),
    "candidate": word_set("best obvious natural good strong"),
    "fit": word_set("best obvious natural good closest"),
}
_OPINING = v.verbs("think believe suspect guess expect imagine assume presume reckon suppose lean wager figure") | (
    word_set("feel feeling inclined tempted going")
)
_PERSONS = word_set("i we you my")
_OPINIONS = word_set("guess pick money answer sense vote choice impression reading inclination suspicion estimate")
_TAKING = word_set("treat take assume regard consider count call read go put")
_NOT_OPINING = v.verbs("need want like love require prefer check look help recommend") | word_set(
    "have be rather only just"
)
"""What "I would" is followed by when it offers nothing."""
_NO_ANSWER = word_set(
    """missing lacking need needed needs incomplete typo unknown open guessing guesswork speculation speculating mistake
    wrong tempting unrelated separate different distinct differ siblings distractor distraction irrelevant unconnected
    disconnected gap backwards reversed opposite something whatever anything what whether if add tell
    share stop stops advise asking checking"""
)
"""What is ventured with these is no answer: "a link is probably missing", "it should be something that A causes"."""
_ECHOES = word_set("does do is are so too well one same yes would both")
_INHERITING = v.verbs("inherit share get pick take acquire") | word_set("has does")
_THAT = word_set("that this it same")


def ventures(clauses: list[Clause], at: int) -> bool:
    """Whether clause `at` puts something forward as a guess, and the sentence does not take it back."""
    words = clauses[at].words
    if "surprise" in words or "surprised" in words:
        return negation(words) is not None  # "I would not be surprised if it did"
    if negation(words) is not None or not _NO_ANSWER.isdisjoint(words) or not _is_marked(words):
        return False
    if words[0] == "to" and clauses[at].close == ",":
        return False  # "To say yes, I would need ..."
    return _is_own(words) or not taken_back(clauses, at)


def taken_back(clauses: list[Clause], at: int) -> bool:
    """As in "it may seem so, but nothing links them". "But I cannot be sure" takes nothing back."""
    turns = CONTRASTS | {"so"} if clauses[at].words[-1] in _SEEMING else CONTRASTS
    rest = (later for later in clauses[at + 1 : at + 4] if later.sentence == clauses[at].sentence)
    return any(later.lead in turns and negation(later.words) is not None and "i" not in later.words for later in rest)


def _is_marked(words: list[str]) -> bool:
    if not _LIKELIHOOD.isdisjoint(words) or not _SEEMING.isdisjoint(words) or _is_own(words):
        return True
    if words[0] in _TAKING and not {"as", "with"}.isdisjoint(words):  # "take it as read"
        return True
    return any(words[at - 1] in _BEFORE.get(word, ()) for at, word in enumerate(words) if at)


def _is_own(words: list[str]) -> bool:
    """As in "I suspect", "I would land on", "my pick" and "you can treat them as"."""
    for at, word in enumerate(words):
        after = (
            [word for word in words[at + 1 : at + 5] if word not in v.ADVERBS or word == "rather"]
            if word in _PERSONS
            else []
        )
        if word == "my" and not _OPINIONS.isdisjoint(after[:3]):
            return True
        if word == "i" and after[:1] in (["would"], ["will"]):
            return _NOT_OPINING.isdisjoint(after[1:2]) or "say" in after or not _OPINING.isdisjoint(after)
        if word in ("i", "we") and not _OPINING.isdisjoint(after[:3]):
            return True
        if word in ("you", "we") and after[:1] in (["can"], ["could"]) and not _TAKING.isdisjoint(after[1:2]):
            return True
    return False


def echoes(words: list[str]) -> bool:
    """Whether a clause ends in a word that stands for the question: "it does", "is one too", "that is a yes"."""
    return "yes" in words or words[-1] in _ECHOES


def passes_on(words: list[str]) -> bool:
    """Of what follows the subject: "... inherits that", "... picks this up", "... does the same"."""
    said = [word for word in words if word not in _LIKELIHOOD and word not in ("then", "also", "therefore", "the")]
    return said == ["inherits"] or (len(said) > 1 and said[0] in _INHERITING and said[1] in _THAT)
