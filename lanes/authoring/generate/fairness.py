"""What may be labelled unanswerable. The word lists are model-written.

An answerable question rests only on what the flags declare. An unanswerable one must stay so for a generous reader,
who takes every relation as transitive, follows "is a" and "is in" across relations, and guesses at symmetry.
"""

import re

from lanes.authoring.generate.facts import Edge, Facts
from lanes.authoring.generate.reach import NO_PATH, Reach, Ways
from lanes.authoring.generate.wording import guessed

_SAME = re.compile(
    r"^is$|\b(?:same|alias|aka|synonym\w*|identical|equal\w*|equivalent|means|known as|called|name|label|nickname"
    r"|abbreviation|acronym|stands for|redirect\w*|translat\w+|duplicate\w*|renamed)\b"
)
_MUTUAL = re.compile(
    r"\b(?:neighbou?r\w*|border\w*|adjacent|adjoins|near\w*|next to|beside|close to|touches|overlaps|intersects|meets"
    r"|met|knows|sibling|brother|sister|cousin|twin\w*|spouse|married|marries|partner\w*|\w*friend\w*|colleague|\w+mate"
    r"|similar|resembles|related|relative|connect\w*|link\w*|opposite|opposes|antonym|differ\w*|distinct|rival|ally"
    r"|enemy|competitor|peer|parallel|matches|contradicts|see also|co ?(?:author|work|star|occur|found)\w*|with)\b"
)
_UPWARD = re.compile(
    r"^is a$|^is (?:in|inside|within)$|\b(?:kind|type|sort|form|instance|subclass|subtype|subset|part|member|capital"
    r"|city|region|division|subsidiary|ancestor|parent|father|mother) of$|\b(?:located|situated|contained|lies|belongs"
    r"|precedes|before|causes|leads to)\b"
)
_DOWNWARD = re.compile(
    r"^(?:contains|includes|comprises|has|consists of)$|\b(?:superclass|category|class|location|country|continent"
    r"|descendant|child|son|daughter) of$|\b(?:follows|after|caused by)\b"
)
_NEAR = 3
_SAMPLE = 2000


def may_equate(relation: str) -> bool:
    """Whether a relation, named as in a row, might say that two names are one."""
    return _SAME.search(guessed(relation).text.casefold()) is not None


class Fairness:
    def __init__(self, facts: Facts) -> None:
        self._facts, self.reach = facts, Reach(facts)
        self._same, self._down = self._worded(_SAME), self._worded(_DOWNWARD)
        up = self._worded(_UPWARD) | {at for at, each in enumerate(facts.relations) if each.transitive}
        up -= self._down
        self._all = frozenset(range(len(facts.relations)))
        self._mutual = self._same | self._worded(_MUTUAL) | set(filter(self._seems_mutual, self._all))
        both = self._same | (self._mutual & (up | self._down))
        self._carriers = Ways(up | both, self._down | both)

    def _worded(self, pattern: re.Pattern[str]) -> frozenset[int]:
        relations = self._facts.relations
        return frozenset(at for at, each in enumerate(relations) if pattern.search(each.wording.text.casefold()))

    def _seems_mutual(self, relation: int) -> bool:
        """It is declared so, or in a language that the word lists cannot judge, or often stated both ways."""
        facts = self._facts
        if facts.relations[relation].symmetric or not facts.relations[relation].wording.text.isascii():
            return facts.relations[relation].symmetric or not facts.relations[relation].transitive
        back = [a != b and Edge(b, relation, a) in facts for a, _, b in facts.edges(relation, 200)]
        return sum(back) * 10 > len(back)

    def may_be_mutual(self, relation: int) -> bool:
        return relation in self._mutual

    def declared(self, relation: int) -> Ways:
        own = frozenset([relation])
        return Ways(own, own if self._facts.relations[relation].symmetric else frozenset())

    def unbridged(self, claim: Edge) -> bool:
        start, relation, end = claim
        carriers = self._carriers.reversed() if relation in self._down else self._carriers
        ways = Ways(carriers.along | {relation}, carriers.against | ({relation} & self._mutual))
        if start == end or self.reach.never(start, end, ways):
            return start != end
        # A relation that runs in long circles, as "borders" does, is plainly not transitive.
        return (
            relation not in self._carriers.along | self._carriers.against
            and self.reach.distance(start, end, ways, _NEAR) == NO_PATH
            and self.reach.on_one_cycle(start, end, ways)
        )

    def strangers(self, one: int, other: int) -> bool:
        """No fact, or two in a row, leads from either to the other. One might imply the relation that is asked."""
        ways = Ways(self._all)
        return all(self.reach.distance(one, other, each, 2) == NO_PATH for each in (ways, ways.reversed()))

    def silent(self, subject: int, other: int) -> bool:
        """No fact of any relation has that subject and that object."""
        return self.reach.distance(subject, other, Ways(self._all), 1) == NO_PATH

    def distinct(self, one: int, other: int) -> bool:
        """Nothing says that they are the same: no chain of other names, and no circle such as each being the other."""
        never = self.reach.never
        return one != other and (never(one, other, self._carriers) or never(other, one, self._carriers))

    def may_mean_same(self, relation: int) -> bool:
        return relation in self._same or not self._facts.relations[relation].wording.text.isascii()

    def unrelated(self, stated: int, asked: int) -> bool:
        """The two take different sorts of object, so that one does not imply the other as "mother" does "parent"."""
        edges = self._facts.edges(stated, _SAMPLE)
        return not any(self._facts.around(edge.object, asked, incoming=True) for edge in edges)
