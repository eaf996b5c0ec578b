"""One conversation with the reference runtime: an answer with its chain, or a refusal with its reason."""

import hashlib
import json
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from lanes.english import Asked, Fact, is_question, parse_statement, readings, sentences
from lanes.english.relations import IS, SAME_AS, usual_wording
from lanes.errors import LanesError
from lanes.reference.graph import INVERSES, Graph, SourcedFact, derive
from lanes.reference.packs import mounted
from lanes.types.reply import Reply

_TAUGHT = "taught"
_SOURCES = (_TAUGHT, "alignment", "pack")
"""A chain that draws on several is credited to the first."""


class Reference:
    """A fresh conversation. With `bridge_check=False` it answers by association what it cannot derive."""

    def __init__(self, *, bridge_check: bool = True) -> None:
        if not isinstance(bridge_check, bool):
            raise LanesError(f"the reference runtime's bridge_check is {bridge_check!r}; make it true or false")
        self._bridge_check = bridge_check
        self._graph = Graph(mounted().graph)
        self._trace = ""

    def __call__(self, text: str) -> Reply:
        """Learns every statement in the turn, then answers its last question. Asking never adds a fact."""
        parts = sentences(text)
        facts = [fact for part in parts if (fact := parse_statement(part))]
        for fact in facts:
            self._graph.add(fact, _TAUGHT)
        if questions := [part for part in parts if is_question(part)]:
            said = self._answer(questions[-1])
        elif facts:
            said = Reply("Noted.", grounding_source=_TAUGHT, refused=False)
        else:
            said = _refusal("I cannot read that as a fact or a question")
        # Chained, so that a turn's hash covers all that led to it. JSON in ASCII is the same bytes everywhere.
        step = json.dumps([self._trace, text, facts, said.surface, said.walk_surface, said.grounding_source])
        self._trace = hashlib.blake2b(step.encode("ascii"), digest_size=8).hexdigest()
        return Reply(said.surface, said.walk_surface, said.grounding_source, len(facts), self._trace, said.refused)

    def _answer(self, question: str) -> Reply:
        """Takes the likeliest of the readings that leave the fewest names unknown."""
        asked = min(readings(question), key=lambda each: len(_unknown_names(self._graph, each)), default=None)
        if asked is None:
            return _refusal("I cannot read that question")
        said = _derived_answer(self._graph, asked)
        return _guess(self._graph, asked) or said if said.refused and not self._bridge_check else said


def _unknown_names(graph: Graph, asked: Asked) -> list[str]:
    names = (asked.subject, asked.object, asked.counterpart)
    return [name for name in names if name and name not in graph and name not in mounted().lexicon]


def _refusal(reason: str, source: str = "none") -> Reply:
    return Reply(f"I don't know: {reason}.", grounding_source=source, refused=True)


def _derived_answer(graph: Graph, asked: Asked) -> Reply:
    if unknown := _unknown_names(graph, asked):
        return _refusal(f"I have never been taught about {_listed(unknown, 'or')}", "oov")
    if asked.counterpart:
        return _analogy(graph, asked, asked.counterpart)
    assert asked.relation is not None  # only an analogy leaves it unnamed
    if asked.object:
        return _yes_no(graph, Fact(asked.relation, asked.subject, asked.object))
    derived = derive(graph, asked.relation, asked.subject)
    if not derived.objects:
        return _refusal(f"nothing I was taught says what {asked.subject} {usual_wording(asked.relation)}")
    names = derived.furthest() if asked.furthest else list(derived.objects)
    # Every other object lies on the chain to one of the furthest, so those chains show them all.
    chains = [derived.chain(name) for name in derived.furthest()]
    return _grounded(f"The answer is {_listed(names, 'and')}.", chains)


def _guess(graph: Graph, asked: Asked) -> Reply | None:
    """The answer when no bridge is asked for. None when the question calls nothing to mind."""
    if asked.form == "yes_no" and asked.relation and asked.object:
        if not _associated(graph, asked.subject, asked.object):
            return None
        surface = f"Yes, {_said(Fact(asked.relation, asked.subject, asked.object))}."
    elif nearest := next(_associates(graph, asked.counterpart or asked.subject), None):
        surface = f"The answer is {nearest}."
    else:
        return None
    return Reply(surface, grounding_source="association", refused=False)


def _yes_no(graph: Graph, claim: Fact) -> Reply:
    derived = derive(graph, claim.relation, claim.subject)
    if claim.object in derived.objects:
        return _grounded(f"Yes, {_said(claim)}.", [derived.chain(claim.object)])
    if claim.relation != SAME_AS:
        return _refusal(f"nothing I was taught links {claim.subject} to {claim.object} in that way")
    if claim.subject == claim.object:
        return Reply(f"Yes, {_said(claim)}.", grounding_source="identity", refused=False)
    return _refusal(f"nothing I was taught equates {claim.subject} with {claim.object}")


def _analogy(graph: Graph, asked: Asked, counterpart: str) -> Reply:
    """The first pair fixes the relation, and the answer is what the counterpart has under it."""
    anchors = _anchors(graph, asked)
    if not anchors:
        return _refusal(f"nothing I was taught gives {asked.subject} a relation to carry over")
    for relation, anchor in anchors:
        derived = derive(graph, relation, counterpart)
        if nearest := next(iter(derived.objects), None):
            return _grounded(f"By analogy, the answer is {nearest}.", [anchor, derived.chain(nearest)])
    return _refusal(f"nothing I was taught says what {counterpart} {usual_wording(anchors[0][0])}")


def _anchors(graph: Graph, asked: Asked) -> list[tuple[str, list[SourcedFact]]]:
    """Each relation that the analogy may rest on, with the chain that shows it. The most direct comes first."""
    relations = [asked.relation] if asked.relation else _relations_near(graph, asked.subject)
    anchors = []
    for relation in relations:
        derived = derive(graph, relation, asked.subject)
        name = asked.object or next(iter(derived.objects), "")
        if name in derived.objects:
            anchors.append((relation, derived.chain(name)))
    return sorted(anchors, key=lambda anchor: len(anchor[1]))


def _relations_near(graph: Graph, name: str) -> list[str]:
    """The relations of the name and of all that it is a kind of, with their inverses."""
    names = [name, *derive(graph, IS, name).objects, *derive(graph, SAME_AS, name).objects]
    found = [link.fact.relation for each in names for link, _ in graph.around(each)]
    return list(dict.fromkeys(found + [INVERSES[relation] for relation in found if relation in INVERSES]))


def _grounded(surface: str, chains: Iterable[Sequence[SourcedFact]]) -> Reply:
    links = list(dict.fromkeys(link for chain in chains for link in chain))
    source = min((link.source for link in links), key=_SOURCES.index)
    return Reply(surface, "; ".join(_said(link.fact) for link in links), source, refused=False)


def _said(fact: Fact) -> str:
    return f"{fact.subject} {usual_wording(fact.relation)} {fact.object}"


def _listed(names: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else names[0]


def _associates(graph: Graph, name: str) -> Iterator[str]:
    """Every name that this one calls to mind, nearest first: by a fact, a sibling group, or its spelling.

    The baseline goes by this instead of a bridge, whatever the relation or its direction.
    """
    seen = {name}
    queue = deque([name])
    while queue:
        for other in _neighbours(graph, queue.popleft()):
            if other not in seen:
                seen.add(other)
                queue.append(other)
                yield other


def _associated(graph: Graph, first: str, second: str) -> bool:
    near = {second, *_neighbours(graph, second)}
    return first in near or any(name in near for name in _associates(graph, first))


def _neighbours(graph: Graph, name: str) -> list[str]:
    packs = mounted()
    siblings = packs.groups[packs.lexicon[name].group] if name in packs.lexicon else []
    return [other for _, other in graph.around(name)] + siblings or _spelled_like(name)


def _spelled_like(name: str) -> list[str]:
    shared = Counter(word for trigram in _trigrams(name) for word in _words_by_trigram().get(trigram, ()))
    return [word for word, _ in shared.most_common(1)]


def _trigrams(name: str) -> list[str]:
    padded = f" {name} "
    return [padded[at : at + 3] for at in range(len(name))]


@cache
def _words_by_trigram() -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for word in mounted().lexicon:
        for trigram in _trigrams(word):
            index.setdefault(trigram, []).append(word)
    return index
