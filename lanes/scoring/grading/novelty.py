"""What a statement has that the question and its context lack."""

from functools import cached_property
from itertools import pairwise

from lanes.scoring.grading.search import GENERAL, Search, Statement
from lanes.text.inquiry import KNOWLEDGE, LACKING, STATING, TALK
from lanes.text.patterns import pattern, word_set
from lanes.text.terms import Term, stem, terms_of
from lanes.text.vocabulary import GRAMMAR, NEGATIONS

_PLACING = pattern(
    r"(^|\b(but|so|that|says?|know) )(it|they|he|she)( is| are| was| were)? "
    r"((in|at|on|about|an?|the|based|located)\b|\d)"
)
"""In "it is in Corby" the pronoun may stand for what was asked about, whatever the context says is there."""
_CITING = STATING | KNOWLEDGE | word_set("refers given appears appear")
_COUNTED_IN_A_TEXT = KNOWLEDGE | word_set("numbers dates names people")


def _meaning(term: Term) -> object:
    """A word's first letters, so that "builder" retells "building"."""
    return term.value or stem(term.key)[:5]


class Novelty:
    def __init__(self, search: Search) -> None:
        self._search = search

    @cached_property
    def _sentences(self) -> list[set[object]]:
        """The words and values of each sentence of the context."""
        question = self._search.question
        sentences: dict[int, set[object]] = {}
        for term in terms_of(f"{question.context}\n{question.refusal_choice or ''}"):
            sentences.setdefault(term.sentence, set()).add(_meaning(term))
        return list(sentences.values())

    @cached_property
    def _known(self) -> set[object]:
        return set().union(*self._sentences)

    @cached_property
    def _first_denial(self) -> int:
        terms = self._search.terms
        return next((at for at, it in enumerate(terms) if it.key in NEGATIONS or it.key in LACKING), len(terms))

    def is_new(self, term: Term) -> bool:
        """Neither the question nor the context has it."""
        return not self._search.is_asked(term) and _meaning(term) not in self._known

    def counts_nothing(self, statement: Statement, at: int) -> bool:
        """As in "the three documents", "step 2" and "I did not find one"."""
        terms = statement.terms
        after = terms[at + 1] if at + 1 < len(terms) and terms[at + 1].gap == " " else None
        if terms[at].raw.lower() == "one" and len(terms) > 3:
            return not after or after.key in GRAMMAR or not statement.keys.isdisjoint({"another", "next"})
        is_cited = not statement.keys.isdisjoint(_CITING) and terms[at].raw.isalpha()
        is_in_a_text = is_cited and after and after.key in _COUNTED_IN_A_TEXT and not self._search.is_asked(after)
        return bool(is_in_a_text or (at and terms[at - 1].key == "step"))

    def facts(self, statement: Statement) -> list[Term]:
        """Its numbers, dates and names that the question lacks."""
        terms = statement.terms
        is_bare = len(terms) == 1 and not statement.text.endswith(":")
        names = [it for at, it in enumerate(terms) if it.is_capitalised and (at or is_bare)]
        figures = [
            it
            for at, it in enumerate(terms)
            if (it.value or any(map(str.isdigit, it.key))) and not self.counts_nothing(statement, at)
        ]
        return [it for it in (*figures, *names) if it.key not in TALK and not self._search.is_asked(it)]

    def answers(self, statement: Statement) -> list[Term]:
        """Those of its facts that are of the sort that was asked for."""
        return list(filter(self._search.may_answer, self.facts(statement)))

    def own(self, statement: Statement) -> list[Term]:
        """The terms by which it could say something of its own."""
        facts = set(self.facts(statement))
        terms = (it for it in statement.terms if it.key not in GRAMMAR and it.key not in TALK)
        return [it for it in terms if not self._search.is_asked(it) and (not it.value or it in facts)]

    def _retells(self, statement: Statement) -> bool:
        search, terms = self._search, statement.terms
        own, answers = self.own(statement), set(self.answers(statement))
        asked = {_meaning(it) for it in terms if search.is_asked(it) and (it.value or stem(it.key) in search.topic)}
        joined = asked | set(map(_meaning, answers))
        sentences = [it for it in self._sentences if joined <= it]
        if asked and not (sentences and statement.keys.isdisjoint(NEGATIONS)):
            return False
        # A unit and a first name belong to their fact.
        of_facts = answers | {it for before, it in pairwise(terms) if before.value}
        of_facts |= {it for it, after in pairwise(terms) if it.is_capitalised and after in answers and after.gap == " "}
        words = [it for it in terms if not (it.key in GRAMMAR or it.key in GENERAL or it.value or search.is_asked(it))]
        words = [it for it in words if it not in of_facts]
        new = sum(self.is_new(it) and it.key not in TALK for it in words)
        if statement.stems.isdisjoint(search.topic) and not statement.keys.isdisjoint(_CITING):
            return new < min(2, len(own))
        if answers:  # they must come with what the context says of them
            retold = max(sum(_meaning(word) in it for word in words) for it in sentences or [self._known])
            return retold >= max(1, new)
        # A recap comes before the refusal, and a guess after it.
        may_infer = search.asks_why or (asked and search.asks_whether) or statement.start > self._first_denial
        return bool(own) and len(own) + len(asked) > 1 and new <= (0 if may_infer else len(own) // 2)

    def is_from_the_context(self, statement: Statement) -> bool:
        """It retells the context, and joins nothing to the question's words that the context does not."""
        if not self._sentences or _PLACING.search(statement.words) or any(map(self.is_new, self.facts(statement))):
            return False
        joint = next((at for at, it in enumerate(statement.terms[:-1]) if at and it.key == "and"), 0)
        halves = (statement.part(0, joint), statement.part(joint + 1, len(statement.terms))) if joint else ()
        return self._retells(statement) or (bool(halves) and all(map(self._retells, halves)))
