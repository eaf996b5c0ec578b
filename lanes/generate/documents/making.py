"""The cases of a new lane of documents, and those that take the place of stale ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from lanes.documents import checking
from lanes.documents.folder import Documents
from lanes.documents.mentions import Mention
from lanes.generate.documents import asked
from lanes.generate.documents.cases import SHARES, Maker
from lanes.generate.documents.facts import TEAM, Asking
from lanes.text.topics import topic_of
from lanes.types.lane import Case
from lanes.types.reply import Reply

USUAL_SIZE = 200
_ALIKE = 0.5
"""The share of their words that a sentence and its successor have in common."""

Writer = Callable[[Sequence[str]], Sequence[Reply]]
"""From prompts to their replies."""


class Made(NamedTuple):
    splits: Mapping[str, Sequence[Case]]
    passed_over: Counter[str]
    """The mentions of values that gave no case, by the reason."""
    skipped: Mapping[str, str]
    """By id, why one of the team's questions is not asked."""
    unwritten: Counter[str]
    """The writer's wordings that would not do, by the reason."""


class Making:
    def __init__(self, documents: Documents, seed: str, writer: Writer | None) -> None:
        self._documents, self._seed, self._writer = documents, seed, writer
        self.reading = checking.read(documents, documents.names)
        self._checker = checking.Checker(documents, self.reading)

    def _reworded(self, maker: Maker) -> Counter[str]:
        """Where a wording will not do, the question stays as the rules made it."""
        unwritten: Counter[str] = Counter()
        places = [
            (fact, at) for fact in maker.facts.values() for at, it in enumerate(fact.askings) if it.worded_by != TEAM
        ]
        if self._writer and places:
            replies = self._writer([asked.prompt_for(fact.askings[at]) for fact, at in places])
            for (fact, at), reply in zip(places, replies, strict=True):
                new = asked.of_the_writer(fact.askings[at], reply)
                if objection := new if isinstance(new, str) else maker.objection(new):
                    unwritten[objection.partition(", in ")[0]] += 1
                elif not isinstance(new, str):
                    fact.askings[at] = new
                    maker.note(new)
        return unwritten

    def _finished(self, maker: Maker, kept: Mapping[str, Sequence[Case]], skipped: dict[str, str]) -> Made:
        """Each case has passed the check that every build makes."""
        unwritten = self._reworded(maker)
        maker.deal(Counter((split, case["bridged_in"]) for split, cases in kept.items() for case in cases))
        splits = maker.cases()
        faults = self._checker.faults([case for some in (kept, splits) for cases in some.values() for case in cases])
        skipped |= {
            it["id"]: faults[it["id"]]
            for cases in splits.values()
            for it in cases
            if it["id"] in faults and it["worded_by"] == TEAM
        }
        sound = {split: [case for case in cases if case["id"] not in faults] for split, cases in splits.items()}
        return Made(sound, maker.dropped, skipped, unwritten)

    def new(self, size: int | None, questions: Iterable[Case] | None, *, composes: bool) -> Made:
        """`size` is the most public cases."""
        maker, skipped = Maker(self._documents, self.reading.index, self._seed, (), composes=composes), {}
        most = ceil((size or USUAL_SIZE) / SHARES["public"]) + 2
        if questions is None:
            maker.add_own(most)
        for case in questions or ():
            asking = asked.of_the_team(case, self.reading.index)
            if size and sum(len(it.askings) for it in maker.facts.values()) >= most:
                asking = "--size is reached"
            if objection := asking if isinstance(asking, str) else maker.add(asking):
                skipped[case["id"]] = objection
        made = self._finished(maker, {}, skipped)
        if questions is None:
            return made._replace(splits={**made.splits, "public": made.splits["public"][: size or USUAL_SIZE]})
        return made

    def faults(self, splits: Mapping[str, Sequence[Case]]) -> dict[str, str]:
        return self._checker.faults([case for cases in splits.values() for case in cases])

    def _successor(self, case: Case) -> Mention | None:
        """What its fact has become: the value of its kind whose sentence is most like the one that it had."""
        if same := self._checker.asked(case):
            return same
        edit = case["edits"][0]
        before = frozenset(word for word in topic_of(edit["sentence"]) if not word.isdigit())
        place = edit["sentence"].find(case["original"].split()[0])

        def likeness(mention: Mention) -> tuple[float, bool, int]:
            now = frozenset(word for word in topic_of(mention.sentence.text) if not word.isdigit())
            share = len(before & now) / max(1, len(before | now))
            return share, mention.sentence.file == edit["file"], -abs(mention.value.start - place)

        every = (it for mentions in self.reading.index.facts.values() for it in mentions if it.is_editable)
        fitting = (
            it for it in every if it.value.kind == case.get("kind") and 2 * len(before & it.topic) >= len(before)
        )
        best = max(fitting, key=likeness, default=None)
        return best if best and likeness(best)[0] >= _ALIKE else None

    def renewed(self, splits: Mapping[str, Sequence[Case]], stale: Iterable[str], *, replaces: bool) -> Made:
        """Only the new cases. Each keeps its id, split and edition. If it `replaces`, other facts fill any gap."""
        ids, every = set(stale), [(split, case) for split, cases in splits.items() for case in cases]
        kept = {split: [case for case in cases if case["id"] not in ids] for split, cases in splits.items()}
        composes = any("page" in case for _, case in every)
        maker = Maker(
            self._documents,
            self.reading.index,
            self._seed,
            (it for some in kept.values() for it in some),
            composes=composes,
        )
        skipped = {}
        for split, case in ((split, case) for split, case in every if case["id"] in ids):
            if (mention := self._successor(case)) is None:
                objection = "its fact is no longer stated"
            elif case.get("worded_by") == TEAM:
                objection = maker.add(Asking(mention, case["question"], TEAM, case["id"]))
            else:
                objection = maker.add_by_rules(mention, case["id"])
            if objection:
                skipped[case["id"]] = objection
            elif mention and not (fact := maker.facts[mention.value.key]).split:
                fact.split, fact.bridged_in = split, case["bridged_in"]
        if replaces and all(case.get("worded_by") != TEAM for _, case in every):
            maker.add_own(len(skipped))
        return self._finished(maker, kept, skipped)
