"""What goes to and from a runtime, byte for byte as it was released.

Users' programs parse these requests, and a cached reply answers these very messages.
"""

import json

from runtimes.chat_server import running

TURNS = ['“Zoë” is "here".\u2028', "Second.", "Who?"]


def three_turns(project):
    project.write(
        "scorer.py", f"conversations = lambda case: [{TURNS!r}]\nscore = lambda case, replies: {{'ok': True}}"
    )
    project.write("cases/own/v1/contract.toml", 'format = 1\nscorer = "scorer"\nthresholds.ok.min = 1')
    project.cases("own/v1", "public", [{"id": "a"}])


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
