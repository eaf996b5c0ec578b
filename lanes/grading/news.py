"""What a statement has that the question and its context lack."""

import re
from functools import cached_property
from itertools import pairwise

from lanes.grading.inquiry import STATED, TALK, WRITINGS
from lanes.grading.search import Search
from lanes.grading.statements import Statement
from lanes.grading.terms import GRAMMAR, Term, stem, terms_of

_CITING = STATED | WRITINGS | {"know", "refer", "refers"}
_PLACING = re.compile(
    r"(^|\b(but|so|that|says?|know) )(it|they|he|she)( is| are| was| were)? (in|at|on|about|an?|the|based|located|\d)"
)
"""In "it is in Corby" the pronoun may stand for what was asked about, whatever the context says is there."""
_REPEATED = 0.7
"""The share of a statement's words that the context must have, for the statement to repeat it."""


def _meaning(term: Term) -> object:
    return term.value or stem(term.key)


class News:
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

    def is_new(self, term: Term) -> bool:
        """Neither the question nor the context has it."""
        return not self._search.is_asked(term) and _meaning(term) not in self._known

    def facts(self, statement: Statement) -> list[Term]:
        """Its numbers, dates and names that the question lacks."""
        terms = statement.terms
        names = [it for at, it in enumerate(terms) if it.is_capitalised and (at or len(terms) == 1)]
        # "The three documents" and "from one shop to another" count nothing that was asked for.
        counting = {it for it, after in pairwise(terms) if after.key in WRITINGS and after.gap == " "}
        counting |= {it for it in terms if it.raw == "one" and "another" in statement.keys}
        figures = [it for it in terms if (it.value or any(map(str.isdigit, it.key))) and it not in counting]
        return [it for it in (*figures, *names) if it.key not in TALK and not self._search.is_asked(it)]

    def own(self, statement: Statement) -> list[Term]:
        """The terms by which it could say something of its own."""
        terms = (it for it in statement.terms if it.key not in GRAMMAR and it.key not in TALK)
        return [it for it in terms if not self._search.is_asked(it)]

    def has_a_new_value(self, statement: Statement) -> bool:
        return any(it.value and self.is_new(it) for it in statement.terms)

    def _repeats(self, statement: Statement) -> bool:
        """One sentence of the context has its values, most of its words, and all that it takes from the question."""
        terms = [it for it in statement.terms if it.key not in GRAMMAR and not (it.key in TALK and self.is_new(it))]
        words = set(map(_meaning, terms))
        needed = set(map(_meaning, (*filter(self._search.is_asked, terms), *self.facts(statement))))
        units = {_meaning(it) for before, it in pairwise(statement.terms) if before.value}
        if sum(isinstance(it, str) for it in words - units) < (1 if statement.keys & WRITINGS else 2):
            return False
        return any(needed <= it and len(words & it) >= _REPEATED * len(words) for it in self._sentences)

    def _cites(self, statement: Statement) -> bool:
        """ "Corby is mentioned", "that refers to the factory": it says what is there, and leaves the topic out."""
        if statement.keys.isdisjoint(_CITING) or statement.stems & self._search.topic:
            return False
        own = self.own(statement)
        return sum(map(self.is_new, own)) < min(2, len(own)) and not any(map(self.is_new, self.facts(statement)))

    def is_from_the_context(self, statement: Statement) -> bool:
        if not self._sentences or _PLACING.search(statement.words):
            return False
        return self._repeats(statement) or self._cites(statement)
