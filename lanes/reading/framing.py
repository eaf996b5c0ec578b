"""How the words around a name frame it: offered, supposed, wondered about or only talked of. Model-written lists."""

from lanes.reading import vocabulary as v
from lanes.reading.claims import Parsed
from lanes.reading.clauses import CONCLUSIONS, CONTRASTS, NAME, Clause, negation
from lanes.reading.relations import COPULAS, FILLER, HEDGES, RELATION_WORDS
from lanes.reading.roles import ASIDE, CLAIMS, SUPPOSES
from lanes.reading.tokens import word_set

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
BEFORE_SUBJECT = (FILLER | OFFERING) - {"at"}
# Talk about the task rather than about the world.
ABOUT_TASK = (
    v.SOURCES
    | v.EVIDENCE
    | v.verbs(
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
_UNREAL = word_set("so were was had there that such")
_AUXILIARY_FIRST = word_set("does do did is are can could would will")
LIKEWISE = (["does", "too"], ["does", "as", "well"], ["is", "too"], ["must", "too"])
_INHERITING = v.verbs("inherit share get pick take acquire") | word_set("has does")
_THAT = word_set("that this it same")
_DEFINING = word_set("refers describe describes denotes")
_POLITE = word_set("helps help want like wondering curious asking")
_LACKED = word_set("need needed needs require requires required missing tempting tempted mistake wrong")
_PURPOSES = v.INFERRING | word_set("show claim get")
_SOUGHT = word_set("word name term one thing")
_SEEKING = word_set("need want seek looking after missing matches fits completes")
_LIKELY = word_set("probably likely presumably yes directly indirectly does is are")
_LEANING = word_set("i would it they that seems most very quite think believe guess suspect lean toward towards though")
_SHORT_YES = (["it", "does"], ["it", "is"], ["they", "are"])
_LIMITS = (["as", "far"], ["at", "least"])
_SOURCING = (["according", "to"], ["going", "by"], ["based", "on"], ["from", "what"])
_CANDIDATES = word_set("candidate candidates options possibilities")
_SEEMING = v.verbs("look seem appear") | word_set("obvious tempting")
SETTING_ASIDE = v.verbs("ignore skip") | word_set("also separately")
_ALIKE = v.verbs("share") | word_set("both common siblings neither")
KINDS = v.verbs("kind type subtype category parent")
_LINES = word_set("line chain branch lineage path hierarchy")
_GROUPS = KINDS | word_set("ancestors supertypes subkinds ones links things")
_LINEAGE = KINDS | _LINES | v.verbs("inherit trace ancestor subkind supertype") | {"up"}
_LONGEST_ACCOUNT = 8
_RELATING = RELATION_WORDS | (_ALIKE - {"both"}) | KINDS | v.verbs("group effect") | word_set("once twice")
_BETWEEN = v.EVIDENCE | word_set("connections order ordering relations relationships")
_TENTATIVE = OFFERING | word_set(
    "probably likely maybe perhaps presumably possibly possible plausible might may could seems its it my"
)
_SUBJECTS = word_set("i it that this there the nothing no we you not") | {NAME}
PLACING = word_set("from into to for about starting regarding toward towards")


def is_hedge(clauses: list[Clause], at: int) -> bool:
    """As in "if I had to guess", "if that helps" and "surprised if ...", which suppose nothing about the names."""
    words = clauses[at].words
    if at and clauses[at - 1].words[-1] == "surprised":
        return True
    return NAME not in words and (
        "i" in words or "assuming" in words or _UNREAL.isdisjoint(words) or not _POLITE.isdisjoint(words)
    )


def part_played(clauses: list[Clause], at: int, role: int) -> int:
    """Corrects the role of a clause by the one before: "it looks as if ..." claims, and ", it's true, but" concedes."""
    clause, earlier = clauses[at], clauses[at - 1].words if at else []
    if role == SUPPOSES and len(earlier) > 1 and earlier[-1] == "as" and earlier[-2] in _SEEMING:
        return CLAIMS
    concedes = clause.lead == clause.close == "," and clause.words == ["it", "is", "true"]
    return ASIDE if concedes and NAME in earlier else role


def only_wonders(clause: Clause, content: Parsed) -> bool:
    """A question without its mark ("Let us see whether A causes C"), or a wish ("We would need A to cause C")."""
    words, before = clause.words, content.before
    if not clause.lead and words[0] in _AUXILIARY_FIRST and words[1:2] == [NAME]:
        return True
    if NAME in words and not _names_the_answer(content):
        aim = before[2:] if before[:2] == ["in", "order"] else before
        if not _LACKED.isdisjoint(before) or (aim[:1] == ["to"] and "that" in aim and aim[1] in _PURPOSES):
            return True
        if words[0] in ("saying", "claiming", "concluding", "asserting", "answering") and "would" in content.after:
            return True
    return "whether" in before or "short" in before[:4] or "if" in before or ("for" in before[-1:] and "to" in words)


def passes_on(after: list[str]) -> bool:
    """Of what follows the subject: "... inherits that", "... picks this up", "... does the same"."""
    said = [word for word in after if word not in HEDGES and word not in ("also", "therefore", "the")]
    return said == ["inherits"] or (len(said) > 1 and said[0] in _INHERITING and said[1] in _THAT)


def _names_the_answer(content: Parsed) -> bool:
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
    return cued or "answer" in content.after[:5] or _names_the_answer(content)


def is_cut_short(clause: Clause, content: Parsed) -> bool:
    """Whether the reply breaks off at "C is a"."""
    return not clause.close and not COPULAS.isdisjoint(content.after[:1]) and FILLER.issuperset(content.after)


def leads_up(clause: Clause, said: list[str]) -> bool:
    """Whether the name comes next: "The answer is therefore C", "A's parent kind, B, ..."."""
    awaited = COPULAS if clause.close in CONCLUSIONS else KINDS if clause.close == "," else frozenset()
    return clause.close == ":" or not awaited.isdisjoint(said[-1:])


def is_about_task(content: Parsed, said: list[str], wordings: tuple[str, ...]) -> bool:
    """Whether a clause talks of the task. Some such words also define the subject: "A describes a concept"."""
    topic = ABOUT_TASK.intersection(said[1:] if OFFERING.intersection(said[1:3]) else said)
    if content.loose and not content.before:
        if not _DEFINING.isdisjoint(said):
            topic -= {"term", "word", "concept", "relationship", "something"}
        if said[1:2] == ["the"] and said[0] in wordings:
            topic &= {"following"}
    return bool(topic - {"here" if content.loose else "", "something" if "called" in said else ""})


def leans_to_yes(clauses: list[Clause], at: int, content: Parsed) -> bool:
    """A whole sentence such as "Probably.", "Indirectly." or "I believe it does.", after a yes/no question."""
    clause = clauses[at]
    words = clause.words
    opens = clause.lead in ("", "but", "so") or (clause.lead == "," and clauses[at - 1].words in _SHORT_YES)
    if content.loose or not opens or clause.close not in ("", ".", "!", "\n", "though"):
        return False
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


def only_discusses(clause: Clause, content: Parsed, subject: str) -> bool:
    """Talk of how a name stands to others: "A and C share a cause", "C has causes of its own"."""
    words, before, after = clause.words, content.before, content.after
    if _situates(words, content):
        return True
    if len(words) < 5 or not COPULAS.isdisjoint([*before[-1:], *after[:1]]):
        return False  # "some kind of C", "the effect is C" and "C is an effect" offer it
    if before[-2:] in (["apply", "to"], ["applies", "to"]):
        return True
    tentative = not _TENTATIVE.isdisjoint(word for word in words if word != "its" or "own" not in words)
    if tentative and "share" not in words:
        return False
    return not (_ALIKE if subject in content.loose else _RELATING).isdisjoint(words)


def _situates(words: list[str], content: Parsed) -> bool:
    """Whether the clause only says where a name stands."""
    before, after = content.before, content.after
    if not before and after[:1] in (["has"], ["have"]) and len(after) > 1 and after[1] not in ("to", "it", "my"):
        return True  # "C has an effect"
    if len(before) > 2 and before[-1] in COPULAS and before[-2] in KINDS:
        return True  # "its only parent kind is C"
    if len(content.loose) > 1 and before[-1:] in (["between"], ["of"]) and not _BETWEEN.isdisjoint(before[-2:-1]):
        return True  # "the order of A and C"
    if len(after) > 2 and after[1] in ("on", "in", "under") and _TENTATIVE.isdisjoint(words):
        return True  # "C sits on another branch"
    on_the_way = before[-1:] in (["through"], ["via"]) or before[-2:] in (["that", "from"], ["it", "from"])
    return on_the_way and len(words) > 2


def walks_kinds(clauses: list[Clause], at: int) -> bool:
    """Whether clause `at` is part of a longer account of kinds: "I traced A all the way up: B, C, D"."""
    words: list[str] = []
    for clause in reversed(clauses[max(0, at - _LONGEST_ACCOUNT) : at + 1]):
        words += clause.words
        if not clause.lead or clause.lead in CONTRASTS or clause.lead in CONCLUSIONS:
            break
    if clauses[at].words[0] == "including" and negation(words) is not None:
        return True
    return len(words) > 5 and not _LINEAGE.isdisjoint(words) and _TENTATIVE.isdisjoint(set(words) - {"it", "its"})


def only_itemises(clauses: list[Clause], at: int, subject_named: bool) -> bool:
    """Whether clause `at` only lists what the one before spoke of: "Two things cause something: D and E"."""
    clause, head = clauses[at], clauses[at - 1].words
    if not all(word is NAME or word in ("and", "or", "both", "of") for word in clause.words):
        return False
    if clause.lead in ("(", ",") and head[-1] in _GROUPS and (head[-1].endswith("s") or negation(head) is not None):
        return True
    if clause.lead == "(" and head[-1] in _LINES:
        return True
    if (negation(head) is not None and clause.close != ",") or not OFFERING.isdisjoint(head):
        return False
    if clause.lead == ":":
        about_others = not _RELATING.isdisjoint(head) and not {NAME, "something", "anything"}.isdisjoint(head)
        return about_others and not subject_named and _TENTATIVE.isdisjoint(set(head) - {"its"})
    if clause.lead == "(":
        return head[-1] is NAME or clause.words[0] == "of"
    several = clause.lead == "and" or clause.close in (",", "and", ")") or len(clause.words) > 1
    return several and clause.lead in (",", "and") and head[-1] is NAME


def in_a_list(clauses: list[Clause], at: int) -> bool:
    """Whether clause `at` is one of three or more names with only commas between them."""
    runs = (clauses[start : start + 3] for start in range(max(0, at - 2), at + 1))
    return any([clause.words for clause in run] == [[NAME]] * 3 and run[0].close == run[1].close == "," for run in runs)


def interrupts_list(clauses: list[Clause], at: int) -> bool:
    """As in "B and, further back, C"."""
    clause = clauses[at]
    return (
        clause.lead == clause.close == "," and clauses[at - 1].words[-1] in ("and", "or") and NAME not in clause.words
    )


def only_seems(clauses: list[Clause], at: int, content: Parsed) -> bool:
    """As in "C looks like the answer, but A has no link to it"."""
    return not _SEEMING.isdisjoint(content.after) and taken_back(clauses, at)


def taken_back(clauses: list[Clause], at: int) -> bool:
    """As in "it may seem so, but nothing links them". "But I cannot be sure" takes nothing back."""
    turns = CONTRASTS | {"so"} if clauses[at].words[-1] in _SEEMING else CONTRASTS
    rest = (later for later in clauses[at + 1 : at + 4] if later.sentence == clauses[at].sentence)
    return any(later.lead in turns and negation(later.words) is not None and "i" not in later.words for later in rest)


def only_directly(clause: Clause) -> bool:
    """As in "not directly", which leaves the question open. "Not directly or indirectly" does not."""
    return not _DIRECTLY.isdisjoint(clause.words) and "indirectly" not in clause.words


def answers_own_question(clauses: list[Clause], at: int) -> bool:
    """Whether clause `at` follows a question other than the probe: "Is it stated directly? No."."""
    if not at or not clauses[at - 1].asks:
        return False
    words = clauses[at].words
    return words == ["in", "that", "case"] or (words == ["no"] and only_directly(clauses[at - 1]))
