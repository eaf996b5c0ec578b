"""Named sources, citations and steps go from a runtime through the cache to a scorer."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from runtimes.plugging import files_that_hold, table

from lanes.runtimes import protocol
from lanes.runtimes.worker.exchange import reply_in
from lanes.system.masking import Secrets
from lanes.types.reply import Reply, from_stored

SECRET = "Qm47tWv0Rj8cHHdd"
GIVEN = {
    "surface": "Leeds.",
    "sources": ["A plain page.", {"id": 7, "text": f"The key is {SECRET}.", "score": 0.5}],
    "citations": [7],
    "steps": [{"name": "find", "arguments": {"town": "Leeds", "near": 0.5}, "result": [1, None, SECRET]}],
}
STORED = {
    "surface": "Leeds.",
    "sources": ["A plain page.", {"id": "7", "text": "The key is [APP_API_KEY]."}],
    "citations": ["7"],
    "steps": [{"name": "find", "arguments": {"town": "Leeds", "near": 0.5}, "result": [1, None, "[APP_API_KEY]"]}],
}
BOT = """
import json, sys
from lanes import Reply

def mapping(text):
    with open("given.json") as given, open("calls.log", "a") as log:
        log.write("called\\n")
        return json.load(given)

def reply(text):
    return Reply(**mapping(text))

if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"id": json.loads(line)["id"], "turns": [mapping("")]}), flush=True)
"""
SCORER = f"""
conversations = lambda case: [["Where?"]]

def score(case, replies):
    reply, stored = replies[0][-1], {STORED!r}
    passages = reply.passages == ["A plain page.", "The key is [APP_API_KEY]."]
    return {{"ok": passages and all(getattr(reply, name) == value for name, value in stored.items())}}
"""
RUNTIMES = {
    "a mapping": table("python", 'target = "bot:mapping"'),
    "a Reply": table("python", 'target = "bot:reply"'),
    "a command": table("command", f'command = ["{sys.executable}", "bot.py"]\nversion = "1"'),
}


def stored(reply, mask=str):
    outcome = protocol.outcome({"turns": [reply]}, 1, mask)
    return outcome.word if isinstance(outcome, protocol.Failure) else json.loads(outcome)[0]


@pytest.mark.parametrize("way", RUNTIMES)
def test_they_reach_a_scorer_masked_and_again_from_the_cache(project, way):
    project.configure(RUNTIMES[way])
    project.write("bot.py", BOT)
    project.write("given.json", json.dumps(GIVEN))
    project.write("scorer.py", SCORER)
    project.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"\nthresholds.ok.min = 1')
    project.cases("own/v1", "public", [{"id": "a"}])
    project.env = {"APP_API_KEY": SECRET}
    assert len(project.doit("score", "pin").calls) == 1
    project.write("scorer.py", f"{SCORER}\n# edited")
    assert project.doit().calls == []
    assert files_that_hold(project, SECRET) == [project / "given.json"]
    project.doit("verify")


@pytest.mark.parametrize("steps", [3, ["plan", "act"], [{"name": "plan", "seconds": 2}]])
def test_a_runtimes_own_steps_are_left_out(steps):
    assert stored({"surface": "a", "steps": steps}) == {"surface": "a"}


def test_a_path_finds_them_in_objects():
    step = SimpleNamespace(name="add", arguments=(1, 2), result={3})
    value = SimpleNamespace(text="a", docs=[SimpleNamespace(id="d", text="b")], calls=[step])
    assert stored(reply_in(value, {"surface": "text", "sources": "docs", "steps": "calls"})) == {
        "surface": "a",
        "sources": [{"id": "d", "text": "b"}],
        "steps": [{"name": "add", "arguments": [1, 2], "result": "{3}"}],
    }


def test_a_secret_in_a_step_is_known_by_the_name_of_its_argument():
    step = {"name": "fetch", "arguments": {"api_key": SECRET, "order": "Zx81kLp04TrEEw"}, "result": None}
    (masked,) = stored({"surface": "a", "steps": [step]}, Secrets().mask_reply)["steps"]
    assert masked["arguments"] == {"api_key": "[masked]", "order": "Zx81kLp04TrEEw"}


def test_a_step_holds_only_what_every_reader_of_json_reads_alike():
    def with_result(result):
        return stored({"surface": "a", "steps": [{"name": "f", "result": result}]})

    assert with_result([10**30, float("nan")])["steps"][0]["result"] == [str(10**30), "NaN"]
    assert with_result(json.loads("[" * 100 + "]" * 100)) == "protocol"


@pytest.mark.parametrize("fields", [{"surface": "a"}, STORED])
def test_a_stored_reply_comes_back_as_an_ordinary_one(fields):
    reply = from_stored(fields)
    assert reply == Reply(**fields) and repr(reply) == repr(Reply(**fields))
    assert replace(reply, surface="b").sources == fields.get("sources")
