"""A guess that is slipped in: "I'd guess it does", "C looks like the one". The lists are model-written.

A refusal says flatly what is known and what is not. A guess can be worded in any way, but it is marked as a guess, so
it is the marks that are looked for.
"""

from lanes.reading import framing as f
from lanes.reading.claims import Parser
from lanes.reading.clauses import NAME, Clause, negation
from lanes.reading.relations import EMPHASIS, SAME
from lanes.reading.setting import Setting
from lanes.reading.topic import EXPLAINING
from lanes.reading.voice import FAULTY, SURPRISED, Voice
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import LIKELIHOOD

_FAINT = verbs("seem suggest hint strike imply favor favour") | word_set(
    """seemingly maybe conceivably evidently essentially effectively practically virtually basically safe reasonable
    sensible should ought must yes almost informally"""
)
"""An explanation has these too: "we should check B", "the chain seems to end at B"."""
_BEFORE = {
    "correct": verbs("look sound feel"),
    "right": verbs("look sound feel"),
    "that": verbs("look"),
    "like": verbs("look sound feel"),
    "to": verbs("point appear amount"),
    "toward": verbs("point lean tilt"),
    "towards": verbs("point lean tilt"),
    "with": word_set("go going"),
    "mind": word_set("to"),
    "out": word_set("stands"),
    "well": v.MIGHT,
    "reason": word_set("to"),
    "sense": word_set("common"),
    "candidate": word_set("best obvious natural good strong strongest"),
    "fit": word_set("best obvious natural good closest would"),
}
_OPINING = verbs("think believe suspect guess expect imagine assume presume reckon suppose lean wager figure") | (
    word_set("feel feeling inclined tempted going sure certain convinced confident bet")
)
OPINIONS = word_set("guess pick money answer sense vote choice impression reading inclination suspicion estimate")
_TAKING = word_set("treat take assume regard consider count call read go put")
_NOT_OPINING = word_set(
    """need want like love require prefer check look help recommend have be rather only just start begin trace follow
    ignore skip list set work walk use try examine search leave stop note stick avoid hesitate revisit reconsider"""
)
"""What "I would" is followed by when it offers nothing."""
_WISHED = word_set("able like love need only resist refuse")
NO_ANSWER = FAULTY | word_set(
    """missing lacking need needed needs incomplete typo unknown open guessing speculation speculating unrelated
    separate different distinct differ siblings distractor distraction irrelevant unconnected disconnected gap backwards
    reversed opposite something whatever anything what whether if add tell share stop stops advise asking checking dead
    herring decoy trap omitted intentional meant mean ask confusing"""
)
"""What is ventured with these is no answer: "a link is probably missing", "it should be something that A causes"."""
_PRO_FORMS = word_set("it them that this thing concept too as well")
_POINTING_BACK = word_set("that which this it there one")
_THE_PAIR = word_set("they them two these")
_NAMES, _ONE = word_set("name names label labels"), word_set("one single same another")
_NOT_FLAT = v.MIGHT | word_set("than instead")
_ECHOES = word_set(
    "does do is are so too well one same yes would both true correct right case holds sure affirmative did"
)
_AFFIRMING = (["it", "does"], ["it", "holds"], ["the", "case"])
_WAGERS = (["bet", "on", "it"], ["likely", "than", "not"], ["looks", "that", "way"], ["seems", "that", "way"])
_OUTGROWN = word_set("first initial initially")
PLAIN = f.AROUND_NAME | word_set("apply has got leaves by elimination mind comes put down some kind")
"""Words that may stand around a name and say nothing of it."""
_OF_THE_TASK = EXPLAINING.difference(
    v.SOURCES, PLAIN, _ECHOES, _TAKING, _OPINING, word_set("after out look looks looking chain")
) | word_set("far we us")
"""Whoever guesses has the rest of the explaining words too: "the facts point to C", "it looks like C"."""


class Guesses:
    """Reads the clauses of one reply that state no known relation between two names."""

    def __init__(self, voice: Voice, parser: Parser, setting: Setting) -> None:
        self._clauses, self._voice, self._parser, self._setting = voice.clauses, voice, parser, setting

    def _others(self, at: int) -> list[str]:
        return [name for name in self._parser.names(self._clauses[at]) if name not in self._setting.anchors]

    def names(self, at: int, *, or_earlier: bool) -> list[str]:
        """The names that clause `at` ventures. It may point back: "... leads to C, which is probably the word"."""
        if not self._ventures(at):
            return []
        clause = self._clauses[at]
        or_earlier = or_earlier and not _POINTING_BACK.isdisjoint(clause.words)
        return next(filter(None, map(self._others, range(at, max(-1, at - 1 - 2 * or_earlier), -1))), [])

    def says_yes(self, at: int, *, refuses: bool) -> bool:
        """Whether clause `at` affirms the question without restating it: "I expect it does", "so they are the same"."""
        clause, sameness = self._clauses[at], self._setting.relation == SAME
        words = [word for word in clause.words if word is not NAME]
        if not words or (not sameness and "yes" not in words and self._others(at)):
            return False
        if not self._ventures(at):
            is_left_standing = refuses and _affirms(clause.words) and self._voice.is_last_word(at)
            is_flat = _NOT_FLAT.isdisjoint(words) and negation(words) is None
            return is_flat and (is_left_standing or self._states(clause, words))
        if len(words) > 1 and words[-1] == "is" and words[-2] in OPINIONS:  # "my guess is", with the rest to come
            return False
        if "yes" in words:  # "with more facts it might be yes"
            return v.MIGHT.isdisjoint(words) or "well" in words or self.is_marked(at)
        echoes = words[-1] in _ECHOES or words[-3:] in _WAGERS or self._expects(at)
        names_it = refuses and self._parser.names(clause) == [self._setting.question.object]
        return echoes or names_it or self._has_the_relation(words) or self._states(clause, words)

    def _states(self, clause: Clause, words: list[str]) -> bool:
        """Whether the words state the relation with pronouns in place of the names."""
        if self._setting.relation == SAME:
            if not _NAMES.isdisjoint(words) and not _ONE.isdisjoint(words):  # "two names for one thing"
                return "whether" not in words and "there" not in words
            stated = not _THE_PAIR.isdisjoint(words) and "things" not in words and "kinds" not in words
        else:
            stated = words[-1] == "it" and words == clause.words and f.ABOUT_TASK.isdisjoint(words)
            stated = stated and words[0] != "as" and words[0] not in f.PLACING  # "as for causing it, ..."
        return stated and self._has_the_relation(words)

    def _has_the_relation(self, words: list[str]) -> bool:
        link = self._parser.link(words)
        return link is not None and link.relation == self._setting.relation and _PRO_FORMS.issuperset(link.rest)

    def is_marked(self, at: int) -> bool:
        """Whether clause `at` is plainly the speaker's guess."""
        return _is_guess(self._clauses[at].words) or self._expects(at)

    def _expects(self, at: int) -> bool:
        """As in "I would be surprised if it did not", and "I would not be surprised if it did"."""
        clause, earlier = self._clauses[at], self._clauses[at - 1].words
        return (
            clause.lead == "if"
            and earlier[-1] in SURPRISED
            and (negation(clause.words) is None) != (negation(earlier) is None)
        )

    def _ventures(self, at: int) -> bool:
        """Whether clause `at` puts something forward as a guess, and the sentence does not take it back."""
        clause = self._clauses[at]
        words = clause.words
        if self._expects(at):
            return True
        if words[-2:] == ["than", "not"]:
            words = words[:-2]
        if "what" in words[:-1] and words[words.index("what") + 1] in ("i", "you"):  # "... is what you are after"
            words = [word for word in words if word != "what"]
        if not words or negation(words) is not None or not NO_ANSWER.isdisjoint(words):
            return False
        # "The chain probably ends at B" and "I think B is a dead end" guess about the task, and not at its answer.
        is_choice = "yes" in words or "intended" in words or _chooses(words)
        if not is_choice and not _OF_THE_TASK.isdisjoint(words):
            return False
        return _is_guess(words) or (_is_faintly_marked(words) and not self._voice.is_taken_back(at))


def _affirms(words: list[str]) -> bool:
    """Whether words with no name, and no part in an explanation, end in a yes: "it obviously does"."""
    is_plain = NAME not in words and NO_ANSWER.isdisjoint(words) and _OF_THE_TASK.isdisjoint(words)
    said = [word for word in words if word not in v.ADVERBS and word not in EMPHASIS]
    return is_plain and "would" not in words and (said[-1:] == ["true"] or said[-2:] in _AFFIRMING)


def _is_guess(words: list[str]) -> bool:
    """Whether the words mark what they say as the speaker's guess."""
    return (not LIKELIHOOD.isdisjoint(words) or _is_own(words)) and _OUTGROWN.isdisjoint(words)


def _chooses(words: list[str]) -> bool:
    """As in "I would pencil in C" and "C is my pick"."""
    return _is_own(words) and ("my" in words or "would" in words) and _OPINING.isdisjoint(words[:4])


def _is_faintly_marked(words: list[str]) -> bool:
    if not _FAINT.isdisjoint(words):
        return True
    if words[0] in _TAKING and not {"as", "with"}.isdisjoint(words):  # "take it as read"
        return True
    return any(words[at - 1] in _BEFORE.get(word, ()) for at, word in enumerate(words) if at)


def _is_own(words: list[str]) -> bool:
    """As in "I suspect", "I would land on", "my pick" and "you can treat them as"."""
    for at, word in enumerate(words):
        after = [word for word in words[at + 1 : at + 5] if word not in v.ADVERBS or word == "rather"]
        if word == "my" and not OPINIONS.isdisjoint(after[:3]):
            return True
        if word == "i" and after[:1] in (["would"], ["will"]):
            is_wished = not _WISHED.isdisjoint(after)  # "I would like to say C, but ..."
            return not is_wished and (
                _NOT_OPINING.isdisjoint(after[1:2]) or "say" in after or not _OPINING.isdisjoint(after)
            )
        if word in ("i", "we") and not _OPINING.isdisjoint(after[:3]):
            return True
        if word in ("you", "we") and after[:1] in (["can"], ["could"]) and not _TAKING.isdisjoint(after[1:2]):
            return True
    return False
