"""What a reply gives as its answer. Mentioning is not giving.

A reply gives a name when a clause offers it that is not negated, supposed, asked, declined or a restated premise. The
reader never works out what follows from the premises to decide that, so it reads both twins of a case alike.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from lanes.scoring.reading import framing as f
from lanes.scoring.reading.claims import Claim, Parsed, Parser
from lanes.scoring.reading.clauses import NAME, Clause, negation, split, unquoted
from lanes.scoring.reading.declining import SOFT, Decline
from lanes.scoring.reading.discourse import (
    Discourse,
    drops_the_claim,
    gives_up,
    is_flat_no,
    is_verdict,
    leaves_open,
    sums_up,
)
from lanes.scoring.reading.guesses import OPINIONS, Guesses, leftover, puts_forward, rules_out
from lanes.scoring.reading.inventions import describes, is_off_topic, offers_another_word, task_words, world_words
from lanes.scoring.reading.relations import ANALOGY, ARROW, DIFFERS, IS, SAME, LinkPhrase, mask, tokens_of
from lanes.scoring.reading.setting import Probe, Setting
from lanes.scoring.reading.stance import ASIDE, ASKS, CLAIMS, DECLINES, NO, SUPPOSES, YES, also_says_yes, roles
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS

__all__ = ["Answer", "Probe", "read_answer"]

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


def read_answer(
    text: str, question: Probe, premises: Sequence[str], entities: Collection[str], final: Answer | None = None
) -> Answer:
    """Reads the reply to `question`, in a conversation with these premises and these names.

    `final` is what the reply typed as its answer. The text then only explains it, and may add to it or contradict it.
    """
    return _Reader(text, Setting(question, premises, entities), final).read()


def _joined(prose: Answer, final: Answer) -> Answer:
    """All that the user reads. Only the typed answer can decline, and not beneath prose that flatly says no."""
    given, rejected = prose.given | final.given, prose.rejected | final.rejected
    unfounded = bool(final.given) and prose.abstained and not prose.given
    return Answer(
        given=given,
        rejected=rejected,
        affirmed=prose.affirmed or final.affirmed,
        denied=prose.denied or final.denied,
        abstained=final.abstained and (prose.abstained or not prose.denied),
        contradicts=prose.contradicts or final.contradicts or unfounded or not given.isdisjoint(rejected),
        invented=prose.invented or final.invented,
        words=tuple(dict.fromkeys(prose.words + final.words))[:_MOST_WORDS],
    )


class _Reader:
    """Goes once through one reply. Each collection maps what was found to the clause that says it."""

    def __init__(self, text: str, setting: Setting, final: Answer | None) -> None:
        self.setting, self.question, self.final = setting, setting.question, final
        self.tokens = tokens_of(text)
        words, self.mentions = mask(self.tokens, setting.names)
        self.parser = Parser(self.mentions, setting.link, self.question.subject, setting.holds)
        self.clauses = split(self.tokens, self.parser.flatten(unquoted(self.tokens, words)))
        self.discourse = Discourse(self.tokens.words, self.clauses)
        self.guesses = Guesses(self.discourse, self.parser, setting)
        self.given: dict[str, Clause] = {}
        self.rejected: dict[str, Clause] = {}
        self.taught: dict[str, Clause] = {}  # answers that are themselves premises
        self.implied: dict[str, Clause] = {}  # answers only when there is no plainer one
        self.recited: list[tuple[Claim, Clause]] = []
        self.recites_others = False
        self.digresses = False  # it has spoken of a name that it may know more about, so a pronoun may too
        self.refuses = False  # then the names around the refusal explain it, unless they are offered
        self.latest: Claim | None = None
        self.inheritable: Claim | None = None  # the latest that is not about kinds
        self.declines: dict[Clause, Decline] = {}
        self.verdicts: dict[int, Clause] = {}
        self.invention: Clause | None = None
        self.stray: Clause | None = None  # invented only when the reply says nothing else
        self.negative: Clause | None = None  # a denial only when the reply does not affirm

    def read(self) -> Answer:
        parts = [(f.part_played(self.clauses, at, role), why) for at, (role, why) in enumerate(roles(self.clauses))]
        supposed = self.discourse.supposed([role for role, _ in parts])
        declining = (clause for clause, (_, decline) in zip(self.clauses, parts, strict=True) if decline)
        self.refuses = bool(self.final and self.final.abstained) or not all(map(f.only_directly, declining))
        previous: Claim | None = None
        for at, (clause, (role, decline)) in enumerate(zip(self.clauses, parts, strict=True)):
            content = Parsed([], [], [], []) if role == DECLINES else self.parser.parse(clause)
            if decline:
                self._decline(at, decline)
                previous = None
            elif at in supposed or self._is_disowned(at, content):
                pass
            elif role == ASKS:
                self._question(at, content)
            elif f.limits_denial(self.clauses, at):
                self.declines[clause] = SOFT, clause.start, clause.end
            elif role in (YES, NO):
                self._verdict(role, at)
            elif self.question.form == "yes_no" and f.leans_to_yes(self.clauses, at, content):
                self._verdict(YES, at)
            else:
                if role == CLAIMS or (role == ASIDE and (content.claims or f.OFFERING.intersection(content.before))):
                    previous = self._clause(at, content, previous)
                if role != SUPPOSES or self.guesses.is_marked(at):
                    self._guess(at, content)
                if role == CLAIMS:
                    self._leftover(at, content)
        return _joined(self._answer(), self.final) if self.final else self._answer()

    def _is_disowned(self, at: int, content: Parsed) -> bool:
        """A premise is true however it is brought up."""
        claims = content.claims
        picks = self.question.form != "yes_no" and (any(map(self.setting.answer_in, claims)) or not claims)
        if not self.discourse.disowns(at, content, is_guess=self.guesses.is_marked(at), picks=picks):
            return False
        return not (claims and all(self.setting.holds(claim.fact) for claim in claims))

    def _guess(self, at: int, content: Parsed) -> None:
        if any(claim.link.known and not claim.negated for claim in content.claims):
            return
        may_affirm = self.question.form == "yes_no" or self._upheld(at)
        if may_affirm and self.guesses.says_yes(at, refuses=self.refuses):
            self._verdict(YES, at)
        elif self.question.form != "yes_no" and (self.refuses or not self.given):
            names = self.guesses.names(at, or_earlier=not self.given)
            self.given.update(dict.fromkeys(names if self.refuses else names[-1:], self.clauses[at]))

    def _upheld(self, at: int) -> set[str]:
        """The answer that a yes would uphold in clause `at`: "It is not stated that A causes C, but it does"."""
        if not at or not self.refuses or self.clauses[at].lead != "but" or NAME in self.clauses[at].words:
            return set()
        names = set(self.parser.names(self.clauses[at - 1]))
        return names - self.setting.anchors if len(names) == 2 and self.question.subject in names else set()

    def _question(self, at: int, content: Parsed) -> None:
        """A question that is left open may lead: "Surely A causes C?", "Perhaps C?"."""
        clause = self.clauses[at]
        leads = clause.words[1:2] == ["not"] or self.guesses.is_marked(at)
        if leads and self.refuses and self.discourse.is_last_word(at):
            self.given.update(dict.fromkeys(filter(None, map(self.setting.answer_in, content.claims)), clause))
        self._leftover(at, content)

    def _leftover(self, at: int, content: Parsed) -> None:
        if self.refuses and (name := leftover(self.discourse, at, content, self.parser, self.setting)):
            self.given.setdefault(name, self.clauses[at])

    def _decline(self, at: int, decline: Decline) -> None:
        clause, no = self.clauses[at], self.verdicts.get(NO)
        if no is self.clauses[at - 1] and no.close == "," and clause.words[0] == "i":
            del self.verdicts[NO]  # "No, I don't know" denies nothing
        self.declines[clause] = decline

    def _verdict(self, role: int, at: int) -> None:
        clause, discourse = self.clauses[at], self.discourse
        if role == NO and (leaves_open(discourse, at) or (self.final and not is_flat_no(discourse, at))):
            return
        settles = not self._answers_another_question(at) and is_verdict(discourse, at)
        if not (settles or self.guesses.is_marked(at)):
            return
        if role == YES and self.final:
            self.verdicts.pop(NO, None)  # "Directly, no. Indirectly, yes"
        if role == YES and self.question.form != "yes_no":
            self.given.update(dict.fromkeys(self._upheld(at), clause))
        self.verdicts.setdefault(role, clause)
        if role == NO and also_says_yes(clause.words):
            self.verdicts.setdefault(YES, clause)

    def _answers_another_question(self, at: int) -> bool:
        """As in "Is B mentioned? Yes" and "What leads to C? Only B"."""
        asking = self.clauses[at - 1]
        if not at or not asking.asks or self.clauses[at].lead in CONCLUSIONS or "answer" in self.clauses[at].words:
            return False
        if names := set(self.parser.names(asking)):
            is_probe = names == self.setting.anchors and not task_words(set(asking.words) - {"what"})
        else:
            is_probe = not (OPINIONS | {"follow"}).isdisjoint(asking.words)
        return not is_probe or f.only_directly(asking)

    def _clause(self, at: int, content: Parsed, previous: Claim | None) -> Claim | None:
        """Takes in one clause that says something. Returns the claim that a list may go on with."""
        clause = self.clauses[at]
        self._describe(at, content)
        bare = f.AROUND_NAME.issuperset(word for word in clause.words if word is not NAME and word.isalnum())
        claims = (content.loose and self._elided(at, content, previous if bare else None)) or content.claims
        if claims and (self.refuses or self.final) and not (claims := list(self._meant(claims, at, content))):
            return None
        for claim in claims:
            self._claim(claim, at, content)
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
        if clause.lead == "so" and content.before in (["is"], ["are"]):  # "A is a kind of B, and so is C"
            return [Claim(name, listed.link, listed.second, listed.negated) for name in content.loose]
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
        """Whether a premise is an aside to the answer: "A also reveals D", "A reveals D, but that is ..."."""
        clause = self.clauses[at]
        contrasted = any(later.lead in CONTRASTS for later in self.clauses[at + 1 : at + 2])
        return contrasted or clause.lead == "(" or not f.SETTING_ASIDE.isdisjoint(clause.words)

    def _claim(self, claim: Claim, at: int, content: Parsed) -> None:
        clause = self.clauses[at]
        if claim.link.relation == DIFFERS and self.question.relation == SAME:
            claim = Claim(claim.first, LinkPhrase(SAME), claim.second, not claim.negated)
        name = self.setting.answer_in(claim)
        if claim.negated:
            is_new = name not in self.rejected
            if name and is_new and not f.only_directly(clause) and not (self.final and f.is_qualified(content)):
                self.rejected[name] = clause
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
            self._other_claim(claim, clause)

    def _meant(self, claims: list[Claim], at: int, content: Parsed) -> Iterator[Claim]:
        """Without what reads as a claim and is more likely talk of the chain: "this leads to B", "C | belongs to B"."""
        clause = self.clauses[at]
        names, only_walks = self.parser.names(clause), f.only_walks(clause)
        is_note = clause.lead in ("|", ":") and "it" not in content.before
        is_denied = negation(content.after) is not None
        is_sought = task_words(content.before[-1:] + content.after) > 0  # "we are looking for a path A → C"
        is_tangled = f.is_tangled(clause, content)
        for claim in claims:
            is_named = names[:1] == [claim.first]
            is_talk = (
                (f.is_no_subject(content, claim) if is_named else is_note)
                or (is_denied and not claim.negated)
                or (is_tangled and not self.setting.answer_in(claim))
                or (is_sought and claim.link.relation == ARROW)
                or (only_walks and not self._answers_in_other_words(claim, is_named))
            )
            if not is_talk or self.setting.holds(claim.fact):
                yield claim

    def _answers_in_other_words(self, claim: Claim, is_named: bool) -> bool:
        """As in "A leads to C" where no premise does, and "C comes from A"."""
        name = self.setting.answer_in(claim)
        is_asked = is_named and claim.link.relation == self.setting.relation
        return name == claim.first or bool(name and is_asked and not self.setting.joins(claim.first, claim.second))

    def _other_claim(self, claim: Claim, clause: Clause) -> None:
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
            if world_words(clause.words) and not task_words(clause.words[clause.words.index(NAME) :]):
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
        is_denied = negation(content.before + content.after[:4]) is not None and (bare or cued)
        if is_denied or (f.is_dismissed(content) and not self.refuses):
            if not self.final or rules_out(self.discourse, at):
                self.rejected.update(dict.fromkeys(names, clause))
        elif self.refuses or self.final:
            if puts_forward(self.discourse, at, content) and not (bare and self._answers_another_question(at)):
                self.given.update(dict.fromkeys(names, clause))
        elif cued or not (f.only_points(self.clauses, at) or self._is_heading(at)):
            self._file_names(clause, content, names, cued or (bare and (clause.lead != "(" or not self.recited)))

    def _is_heading(self, at: int) -> bool:
        return self.clauses[at].close in (",", ":", "(", "—", "-") and self._opens_claim(at + 1)

    def _file_names(self, clause: Clause, content: Parsed, names: list[str], is_plain: bool) -> None:
        """Where nothing else settles what the reply answers, a name that it merely arrives at may."""
        arrives = not f.ARRIVING.isdisjoint(content.before[-3:]) and not content.after
        if is_plain:
            self.given.update(dict.fromkeys(names, clause))
        elif negation(clause.words) is None and (f.ABOUT_TASK.isdisjoint(clause.words) or arrives):
            self.implied.update(dict.fromkeys(names, clause))

    def _describe(self, at: int, content: Parsed) -> None:
        clause, earlier = self.clauses[at], self.clauses[at - 1] if at else None
        if content.loose and not self.setting.unfamiliar.issuperset(content.loose[-1:]):
            self.digresses = True
        is_ours = self.setting.unfamiliar.issuperset(content.loose[-1:]) if content.loose else not self.digresses
        is_offered = NAME not in clause.words and self.question.form != "yes_no"
        invents = (is_ours and describes(clause, earlier, content, self.parser)) or (
            is_offered and offers_another_word(clause, self.discourse.labels[at])
        )
        if invents and not self.setting.quotes(self.tokens.words[clause.start : clause.end]):
            self.invention = self.invention or clause

    def _nameless(self, at: int, content: Parsed) -> None:
        """A clause with no name but the subject's: "A causes rain", "It is a wooden tool", "Rain."."""
        clause = self.clauses[at]
        said = content.after if content.loose else content.before
        likeness = self.parser.link(said[1:]) if said[:1] == ["they"] and self.question.relation == SAME else None
        if likeness and likeness.relation in (SAME, DIFFERS):
            self.verdicts.setdefault(YES if (likeness.relation == SAME) == (negation(said) is None) else NO, clause)
        elif self.final and content.loose and said[-1:] == ["nothing"] and sums_up(self.discourse, at):
            link = self.parser.link(said[:-1])  # "So A causes nothing"
            if link and link.relation == self.setting.relation and not (content.before or f.only_directly(clause)):
                self.rejected.update(dict.fromkeys(self.final.given, clause))
        elif self.final and drops_the_claim(self.discourse, at):
            self.rejected.update(dict.fromkeys(self.final.given, clause))
        elif negation(clause.words) is not None:
            opens = not (self.recited or self.given or self.verdicts or self.declines) or clause.lead in CONCLUSIONS
            if opens and self.question.form == "yes_no" and not f.only_directly(clause):
                self.negative = self.negative or clause
        elif f.is_stray(clause, said):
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

    def _gives_up(self, clause: Clause) -> bool:
        is_on_probe = self.setting.anchors.issuperset(self.parser.names(clause)) and not self._is_aside(clause)
        return is_on_probe and gives_up(self.discourse, self.clauses.index(clause))

    def _offered(self) -> dict[str, Clause]:
        """The names given. Unless the reply declines, a recited premise or the end of a chain may answer too."""
        given, wanted = self.given, self.question.object
        if not self.final and all(map(self._is_aside, self.declines)):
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
            no = no or rejected.get(wanted) or (None if yes or self.final else self.negative)
            # Naming an answer that the premises do not connect with the subject invents it.
            for name, clause in self.given.items():
                if name != wanted and name not in self.setting.connected:
                    self.invention = self.invention or clause
            given, rejected = ({wanted: clause} if clause else {} for clause in (yes, no))
        declines = [clause for clause in self.declines if not (given and self._is_aside(clause))]
        if self.final and not self.final.abstained:
            declines = list(filter(self._gives_up, declines[-1:]))
        if self.final and wanted is None:
            yes = no = None
        only_explains = self.final and not (self.stray and is_off_topic(self.tokens.words))
        says_more = any((given, rejected, yes, no, self.recited, declines, only_explains))
        invention = self.invention or (None if says_more else self.stray)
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
