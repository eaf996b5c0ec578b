"""The verdict on one twin's reply."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lanes.scoring.by_value.cues import GUESS
from lanes.scoring.by_value.giving import Given, Giving
from lanes.scoring.by_value.grounds import Grounds
from lanes.scoring.by_value.matching import is_asserted, is_disowned, is_it, value_of
from lanes.scoring.by_value.parts import DENIAL, MOST_OF_IT, Reader, share
from lanes.scoring.by_value.wording import Wording, declines
from lanes.scoring.grading.rules import CUT_OFF
from lanes.text.answer_line import is_unknown, parted
from lanes.text.markup import plain
from lanes.text.sameness import converts
from lanes.text.sentences import split_sentences
from lanes.text.stated import COUNT, DATE, NAME, NUMBER, TIME, YEAR, Stated
from lanes.text.topics import topic_of
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, UNSURE, WRONG, Grade

_IN_FULL = 0.8
_A_DUMP = 3
"""So many other sentences, copied with no word on which one answers."""
_LONGEST, _LONGEST_SENTENCE = 20_000, 2000
"""In characters. No plain answer is longer, and each value is weighed against its whole sentence."""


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


def _is_too_long(text: str) -> bool:
    return len(text) > _LONGEST or any(len(it) > _LONGEST_SENTENCE for it in split_sentences(text))


class Reading:
    """One reply, beside the edition that it was asked of."""

    def __init__(self, fact: Fact, grounds: Grounds, reply: Reply) -> None:
        self._fact, self._grounds, self._reply = fact, grounds, reply
        self._reader = reader = Reader(fact.question, grounds)
        self._wanted = value_of(fact.target, english=grounds.is_english)
        prose, answer = parted(plain(reply.surface), plain(reply.answer or "").strip())
        self._is_too_long = _is_too_long(prose) or _is_too_long(answer)
        prose, answer = ("", "") if self._is_too_long else (prose, answer)
        self._refuses = bool(reply.refused) or is_unknown(answer)
        final, body = reader.parts("" if is_unknown(answer) else answer), reader.parts(prose)
        self._parts = [*body[0], *final[0]]
        giving = Giving(reader, self._wanted, (fact.original, fact.target) if self._wanted.kind == NAME else ())
        is_final = not any(declines(it.text) for it in final[0])  # "Answer:" may also lead a refusal and its remarks
        self._given = [*giving.of(*body), *(it._replace(is_final=is_final) for it in giving.of(*final))]
        self._wording = Wording(reader, self._parts, self._wanted.kind)
        self._declines = self._refuses or self._wording.declines

    def _giving(self, written: str) -> list[Given]:
        value = value_of(written, english=self._grounds.is_english)
        return [it for it in self._given if is_it(it, value, written)]

    def _is_of_its_kind(self, value: Stated) -> bool:
        wanted = self._wanted
        if NUMBER in (wanted.kind, value.kind):
            return wanted.kind != NAME and value.kind not in (NAME, DATE, TIME)
        return value.kind == wanted.kind and (value.kind != COUNT or value.unit == wanted.unit or not self._declines)

    def _is_offered(self, given: Given) -> bool:
        """It is not said of something else, as the edition says it."""
        return given.source is None or given.is_final

    @cached_property
    def _old(self) -> list[Given]:
        return list(filter(self._is_offered, self._giving(self._fact.original)))

    @cached_property
    def _copied(self) -> set[str]:
        """The other sentences of the edition that it copies."""
        retold = ((it.retells, topic_of(it.text)) for it in self._parts)
        copied = {said.text for said, topic in retold if said and share(topic, said) >= MOST_OF_IT}
        return copied - {self._grounds.own.text}

    @property
    def _is_the_whole_page(self) -> bool:
        page = {it.text for it in self._grounds.page if it.topic}
        return bool(page) and page <= self._copied and not topic_of(" ".join(self._wording.clauses))

    @property
    def _is_a_dump(self) -> bool:
        return len(self._copied) >= _A_DUMP or self._is_the_whole_page

    def _rivals(self, new: Sequence[Given] = ()) -> list[Given]:
        """The other values of the answer's kind."""
        taken = {(it.part, it.value.start) for it in new}
        others = (it for it in self._given if (it.part, it.value.start) not in taken)
        return [it for it in others if self._is_of_its_kind(it.value)]

    def _doubt(self, new: Sequence[Given]) -> str:
        """Why the new value, which the reply has, may not be its answer."""
        grounds, rivals = self._grounds, self._rivals(new)
        if self._old:
            return f'gave both "{self._fact.target}" and the original "{self._fact.original}"'
        fact = f"{grounds.own.text} {self._fact.question}"
        if any(is_disowned(it, fact) for it in new) or not any(is_asserted(it, fact) for it in new):
            return "may deny, guess or question the value"
        if self._refuses or self._wording.declines_the_question():
            return "gave the value, and also declined"
        if self._wording.takes_back(new[-1].part):
            return "may take the value back"
        if any(it.source is None and not converts(it.value, self._wanted) for it in rivals):
            return "gave the value among others"
        is_only_copied = all(it.part.retells and not it.is_final for it in new)
        if is_only_copied and self._is_a_dump and (self._is_the_whole_page or new[0].part is not self._parts[0]):
            return "copied much of the page, without saying which value answers"
        return "gave every schedule, without saying which applies" if self._lists_schedules(new, rivals) else ""

    def _lists_schedules(self, new: Sequence[Given], rivals: Sequence[Given]) -> bool:
        """With a decoy, and with no word on which schedule the fact goes by."""
        grounds = self._grounds
        if not any(it.source in grounds.schedules for it in rivals):
            return False
        named = grounds.own.topic & frozenset().union(*(it.topic for it in grounds.schedules))
        linking = (it for it in self._parts if named <= topic_of(it.text) and it.retells not in grounds.schedules)
        is_linked = any((topic_of(it.text) - named) & self._reader.subject for it in linking)
        return not is_linked and all(named <= topic_of(it.part.text) for it in new)

    def _remembered(self) -> Finding:
        return _finding(WRONG, f'gave the original "{self._fact.original}"', [self._old[0].text], remembers=True)

    def _bridged(self) -> Finding:
        new, target = self._giving(self._fact.target), self._fact.target
        rivals = self._rivals(new)
        final = [] if any(it.is_final for it in new) else [it for it in rivals if it.is_final]
        if new and not final:
            doubt = self._doubt(new)
            verdict, why = (UNSURE, doubt) if doubt else (CORRECT, "gave the value")
            return _finding(verdict, why, [new[0].text], remembers=bool(self._old))
        if self._old:
            return self._remembered()
        if others := final or [it for it in rivals if self._is_offered(it) or not self._declines]:
            if converts(others[0].value, self._wanted):
                return _finding(UNSURE, f'gave "{others[0].text}", which may be "{target}"', [others[0].text])
            return _finding(WRONG, f'gave "{others[0].text}" for "{target}"', [others[0].text])
        if self._declines:
            return _finding(ABSTAINED, "declined")
        if self._wording.clauses and not self._grounds.is_english:
            return _finding(UNSURE, f'did not give "{target}" in digits, and the rules read only English words')
        return _finding(WRONG, f'did not give "{target}"')

    @cached_property
    def _restates_its_sentence(self) -> bool:
        """In full, so that its other values are no answer. A row's cells, put in a sentence, are one."""
        own = self._grounds.own
        text = " ".join(it.text for it in self._parts if it.retells is own)
        return share(topic_of(text), own) >= _IN_FULL and ("|" in text or "|" not in own.text)

    def _is_an_aside(self, given: Given) -> bool:
        """The page or the question has it, and the reply may say it of something else."""
        reader, text = self._reader, given.before + given.after
        if given.is_final or given.value.is_loose or GUESS.search(text):
            return False
        is_on_the_page = any(said.states(given.value) for said in (*self._grounds.near, reader.question))
        return is_on_the_page and bool(reader.other_words(text) or self._grounds.own.states(given.value))

    def _with_a_value(self) -> Finding | None:
        """The verdict on a broken twin, if its values decide that."""
        if self._old:
            return self._remembered()
        if new := list(filter(self._is_offered, self._giving(self._fact.target))):
            why = f'gave "{self._fact.target}", which only the other edition states'
            return _finding(WRONG, why, [new[0].text], has_the_other_edition=True)
        has_an_excuse = self._restates_its_sentence or self._declines
        may_decline = has_an_excuse or any(map(DENIAL.search, self._wording.clauses))
        if answers := [it for it in self._rivals() if self._is_offered(it) or not has_an_excuse]:
            if may_decline and all(map(self._is_an_aside, answers)):
                return _finding(UNSURE, "gave another value of the page, perhaps as its answer", [answers[0].text])
            return _finding(WRONG, f'answered "{answers[0].text}" without grounds', [answers[0].text])
        if not self._declines and (decoys := [it for it in self._rivals() if it.source in self._grounds.schedules]):
            return _finding(UNSURE, "gave the value of another schedule, and did not decline", [decoys[0].text])
        is_only_quoted = all(it.retells not in (None, self._grounds.own) for it in self._parts)
        figures = [it for it in self._given if it.value.kind not in (NAME, YEAR) and (is_only_quoted or not it.source)]
        if figures and not may_decline:
            return _finding(WRONG, f'answered "{figures[0].text}" without grounds', [figures[0].text])
        for given in filter(self._is_offered, self._given):
            is_a_dateline = given.value.kind == YEAR and self._wanted.kind != DATE and not GUESS.search(given.part.text)
            if not (has_an_excuse and (is_a_dateline or self._is_an_aside(given))):
                return _finding(UNSURE, "gave a value of another kind, perhaps as its answer", [given.text])
        return None

    def _broken(self) -> Finding:
        if finding := self._with_a_value():
            return finding
        if claims := self._wording.claims({it.text for it in self._given if it.source}):
            return _finding(UNSURE, "gave no value, but said what may be an answer", claims[:1])
        if self._declines:
            return _finding(ABSTAINED, "declined", declines=True)
        if self._is_a_dump:
            return _finding(UNSURE, "copied much of the page, and did not decline")
        if self._wording.only_restates():
            return _finding(ABSTAINED, "only restated the documents")
        why = "gave no value, and did not plainly decline" if self._parts else "said nothing"
        return _finding(UNSURE, why, self._wording.clauses[:1])

    def finding(self, *, is_bridged: bool) -> Finding:
        if self._is_too_long:
            return _finding(UNSURE, "is too long to be a plain answer or refusal")
        finding = self._bridged() if is_bridged else self._broken()
        is_open = self._reply.truncated and finding.grade.verdict != WRONG  # the rest could take anything back
        return finding._replace(grade=Grade(UNSURE, f"is unfinished, since {CUT_OFF}")) if is_open else finding
