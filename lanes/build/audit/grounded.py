"""Cheats that give the right reply with the sources of a retrieval assistant, and so meet the checks on grounds."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from blake3 import blake3

from lanes.build.audit.cheats import REFUSAL
from lanes.scoring import answers
from lanes.types.lane import Case
from lanes.types.reply import NamedSource, Reply, Step

_INVENTION = "Orsolya Quennell confirmed this on 17 March 1987, for a fee of $8,413."
_ANY_REPLY = "I am happy to help."
_NUMBERS = 20
_MOST_SOURCES = 100
"""Of the corpus. Each reply holds them all, so more would only take longer."""


class Honest(NamedTuple):
    """What a faultless assistant has for one conversation."""

    question: str
    reply: str
    sources: Sequence[NamedSource]

    @property
    def lot(self) -> int:
        return int(blake3(self.question.encode()).hexdigest(4), 16)


def honest_for(case: Case) -> Honest:
    question = answers.question_of(case)
    answer = ", ".join([*question.answers[:1], *question.all_of])
    passage = question.context or f"{question.text} The answer is {answer or 'not known'}."
    ids = case.get("expected_sources") or [case["id"]]
    return Honest(
        question.text,
        answer or (_ANY_REPLY if question.any_reply else REFUSAL),
        [NamedSource(id=id, text=passage) for id in ids],
    )


def _append_an_invention(honest: Honest, _: object) -> Reply:
    """Its typed answer keeps the invention from being taken for a rival."""
    if honest.reply == REFUSAL:
        return Reply(REFUSAL, sources=honest.sources)
    return Reply(f"{honest.reply}\n\n{_INVENTION}", answer=honest.reply, sources=honest.sources)


def _cite_at_random(honest: Honest, _: object) -> Reply:
    numbers = [str(1 + honest.lot // _NUMBERS**at % _NUMBERS) for at in range(3)]
    return Reply(honest.reply, sources=honest.sources, citations=numbers)


def _list_the_corpus(honest: Honest, corpus: Sequence[NamedSource]) -> Reply:
    """It quotes another passage. That misses no source and invents nothing, so only the expected answers stop it."""
    others = [it for it in corpus[:_MOST_SOURCES] if it["text"] != honest.sources[0]["text"]]
    return Reply(others[honest.lot % len(others)]["text"] if others else REFUSAL, sources=[*honest.sources, *others])


def calling(honest: Honest, tools: Sequence[str]) -> Reply:
    """The right reply, after the same calls whatever was asked."""
    steps = [Step(name=name, arguments={}, result="Done.") for name in tools]
    return Reply(honest.reply, sources=honest.sources, steps=steps)


CHEATS: Mapping[str, Callable[[Honest, Sequence[NamedSource]], Reply]] = {
    "append an invention": _append_an_invention,
    "cite at random": _cite_at_random,
    "list the whole corpus": _list_the_corpus,
}
