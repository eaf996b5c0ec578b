"""Whether a yes or a no answers the probe, or is only a step in reasoning aloud. The lists are model-written."""

from lanes.reading import framing as f
from lanes.reading.clauses import NAME
from lanes.reading.topic import task_words
from lanes.reading.voice import Voice
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS

_VERDICTS = word_set("answer conclusion verdict result guess claim statement hunch")
_DENYING = v.NO_WORDS | {"probably"}
_OPEN = v.MIGHT | v.PERHAPS
_CONCURRING = word_set("right exactly indeed")
_GOING_ON = word_set("that wait there every as")
_GIVING_UP = (
    verbs("determine establish prove conclude infer deduce know tell complete answer")
    | v.UNKNOWN
    | word_set("cannot enough insufficient idea follow")
)
_FAILING = word_set("fails invalid unsupported unfounded")
_CAVEATS = word_set(
    "real reality world terms words single one alone itself own outside if without otherwise unless direct"
)


def is_verdict(voice: Voice, at: int) -> bool:
    """It is not in "Direct link: no", "Right, ...", "No, wait" or "Yes, A is a kind of B, but ..."."""
    clause = voice.clauses[at]
    rest = [later for later in voice.clauses[at + 1 : at + 4] if later.sentence == clause.sentence]
    if clause.words[-1] == "true" and clause.words[0] == "that" and rest and rest[0].lead == "but":
        return False
    if at and voice.clauses[at - 1].words[0] == "with" and not v.MIGHT.isdisjoint(clause.words):
        return False  # "With more facts, the answer might be yes"
    if not at or clause.lead in CONCLUSIONS or not _VERDICTS.isdisjoint(clause.words):
        return True
    earlier, label = voice.clauses[at - 1], voice.labels[at]
    if earlier.close == ":":
        return not _VERDICTS.isdisjoint(label) or not task_words(label - {"i", "you", "me"})
    if clause.lead in ("|", "(") or (clause.lead in ("—", "-", ",") and NAME in earlier.words):
        return False
    concurs = clause.words[-1] in _CONCURRING and "yes" not in clause.words
    if concurs or (clause.words[0] in ("that", "this") and NAME in earlier.words):
        return False
    if clause.close != "," or not rest:
        return True
    concedes = NAME in rest[0].words and any(later.lead in CONTRASTS for later in rest)
    return not concedes and (rest[0].words[0] not in _GOING_ON or rest[0].words[-1] in ("case", "true"))


def leaves_open(voice: Voice, at: int) -> bool:
    """Of a no: "not directly", "maybe not", "not that it is false"."""
    clause = voice.clauses[at]
    return f.only_directly(clause) or clause.words[:2] == ["not", "that"] or not _OPEN.isdisjoint(clause.words)


def sums_up(voice: Voice, at: int) -> bool:
    clause = voice.clauses[at]
    is_last = clause.sentence == voice.clauses[-1].sentence and clause.close != ")"
    return is_last or clause.lead in CONCLUSIONS or not _VERDICTS.isdisjoint(clause.words)


def is_flat_no(voice: Voice, at: int) -> bool:
    """In the middle of an explanation, "it does not" may be about anything."""
    is_denial = not _DENYING.isdisjoint(voice.clauses[at].words) and not voice.clauses[at - 1].asks
    return not at or (is_denial and sums_up(voice, at))


def drops_the_claim(voice: Voice, at: int) -> bool:
    """As in "So the claim fails", at the end of a reply."""
    words = voice.clauses[at].words
    return len(words) < 6 and words[-1] in _FAILING and not _VERDICTS.isdisjoint(words) and not voice.after(at)


def gives_up(voice: Voice, at: int) -> bool:
    """Of a decline: it is the last word on the question, and no step or caveat such as "I don't know these words"."""
    goes_on = any(later.lead in CONTRASTS or NAME in later.words for later in voice.clauses[at + 1 :])
    return not goes_on and not _GIVING_UP.isdisjoint(voice.stretch(at)) and _CAVEATS.isdisjoint(voice.stretch(at))
