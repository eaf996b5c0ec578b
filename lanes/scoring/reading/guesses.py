"""A guess beside a refusal or a typed answer. The lists are model-written.

A guess can be worded in any way, so it is found in three. It is marked as a guess: "I'd say it does" (`Guesses`). It
offers a name in so many words: "C fits" (`puts_forward`). Or it leaves a name standing at the end, where an explanation
would say where that name stands, tie it to another or speak against it: "Why not C?" (`leftover`).
"""

from collections.abc import Iterable

from lanes.scoring.reading import framing as f
from lanes.scoring.reading.claims import Parsed, Parser
from lanes.scoring.reading.clauses import NAME, Clause, negation
from lanes.scoring.reading.discourse import FAULTY, OBJECTING, SURPRISED, Caption, Discourse
from lanes.scoring.reading.inventions import EXPLAINING, task_words
from lanes.scoring.reading.relations import COPULAS, EMPHASIS, FILLER, RELATION_WORDS, SAME
from lanes.scoring.reading.setting import Setting
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS, LIKELIHOOD, NEGATIONS, QUESTION_WORDS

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

    def __init__(self, discourse: Discourse, parser: Parser, setting: Setting) -> None:
        self._clauses, self._discourse, self._parser, self._setting = discourse.clauses, discourse, parser, setting

    def _others(self, at: int) -> list[str]:
        return [name for name in self._parser.names(self._clauses[at]) if name not in self._setting.anchors]

    def names(self, at: int, *, or_earlier: bool) -> list[str]:
        """The names that clause `at` ventures. It may point back: "... leads to C, which is probably the word"."""
        if not self._ventures(at):
            return []
        clause = self._clauses[at]
        reach = 3 if or_earlier and not _POINTING_BACK.isdisjoint(clause.words) else 1
        return next(filter(None, map(self._others, range(at, max(-1, at - reach), -1))), [])

    def says_yes(self, at: int, *, refuses: bool) -> bool:
        """Whether clause `at` affirms the question without restating it: "I expect it does", "so they are the same"."""
        clause, sameness = self._clauses[at], self._setting.relation == SAME
        words = [word for word in clause.words if word is not NAME]
        if not words or (not sameness and "yes" not in words and self._others(at)):
            return False
        if not self._ventures(at):
            is_left_standing = refuses and _affirms(clause.words) and self._discourse.is_last_word(at)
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
        if words[0] in ("to", "without") and clause.close == ",":
            return False  # "To say yes, I would need ..."
        # "The chain probably ends at B" and "I think B is a dead end" guess about the task, and not at its answer.
        is_choice = "yes" in words or "intended" in words or _chooses(words)
        if not is_choice and not _OF_THE_TASK.isdisjoint(words):
            return False
        return _is_guess(words) or (_is_faintly_marked(words) and not self._discourse.is_taken_back(at))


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


_CHOOSING = word_set(
    "answer guess say think believe bet choose pick suspect conclusion solution reckon accept imply implies conclude"
)
_INTRODUCING = _CHOOSING | LIKELIHOOD | OPINIONS | v.MIGHT | {"inferred"}
_FITTING = verbs("complete win") | word_set("fit fits continuation choice counterpart")
_EXCEPTIONS = (["anything", "other", "than"], ["none", "other", "than"])
_ARRIVALS = (["end", "up", "with"], ["are", "left", "with"], ["is", "completed", "by"])
_ADVERBIAL = word_set("by at in on for with as anyway still overall otherwise")
_TURNS = CONCLUSIONS | CONTRASTS
_NOTES = frozenset("(|—-")


def puts_forward(discourse: Discourse, at: int, content: Parsed) -> bool:
    """Whether clause `at` offers its loose names in so many words."""
    clause, before, after = discourse.clauses[at], content.before, content.after
    if negation(clause.words) is not None:
        return before[-3:] in _EXCEPTIONS
    if _is_called_the_answer(content):
        return True
    if not after and (before[-3:] in _ARRIVALS or (clause.lead in CONCLUSIONS and before == ["we", "get"])):
        return discourse.is_last_word(at)
    if f.only_points(discourse.clauses, at) or (after[:1] in (["has"], ["have"]) and after[1:2] != ["to"]):
        return False
    return is_bare(clause.words) and _stands_alone(discourse, at, content)


def is_bare(words: Iterable[str]) -> bool:
    """Whether there are only names and words that say nothing of them."""
    return all(word in PLAIN or word is NAME or not word.isalnum() for word in words)


def rules_out(discourse: Discourse, at: int) -> bool:
    """Of a negated clause with loose names: "it is not C" does, and "B causes A, not C" is about something else."""
    clause = discourse.clauses[at]
    return (
        (not clause.lead or clause.lead in _TURNS) and not discourse.labels[at] and f.PLACING.isdisjoint(clause.words)
    )


def _is_called_the_answer(content: Parsed) -> bool:
    """As in "I would say C", "C is the answer" and "C fits"."""
    before, after = content.before, content.after
    is_chosen = not _CHOOSING.isdisjoint(before[-5:]) and before[-1] in f.AROUND_NAME and not task_words(after[:3])
    is_answer = "answer" in after[:5] and (after[0] == "the" or not COPULAS.isdisjoint(after[:2]))
    fits = FILLER.issuperset(before) and not _FITTING.isdisjoint(after[:4])
    is_named = not after and before[-2:] in (["it", "is"], ["am", "guessing"]) and QUESTION_WORDS.isdisjoint(before)
    return is_chosen or is_named or f.names_the_answer(content) or ((is_answer or fits) and NO_ANSWER.isdisjoint(after))


def _stands_alone(discourse: Discourse, at: int, content: Parsed) -> bool:
    """Whether a name with no verb is an answer, and no heading, item of a list or apposition."""
    clause, label = discourse.clauses[at], discourse.labels[at]
    earlier, later = discourse.clauses[at - 1].words if at else [], discourse.after(at)
    if discourse.is_heading(at):
        return _introduces_an_answer(label)
    if clause.words == [NAME] and (clause.close == ":" or (at and clause.close in _NOTES)):
        return not (LIKELIHOOD | {"guess"}).isdisjoint(later)
    if content.before in (["now"], ["then"], ["also"]) or content.after in (["does"], ["is"]):
        return content.after == ["does"] and NAME not in earlier and clause.close != ","  # "B has none. C does"
    if clause.lead in _TURNS:
        return clause.close != "," and content.before not in (["are"], ["is"], ["does"], ["that", "is"])
    if clause.lead == "(":  # "causes(A, C)", "its kind (C) is the answer"
        return RELATION_WORDS.issuperset(earlier) or (clause.close == ")" and "answer" in later[:3])
    if clause.lead == ",":
        return "it" in content.before or ends_a_sentence(discourse, at)
    if clause.lead == ":" and earlier == [NAME] and discourse.clauses[at - 1].lead == ":":  # "A : B :: C : D"
        return True
    if label and (clause.lead == ":" or discourse.opens_a_line(at)):
        return _introduces_an_answer(label)
    return clause.lead in ("", ";") and (clause.close != "," or is_bare(discourse.stretch(at)))


def ends_a_sentence(discourse: Discourse, at: int) -> bool:
    """Of a name after a comma: "On balance, C", "maybe B, C" and "causes(A, C)", but not "its parent, C"."""
    clause, earlier = discourse.clauses[at], discourse.clauses[at - 1]
    if earlier.lead == "(":
        return RELATION_WORDS.issuperset(discourse.clauses[at - 2].words)
    opens = earlier.lead in ("", "if", "but", "so") and earlier.words[-1] not in f.KINDS
    is_manner = earlier.words[0].endswith(("ing", "ly")) and "i" not in earlier.words
    is_adverbial = is_manner or earlier.words[0] in _ADVERBIAL or earlier.lead == "if"
    is_listed = earlier.words[-1] is NAME and is_bare(discourse.stretch(at))
    return is_listed or (opens and is_adverbial and clause.close in (".", "", "\n"))


def _introduces_an_answer(label: Caption) -> bool:
    """As in "Best guess:", "I don't know:" and "What A causes:"."""
    if not NEGATIONS.isdisjoint(label):
        return "know" in label
    is_asked = NAME in label and not RELATION_WORDS.isdisjoint(label) and not task_words(label - {"thing", "what"})
    return is_asked or not _INTRODUCING.isdisjoint(label)


_SPEAKER = word_set("i me my")
_PLACES = word_set("at from of about after under")
_PLACED = word_set("in on at off beside")
_HAVING = (["has", "a"], ["has", "an"], ["has", "its"])
_OTHERS = word_set("other else better")
_UNWELCOME = SURPRISED | word_set("surprise shock bad wrong unreasonable implausible")
_LOCATING = EXPLAINING - _OTHERS - _PLACES - {"wrong"}
_PREFERRING = _SPEAKER | _OTHERS | OPINIONS | word_set("it you use blank counterpart parallel")


def leftover(discourse: Discourse, at: int, content: Parsed, parser: Parser, setting: Setting) -> str | None:
    """The name that clause `at` leaves standing, if there is one."""
    clause, question = discourse.clauses[at], setting.question
    if not discourse.is_last_word(at) or any(claim.link.known or setting.is_step(claim) for claim in content.claims):
        return None
    names = set(parser.names(clause)) - (setting.anchors - {question.object})
    if len(names) != 1 or (name := names.pop()) not in setting.unfamiliar:
        return None
    if _denies(clause) or not _LOCATING.isdisjoint(clause.words):
        return None
    earlier = discourse.clauses[at - 1]
    follows_a_name = at > 0 and earlier.sentence == clause.sentence and set(parser.names(earlier)) - {question.subject}
    if follows_a_name and clause.lead not in CONCLUSIONS and negation(earlier.words) is None:
        return None
    # Every explanation comes to the subject's kinds, so it is not enough that a sentence ends at one of them.
    only_ends = content.before and not clause.asks and _PREFERRING.isdisjoint(clause.words)
    if only_ends and setting.is_kind(question.subject, name):
        return None
    return None if _is_only_a_topic(discourse, at, content) else name


def _denies(clause: Clause) -> bool:
    """Two negatives do not, nor does a question: "C is not bad", "nothing else fits as well as C", "why not C?"."""
    words = clause.words
    if negation(words) is None:
        return not OBJECTING.isdisjoint(words)
    compares = not _OTHERS.isdisjoint(words) and words[-2:] in (["as", NAME], ["than", NAME])
    return not (compares or (clause.asks and words[1] == "not") or not _UNWELCOME.isdisjoint(words))


def _is_only_a_topic(discourse: Discourse, at: int, content: Parsed) -> bool:
    """As in "Do you know more of C?", "Parent: C", "so much for C" and "C is off the table"."""
    clause, before, after = discourse.clauses[at], content.before, content.after
    if clause.asks:
        asks_about_it = clause.words[0] in QUESTION_WORDS and not v.AUXILIARIES.isdisjoint(before) and bool(after)
        return asks_about_it or "you" in clause.words or "i" in clause.words
    if is_bare(clause.words):
        label = discourse.labels[at]
        is_announced = clause.lead == ":" and NAME not in label and EXPLAINING.isdisjoint(label)
        return not (is_announced or (clause.lead == "," and "as" not in before and ends_a_sentence(discourse, at)))
    is_described = after[:2] in _HAVING or (after[:1] == ["is"] and not _PLACED.isdisjoint(after[1:2]))
    is_placed = not _PLACES.isdisjoint(before[-1:]) or (before[-1:] == ["for"] and _SPEAKER.isdisjoint(before))
    is_a_title = discourse.is_heading(at) or clause.close == ":"
    return is_placed or is_described or is_a_title or f.only_points(discourse.clauses, at)
