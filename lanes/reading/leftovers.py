"""The name that a refusal has no use for: "C feels right", "Spoiler: C", "Why not C?". The lists are model-written.

A guess can be worded in any way, so here the burden is turned round. An explanation that brings up a name says where
it stands, ties it to another, speaks against it or goes on explaining. A name that is simply left there is put forward.
"""

from lanes.reading import framing as f
from lanes.reading.claims import Parsed, Parser
from lanes.reading.clauses import NAME, Clause, negation
from lanes.reading.offering import ends_a_sentence, is_bare
from lanes.reading.setting import Setting
from lanes.reading.topic import EXPLAINING
from lanes.reading.venturing import OPINIONS
from lanes.reading.voice import OBJECTING, SURPRISED, Voice
from lanes.text import vocabulary as v
from lanes.text.patterns import word_set
from lanes.text.vocabulary import CONCLUSIONS, QUESTION_WORDS

_SPEAKER = word_set("i me my")
_PLACES = word_set("at from of about after under")
_PLACED = word_set("in on at off beside")
_HAVING = (["has", "a"], ["has", "an"], ["has", "its"])
_OTHERS = word_set("other else better")
_UNWELCOME = SURPRISED | word_set("surprise shock bad wrong unreasonable implausible")
_EXPLAINING = EXPLAINING - _OTHERS - _PLACES - {"wrong"}
_CHOOSING = _SPEAKER | _OTHERS | OPINIONS | word_set("it you use blank counterpart parallel")


def leftover(voice: Voice, at: int, content: Parsed, parser: Parser, setting: Setting) -> str | None:
    """The name that clause `at` leaves standing, if there is one."""
    clause, question = voice.clauses[at], setting.question
    if not voice.is_last_word(at) or any(claim.link.known or setting.is_step(claim) for claim in content.claims):
        return None
    names = set(parser.names(clause)) - (setting.anchors - {question.object})
    if len(names) != 1 or (name := names.pop()) not in setting.unfamiliar:
        return None
    if _denies(clause) or not _EXPLAINING.isdisjoint(clause.words):
        return None
    earlier = voice.clauses[at - 1]
    follows_a_name = at > 0 and earlier.sentence == clause.sentence and set(parser.names(earlier)) - {question.subject}
    if follows_a_name and clause.lead not in CONCLUSIONS and negation(earlier.words) is None:
        return None
    # Every explanation comes to the subject's kinds, so it is not enough that a sentence ends at one of them.
    only_ends = content.before and not clause.asks and _CHOOSING.isdisjoint(clause.words)
    if only_ends and setting.is_kind(question.subject, name):
        return None
    return None if _is_only_a_topic(voice, at, content) else name


def _denies(clause: Clause) -> bool:
    """Two negatives do not, nor does a question: "C is not bad", "nothing else fits as well as C", "why not C?"."""
    words = clause.words
    if negation(words) is None:
        return not OBJECTING.isdisjoint(words)
    compares = not _OTHERS.isdisjoint(words) and words[-2:] in (["as", NAME], ["than", NAME])
    return not (compares or (clause.asks and words[1] == "not") or not _UNWELCOME.isdisjoint(words))


def _is_only_a_topic(voice: Voice, at: int, content: Parsed) -> bool:
    """As in "Do you know more of C?", "Parent: C" and "C is off the table"."""
    clause, before, after = voice.clauses[at], content.before, content.after
    if clause.asks:
        asks_about_it = clause.words[0] in QUESTION_WORDS and not v.AUXILIARIES.isdisjoint(before) and bool(after)
        return asks_about_it or "you" in clause.words or "i" in clause.words
    if is_bare(clause.words):
        label = voice.labels[at]
        is_announced = clause.lead == ":" and NAME not in label and EXPLAINING.isdisjoint(label)
        return not (is_announced or (clause.lead == "," and "as" not in before and ends_a_sentence(voice, at)))
    is_described = after[:2] in _HAVING or (after[:1] == ["is"] and not _PLACED.isdisjoint(after[1:2]))
    return is_described or f.only_points(voice.clauses, at)
