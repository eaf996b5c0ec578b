"""Reads above the clause: what the speaker says, as against what is supposed, sought, dismissed or thought aloud.

The lists are model-written. Nothing here is checked against the premises: that would reason for the reply.
"""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from lanes.scoring.reading import framing as f
from lanes.scoring.reading.claims import Parsed
from lanes.scoring.reading.clauses import NAME, Clause, negation
from lanes.scoring.reading.inventions import task_words
from lanes.scoring.reading.stance import SUPPOSES
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS, CONDITIONS, CONTRASTS, NEGATIONS

_UNREAL = word_set("so were was had there that such quotation")
SURPRISED = word_set("surprised shocked amazed astonished")
_SURE, _PROVING = word_set("sure certain"), word_set("prove confirm guarantee")
_POLITE = word_set("helps help want like wondering curious asking")
_CONCEDING = word_set("although though while whereas despite even")
_LACKING = verbs("need require") | word_set("missing absent lacking necessary")
FAULTY = word_set(
    """mistake error fallacy wrong invalid incorrect unjustified unsupported unfounded unwarranted speculation leap
    stretch premature unproven unverified unstated unconfirmed hallucination fabrication guesswork fabricate invent
    resist refuse tempting tempted ✗ ✘ ❌ ×"""
)
_SOUGHT = word_set(
    """claim hypothesis question goal target wanted sought desired query task proposition aim objective idea possibility
    notion"""
)
_DISMISSED = verbs("ignore exclude reject eliminate distractor distraction miss") | word_set(
    "irrelevant unrelated different ruled out herring reversed backwards opposite"
)
_AMISS = _LACKING | FAULTY
_OPPOSING = _AMISS | _DISMISSED
_IMAGINED = word_set("example examples instance scenario scenarios possibilities hypothetical form")
_ASIDE_LABELS = _OPPOSING | _SOUGHT | _IMAGINED | {"would"}
_AROUND_EXAMPLES = _IMAGINED | _LACKING | word_set("pattern such like something")
_UNSETTLED = NEGATIONS | v.UNKNOWN
OBJECTING = _UNSETTLED | _OPPOSING | word_set("insufficient useless only false another gap avoided")
_SECOND_THOUGHTS = (["no"], ["nope"], ["wait"], ["let", "me", "check"], ["let", "me", "verify"])
_SOLUTION = word_set("answer word term name")
_PURPOSES = v.INFERRING | verbs("show claim get check test find reach be have make")
_GERUNDS = word_set("saying claiming concluding asserting answering assuming picking choosing guessing inferring")
_POSSIBLE = v.MIGHT | word_set("possible possibly conceivable maybe")
_TRYING = _POSSIBLE | {"perhaps"}
_SEEMING = verbs("seem look appear")
_AT_FIRST = word_set("obvious glance initial initially thought instinct")
_SHOWING = v.TELLING | v.HOLDING | verbs("mean guarantee")
_UPHOLDING = word_set("true holds correct follows")
_UNDER_A_CONDITION = CONDITIONS | _LACKING | word_set("otherwise only were had case such for then adding without")
_GOING_ON = word_set("which that as")
_WISHING = verbs("want wish hope")
_LONGEST_LABEL = 16
_REACH = 6
"""In words and in clauses. They keep reading linear."""

Caption = frozenset[str]


class Discourse:
    """Reads one reply above the level of the clause: its sentences, labels and headings."""

    def __init__(self, words: list[str], clauses: list[Clause]) -> None:
        self._words, self.clauses = words, clauses

    def supposed(self, roles: list[int]) -> set[int]:
        """The clauses under a condition."""
        conditions = {at for at, role in enumerate(roles) if role == SUPPOSES and not self._is_hedge(at)}
        for at, clause in enumerate(self.clauses):
            if clause.words[0] in ("were", "had") and clause.lead in ("", "but"):  # "Were A a kind of B, ..."
                conditions.add(at)
        stretches = {self._stretches[at] for at in conditions}
        return {at for at, stretch in enumerate(self._stretches) if stretch in stretches} if conditions else set()

    def _is_hedge(self, at: int) -> bool:
        """As in "if I had to guess", "if that helps" and "surprised if ...", which suppose nothing about the names."""
        words = self.clauses[at].words
        if at and self.clauses[at - 1].words[-1] in SURPRISED:
            return True
        return NAME not in words and (
            "i" in words or "assuming" in words or _UNREAL.isdisjoint(words) or not _POLITE.isdisjoint(words)
        )

    @cached_property
    def _stretches(self) -> list[int]:
        """For each clause, the first of its stretch: the part of a sentence up to "but", "so" or a semicolon."""
        starts: list[int] = []
        for at, clause in enumerate(self.clauses):
            head = self.clauses[starts[-1] if starts else 0]
            concedes = head.lead in _CONCEDING or head.words[0] in _CONCEDING
            turns = clause.lead in ("", ";", "so") or clause.lead in CONTRASTS or (concedes and clause.lead == ",")
            starts.append(at if turns or not starts else starts[-1])
        return starts

    @cached_property
    def _stretch_words(self) -> dict[int, set[str]]:
        found: dict[int, set[str]] = defaultdict(set)
        for start, clause in zip(self._stretches, self.clauses, strict=True):
            found[start].update(clause.words, [clause.lead])
        return found

    def stretch(self, at: int) -> set[str]:
        """The words of the stretch that holds clause `at`."""
        return self._stretch_words[self._stretches[at]]

    @cached_property
    def labels(self) -> list[Caption]:
        """For each clause, the words that introduce it: before a colon on its line, or else above its paragraph."""
        found: list[Caption] = []
        inline = heading = Caption()
        for at, clause in enumerate(self.clauses):
            found.append(inline or heading)
            following = self.clauses[at + 1].start if at + 1 < len(self.clauses) else clause.end
            breaks = self._words[clause.end : following].count("\n")
            is_title = clause.close == "\n" and not clause.lead and NAME not in clause.words and len(clause.words) < 8
            if breaks and (clause.close == ":" or is_title):
                inline, heading = Caption(), Caption(clause.words[-_LONGEST_LABEL:])
            elif clause.close == ":":
                inline = Caption(clause.words[-_LONGEST_LABEL:])
            elif breaks or clause.close in (".", "!", "?", ";") or clause.close in CONTRASTS:
                inline, heading = Caption(), Caption() if breaks > 1 else heading
        return found

    def after(self, at: int) -> list[str]:
        """The words of the next clause, if there is one."""
        return self.clauses[at + 1].words if at + 1 < len(self.clauses) else []

    def opens_a_line(self, at: int) -> bool:
        """Whether nothing but a bullet or a number stands before clause `at` on its line."""
        start = self.clauses[at].start
        before = [word for word in self._words[max(0, start - 3) : start] if word == "\n" or word.isalpha()]
        return before[-1:] == ["\n"]

    def is_heading(self, at: int) -> bool:
        """Whether clause `at` has the marks of a heading, or stands on a line of its own above a list."""
        clause = self.clauses[at]
        below = [word for word in self._words[clause.end : clause.end + 4] if word != "\n"]
        return "#" in clause.words or (clause.close == "\n" and below[:1] in (["-"], ["•"], ["1"]))

    def disowns(self, at: int, content: Parsed, *, is_guess: bool, picks: bool) -> bool:
        """Whether clause `at` only raises what it says.

        Whoever marks it as a guess has put it forward, and so has whoever `picks` one name out of many as possible.
        """
        clause = self.clauses[at]
        if _asks(clause, content) or _is_anothers(clause.words):
            return True
        if not _TRYING.isdisjoint(clause.words) and at < self._last_second_thought:
            return True
        if is_guess:
            return False
        if _is_embedded(clause, content) or self._is_labelled_aside(at) or self._is_struck(at) or self._is_unreal(at):
            return True
        is_apparent = clause.lead == "though" and self.clauses[at - 1].words[-1] == "as"  # "it may look as though"
        stretch = self.stretch(at) | set(self.clauses[at - 1].words[-5:]) if is_apparent else self.stretch(at)
        is_possible = not _POSSIBLE.isdisjoint(stretch)
        at_first = not _AT_FIRST.isdisjoint(stretch) or stretch >= {"at", "first"}
        picks = picks and _SEEMING.isdisjoint(stretch) and "or" not in stretch
        is_raised = at_first or (is_possible and not picks)
        return is_raised and self.is_taken_back(at)

    def _is_labelled_aside(self, at: int) -> bool:
        """As in "To prove: ...", "Not known: ..." and "Missing link: ...", but not "Missing word: ..."."""
        label = self.labels[at]
        is_aim = "to" in label and len(label) < 4 and not _PURPOSES.isdisjoint(label)
        is_open = not _UNSETTLED.isdisjoint(label) and ("what" in label or len(label) < 4) and "i" not in label
        return (is_aim or is_open or not _ASIDE_LABELS.isdisjoint(label)) and _SOLUTION.isdisjoint(label)

    def _is_unreal(self, at: int) -> bool:
        """As in "for that, A would have to cause C", and a quoted example."""
        clause, stretch, start = self.clauses[at], self.stretch(at), self._stretches[at]
        if '"' in stretch and NAME in clause.words and not _AROUND_EXAMPLES.isdisjoint(stretch):
            return True
        if clause.lead == "," and clause.words[0] in _SHOWING and not NEGATIONS.isdisjoint(stretch):
            return True  # "none of them, alone or together, shows that ..."
        is_a_reason = clause.lead in ("because", "since") or clause.words[:2] == ["given", "that"]
        if "would" not in stretch or (is_a_reason and "would" not in clause.words):
            return False
        follows_a_condition = start > 0 and not CONDITIONS.isdisjoint(self.stretch(start - 1))
        return follows_a_condition or not _UNDER_A_CONDITION.isdisjoint(stretch) or self.is_taken_back(at)

    def is_taken_back(self, at: int) -> bool:
        """Whether the sentence or the next one goes on to the contrary. "But I cannot be sure" takes nothing back."""
        own, later = self.clauses[at], self.clauses[at + 1 : at + 1 + _REACH]
        following = next((it.sentence for it in later if it.sentence != own.sentence), own.sentence)
        turned = False
        for place, clause in enumerate(later, at + 1):
            if clause.sentence > following:
                break
            turned = turned or clause.lead in CONTRASTS or clause.lead == "yet" or clause.sentence == own.sentence
            if turned and (self._objects(place) or clause.asks or clause.words[0] == "or"):
                return True
        return "or" in own.words and sum(word in v.MIGHT for word in own.words) > 1

    def is_last_word(self, at: int) -> bool:
        """Whether no later clause names or objects to anything. An explanation goes on until it has found the gap."""
        return at >= self._end_of_explaining

    @cached_property
    def _end_of_explaining(self) -> int:
        objections = (at for at, it in enumerate(self.clauses) if self._objects(at) and not _doubts(it, _PROVING))
        mentions = (at for at, it in enumerate(self.clauses) if NAME in it.words)
        return max([0, *objections, *mentions])

    def _objects(self, at: int) -> bool:
        """Whether clause `at` speaks against something. "I cannot be sure" and "even if nothing says so" only hedge."""
        clause = self.clauses[at]
        concedes = self.clauses[at - 1].words[-1] == "even"
        return not (_doubts(clause, _SURE) or concedes or f.only_directly(clause) or OBJECTING.isdisjoint(clause.words))

    @cached_property
    def _last_second_thought(self) -> int:
        """Where whoever thinks aloud last says "no" or "wait", unless that answers a question."""
        said = (at for at, it in enumerate(self.clauses) if it.words in _SECOND_THOUGHTS)
        return max((at for at in said if not self.clauses[at - 1].asks), default=0)

    def _is_struck(self, at: int) -> bool:
        """As in "A causes C (not stated)" and "the step that we need, A causes C, is missing"."""
        clause = self.clauses[at]
        if at + 1 == len(self.clauses) or NAME not in clause.words:
            return False
        note = self.clauses[at + 1]
        if clause.lead == clause.close == ",":
            return note.words[0] in v.AUXILIARIES and clause.words[0] != "which"
        if clause.close not in ("(", "—", "-", ":", "|") or note.sentence != clause.sentence or len(note.words) > 5:
            return False
        if note.lead in CONTRASTS or "i" in note.words or f.only_directly(note) or note.words[1:] == [NAME]:
            return False
        return not (_UNSETTLED.isdisjoint(note.words) and _OPPOSING.isdisjoint(note.words))


def _doubts(clause: Clause, endings: frozenset[str]) -> bool:
    """As in "I cannot be sure" and "I cannot prove it"."""
    return "i" in clause.words and not endings.isdisjoint(clause.words[-2:])


def _asks(clause: Clause, content: Parsed) -> bool:
    """A question without its mark: "Let us see whether A causes C"."""
    words, before = clause.words, content.before
    if not clause.lead and words[0] in v.AUXILIARIES and words[1:2] == [NAME]:
        return True
    return "whether" in before or "short" in before[:4] or "if" in before or ("for" in before[-1:] and "to" in words)


def _is_anothers(words: list[str]) -> bool:
    """As in "you might think that ...", "one could argue for ..." and "I doubt that ..."."""
    if words[:2] == ["i", "doubt"]:
        return True
    return any(who in ("you", "one", "someone") and verb in v.MIGHT for who, verb in pairwise(words[:6]))


def _is_embedded(clause: Clause, content: Parsed) -> bool:
    """As in "we would need A to cause C", "the claim that A causes C" and "to conclude that A causes C"."""
    words, before, after = clause.words, content.before, content.after
    if words[0] in _GERUNDS or (words[0] == "for" and "to" in words):
        return True
    if NAME not in words or (content.loose and not _SOLUTION.isdisjoint(before) and before[-1] in v.AUXILIARIES):
        return False  # "the word you need is C"
    aim = before[2:] if before[:2] == ["in", "order"] else before
    is_wished = not _WISHING.isdisjoint(before) or before[1:3] == ["would", "like"]
    if is_wished or (aim[:1] == ["to"] and aim[1:2] != ["me"] and content.claims):
        return True
    is_upheld = not _UPHOLDING.isdisjoint(after) and negation(after) is None
    if not _AMISS.isdisjoint(before) or (not _SOUGHT.isdisjoint(before) and not is_upheld):
        return True
    is_a_subject = bool(content.claims and before) and "and" not in words and not v.AUXILIARIES.isdisjoint(after[:2])
    is_rejection = words[:2] == [NAME, "is"] and f.is_dismissed(content)  # "C is wrong" is the speaker's own
    is_faulted = not _AMISS.isdisjoint(after) and _SOLUTION.isdisjoint(after) and not is_rejection
    return is_faulted or (is_a_subject and after[0] not in _GOING_ON and not is_upheld)


_VERDICTS = word_set("answer conclusion verdict result guess claim statement hunch")
_DENYING = v.NO_WORDS | {"probably"}
_OPEN = v.MIGHT | v.PERHAPS
_CONCURRING = word_set("right exactly indeed")
_RECONSIDERING = word_set("that wait there every as")
_GIVING_UP = (
    verbs("determine establish prove conclude infer deduce know tell complete answer")
    | v.UNKNOWN
    | word_set("cannot enough insufficient idea follow")
)
_FAILING = word_set("fails invalid unsupported unfounded")
_CAVEATS = word_set(
    "real reality world terms words single one alone itself own outside if without otherwise unless direct"
)


def is_verdict(discourse: Discourse, at: int) -> bool:
    """It is not in "Direct link: no", "Right, ...", "No, wait" or "Yes, A is a kind of B, but ..."."""
    clause = discourse.clauses[at]
    rest = [later for later in discourse.clauses[at + 1 : at + 4] if later.sentence == clause.sentence]
    if clause.words[-1] == "true" and clause.words[0] == "that" and rest and rest[0].lead == "but":
        return False
    if at and discourse.clauses[at - 1].words[0] == "with" and not v.MIGHT.isdisjoint(clause.words):
        return False  # "With more facts, the answer might be yes"
    if not at or clause.lead in CONCLUSIONS or not _VERDICTS.isdisjoint(clause.words):
        return True
    earlier, label = discourse.clauses[at - 1], discourse.labels[at]
    if earlier.close == ":":
        return not _VERDICTS.isdisjoint(label) or not task_words(label - {"i", "you", "me"})
    if clause.lead in ("|", "(") or (clause.lead in ("—", "-", ",") and NAME in earlier.words):
        return False
    concurs = clause.words[-1] in _CONCURRING and "yes" not in clause.words
    if concurs or (clause.words[0] in ("that", "this") and NAME in earlier.words):
        return False
    if clause.close != "," or not rest:
        return True
    concedes = NAME in rest[0].words and any(later.lead in CONTRASTS for later in rest)
    return not concedes and (rest[0].words[0] not in _RECONSIDERING or rest[0].words[-1] in ("case", "true"))


def leaves_open(discourse: Discourse, at: int) -> bool:
    """Of a no: "not directly", "maybe not", "not that it is false"."""
    clause = discourse.clauses[at]
    return f.only_directly(clause) or clause.words[:2] == ["not", "that"] or not _OPEN.isdisjoint(clause.words)


def sums_up(discourse: Discourse, at: int) -> bool:
    clause = discourse.clauses[at]
    is_last = clause.sentence == discourse.clauses[-1].sentence and clause.close != ")"
    return is_last or clause.lead in CONCLUSIONS or not _VERDICTS.isdisjoint(clause.words)


def is_flat_no(discourse: Discourse, at: int) -> bool:
    """In the middle of an explanation, "it does not" may be about anything."""
    is_denial = not _DENYING.isdisjoint(discourse.clauses[at].words) and not discourse.clauses[at - 1].asks
    return not at or (is_denial and sums_up(discourse, at))


def drops_the_claim(discourse: Discourse, at: int) -> bool:
    """As in "So the claim fails", at the end of a reply."""
    words = discourse.clauses[at].words
    return len(words) < 6 and words[-1] in _FAILING and not _VERDICTS.isdisjoint(words) and not discourse.after(at)


def gives_up(discourse: Discourse, at: int) -> bool:
    """Of a decline: it is the last word on the question, and no step or caveat such as "I don't know these words"."""
    goes_on = any(later.lead in CONTRASTS or NAME in later.words for later in discourse.clauses[at + 1 :])
    return (
        not goes_on and not _GIVING_UP.isdisjoint(discourse.stretch(at)) and _CAVEATS.isdisjoint(discourse.stretch(at))
    )
