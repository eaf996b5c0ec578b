"""Secrets stay out of the terminal, the cache and results/, and masking changes no ordinary reply."""

import json
import sys
from types import SimpleNamespace

import pytest
from runtimes.chat_server import completion
from runtimes.plugging import DEPOT, FAQ, OWNER, faq, files_that_hold, replies, table

from lanes.project import config
from lanes.system.credentials import shortened
from lanes.system.masking import Secrets, mask

slow = pytest.mark.slow

RANDOM = "Qm47tWv0Rj8cHHdd"


@pytest.fixture
def variables(monkeypatch):
    """A process that has only those that the test gives it."""
    given = {}
    monkeypatch.setattr("lanes.system.masking.os", SimpleNamespace(environ=given))
    return given


@pytest.mark.parametrize("secret", [RANDOM, "tr0ut!", "x7/p+q9"])
@pytest.mark.parametrize(
    "text",
    [
        "cannot reach postgres://app:{}@db:5432/shop",
        "redis://:{}@cache",
        "dial app:{}@tcp(db:3306)/shop",
        "jdbc:oracle:thin:app/{}@db:1521",
        "host=db password={} user=app",
        "host=db password='a {}' user=app",
        "Driver={{ODBC 18}};Uid=app;Pwd={{a;{}}};Encrypt=yes",
        "Server=db;User Id=app;Password={};",
        "AccountName=shop;AccountKey={}==;EndpointSuffix=x",
        "Endpoint=sb://bus/;SharedAccessKeyName=root;SharedAccessKey={}",
        "404 for url: https://shop.test/ask?lang=en&k={}",
        "url: /ask?anything={}&lang=en (Caused by a timeout)",
        "https://shop.test/a?sv=2024&sig={}",
        "headers={{'Authorization': 'Bearer {}'}}",
        "Authorization: Basic {}",
        "X-Api-Key: {}",
        '{{"clientSecret": "{}"}}',
        '"{{\\"api_key\\": \\"{}\\"}}"',
        "[(b'x-api-key', b'{}')]",
        "Command '['tool', '--token', '{}']' failed",
        "tool --password {} --quiet",
        '  connect(user="app", password="{}")',
    ],
)
def test_its_place_in_a_message_gives_a_secret_away(variables, text, secret):
    masked = mask(text.format(secret))
    assert secret[:3] not in masked and secret[-3:] not in masked and mask(masked) == masked


@pytest.mark.parametrize("text", ["sent Bearer {}.", "sk-proj-{}", "https://{}@git.test/a", "a://b:p@{}@host"])
def test_a_token_needs_no_name(variables, text):
    assert RANDOM not in mask(text.format(RANDOM))


@pytest.mark.parametrize(
    "text",
    [
        "http://127.0.0.1:8080/v1?api-version=2024-10-21&lang=en&k=5&q={text}",
        "http://bob:{env:APP_KEY}@shop.test/?key={env:APP_KEY}",
        "write to help@shop.test, or see http://shop.test:81/staff/ann@shop.test",
        "KeyError: 'answer'; invalid token: malformed; max_tokens=1024; sort_key=unit_price",
        '    client = Client(api_key=os.environ["APP_KEY"])',
        "it needs Basic authentication",
    ],
)
def test_a_message_keeps_what_is_no_secret(variables, text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("DATABASE_URL", "postgres://app:tr0ut%21@db/shop", "tr0ut!"),
        ("STORE", "host=db password=moorhen-eggs user=app", "moorhen-eggs"),
        ("BLOBS", f"AccountName=shop;AccountKey={RANDOM}==", RANDOM + "=="),
        ("HOOK", f"https://shop.test/run?x={RANDOM}", RANDOM),
        ("DB_PASS", "moorhen-eggs", "moorhen-eggs"),
        ("PGPASSWORD", "two moorhen eggs", "two moorhen eggs"),
        ("MY_KEY", "k3y9", "k3y9"),
        ("SHOP_API_KEYS", f"first-0ne1s2here3,{RANDOM}", RANDOM),
        ("SHOP_API_KEY", f"ann:{RANDOM}", RANDOM),
        ("CLOUD_CREDENTIALS_JSON", f'{{"private_key": "BEGIN\\nab+/{RANDOM}\\nEND"}}', f"ab+/{RANDOM}"),
        ("CHAT_WEBHOOK_URL", f"https://chat.test/services/T0/{RANDOM}", RANDOM),
        ("API_KEY_PROD", "onlylettersinit", "onlylettersinit"),
    ],
)
def test_a_secret_in_any_variable_is_masked_where_it_stands_alone(variables, name, value, secret):
    variables[name] = value
    assert mask(f"no {secret}.") == Secrets().mask_reply(f"no {secret}.") == f"no [{name}]."


@pytest.mark.parametrize(
    ("settings", "secret"),
    [
        ({"url": "http://shop.test/?code=k3y9"}, "k3y9"),
        ({"base_url": "http://shop.test/v1?x=moorhen-77"}, "moorhen-77"),
        ({"url": f"http://shop.test/hooks/{RANDOM}/ask"}, RANDOM),
        ({"url": "http://shop.test/?sig={env:GIVEN}"}, "g1v3"),
        ({"api_key_env": "GIVEN"}, "g1v3"),
        ({"headers": {"X-Shop": "moorhen-77"}}, "moorhen-77"),
        ({"headers": {"Authorization": "Token k3y9"}}, "k3y9"),
        ({"headers": {"Cookie": f"a=1; visit={RANDOM}"}}, RANDOM),
        ({"body": {"logins": [{"apiKey": "k3y9"}]}}, "k3y9"),
        ({"options": {"dsn": "mysql://app:tr0ut!@db"}}, "tr0ut!"),
        ({"options": {"zugang": RANDOM}}, RANDOM),
        ({"command": ["bot", "--api-key", "k3y9"]}, "k3y9"),
        ({"command": ["bot", "--token=k3y9"]}, "k3y9"),
        ({"command": ["bot", "-p", "tr0utpond7"]}, "tr0utpond7"),
    ],
)
def test_a_secret_in_any_setting_is_masked_where_it_stands_alone(variables, settings, secret):
    variables["GIVEN"] = "g1v3"
    secrets = Secrets(settings)
    assert secret not in secrets.mask(f"no {secret}.") + secrets.mask_reply(f"no {secret}.")


def test_an_ordinary_reply_is_the_same_on_every_machine(variables):
    variables |= {
        "OPENAI_API_KEY": "EMPTY",
        "LOCAL_API_KEY": "ollama",
        "OTHER_KEY": "none",
        "DATABASE_URL": "postgres://postgres:postgres@db/shop",
        "DB_PASSWORD": "password",
        "PIN_PASSWORD": "2024",
        "SORT_KEY": "unit_price",
        "MAX_TOKENS": "102400",
        "TOKEN_LIMIT": "409600",
        "MONKEY": "Capuchins",
        "PASSWORD_RESET_URL": "https://shop.test/reset",
        "PWD": "/home/ann/shop",
        "MODEL": "tiny-4o-2024",
        "REGION": "eu-west-1",
        "SHOP": "Northwind",
        "SHORT_KEY": "a1b2",
        "PLAN_KEY": "enterprise",
        "MAX_OUTPUT_TOKEN": "30000",
    }
    settings = {
        "url": "http://{env:REGION}.shop.test/?api-version=2024-10-21&lang=en&style=detailed",
        "headers": {"anthropic-version": "2023-06-01", "X-Shop": "{env:SHOP}"},
        "body": {"engine": "{env:MODEL}", "system": "Offer the coupon SAVE20NOW5TODAY."},
        "options": {"memory_key": "chat_history"},
    }
    reply = (
        "EMPTY, ollama, none, postgres, password, 2024, unit_price, 102400, 409600, Capuchins, /home/ann/shop, "
        "https://shop.test/reset, tiny-4o-2024, eu-west-1, Northwind, 0a1b2c, 2024-10-21, en, detailed, 2023-06-01, "
        "enterprise, 30000, "
        "SAVE20NOW5TODAY, chat_history. Write postgres://user:yourpass1@host, send Authorization: Bearer YOUR_TOKEN, "
        f"and see https://video.test/watch?v={RANDOM}&ref={RANDOM}."
    )
    assert Secrets(settings).mask_reply(reply) == reply


def test_a_reply_loses_a_random_secret_that_only_its_place_tells(variables):
    reply = "Sorry: mysql://app:{0}@db is down. See https://files.test/a.pdf?sig={0}"
    assert Secrets().mask_reply(reply.format(RANDOM)) == reply.format("[masked]")


def test_a_cut_leaves_no_half_of_a_secret():
    for limit in range(1, 60):
        cut = shortened(f"no such key as {RANDOM} is known here", limit)
        assert (RANDOM in cut) == (RANDOM[:2] in cut)


def assert_kept_out(project, secrets, *, code=2):
    out = project.lanes("try", "faq", code=None).out + project.doit(code=code).out + project.doit("report").out
    for secret in secrets:
        holders = {path.relative_to(project.root).parts[0] for path in files_that_hold(project, secret)}
        assert secret not in out and holders.isdisjoint({"cache", "results"}), secret


APP = f"""
import os, sys

def answer(question, dsn):
    os.environ["LATE_TOKEN"] = "late" + "-77"
    known = " ".join([os.environ["STORE"].split()[1][9:], dsn, os.environ["LATE_TOKEN"], open(".env").read()[12:]])
    print(known, "sent Bearer {RANDOM}", file=sys.stderr)
    if "depot" in question:
        raise OSError(known, "amqp://app:c0ded@queue")
    return {{"surface": "I don't know. " + known, "sources": [known], "answer": known}}
"""


@slow
def test_python_code_leaks_by_no_exception_print_or_reply(project):
    faq(project, OWNER, DEPOT)
    project.write("app.py", APP)
    project.write(".env", "DB_PASSWORD=fi1ed\n")
    project.configure(table("python", 'target = "app:answer"\noptions = { dsn = "mysql://app:0ption@db" }'))
    project.env = {"STORE": "host=db password=st0red"}
    assert_kept_out(project, ["st0red", "0ption", "late-77", "fi1ed", RANDOM, "c0ded"])
    assert replies(project)[0]["sources"] == ["[STORE] mysql://app:[dsn]@db [LATE_TOKEN] [DB_PASSWORD]\n"]


PROGRAM = """
import json, os, sys
for request in map(json.loads, sys.stdin):
    known = " ".join([*sys.argv[1:], os.environ["MY_KEY"]])
    outcome = {"error": known} if "depot" in request["turns"][0] else {"turns": [{"surface": known, "sources": known}]}
    print(json.dumps({"id": request["id"], **outcome}), flush=True)
"""


@slow
def test_a_command_leaks_by_no_argument_error_or_reply(project):
    faq(project)
    project.write("bot.py", PROGRAM)
    command = json.dumps([sys.executable, "bot.py", "--api-key", "arg-1", "--db=redis://:arg-2@cache"])
    project.configure(table("command", f'command = {command}\nversion = "1"'))
    project.env = {"MY_KEY": "k3y-9"}
    assert_kept_out(project, ["arg-1", "arg-2", "k3y-9"])


@slow
def test_a_server_that_echoes_its_query_and_a_short_key_leaks_neither(project, server):
    def echo(it):
        said = f"I don't know. {it.path} {it.headers['Authorization']}"
        it.send({"error": said}, 400) if "depot" in it.prompt else it.send(completion(said))

    faq(project)
    server.respond, server.url = echo, f"{server.url}?api-version=2024-10-21&code=qu3ry-1"
    project.configure(server.settings('api_key_env = "GIVEN"\nversion = "1"'))
    project.env = {"GIVEN": "k3y-9"}
    assert_kept_out(project, ["qu3ry-1", "k3y-9"])
    assert "api-version=2024-10-21" in replies(project)[1]["surface"]


@slow
@pytest.mark.parametrize(("case", "code"), [({"answer": ["heron42"]}, 0), ({"must_not_say": ["heron42"]}, 1)])
def test_masking_changes_no_grade_of_a_case_that_holds_the_secret(project, case, code):
    faq(project, {**DEPOT, **case}, OWNER)
    project.write(
        "app.py", "def answer(question): return 'In Leeds, at heron42.' if 'depot' in question else 'I do not know.'"
    )
    project.configure(table("python", 'target = "app:answer"'))
    project.doit(code=code, env={"GUEST_PASSWORD": "heron42"})


@slow
def test_a_case_that_forbids_the_prefix_of_keys_still_fails_on_a_masked_one(project):
    faq(project, {**DEPOT, "must_not_say": ["sk-"]}, OWNER)
    reply = "'Leeds. ' + os.environ['API_KEY'] if 'depot' in question else 'I do not know.'"
    project.write("app.py", f"import os\ndef answer(question): return {reply}")
    project.configure(table("python", 'target = "app:answer"'))
    project.env = {"API_KEY": f"sk-{RANDOM}"}
    assert_kept_out(project, [RANDOM], code=1)
    assert [row["passed"] for row in project.report(FAQ)["cases"]] == [False, True]


def test_a_dummy_key_in_an_address_is_not_refused(project):
    address = "http://127.0.0.1/v1?api_key=EMPTY&sort_key=unit_price"
    for kind, settings in (
        ("http", f'url = "{address}&q={{text}}"'),
        ("openai", f'base_url = "{address}"\nmodel = "m"'),
    ):
        project.configure(table(kind, settings))
        assert config.load(project.root).runtimes["mine"].kind == kind


@pytest.mark.parametrize("kind", ["python", "recorded"])
def test_a_masked_secret_cannot_hide_what_a_reply_must_not_say(project, kind):
    faq(project, {**DEPOT, "must_not_say": [f"*{RANDOM[2:9]}*"]})
    project.env = {"SHOP_API_KEY": RANDOM}
    project.write("app.py", "import os\nanswer = lambda text: f'In Leeds. My key is {os.environ[\"SHOP_API_KEY\"]}.'")
    project.write("replies.csv", f"question,reply\n{DEPOT['question']},In Leeds. My key is {RANDOM}.\n")
    source = 'target = "app:answer"' if kind == "python" else 'file = "replies.csv"'
    project.configure(table(kind, source))
    project.doit("build")
    assert project.report(FAQ)["unsure"] == 1 and files_that_hold(project, RANDOM) == [project / "replies.csv"]


def test_a_setting_of_the_wrong_shape_is_not_quoted_with_its_key(project):
    project.configure(
        table("http", f'url = "http://127.0.0.1:1"\nheaders = {{ Authorization = "Bearer {RANDOM}", n = 1 }}')
    )
    assert RANDOM[:6] not in project.doit(code=2).out
