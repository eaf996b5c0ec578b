"""Chooses the questions whose labels would be true, and deals their facts into splits and editions."""

from collections import Counter
from collections.abc import Iterable
from itertools import product

from lanes.documents.folder import Documents
from lanes.documents.index import Index, Key
from lanes.documents.mentions import Mention, stated_in
from lanes.generate.documents.edits import is_attribute
from lanes.generate.documents.facts import TOO_COMMON, Asking, Editor, Fact, Finder, is_too_common
from lanes.generate.documents.questions import questions
from lanes.generate.documents.writing import Scribe
from lanes.runtimes.versions import digests
from lanes.scoring.documents_v1 import EDITIONS, schedules_of
from lanes.scoring.twins import BRIDGED, BROKEN
from lanes.text.stated import NUMBER, values_in
from lanes.text.topics import topic_of
from lanes.types.lane import Case

SHARES = {"public": 0.78, "holdout": 0.12, "dev": 0.1}

_CASES_OF_A_FACT = 5
_ASKED = "it is asked about already"


def _keys_in(text: str) -> set[Key]:
    return {it.key for english in (True, False) for it in values_in(text, english=english) if not it.is_loose}


def _are_alike(one: Mention, other: Mention) -> bool:
    return one.section == other.section or 2 * len(one.topic & other.topic) >= min(len(one.topic), len(other.topic))


class Maker:
    def __init__(self, documents: Documents, index: Index, seed: str, kept: Iterable[Case], *, composes: bool) -> None:
        """`kept` are the cases that the lane has already."""
        kept, editor = list(kept), Editor(documents, seed)
        self._index, self._seed = index, seed
        self._finder, self._scribe = Finder(index, editor, composes=composes), Scribe(editor, index.words, kept)
        self._questions = {case["question"] for case in kept}
        self.facts: dict[Key, Fact] = {}
        self.dropped: Counter[str] = Counter()
        for case in kept:
            edit, page = case["edits"][0], " ".join(schedules_of(case, BROKEN))
            numbers = {it.number for it in values_in(f"{case['original']}. {case['target']}.")} - {None}
            in_place = {it.key for it in values_in(f"{edit['sentence']}\n{edit[BRIDGED]}") if it.number in numbers}
            self._finder.edited |= _keys_in(case["original"]) | _keys_in(case["target"]) | in_place
            self._finder.quoted |= _keys_in(case["question"]) | _keys_in(page)

    def _lot(self, *subject: object) -> str:
        return digests.of_value([self._seed, *subject])

    def objection(self, asking: Asking) -> str:
        """Why its labels might not be true. Empty if they would be."""
        mention, question = asking.mention, asking.question
        quoted = _keys_in(question)
        numbers = {it.number for it in values_in(question) if it.kind == NUMBER}
        if mention.value.key in quoted or mention.value.number in numbers:
            return "the question gives the value away"
        if not quoted.isdisjoint(self._finder.edited):
            return "the question quotes a value that another case changes"
        if question in self._questions:
            return "another case has the same question"
        if file := self._index.leak(mention, topic_of(question)):
            return f"the value can still be found or worked out, in {file}"
        if file := self._index.rival(mention, question):
            return f"the question also fits another value, in {file}"
        return ""

    def add(self, asking: Asking) -> str:
        """Gives why it cannot be a case, if it cannot."""
        if objection := self.objection(asking):
            return objection
        key = asking.mention.value.key
        fact = self.facts.get(key) or self._finder.fact(asking.mention)
        if isinstance(fact, str):
            return fact
        self.facts[key] = fact
        fact.askings.append(asking)
        self.note(asking)
        return ""

    def note(self, asking: Asking) -> None:
        """That its question is in use."""
        self._questions.add(asking.question)
        self._finder.quoted |= _keys_in(asking.question)

    def _fact_beside(self, mention: Mention) -> set[Key]:
        """The one other value of its sentence that may be a fact too. With more left out, a question says little."""
        keys = {it.key for it in stated_in(mention.sentence)} - {mention.value.key}
        if len(keys) != 1 or is_too_common(others := self._index.facts[min(keys)]):
            return set()
        beside = (it for it in others if it.sentence == mention.sentence and it.is_editable and not is_attribute(it))
        return {it.value.key for it in beside if not self._index.leak(it, frozenset())}

    def add_by_rules(self, mention: Mention, id: str = "", *, may_quote: bool = True) -> str:
        fact = self.facts.get(mention.value.key)
        if fact and (
            len(fact.askings) == _CASES_OF_A_FACT or any(_are_alike(mention, it.mention) for it in fact.askings)
        ):
            return _ASKED
        objection = "no question can be made of its sentence"
        elided = self._finder.edited if may_quote else self._finder.edited | self._fact_beside(mention)
        for question in questions(mention, elided):
            quotes = any(it.is_editable for key in _keys_in(question) for it in self._index.facts.get(key, ()))
            if (may_quote or not quotes) and not (objection := self.add(Asking(mention, question, id=id))):
                break
        return objection

    def add_own(self, most: int) -> None:
        """With questions by the rules. One that quotes a value keeps that from being a fact, so those come last."""
        editable: list[Mention] = []
        for key in sorted(self._index.facts, key=self._lot):
            mentions = [it for it in self._index.facts[key] if it.is_editable]
            if is_too_common(mentions):
                self.dropped[TOO_COMMON] += len(mentions)
            else:
                editable += sorted(mentions, key=lambda it: self._lot(it.sentence.text))
        made, outcomes = 0, dict[int, str]()
        for may_quote, (at, mention) in product((False, True), enumerate(editable)):
            if made < most and outcomes.get(at) != "":
                outcomes[at] = self.add_by_rules(mention, may_quote=may_quote)
                made += not outcomes[at]
        self.dropped.update(it.partition(", in ")[0] for it in outcomes.values() if it and it != _ASKED)

    def deal(self, counts: Counter[tuple[str, str]]) -> None:
        """`counts` has the cases so far, by split and by the edition that bridges them."""
        for key in sorted(self.facts, key=lambda key: (-len(self.facts[key].askings), self._lot("split", key))):
            fact, sizes = self.facts[key], {split: sum(counts[split, it] for it in EDITIONS) for split in SHARES}
            fact.split = fact.split or min(
                SHARES,
                key=lambda split: (sizes[split] + 0.5) / SHARES[split] if sizes[split] or sizes["public"] < 4 else 0,
            )
            totals = {it: sum(counts[split, it] for split in SHARES) for it in EDITIONS}
            fact.bridged_in = fact.bridged_in or min(EDITIONS, key=lambda it: (counts[fact.split, it], totals[it]))
            counts[fact.split, fact.bridged_in] += len(fact.askings)

    def cases(self) -> dict[str, list[Case]]:
        """By split. Call `deal` first."""
        splits: dict[str, list[Case]] = {split: [] for split in SHARES}
        ways: dict[str, Counter[str]] = {split: Counter() for split in SHARES}
        for key, fact in self.facts.items():
            splits[fact.split] += self._scribe.cases(key, fact, ways[fact.split]) if fact.askings else ()
        return {split: sorted(cases, key=lambda case: case["file"]) for split, cases in splits.items()}
