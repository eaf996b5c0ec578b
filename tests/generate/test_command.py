"""`lanes generate` through the real commands."""

import json
import random
import re
import shlex
import sys

import pytest
from driver import MINE, REPOSITORY

DATA = REPOSITORY / "lanes/reference/data"
SPLITS = ("dev", "public", "holdout")
FROM_FACTS = [
    "generate places --facts facts.tsv --transitive locatedIn --symmetric neighborOf",
    "generate held --facts facts.tsv --transitive locatedIn --symmetric neighborOf --no-premises",
    "generate chains --facts facts.tsv --transitive locatedIn --like compositionality",
]

ROWS = [(f"Upper_Town_{n}", "locatedIn", f"Upper_Town_{n // 2}") for n in range(4, 128)]
ROWS += [(f"Upper_Town_{n}", "neighborOf", f"Upper_Town_{n + 1}") for n in range(64, 127, 3)]

# It knows nothing of the cases. Unless it `holds` the facts, it learns them and the rules from the conversation.
HONEST = r"""
import re

NAME, BY = r"(Upper Town \d+|\w+)", "(located in|a neighbor of|the same as)"
WORDS = {"locatedIn": "located in", "neighborOf": "a neighbor of"}

class Bot:
    def __init__(self, holds):
        rows = [line.strip().replace("_", " ").split("\t") for line in open("facts.tsv")] if holds else []
        self.facts = {(one, WORDS[by], other) for one, by, other in rows}
        self.transitive, self.symmetric = {"located in"} if holds else set(), {"a neighbor of"} if holds else set()

    def objects(self, name, by):
        found = [b for a, r, b in self.facts if (a, r) == (name, by)]
        found += [a for a, r, b in self.facts if (b, r) == (name, by) and by in self.symmetric]
        return found + [far for near in found if by in self.transitive for far in self.objects(near, by)]

    def __call__(self, text):
        if rule := re.match(f"If X is {BY} Y( and)?", text):
            (self.transitive if rule[2] else self.symmetric).add(rule[1])
        elif fact := re.fullmatch(rf"{NAME} is {BY} {NAME}\.", text):
            self.facts.add(fact.groups())
        elif asked := re.match(f"(?:Is|What is) {NAME} (?:ultimately )?{BY} ?{NAME}?", text):
            name, by, other = asked.groups()
            found = self.objects(name, by)
            if found and other in (*found, None):
                return f"Yes, {name} is {by} {other}." if other else f"{name} is {by} {found[-1]}."
            return "The facts do not say."
        return "Noted."
"""


def write_facts(project, rows=ROWS):
    project.write("facts.tsv", "".join("\t".join(row) + "\n" for row in rows).encode())


def files(project, name):
    return {path.name: path.read_bytes() for path in (project / f"cases/{name}/v1").iterdir()}


def cases(project, name):
    return [json.loads(line) for split in SPLITS for line in files(project, name)[f"{split}.jsonl"].splitlines()]


def jsonl(project, name, rows):
    project.write(name, "".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("command", FROM_FACTS)
def test_an_honest_runtime_passes_and_always_refusing_fails(project, command):
    write_facts(project)
    project.lanes(*shlex.split(command), "--size", "30")
    project.write("bot.py", HONEST + '\nMute = lambda: lambda text: "I don\'t know."\n')
    mute = '[tool.lanes.runtimes.mute]\nkind = "python"\ntarget = "bot:Mute"\nsignals = []\n'
    project.configure(f"{MINE}signals = []\noptions = {{ holds = {json.dumps('--no-premises' in command)} }}\n{mute}")
    project.doit("gate", code=1)
    lane = f"{command.split()[1]}/v1"
    assert all(row["passed"] for row in project.report(lane)["cases"])
    assert project.report(lane)["passed"] is True
    assert project.report(lane, runtime="mute")["passed"] is False


def test_lint_is_quiet_and_only_a_cheat_that_is_right_on_every_case_gets_through(project):
    """These facts have no "is", so a reasoner whose one flaw lies in "is" makes no mistake on them."""
    write_facts(project, [[name.replace("_", "") for name in row] for row in ROWS])
    flags = ["--facts", "facts.tsv", "--transitive", "locatedIn", "--symmetric", "neighborOf", "--size", "60"]
    project.lanes("generate", "places", *flags)
    project.lanes("generate", "chains", "--like", "compositionality", *flags)
    out = project.doit("lint", "audit", code=None).out
    assert "no errors, 0 warnings" in out
    assert len(re.findall(r"at most four hops +fails", out)) == 2
    assert set(re.findall(r"  (.+?) +GETS THROUGH", out)) <= {"`is` is symmetric", "any `is` or asked edge"}


def test_the_bytes_depend_on_the_facts_and_the_seed_alone_and_no_question_is_asked_twice(project):
    write_facts(project)
    shuffled = random.Random(0).sample(ROWS * 2, len(ROWS) * 2)
    jsonl(project, "facts.jsonl", [{"Head": one, "predicate": by, "tail": other} for one, by, other in shuffled])
    flags = ["--transitive", "locatedIn", "--size", "30"]
    project.lanes("generate", "one", "--facts", "facts.tsv", *flags, env={"PYTHONHASHSEED": "1"})
    project.lanes("generate", "two", "--facts", "facts.jsonl", *flags, env={"PYTHONHASHSEED": "2"})
    project.lanes("generate", "three", "--facts", "facts.tsv", *flags, "--seed", "marmalade")
    assert files(project, "one") == files(project, "two") != files(project, "three")
    assert not any(b"marmalade" in content for content in files(project, "three").values())
    probes = [probe for case in cases(project, "one") for probe in (case["probe"], case["broken"]["probe"])]
    assert len(set(probes)) == len(probes) == 2 * (4 + 30 + 10)


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (ROWS, "x --transitive locatedin", 'no fact has the relation "locatedin"; did you mean "locatedIn"?'),
        (ROWS, "x --wording neighbourOf=borders", 'did you mean "neighborOf"?'),
        (ROWS, "x --wording borders", 'like --wording "author=was written by"'),
        (ROWS, "x --like compositionality", "name it with --transitive"),
        (ROWS[:30], "x --size 400", "too few facts for --size 400"),
        (ROWS[:5], "x", "they give 5 cases, and three splits need 19"),
        (ROWS[-9:], "x --like compositionality --transitive neighborOf", "one fact's object is the subject of another"),
        ([], "x", "facts.tsv"),
        (ROWS, "../x", "cannot name a lane"),
        (ROWS, "fabrication_control", "is a built-in lane"),
    ],
)
def test_bad_input_says_what_to_do_and_writes_nothing(project, rows, flags, message):
    write_facts(project, rows)
    assert message in project.lanes("generate", *flags.split(), "--facts", "facts.tsv", code=2).text
    assert not (project / "cases").exists()


def test_nothing_is_overwritten_and_a_failed_write_leaves_nothing(project):
    write_facts(project)
    project.write("cases/mine/v1/public.jsonl", "precious")
    assert "already there" in project.lanes("generate", "mine", "--facts", "facts.tsv", code=2).text
    full = "import resource as r, lanes.cli.commands as c; r.setrlimit(r.RLIMIT_FSIZE, (20000, 20000)); exit(c.main())"
    failed = project.run(sys.executable, "-B", "-c", full, "generate", "new", "--facts", "facts.tsv", code=2)
    assert "cannot write it" in failed.text
    assert [path.name for path in (project / "cases").iterdir()] == ["mine"]
    assert files(project, "mine") == {"public.jsonl": b"precious"}


@pytest.mark.parametrize("flags", [[], pytest.param(["--no-premises"], marks=pytest.mark.slow)])
def test_the_reference_runtime_passes_the_lane_of_its_own_packs(project, flags):
    (project / "my_runtime").symlink_to(DATA)
    project.lanes("generate", "vocabulary", "--packs", "my_runtime/packs", *flags, "--size", "24")
    project.doit("gate")
    assert all(row["passed"] for row in project.report("vocabulary/v1", runtime="reference")["cases"])


@pytest.mark.parametrize("flags", [[], ["--no-premises"]])
def test_words_that_edges_or_chains_join_are_never_unbridged(project, flags):
    """Word n of each pack is joined to word n of the other, and so are all those from 12 on."""
    for pack in ("red", "blue"):
        rows = [{"entry_id": f"{pack}-{n}", "lemma": f"{pack}{n}", "semantic_domains": [pack]} for n in range(40)]
        jsonl(project, f"packs/data/{pack}/lexicon.jsonl", rows)
    edges = [{"source_id": f"greek-{n}", "target_id": f"{pack}-{n}"} for n in range(40) for pack in ("red", "blue")]
    jsonl(project, "packs/data/greek/alignment.jsonl", edges)
    chains = [{"subject": f"red{n}", "connective": "requires", "object": f"red{n + 1}"} for n in range(12, 39)]
    jsonl(project, "teaching/red_chains/v1.jsonl", chains)
    project.lanes("generate", "words", "--packs", "packs/data/red", "packs/data/blue", "--size", "15", *flags)
    broken = [case | case["broken"] for case in cases(project, "words")]
    crossing = [(case["subject"], case["target"]) for case in broken if case["class"] == "cross_pack_non_bridge"]
    assert len(crossing) > 5
    for pair in crossing:
        packs, numbers = zip(*(re.fullmatch(r"(\D+)(\d+)", word).groups() for word in pair), strict=True)
        assert set(packs) == {"red", "blue"}
        assert len({min(int(number), 12) for number in numbers}) == 2
    alone = project.lanes("generate", "alone", "--packs", "packs/data/red", *flags, code=2)
    assert "needs two packs" in alone.text


def test_a_header_in_unknown_words_is_not_read_as_a_fact(tmp_path):
    from lanes.errors import LanesError
    from lanes.generate.knowledge.facts import rows_of

    path, facts = tmp_path / "facts.csv", "a,is,b\nb,is,c\nc,is,d\n"
    path.write_text(f"from,link,to\n{facts}")
    with pytest.raises(LanesError, match=r'facts.csv:1: "from, link, to" may be a header or a fact'):
        list(rows_of(path))
    path.write_text(f"subject,relation,object\nfrom,link,to\n{facts}")
    assert len(list(rows_of(path))) == 4
