"""Invented names that no shipped case has, and a case with its names swapped for them."""

import re
from collections.abc import Collection
from dataclasses import replace

from lanes.authoring.dice import Dice
from lanes.authoring.vocabulary import OPEN
from lanes.scoring.twins import TWINS, fields
from lanes.stress.grounds import is_rule, link_of
from lanes.types.lane import Case

_UNSEEN = replace(OPEN, endings=["ab", "ef", "ov", "uz", "ix", "urk", "olp", "emb", "azz", "yn"])
_BATCH = 40
"""So many can each begin with a syllable of their own."""


def new_names(dice: Dice, count: int, taken: Collection[str]) -> list[str]:
    used, names = {name.casefold() for name in taken}, dict[str, None]()
    while len(names) < count:
        drawn = _UNSEEN.invented(dice, min(_BATCH, count - len(names)))
        names |= dict.fromkeys(name for name in drawn if name not in used)
    return list(names)


def _probe(own: Case, swaps: dict[str, str]) -> str | None:
    """None where a name is also one of the question's own words, so that it is unclear which to swap."""
    probe, asked = own["probe"], [own["subject"], *[own["target"]] * (own["form"] == "yes_no")]
    names = {name.casefold(): new for name, new in swaps.items() if name in asked or own["form"] == "analogy"}
    anyone = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found: list[str] = []

    def swap(match: re.Match[str]) -> str:
        found.append(new := names.get(match[2].casefold(), match[2]))
        return f"{'a ' if match[1] else ''}{new if match.start() else new.capitalize()}"

    swapped = re.sub(rf"(?i)(\ban )?(?<!\w)({anyone})(?!\w)", swap, probe)
    return swapped if all(found.count(swaps[name]) == 1 for name in asked) else None


def renamed(case: Case, dice: Dice) -> Case | None:
    """Invented names, and not each other's: "Europe is located in Palau" would be false to a runtime that knows."""
    owns = {twin: fields(case, twin) for twin in TWINS}
    asked = (name for own in owns.values() for name in (own["subject"], own["target"], *own["derivable"]))
    old = sorted({*case["entities"], *asked})
    swaps = dict(zip(old, new_names(dice, len(old), old), strict=True))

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
