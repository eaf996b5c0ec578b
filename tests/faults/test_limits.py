"""Oversized and hostile input is refused quickly, under a cap on memory and processor time."""

import json
import sys

import pytest
from driver import COMPOSITION, FABRICATION, MINE, composition_case, fabrication_case
from hypothesis import given, settings
from hypothesis import strategies as st

from lanes.runtimes import protocol
from lanes.types.reply import Reply

PUBLIC = f"cases/{FABRICATION}/public.jsonl"


def capped(project, *arguments, code):
    memory = "ulimit -v 800000; " if sys.platform == "linux" else ""
    return project.run("sh", "-c", f'{memory}ulimit -t 20; exec doit "$@"', "doit", *arguments, code=code).out


def test_a_case_past_a_limit_is_refused_with_its_line(small):
    start = json.dumps(fabrication_case(0))[:-1]
    lines = [
        f'{start}, "extra": {"[" * 100}{"]" * 100}}}',
        f'{start}, "extra": {"[" * 100_000}{"]" * 100_000}}}',
        f'{start}, "extra": NaN}}',
        f'{start}, "prompt": "again"}}',
        json.dumps(fabrication_case(5, "half \ud83d")),
        json.dumps(fabrication_case(6, "x" * 2**20)),
    ]
    small.write(PUBLIC, "\n".join(lines))
    small.cases(COMPOSITION, "public", [composition_case(0, premises=["A is B."] * 1000)])
    out = capped(small, code=2)
    problems = ["nested more than 64", "nested more than 64", "NaN", "given twice", "lone surrogate", "limit of 1 MiB"]
    for number, problem in enumerate(problems, 1):
        assert any(f"{PUBLIC}:{number}: " in line and problem in line for line in out.splitlines()), out
    assert '"premises"' in out and "999" in out


@pytest.mark.slow
def test_a_case_line_larger_than_the_memory_is_not_read(small):
    with (small / PUBLIC).open("wb") as file:
        file.write(b'{"id": "' + b"x" * 5000)
        file.truncate(2**30)
    assert "public.jsonl:1: " in capped(small, code=2)


def test_a_reply_past_a_limit_fails_its_own_case_only(small):
    replies = [
        "'x' * (2**20 + 1)",
        "'half \\ud83d'",
        "{'surface': '', 'proposals': float('nan')}",
        "'NUL \\0 \\u2028'",
        "'x' * 2**20",
    ]
    small.bot("".join(f"if 'vurnik{number}' in text: return {reply}\n" for number, reply in enumerate(replies)))
    assert "limit" in capped(small, code=2)
    rows = small.report()["cases"]
    assert [row["error"] for row in rows] == ["protocol"] * 3 + [None] * 2
    assert rows[3]["conversations"][0]["replies"] == [{"surface": "NUL \0 \u2028"}]
    assert small.report_path().read_text().splitlines()[4].endswith("},")  # still one case on each line


def test_a_reply_that_never_ends_does_not_fill_the_memory(small):
    small.cases(FABRICATION, "public", [fabrication_case(0)])
    small.write("endless.py", "import sys\nwhile True:\n    sys.stdout.write('x' * 65536)")
    command = json.dumps([sys.executable, "endless.py"])
    small.configure(f'[tool.lanes.runtimes.mine]\nkind = "command"\ncommand = {command}\nversion = "1"')
    assert "8 MiB" in capped(small, code=2)
    assert small.report()["cases"][0]["error"] == "protocol"


@pytest.mark.parametrize("name", ["../../out", "/out", "..", "a\\nb"])
def test_a_runtime_name_cannot_leave_results(small, tmp_path, name):
    small.configure(MINE.replace("mine", f'"{name}"'))
    assert "cannot name a runtime" in small.doit(code=2).text
    assert not (small / "results").exists() and [path.name for path in tmp_path.iterdir()] == ["project"]


def test_lane_names_and_pins_cannot_leave_results(small):
    assert "no lane" in small.doit("lane=../cases/fabrication_control", code=2).out
    small.write("results/SHA256SUMS", f"{'0' * 64}  ../../a/b/v1_dev.json\n")
    assert "SHA256SUMS:1:" in small.doit("verify", code=2).out
    small.write("cases/two\nlines/v1/public.jsonl", "")
    assert "cases/two" in small.doit(code=2).out


TEXT = st.text(st.characters(exclude_categories=()), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*Reply.__dataclass_fields__, "other"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=20) | st.lists(VALUES, max_size=2).map(lambda turns: json.dumps({"turns": turns}).encode()))
def test_any_line_is_refused_or_gives_replies_that_survive_being_stored(line):
    try:
        outcome = protocol.outcome(protocol.parse(line), 1)
    except ValueError:
        return
    if isinstance(outcome, protocol.Failure):
        assert outcome.word == "protocol" and outcome.details
    else:
        (stored,) = json.loads(outcome)
        assert isinstance(Reply(**stored).surface, str) and b"\n" not in outcome
        assert protocol.outcome({"turns": [stored]}, 1) == outcome
