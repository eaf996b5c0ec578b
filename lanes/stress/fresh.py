"""New cases of the built-in twin lanes, whose twins cannot be told apart by counting the links at each name."""

from collections.abc import Callable

from lanes.authoring import compositionality_v2, fabrication_control_v2
from lanes.authoring.dice import Dice
from lanes.authoring.twins import derivable
from lanes.english import Fact
from lanes.english.relations import IS
from lanes.reference.graph import INVERSES
from lanes.scoring.twins import BRIDGED, BROKEN, TWINS, fields
from lanes.stress.grounds import Grounds, Link, links_of
from lanes.stress.names import new_names, renamed
from lanes.types.lane import Case

MAKERS: dict[str, Callable[[Case, Dice], Case | None]] = {
    "compositionality/v2": compositionality_v2.another,
    "fabrication_control/v2": fabrication_control_v2.another,
}
_PUBLISHED = Grounds(is_declared=False)


def _loose_ends(link: Link, start: str, end: str) -> list[str]:
    """They touch the link's names as it does, and lead nowhere."""
    return [link._replace(object=end).text, link._replace(subject=start).text]


def _is_fair(before: Case, after: Case) -> bool:
    """A loose end must be no further answer to an open question, nor one that only a generous reader would find."""
    for twin in TWINS:
        own = fields(after, twin)
        facts = [link.fact for link in links_of(after, twin).values()]
        if own["relation"] in INVERSES:  # its inverse would carry it back down an "is"
            facts += [Fact(IS, fact.object, fact.subject) for fact in facts if fact.relation == IS]
        generous = derivable(facts, own["relation"], own["subject"])
        old, new = before[twin]["derivable"], own["derivable"]
        must_stay = own["form"] != "yes_no" and (twin == BRIDGED or "class" in own)
        if generous != new or (must_stay and old != new):
            return False
    return True


def _evened(case: Case, dice: Dice) -> Case:
    """Gives each twin the two loose ends of every link that only the other has. Every name then counts alike."""
    if case["break"] == "elsewhere":  # its links trade ends, so it is even already
        return case
    links = {twin: links_of(case, twin).values() for twin in TWINS}
    ours, theirs = (
        sorted((link for link in links[one] if link not in links[other]), key=lambda link: link.wording)
        for one, other in ((BRIDGED, BROKEN), (BROKEN, BRIDGED))
    )
    names = new_names(dice, 2 * len(ours), case["entities"])
    more = {
        twin: [text for at, link in enumerate(lacking) for text in _loose_ends(link, *names[2 * at : 2 * at + 2])]
        for twin, lacking in ((BRIDGED, theirs), (BROKEN, ours))
    }
    order, even = dice.shuffled(range(len(links[BRIDGED]) + len(names))), case
    for twin in TWINS:
        premises = [*case[twin]["premises"], *more[twin]]
        even = _PUBLISHED.with_premises(even, twin, [premises[at] for at in order], names)
    return even if _is_fair(case, even) else case


def fresh(lane: str, case: Case, dice: Dice) -> Case | None:
    """Of the same class or pattern, break, depth and form, so that it is as hard. None if there is no such."""
    made = MAKERS[lane](case, dice)
    made = made and renamed({"id": case["id"], **made}, dice)
    return made and _evened(made, dice)
