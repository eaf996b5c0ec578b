"""What goes to and from a runtime, byte for byte as it was released.

Users' programs parse these requests, a cached reply answers these very messages, and the bridge to CORE speaks the
worker's protocol from a file whose content is part of its version.
"""

import json
import subprocess

from driver import environment
from runtimes.chat_server import running

from lanes.project import config
from lanes.runtimes.kinds import kind_of

BOT = """
    from lanes import Reply

    def Bot():
        return lambda text: REPLIES[text]

    REPLIES = {
        "text": "Zoë",
        "mapping": {"surface": "a", "refused": True, "mine": object()},
        "reply": Reply("a", "b", "c", 1, "d", False, True),
        "number": 7,
    }
"""
TURNS = ['“Zoë” is "here".\u2028', "Second.", "Who?"]


def three_turns(project):
    project.write(
        "scorer.py", f"conversations = lambda case: [{TURNS!r}]\nscore = lambda case, replies: {{'ok': True}}"
    )
    project.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"\nthresholds.ok.min = 1')
    project.cases("own/v1", "public", [{"id": "a"}])


def test_a_worker_is_greeted_and_answers_as_it_did(project):
    project.bot()
    project.write("bot.py", BOT)
    launch = kind_of("python").launch(config.load(project.root).runtimes["mine"], project.root)
    assert launch.hello == {
        "engine": "lanes.runtimes.worker.target",
        "settings": {"options": {}, "target": "bot:Bot"},
        "root": str(project.root),
        "traced": True,
        "in_flight": 1,
        "timeout": 120,
    }
    pipe, bare = subprocess.PIPE, {"PATH": environment()["PATH"]}
    with subprocess.Popen(launch.argv, cwd=project.root, env=bare, stdin=pipe, stdout=pipe, text=True) as worker:
        print(json.dumps({**launch.hello, "digests": ""}), file=worker.stdin, flush=True)
        trace, ready = worker.stdout.readline(), worker.stdout.readline()
        requests = '{"id":"1","turns":["text","mapping","reply"]}\n{"id":"2","turns":["number"]}\n'
        answers = worker.communicate(requests)[0]
    assert ["saw", "file:bot.py", "e3ae74b740ee493550c87cc432566697"] in json.loads(trace)["trace"]
    assert ready == '{"ready":true,"keeps_time":false}\n'
    assert answers.splitlines() == [
        '{"id":"1","turns":["Zo\\u00eb",{"surface":"a","refused":true},{"surface":"a","walk_surface":"b",'
        '"grounding_source":"c","proposals":1,"trace_hash":"d","refused":false,"truncated":true,"has_secret":null}]}',
        '{"id":"2","error":"it returned int; return a string, a lanes.Reply or a mapping","kind":"protocol"}',
    ]


def test_a_program_is_asked_as_it_was(project):
    three_turns(project)
    script = """read -r line; printf %s "$line" > heard; echo '{"id": "1", "turns": ["", "", "a"]}'"""
    command = json.dumps(["sh", "-c", script])
    project.configure(f'[tool.lanes.runtimes.mine]\nkind = "command"\nversion = "1"\ncommand = {command}')
    project.doit()
    heard = (project / "heard").read_bytes().decode()
    assert heard == '{"id":"1","turns":["“Zoë” is \\"here\\".\\u2028","Second.","Who?"]}'


def test_a_server_is_asked_as_it_was(project):
    three_turns(project)
    system = (
        "Answer only from what has been said in this conversation. "
        "If the conversation does not give the answer, say that you do not know."
    )
    with running() as server:
        project.configure(server.settings("answer_line = false"))
        project.doit()
    messages = [{"role": "system", "content": system}, {"role": "user", "content": f"{TURNS[0]}\nSecond.\n\nWho?"}]
    assert [body for _, body, _ in server.heard] == [
        {"temperature": 0, "max_tokens": 1024, "model": "tiny", "messages": messages}
    ]
