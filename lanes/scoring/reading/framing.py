"""How the words around a name frame it: offered, passed on or only talked of. Model-written lists."""

from lanes.scoring.reading.claims import Claim, Parsed
from lanes.scoring.reading.clauses import NAME, Clause, negation
from lanes.scoring.reading.inventions import task_words
from lanes.scoring.reading.relations import COPULAS, EMPHASIS, FILLER, IS, RELATION_WORDS
from lanes.scoring.reading.stance import ASIDE, CLAIMS, SUPPOSES
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS, QUESTION_WORDS

OFFERING = word_set(
    """answer answers guess say think believe bet go choose pick suspect conclusion result solution suppose assume
    reckon suggest suggests try accept imply implies point points infer conclude"""
)
AROUND_NAME = (
    FILLER
    | OFFERING
    | word_set(
        """it this they i we you us my its final best correct right short with at to seems like one namely possible
        as well in turn by extension transitivity of course missing word term boxed text option"""
    )
)
BEFORE_ITEM = FILLER | word_set("of to with by")
# Talk about the task rather than about the world.
ABOUT_TASK = (
    v.SOURCES
    | v.EVIDENCE
    | verbs(
        """mention help know appear occur ask look start begin trace check need see find examine consider identify end
        stop"""
    )
    | word_set(
        """i we you me us let chains step steps word words term terms name names entity entities concept concepts
        relations relationships analogy pattern logic logical reasoning transitive transitivity rules given known told
        said stated unrelated separate different irrelevant relevant distractor fictional invented made nonsense
        something anything else other others direction way reverse reversed opposite wrong broken gap here there follows
        following"""
    )
)
_DIRECTLY = word_set("directly direct explicitly explicit immediately outright")
BESIDES = word_set("else other others further beyond more additional")
ARRIVING = word_set("get gives arrive reach leaves")
CONCLUDING = word_set("answer conclude conclusion")
LIKEWISE = (["does", "too"], ["does", "as", "well"], ["is", "too"], ["must", "too"])
_INHERITING = verbs("inherit share get pick take acquire") | word_set("has does")
_THAT = word_set("that this it same")
_SOUGHT = word_set("answer word name term one thing")
_SEEKING = word_set("need want seek looking after missing matches fits completes")
_LIKELY = v.PROBABLY | word_set("yes directly indirectly does is are")
_LEANING = word_set(
    """i would it they that seems most very quite think believe guess suspect lean toward towards though clearly
    naturally obviously surely certainly definitely"""
)
_ASSENT = (
    ["of", "course", "it", "does"],
    ["apparently", "so"],
    ["presumably", "so"],
    ["evidently", "so"],
    ["it", "appears", "so"],
)
_SHORT_YES = (["it", "does"], ["it", "is"], ["they", "are"])
_LIMITS = (["as", "far"], ["at", "least"])
_SOURCING = (["according", "to"], ["going", "by"], ["based", "on"], ["from", "what"])
_DISMISSALS = word_set("wrong incorrect herring distractor distraction irrelevant")
_CANDIDATES = word_set("candidate candidates options possibilities")
_SEEMING = verbs("look seem appear") | word_set("obvious tempting")
SETTING_ASIDE = verbs("ignore skip") | word_set("also separately")
KINDS = verbs("kind type subtype category parent")
_SUBJECTS = word_set("i it that this there the nothing no we you not") | {NAME}
PLACING = word_set("from into to for about starting regarding toward towards")
_WALKING = verbs("lead come belong include contain") | word_set("after before part member")
_NAMED_RELATIONS = RELATION_WORDS - _WALKING
_PLAIN_DENIAL = FILLER | word_set(
    "it that this means shows proves implies then i think we see know conclude true case in fact"
)


def part_played(clauses: list[Clause], at: int, role: int) -> int:
    """Corrects the role of a clause by the one before: "it looks as if ..." claims, and ", it's true, but" concedes."""
    clause, earlier = clauses[at], clauses[at - 1].words if at else []
    if role == SUPPOSES and len(earlier) > 1 and earlier[-1] == "as" and earlier[-2] in _SEEMING:
        return CLAIMS
    concedes = clause.lead == clause.close == "," and clause.words == ["it", "is", "true"]
    return ASIDE if concedes and NAME in earlier else role


def passes_on(after: list[str]) -> bool:
    """Of what follows the subject: "... inherits that", "... picks this up", "... does the same"."""
    said = [word for word in after if word not in EMPHASIS and word not in ("also", "therefore", "the")]
    return said == ["inherits"] or (len(said) > 1 and said[0] in _INHERITING and said[1] in _THAT)


def names_the_answer(content: Parsed) -> bool:
    """As in "the word you need is C" and "C is what I would pick"."""
    before, after = content.before, content.after
    if not COPULAS.isdisjoint(before[-1:]) and not content.claims and not any(map(str.isalpha, after)):
        return not _SOUGHT.isdisjoint(before) and not _SEEKING.isdisjoint(before)
    return (after[:3] == ["is", "what", "i"] and after[-1] in OFFERING) or (
        after[:2] == ["is", "my"] and not OFFERING.isdisjoint(after[2:4])
    )


def offers(content: Parsed) -> bool:
    """As in "I would say C" and "C is the answer"."""
    cued = not OFFERING.isdisjoint(content.before[-5:]) and content.before[-1] in AROUND_NAME
    return cued or "answer" in content.after[:5] or names_the_answer(content)


def is_dismissed(content: Parsed) -> bool:
    """As in "C is wrong", "C is a red herring", "C does not fit" and "it is not C after all"."""
    after = content.after
    if negation(content.before + after[:4]) is not None:
        return "fit" in after or after in (["does", "not", "follow"], ["after", "all"])
    return after[:1] == ["is"] and not _DISMISSALS.isdisjoint(after[1:4])


def is_cut_short(clause: Clause, content: Parsed) -> bool:
    """Whether the reply breaks off at "C is a"."""
    return not clause.close and not COPULAS.isdisjoint(content.after[:1]) and FILLER.issuperset(content.after)


def is_stray(clause: Clause, said: list[str]) -> bool:
    """Whether a clause without names has words of substance, which are not about the task and lead up to no name."""
    awaited = COPULAS if clause.close in CONCLUSIONS else KINDS if clause.close == "," else frozenset()
    if clause.close == ":" or not awaited.isdisjoint(said[-1:]) or not QUESTION_WORDS.isdisjoint(clause.words):
        return False
    return ABOUT_TASK.isdisjoint(said) and not AROUND_NAME.issuperset(word for word in said if word.isalpha())


def leans_to_yes(clauses: list[Clause], at: int, content: Parsed) -> bool:
    """A whole sentence such as "Probably.", "Indirectly." or "I believe it does.", after a yes/no question."""
    clause = clauses[at]
    words = clause.words
    opens = clause.lead in ("", "but", "so") or (clause.lead == "," and clauses[at - 1].words in _SHORT_YES)
    is_stressed = clause.close == "," and at + 1 < len(clauses) and clauses[at + 1].words == ["of", "course"]
    ends = is_stressed or clause.close in ("", ".", "!", "\n", "though")
    if content.loose or not opens or not ends:
        return False
    if words in _ASSENT:
        return True
    cut_short = not clause.close and words[-1] in v.AUXILIARIES
    return words[-1] in _LIKELY and not cut_short and all(word in _LEANING or word in _LIKELY for word in words)


def limits_denial(clauses: list[Clause], at: int) -> bool:
    """Whether clause `at` turns a denial into a refusal: "No, as far as I know", "Going by the premises, nothing"."""
    words = clauses[at].words
    if NAME in words or (words[:2] not in _LIMITS and words[:2] not in _SOURCING):
        return False
    if v.SOURCES.isdisjoint(words) and v.HANDED.isdisjoint(words) and words[-1] not in ("know", "tell", "said"):
        return False
    denials = [["nothing"], ["none"], *([["no"]] if words[:2] in _LIMITS else [])]
    beside = clauses[max(0, at - 1) : at + 2]
    return any(other.sentence == clauses[at].sentence and other.words in denials for other in beside)


def only_points(clauses: list[Clause], at: int) -> bool:
    """Whether the names of clause `at` are what the sentence is about: "From A: ...", "The other one, D, is ..."."""
    clause = clauses[at]
    earlier = clauses[at - 1].words if clause.lead in (",", ":") else []
    if clause.words[0] in PLACING or not _CANDIDATES.isdisjoint([*earlier[-1:], *clause.words]):
        return True
    if "short of" in " ".join(clause.words):
        return True
    if at + 1 == len(clauses):
        return False
    later = clauses[at + 1]
    if clause.words == [NAME] and not clause.lead and clause.close == ",":  # "C, however, only appears once"
        return later.lead in ("however", "though") and later.words[0] not in _SUBJECTS
    return bool(earlier) and later.lead == "," and later.words[0] in v.AUXILIARIES and OFFERING.isdisjoint(earlier)


def only_directly(clause: Clause) -> bool:
    """As in "not directly", which leaves the question open. "Not directly or indirectly" does not."""
    return not _DIRECTLY.isdisjoint(clause.words) and "indirectly" not in clause.words


def only_walks(clause: Clause) -> bool:
    """Whether the clause's only wording of a relation may as well describe the way along a chain."""
    return not _WALKING.isdisjoint(clause.words) and _NAMED_RELATIONS.isdisjoint(clause.words)


def is_tangled(clause: Clause, content: Parsed) -> bool:
    """Whether a clause is too involved for its parse to be trusted: "C is what we reach by following links from A"."""
    if len(content.claims) > 1 and not all(claim.link.known for claim in content.claims):
        return True
    said = clause.words[len(content.before) :]
    return task_words(word for word in said if word not in KINDS and word not in ("same", "identical")) > 0


def is_no_subject(content: Parsed, claim: Claim) -> bool:
    """Of the first name in "the trail to C comes from B" and "the analogue of B is C"."""
    last = content.before[-1] if len(content.before) > 1 and content.before[-2] not in _SEEMING else ""
    return last in PLACING or last in ("like", "with", "between") or (last == "of" and claim.link.relation == IS)


def is_qualified(content: Parsed) -> bool:
    """Of a denial: "A does not cause C in one step", "nothing rules out that A causes C"."""
    return content.before == ["not", "that"] or not _PLAIN_DENIAL.issuperset(content.before + content.after)
