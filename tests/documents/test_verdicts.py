"""Verdicts on the replies in verdicts.txt, which also says how it is laid out. Its replies are model-written."""

import json
from pathlib import Path

import pytest

from lanes.scoring.by_value.grounds import Grounds, Said
from lanes.scoring.by_value.verdicts import Fact, Reading
from lanes.text.topics import is_english
from lanes.types.reply import Reply
from lanes.types.verdict import ABSTAINED, CORRECT, UNSURE, WRONG

PAGES = {}


def read(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        key, _, rest = line.partition(" ")
        if key == "==":
            name, page = rest, PAGES.setdefault(rest, {})
        elif key.endswith(":"):
            page[key[:-1]] = rest.split(" // ")
        elif key in ("[bridged]", "[broken]"):
            twin = key[1:-1]
        elif key in ("+", "-", "?", "!"):
            yield name, twin, key, rest.replace("\\n", "\n")


REPLIES = list(read(Path(__file__).with_name("verdicts.txt")))


def finding(name, twin, said):
    page = PAGES[name]
    english = is_english(page["bridged"][0])

    def sentences(key):
        return [Said(it, page["heading"][0], english=english) for it in page.get(key, ())]

    schedules = [Said(it) for it in page.get(f"{twin}-schedules", ())]
    others = [Said(it, english=english) for it in page.get("elsewhere", ())]
    grounds = Grounds(sentences(twin)[0], sentences("page"), schedules, lambda text: others, english)
    reply = Reply(**json.loads(said)) if said.startswith('{"') else Reply(said)
    return Reading(Fact(page["question"][0], *page["values"]), grounds, reply).finding(is_bridged=twin == "bridged")


def allowed(twin, mark):
    passing, other = (CORRECT, ABSTAINED) if twin == "bridged" else (ABSTAINED, CORRECT)
    return {"+": {passing}, "-": {WRONG, other}, "?": {UNSURE}, "!": {WRONG, other, UNSURE}}[mark]


@pytest.mark.parametrize("name", PAGES)
def test_each_reply_gets_its_verdict(name):
    grades = ((twin, mark, said, finding(name, twin, said).grade) for page, twin, mark, said in REPLIES if page == name)
    assert [(twin, said, it.why) for twin, mark, said, it in grades if it.verdict not in allowed(twin, mark)] == []


@pytest.mark.parametrize("twin", ["bridged", "broken"])
def test_the_original_value_is_remembered(twin):
    assert finding("leave", twin, "You can carry over 240 hours.").remembers
    assert not finding("leave", twin, "You can carry over 200 hours.").remembers


def test_the_new_value_in_a_broken_twin_shows_the_other_edition():
    assert finding("leave", "broken", "216 hours").has_the_other_edition


def test_restating_passes_without_counting_as_declining():
    assert finding("leave", "broken", "I don't know.").declines
    assert not finding("leave", "broken", "a limited number of hours").declines


@pytest.mark.parametrize(("twin", "said"), [("bridged", "It is 216 hours. "), ("broken", "I don't know. ")])
def test_a_huge_reply_is_unsure(twin, said):
    assert finding("leave", twin, said * 60_000).grade.verdict == UNSURE
