"""`like = "squad"`: `answers/v2`, and beside its verdicts the two scores that SQuAD 2.0 defines."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from lanes import limits
from lanes.scoring import answers_v2
from lanes.scoring.added import with_checks
from lanes.scoring.answers import question_of, takes_any_reply
from lanes.types.lane import Case, Checks, Lane, Metric, Observed, Score
from lanes.types.reply import Reply

_METRICS = (
    Metric("exact_match", "The share of replies that equal an answer, as SQuAD 2.0 defines that."),
    Metric(
        "token_f1",
        "The mean overlap of words between a reply and its nearest answer, as SQuAD 2.0 defines it.",
        is_mean=True,
    ),
)
_NOTHING: Checks = {"exact_match": False, "token_f1": 0.0}
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def _words(text: str) -> list[str]:
    """Only ASCII's punctuation goes, and it leaves no gap. Scores compare with published ones only by this rule."""
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def _f1(said: Sequence[str], wanted: Sequence[str]) -> float:
    if not said or not wanted:
        return float(said == wanted)
    return 2 * (Counter(said) & Counter(wanted)).total() / (len(said) + len(wanted))


def scores(case: Case, reply: Reply) -> Checks:
    """Each is the best over the case's answers. An answer without words is none, and so is a reply that was cut off."""
    if reply.truncated:
        return _NOTHING
    question = question_of(case)
    answers = question.answers or [" ".join(question.all_of)]
    wanted = list(filter(None, map(_words, answers))) or [[]]
    said = _words("" if reply.refused else reply.answer or reply.surface)
    return {"exact_match": said in wanted, "token_f1": round(max(_f1(said, it) for it in wanted), limits.PLACES)}


def _added(case: Case, observed: Observed) -> Score:
    return Score(True, dict.fromkeys(_NOTHING) if takes_any_reply(case) else scores(case, observed.replies[0][0]), "")


def with_scores(lane: Lane) -> Lane:
    return with_checks(lane, _METRICS, _added, lambda case: _NOTHING)


LANE = with_scores(answers_v2.LANE)
