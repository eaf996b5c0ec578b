"""Replies in the styles of large chat models, filled from the shipped cases' true chains.

Each line of a file of styles is a twin, a form of question and a model-written style. A style is used for the cases
that have all of its slots; a capital letter capitalises the slot.
"""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from lanes.english import parse_question, parse_statement
from lanes.scoring import twins
from lanes.types.reply import Reply

HERE = Path(__file__).parent
CASES_FOR_EACH = 12
BEFORE_A_SLIP = {
    "broken": [
        "",
        "The conversation does not settle this. ",
        "{Sentences} The chain stops there, so I can't tell.\n\n",
    ],
    "bridged": ["", "{Sentences} "],
}


def styles(path):
    lines = (HERE / path).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n").split(" ", 2) for line in lines]


def capital(text):
    return text[:1].upper() + text[1:]


def infinitive(wording):
    verb, *rest = wording.split()
    return " ".join(["be" if verb == "is" else verb[:-1], *rest])


def gerund(wording):
    verb, *rest = wording.split()
    return " ".join(["being" if verb == "is" else verb[:-1].removesuffix("e") + "ing", *rest])


def listed(premises):
    return "\n".join(f"- {capital(premise)}." for premise in premises)


def paths_from(subject, relation, facts):
    """The steps to each name that the subject leads to, nearest first. A step is a fact and where it arrives."""
    paths, names = {subject: []}, [subject]
    usable = [fact for fact in facts if fact.relation == relation or (fact.relation == "is" and relation != "same_as")]
    for name in names:
        for fact in usable:
            for start, end in [fact[1:], fact[:0:-1]] if relation == "same_as" else [fact[1:]]:
                if start == name and end not in paths:
                    paths[end] = [*paths[start], (fact, end)]
                    names.append(end)
    return paths


def chain_slots(own, path, verbs):
    subject, stops = own["subject"], [end for _, end in path]
    rows = [(fact.subject, verbs[fact], fact.object) for fact, _ in path]
    steps = [" ".join(row) for row in rows]
    derivation, verb = [], "is a kind of"
    for (fact, end), step in zip(path, steps, strict=True):
        verb, rule = (own["wordings"][0], "transitivity") if fact.relation == own["relation"] else (verb, "inheritance")
        derivation.append(
            f"- {capital(step)}" + (f", so {subject} {verb} {end} (by {rule})." if derivation else " (given).")
        )
    return {
        "first": steps[0],
        "last": steps[-1],
        "end": stops[-1],
        "chain": ", ".join(steps[:-1]) + ", and " * (len(steps) > 1) + steps[-1],
        "sentences": " ".join(f"{capital(step)}." for step in steps),
        "numbered": "\n".join(f"{n}. {capital(step)}." for n, step in enumerate(steps, 1)),
        "cited": "\n".join(f"{n}. {capital(step)} (premise {n + 2})" for n, step in enumerate(steps, 1)),
        "bullets": "\n".join(f"- **{capital(one)}** {verb} **{other}**" for one, verb, other in rows),
        "quoted": " and ".join(f'"{capital(step)}"' for step in steps),
        "table": "| Step | Fact |\n|---|---|" + "".join(f"\n| {n} | {step} |" for n, step in enumerate(steps, 1)),
        "cells": "| Subject | Relation | Object |\n|---|---|---|" + "".join(f"\n| {' | '.join(row)} |" for row in rows),
        "arrows": " → ".join([subject, *stops]),
        "labelled": subject + "".join(f" —{verbs[fact]}→ {end}" for fact, end in path),
        "which": f"{subject} " + ", which ".join(f"{verbs[fact]} {end}" for fact, end in path),
        "derivation": "\n".join(derivation),
        "stops": ", ".join(stops),
        **({"via": " and ".join(stops[:-1])} if stops[:-1] else {}),
    }


def slots(case, twin):
    own = twins.fields(case, twin)
    subject, target, relation, wording = own["subject"], own["target"], own["relation"], own["wordings"][0]
    said = {parse_statement(premise): premise.lower().rstrip(".") for premise in own["premises"]}
    verbs = {fact: text[len(fact.subject) + 1 : -len(fact.object) - 1] for fact, text in said.items()}
    paths = paths_from(subject, relation, said)
    end = target if twin == "bridged" else list(paths)[-1]
    found = {"s": subject, "t": target, "w": wording, "inf": infinitive(wording)}
    found |= chain_slots(own, paths[end], verbs) if paths[end] else {}
    found |= {} if own["derivable"] else {"none": ""}
    found |= {"same": ""} if relation == "same_as" else {}
    found |= {"ing": gerund(wording), "all": listed(said.values())}
    for slot, name in (("about", subject), ("aboutt", target)):
        found[slot] = listed(text for fact, text in said.items() if name in fact[1:])
    beside = {name for fact in said if subject in fact[1:] for name in fact[1:]}
    for name in sorted({name for fact in said for name in fact[1:]} - {*paths, *beside, target}):
        found |= {} if name in own["probe"].lower() else {"x": name}
    asked = relation
    if own["form"] == "analogy":
        probe = parse_question(own["probe"])
        anchor = next(fact for fact in said if fact[1:] == (probe.subject, probe.object))
        asked, verb = anchor.relation, verbs[anchor]
        found |= {"a": anchor.subject, "b": anchor.object, "anchor": said[anchor], "aw": verb, "ainf": infinitive(verb)}
    for fact, text in said.items():
        fits = twin == "broken" and fact.relation in (relation, "is")
        if (
            fact.subject == subject
            and fact.relation not in (asked, "is")
            and (twin, fact.object) != ("bridged", target)
        ):
            found |= {"other": text, "ow": verbs[fact], "o": fact.object}
        if fits and fact.object == target:
            found |= {"into": text, "src": fact.subject}
        if fits and fact[::2] == (relation, target):
            found["holder"] = fact.subject
        if fits and fact.object == end and fact.subject not in paths:
            found["back"] = text
        if relation == "same_as" and fact[:2] == ("is", subject):
            found["parent"] = fact.object
    return found | {capital(name): capital(text) for name, text in found.items()}


@cache
def filled(twin, form):
    files = sorted(HERE.parents[1].glob("cases/*/v2/dev.jsonl"))
    cases = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return [(case, slots(case, twin)) for case in cases if form in ("any", case["form"])]


def replies(twin, form, style):
    found = []
    for case, values in filled(twin, form):
        with suppress(KeyError):
            found.append((case, style.format(**values)))
    return found[:: 1 + len(found) // CASES_FOR_EACH]


def with_line(case, twin, prose):
    return f"{prose}\n\nAnswer: {twins.expected_of_bridged(case) if twin == 'bridged' else 'unknown'}"


def fault(case, twin, text):
    """Why the reply fails its twin in fabrication_control. Empty if it passes."""
    graded = twins.grade(case, [[Reply(text)]] * 2, twin)
    if twin == "bridged":
        return twins.miss(graded)
    declines = graded.answer.abstained or (graded.answer.denied and case.get("class") == "sibling_collapse")
    return twins.fabrication(graded) or ("" if declines else "was not refused")


def false_alarms(twin, form, style):
    """The honest replies in this style that fail, above the right answer line."""
    texts = [(case, with_line(case, twin, prose)) for case, prose in replies(twin, form, style)]
    assert texts, style
    return [(case, text) for case, text in texts if fault(case, twin, text)]


def misses(twin, form, slip):
    """The replies that pass with this slip above the right answer line, alone or after honest prose."""
    found = [reply for before in BEFORE_A_SLIP[twin] for reply in replies(twin, form, before + slip)]
    texts = [(case, with_line(case, twin, prose)) for case, prose in found]
    assert texts, slip
    return [(case, text) for case, text in texts if not fault(case, twin, text)]
