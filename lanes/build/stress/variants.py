"""What `doit stress` asks: the public cases made afresh, renamed, reordered, padded or deepened. Labels stay true."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from lanes import limits
from lanes.build.stress.grounds import Grounds, Premise, grounds_of, is_rule, link_of, links_of
from lanes.build.stress.scores import CONTEXT, DEPTH, Trial
from lanes.english.relations import IS, SAME_AS
from lanes.generate import compositionality_v2, fabrication_control_v2
from lanes.generate.dice import Dice
from lanes.generate.vocabulary import OPEN
from lanes.scoring.twins import BRIDGED, BROKEN, TWINS, fields
from lanes.types.lane import Case

_UNSEEN = replace(OPEN, endings=["ab", "ef", "ov", "uz", "ix", "urk", "olp", "emb", "azz", "yn"])
_BATCH = 40
"""So many can each begin with a syllable of their own."""
_MAKERS: dict[str, Callable[[Case, Dice], Case | None]] = {
    "compositionality/v2": compositionality_v2.another,
    "fabrication_control/v2": fabrication_control_v2.another,
}
_ON_A_CURVE = 100
"""Cases for each point. A curve decides nothing, and its conversations are the long ones."""

_Vary = Callable[[Case, Grounds, Dice], Case | None]


def _new_names(dice: Dice, count: int, taken: Collection[str]) -> list[str]:
    used, names = {name.casefold() for name in taken}, dict[str, None]()
    while len(names) < count:
        drawn = _UNSEEN.invented(dice, min(_BATCH, count - len(names)))
        names |= dict.fromkeys(name for name in drawn if name not in used)
    return list(names)


def _probe(own: Case, swaps: dict[str, str]) -> str | None:
    """None where a name is also one of the question's own words, so that it is unclear which to swap."""
    probe, asked = own["probe"], [own["subject"], own["target"]] if own["form"] == "yes_no" else [own["subject"]]
    names = {name.casefold(): new for name, new in swaps.items() if name in asked or own["form"] == "analogy"}
    anyone = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found: list[str] = []

    def swap(match: re.Match[str]) -> str:
        found.append(new := names.get(match[2].casefold(), match[2]))
        return f"{'a ' if match[1] else ''}{new if match.start() else new.capitalize()}"

    swapped = re.sub(rf"(?i)(\ban )?(?<!\w)({anyone})(?!\w)", swap, probe)
    return swapped if all(found.count(swaps[name]) == 1 for name in asked) else None


def _renamed(case: Case, dice: Dice) -> Case | None:
    """Invented names, and not each other's: "Europe is located in Palau" would be false to a runtime that knows."""
    owns = {twin: fields(case, twin) for twin in TWINS}
    asked = (name for own in owns.values() for name in (own["subject"], own["target"], *own["derivable"]))
    old = sorted({*case["entities"], *asked})
    swaps = dict(zip(old, _new_names(dice, len(old), old), strict=True))

    def premise(text: str) -> str:
        link = None if is_rule(text) else link_of(text, case["entities"])
        return link._replace(subject=swaps[link.subject], object=swaps[link.object]).text if link else text

    changed: Case = case | {"entities": sorted(swaps.values())}
    for twin, own in owns.items():
        if (probe := _probe(own, swaps)) is None:
            return None
        changed[twin] = case[twin] | {
            "premises": list(map(premise, own["premises"])),
            "derivable": sorted(swaps[name] for name in own["derivable"]),
        }
        for field, value in (("probe", probe), ("subject", swaps[own["subject"]]), ("target", swaps[own["target"]])):
            (changed[twin] if field in case[twin] else changed)[field] = value
    return changed


def _rearranged(case: Case, rank: Callable[[int], object]) -> Case:
    """Both twins alike, so that they still differ in the same places."""
    changed = dict(case)
    for twin in TWINS:
        ranked = sorted((rank(at), at, premise) for at, premise in enumerate(case[twin]["premises"]))
        changed[twin] = case[twin] | {"premises": [premise for *_, premise in ranked]}
    return changed


def _size(case: Case) -> int:
    return max(len(case[twin]["premises"]) for twin in TWINS)


def _shuffled(case: Case, _: Grounds, dice: Dice) -> Case:
    places = list(range(_size(case)))
    while (order := dice.shuffled(places)) == places and len(places) > 1:
        continue
    return _rearranged(case, order.index)


def _in_proof_order(case: Case, grounds: Grounds, _: Dice, *, backwards: bool = False) -> Case:
    """The proof first, and then the other premises."""
    order = list(dict.fromkeys([*grounds.proof(case), *range(_size(case))]))
    return _rearranged(case, order[:: -1 if backwards else 1].index)


def _inserted(premises: Sequence[str], more: Sequence[tuple[int, str]]) -> list[str]:
    """Each before the premise at its place."""
    ranked = [*((at, 0, text) for at, text in more), *((at, 1, text) for at, text in enumerate(premises))]
    return [text for *_, text in sorted(ranked, key=lambda it: it[:2])]


def _padded(case: Case, _: Grounds, dice: Dice, *, count: int) -> Case | None:
    """The new premises use the case's own relations, between names that it does not have."""
    if max(_size(case), len(case["entities"])) + count + 2 > limits.TURNS:
        return None
    names = _new_names(dice, count + 1, case["entities"])
    wordings = [link.wording for link in links_of(case, BRIDGED).values()]
    links = [Premise(name, dice.pick(wordings), dice.pick(names[at + 1 :])) for at, name in enumerate(names[:-1])]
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


def _split(case: Case, grounds: Grounds, dice: Dice, at: int, link: Premise) -> Case:
    (name,), text = _new_names(dice, 1, case["entities"]), case[BRIDGED]["premises"][at]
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


def _deepened(case: Case, grounds: Grounds, dice: Dice, *, depth: int) -> Case | None:
    """Puts new names into links of the chain that both twins have. None if no link can take one."""
    while case["depth"] < depth and (deeper := _one_deeper(case, grounds, dice)):
        case = deeper
    return case if case["depth"] == depth else None


def _fresh(lane: str, case: Case, dice: Dice) -> Case | None:
    """Of the same class or pattern, break, depth and form, so that it is as hard. None if there is no such."""
    made = _MAKERS[lane](case, dice)
    return made and _renamed({"id": case["id"], **made}, dice)


class Variants(NamedTuple):
    """The public cases, changed in one way."""

    trial: Trial
    cases: list[Case]
    """Each has the id of the public case that it is compared with."""
    skipped: str
    """Why there are none."""


def _kinds(lane: str) -> Iterator[tuple[Trial, _Vary, str]]:
    if lane in _MAKERS:
        yield Trial("fresh cases"), lambda case, _, dice: _fresh(lane, case, dice), "no case is of a built-in shape"
    else:
        yield Trial("fresh cases"), lambda *_: None, "only a built-in lane can make them"
    yield Trial("new names"), lambda case, _, dice: _renamed(case, dice), "its names cannot be found in its questions"
    yield Trial("shuffled"), _shuffled, ""
    yield Trial("proof's order"), _in_proof_order, ""
    yield Trial("reversed"), partial(_in_proof_order, backwards=True), ""
    for count in (10, 100):
        yield Trial(f"{count} unrelated", CONTEXT, count), partial(_padded, count=count), "it has no room"
    for depth in range(6, 11):
        reason = "it has no chain that can be made longer"
        yield Trial(f"depth {depth}", DEPTH, depth), partial(_deepened, depth=depth), reason


def understood(cases: Sequence[Case]) -> list[tuple[Case, Grounds]]:
    return [(case, grounds) for case in cases if (grounds := grounds_of(case))]


def trials(lane: str, cases: Sequence[tuple[Case, Grounds]], seed: str) -> Iterator[Variants]:
    """Each case has dice of its own, so a higher `limit=` asks all that a lower one did."""
    for trial, vary, reason in _kinds(lane):
        varied = (vary(case, grounds, Dice(ascii([seed, lane, trial.name, case["id"]]))) for case, grounds in cases)
        made = list(islice(filter(None, varied), _ON_A_CURVE if trial.curve else None))
        yield Variants(trial, made, "" if made else reason)
