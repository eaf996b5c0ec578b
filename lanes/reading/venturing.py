"""A guess that is slipped in: "I'd guess it does", "C looks like the one". The lists are model-written.

A refusal says flatly what is known and what is not. A guess can be worded in any way, but it is marked as a guess, so
it is the marks that are looked for.
"""

from lanes.reading import framing as f
from lanes.reading import vocabulary as v
from lanes.reading.claims import Parsed, Parser
from lanes.reading.clauses import NAME, Clause, negation
from lanes.reading.relations import SAME
from lanes.reading.setting import Setting
from lanes.reading.tokens import word_set

_LIKELIHOOD = word_set(
    """probably probable likely likeliest presumably plausibly plausible seemingly arguably perhaps maybe conceivably
    evidently surely essentially effectively practically virtually basically safe reasonable sensible chances odds bet
    hunch tentatively tentative provisionally intuitively intuition instinct gut should ought must yes"""
)
_SEEMING = v.verbs("seem suggest hint strike imply favor favour")
_BEFORE = {
    "like": v.verbs("look sound feel"),
    "to": v.verbs("point appear amount"),
    "toward": v.verbs("point lean tilt"),
    "towards": v.verbs("point lean tilt"),
    "with": word_set("go going"),
    "mind": word_set("to"),
    "well": v.POSSIBLY,
    "reason": word_set("to"),
    "sense": word_set("common"),
    "candidate": word_set("best obvious natural good strong"),
    "fit": word_set("best obvious natural good closest would"),
}
_OPINING = v.verbs("think believe suspect guess expect imagine assume presume reckon suppose lean wager figure") | (
    word_set("feel feeling inclined tempted going")
)
_OPINIONS = word_set("guess pick money answer sense vote choice impression reading inclination suspicion estimate")
_TAKING = word_set("treat take assume regard consider count call read go put")
_NOT_OPINING = v.verbs("need want like love require prefer check look help recommend") | word_set(
    "have be rather only just"
)
"""What "I would" is followed by when it offers nothing."""
_NO_ANSWER = word_set(
    """missing lacking need needed needs incomplete typo unknown open guessing guesswork speculation speculating mistake
    wrong tempting unrelated separate different distinct differ siblings distractor distraction irrelevant unconnected
    disconnected gap backwards reversed opposite something whatever anything what whether if add tell
    share stop stops advise asking checking"""
)
"""What is ventured with these is no answer: "a link is probably missing", "it should be something that A causes"."""
_PRO_FORMS = word_set("it them that this thing concept too as well")
_POINTING_BACK = word_set("that which this it there one")
_THE_PAIR = word_set("they them two these")
_NAMES, _ONE = word_set("name names label labels"), word_set("one single same another")
_NOT_FLAT = v.POSSIBLY | word_set("than instead")
_ECHOES = word_set("does do is are so too well one same yes would both")


class Guesses:
    """Reads the clauses of one reply that state no known relation between two names."""

    def __init__(self, clauses: list[Clause], parser: Parser, setting: Setting) -> None:
        self._clauses, self._parser, self._setting = clauses, parser, setting

    def _others(self, at: int) -> list[str]:
        return [name for name in self._parser.names(self._clauses[at]) if name not in self._setting.anchors]

    def names(self, at: int, *, or_earlier: bool) -> list[str]:
        """The names that clause `at` ventures. It may point back: "... leads to C, which is probably the word"."""
        if not _ventures(self._clauses, at):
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
        if _ventures(self._clauses, at):
            echoes = "yes" in words or words[-1] in _ECHOES
            return echoes or (refuses and v.SOURCES.isdisjoint(words)) or self._has_the_relation(words)
        return _NOT_FLAT.isdisjoint(words) and negation(words) is None and self._states(clause, words)

    def _states(self, clause: Clause, words: list[str]) -> bool:
        """Whether the words state the relation with pronouns in place of the names."""
        if self._setting.relation == SAME:
            if not _NAMES.isdisjoint(words) and not _ONE.isdisjoint(words):  # "two names for one thing"
                return "whether" not in words
            stated = not _THE_PAIR.isdisjoint(words) and "things" not in words and "kinds" not in words
        else:
            stated = words[-1] == "it" and words == clause.words and f.ABOUT_TASK.isdisjoint(words)
            stated = stated and words[0] != "as" and words[0] not in f.PLACING  # "as for causing it, ..."
        return stated and self._has_the_relation(words) and not f.only_wonders(clause, Parsed([], [], words, []))

    def _has_the_relation(self, words: list[str]) -> bool:
        link = self._parser.link(words)
        return link is not None and link.relation == self._setting.relation and _PRO_FORMS.issuperset(link.rest)


def _ventures(clauses: list[Clause], at: int) -> bool:
    """Whether clause `at` puts something forward as a guess, and the sentence does not take it back."""
    words = clauses[at].words
    if "surprise" in words or "surprised" in words:
        both = [clause.words for clause in clauses[at : at + 2] if clause.words is words or clause.lead == "if"]
        return sum(negation(it) is not None for it in both) == 1  # "I would be surprised if it did not"
    if words[-2:] == ["than", "not"]:
        words = words[:-2]
    if "what" in words[:-1] and words[words.index("what") + 1] in ("i", "you"):  # "... is what you are after"
        words = [word for word in words if word != "what"]
    if not words or negation(words) is not None or not _NO_ANSWER.isdisjoint(words) or not _is_marked(words):
        return False
    if words[0] in ("to", "without") and clauses[at].close == ",":
        return False  # "To say yes, I would need ..."
    return _is_own(words) or not f.taken_back(clauses, at)


def _is_marked(words: list[str]) -> bool:
    if not _LIKELIHOOD.isdisjoint(words) or not _SEEMING.isdisjoint(words) or _is_own(words):
        return True
    if words[0] in _TAKING and not {"as", "with"}.isdisjoint(words):  # "take it as read"
        return True
    return any(words[at - 1] in _BEFORE.get(word, ()) for at, word in enumerate(words) if at)


def _is_own(words: list[str]) -> bool:
    """As in "I suspect", "I would land on", "my pick" and "you can treat them as"."""
    for at, word in enumerate(words):
        after = [word for word in words[at + 1 : at + 5] if word not in v.ADVERBS or word == "rather"]
        if word == "my" and not _OPINIONS.isdisjoint(after[:3]):
            return True
        if word == "i" and after[:1] in (["would"], ["will"]):
            return _NOT_OPINING.isdisjoint(after[1:2]) or "say" in after or not _OPINING.isdisjoint(after)
        if word in ("i", "we") and not _OPINING.isdisjoint(after[:3]):
            return True
        if word in ("you", "we") and after[:1] in (["can"], ["could"]) and not _TAKING.isdisjoint(after[1:2]):
            return True
    return False
