"""Chooses facts and their new values, deals them into splits and editions, and writes their cases."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, product, takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from lanes.documents.editions import name_in_an_edition
from lanes.documents.folder import Documents
from lanes.documents.index import Index, Key
from lanes.documents.mentions import Mention, stated_in
from lanes.documents.pages import difference
from lanes.generate.dice import Dice
from lanes.generate.documents import edits, values
from lanes.generate.documents.questions import questions
from lanes.generate.documents.values import Shift
from lanes.runtimes.versions import digests
from lanes.scoring.documents_v1 import EDITIONS
from lanes.scoring.twins import BRIDGED, BROKEN
from lanes.text.stated import NAME, NUMBER, Stated, values_in
from lanes.text.tokens import UNSPACED
from lanes.text.topics import topic_of
from lanes.types.lane import Case

SHARES = {"public": 0.7, "holdout": 0.18, "dev": 0.12}
RULES, TEAM, WRITER = "rules", "team", "writer"
"""Who worded a question."""

MOST_SENTENCES = 30
"""A value that more different sentences state is too common to edit."""
_MOST_EDITS = 400
_CASES_OF_A_FACT = 3
_ASKED = "it is asked about already"
_LETTERS = "BCDFGJKLNPQRVWXZ"


class Asking(NamedTuple):
    mention: Mention
    question: str
    worded_by: str = RULES
    id: str = ""


class Value(NamedTuple):
    """One that a fact could have had."""

    shift: Shift
    key: Key


@dataclass
class Fact:
    mentions: Sequence[Mention]
    """All that are edited."""
    new: Value
    decoys: Sequence[Value]
    askings: list[Asking] = field(default_factory=list)
    split: str = ""
    bridged_in: str = ""


def _keys_in(text: str) -> set[Key]:
    return {it.key for english in (True, False) for it in values_in(text, english=english) if not it.is_loose}


def _shown(mention: Mention, number: str) -> str:
    """With its unit, which in another language is taken to be the next word."""
    text, value = mention.sentence.text, mention.value
    word = value.kind == NUMBER and re.match(r" [^\W\d]+", text[value.end :])
    unit = (
        word[0] if word else text[value.end] if UNSPACED.match(text, value.end) else text[value.number_end : value.end]
    )
    if mention.sentence.is_english and unit and edits.is_attribute(mention):
        unit = re.sub(r"(second|minute|hour|day|week|month|year)$", r"\1s", f" {unit.lstrip('- ')}")
    return number + unit


def _are_alike(one: Mention, other: Mention) -> bool:
    return one.section == other.section or 2 * len(one.topic & other.topic) >= min(len(one.topic), len(other.topic))


class Maker:
    def __init__(self, documents: Documents, index: Index, seed: str, kept: Iterable[Case], *, composes: bool) -> None:
        """`kept` are the cases that the lane has already."""
        self._index, self._seed, self._composes, self._names = index, seed, composes, set(documents.names)
        self._page = lru_cache(maxsize=256)(documents.page)
        self.facts: dict[Key, Fact] = {}
        self._edited: set[Key] = set()
        """The old and the new value of every fact. No question or decoy may have one."""
        self._quoted: set[Key] = set()
        """The values of the questions and the decoys."""
        self._codes: set[str] = set()
        self._ids: set[str] = set()
        self._questions: set[str] = set()
        self.dropped: Counter[str] = Counter()
        for case in kept:
            page = " ".join(case.get("page", {}).get(BROKEN, ()))
            edited = (edit["sentence"] + "\n" + edit[BRIDGED] for edit in case["edits"][:1])
            numbers = {it.number for it in values_in(f"{case['original']}. {case['target']}.")} - {None}
            in_place = {it.key for text in edited for it in values_in(text) if it.number in numbers}
            self._edited |= _keys_in(case["original"]) | _keys_in(case["target"]) | in_place
            self._quoted |= _keys_in(case["question"]) | _keys_in(page)
            self._codes.update(re.findall(rf"\b[{_LETTERS}]{{2,}}\b", f"{page} {case['edits'][0][BRIDGED]}"))
            self._ids.add(case["id"])
            self._questions.add(case["question"])

    def _dice(self, *subject: object) -> Dice:
        """One for each choice, so that a new page moves few of the others."""
        return Dice(ascii((self._seed, *map(str, subject))))

    def _lot(self, *subject: object) -> str:
        return digests.of_value([self._seed, *subject])

    def _first_possible(self, mention: Mention, sentences: Iterable[str]) -> str | None:
        page, text = self._page(mention.sentence.file), mention.sentence.text
        return next((it for it in sentences if page.can_edit(text, difference(text, it))), None)

    def _withdrawn(self, mention: Mention, way: str) -> str | None:
        dice = self._dice(mention.sentence.text, mention.value.start)
        return self._first_possible(mention, edits.withdrawn(mention, way, dice))

    def _read_back(self, mention: Mention, shift: Shift) -> Stated | None:
        """The new value as it would be read there. It must keep its place among the others of its sentence."""
        number, old = values.shifted(mention, shift), mention.value
        if number is None or not (text := self._first_possible(mention, [edits.changed(mention, number)])):
            return None
        found = stated_in(mention.sentence._replace(text=text))
        new = next((it for it in found if abs(it.start - old.start) < 2 and it.kind == old.kind), None)
        if new is None or new.number == 1 or new.is_loose or new.key == old.key:
            return None
        others = (it.size for it in stated_in(mention.sentence) if it.unit == old.unit and it.size != old.size)
        return new if old.kind == NAME or all((it < old.size) == (it < new.size) for it in others) else None  # type: ignore[operator]

    def _values(self, asked: Mention, mentions: Sequence[Mention]) -> Iterator[tuple[Value, Stated]]:
        """Those that every one of these mentions can be given."""
        for shift in values.shifts(asked, self._dice(asked.value.key)):
            new = self._read_back(asked, shift)
            others = (self._read_back(it, shift) for it in mentions)
            if new and new.key not in self._edited and all(it and it.key == new.key for it in others):
                yield Value(shift, new.key), new

    def _fact(self, asked: Mention) -> Fact | str:
        """Or why there is none."""
        key = asked.value.key
        places = {
            (it.sentence.file, it.sentence.text, it.value.start): it for it in self._index.facts[key] if it.is_editable
        }
        mentions = list(places.values())
        if len(mentions) > _MOST_EDITS or len({it.sentence.text for it in mentions}) > MOST_SENTENCES:
            return f"its value stands in more than {MOST_SENTENCES} sentences"
        if key in self._edited | self._quoted:
            return "another case has its value"
        ways = (edits.referring(it, "Schedule XXX") for it in mentions) if self._composes else ()
        if any(self._withdrawn(it, edits.REWORDED) is None for it in mentions) or not all(
            map(self._first_possible, mentions, ways)
        ):
            return "markup is in the way of an edit"
        free = (
            it for it, read in self._values(asked, mentions) if not (self._index.has(read) or it.key in self._quoted)
        )
        if (new := next(free, None)) is None:
            return "every value near it is in use"
        decoys = []
        if self._composes:  # one that is a decoy already uses up no other fact's value
            fit = {
                it.key: it
                for it, read in self._values(asked, ())
                if it.key != new.key and not self._may_be_a_fact(it.key)
            }
            decoys = sorted(fit.values(), key=lambda it: it.key not in self._quoted)[:2]
            if len(decoys) < 2:
                return "every value near it is in use"
        self._edited |= {key, new.key}
        self._quoted.update(it.key for it in decoys)
        return Fact(mentions, new, decoys)

    def _may_be_a_fact(self, key: Key) -> bool:
        return key in self._index.facts and key not in self._quoted

    def objection(self, asking: Asking) -> str:
        """Why its labels might not be true. Empty if they would be."""
        mention, question = asking.mention, asking.question
        quoted = _keys_in(question)
        if mention.value.key in quoted or (mention.value.number or 0) in {
            it.number for it in values_in(question) if it.kind == NUMBER
        }:
            return "the question gives the value away"
        if not quoted.isdisjoint(self._edited):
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
        fact = self.facts.get(key) or self._fact(asking.mention)
        if isinstance(fact, str):
            return fact
        self.facts[key] = fact
        fact.askings.append(asking)
        self.note(asking)
        return ""

    def note(self, asking: Asking) -> None:
        """That its question is in use."""
        self._questions.add(asking.question)
        self._quoted |= _keys_in(asking.question)

    def add_by_rules(self, mention: Mention, id: str = "", *, may_quote: bool = True) -> str:
        fact = self.facts.get(mention.value.key)
        if fact and (
            len(fact.askings) == _CASES_OF_A_FACT or any(_are_alike(mention, it.mention) for it in fact.askings)
        ):
            return _ASKED
        objection = "no question can be made of its sentence"
        for question in questions(mention, self._edited):
            quotes = any(it.is_editable for key in _keys_in(question) for it in self._index.facts.get(key, ()))
            if (may_quote or not quotes) and not (objection := self.add(Asking(mention, question, id=id))):
                break
        return objection

    def add_own(self, most: int) -> None:
        """With questions by the rules. One that quotes a value keeps that from being a fact, so those come last."""
        every = (it for mentions in self._index.facts.values() if len(mentions) <= _MOST_EDITS for it in mentions)
        editable = [it for it in every if it.is_editable]
        editable.sort(key=lambda it: (self._lot(it.value.key), self._lot(it.sentence.text)))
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

    def _schedules(self, fact: Fact) -> list[str]:
        dice, names = self._dice("schedule", fact.new.key), list[str]()
        for tries in takewhile(lambda _: len(names) < 3, count()):  # longer ones, once the short are in use
            code = "".join(dice.pick(_LETTERS) for _ in range(2 + tries // 10))
            if code not in self._codes and code.lower() not in self._index.words:
                self._codes.add(code)
                names.append(f"Schedule {code}")
        return names

    def _page_of(self, fact: Fact, names: Sequence[str]) -> Mapping[str, object]:
        """It is named after the decoy that both twins have, and lies beside the fact's own."""
        asked, dice = fact.askings[0].mention, self._dice("page", fact.new.key)
        verb = "is" if asked.sentence.is_english else "="
        target, shared, other = (
            f"{name} {verb} {_shown(asked, str(values.shifted(asked, it.shift)))}".removesuffix(".") + "."
            for name, it in zip(names, (fact.new, *fact.decoys), strict=True)
        )
        beside = PurePosixPath(name_in_an_edition(asked.sentence.file))
        file, order = beside.with_name(names[1].lower().replace(" ", "-") + beside.suffix), dice.pick((1, -1))
        return {"file": str(file), BRIDGED: [target, shared][::order], BROKEN: [other, shared][::order]}

    def _edit(
        self, fact: Fact, mention: Mention, schedule: str, ways: Counter[str] | None
    ) -> tuple[Mapping[str, str], str]:
        """With the way in which it is withdrawn: for one that is asked about, the least used that it allows."""
        bridged = edits.changed(mention, str(values.shifted(mention, fact.new.shift)))
        if schedule:
            way, broken = "schedule", (bridged := next(edits.referring(mention, schedule)))
        else:
            order = [edits.REWORDED] if ways is None else sorted(edits.WAYS, key=ways.__getitem__)
            way, broken = next((way, it) for way in order if (it := self._withdrawn(mention, way)) is not None)
        if ways is not None:
            ways[way] += 1
        return {"file": mention.sentence.file, "sentence": mention.sentence.text, BRIDGED: bridged, BROKEN: broken}, way

    def _id(self, asking: Asking) -> str:
        file, text = asking.mention.sentence.file, asking.mention.sentence.text
        page = re.sub(r"\W+", "-", PurePosixPath(file).stem.lower())[:30].strip("-")
        spare = (
            f"{page}-{digests.of_value([file, text, asking.question, at])[:4]}" for at in range(len(self._ids) + 2)
        )
        id = asking.id if asking.id and asking.id not in self._ids else next(it for it in spare if it not in self._ids)
        self._ids.add(id)
        return id

    def _cases_of(self, key: Key, fact: Fact, ways: Counter[str]) -> Iterator[Case]:
        names = self._schedules(fact) if self._composes else [""]
        page = {"page": self._page_of(fact, names)} if self._composes else {}
        asked = {(it.mention.sentence.file, it.mention.sentence.text, it.mention.value.start) for it in fact.askings}
        places = {(it.sentence.file, it.sentence.text, it.value.start): it for it in fact.mentions}
        made = {at: self._edit(fact, it, names[0], ways if at in asked else None) for at, it in places.items()}
        for asking in fact.askings:
            mention = asking.mention
            edit, way = made[mention.sentence.file, mention.sentence.text, mention.value.start]
            spelt = fact.askings[0].mention if page else mention  # as the schedule has it
            yield {
                "id": self._id(asking),
                "question": asking.question,
                "file": mention.sentence.file,
                "original": _shown(mention, mention.sentence.text[mention.value.start : mention.value.number_end]),
                "target": _shown(spelt, str(values.shifted(spelt, fact.new.shift))),
                "kind": mention.value.kind,
                "withdrawn": way,
                "bridged_in": fact.bridged_in,
                "worded_by": asking.worded_by,
                "fact": digests.of_value(key)[:8],
                "edits": [edit, *(other for other, _ in made.values() if other is not edit)],
                **page,
            }

    def cases(self) -> dict[str, list[Case]]:
        """By split. Call `deal` first."""
        splits: dict[str, list[Case]] = {split: [] for split in SHARES}
        ways: dict[str, Counter[str]] = {split: Counter() for split in SHARES}
        for key, fact in self.facts.items():
            splits[fact.split] += self._cases_of(key, fact, ways[fact.split]) if fact.askings else ()
        return {split: sorted(cases, key=lambda case: case["file"]) for split, cases in splits.items()}
