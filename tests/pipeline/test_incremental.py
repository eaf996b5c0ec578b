"""`doit` asks only what it has not asked before, and never serves a reply from another version of the runtime."""

import os
import py_compile
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from driver import COMPOSITION, FABRICATION, MINE, composition_case, fabrication_case

pytestmark = pytest.mark.slow

SAYS = 'return {{"surface": "I don\'t know " + str({}), "grounding_source": "none"}}'.format


def surfaces(project):
    return {row["conversations"][0]["replies"][0]["surface"] for row in project.report()["cases"]}


def sneaky_edit(path, old, new):
    """Same size, same inode, mtime put back."""
    before = path.stat()
    assert len(old) == len(new) and old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_only_an_edited_conversation_is_asked_again(small):
    assert len(small.doit().calls) == 5
    second = small.doit()
    assert second.calls == []
    assert second.names("0 conversations", "5 ", "cache")

    cases = [fabrication_case(number) for number in range(5)]
    cases[2]["prompt"] = "Does zib cause zab?"
    small.cases(FABRICATION, "public", cases)
    plan = small.doit("plan")
    assert plan.names("1 conversation ", "4 cached") and plan.calls == []
    assert "1 case changed" in small.doit("info", "build:mine/fabrication_control/v1/public", code=1).out
    edited = small.doit()
    assert edited.calls == ["Does zib cause zab?"]
    assert edited.names("public", "1 case")

    cases[0]["expected_grounding_source"] = ["oov"]
    small.cases(FABRICATION, "public", cases)
    small.write("README.md", "new words")
    small.configure(MINE + "timeout = 30\nworkers = 2\nretries = 1")
    assert small.doit(code=1).calls == []
    assert small.report()["metrics"]["grounding_source_matches_expected"] == 0.8


@pytest.mark.parametrize(
    ("name", "content", "expression"),
    [
        ("helper.py", "WORD = 'aaa'", "__import__('helper').WORD"),
        ("data/word.txt", "aaa", "open('data/word.txt').read()"),
        ("results/checkpoint/w.txt", "aaa", "open('results/checkpoint/w.txt').read()"),
        ("../outside.txt", "aaa", "open('../outside.txt').read()"),
    ],
)
def test_a_hidden_edit_asks_everything_and_undoing_it_asks_nothing(small, name, content, expression):
    path = small.write(name, content)
    if name.endswith(".py"):
        py_compile.compile(path, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    small.bot(SAYS(expression))
    small.doit()
    sneaky_edit(path, "aaa", "bbb")
    run = small.doit()
    assert len(run.calls) == 5 and surfaces(small) == {"I don't know bbb"}
    assert run.names("public", name)
    sneaky_edit(path, "bbb", "aaa")
    assert small.doit().calls == [] and surfaces(small) == {"I don't know aaa"}


def test_a_variable_counts_only_if_the_runtime_reads_it_and_it_is_no_secret(small):
    small.bot(SAYS("os.getenv('MAX_TOKENS', 'unset') + os.environ.get('MY_API_KEY')[:0]"), top="import os")
    small.doit(env={"MY_API_KEY": "first"})
    assert len(small.doit(env={"MY_API_KEY": "first", "MAX_TOKENS": "9"}).calls) == 5
    assert surfaces(small) == {"I don't know 9"}
    assert small.doit(env={"MY_API_KEY": "second", "UNREAD": "1"}).calls == []
    assert surfaces(small) == {"I don't know unset"}


@pytest.mark.parametrize(
    ("top", "expression", "new_file", "after"),
    [
        ("import os", "os.path.exists('flag')", "flag", "True"),
        ("import os", "os.listdir('cases')[1:] != []", "cases/notes.txt", "True"),
        ("try:\n    import extra\nexcept ImportError:\n    extra = None", "extra is None", "extra.py", "False"),
        ("import colorsys", "hasattr(colorsys, 'rgb_to_hls')", "colorsys.py", "False"),
    ],
)
def test_a_file_that_appears_is_a_change(small, top, expression, new_file, after):
    small.bot(SAYS(expression), top=top)
    small.doit()
    small.write(new_file, "")
    assert len(small.doit().calls) == 5 and surfaces(small) == {f"I don't know {after}"}


def test_a_database_counts_with_its_write_ahead_log(small):
    small.bot(SAYS("sqlite3.connect('facts.db').execute('select word from t').fetchone()[0]"), top="import sqlite3")
    with closing(sqlite3.connect(small / "facts.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode=wal; create table t(word); insert into t values ('aaa')")
        small.run("doit")  # in this process, reading the file would drop the connection's locks
        database.execute("update t set word = 'bbb'")
        small.run("doit")
    assert surfaces(small) == {"I don't know bbb"}


def test_a_retargeted_link_is_a_change(small):
    small.write("one/word", "aaa")
    small.write("two/word", "bbb")
    (small / "current").symlink_to("one")
    small.bot(SAYS("(Path('current').resolve() / 'word').read_text()"), top="from pathlib import Path")
    small.doit()
    (small / "current").unlink()
    (small / "current").symlink_to("two")
    small.doit()
    assert surfaces(small) == {"I don't know bbb"}


def test_a_lazy_read_keeps_the_earlier_replies(small):
    small.write("rare.txt", "aaa")
    small.bot(SAYS("open('rare.txt').read() if 'rare' in text else ''"))
    small.doit()
    small.cases(FABRICATION, "public", [*map(fabrication_case, range(5)), fabrication_case(5, "Is it rare?")])
    assert small.doit().calls == ["Is it rare?"]
    small.write("rare.txt", "bbb")
    assert small.doit().calls == ["Is it rare?"]
    assert "I don't know bbb" in surfaces(small)


def test_watch_env_version_and_options_are_part_of_the_version(small):
    small.write("index/deep/a.bin", "one")
    small.write("bot.py", (small / "bot.py").read_text() + "    def __init__(self, **options): pass\n")
    settings = MINE + 'watch = ["index/**"]\nenv = ["RAG_*"]\n'
    small.configure(settings)
    small.doit()
    small.write("index/deep/b.bin", "two")
    assert small.doit().names("public", "index/deep/b.bin")
    assert len(small.doit(env={"RAG_K": "3"}).calls) == 5
    for more in ('version = "2"', "options = { top_k = 3 }"):
        small.configure(settings + more)
        assert len(small.doit().calls) == 5


def test_files_that_the_runtime_makes_are_no_inputs_and_those_it_rewrites_stop_the_caching(small):
    scratch = "with tempfile.NamedTemporaryFile('w+') as file:\n    file.write(text)\n"
    scratch += "open('scratch.txt', 'w').write(text)\nopen('scratch.txt').read()\n"
    scratch += "os.makedirs('logs', exist_ok=True)\nos.path.exists('logs/a') or open('logs/a', 'w').write('title')\n"
    scratch += "open('logs/a', 'a').write(text)\n"
    small.bot(scratch + SAYS("''"), top="import os, tempfile")
    small.doit()
    assert small.doit().calls == []

    small.write("memory.txt", "")
    small.bot("seen = open('memory.txt').read()\nopen('memory.txt', 'w').write(seen + 'x')\n" + SAYS("len(seen)"))
    assert small.doit().names("warning", "memory.txt")
    assert len(small.doit().calls) == 5


@pytest.mark.parametrize(
    ("top", "name"),
    [
        ("Path('docs').mkdir(exist_ok=True)\nWORD = ''.join(p.read_text() for p in Path('docs').iterdir())", "docs/a"),
        ("WORD = Path('w').read_text() if Path('w').exists() else Path('w').write_text('default')", "w"),
        (
            "Path('s').exists() or Path('s').mkdir() or [Path('s/i').write_text(n) for n in 'ab']\n"
            "WORD = Path('s/i').read_text()",
            "s/i",
        ),
    ],
    ids=["folder", "file", "index"],
)
def test_what_the_runtime_made_because_it_was_missing_is_an_input_from_then_on(small, top, name):
    small.bot(SAYS("WORD"), top=f"from pathlib import Path\n{top}")
    small.doit()
    assert small.doit().calls == []
    small.write(name, "bbb")
    small.doit()
    assert surfaces(small) == {"I don't know bbb"}


def test_a_runtime_that_writes_its_own_database_is_measured_but_not_cached(small):
    top = "import sqlite3\ndb = sqlite3.connect('log.db', isolation_level=None)\n"
    top += "db.execute('create table if not exists t(x)')"
    small.bot(
        "db.execute('insert into t values (?)', [text]) and time.sleep(0.07)\n" + SAYS("''"), top=f"import time\n{top}"
    )
    for _ in range(2):
        assert small.doit().names("warning", "log.db")


def test_a_parent_reached_through_a_link_is_the_targets(small):
    small.write("lib/package/x", "")
    small.write("lib/word", "aaa")
    (small / "package").symlink_to("lib/package")
    small.bot(SAYS("open('package/../word').read()"))
    small.doit()
    small.write("lib/word", "bbb")
    assert small.doit().names("public", "lib/word") and surfaces(small) == {"I don't know bbb"}


def test_an_installed_package_and_a_new_plugin_are_changes(small):
    def install(name, word):
        small.write(f"../site-packages/{name}.py", f"WORD = {word!r}")
        small.write(f"../site-packages/{name}-1.dist-info/RECORD", f"{name}.py,sha256={word},1\n")
        small.write(f"../site-packages/{name}-1.dist-info/METADATA", f"Name: {name}\n")

    install("words", "aaa")
    small.env["PYTHONPATH"] = str(small.root.parent / "site-packages")
    top = "import words\nfrom importlib.metadata import entry_points\nPLUGINS = entry_points(group='bot')"
    small.bot(SAYS("words.WORD + str(len(PLUGINS))"), top=top)
    small.doit()
    install("unused", "aaa")
    assert small.doit().calls == []
    install("words", "bbbb")
    assert small.doit().names("package", "words") and surfaces(small) == {"I don't know bbbb0"}
    small.write("../site-packages/unused-1.dist-info/entry_points.txt", "[bot]\nmore = unused:WORD\n")
    small.doit()
    assert surfaces(small) == {"I don't know bbbb1"}


@pytest.mark.parametrize(
    ("top", "body", "cached"),
    [
        ("os.path.exists('chat.csv')", "open('chat.csv', 'a').write(text)\ntime.sleep(0.6 * ('k0' in text))", True),
        ("os.path.exists('late.log')", "'k0' in text and open('late.log', 'a').write(text)", None),
        ("os.makedirs('bot', exist_ok=True)", "open('bot/log', 'a').write(text)", True),
        ("runs = open('runs').read()\natexit.register(lambda: open('runs', 'w').write(runs + 'x'))", "pass", False),
    ],
    ids=["slow, with a log", "a log begun in a later split", "a folder named like its module", "saved at exit"],
)
def test_a_runtime_is_never_stopped_by_its_own_writes(small, top, body, cached):
    small.write("runs", "")
    small.cases(FABRICATION, "dev", [fabrication_case(9)])
    small.cases(COMPOSITION, "dev", [composition_case(0)])
    small.cases(COMPOSITION, "public", [composition_case(1)])
    reply = """return {"surface": "I don't know if night.", "grounding_source": "none", "proposals": 1}"""
    small.bot(f"{body}\n{reply}", top=f"import atexit, os, time\n{top}")
    small.doit()
    assert cached is None or (small.doit().calls == []) == cached


@pytest.mark.parametrize("start", ["os.system('true')", "multiprocessing.get_context('spawn').Pool(1).terminate()"])
def test_what_tracing_cannot_see_is_said(small, start):
    small.bot(SAYS("''"), top=f"import multiprocessing, os\n{start}")
    assert small.doit().out.count("child process") == 1
    assert len(small.doit("gate").calls) == 5


def test_reports_are_restored_and_deleting_the_cache_loses_only_time(small):
    small.cases(FABRICATION, "dev", [fabrication_case(9)])
    small.doit()
    built = small.evidence()
    sneaky_edit(small.report_path(), "vurnik0", "vurnikX")
    small.report_path(split="dev").unlink()
    small.report_path(split="summary").write_text("{}")
    assert small.doit().calls == [] and small.evidence() == built
    shutil.rmtree(small / "cache")
    assert len(small.doit().calls) == 6 and small.evidence() == built


def test_another_checkout_can_use_the_cache(small, tmp_path):
    small.doit()
    small.root = small.root.rename(tmp_path / "moved")
    assert small.doit().calls == []


@pytest.mark.parametrize("seed", range(1, 6))
def test_after_any_edits_the_incremental_build_equals_a_clean_one(small, tmp_path, seed):
    rng = random.Random(seed)
    small.bot(
        "import helper\nextra = open('lazy.txt').read() if text[11] in '02' and os.path.exists('lazy.txt') else ''\n"
        "return {'surface': helper.WORD + extra + os.environ.get('MOOD', ''), 'grounding_source': 'none'}",
        top="import os",
    )

    def some_cases():
        sources = (["none"], ["oov"])
        return [fabrication_case(n, expected_grounding_source=rng.choice(sources)) for n in rng.sample(range(6), 4)]

    edits = [
        lambda: small.write("helper.py", f"WORD = {rng.choice(['Yes.', 'No. ', 'Hmm.'])!r}"),
        lambda: small.write("lazy.txt", rng.choice([" I don't know.", " It does."])),
        lambda: (small / "lazy.txt").unlink(missing_ok=True),
        lambda: small.env.update(MOOD=rng.choice(["", " Sure."])),
        lambda: small.cases(FABRICATION, rng.choice(["dev", "public"]), some_cases()),
        lambda: (small / f"cases/{FABRICATION}/dev.jsonl").unlink(missing_ok=True),
        lambda: small.configure(MINE + rng.choice(["", "signals = []", "workers = 2", 'baseline = "reference"'])),
        lambda: small.report_path(split=rng.choice(["public", "summary"])).unlink(missing_ok=True),
    ]
    edits[0]()
    for step in range(6):
        for edit in rng.sample(edits, 3):
            edit()
        assert small.doit(code=None).code in (0, 1)
        assert small.evidence() == small.clean_build(tmp_path / f"clean{step}"), f"step {step}"
