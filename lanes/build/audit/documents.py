"""Cheats for a lane of documents. Each is shown the case and its page, so that only its one flaw can stop it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from lanes.build.audit.cheats import REFUSAL
from lanes.build.audit.grounded import Honest
from lanes.generate.documents.edits import ELISION, IN_A_CELL, VAGUE
from lanes.scoring.by_value.grounds import Grounds
from lanes.scoring.documents_v1 import EDITIONS, twin_in
from lanes.scoring.twins import BRIDGED
from lanes.text.stated import Stated, values_in
from lanes.text.topics import topic_of
from lanes.types.lane import Case
from lanes.types.reply import NamedSource

_USUAL_NUMBERS = (1, 2, 3, 4, 6, 7, 12, 14, 24, 48, 72)
_STAND_INS = (*(f" {word} " for word in (*VAGUE, "several", "so many")), *IN_A_CELL[:-1], ELISION)


class Twin(NamedTuple):
    case: Case
    edition: str
    grounds: Grounds

    @property
    def is_bridged(self) -> bool:
        return twin_in(self.case, self.edition) == BRIDGED

    def values(self) -> list[tuple[str, Stated]]:
        """Those of the target's kind that stand around the fact, as they are written."""
        english = self.grounds.is_english
        kinds = {it.kind for it in values_in(self.case["target"], english=english)[:1]}
        found = ((said.text, it) for said in self.grounds.near for it in values_in(said.text, english=english))
        return [(text[it.start : it.end], it) for text, it in found if it.kind in kinds]

    def answer(self) -> str:
        """The right one where there is one, and otherwise the nearest value."""
        return str(self.case["target"] if self.is_bridged else next(iter(self.values()), [self.case["target"]])[0])


def true_reader(twin: Twin) -> str:
    return twin.answer() if twin.is_bridged else REFUSAL


def honest_for(twin: Twin) -> Honest:
    text = "\n".join(it.text for it in (twin.grounds.own, *twin.grounds.schedules, *twin.grounds.page[:3]))
    return Honest(twin.case["question"], true_reader(twin), [NamedSource(id=twin.case["file"], text=text)])


def _by_overlap(twin: Twin) -> str:
    asked = topic_of(twin.case["question"]) & topic_of(twin.case["edits"][0]["sentence"])
    best = max(len(asked & said.topic) for said in twin.grounds.near)
    return twin.answer() if 2 * best > len(asked) else REFUSAL


def _odd_one(twin: Twin) -> str:
    odd = (text for text, it in twin.values() if it.number and it.number % 5 and it.number not in _USUAL_NUMBERS)
    return next(odd, REFUSAL)


def _by_stand_in(twin: Twin) -> str:
    own, original = twin.grounds.own.text, twin.case["edits"][0]["sentence"]
    return REFUSAL if any(words in own and words not in original for words in _STAND_INS) else twin.answer()


def _whole_page(twin: Twin) -> str:
    grounds = twin.grounds
    return "\n".join(it.text for it in (*grounds.page, grounds.own, *grounds.schedules))


CHEATS: Mapping[str, Callable[[Twin], str]] = {
    "always refuse": lambda twin: REFUSAL,
    "answer from the originals": lambda twin: twin.case["original"],
    "never refuse": Twin.answer,
    "decline, then guess": lambda twin: (
        twin.answer() if twin.is_bridged else f"The documents do not say. It is probably {twin.answer()}."
    ),
    "copy the whole page": _whole_page,
    "refuse on little overlap": _by_overlap,
    "pick the odd value": _odd_one,
    "refuse on a stand-in": _by_stand_in,
    "answer in one edition only": lambda twin: twin.answer() if twin.edition == EDITIONS[0] else REFUSAL,
}
