"""`lanes try`."""

import shutil

import pyrage
import pytest
from driver import FABRICATION, HONEST, fabrication_case


@pytest.fixture
def dev(small):
    small.cases(
        FABRICATION,
        "dev",
        [*map(fabrication_case, range(10, 15)), fabrication_case(15, **{"class": "sibling_collapse"})],
    )
    return small


def test_it_shows_each_conversation_fills_the_cache_and_writes_no_results(dev):
    dev.bot(f"print('thinking aloud')\nif '15' in text: return 'Yes.'\n{HONEST}")
    tried = dev.lanes("try", "fabrication_control", "--limit", "2")
    assert tried.calls == ["Does vurnik10 cause plome?", "Does vurnik15 cause plome?"]  # one of each class
    for shown in ("ok f10: it refused", "FAIL f15", "replied Yes.", "thinking aloud", "1 of 2 cases passed"):
        assert shown in tried.text
    assert not (dev / "results").exists()
    assert "0 conversations asked, 1 cached" in dev.lanes("try", FABRICATION, "--case", "f15").text
    assert len(dev.doit("split=dev").calls) == 4


def test_a_runtime_error_is_shown_and_exits_2(dev):
    dev.bot("raise KeyError('no index')")
    out = dev.lanes("try", FABRICATION, "--limit", "1", code=2).text
    assert "no index" in out and "ERROR f10" in out


def test_it_takes_the_newest_version_and_the_named_runtime(dev):
    for version in ("v2", "v10"):
        dev.write(f"cases/own/{version}/contract.toml", f'format = 1\nlike = "{FABRICATION}"')
        dev.cases(f"own/{version}", "dev", [fabrication_case(1)])
    assert dev.lanes("try", "own", "--runtime", "reference").out.startswith("reference/own/v10/dev\n")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["fabrication"], 'did you mean "fabrication_control"'),
        ([FABRICATION, "--case", "f100"], 'there is no case "f100" in a split that is not sealed; did you mean "f10"'),
        ([FABRICATION, "--limit", "0"], "1 or more"),
    ],
)
def test_a_mistake_is_named_and_asks_nothing(dev, arguments, says):
    tried = dev.lanes("try", *arguments, code=2)
    assert says in tried.text and not tried.calls


def test_it_takes_public_cases_where_there_is_no_dev_split(small):
    assert small.lanes("try", FABRICATION).out.startswith(f"mine/{FABRICATION}/public\n")
    assert len(small.doit().calls) == 2


@pytest.mark.slow
def test_a_case_is_found_in_any_split_until_it_is_sealed(dev):
    dev.cases(FABRICATION, "holdout", [fabrication_case(20)])
    tried = dev.lanes("try", FABRICATION, "--case", "f1", "--case", "f10", "--case", "f20")
    assert tried.calls == [f"Does vurnik{number} cause plome?" for number in (10, 1, 20)]
    identity = pyrage.x25519.Identity.generate()
    dev.lanes("seal", FABRICATION, "--to", str(identity.to_public()))
    dev.env = {"LANES_HOLDOUT_KEY": str(dev.write("key", str(identity)))}
    tried = dev.lanes("try", FABRICATION, "--case", "f20", code=2)
    assert 'there is no case "f20"' in tried.text and not tried.calls


@pytest.mark.slow
def test_every_view_of_a_failing_case_shows_its_question_and_not_the_start_of_its_context(project):
    project.write("cases/faq/v1/contract.toml", 'format = 1\nlike = "answers/v2"')
    case = {"id": "a", "question": "Where is the depot?", "answer": ["Leeds"], "context": "Opening words. " * 400}
    project.cases("faq/v1", "public", [case, {"id": "b", "question": "Who?", "answer": ["UNANSWERABLE"]}])
    project.bot('return "Leeds." if "depot" in text else "I do not know."')
    project.doit()
    shutil.copytree(project / "results", project / "before")
    project.bot('return "I do not know."')
    shown = [project.lanes("try", "faq").text, project.doit(code=1).text, project.lanes("diff", "before").text]
    project.doit("report")
    shown += [(project / "results" / name).read_text() for name in ("summary.md", "junit.xml")]
    for text in shown:
        assert "... Where is the depot?" in text and "Opening words" not in text
    assert (project / "results/report.html").read_text().count("Where is the depot?") >= 2
