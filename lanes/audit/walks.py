"""Reasoners with one flaw each. Apart from it they do their best, so that a lane must catch that very flaw."""

from collections.abc import Sequence
from dataclasses import dataclass

from lanes.english import Asked, Fact
from lanes.english.relations import IS, SAME_AS


@dataclass(frozen=True)
class Walk:
    """With no flaw set, this passes the built-in lanes."""

    max_hops: int | None = None
    any_relation: bool = False
    """When the right links lead nowhere, any will do."""
    backwards_along_is: bool = False
    backwards_along_others: bool = False
    is_suffices: bool = False
    """A path of "is" links alone counts as the relation that was asked."""
    ignores_anchor: bool = False

    def answer(self, facts: Sequence[Fact], asked: Asked) -> str | None:
        """The object of a yes/no question that it would affirm, or else the furthest name that it reaches."""
        subject = asked.counterpart or asked.subject
        hops = {
            name: n for relation in self._relations(facts, asked) for name, n in self._reach(facts, relation, subject)
        }
        if self.any_relation and not (asked.object in hops if asked.form == "yes_no" else hops):
            hops = dict(self._reach([fact._replace(relation=IS) for fact in facts], IS, subject))
        if asked.form == "yes_no":
            return asked.object if asked.object in hops else None
        return max(hops, key=hops.__getitem__, default=None)

    def _relations(self, facts: Sequence[Fact], asked: Asked) -> list[str]:
        if asked.relation:
            return [asked.relation]
        if not self.ignores_anchor:
            return [fact.relation for fact in facts if fact[1:] == (asked.subject, asked.object)]
        # Without the anchor, the best clue is a relation that some pair outside every chain stands in.
        names = [name for fact in facts for name in fact[1:]]
        return [fact.relation for fact in facts if names.count(fact.subject) == names.count(fact.object) == 1][:1]

    def _reach(self, facts: Sequence[Fact], relation: str, subject: str) -> list[tuple[str, int]]:
        links = [fact for fact in facts if fact.relation == relation or (fact.relation == IS and relation != SAME_AS)]
        if self.is_suffices:
            links = [fact._replace(relation=relation) for fact in facts if fact.relation in (IS, relation)]
        links += [Fact(fact.relation, fact.object, fact.subject) for fact in links if self._two_way(fact.relation)]
        reached, seen = [(subject, False, 0)], {subject}
        for name, crossed, hops in reached:
            for link in links if hops != self.max_hops else ():
                if link.subject == name and link.object not in seen:
                    seen.add(link.object)
                    reached.append((link.object, crossed or link.relation == relation, hops + 1))
        return [(name, hops) for name, crossed, hops in reached if crossed]

    def _two_way(self, relation: str) -> bool:
        return relation == SAME_AS or (self.backwards_along_is if relation == IS else self.backwards_along_others)
