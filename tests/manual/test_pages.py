"""Each page is followed to its end by a `Reader`. Its test here brings what the page takes for granted, does what the
page leaves to a person, and checks what the sentences promise. A page without one starts in the tutorial's folder."""

import csv
import functools
import json
import random
import re
import shutil
from unittest.mock import patch

import httpx
import pytest
from driver import REPOSITORY, require
from manual import stand_ins
from manual.pages import PAGES, blocks_of, shown
from manual.reader import Reader, new_folder
from paying.questions import answer_sums, ask_sums
from review.desk import Helpdesk, fill, served, sheet
from runtimes.chat_server import completion
from runtimes.plugging import FAQ, needs, replies, serving_app

pytestmark = pytest.mark.slow

SERVICE, CHAT_MODEL = "http://127.0.0.1:8000", "http://127.0.0.1:8080"
FOLLOWED = {"README.md", "docs/tutorial.md"}  # by the fixture `tutorial`


def follows(page, *, in_a_new_folder=False):
    """Whatever the test leaves of the page is run after it."""
    FOLLOWED.add(page)

    def decorate(test):
        @pytest.mark.parametrize("reader", [(page, in_a_new_folder)], indirect=True, ids=[page])
        @functools.wraps(test)
        def to_the_end(**fixtures):
            test(**fixtures)
            fixtures["reader"].finish()

        return to_the_end

    return decorate


@pytest.fixture
def reader(request, tmp_path):
    page, is_new = request.param
    return Reader(new_folder(tmp_path / "project") if is_new else request.getfixturevalue("after_the_tutorial")(), page)


@pytest.fixture
def project(reader):
    return reader.project


@pytest.fixture
def model(reader, server):
    reader.stand_ins[CHAT_MODEL] = server.url.removesuffix("/v1")
    return server


def test_the_readme_and_the_tutorial_leave_a_green_gate_that_is_pinned_and_committed(after_the_tutorial):
    project = after_the_tutorial()
    assert project.doit("gate", "verify:hashes").names("Gate passed", "7 thresholds enforced")
    assert project.report("shop/v1")["metrics"]["pair_accuracy"] == 1
    assert project.run("git", "status", "--porcelain").out == ""


@follows("docs/test-your-documents.md")
def test_documents_reach_a_function_and_a_service(reader, project):
    assert "Gate passed" in reader.through("lane=handbook").out
    settings = (project / "pyproject.toml").read_text()
    project.write("ingest.py", stand_ins.INGEST)
    with stand_ins.shop_as_a_service(project) as reader.stand_ins[SERVICE]:
        reader.through("load = ")
        assert "Gate passed" in reader.run("doit gate lane=handbook").out
    assert (project / "../index/shop.md").read_text() == (project / "docs/shop.md").read_text()
    project.write("pyproject.toml", settings)
    reader.through("--questions")
    assert "Gate passed" in project.doit("lane=asked").out


@follows("docs/connect-your-assistant.md", in_a_new_folder=True)
def test_each_kind_of_assistant_passes_the_gate(reader, project, model):
    needs("langchain_core", "fastapi", "uvicorn")
    require(shutil.which("node"), "node")
    from runtimes.service_app import KEY

    def gate(table, sources=(None, None)):
        reader.through(table)
        out = reader.run(shown(reader.page, "lanes try")).text
        assert "2 of 2 cases passed" in out and "Gate passed" in out
        assert f"{3 + any(sources)} thresholds enforced" in out
        assert [reply["surface"] for reply in replies(project)] == stand_ins.REPLIES
        assert tuple(reply.get("sources") for reply in replies(project)) == sources

    for name, text in {"questions.csv": stand_ins.QUESTIONS, "app.py": stand_ins.APP, "rag.py": stand_ins.RAG}.items():
        project.write(name, text)
    project.env |= dict.fromkeys(["APP_KEY", "ANTHROPIC_API_KEY", "MY_KEY"], KEY)
    retrieved = (["The depot is in Leeds."], [])

    gate("app:answer")
    project.write("app.py", stand_ins.APP.replace("I don't know.", "Maria Chen."))
    project.doit(code=1)

    gate("rag:chain", retrieved)
    assert "Asked 0 " in project.doit().out  # nothing in LangChain is out of sight

    with serving_app() as service:
        reader.stand_ins |= dict.fromkeys([SERVICE, "https://api.anthropic.com"], service.url)
        gate("APP_KEY", retrieved)
        gate("anthropic")
        assert len(service.heard) == 8  # `lanes try` and `doit` each ask a server afresh
    assert "cannot connect" in project.doit(code=2).text and "Gate passed" in project.doit("reask=none").text

    model.respond = lambda exchange: exchange.send(completion(stand_ins.REPLIES["depot" not in exchange.prompt]))
    gate('kind = "openai"')

    reader.through("lanes export")
    rows = [{**row, "reply": it} for row, it in zip(sheet(project / "replies.csv"), stand_ins.REPLIES, strict=True)]
    with (project / "replies.csv").open("w") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    gate('kind = "recorded"')
    project.doit("pin", "verify")

    shutil.copy(REPOSITORY / "docs/examples/bot.js", project.root)
    reader.through('kind = "command"')
    reader.run("doit", code=1)
    assert [reply["surface"] for reply in replies(project)] == ["I don't know."] * 2


@follows("docs/connect-a-stream-or-an-agent.md", in_a_new_folder=True)
def test_a_stream_and_an_agent_pass_the_gate(reader, project):
    needs("fastapi", "uvicorn", "langserve", "langgraph")
    from runtimes import service_app, stream_app

    project.write("questions.csv", stand_ins.QUESTIONS)
    reader.run(shown("docs/connect-your-assistant.md", "lanes init"))
    with patch.object(service_app, "make_app", stream_app.make_app), service_app.running() as service:
        reader.stand_ins[SERVICE] = service.url
        reader.through("until = ")
        assert "Gate passed" in reader.run("doit").out

    project.env["PYTHONPATH"] = str(REPOSITORY / "tests")
    project.write("agent.py", stand_ins.AGENT)
    assert "Gate passed" in reader.through("lanes import").out
    assert [[step["name"] for step in reply["steps"]] for reply in replies(project, "tools/v1")] == [["find"], []]
    assert project.report("tools/v1")["metrics"]["tool_accuracy"] == 1


@follows("docs/import-your-questions.md")
def test_a_sheet_passes_and_a_log_with_an_invention_fails(reader, project):
    assert "3 thresholds enforced" in reader.through("lanes import support").text
    report = project.report("support/v1")
    assert report["metrics"] == {"answer_recall": 1, "wrong_answer_rate": 0, "refusal_recall": 1}
    assert {name: group["n"] for name, group in report["groups"]["group"].items()} == {"returns": 2, "delivery": 1}
    assert re.search(r"always refuse.*answer_recall", project.doit("audit", "lane=support").out)
    assert shown(reader.page, 'kind = "recorded"') in reader.through("--no-answers").out
    assert reader.through("lane=logs").names("FAIL", "90 days")


@follows("docs/grade-replies.md")
def test_a_judge_settles_an_unsure_reply_by_the_rubric(reader, project, model):
    reader.through("lanes try")
    case = {
        "id": "wrap",
        "question": "Does gift wrapping cost extra?",
        "answer": ["Yes, we charge $4 for each parcel."],
    }
    with (project / f"cases/{FAQ}/public.jsonl").open("a") as cases:
        cases.write(json.dumps(case) + "\n")
    assert "unsure" in project.doit("lane=faq", code=2).text
    model.respond = lambda exchange: exchange.send(completion("It gives the price.\nCORRECT"))
    reader.through("rubric = ")
    assert "Gate passed" in reader.run("doit lane=faq").out
    assert project.report(FAQ)["cases"][-1]["by"] == "judge" and "never the deadline" in str(model.heard)


@follows("docs/review-replies.md", in_a_new_folder=True)
def test_a_few_dozen_reviews_settle_the_gate(reader, project):
    def review_in_the_page(line):
        _, _, lane, _, *options = line.split()
        with served(project, *options, lane=lane) as address, httpx.Client(trust_env=False) as page:
            answer = page.post(address, json={}).json()
            for _ in range(43):
                answer = page.post(address, json={"id": answer["item"]["id"], "verdicts": ["correct"]}).json()
        return ""

    project.lanes("init", "--no-cases")
    desk = Helpdesk(project).stock(680, 320)
    project.doit(code=2)
    reader.by_hand["--web"] = review_in_the_page
    reader.through("--export")
    fill(project / "review.csv", ["correct"] * 3 + [""] * (len(sheet(project / "review.csv")) - 3))
    reader.through("--from")
    assert len(desk.saved()) == 46 and "46 reviews used" in project.doit("reask=none").text


@follows("docs/catch-inventions.md", in_a_new_folder=True)
def test_what_the_contract_lists_is_no_invention(reader):
    assert reader.through("lanes import").names("FAIL", "invention_rate")
    reader.through("grounds = ")
    assert "Gate passed" in reader.run("doit").out


@follows("docs/pay-for-a-model.md", in_a_new_folder=True)
def test_a_plan_leads_to_a_gate_and_a_comparison_beyond_noise(reader, project, model):
    rng = random.Random(0)
    project.lanes("init", "--no-cases")
    ask_sums(project, 80)
    answer_sums(model, lambda *_: rng.random() < 0.95)
    text = reader.through("doit plan").text
    assert "rests on a guess" in text and "rests on the average of 60 conversations" in text
    assert "flaky cases" in reader.through("stop=early").text and len(model.heard) == 60 + 240
    project.run("sh", "-ec", "git init -q -b main && git add . && git commit -qm results")
    project.doit("gate")
    assert "No regression in public beyond noise" in reader.through("--alpha").text


@follows("docs/read-the-results.md")
def test_the_change_that_broke_a_case_is_found(reader, project):
    reader.through("against=main")
    assert "I do not know." in (project / "results/summary.md").read_text()
    assert "Regression" in reader.through("lanes diff").text
    history = reader.through("lanes history")
    assert history.names("passes", "Gate with lanes") and history.names("fails", "Always answer")
    assert r"\begin{tabular}" in reader.through("lanes table").out
    assert (project / "cases.csv").read_text().startswith('"runtime","lane"')


@follows("docs/gate-in-ci.md")
def test_ci_leaves_the_repository_as_it_is_and_pytest_gates_too(reader, project):
    shutil.rmtree(project / ".github")
    assert "Gate passed" in reader.through("doit gate").out
    assert project.run("git", "status", "--porcelain").out == ""

    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    assert "1 passed" in reader.through("pytest ").out
    honest = (project / "app.py").read_text()
    project.write("app.py", honest.replace(">= 0.5", ">= 0"))
    assert "fabrication_rate is 1.0000 (6 of 6)" in project.run("pytest", code=1).text
    project.write("app.py", honest)

    (project / "../shared-cache").mkdir()
    reader.through("remote_cache")
    reader.run("doit reask=all")
    shutil.rmtree(project / "cache")
    assert "Asked 0 " in project.doit().out


@follows("docs/check-a-pass.md")
def test_a_pass_is_audited_sealed_and_stressed(reader, project):
    require(shutil.which("age-keygen"), "age")
    assert "Audit passed" in reader.through("doit audit").out
    reader.through("lanes seal")
    assert project.report("shop/v1", "holdout")["sealed"]
    assert "Stress passed" in reader.through("doit stress").out


@follows("docs/write-a-lane.md")
def test_lanes_of_ones_own_are_gated_verified_and_audited(reader, project):
    reader.through("lane=faq")
    assert set(project.report(FAQ)["thresholds"]) > {"polite", "words", "answer_recall"}
    project.doit("pin", "verify", "lane=faq")

    reader.through("lane=memory")
    report = project.report("memory/v1", runtime="reference")
    assert report["metrics"] == {"remembered": 1} and set(report["groups"]["group"]) == {"causes"}
    project.doit("pin", "verify", "lane=memory", "runtime=reference")
    assert "parrot" in project.doit("audit", "lane=memory", code=1).out

    project.write("facts.tsv", stand_ins.FACTS)
    reader.through("--facts")
    assert "no errors" in project.doit("lint").out


@follows("docs/reference.md")
def test_a_task_of_ones_own_runs_once_and_the_case_shown_is_sound(reader, project):
    assert reader.through("doit publish").last_line == ".  publish"
    assert project.doit("publish").last_line == "-- publish"
    reader.through('"bridged"')
    reader.run("doit build runtime=reference lane=compositionality")
    assert project.report("compositionality/v2", runtime="reference")["metrics"]["pair_accuracy"] == 1


@pytest.mark.parametrize("page", [page for page in PAGES if page not in FOLLOWED])
def test_any_other_page_runs_in_the_tutorials_folder(page, request):
    if any(blocks_of(page)):
        Reader(request.getfixturevalue("after_the_tutorial")(), page).finish()
