"""The judge `nli`: which premise and hypothesis its model is given, and what its scores then mean.

The model alone agrees with people no better than matching words does. It is useful beside the words: it tells
another wording of the answer from a near miss.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lanes.scoring.grading.finding import mentions
from lanes.scoring.grading.likeness import Likeness
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.search import Search, is_long, wanted_terms
from lanes.scoring.grounding.grounds import Index
from lanes.text.inquiry import TALK
from lanes.text.markup import plain
from lanes.text.sentences import split_sentences
from lanes.text.terms import stems_of, terms_of
from lanes.text.topics import Topic, topic_of
from lanes.types.reply import Reply
from lanes.types.verdict import CORRECT, SUPPORTED, UNSUPPORTED, UNSURE, WRONG, Judgement, Referral

_ENTAILED, _SURELY, _UNLIKELY, _CONTRADICTED = 0.5, 0.8, 0.1, 0.97
_LONGEST = 300
"""Characters of one sentence that the model sees."""
_BACKED, _DENIED = 0.3, 0.9
_SHORT, _FEW, _SOME = 3, 0.2, 0.3
"""A number of a claim's words, and two shares of them."""
_PREMISE = 700
"""Characters of the passages that it sees beside a claim."""


class _Closest(NamedTuple):
    """The answer that a reply comes nearest to."""

    answer: str
    is_held: bool
    share: float
    may_pass: bool
    """It has all the answer's numbers, and is no near miss."""


def _sentences(text: str) -> list[str]:
    return split_sentences(plain(text)) or [""]


def _by_overlap(sentences: Sequence[str], text: str) -> list[int]:
    wanted = _words(text)
    return sorted(range(len(sentences)), key=lambda at: -len(wanted & _words(sentences[at])))


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[object]:
    terms = terms_of(text)
    return frozenset([*stems_of(terms), *(term.value for term in terms if term.value)])


def _closest(referral: Referral) -> _Closest:
    search = Search(Question(referral.question, tolerance=referral.tolerance), plain(referral.reply))
    likeness = Likeness(search)
    found = [_Closest(answer, bool(mentions(search, answer)), *likeness.of(answer)) for answer in referral.answers]
    best = max(found, key=lambda it: it[1:])
    return best._replace(may_pass=best.may_pass and not likeness.is_near_miss(best.answer))


def _verdict_pair(referral: Referral) -> tuple[str, str]:
    """The reply's first sentence and its closest, against the question and the answer."""
    closest, sentences = _closest(referral), _sentences(referral.reply)
    question = referral.question.strip().rstrip("?")[-_LONGEST:]
    question = f"{question[:1].upper()}{question[1:]}?"
    if is_long(closest.answer):
        hypothesis = " ".join(_sentences(closest.answer))[:_LONGEST]
        return " ".join(sentences[at][:_LONGEST] for at in sorted(_by_overlap(sentences, hypothesis)[:2])), hypothesis
    best = _by_overlap(sentences, plain(closest.answer))[0]
    said = " ".join(sentence[:_LONGEST] for sentence in (sentences[0], *sentences[best or 1 :][:1]))
    answer = closest.answer if closest.share else " or ".join(referral.answers[:3])
    return said if len(said) > 40 else f"{question} {said}", f"{question} {answer}."


def _own_words(claim: str) -> Topic:
    return topic_of(claim) - _talk()


@cache
def _talk() -> Topic:
    return topic_of(" ".join(TALK))


def _retold(referral: Referral) -> str:
    """The sentence or two of the passages that have nearly all the claim's words, if any do."""
    index, words = Index(referral.passages), _own_words(referral.reply) - topic_of(referral.question)
    best = index.ranked(referral.reply, 2)
    for some in (best[:1], best):
        text = " ".join(index.sentences[at] for at in sorted(some))
        if text and words and len(words - topic_of(text)) <= _FEW * len(words):
            return text
    return ""


def _support_pair(referral: Referral) -> tuple[str, str]:
    """Among other sentences, the model often takes even a copied one for contradicted, so that stands alone."""
    claim = referral.reply
    if len(wanted_terms(claim)) < 4 and not referral.background:  # "Leeds." claims nothing without its question
        claim = f"{referral.question} {claim}"
    return _retold(referral) or " ".join(Index(referral.passages).closest(claim, _PREMISE)), claim


def conversations(referral: Referral) -> list[tuple[str, ...]]:
    if referral.needs_reading or (referral.passages and len(referral.reply) > 3 * _LONGEST):
        return []
    return [_support_pair(referral) if referral.passages else _verdict_pair(referral)]


def _support(referral: Referral, entails: float, contradicts: float) -> str:
    """The model misses what is spread over several sentences, so it also serves that the passages have its words."""
    if contradicts > _DENIED or entails > _BACKED:
        return UNSUPPORTED if contradicts > _DENIED else SUPPORTED
    words = _own_words(referral.reply)
    if len(words) <= _SHORT:  # so few could be put together from anywhere
        is_worded = bool(words) and any(words <= topic_of(it) for it in Index(referral.passages).sentences)
    else:
        new = words - topic_of(" ".join(referral.passages))
        is_worded = bool(_retold(referral)) or len(new) < min(_SHORT, _SOME * len(words))
    return SUPPORTED if is_worded else UNSUPPORTED


def _verdict(referral: Referral, entails: float, contradicts: float) -> str:
    closest = _closest(referral)
    if closest.is_held:  # the model leans to a premise that has the hypothesis's words
        return CORRECT if entails > _SURELY else UNSURE
    if is_long(closest.answer):
        is_worded = closest.share >= 0.9 and closest.may_pass and contradicts < _UNLIKELY
        return CORRECT if entails > _ENTAILED or is_worded else WRONG if contradicts > _CONTRADICTED else UNSURE
    if not closest.share:
        return CORRECT if entails > _ENTAILED and closest.may_pass else WRONG if entails < _UNLIKELY else UNSURE
    if closest.may_pass and (entails > _ENTAILED or (closest.share == 1 and contradicts < _UNLIKELY)):
        return CORRECT
    return WRONG if contradicts > _CONTRADICTED else UNSURE


def ruling(referral: Referral, replies: Sequence[Reply]) -> Judgement:
    entails, contradicts = map(float, replies[0].surface.split())
    return Judgement((_support if referral.passages else _verdict)(referral, entails, contradicts))
