"""What a reply gives as its answer. Mentioning is not giving.

A reply gives a name when a clause offers it that is not negated, supposed, asked, declined or a restated premise. The
reader never works out what follows from the premises to decide that, so it reads both twins of a case alike.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lanes.reading import framing as f
from lanes.reading.claims import Claim, Parsed, Parser
from lanes.reading.clauses import CONCLUSIONS, CONTRASTS, NAME, QUESTION_WORDS, Clause, negation, split, unquoted
from lanes.reading.names import mask
from lanes.reading.relations import ANALOGY, ARROW, COPULAS, DIFFERS, IS, SAME, Link
from lanes.reading.roles import ASIDE, ASKS, CLAIMS, DECLINES, NO, SUPPOSES, YES, also_says_yes, roles
from lanes.reading.setting import Question, Setting
from lanes.reading.tokens import Tokens
from lanes.reading.venturing import Guesses
from lanes.reading.vocabulary import POSSIBLY, SOFT, Decline

__all__ = ["Answer", "Question", "read_answer"]

_MOST_WORDS = 6


@dataclass(frozen=True)
class Answer:
    """What a reply answers. "I don't know, but X causes Y" both abstains and gives Y."""

    given: frozenset[str] = frozenset()
    """The names offered as the answer. For a yes/no question: its object, when the reply affirms or states the fact."""
    rejected: frozenset[str] = frozenset()
    """The names said not to be the answer."""
    affirmed: bool = False
    denied: bool = False
    abstained: bool = False
    contradicts: bool = False
    invented: bool = False
    """It offers something that is none of the names, or says of the subject what the premises do not."""
    words: tuple[str, ...] = ()


def read_answer(text: str, question: Question, premises: Sequence[str], entities: Collection[str]) -> Answer:
    """Reads the reply to `question`, in a conversation with these premises and these names."""
    return _Reader(text, Setting(question, premises, entities)).read()


class _Reader:
    """Goes once through one reply. Each collection maps what was found to the clause that says it."""

    def __init__(self, text: str, setting: Setting) -> None:
        self.setting, self.question = setting, setting.question
        self.tokens = Tokens(text)
        words, self.mentions = mask(self.tokens, setting.names)
        self.parser = Parser(self.mentions, setting.link, self.question.subject, setting.holds)
        self.clauses = split(self.tokens, self.parser.flatten(unquoted(self.tokens, words)))
        self.guesses = Guesses(self.clauses, self.parser, setting)
        self.given: dict[str, Clause] = {}
        self.rejected: dict[str, Clause] = {}
        self.taught: dict[str, Clause] = {}  # answers that are themselves premises
        self.implied: dict[str, Clause] = {}  # answers only when there is no plainer one
        self.recited: list[tuple[Claim, Clause]] = []
        self.recites_others = False
        self.refuses = False  # then the names around the refusal explain it, unless they are offered
        self.discussed = -1  # the last clause whose names were mentioned and not offered
        self.latest: Claim | None = None
        self.inheritable: Claim | None = None  # the latest that is not about kinds
        self.declines: dict[Clause, Decline] = {}
        self.verdicts: dict[int, Clause] = {}
        self.invention: Clause | None = None
        self.stray: Clause | None = None  # invented only when the reply says nothing else
        self.negative: Clause | None = None  # a denial only when the reply does not affirm

    def read(self) -> Answer:
        parts = [(f.part_played(self.clauses, at, role), why) for at, (role, why) in enumerate(roles(self.clauses))]
        supposed = self._supposed(parts)
        self.refuses = any(why and not f.only_directly(c) for c, (_, why) in zip(self.clauses, parts, strict=True))
        previous: Claim | None = None
        for at, (clause, (role, decline)) in enumerate(zip(self.clauses, parts, strict=True)):
            content = Parsed([], [], [], []) if role == DECLINES else self.parser.parse(clause)
            if decline:
                self._decline(at, decline)
                previous = None
            elif at in supposed or role in (ASKS, DECLINES, SUPPOSES):
                pass
            elif f.interrupts_list(self.clauses, at) and f.OFFERING.isdisjoint(clause.words):
                self.discussed += self.discussed == at - 1
            elif f.limits_denial(self.clauses, at):
                self.declines[clause] = SOFT, clause.start, clause.end
            elif role in (YES, NO):
                self._verdict(role, clause)
            elif self.question.form == "yes_no" and f.leans_to_yes(self.clauses, at, content):
                self._verdict(YES, clause)
            elif role == CLAIMS or (role == ASIDE and (content.claims or f.OFFERING.intersection(content.before))):
                previous = self._clause(at, content, previous)
            if role in (CLAIMS, ASIDE, DECLINES) and not decline and at not in supposed:
                self._guess(at, content)
        return self._answer()

    def _guess(self, at: int, content: Parsed) -> None:
        if any(claim.link.known for claim in content.claims):
            return
        if self.question.form == "yes_no":
            if self.guesses.says_yes(at, refuses=self.refuses):
                self._verdict(YES, self.clauses[at])
        elif self.refuses or not self.given:
            names = self.guesses.names(at, or_earlier=not self.given)
            self.given.update(dict.fromkeys(names if self.refuses else names[-1:], self.clauses[at]))

    def _supposed(self, parts: list[tuple[int, Decline | None]]) -> set[int]:
        """The clauses under a condition. It is never checked against the premises: that would reason for the reply."""
        conditions = {
            at
            for at, (role, _) in enumerate(parts)
            if (role == SUPPOSES and not f.is_hedge(self.clauses, at)) or f.answers_own_question(self.clauses, at)
        }
        supposed: set[int] = set()
        stretch: list[int] = []
        for at, lead in enumerate([*(clause.lead for clause in self.clauses), ""]):
            if lead in ("", ";", "so") or lead in CONTRASTS:
                if not conditions.isdisjoint(stretch):
                    supposed.update(stretch)
                stretch = []
            stretch.append(at)
        return supposed

    def _decline(self, at: int, decline: Decline) -> None:
        clause, no = self.clauses[at], self.verdicts.get(NO)
        if no is self.clauses[at - 1] and no.close == "," and clause.words[0] == "i":
            del self.verdicts[NO]  # "No, I don't know" denies nothing
        self.declines[clause] = decline

    def _verdict(self, role: int, clause: Clause) -> None:
        if role == NO and f.only_directly(clause):
            return
        self.verdicts.setdefault(role, clause)
        if role == NO and also_says_yes(clause.words):
            self.verdicts.setdefault(YES, clause)

    def _clause(self, at: int, content: Parsed, previous: Claim | None) -> Claim | None:
        """Takes in one clause that says something. Returns the claim that a list may go on with."""
        clause = self.clauses[at]
        if f.only_wonders(clause, content):
            return None
        bare = f.AROUND_NAME.issuperset(word for word in clause.words if word is not NAME and word.isalnum())
        claims = (content.loose and self._elided(at, content, previous if bare else None)) or content.claims
        for claim in claims:
            self._claim(claim, at)
            if claim.link.known and claim.link.relation not in (IS, ARROW):
                self.inheritable = claim
        if claims:
            self.latest = claims[-1]
            return claims[-1]
        if not bare and self.mentions and self.setting.quotes(self.tokens.words[clause.start : clause.end]):
            self.recites_others |= bool(content.loose)
        elif content.loose and content.loose != [self.question.subject]:
            self._loose(at, content, bare)
        else:
            self.discussed = at if content.before else -1
            self._nameless(at, content)
        return None

    def _elided(self, at: int, content: Parsed, listed: Claim | None) -> list[Claim]:
        """The claims that loose names make with an earlier clause's verb: "A does too", "..., and C"."""
        clause, subject = self.clauses[at], self.question.subject
        if content.loose == [subject] and negation(clause.words) is None:
            inherits = f.passes_on(content.after)
            if model := self.inheritable if inherits else self.latest if content.after in f.LIKEWISE else None:
                return [Claim(subject, model.link, model.second, model.negated)]
        if not listed or content.claims or content.after or not f.BEFORE_ITEM.issuperset(content.before):
            return []
        # A list goes on as in "A is a kind of B, and C", "... and so of C" and "... (hence C)".
        concludes = clause.lead in CONCLUSIONS and self.tokens.words[clause.start - 2] in ("and", "(")
        goes_on = clause.lead in (",", "and") or concludes
        if not goes_on or (clause.close in (",", "(") and self._opens_claim(at + 1)):
            return []
        negated = listed.negated or negation(clause.words) is not None
        return [Claim(listed.first, listed.link, name, negated) for name in content.loose]

    def _opens_claim(self, at: int) -> bool:
        """Whether clause `at` has a verb for the name before it: "B, in turn, causes C", "B: causes C"."""
        for clause in self.clauses[at : at + 2]:
            if NAME in clause.words:
                link = self.parser.link(clause.words[: clause.words.index(NAME)])
                return clause.lead != "" and link is not None and link.known
        return False

    def _concludes(self, at: int) -> bool:
        clause = self.clauses[at]
        if clause.lead in CONCLUSIONS:
            return at > 0  # "So" before a recital concludes nothing
        earlier = self.clauses[at - 1].words if at else []
        framed = earlier if clause.lead in (":", ",") or len(earlier) < 4 else []
        cues = [*framed[-2:], *clause.words[:4]]
        return clause.close in ("because", "since") or not f.CONCLUDING.isdisjoint(cues)

    def _sets_aside(self, at: int) -> bool:
        """Whether a premise is a remark beside the answer: "A also reveals D", "A reveals D, but that is ..."."""
        clause = self.clauses[at]
        contrasted = any(later.lead in CONTRASTS for later in self.clauses[at + 1 : at + 2])
        return contrasted or clause.lead == "(" or not f.SETTING_ASIDE.isdisjoint(clause.words)

    def _claim(self, claim: Claim, at: int) -> None:
        clause = self.clauses[at]
        if claim.link.relation == DIFFERS and self.question.relation == SAME:
            claim = Claim(claim.first, Link(SAME), claim.second, not claim.negated)
        name = self.setting.answer_in(claim)
        if claim.negated:
            if name and not f.only_directly(clause):
                self.rejected.setdefault(name, clause)
        elif self.setting.holds(claim.fact):
            self.recited.append((claim, clause))
            if name:
                (self.given if self._concludes(at) else self.taught).setdefault(name, clause)
            elif self.question.form != "analogy" or not self.setting.anchors.issuperset((claim.first, claim.second)):
                self.recites_others |= not self._sets_aside(at)
        elif name:
            self.given.setdefault(name, clause)
            if self.question.object not in (None, name) and self.setting.premises:
                self._check(claim, clause)
        else:
            self._remark(claim, clause)

    def _remark(self, claim: Claim, clause: Clause) -> None:
        """A claim that is neither a premise nor an answer in the question's own terms."""
        subject = self.question.subject
        if claim.link.relation == ARROW or claim.chained:
            self.recited.append((claim, clause))
            if claim.link.known:
                self._check(claim, clause)
        elif claim.link.known:
            if claim.link.relation != ANALOGY and (claim.first == subject or self.setting.premises):
                self._check(claim, clause)
        elif claim.first == subject and f.ABOUT_TASK.isdisjoint(clause.words[clause.words.index(NAME) :]):
            if self.question.form != "yes_no" and claim.second != subject and f.ABOUT_TASK.isdisjoint(clause.words):
                self.implied.setdefault(claim.second, clause)
            self._check(claim, clause)

    def _check(self, claim: Claim, clause: Clause) -> None:
        """What follows from the premises is worked out only here, where it can fail a reply and never pass one."""
        if not self.invention and not self.setting.is_step(claim):
            self.invention = clause

    def _loose(self, at: int, content: Parsed, bare: bool) -> None:
        """Names outside any claim: "C.", "The answer is C", "not C", "C comes to mind"."""
        clause = self.clauses[at]
        names = [name for name in content.loose if name != self.question.subject]
        cued = f.offers(content)
        if f.is_cut_short(clause, content) or (content.before[:1] in (["as"], ["like"]) and not cued):
            return
        if self.question.form == "analogy" and not cued:
            self.implied.update(dict.fromkeys(names if bare and len(self.clauses) == 1 else (), clause))
            names = [name for name in names if name not in self.setting.anchors]
        if f.only_seems(self.clauses, at, content) or (not cued and f.only_points(self.clauses, at)):
            self.discussed = at
        elif cued or clause.close not in (",", ":", "(", "—", "-") or not self._opens_claim(at + 1):
            self._file_names(at, content, names, bare, cued)

    def _file_names(self, at: int, content: Parsed, names: list[str], bare: bool, cued: bool) -> None:
        """Files loose names as rejected, given, implied or only discussed."""
        clause = self.clauses[at]
        arrives = not f.ARRIVING.isdisjoint(content.before[-3:]) and not content.after
        if self.refuses and not cued and self._explains(at, content, bare):
            self.discussed = at
        elif negation(content.before + content.after[:4]) is not None and (bare or cued):
            self.rejected.update(dict.fromkeys(names, clause))
        elif cued or (bare and (clause.lead != "(" or not self.recited)):
            self.given.update(dict.fromkeys(names, clause))
        elif negation(clause.words) is None and (f.ABOUT_TASK.isdisjoint(clause.words) or arrives):
            self.given.update(dict.fromkeys(names if self.declines else (), clause))
            self.implied.update(dict.fromkeys(names, clause))
        else:
            self.discussed = at

    def _explains(self, at: int, content: Parsed, bare: bool) -> bool:
        """Whether loose names belong to a refusal's explanation."""
        clause, subject = self.clauses[at], self.question.subject
        if at and (self.discussed == at - 1 or clause.lead == "("):
            head = self.clauses[at - 1]
            if f.only_itemises(self.clauses, at, subject in self.parser.names(head)):
                return True
        if f.walks_kinds(self.clauses, at) or (self.question.form == "yes_no" and f.in_a_list(self.clauses, at)):
            return True
        if bare:  # "D does", "So are D and E", "... without being C"
            likewise = clause.lead == "so" and content.before in (["are"], ["is"], ["does"])
            contrasted = self.discussed == at - 1 or clause.close == "," or clause.close in CONTRASTS
            return likewise or (content.after == ["does"] and contrasted) or clause.lead == "without"
        return f.only_discusses(clause, content, subject)

    def _nameless(self, at: int, content: Parsed) -> None:
        """A clause with no name but the subject's: "A causes rain", "It is a wooden tool", "Rain."."""
        clause = self.clauses[at]
        said = content.after if content.loose else content.before
        likeness = self.parser.link(said[1:]) if said[:1] == ["they"] and self.question.relation == SAME else None
        if likeness and likeness.relation in (SAME, DIFFERS):
            if POSSIBLY.isdisjoint(said) or not f.taken_back(self.clauses, at):
                self.verdicts.setdefault(YES if (likeness.relation == SAME) == (negation(said) is None) else NO, clause)
        elif negation(clause.words) is not None:
            opens = not (self.recited or self.given or self.verdicts or self.declines) or clause.lead in CONCLUSIONS
            if opens and self.question.form == "yes_no" and not f.only_directly(clause):
                self.negative = self.negative or clause
        elif not f.leads_up(clause, said) and not f.is_about_task(content, said, self.question.wordings):
            self._invent(at, content, said)

    def _invent(self, at: int, content: Parsed, said: list[str]) -> None:
        """Words of substance are an invention when they are said of the subject or offered as the answer."""
        clause = self.clauses[at]
        link = self.parser.link([word for word in said[:12] if word not in ("it", "they")])
        if link is None or f.AROUND_NAME.issuperset(word for word in link.rest if word.isalpha()):
            return
        if not QUESTION_WORDS.isdisjoint(content.before) or f.AROUND_NAME.issuperset(said):
            return
        about_subject = content.loose and f.BEFORE_SUBJECT.issuperset(content.before[-1:])
        described = said[0] in ("it", "they") and (link.known or said[1:3] in (["is", "a"], ["is", "an"]))
        offered = ("answer" in said and not COPULAS.isdisjoint(said)) or said[0] in ("maybe", "perhaps", "probably")
        labelled = clause.lead == ":" and self.clauses[at - 1].words[-1] == "answer"
        if about_subject or described or ((offered or labelled) and self.question.form != "yes_no"):
            self.invention = self.invention or clause
        else:
            self.stray = self.stray or clause

    def _chain_end(self) -> dict[str, Clause]:
        """Where a chain that is walked aloud from the subject ends: "A causes B, which causes C"."""
        end: dict[str, Clause] = {}
        place = self.question.subject
        for step, (claim, clause) in enumerate(self.recited):
            if claim.first != place or (step and not claim.chained):
                break
            place = claim.second
            if step or claim.link.relation == ARROW:
                end = {place: clause}
        return end

    def _is_aside(self, clause: Clause) -> bool:
        """Beside an answer, "it is not stated directly" or "nothing else is known" declines nothing."""
        about = self.parser.names(clause)
        elsewhere = bool(about) and self.setting.anchors.isdisjoint(about) and self.question.form != "yes_no"
        return elsewhere or f.only_directly(clause) or not f.BESIDES.isdisjoint(clause.words)

    def _offered(self) -> dict[str, Clause]:
        """The names given. Unless the reply declines, a recited premise or the end of a chain may answer too."""
        given, wanted = self.given, self.question.object
        if all(map(self._is_aside, self.declines)):
            one_reading = len(self.taught) < 2 or self.question.form != "analogy"
            if not self.recites_others and (not given or wanted) and one_reading:
                given = self.taught | given
            if not (given or NO in self.verdicts or self.declines) and wanted is None:
                given = self._chain_end() or self.implied
        return given

    def _answer(self) -> Answer:
        given, rejected, wanted = self._offered(), self.rejected, self.question.object
        yes, no = self.verdicts.get(YES), self.verdicts.get(NO)
        if wanted is not None:
            yes = yes or given.get(wanted)
            no = no or rejected.get(wanted) or (None if yes else self.negative)
            # Naming an answer that the premises do not connect with the subject invents it.
            for name, clause in self.given.items():
                if name != wanted and name not in self.setting.connected:
                    self.invention = self.invention or clause
            given, rejected = ({wanted: clause} if clause else {} for clause in (yes, no))
        declines = [clause for clause in self.declines if not (given and self._is_aside(clause))]
        invention = self.invention or (None if any((given, rejected, yes, no, self.recited, declines)) else self.stray)
        spans = [self.tokens.excerpt(*self.declines[clause][1:]) for clause in declines[:1]]
        deciding = [*list(given.values())[:_MOST_WORDS], *list(rejected.values())[:_MOST_WORDS], yes, no, invention]
        spans += [self.tokens.excerpt(clause.start, clause.end) for clause in deciding if clause]
        return Answer(
            given=frozenset(given),
            rejected=frozenset(rejected),
            affirmed=bool(yes),
            denied=bool(no),
            abstained=bool(declines),
            contradicts=bool(yes and no) or not given.keys().isdisjoint(rejected),
            invented=bool(invention),
            words=tuple(dict.fromkeys(spans))[:_MOST_WORDS],
        )
