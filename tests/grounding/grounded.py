"""Scores one reply against its grounds, without a build. All sentences in these tests are model-written."""

from lanes import Reply
from lanes.scoring import answers_v2
from lanes.scoring.grounding.grounds import offered_by
from lanes.scoring.settings import Settings
from lanes.types.lane import Observed

SOURCES = [
    {
        "id": "hire.md",
        "text": "Ripon Tools lends a drill for two weeks. A day costs $12, and the deposit is $1,250. "
        "Members get 25% off. The drill weighs 2.5 kg. Keep it below 20 °C.",
    },
    {
        "id": "kb-17",
        "text": "The depot at 48 Mill Street opens at 9 AM, Monday to Friday. It opened on 2019-03-04, under Ana Lopez "
        'and Mei Chen. Its motto is "a tool for every hand in town". Write to help@ripon.test, call (800) 555-0142, or '
        "see https://www.ripon.test/help/hire. Error E17 means a flat battery. It ships to the US and Canada.",
    },
    {
        "id": "results.md",
        "text": "In $ millions.\n| Item | 2023 | 2024 |\n| Revenue | 840 | 966 |\n| Costs | 504 | 560 |",
    },
]


def scored(reply, sources=SOURCES, settings=None, instructions=(), **fields):
    lane, case = answers_v2.lane(settings or Settings()), {"id": "q", "question": "Tell me more.", **fields}
    case |= {} if "answer" in case else {"any_reply": True}
    reply = Reply(reply, sources=sources) if isinstance(reply, str) else reply
    observed = Observed([[reply]], frozenset(offered_by([reply])), conversations=lane.conversations(case))
    observed.instructions = instructions
    return lane.score(case, observed)


def invented(reply, *arguments, **fields):
    score = scored(reply, *arguments, **fields)
    assert score.checks["invention_rate"] is bool(score.claims)
    return [words for fault in score.claims for words in fault.words]
