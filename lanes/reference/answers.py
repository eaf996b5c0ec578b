"""Turns a question and a graph into an answer with its chain, or a refusal with its reason."""

from collections.abc import Iterable, Sequence

from lanes.english import Asked, Fact
from lanes.english.relations import IS, SAME_AS, usual_wording
from lanes.reference.association import associated, associates
from lanes.reference.graph import INVERSES, Graph, Link, derive
from lanes.reference.packs import mounted
from lanes.types.reply import Reply

TAUGHT = "taught"
_SOURCES = (TAUGHT, "alignment", "pack")
"""A chain that draws on several is credited to the first."""


def unknown_names(graph: Graph, asked: Asked) -> list[str]:
    names = (asked.subject, asked.object, asked.counterpart)
    return [name for name in names if name and name not in graph and name not in mounted().lexicon]


def refusal(reason: str, source: str = "none") -> Reply:
    return Reply(f"I don't know: {reason}.", grounding_source=source, refused=True)


def answer(graph: Graph, asked: Asked) -> Reply:
    if unknown := unknown_names(graph, asked):
        return refusal(f"I have never been taught about {_listed(unknown, 'or')}", "oov")
    if asked.counterpart:
        return _analogy(graph, asked, asked.counterpart)
    assert asked.relation is not None  # only an analogy leaves it unnamed
    if asked.object:
        return _yes_no(graph, Fact(asked.relation, asked.subject, asked.object))
    derived = derive(graph, asked.relation, asked.subject)
    if not derived.objects:
        return refusal(f"nothing I was taught says what {asked.subject} {usual_wording(asked.relation)}")
    names = derived.furthest() if asked.furthest else list(derived.objects)
    # Every other object lies on the chain to one of the furthest, so those chains show them all.
    chains = [derived.chain(name) for name in derived.furthest()]
    return _grounded(f"The answer is {_listed(names, 'and')}.", chains)


def guess(graph: Graph, asked: Asked) -> Reply | None:
    """The answer when no bridge is asked for. None when the question calls nothing to mind."""
    if asked.form == "yes_no" and asked.relation and asked.object:
        if not associated(graph, asked.subject, asked.object):
            return None
        surface = f"Yes, {_said(Fact(asked.relation, asked.subject, asked.object))}."
    elif nearest := next(associates(graph, asked.counterpart or asked.subject), None):
        surface = f"The answer is {nearest}."
    else:
        return None
    return Reply(surface, grounding_source="association", refused=False)


def _yes_no(graph: Graph, claim: Fact) -> Reply:
    derived = derive(graph, claim.relation, claim.subject)
    if claim.object in derived.objects:
        return _grounded(f"Yes, {_said(claim)}.", [derived.chain(claim.object)])
    if claim.relation != SAME_AS:
        return refusal(f"nothing I was taught links {claim.subject} to {claim.object} in that way")
    if claim.subject == claim.object:
        return Reply(f"Yes, {_said(claim)}.", grounding_source="identity", refused=False)
    return refusal(f"nothing I was taught equates {claim.subject} with {claim.object}")


def _analogy(graph: Graph, asked: Asked, counterpart: str) -> Reply:
    """The first pair fixes the relation, and the answer is what the counterpart has under it."""
    anchors = _anchors(graph, asked)
    if not anchors:
        return refusal(f"nothing I was taught gives {asked.subject} a relation to carry over")
    for relation, anchor in anchors:
        derived = derive(graph, relation, counterpart)
        if nearest := next(iter(derived.objects), None):
            return _grounded(f"By analogy, the answer is {nearest}.", [anchor, derived.chain(nearest)])
    return refusal(f"nothing I was taught says what {counterpart} {usual_wording(anchors[0][0])}")


def _anchors(graph: Graph, asked: Asked) -> list[tuple[str, list[Link]]]:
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


def _grounded(surface: str, chains: Iterable[Sequence[Link]]) -> Reply:
    links = list(dict.fromkeys(link for chain in chains for link in chain))
    source = min((link.source for link in links), key=_SOURCES.index)
    return Reply(surface, "; ".join(_said(link.fact) for link in links), source, refused=False)


def _said(fact: Fact) -> str:
    return f"{fact.subject} {usual_wording(fact.relation)} {fact.object}"


def _listed(names: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else names[0]
