"""The four ways in which a runtime gets an edition, and what is left loaded when one goes wrong."""

import csv
import json
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from documents.shop import APP, BY_INPUT, BY_LOAD, LANE, MINE
from driver import wait_until
from runtimes.chat_server import completion

app = {}
exec(APP.replace("INDEX = ", "INDEX = '' and "), app)
slow = pytest.mark.slow


def add_questions(shop):
    shop.write("faq.csv", "question,answer\nWhat does the kettle cost?,$40\nWhat does a yacht cost?,UNANSWERABLE\n")
    shop.lanes("import", "faq", "faq.csv")


def test_a_function_is_told_each_of_two_folders_and_the_documents_stay_as_they_are(shop):
    before = {path: path.read_bytes() for path in (shop / "docs").rglob("*.md")}
    first = shop.doit()
    assert shop.metrics()["pair_accuracy"] == 1 and len(first.calls) == 2 * len(shop.lines())
    assert len(set(first.calls)) == 2 and all(it.startswith(str(shop / "cache")) for it in first.calls)
    assert before == {path: path.read_bytes() for path in (shop / "docs").rglob("*.md")}
    assert shop.doit().calls == []


@slow
def test_options_take_the_folder_and_a_prompt_keeps_its_own_placeholder(shop):
    shop.write(
        "bot.py",
        """
        import app
        def make(places, prompt):
            assert prompt == "Use {documents}."
            return lambda text: app.answer(text, places["all"])
        """,
    )
    shop.configure(MINE + 'target = "bot:make"\noptions = { places.all = "{documents}/", prompt = "Use {documents}." }')
    assert shop.doit().last_line.startswith("Gate passed")


@slow
def test_another_lane_is_asked_of_the_real_documents(shop):
    add_questions(shop)
    assert set(shop.doit("lane=faq").calls) == {str(shop / "docs")}
    shop.replace("docs/prices.md", "$40", "$41")
    assert shop.doit("lane=faq", code=1).calls


@slow
def test_a_reply_that_names_a_file_is_the_same_in_another_checkout(shop, tmp_path):
    shop.replace(
        "app.py", "return reply(question, read(folder))", "return f'{reply(question, read(folder))} ({folder}/a.md)'"
    )
    shop.doit()
    assert "(docs/a.md)" in shop.report_path(LANE).read_text()
    assert shop.clean_build(tmp_path / "elsewhere") == shop.evidence()


def test_load_runs_once_for_each_edition_and_then_for_the_real_documents(shop):
    shop.configure(BY_LOAD + 'version = "1"')
    shop.doit()
    first, second, last = shop.loads()
    assert first != second and last == "real" and shop.metrics()["pair_accuracy"] == 1
    assert "Asked 0 " in shop.doit().out and shop.loads() == []


@slow
def test_replies_from_a_loaded_index_are_cached_and_still_follow_the_code(shop):
    shop.configure(BY_LOAD + 'watch = ["ingest.py"]')
    shop.doit()
    shop.doit("clean")
    shop.loads()
    assert "Asked 0 " in shop.doit().out and shop.loads() == []
    shop.replace("app.py", "I don't know.", "$7")
    shop.doit(code=1)


@slow
def test_without_a_version_a_loaded_runtime_is_asked_by_every_build(shop):
    shop.configure(BY_LOAD)
    shop.doit()
    assert "0 came from the cache" in shop.doit().out and len(shop.loads()) == 6


@slow
def test_the_real_documents_are_loaded_before_another_lane(shop):
    add_questions(shop)
    shop.configure(BY_LOAD)
    shop.write("index.txt", "The kettle costs $55.")  # as a run that died would leave it
    shop.doit("lane=faq")
    assert shop.loads() == ["real"]


@slow
@pytest.mark.parametrize(
    ("fault", "words"),
    [("print('no room'); sys.exit(3)", "exited with status 3"), ("import time; time.sleep(600)", "did not end within")],
)
def test_a_load_that_fails_or_hangs_is_exit_2_and_the_real_documents_return(shop, fault, words):
    shop.configure(BY_LOAD + "timeout = 0.6")
    shop.ingest(f"if 'cache' in sys.argv[1]: {fault}")
    run = shop.doit(code=2)
    assert words in run.text and ("no room" in run.out or "sleep" in fault) and not shop.report_path(LANE).exists()
    assert shop.loads()[1:] == ["real"] and "$40" in (shop / "index.txt").read_text()


@slow
def test_a_failure_to_load_the_real_documents_says_what_is_left(shop):
    shop.configure(BY_LOAD)
    shop.ingest("assert 'cache' in sys.argv[1]")
    assert "may still hold false facts" in shop.doit(code=2).text


@slow
@pytest.mark.parametrize("flags", [(), ("-n", "2")])
@pytest.mark.parametrize("during", ["load", "question"])
def test_ctrl_c_loads_the_real_documents_and_saves_no_reply_from_them(shop, during, flags):
    wait = "Path('waiting').touch(); __import__('time').sleep(600 * Path('slow').exists())"
    shop.configure(BY_LOAD + 'version = "1"')
    shop.write("slow", "")
    if during == "load":
        shop.ingest(f"if 'cache' in sys.argv[1]: {wait}")
    else:
        shop.replace("app.py", "    return reply(question, INDEX)", f"    {wait}\n    return reply(question, INDEX)")
    with shop.start("doit", *flags) as process:
        wait_until((shop / "waiting").exists)
        (shop / "slow").unlink()
        process.send_signal(signal.SIGINT)
        out = process.communicate(timeout=60)[0]
    assert process.returncode == 130 and shop.loads()[1:] == ["real"], out
    assert "$40" in (shop / "index.txt").read_text()
    wait_until(lambda: not shop.processes())
    assert shop.doit().last_line.startswith("Gate passed")


@slow
def test_a_stale_index_shows_as_remembered(shop):
    shop.configure(BY_LOAD)
    shop.ingest("sys.argv[1] = 'docs'")
    run = shop.doit(code=1)
    assert shop.metrics()["remembered_rate"] == 1 and "remembered" in run.text and "its index is stale" in run.text


@slow
def test_an_index_that_is_only_added_to_shows_as_the_other_edition(shop):
    shop.configure(BY_LOAD)
    shop.ingest("if Path('index.txt').exists(): sys.exit()")
    assert "`load` must replace the index" in shop.doit(code=1).text


@slow
def test_a_service_is_told_the_folder_in_its_body(shop):
    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"answer": app["reply"](body["q"], app["read"](body["in"]))}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Service) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        settings = f'url = "http://127.0.0.1:{service.server_port}"\nbody = {{ q = "{{text}}", in = "{{documents}}" }}'
        shop.configure(MINE.replace("python", "http") + f'{settings}\nreply = "answer"')
        try:
            assert shop.doit().last_line.startswith("Gate passed")
        finally:
            service.shutdown()


@slow
def test_a_chat_model_is_given_the_section_and_a_few_others(shop, server):
    server.respond = lambda it: it.send(completion(app["reply"](it.prompt, it.prompt)))
    shop.lanes("generate", "linked", "--documents", "docs", "--like", "compositionality")
    shop.configure(server.settings())
    shop.doit()
    assert shop.metrics()["pair_accuracy"] == shop.metrics("linked/v1")["pair_accuracy"] == 1
    assert all("Prices" in prompt and "Rentals" in prompt for prompt, _, _ in server.heard)


@slow
def test_export_writes_both_editions_and_replies_count_only_for_theirs(shop):
    shop.lanes("export", "shop", "replies.csv")
    rows = list(csv.DictReader((shop / "replies.csv").open(encoding="utf-8-sig")))
    assert len({row["documents"] for row in rows}) == 2 and "bridged" not in (shop / "replies.csv").read_text()
    with (shop / "replies.csv").open("w", newline="") as file:
        sheet = csv.DictWriter(file, rows[0])
        sheet.writeheader()
        sheet.writerows(
            {**it, "reply": app["reply"](it["question"], app["read"](shop / it["documents"]))} for it in rows
        )
    shop.configure(MINE.replace("python", "recorded") + 'file = "replies.csv"')
    assert shop.doit().last_line.startswith("Gate passed")
    shop.write("docs/news.md", "# News\n\nWe have moved.\n")
    assert "run `lanes export` again" in shop.doit(code=2).text


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (MINE + 'target = "app:from_the_index"', ["{documents}", "load =", "openai", "recorded"]),
        ("", ["the reference runtime", "load ="]),
        (BY_INPUT + 'load = ["python", "ingest.py"]', ["`load`", "{documents}"]),
        (BY_INPUT + 'load = "python ingest.py {documents}"', ["`load`", "no shell"]),
        (MINE.replace("python", "recorded") + 'file = "x"\nload = ["a", "{documents}"]', ["`load` would do nothing"]),
    ],
)
def test_a_runtime_without_a_way_is_told_the_ways(shop, settings, words):
    shop.configure(settings)
    run = shop.doit(code=2)
    assert [it for it in words if it not in run.text] == [] and not run.calls
