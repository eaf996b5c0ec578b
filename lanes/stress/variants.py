"""A case with its premises in another order, among unrelated ones, or with a longer chain. Its label stays true."""

from collections.abc import Callable, Sequence

from lanes import limits
from lanes.authoring.dice import Dice
from lanes.english.relations import IS, SAME_AS
from lanes.scoring.twins import BRIDGED, BROKEN, TWINS, fields
from lanes.stress.grounds import Grounds, Link, links_of
from lanes.stress.names import new_names
from lanes.types.lane import Case


def _rearranged(case: Case, rank: Callable[[int], object]) -> Case:
    """Both twins alike, so that they still differ in the same places."""
    changed = dict(case)
    for twin in TWINS:
        ranked = sorted((rank(at), at, premise) for at, premise in enumerate(case[twin]["premises"]))
        changed[twin] = case[twin] | {"premises": [premise for *_, premise in ranked]}
    return changed


def _size(case: Case) -> int:
    return max(len(case[twin]["premises"]) for twin in TWINS)


def shuffled(case: Case, _: Grounds, dice: Dice) -> Case:
    places = list(range(_size(case)))
    while (order := dice.shuffled(places)) == places and len(places) > 1:
        continue
    return _rearranged(case, order.index)


def in_proof_order(case: Case, grounds: Grounds, _: Dice, *, backwards: bool = False) -> Case:
    """The proof first, and then the other premises."""
    order = list(dict.fromkeys([*grounds.proof(case), *range(_size(case))]))
    return _rearranged(case, order[:: -1 if backwards else 1].index)


def _inserted(premises: Sequence[str], more: Sequence[tuple[int, str]]) -> list[str]:
    """Each before the premise at its place."""
    ranked = [*((at, 0, text) for at, text in more), *((at, 1, text) for at, text in enumerate(premises))]
    return [text for *_, text in sorted(ranked, key=lambda it: it[:2])]


def padded(case: Case, _: Grounds, dice: Dice, *, count: int) -> Case | None:
    """The new premises use the case's own relations, between names that it does not have."""
    if max(_size(case), len(case["entities"])) + count + 2 > limits.TURNS:
        return None
    names = new_names(dice, count + 1, case["entities"])
    wordings = [link.wording for link in links_of(case, BRIDGED).values()]
    links = [Link(name, dice.pick(wordings), dice.pick(names[at + 1 :])) for at, name in enumerate(names[:-1])]
    more = [(dice.below(_size(case) + 1), link.text) for link in dice.shuffled(links)]
    changed = {twin: case[twin] | {"premises": _inserted(case[twin]["premises"], more)} for twin in TWINS}
    return case | changed | {"entities": sorted([*case["entities"], *names])}


def _asks_the_same(before: Case, after: Case) -> bool:
    """An open question must not gain an answer, unless it already had several and so asks for the furthest."""
    for twin in TWINS:
        old, new = before[twin]["derivable"], after[twin]["derivable"]
        if fields(before, twin)["form"] != "yes_no" and old != new and len(old) < (2 if twin == BRIDGED else 1):
            return False
    return True


def _split(case: Case, grounds: Grounds, dice: Dice, at: int, link: Link) -> Case:
    (name,), text = new_names(dice, 1, case["entities"]), case[BRIDGED]["premises"][at]
    more = [(dice.below(_size(case) + 1), link._replace(subject=name).text)]
    for twin in TWINS:
        kept = [link._replace(object=name).text if it == text else it for it in case[twin]["premises"]]
        case = grounds.with_premises(case, twin, _inserted(kept, more), [name])
    return case | {"depth": case["depth"] + 1}


def _one_deeper(case: Case, grounds: Grounds, dice: Dice) -> Case | None:
    links, premises = links_of(case, BRIDGED), case[BRIDGED]["premises"]
    chain = {at: links[at] for at in grounds.proof(case) if at in links}
    relations = [link.fact.relation for link in chain.values()]
    for at, link in dice.shuffled(chain.items()):
        # A question about one link of "causes" does not say "directly or indirectly", so that link stays one.
        carries = grounds.is_declared or link.fact.relation in (IS, SAME_AS) or relations.count(link.fact.relation) > 1
        is_anchor = case["form"] == "analogy" and link.fact.relation != IS
        if carries and not is_anchor and premises[at] in case[BROKEN]["premises"]:
            deeper = _split(case, grounds, dice, at, link)
            is_longer = grounds.holds(deeper) and len(grounds.proof(deeper)) > len(grounds.proof(case))
            if is_longer and _asks_the_same(case, deeper):
                return deeper
    return None


def deepened(case: Case, grounds: Grounds, dice: Dice, *, depth: int) -> Case | None:
    """Puts new names into links of the chain that both twins have. None if no link can take one."""
    while case["depth"] < depth and (deeper := _one_deeper(case, grounds, dice)):
        case = deeper
    return case if case["depth"] == depth else None
