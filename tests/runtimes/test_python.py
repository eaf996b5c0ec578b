"""The `python` kind: whatever the user's code does, the build goes on and keeps every good reply."""

import pytest
from driver import COMPOSITION, FABRICATION, HONEST, MINE, composition_case, fabrication_case


def errors(project):
    return {row["id"]: row["error"] for row in project.report()["cases"] if row["error"]}


@pytest.mark.parametrize("concurrency", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_each_fault_costs_one_conversation_and_only_those_are_asked_again(small, concurrency):
    faults = {
        "raise": ("raise KeyError(os.environ['MY_API_KEY'])", "exception"),
        "exit": ("sys.exit(0)", "exception"),
        "die": ("os._exit(0 if print('last words') else 3)", "exception"),
        "hang": ("time.sleep(60)", "timeout"),
        "none": ("return None", "protocol"),
        "count": ("return {'surface': '', 'proposals': 'two'}", "protocol"),
    }
    body = "".join(
        f"if text == {word!r} and os.path.exists('cache/scratch/ill'): {code}\n" for word, (code, _) in faults.items()
    )
    settings = f"timeout = 1\nconcurrency = {concurrency}"
    small.bot(f"print('noise')\n{body}{HONEST}", top="import os, sys, time", settings=settings)
    prompts = [prompt for word in faults for prompt in (word, f"fine {word}")]
    small.cases(FABRICATION, "public", [fabrication_case(prompt, prompt) for prompt in prompts])
    small.write("cache/scratch/ill", "")
    out = small.doit(code=2, env={"MY_API_KEY": "sk-hush"}).out
    assert errors(small) == {f"f{word}": error for word, (_, error) in faults.items()}
    provenance = (small / "results/mine/provenance.json").read_text()
    assert "KeyError: '[MY_API_KEY]'" in provenance and "last words" in provenance
    assert "sk-hush" not in out + provenance
    (small / "cache/scratch/ill").unlink()
    assert sorted(small.doit().calls) == sorted(faults)


def test_retries_ask_again_within_the_run(small):
    small.bot(
        f"if text not in seen:\n    seen.add(text)\n    raise OSError\n{HONEST}",
        top="seen = set()",
        settings="retries = 1",
    )
    assert len(small.doit().calls) == 10


ASYNC_CLASS = """
    class Bot:
        async def __call__(self, text):
            return await reply(text)
"""
ASYNC_CLOSURE = """
    def Bot():
        return reply
"""


@pytest.mark.parametrize("target", [ASYNC_CLASS, ASYNC_CLOSURE], ids=["class", "closure"])
def test_async_conversations_overlap_on_one_lasting_loop(small, target):
    shared = """
    import asyncio
    from lanes import Reply

    everyone = asyncio.Barrier(5)  # binds to its loop, and opens only when all five are in flight

    async def reply(text):
        await everyone.wait()
        return Reply("I don't know.", grounding_source="none")
    """
    small.write("bot.py", shared + target)
    small.cases(FABRICATION, "dev", map(fabrication_case, range(5, 10)))
    small.configure(MINE + "concurrency = 5\ntimeout = 20")
    small.doit()
    assert small.report(split="dev")["passed"] is True


def test_each_worker_imports_once_and_the_bytes_equal_a_serial_run(small, tmp_path):
    small.cases(FABRICATION, "dev", map(fabrication_case, range(5, 40)))
    small.bot(top="open('calls.log', 'a').write('import\\n')", settings="workers = 2")
    assert small.doit().calls.count("import") == 2
    parallel = small.evidence()
    small.configure(MINE)
    assert small.clean_build(tmp_path / "serial") == parallel


def test_the_two_replays_are_real_runs_with_different_hash_seeds(project):
    project.cases(COMPOSITION, "public", [composition_case(0)])
    project.bot("return {'surface': 'night', 'proposals': 1, 'trace_hash': str(hash(text))}")
    assert len(project.doit(code=1).calls) == 6
    assert project.report(COMPOSITION)["metrics"]["replay_determinism"] == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Bots: pass", 'has no "Bot"; did you mean "Bots"?'),
        ("def Bot(text, user): return text", "missing 1 required positional argument: 'user'"),
        ("def Bot(model): return lambda text: text", "give a factory's arguments in `options`"),
        ("class Bot: pass", "it returned a Bot, which cannot be called"),
        ("Bot = 7", "bot:Bot cannot be asked"),
        ("import no_such_library", "No module named 'no_such_library'"),
    ],
)
def test_a_miswired_target_stops_with_one_message(small, source, message):
    small.write("bot.py", source)
    assert small.doit(code=2).out.count(message) == 1
    assert not small.report_path().exists()


def test_keys_from_options_or_loaded_by_the_runtime_are_masked(small):
    source = """
    import os, sys
    os.environ["LOADED_TOKEN"] = "from-" + "dotenv"

    def Bot(api_key):
        print(os.environ["LOADED_TOKEN"], file=sys.stderr)
        raise OSError(api_key, os.environ["LOADED_TOKEN"])
    """
    small.write("bot.py", source)
    small.configure(MINE + 'options = { api_key = "from-options" }')
    said = small.doit(code=2).out + (small / "results/mine/provenance.json").read_text()
    assert "[api_key]" in said and "[LOADED_TOKEN]" in said
    assert "from-options" not in said and "from-dotenv" not in said
