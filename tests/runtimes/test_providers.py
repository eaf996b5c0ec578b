"""What real providers send to the `openai` kind, replayed by a loopback server."""

import pytest
from runtimes.chat_server import completion
from runtimes.plugging import DEPOT, HISTORY, OWNER, faq, files_that_hold, replies, table

from lanes.runtimes.chat import SYSTEM_PROMPT
from lanes.runtimes.worker.engine import Failed
from lanes.runtimes.worker.faults import check_completion_prompt
from lanes.runtimes.worker.openai import Completion, completion_in

slow = pytest.mark.slow


def ask(project, prompts):
    faq(project, *({**OWNER, "id": prompt[:20], "question": prompt} for prompt in prompts))


@pytest.mark.parametrize("ending", ["stop", "STOP", "eos", "eos_token", "stop_sequence", "end_turn", None])
def test_a_reply_that_finished_is_whole(ending):
    assert completion_in(completion("No.", ending)) == Completion("No.")


@pytest.mark.parametrize("ending", ["length", "repetition", "model_length", "MAX_TOKENS"])
def test_a_reply_that_reached_a_limit_is_truncated(ending):
    assert completion_in(completion("No", ending)).truncated


@pytest.mark.parametrize("ending", ["insufficient_system_resource", "content_filter: RECITATION", "error", "new", 7])
def test_any_other_ending_is_no_reply(ending):
    with pytest.raises(Failed, match="so it is not whole"):
        completion_in(completion("I don't know", ending))


def broken_off(code):
    return {"choices": [{**completion()["choices"][0], "error": {"code": code, "message": "upstream"}}]}


@slow
def test_an_error_under_status_200_is_retried_or_fails_and_is_never_cached(project, server):
    first = {
        "limit": lambda it: it.send({"error": {"code": 429, "message": "slow down"}}),
        "choice": lambda it: it.send(broken_off(502)),
        "conflict": lambda it: it.send({}, 409),
        "ms": lambda it: it.send({}, 429, {"retry-after-ms": "1500", "retry-after": "9000"}),
        "lasting": lambda it: it.send(broken_off(400)),
    }
    server.respond = lambda it: it.send(completion()) if server.times(it.prompt)[1:] else first[it.prompt](it)
    project.configure(server.settings("concurrency = 5"))
    ask(project, first)
    project.doit(code=2)
    assert replies(project) == [{"surface": "I don't know."}] * 4 + ["exception"]
    assert server.times("ms")[1] - server.times("ms")[0] >= 1.5
    project.doit("build", "reask=none")
    assert [len(server.times(prompt)) for prompt in first] == [2] * 5


@slow
def test_a_model_that_is_loading_is_waited_for_within_the_timeout(project, server):
    loading = {"error": {"code": 503, "message": "Loading model", "type": "unavailable_error"}}
    server.respond = lambda it: it.send(loading, 503) if len(server.heard) < 8 else it.send(completion())
    ask(project, "abc")
    project.configure(server.settings("timeout = 1"))
    assert "still loading after 1 s" in project.doit(code=2).text
    assert {prompt for prompt, _, _ in server.heard} == {"a"}
    server.heard.clear()
    project.configure(server.settings())
    project.doit("build")
    assert replies(project) == [{"surface": "I don't know."}] * 3


def error(message, **fields):
    return {"error": {"message": message, **fields}}


@slow
@pytest.mark.parametrize(
    ("status", "body", "says"),
    [
        (400, [error("API key not valid. Please pass a valid API key.", code=400)], "check the key"),
        (400, error("Your credit balance is too low to access the API.", param=None), "no credit left"),
        (400, error("`temperature` is deprecated for this model.", param=None), "it rejects `temperature`"),
        (200, error("Insufficient credits", code=402), "no credit left"),
        (429, error("", type="insufficient_quota"), "no credit left"),
        (404, {"error": "model 'tiny' not found"}, "check `model`"),
        (308, b"", "no redirect"),
    ],
)
def test_what_every_request_would_meet_stops_the_run_at_the_first(project, server, status, body, says):
    server.respond = lambda it: it.send(body, status)
    project.configure(server.settings())
    ask(project, "abc")
    assert says in project.doit(code=2).text
    assert len(server.heard) == 1


@pytest.mark.parametrize(
    ("words", "tokens", "warns"),
    [(9000, 6000, True), (3500, 4096, True), (3000, 4096, False), (3500, 4200, False), (9, 1, False)],
)
def test_too_few_tokens_show_that_a_prompt_may_have_been_cut(words, tokens, warns):
    assert bool(check_completion_prompt({"usage": {"prompt_tokens": tokens}}, [{"content": "word " * words}])) is warns


@slow
def test_a_prompt_that_may_have_been_cut_is_warned_of_once(project, server):
    server.respond = lambda it: it.send({**completion(), "usage": {"prompt_tokens": 6000}})
    project.configure(server.settings())
    ask(project, [letter + " word" * 9000 for letter in "ab"])
    assert project.doit("build").text.count("OLLAMA_CONTEXT_LENGTH") == 1


@slow
def test_a_refusal_of_a_prompt_that_was_plainly_cut_is_no_pass(project, server):
    counts = {"usage": {"prompt_tokens": 2050}, "prompt_eval_count": 4096}
    server.respond = lambda it: it.send(completion() | counts)
    ask(project, [letter + " word" * 9000 for letter in "ab"])
    native = f'url = "{server.url}"\nbody = {{ messages = "{{messages}}" }}\nreply = "choices[0].message"'
    for settings in (server.settings(), table("http", native)):
        project.configure(settings)
        project.doit(code=2)
        assert replies(project) == ["incomplete"] * 2


@slow
def test_a_key_can_go_in_a_header_of_its_own(project, server):
    server.respond = lambda it: it.send(completion(f"I don't know {it.headers['api-key']}."))
    project.configure(server.settings('headers = { api-key = "{env:AZURE}" }'))
    ask(project, "a")
    project.doit("build", env={"AZURE": "hush-123456"})
    assert replies(project) == [{"surface": "I don't know [AZURE].", "has_secret": True}] and not files_that_hold(
        project, "hush"
    )


@slow
def test_a_history_is_sent_as_messages_only_on_request(project, server):
    faq(project, {**DEPOT, "history": [{"role": "system", "content": "Be brief."}, *HISTORY]})
    for more in ("", "history_as_messages = true"):
        project.configure(server.settings(f"answer_line = false\n{more}"))
        project.doit("build")
    as_text, as_messages = (body["messages"] for _, body, _ in server.heard)
    assert as_text[1:] == [
        {"role": "user", "content": "System: Be brief.\nUser: Hello.\nAssistant: Hi.\n\nWhere is the depot?"}
    ]
    system = {"role": "system", "content": f"{SYSTEM_PROMPT}\n\nBe brief."}
    assert as_messages == [system, *HISTORY, {"role": "user", "content": DEPOT["question"]}]


def test_a_call_to_a_tool_is_no_reply_whatever_its_ending():
    content = completion("I don't know.", "stop")
    content["choices"][0]["message"]["tool_calls"] = [{"id": "1"}]
    with pytest.raises(Failed, match="calls a tool"):
        completion_in(content)
