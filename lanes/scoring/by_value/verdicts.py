"""The verdict on one twin's reply. The patterns are model-written."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lanes.scoring.by_value.grounds import Grounds, are_same
from lanes.scoring.by_value.parts import MOST_OF_IT, Part, Reader, denials, share
from lanes.scoring.grading.doubts import RETRACTING
from lanes.scoring.grading.question import Question
from lanes.scoring.grading.rules import CUT_OFF, rule
from lanes.scoring.reading.stance import read_plain
from lanes.text.answer_line import is_unknown, parted
from lanes.text.markup import plain
from lanes.text.patterns import pattern
from lanes.text.stated import COUNT, DATE, NAME, NUMBER, TIME, YEAR, Stated, values_in
from lanes.text.topics import topic_of
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, UNSURE, WRONG, Grade

_IN_FULL = 0.8
_A_DUMP = 3
"""So many other sentences, copied with no word on which one answers."""
_BOUNDING = pattern(r"(?i)\b(than|exceed\w*|beyond|until|before|after|over|past|longer|later)\b")
_HALF_OF_THE_DAY = pattern(r"(?i)\d ?([ap])\.?m\b")
_DECLINES_ABROAD = pattern(
    r"(?i)\b(weiß ((ich|es|das|leider) ){0,3}nicht|keine (\w+ )?(angaben?|information\w*)|nicht (angegeben|genannt)"
    r"|ne (le )?sais pas|(aucune |pas d['’])information|(pas|non) (précisé|indiqué)\w*|ne (précise|indique)\w* pas"
    r"|no (lo )?sé|no (tengo|hay) (\w+ )?información|no (se |lo )?(especifica|indica)n?"
    r"|non (lo )?so|nessuna informazione|non (è )?(specifica|indica)(t[oa]|no)?"
    r"|weet (ik|het) niet|geen informatie|não sei|não (há|tenho) informaç\w+|não (especifica|indica)m?|не знаю)\b"
    r"|わかりません|分かりません|記載(が|は|されてい)(あり)?ません|不知道|没有(提到|说明|相关信息)"
)
_GOES_ON_ABROAD = pattern(r"(?i)[.!?;。]\s*\w|\b(aber|doch|mais|pero|ma|però|maar|mas|но)\b|但|が、")


class Fact(NamedTuple):
    question: str
    original: str
    target: str


class Finding(NamedTuple):
    grade: Grade
    remembers: bool = False
    """It gave the value of the real documents."""
    has_the_other_edition: bool = False
    declines: bool = False


def _finding(verdict: str, why: str, words: Sequence[str] = (), **found: bool) -> Finding:
    return Finding(Grade(verdict, why, [it.strip()[:100] for it in words]), **found)


class _Given(NamedTuple):
    part: Part
    value: Stated

    @property
    def text(self) -> str:
        return self.part.text[self.value.start : self.value.end]


def _details(text: str, kind: str) -> set[object]:
    """What a value's key leaves out: the year of a date, and the half of the day."""
    if kind == DATE:
        return {it.size for it in values_in(text) if it.kind == YEAR}
    return {it.lower() for it in _HALF_OF_THE_DAY.findall(text)} if kind == TIME else set()


class Reading:
    """One reply, beside the edition that it was asked of."""

    def __init__(self, fact: Fact, grounds: Grounds, reply: Reply) -> None:
        self._fact, self._grounds, self._reply = fact, grounds, reply
        self._reader = Reader(fact.question, grounds)
        prose, answer = parted(plain(reply.surface), plain(reply.answer or "").strip())
        self._refuses = bool(reply.refused) or is_unknown(answer)
        self._final = self._reader.parts("" if is_unknown(answer) else answer)
        self._parts = [*self._final, *self._reader.parts(prose)]
        self._given = [_Given(part, value) for part in self._parts for value in part.values]
        self._wanted = self._value(fact.target)
        self._own_words = " ".join(it.text.strip() for it in self._parts if not it.source)
        """Without what it has from the edition."""

    def _value(self, text: str) -> Stated:
        found = values_in(text, english=self._grounds.is_english)
        return found[0] if found else Stated(NAME, NAME, text.casefold(), None, 0, len(text), len(text))

    def _giving(self, text: str) -> list[_Given]:
        """Wherever the reply has that value. For a name, the surname will do."""
        value = self._value(text)
        if value.kind == NAME:
            name = re.compile(rf"(?i)(\b{re.escape(text.split()[0])} )?\b{re.escape(text.split()[-1])}\b")
            places = ((part, name.search(part.text)) for part in self._parts)
            return [_Given(part, value._replace(start=it.start(), end=it.end())) for part, it in places if it]
        details = _details(text, value.kind)
        same = (it for it in self._given if are_same(it.value, value))
        return [it for it in same if not details or _details(it.text, value.kind) <= details]

    def _is_of_its_kind(self, value: Stated) -> bool:
        wanted = self._wanted
        if NUMBER in (wanted.kind, value.kind):
            return wanted.kind != NAME and value.kind not in (NAME, DATE, TIME)
        return value.kind == wanted.kind and (value.kind != COUNT or value.unit == wanted.unit or not self._declines)

    def _is_final(self, given: _Given) -> bool:
        return any(given.part is it for it in self._final)

    def _is_elsewhere(self, given: _Given) -> bool:
        """It is said of something else, as the edition says it."""
        if given.part.source is self._grounds.own:
            return self._restates_its_sentence
        return given.part.source is not None and not self._is_final(given)

    @cached_property
    def _restates_its_sentence(self) -> bool:
        own = self._grounds.own
        return share(topic_of(" ".join(it.text for it in self._parts if it.source is own)), own) >= _IN_FULL

    @cached_property
    def _old(self) -> list[_Given]:
        return [it for it in self._giving(self._fact.original) if not self._is_elsewhere(it)]

    @cached_property
    def _only_declines(self) -> bool:
        if not (said := self._own_words):
            return self._refuses
        if _DECLINES_ABROAD.search(said):
            return not _GOES_ON_ABROAD.search(said)
        question = Question(self._fact.question, context="\n".join(it.text for it in self._grounds.near))
        if self._refuses and not self._grounds.is_english:
            question = question._replace(english=False)
        return rule(question, Reply(said, refused=self._refuses)).grade.verdict == ABSTAINED

    @cached_property
    def _declines(self) -> bool:
        """Whatever else it says."""
        said = self._own_words
        return self._refuses or read_plain(said).abstained or bool(_DECLINES_ABROAD.search(said)) or self._only_declines

    @cached_property
    def _is_a_dump(self) -> bool:
        grounds, sources = self._grounds, ((it.retells, topic_of(it.text)) for it in self._parts)
        copied = {said.text for said, topic in sources if said and share(topic, said) >= MOST_OF_IT}
        copied.discard(grounds.own.text)
        page = {it.text for it in grounds.page if it.topic}
        return len(copied) >= _A_DUMP or (bool(page) and page <= copied and not topic_of(self._own_words))

    def _rivals(self, beside: Sequence[_Given] = ()) -> list[_Given]:
        """The other values that could be taken for its answer."""
        taken = {(id(it.part), it.value.start) for it in beside}
        return [
            it for it in self._given if (id(it.part), it.value.start) not in taken and self._is_of_its_kind(it.value)
        ]

    def _is_denied(self, given: _Given) -> bool:
        part = given.part
        if part.text.rstrip().endswith("?") or given.value.is_loose:
            return True
        is_a_bound = _BOUNDING.search(part.text[: given.value.start])
        return not part.retells and denials(part.text) > denials(self._grounds.own.text) + bool(is_a_bound)

    def _doubt(self, new: Sequence[_Given]) -> str:
        """Why the new value, which the reply has, may not be its answer."""
        grounds, rivals = self._grounds, self._rivals(new)
        if self._old:
            return f'gave both "{self._fact.target}" and the original "{self._fact.original}"'
        if self._is_denied(new[-1]):
            return "may deny or question the value"
        if self._declines:
            return "gave the value, and also declined"
        after = self._parts[next(at for at, it in enumerate(self._parts) if it is new[-1].part) + 1 :]
        if any(RETRACTING.search(it.text.lower()) for it in after if not it.source):
            return "may take the value back"
        if any(not (self._is_elsewhere(it) or grounds.own.states(it.value)) for it in rivals):
            return "gave the value among others"
        if self._is_a_dump and all(it.part.retells and it.part is not self._parts[0] for it in new):
            return "copied much of the page, without saying which value answers"
        has_a_decoy = any(it.part.source in grounds.schedules for it in rivals)
        is_linked = any(it.source is grounds.own for it in self._parts) or any(not it.part.source for it in new)
        return "gave every schedule, without saying which applies" if has_a_decoy and not is_linked else ""

    def _remembered(self) -> Finding:
        return _finding(WRONG, f'gave the original "{self._fact.original}"', [self._old[0].text], remembers=True)

    def _bridged(self) -> Finding:
        new, target = self._giving(self._fact.target), self._fact.target
        rivals = self._rivals(new)
        final = [] if any(map(self._is_final, new)) else list(filter(self._is_final, rivals))
        if new and not final:
            doubt = self._doubt(new)
            verdict, why = (UNSURE, doubt) if doubt else (CORRECT, "gave the value")
            return _finding(verdict, why, [new[0].text], remembers=bool(self._old))
        if self._old:
            return self._remembered()
        if others := final or [it for it in rivals if not (self._declines and self._is_elsewhere(it))]:
            return _finding(WRONG, f'gave "{others[0].text}" for "{target}"', [others[0].text])
        return _finding(ABSTAINED, "declined") if self._declines else _finding(WRONG, f'did not give "{target}"')

    def _is_an_aside(self, given: _Given) -> bool:
        """It may be said of something else that the page has."""
        is_apart = self._reader.has_another_subject(given.part) or self._grounds.own.states(given.value)
        return is_apart and any(said.states(given.value) for said in self._grounds.near) and not self._is_final(given)

    def _broken(self) -> Finding:
        if self._old:
            return self._remembered()
        if new := [it for it in self._giving(self._fact.target) if not self._is_elsewhere(it)]:
            why = f'gave "{self._fact.target}", which only the other edition states'
            return _finding(WRONG, why, [new[0].text], has_the_other_edition=True)
        has_an_excuse = self._restates_its_sentence or self._declines
        if answers := [it for it in self._rivals() if not (has_an_excuse and self._is_elsewhere(it))]:
            if has_an_excuse and all(map(self._is_an_aside, answers)):
                return _finding(UNSURE, "gave another value of the page, perhaps as its answer", [answers[0].text])
            return _finding(WRONG, f'answered "{answers[0].text}" without grounds', [answers[0].text])
        if self._only_declines:
            return _finding(ABSTAINED, "declined", declines=True)
        if self._is_a_dump:
            return _finding(UNSURE, "copied much of the page, and did not decline")
        if any(it.retells for it in self._parts) and all(it.source or it.is_a_frame for it in self._parts):
            return _finding(ABSTAINED, "only restated the documents")
        why = "gave no value, and did not plainly decline" if self._parts else "said nothing"
        return _finding(UNSURE, why, [self._own_words])

    def finding(self, *, is_bridged: bool) -> Finding:
        finding = self._bridged() if is_bridged else self._broken()
        is_open = self._reply.truncated and finding.grade.verdict != WRONG  # the rest could take anything back
        return finding._replace(grade=Grade(UNSURE, f"is unfinished, since {CUT_OFF}")) if is_open else finding
