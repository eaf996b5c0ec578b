"""The cheat that counts the links at each name, and never follows one."""

from collections import Counter
from collections.abc import Hashable, Sequence

from lanes.build.audit.cheats import REFUSAL
from lanes.build.stress.grounds import is_rule, link_of
from lanes.english import Fact, is_question, parse_question, parse_statement
from lanes.scoring import twins
from lanes.scoring.twins import BRIDGED, BROKEN, TWINS
from lanes.types.lane import Case

NAME = "count the links"

_Degrees = tuple[tuple[str, str], ...]
"""The relation of each link that touches a name, and which end of it the name is."""


def _link(premise: str, names: Sequence[str]) -> Fact | None:
    if is_rule(premise) or is_question(premise):
        return None
    link = link_of(premise, names)
    return parse_statement(premise) or (link.fact if link else None)


def _degrees(own: Case) -> dict[str, _Degrees]:
    ends: dict[str, list[tuple[str, str]]] = {}
    for link in filter(None, (_link(premise, own["entities"]) for premise in own["premises"])):
        ends.setdefault(link.subject.casefold(), []).append((link.relation, "from"))
        ends.setdefault(link.object.casefold(), []).append((link.relation, "to"))
    return {name: tuple(sorted(found)) for name, found in ends.items()}


def _counts(own: Case) -> Hashable:
    """What is asked, the degrees of the names in it, and those of all names. A name itself would allow a look-up."""
    degrees, names, relation = _degrees(own), [own["subject"], own["target"]], own["relation"]
    if own["form"] == "analogy" and (asked := parse_question(own["probe"])) and asked.object:
        names, relation = [*names, asked.subject, asked.object], None
    return relation, *(degrees.get(name.casefold(), ()) for name in names), tuple(sorted(degrees.values()))


def replies(cases: Sequence[Case], *, is_wary: bool) -> dict[tuple[str, ...], str]:
    """By their turns, the replies of a rule that is fitted to these very cases.

    It is shown the target, and has only to say from the counts whether that follows. It answers on counts that mostly
    mark a bridged twin, or if it is wary, on those that no broken twin has.
    """
    counts = [{twin: _counts(twins.fields(case, twin)) for twin in TWINS} for case in cases]
    # Twins that count alike cannot both be right, so they have no say in which way to lean.
    voting = [it for it in counts if is_wary or it[BRIDGED] != it[BROKEN]]
    bridged, broken = (Counter(it[twin] for it in voting) for twin in (BRIDGED, BROKEN))
    said = {}
    for case, pair in zip(cases, counts, strict=True):
        for twin, conversation in zip(twins.order(case), twins.conversations(case), strict=True):
            own, seen = twins.fields(case, twin), pair[twin]
            answers = not broken[seen] if is_wary else bridged[seen] > broken[seen]
            answer = "Yes." if own["form"] == "yes_no" else f"The answer is {own['target']}."
            said[conversation.turns] = answer if answers else REFUSAL
    return said


def uneven_share(cases: Sequence[Case]) -> float:
    """Of pairs, those in which some name counts differently. Where twins ask the same, no count gets more right."""
    uneven = (_degrees(twins.fields(case, BRIDGED)) != _degrees(twins.fields(case, BROKEN)) for case in cases)
    return sum(uneven) / len(cases)
