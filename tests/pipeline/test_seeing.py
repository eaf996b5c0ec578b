"""A changed runtime is asked again or said to be unseen, and a change that cannot matter to it asks nothing."""

import base64
import hashlib
import os
import sqlite3
import time
from contextlib import closing
from importlib.util import find_spec

import pytest
from driver import MINE, require, wait_until

from lanes.runtimes.versions import variables

pytestmark = pytest.mark.slow

SAYS = 'return {{"surface": "I don\'t know " + str({}), "grounding_source": "none"}}'.format


def said(project):
    return project.report()["cases"][0]["conversations"][0]["replies"][0]["surface"].removeprefix("I don't know ")


def assert_seen(project, change, word="bbb", **options):
    assert "warning" not in project.doit().out
    assert project.doit().calls == []
    change()
    project.doit(**options)
    assert said(project) == word


def assert_unseen(project, cause, setting):
    first = project.doit().text
    assert cause in first and f"`{setting.partition(' ')[0]}`" in first
    again = project.doit()
    assert len(again.calls) == 5 and cause in again.text
    project.configure(MINE + setting)
    assert "warning" not in project.doit().out and project.doit().calls == []


@pytest.fixture
def site(small):
    """Writes a module as pip would install it."""

    def install(name, source, files=("{}.py",)):
        for file in files:
            small.write(f"../site-packages/{file.format(name)}", source)
        small.write(f"../site-packages/{name}-1.dist-info/RECORD", f"{files[0].format(name)},sha256=0,1\n")
        small.write(f"../site-packages/{name}-1.dist-info/METADATA", f"Name: {name}\n")

    small.env["PYTHONPATH"] = str(small.root.parent / "site-packages")
    return install


@pytest.mark.parametrize(
    ("name", "content", "expression"),
    [
        ("cache/__init__.py", "WORD = '{}'", "__import__('cache').WORD"),
        ("results/lookup.py", "WORD = '{}'", "__import__('results.lookup').lookup.WORD"),
        ("cache/v1/index.bin", "{}", "open('cache/v1/index.bin').read()"),
        ("results/summary.md", "{}", "open('results/summary.md').read()"),
        ("results/a/b/c_dev.json", "{}", "open('results/a/b/c_dev.json').read()"),
    ],
)
def test_the_users_files_count_in_the_folders_that_lanes_writes_in(small, name, content, expression):
    small.write(name, content.format("aaa"))
    small.bot(SAYS(expression))
    assert_seen(small, lambda: small.write(name, content.format("bbb")))


@pytest.mark.parametrize(
    "expression",
    [
        "max(glob.glob('results/step-*'), default='')[8:]",
        "max(os.listdir('results'), default='') if os.path.isdir('results') else ''",
        "''.join(it.parent.name for it in Path().rglob('*.bin'))",
        "''.join(at[10:] for at, _, names in os.walk('.') if 'w.bin' in names)",
    ],
)
def test_a_checkpoint_that_appears_among_the_results_is_a_change(small, expression):
    small.write("calls.log", "")
    small.bot(SAYS(expression), top="import glob, os\nfrom pathlib import Path")
    assert_seen(small, lambda: small.write("results/step-2/w.bin", ""), "step-2")


def test_watch_sees_the_users_files_in_the_cache_folder_and_none_of_ours(small):
    small.write("cache/index.bin", "aaa")
    small.bot(
        SAYS("subprocess.getoutput('cat cache/index.bin')"), top="import subprocess", settings='watch = ["cache"]'
    )
    assert_seen(small, lambda: small.write("cache/index.bin", "bbb"))


def test_state_in_the_cache_folder_is_still_cached_and_under_scratch_it_is_no_input(small):
    for name, is_unseen in (("cache/memo", True), ("cache/scratch/memo", False)):
        small.write(name, "")
        small.bot(f"seen = open({name!r}).read()\nopen({name!r}, 'w').write(seen + 'x')\n" + SAYS("''"))
        small.doit()
        assert small.doit("reask=none").calls == [] and bool(small.doit().calls) == is_unseen


@pytest.mark.parametrize("link", ["words", "words.py", "words/__init__.py"])
def test_a_package_that_is_installed_as_a_link_counts_by_its_source(small, site, link):
    site("words", "", files=["other/{}.py"])
    small.write("../site-packages/words-1.dist-info/RECORD", f"{link},,\n")
    source = small.write("src/words/__init__.py", "WORD = 'aaa'")
    path = small.root.parent / "site-packages" / link
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(source.parent if link == "words" else source)
    small.bot(SAYS("words.WORD"), top="import words")
    assert_seen(small, lambda: source.write_text("WORD = 'bbb'"))


def test_the_runtimes_own_package_counts_by_its_source_though_it_is_installed(small, site):
    source = (small / "bot.py").read_text()
    (small / "bot.py").unlink()
    site("bot", source)
    assert_seen(small, lambda: site("bot", source.replace("know.", "know bbb")))


def test_a_variable_counts_whoever_reads_it_unless_a_library_asks_about_the_terminal(small, site):
    site("settings", "import os\nos.getenv('COLUMNS')\nWORD = os.getenv('WORD', 'aaa')")
    small.bot(SAYS("settings.WORD + os.getenv('TOKEN_LIMIT', '')"), top="import os, settings")
    assert_seen(small, lambda: small.env.update(WORD="bbb"))
    assert small.doit(env={"COLUMNS": "7"}).calls == []
    small.doit(env={"TOKEN_LIMIT": "2"})
    assert said(small) == "bbb2"


@pytest.mark.parametrize(
    ("name", "value", "counts"),
    [
        *((name, "2", "by value") for name in ("TOKEN_LIMIT", "MONKEY", "KEY_COLUMN", "HOTKEY", "MAX_TOKENS")),
        *((name, "x", "never") for name in ("OPENAI_API_KEY", "HF_TOKEN", "DB_PASSWORD", "APIKEY", "API_KEY_2")),
        *((name, "sk-4f9a0c1d2e3b4a5c6d", "never") for name in ("MY_KEY", "SERVICE_TOKEN")),
        ("REQUIRE_PASSWORD", "true", "by value"),
        ("SESSION_KEY", "30", "by value"),
        ("TOKEN_CLASSIFIER_MODEL", "meta-llama/Llama-3.1-8B-Instruct", "by value"),
        ("PROMPT_KEY", "prompts/system_v1.txt", "as unseen"),
        ("TOKEN_PROD", "sk-4f9a0c1d2e3b4a5c6d", "as unseen"),
        *((name, "title", "as unseen") for name in ("SORT_KEY", "EOS_TOKEN", "DB_PASSWORD_PROD", "SECRET_MODE")),
    ],
)
def test_a_secret_is_told_from_a_setting_or_else_the_runtime_is_unseen(name, value, counts):
    held = variables.keyed(name, value) if variables.input_of(name).startswith("keyed:") else value
    assert {variables.SET: "never", variables.UNTOLD: "as unseen"}.get(held, "by value") == counts


def test_a_setting_that_is_named_like_a_secret_is_asked_for_by_name(small):
    small.bot(SAYS("os.getenv('SORT_KEY')"), top="import os")
    small.doit()
    small.env["SORT_KEY"] = "date"
    assert_unseen(small, "reads $SORT_KEY", 'env = ["SORT_KEY"]')


def test_replies_that_were_given_without_a_key_do_not_stand_for_those_with_one(small):
    small.bot(SAYS("'bbb' if os.getenv('MY_API_KEY') else 'stub'"), top="import os")
    assert_seen(small, lambda: small.env.update(MY_API_KEY="first"))
    assert small.doit(env={"MY_API_KEY": "second"}).calls == []


@pytest.mark.parametrize(
    ("field", "variable", "word"),
    [
        ("word: str = ''", "app_WORD", "bbb"),
        ("word: str = Field('', validation_alias=AliasChoices('one', 'other'))", "OTHER", "bbb"),
        ("word: dict = {}", "APP_WORD__A", "{'a': 'bbb'}"),
    ],
)
def test_the_variables_of_a_pydantic_settings_class_count_and_no_others(small, field, variable, word):
    require(find_spec("pydantic_settings"), "the readers extra")
    top = "from pydantic import AliasChoices, Field\nfrom pydantic_settings import BaseSettings\n"
    top += f"class Settings(BaseSettings, env_prefix='APP_', env_nested_delimiter='__'):\n    {field}"
    small.bot(SAYS("Settings().word"), top=top)
    assert_seen(small, lambda: small.env.update({variable: "bbb"}), word)
    assert small.doit(env={"APP_ELSE": "1", "WORD": "1"}).calls == []


def test_any_other_library_that_goes_through_the_environment_makes_the_runtime_unseen(small, site):
    site("settings", "import os\nALL = dict(os.environ)")
    small.bot(top="import settings")
    assert_unseen(small, "reads variables through settings", 'env = ["WORD"]')


@pytest.mark.parametrize(
    "top",
    [
        "if [it.stat().st_size for it in os.scandir('docs')] != [3]: WORD = open('docs/a').read()[:3]",
        "os.symlink(os.path.abspath('docs'), link := tempfile.mkdtemp(dir='..') + '/a')\n"
        "WORD = open(link + '/a').read()[:3]",
        "with contextlib.suppress(OSError):\n    os.replace('docs/new', 'live')\n    WORD = 'bbb'",
    ],
    ids=["an entry's stat", "a link in a temporary folder", "a rename that failed"],
)
def test_a_file_that_is_reached_by_a_side_door_counts(small, top):
    small.write("docs/a", "aaa")
    small.bot(SAYS("WORD"), top=f"import contextlib, os, platform, tempfile\nWORD = platform.platform()[:0]\n{top}")
    assert_seen(small, lambda: small.write("docs/new" if "new" in top else "docs/a", "bbbb"))


def test_a_variable_that_a_dotenv_file_fills_in_counts(small):
    require(find_spec("dotenv"), "the readers extra")
    small.write(".env", "WORD=${ELSEWHERE}")
    small.bot(SAYS("os.getenv('WORD')"), top="import os, dotenv\ndotenv.load_dotenv('.env')")
    assert_seen(small, lambda: small.env.update(ELSEWHERE="bbb"))


@pytest.mark.parametrize(
    ("module", "top", "setting"),
    [
        ("pyarrow", "pyarrow.memory_map('data.csv').read()", 'watch = ["data.csv"]'),
        ("duckdb", "duckdb.sql('from data.csv').fetchall()", 'watch = ["data.csv"]'),
        ("clingo", "clingo.Control().load('data.csv')", 'watch = ["data.csv"]'),
        ("os", "max(['cases'], key=os.path.getmtime)", 'watch = ["data.csv"]'),
        ("sqlite3", "sqlite3.Connection(':memory:').execute('attach \\'a.db\\' as a')", 'version = "1"'),
        ("ctypes", "ctypes.CDLL(None).fopen(b'data.csv', b'r')", 'version = "1"'),
        ("sqlite3", "sqlite3.connect(':memory:').execute('attach ? as a', [':memory:'])", 'version = "1"'),
    ],
)
def test_a_real_library_that_reads_out_of_sight_makes_the_runtime_unseen(small, module, top, setting):
    require(find_spec(module), "the readers extra")
    small.write("data.csv", "a.\n")
    small.bot(top=f"import {module}\n{top}")
    cause = {"sqlite3": "attaches a database", "os": "when folders were changed"}.get(module, f"through {module}")
    assert_unseen(small, cause, setting)


def test_an_attached_database_counts(small):
    def store(word):
        with closing(sqlite3.connect(small / "facts.db")) as database:
            database.executescript(f"drop table if exists t; create table t(a); insert into t values ('{word}')")

    store("aaa")
    top = "import sqlite3\ndb = sqlite3.connect(':memory:')\ndb.execute(\"attach 'facts.db' as facts\")"
    small.bot(SAYS("db.execute('select a from facts.t').fetchone()[0]"), top=top)
    assert_seen(small, lambda: store("bbb"))


@pytest.mark.parametrize("search", ["entry_points(group='bot')", "entry_points()"])
def test_installing_an_unrelated_package_asks_nothing(small, site, search):
    site("words", "WORD = 'aaa'")
    small.bot(SAYS("words.WORD"), top=f"import words\nfrom importlib.metadata import entry_points\n{search}")
    small.doit()
    site("tool", "")
    small.write("../site-packages/tool-1.dist-info/entry_points.txt", "[console_scripts]\ntool = tool:main\n")
    small.write("../site-packages/tool.pth", f"import os\n{small / 'cases'}\n")
    small.write("../site-packages/__editable___tool_finder.py", "MAPPING = {'tool': '/elsewhere'}")
    assert small.doit().calls == []
    small.write("../elsewhere/words.py", "")
    small.write("../site-packages/words.pth", str(small.root.parent / "elsewhere"))
    assert len(small.doit().calls) == 5


@pytest.mark.parametrize(
    ("search", "unrelated"),
    [
        ("glob.glob('docs/*.md')", "docs/run.log"),
        ("map(str, Path('docs').rglob('*.md'))", "docs/old/run.log"),
        ("glob.glob('*', root_dir='docs')", "docs/.DS_Store"),
        ("(name for name in os.listdir('docs') if name[0] != '.')", "docs/.#a.md"),
    ],
)
def test_a_file_that_a_search_passes_over_changes_nothing_even_mid_run(small, search, unrelated):
    small.write("docs/a.md", "")
    small.write("cache/scratch/pause", "")
    wait = "while os.path.exists('cache/scratch/pause'):\n    time.sleep(0.01)\n"
    top = f"import glob, os, time\nfrom pathlib import Path\nFOUND = len(list({search}))"
    small.bot(wait + SAYS("FOUND"), top=top, settings='watch = ["docs/*a.md*"]')
    with small.start("doit") as build:
        wait_until(small.calls)
        for name in (unrelated, "docs/.a.md.swp"):
            small.write(name, "")
        (small / "cache/scratch/pause").unlink()
        out = build.communicate(timeout=60)[0]
    assert build.returncode == 0, out
    assert small.doit().calls == []
    small.write("docs/b.md", "")
    small.doit()
    assert said(small) == "2"


def test_an_edit_inside_an_installed_library_counts_and_a_mere_copy_does_not(small, site):
    def write_later(text):
        os.utime(small.write("../site-packages/words.py", text), (time.time() + 5,) * 2)

    site("words", "WORD = 'aaa'")
    digest = base64.urlsafe_b64encode(hashlib.sha256(b"WORD = 'aaa'").digest()).decode().rstrip("=")
    small.write("../site-packages/words-1.dist-info/RECORD", f"words.py,sha256={digest},12\n")
    small.bot(SAYS("words.WORD"), top="import words")
    assert_seen(small, lambda: write_later("WORD = 'bbb'"))
    write_later("WORD = 'aaa'")
    assert small.doit().calls == [] and said(small) == "aaa"
