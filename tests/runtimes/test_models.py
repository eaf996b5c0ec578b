"""Real models: in our own worker, and behind a real OpenAI-compatible server."""

import shutil
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import pytest
from driver import COMPOSITION, FABRICATION, REPOSITORY, free_ports, is_listening, require, serving, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.models]

T5, SMOL = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"


def local(model, more="", name="mine"):
    return f'[tool.lanes.runtimes.{name}]\nkind = "transformers"\nmodel = "{model}"\nmax_tokens = 12\n{more}\n'


def take_cases(project, lane, count):
    with (REPOSITORY / "cases" / lane / "dev.jsonl").open("rb") as lines:
        project.write(f"cases/{lane}/public.jsonl", b"".join(islice(lines, count)))


def last_replies(report):
    assert report["errors"] == 0
    return [row["conversations"][0]["replies"][-1] for row in report["cases"]]


@pytest.fixture(autouse=True)
def _installed():
    require(find_spec("torch") and find_spec("transformers"), "the transformers extra")


def test_an_encoder_decoder_is_downloaded_mid_run_and_verifies_at_another_batch_size(project, tmp_path):
    project.env = {"HF_HUB_CACHE": str(tmp_path / "hub")}
    take_cases(project, COMPOSITION, 5)
    project.configure(local(T5, "gate = false"))
    project.doit("pin", timeout=240)
    report = project.report(COMPOSITION)
    assert all(reply["surface"] for reply in last_replies(report))
    assert report["metrics"]["replay_determinism"] == 1
    project.configure(local(T5, "gate = false\nbatch_size = 1"))
    project.env["HF_HUB_OFFLINE"] = "1"
    project.doit("verify")
    planned = project.doit("plan", env={"PYTHONPROFILEIMPORTTIME": "1"}).out
    assert "0 conversations would be asked; 10 cached" in planned and " torch" not in planned

    shutil.copytree(next(Path(tmp_path / "hub").glob("*/snapshots/*")), project / "weights")
    project.configure(local("weights", "gate = false\ndeterministic = false"))
    project.doit(code=None)
    assert last_replies(project.report(COMPOSITION)) == last_replies(report)
    with (project / "weights/model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"\1\2\3\4")
    assert "5 conversations would be asked" in project.doit("plan").text


def test_a_chat_model_says_the_same_in_a_batch_behind_a_real_server_and_in_its_stream(project, monkeypatch):
    require(find_spec("uvicorn"), "transformers[serving]")
    take_cases(project, FABRICATION, 4)
    (port,) = free_ports(1)
    served = (
        f'[tool.lanes.runtimes.served]\nkind = "openai"\nbase_url = "http://127.0.0.1:{port}/v1"\nmax_tokens = 12\n'
    )
    project.configure(local(SMOL) + served + f'model = "{SMOL}"')
    project.doit("pin", "runtime=mine", timeout=240)
    for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_UPDATE_CHECK"):
        monkeypatch.setenv(name, "1")
    options = ("--host", "127.0.0.1", "--port", port, "--device", "cpu", "--dtype", "float32")
    with serving("transformers", "serve", SMOL, *options, cwd=project.root) as server:
        wait_until(lambda: is_listening(port) or server.poll() is not None, 120)
        project.doit("pin", "runtime=served")
        project.configure(served.replace(".served", ".streamed") + f'model = "{SMOL}"\nparameters.stream = true')
        assert "first text" in project.doit("pin", "runtime=streamed").text
        project.configure(served + 'model = "other"')
        assert "check `model`" in project.doit(code=2).text
    replies = last_replies(project.report(runtime="served"))
    assert replies == last_replies(project.report()) == last_replies(project.report(runtime="streamed"))
    assert any(reply.get("truncated") for reply in replies)


def test_a_model_that_is_not_there_says_what_to_check(project):
    take_cases(project, FABRICATION, 1)
    project.env = {"HF_HUB_OFFLINE": "1"}
    project.configure(local("./weights"))
    assert "there is no config.json there" in project.doit(code=2).text
    project.configure(local("nobody/nothing"))
    assert "check `model` and `revision`" in project.doit(code=2).text
