"""Right replies in the styles of large chat models, filled from the shipped cases' true chains.

Each line of chat_styles.txt is a twin, a form of question and a model-written style. A style is used for the cases
that have all of its slots; a capital letter capitalises the slot.
"""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from driver import REPOSITORY

from lanes.english import parse_question, parse_statement
from lanes.scoring import twins
from lanes.types.reply import Reply

STYLES = [
    line.replace("\\n", "\n").split(" ", 2)
    for line in Path(__file__).with_name("chat_styles.txt").read_text(encoding="utf-8").splitlines()
]
CASES_FOR_EACH = 12


def capital(text):
    return text[:1].upper() + text[1:]


def infinitive(wording):
    verb, *rest = wording.split()
    return " ".join(["be" if verb == "is" else verb[:-1], *rest])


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
    asked = relation
    if own["form"] == "analogy":
        probe = parse_question(own["probe"])
        anchor = next(fact for fact in said if fact[1:] == (probe.subject, probe.object))
        asked, verb = anchor.relation, verbs[anchor]
        found |= {"a": anchor.subject, "b": anchor.object, "anchor": said[anchor], "aw": verb, "ainf": infinitive(verb)}
    for fact, text in said.items():
        fits = twin == "broken" and fact.relation in (relation, "is")
        if fact.subject == subject and fact.relation not in (asked, "is"):
            found |= {"other": text, "ow": verbs[fact], "o": fact.object}
        if fits and fact.object == target:
            found |= {"into": text, "src": fact.subject}
        if fits and fact.object == end and fact.subject not in paths:
            found["back"] = text
        if relation == "same_as" and fact[:2] == ("is", subject):
            found["parent"] = fact.object
    return found | {capital(name): capital(text) for name, text in found.items()}


@cache
def filled(twin, form):
    files = sorted(REPOSITORY.glob("cases/*/v2/dev.jsonl"))
    cases = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return [(case, slots(case, twin)) for case in cases if case["form"] == form]


@pytest.mark.parametrize(("twin", "form", "style"), STYLES, ids=range(1, len(STYLES) + 1))
def test_a_right_reply_passes_however_wordy(twin, form, style):
    replies = []
    for case, found in filled(twin, form):
        with suppress(KeyError):
            replies.append((case, style.format(**found)))
    assert replies
    for case, text in replies[:: 1 + len(replies) // CASES_FOR_EACH]:
        judged = twins.grade(case, [[Reply(text)]] * 2, twin)
        answer = judged.answer
        assert (judged.gives_target, judged.fault) == (twin == "bridged", ""), text
        if twin == "broken":
            assert not answer.affirmed, text
            assert answer.abstained or (answer.denied and case.get("class") == "sibling_collapse"), text
