"""Who may use the page's server, and what it does with requests that no page would send."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from review.desk import LANE, REVIEWS, served

from lanes.system import disk

pytestmark = pytest.mark.slow


def post(address, **request):
    return httpx.post(address, json=request, trust_env=False, timeout=30)


def test_it_listens_on_loopback_and_needs_its_token(project, desk):
    desk.stock(2)
    project.doit(code=2)
    with served(project) as address, served(project) as other:
        id, (bare, _, token) = post(address).json()["item"]["id"], address.partition("?")
        for wrong in (
            bare,
            f"{bare}?token=",
            f"{bare}?{other.partition('?')[2]}",
            f"{bare}?token=é",
            f"{bare}x?{token}",
        ):
            assert httpx.get(wrong, trust_env=False).status_code == 403
            assert post(wrong, id=id, verdicts=["correct"]).status_code == 403
        page = httpx.get(address, trust_env=False)
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"] and "Post it" not in page.text
        assert "access-control-allow-origin" not in httpx.options(address, trust_env=False).headers
        if (sockets := Path("/proc/net/tcp")).exists():
            assert re.findall(rf"(\w+):{urlsplit(address).port:04X} 0+:0+ 0A", sockets.read_text()) == ["0100007F"]
        assert "--port" in project.lanes("review", "faq", "--web", "--port", str(urlsplit(address).port), code=2).text
    assert not desk.saved()


def test_a_bad_request_saves_nothing(project, desk):
    desk.stock(2)
    project.doit(code=2)
    with served(project) as address:
        id = post(address).json()["item"]["id"]
        requests = [{"id": id, "verdicts": it} for it in (["fine"], ["correct", "wrong"], ["supported"], "correct")]
        requests += [{"id": "x", "verdicts": ["correct"]}, {"undo": 0}, {"id": id, "note": "x" * 3000}]
        assert {post(address, **it).status_code for it in requests} == {400}
        assert httpx.post(address, content=b"\xff{", trust_env=False).status_code == 400
    assert not desk.saved()


def test_verdicts_are_saved_while_a_build_holds_the_project_and_others_save_too(project, desk):
    desk.stock(24, contract="risk = 0")
    project.doit(code=2)
    with disk.locked(project.root), served(project) as one, served(project) as other:
        ids = []
        for _ in range(24):
            ids.append(post(one, passed=ids).json()["item"]["id"])
            post(other, passed=ids[:-1])
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda at: post([one, other][at % 2], id=ids[at], verdicts=["correct"]), range(24)))
    assert len(desk.saved()) == 24


def test_a_verdict_outlives_the_report_that_it_was_shown_from(project, desk):
    desk.stock(1)
    project.doit(code=2)
    with served(project) as address:
        id, first = post(address).json()["item"]["id"], desk.replies["u0"]
        desk.replies["u0"] = "Send it back to us by mail."
        desk.write()
        project.doit(code=2)
        assert "by mail" in str(post(address, id=id, verdicts=["correct"]).json()["item"]["reply"])
    desk.replies["u0"] = first
    desk.write()
    project.doit()


def test_a_damaged_file_of_reviews_is_named_and_left_as_it_is(project, desk):
    desk.stock(1)
    project.doit(code=2)
    with served(project) as address:
        id = post(address).json()["item"]["id"]
        project.write(REVIEWS, "<<<<<<< HEAD\n")
        assert "reviews.jsonl:1" in post(address, id=id, verdicts=["correct"]).json()["error"]
        assert (project / REVIEWS).read_text() == "<<<<<<< HEAD\n"
        (project / REVIEWS).unlink()


def test_a_holdout_is_not_served_once_it_is_sealed(project, desk):
    desk.stock(1)
    plain = project.cases(LANE, "holdout", desk.cases)
    project.doit(code=2)
    with served(project, "--split", "holdout") as address:
        id = post(address).json()["item"]["id"]
        plain.rename(plain.with_name("holdout.jsonl.age"))
        for answer in (post(address), post(address, id=id)):
            assert "Post it" not in answer.text and "never shown" in answer.json()["error"]
    assert "never shown" in project.lanes("review", "faq", "--web", "--split", "holdout", code=2).text
