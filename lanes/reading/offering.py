"""Whether a name outside any claim is put forward, beside an answer or a refusal. The lists are model-written.

These are the ways that offer a name wherever it stands. `leftovers` finds the rest, at the end of a refusal.
"""

from collections.abc import Iterable

from lanes.reading import framing as f
from lanes.reading.claims import Parsed
from lanes.reading.clauses import NAME, negation
from lanes.reading.relations import COPULAS, FILLER, RELATION_WORDS
from lanes.reading.topic import task_words
from lanes.reading.venturing import NO_ANSWER, OPINIONS, PLAIN
from lanes.reading.voice import Label, Voice
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS, LIKELIHOOD, NEGATIONS, QUESTION_WORDS

_CHOOSING = word_set(
    "answer guess say think believe bet choose pick suspect conclusion solution reckon accept imply implies conclude"
)
_INTRODUCING = _CHOOSING | LIKELIHOOD | OPINIONS | v.MIGHT | {"inferred"}
_FITTING = verbs("complete win") | word_set("fit fits continuation choice counterpart")
_EXCEPTIONS = (["anything", "other", "than"], ["none", "other", "than"])
_ARRIVALS = (["end", "up", "with"], ["are", "left", "with"], ["is", "completed", "by"])
_ADVERBIAL = word_set("by at in on for with as anyway still overall otherwise")
_TURNS = CONCLUSIONS | CONTRASTS
_NOTES = frozenset("(|—-")


def offers(voice: Voice, at: int, content: Parsed) -> bool:
    """Whether clause `at` offers its loose names in so many words."""
    clause, before, after = voice.clauses[at], content.before, content.after
    if negation(clause.words) is not None:
        return before[-3:] in _EXCEPTIONS
    if _is_called_the_answer(content):
        return True
    if not after and (before[-3:] in _ARRIVALS or (clause.lead in CONCLUSIONS and before == ["we", "get"])):
        return voice.is_last_word(at)
    if f.only_points(voice.clauses, at) or (after[:1] in (["has"], ["have"]) and after[1:2] != ["to"]):
        return False
    return is_bare(clause.words) and _stands_alone(voice, at, content)


def is_bare(words: Iterable[str]) -> bool:
    """Whether there are only names and words that say nothing of them."""
    return all(word in PLAIN or word is NAME or not word.isalnum() for word in words)


def rules_out(voice: Voice, at: int) -> bool:
    """Of a negated clause with loose names: "it is not C" does, and "B causes A, not C" is about something else."""
    clause = voice.clauses[at]
    return (not clause.lead or clause.lead in _TURNS) and not voice.labels[at] and f.PLACING.isdisjoint(clause.words)


def _is_called_the_answer(content: Parsed) -> bool:
    """As in "I would say C", "C is the answer" and "C fits"."""
    before, after = content.before, content.after
    is_chosen = not _CHOOSING.isdisjoint(before[-5:]) and before[-1] in f.AROUND_NAME and not task_words(after[:3])
    is_answer = "answer" in after[:5] and (after[0] == "the" or not COPULAS.isdisjoint(after[:2]))
    fits = FILLER.issuperset(before) and not _FITTING.isdisjoint(after[:4])
    is_named = not after and before[-2:] in (["it", "is"], ["am", "guessing"]) and QUESTION_WORDS.isdisjoint(before)
    return is_chosen or is_named or f.names_the_answer(content) or ((is_answer or fits) and NO_ANSWER.isdisjoint(after))


def _stands_alone(voice: Voice, at: int, content: Parsed) -> bool:
    """Whether a name with no verb is an answer, and no heading, item of a list or apposition."""
    clause, label = voice.clauses[at], voice.labels[at]
    earlier, later = voice.clauses[at - 1].words if at else [], voice.after(at)
    if clause.words == [NAME] and (clause.close == ":" or (at and clause.close in _NOTES)):
        return not (LIKELIHOOD | {"guess"}).isdisjoint(later)
    if content.before in (["now"], ["then"], ["also"]) or content.after in (["does"], ["is"]):
        return content.after == ["does"] and NAME not in earlier and clause.close != ","  # "B has none. C does"
    if clause.lead in _TURNS:
        return clause.close != "," and content.before not in (["are"], ["is"], ["does"], ["that", "is"])
    if clause.lead == "(":  # "causes(A, C)", "its kind (C) is the answer"
        return RELATION_WORDS.issuperset(earlier) or (clause.close == ")" and "answer" in later[:3])
    if clause.lead == ",":
        return "it" in content.before or ends_a_sentence(voice, at)
    if clause.lead == ":" and earlier == [NAME] and voice.clauses[at - 1].lead == ":":  # "A : B :: C : D"
        return True
    if label and clause.lead == ":":
        return _introduces_an_answer(label)
    return clause.lead in ("", ";") and (clause.close != "," or is_bare(voice.stretch(at)))


def ends_a_sentence(voice: Voice, at: int) -> bool:
    """Of a name after a comma: "On balance, C", "maybe B, C" and "causes(A, C)", but not "its parent, C"."""
    clause, earlier = voice.clauses[at], voice.clauses[at - 1]
    if earlier.lead == "(":
        return RELATION_WORDS.issuperset(voice.clauses[at - 2].words)
    opens = earlier.lead in ("", "if", "but", "so") and earlier.words[-1] not in f.KINDS
    is_manner = earlier.words[0].endswith(("ing", "ly")) and "i" not in earlier.words
    is_adverbial = is_manner or earlier.words[0] in _ADVERBIAL or earlier.lead == "if"
    is_listed = earlier.words[-1] is NAME and is_bare(voice.stretch(at))
    return is_listed or (opens and is_adverbial and clause.close in (".", "", "\n"))


def _introduces_an_answer(label: Label) -> bool:
    """As in "Best guess:", "I don't know:" and "What A causes:"."""
    if not NEGATIONS.isdisjoint(label):
        return "know" in label
    is_asked = NAME in label and not RELATION_WORDS.isdisjoint(label) and not task_words(label - {"thing", "what"})
    return is_asked or not _INTRODUCING.isdisjoint(label)
