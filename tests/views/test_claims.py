"""Every view names the claim at fault, marks its words, and shows the closest passage and the judge's reason."""

import json
import shutil
from xml.etree import ElementTree

import pyrage
import pytest

from lanes.types.verdict import Fault
from lanes.views.conversation import fault_lines
from lanes.views.marking import spans_in_reply

LANE = "faq/v1"
YARD = {"id": "kb-1", "text": "The yard is in Derby. It opens at 9 on weekdays."}
RETURNS = {"id": "kb-2", "text": "Returns are accepted for 30 days. Postage is paid by the buyer."}
PADDING = "The yard is in Derby. " * 300
SETTINGS = """
[tool.lanes.runtimes.mine]
kind = "python"
target = "bot:Bot"
[tool.lanes.runtimes.grader]
kind = "python"
target = "grader:Grader"
"""
BOT = """
import json
from lanes import Reply

def Bot():
    return lambda text: Reply(**json.load(open("said.json"))[text.split()[-1].strip("?")])
"""
GRADER = """
import json

def Grader():
    def grade(text):
        asked, reason = json.loads(text.splitlines()[1]), open("reason.txt").read()
        if "passages" not in asked:
            return "It leaves out the postage.\\nwrong"
        claim = asked.get("claim") or asked["reply"]
        label = "unsupported" if "cake" in claim else "unsure" if "dogs" in claim else "supported"
        return f"{reason}\\n{label}"
    return grade
"""
REPLIES = {
    "wrong1": "The yard opens at 9.",
    "wrong2": "The yard opens at 9 on weekdays.",
    "wrong3": "The yard opens on weekdays.",
    "invented": "😀 The yard is in Derby. Returns are accepted for 45 days [2]. Postage costs $7.",
    "miscited": "The yard is in Derby [7].",
    "unsupported": "The yard is in Derby. The yard serves free cake on weekdays.",
    "unsure": "The yard is in Derby. The yard welcomes dogs.",
    "long": f"{PADDING}Returns are accepted for 99 days. {PADDING}",
    "right": "The yard is in Derby [1].",
    "judged": "Send it back to the yard.",
}


def build(project, replies=REPLIES, sources=(YARD, RETURNS), reason="No passage speaks of that.", code=1):
    answers = {"judged": "You can send it back by post within a month, and you pay the postage."}
    cases = [
        {"id": id, "question": f"Where is the yard, {id}?", "answer": [answers.get(id, "Derby")]}
        | ({"expected_sources": ["kb-1"]} if id == "right" else {})
        for id in replies
    ]
    cases.append({"id": "toll", "question": "What is the toll?", "answer": ["UNANSWERABLE"]})
    replies = {**replies, "toll": "I don't know."}
    project.write(f"cases/{LANE}/contract.toml", 'format = 1\nlike = "answers/v2"\njudge = "grader"\nsupport = true\n')
    project.cases(LANE, "public", cases)
    project.configure(SETTINGS)
    project.write("bot.py", BOT)
    project.write("grader.py", GRADER)
    project.write("reason.txt", reason.encode())
    project.write("said.json", json.dumps({id: {"surface": it, "sources": sources} for id, it in replies.items()}))
    return project.doit(code=code)


def text_of(fault, limit=200):
    return " ".join(" ".join(line.text for line in fault_lines(fault, limit)).split())


@pytest.mark.parametrize(
    ("claim", "words", "shown"),
    [
        ("It is 145, 4.45 or 45.", ["45"], "It is 145, 4.45 or >>45<<."),
        ("Ask **Acme** Ltd now.", ["Acme Ltd"], "Ask **>>Acme** Ltd<< now."),
        ("It serves free cake.", ["free", "cake"], "It serves >>free cake<<."),
        ("退货期限是45天。", ["45"], "退货期限是>>45<<天。"),
        ("It is in Derby.", ["kb-9"], "It is in Derby. (>>kb-9<<)"),
        ("word " * 90 + "for 45 days", ["45"], "for >>45<< days"),
    ],
)
def test_the_words_at_fault_are_marked_without_colour(claim, words, shown):
    text = text_of(Fault(claim, "invented", words))
    assert shown in text and len(text) < 250


def test_a_reply_is_marked_only_within_the_claim():
    reply = "Parking is free. The cake is free. [2] Tea is free."
    assert spans_in_reply(reply, Fault("The cake is free [2].", "unsupported", ["free"])) == [(29, 33)]


def test_doit_shows_a_case_of_each_violated_threshold_and_try_shows_every_fault(project):
    text = build(project).text
    assert "FAIL wrong1" in text and "FAIL wrong3" not in text
    assert "(invented) Returns are accepted for >>45 days<< [2]. closest Returns are accepted for 30 days." in text
    assert "and 1 more claim" in text and ">>$7<<" not in text and "with unsure claims 1" in text
    text = project.lanes("try", "faq", *(f"--case={id}" for id in ("invented", "unsupported", "judged"))).text
    assert ">>$7<<" in text and "sources [1] kb-1: The yard is in Derby." in text and "[2] kb-2: Returns" in text
    assert "judge No passage speaks of that." in text and "judge It leaves out the postage." in text


def test_diff_shows_why_the_same_reply_broke_when_only_its_sources_changed(project):
    replies = {"right": "The yard is in Derby. It opens at 9."}
    build(project, replies, code=0)
    shutil.copytree(project / "results", project / "before")
    build(project, replies, [RETURNS])
    text = project.lanes("diff", "before", "results").text
    assert text.count(replies["right"]) == 1 and "lost kb-1: The yard" in text and ">>9<<" in text
    text = project.lanes("diff", "results", "before").text
    assert "gained kb-1: The yard" in text and 'its sources lack "kb-1"' in text
    (flip,) = json.loads(project.lanes("diff", "before", "results", "--json").out)["reports"][0]["broke"]
    assert flip["claims"][0]["fault"] == "invented" and flip["conversations"][0]["gained"] == []


def test_a_run_that_is_cut_short_names_the_claim_too(project):
    build(project, {"invented": REPLIES["invented"]})
    for option in ("limit=2", "stop=early"):
        assert ">>45 days<<" in project.doit("gate" if "stop" in option else "build", option, code=None).text


def test_a_sealed_holdout_shows_no_claim_even_with_its_key(project):
    key = pyrage.x25519.Identity.generate()
    case = {"id": "h", "question": "Where, right?", "context": ["The vault is in Zurnik."], "answer": ["Zurnik"]}
    project.write(f"cases/{LANE}/holdout.jsonl.age", pyrage.encrypt(json.dumps(case).encode(), [key.to_public()]))
    project.env["LANES_HOLDOUT_KEY"] = str(project.write("key.txt", str(key)))
    shown = build(project, {"right": "The yard is in Derby."}, code=0).out
    project.write(
        "said.json", (project / "said.json").read_text().replace("Derby.", "Derby. The vault has 45 doors.", 1)
    )
    shown += project.doit(code=1).out + project.doit("report").out + project.lanes("table", "--cases").out
    assert project.report(LANE, "holdout")["metrics"]["invention_rate"] == 1
    assert "Zurnik" not in shown and not any(b"Zurnik" in content for content in project.evidence().values())


def build_hostile(project, hostile):
    nasty = "<img src=x onerror=alert> \x1b[2J \u202e `` @someone " + "::error::boom " * 8
    sources = [YARD, {"id": "</script><img src=x>", "text": f"the yard has {nasty}"}]
    run = build(project, {"unsupported": f"the yard has cake {nasty}"}, sources, hostile)
    project.doit("report")
    return run


def test_hostile_claims_passages_and_reasons_stay_text(project, hostile):
    for out in (build_hostile(project, hostile).out, project.lanes("try", "faq").out):
        assert ">>cake<<" in out and "\x1b" not in out and "\u202e" not in out
        assert not any(line.lstrip().startswith("::") for line in out.splitlines())
    failures = "".join(ElementTree.parse(project / "results/junit.xml").getroot().itertext())
    assert ">>cake<<" in failures and "closest:" in failures and "</script>" in failures
    summary = (project / "results/summary.md").read_text().splitlines()
    for label in ("claim", "closest", "judge"):
        assert any(line.startswith(f"    - {label}: `") and line.endswith("`") for line in summary)
    assert "<img" not in (project / "results/report.html").read_text()


@pytest.mark.slow
def test_the_page_shows_hostile_faults_as_text_on_a_phone(project, hostile, visit):
    build_hostile(project, hostile)
    page = visit(project, "#q=unsupported", viewport={"width": 360, "height": 700})
    assert "</script><script>" in page.inner_text(".claim") and "\\u001b[2J" in page.inner_text(".claim-sides")
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
def test_the_page_marks_the_words_at_fault_beside_the_closest_passage(project, visit):
    build(project)
    project.doit("report")
    page = visit(project, "#q=invented")
    assert page.locator(".example .at-fault").all_inner_texts() == ["45 days"]
    for place in (".reply", ".claim"):
        assert page.locator(f"{place} .at-fault").all_inner_texts() == ["45 days", "$7"]
    assert page.locator(".reply mark:not(.at-fault)").all_inner_texts() == ["Derby"]
    assert "30 days" in page.inner_text(".claim-sides") and page.locator(".source").last.text_content().startswith(
        "[2]kb-2"
    )
    assert visit(project, "#q=long").inner_text(".reply .at-fault") == "99 days"
    assert "It leaves out the postage." in visit(project, "#q=judged").inner_text(".body")
    page.click("text=1 case with an unsure claim")
    page.wait_for_selector(".claim.unsure")
    assert "claims: 1 supported, 1 unsure" in page.inner_text(".body") and page.inner_text(".case .pill") == "unsure"
    assert visit(project, "#outcome=unsure").locator(".case .id").all_inner_texts() == ["unsure"]
