"""A sealed holdout is scored, and a word planted in it shows up nowhere."""

import json
import shutil
import subprocess

import pyrage
import pytest
from driver import require
from manual.pages import shown

from lanes.build.holdouts import keys
from lanes.errors import LanesError

pytestmark = pytest.mark.slow

MARKER = "zorblatt"
FAQ = "faq/v1"
PLAIN, SEALED = f"cases/{FAQ}/holdout.jsonl", f"cases/{FAQ}/holdout.jsonl.age"
BOT = """
print(text, file=sys.stderr)
print(text)
if "raise" in text:
    raise ValueError(text)
if "crash" in text:
    os._exit(3)
if "babble" in text:
    return {text: text}
return "Ada. " + text if "Who" in text else "I don't know. " + text
"""


def case(word, question="Who is {}?", answer="Ada"):
    return {"id": f"{word} {question}", "question": question.format(word), "answer": [answer], "group": "people"}


HOLDOUT = [case(MARKER), case(MARKER, "Who was {}?", MARKER + "s")]


class Vault:
    """A project with a holdout, a key, and a temporary folder of its own."""

    def __init__(self, project, tmp_path):
        self.project, self.temporary, self.output = project, tmp_path / "tmp", ""
        self.identity = pyrage.x25519.Identity.generate()
        self.recipient = str(self.identity.to_public())
        self.key = project.write("../mine.key", f"# created today\r\n{self.identity}\r\n".encode())
        self.temporary.mkdir()
        project.env["TMPDIR"] = str(self.temporary)
        project.bot(BOT, top="import os, sys")
        project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nlike = "answers/v2"\n')
        project.cases(FAQ, "public", [case("she"), case("it", "Why is {}?", "UNANSWERABLE")])

    def encrypt(self, cases):
        plain = "".join(json.dumps(case) + "\n" for case in cases).encode()
        return self.project.write(SEALED, pyrage.encrypt(plain, [self.identity.to_public()]))

    def doit(self, *arguments, key=True, **options):
        run = self.project.doit(*arguments, env={"LANES_HOLDOUT_KEY": str(self.key)} if key else {}, **options)
        self.output += run.out
        return run

    def leaks(self):
        folders = (self.project / "results", self.project / "cache", self.temporary)
        paths = [path for folder in folders for path in folder.rglob("*")]
        found = [it for it in paths if MARKER in it.name or (it.is_file() and MARKER.encode() in it.read_bytes())]
        return found + ["the output"] * (MARKER in self.output)

    @property
    def report(self):
        return self.project.report(FAQ, "holdout")


@pytest.fixture
def vault(project, tmp_path):
    return Vault(project, tmp_path)


@pytest.fixture
def seal(vault, command):
    return lambda *arguments, to=vault.recipient: command("seal", *(arguments or ["faq"]), "--to", to)


def test_with_the_key_it_is_scored_and_without_it_the_report_stands(vault):
    vault.encrypt(HOLDOUT)
    assert "key" in vault.doit(key=False).text and not vault.project.report_path(FAQ, "holdout").exists()
    assert len(vault.doit("pin").calls) == 2
    assert vault.report["cases"] == [] and vault.report["groups"]["group"]["people"]["metrics"]["answer_recall"] == 0.5
    assert len(vault.doit().calls) == 2
    assert sum(MARKER in call for call in vault.doit("verify").calls) == 2
    evidence = vault.project.evidence()
    vault.doit("clean", key=False)
    run = vault.doit(key=False)
    assert "not rerun" in run.text and run.calls == []
    vault.doit("pin", key=False)
    assert vault.project.evidence() == evidence
    assert "only its hash was checked" in vault.doit("verify", key=False).text
    vault.doit("plan", "lint", "audit", code=None)
    assert vault.leaks() == []
    path = vault.project.report_path(FAQ, "holdout")
    path.write_text(path.read_text().replace("0.5", "1.0"))
    assert vault.doit("verify:hashes", key=False, code=1).names("v1_holdout.json", "pin")


def test_a_failing_runtime_leaks_nothing(vault):
    vault.encrypt([*HOLDOUT, *(case(MARKER, f"{fault} {{}}") for fault in ("raise", "crash", "babble"))])
    vault.doit()
    assert vault.report["errors"] == 3 and vault.leaks() == []
    vault.encrypt([case(MARKER, f"crash {number} {{}}") for number in range(10)])
    vault.doit("split=holdout")
    assert vault.report["errors"] == 10 and vault.leaks() == []
    vault.project.write("bot.py", f"raise OSError({MARKER[:3]!r} + {MARKER[3:]!r})")
    assert "withheld" in vault.doit("split=holdout", code=2).text
    assert vault.leaks() == []


def test_a_fault_in_the_settings_is_not_withheld(vault):
    vault.encrypt(HOLDOUT)
    vault.project.bot(settings='watch = ["nope*"]')
    assert '"nope*"' in vault.doit("split=holdout", code=2).text


def test_a_malformed_case_leaks_nothing(vault):
    vault.encrypt([*HOLDOUT, HOLDOUT[0], {MARKER: MARKER, "id": "a", "answer": MARKER}])
    out = vault.doit(code=2).out
    assert "holdout.jsonl.age:3: " in out and 'holdout.jsonl.age:4: "question" is missing' in out
    assert vault.leaks() == []


def test_a_noisy_or_failing_scorer_leaks_nothing(vault):
    scorer = """
        import logging, os
        logging.basicConfig()

        def conversations(case):
            print(case)
            return [[case["question"]]]

        def score(case, replies):
            logging.error(case)
            os.write(1, replies[0][0].surface.encode())
            return {"fine": case["id"] if "was" in case["id"] else True}
    """
    vault.project.write("judge.py", scorer)
    vault.project.write(f"cases/{FAQ}/contract.toml", 'format = 1\nscorer = "judge"\nthresholds.fine.min = 1')
    vault.encrypt(HOLDOUT)
    assert vault.doit(code=2).names("scorer", "withheld")
    assert "Who is she?" in vault.output and vault.leaks() == []


def test_a_wrong_key_or_a_damaged_file_is_exit_2_and_the_report_stays(vault):
    sealed = vault.encrypt(HOLDOUT)
    vault.doit()
    evidence, whole = vault.project.evidence(), sealed.read_bytes()
    sealed.write_bytes(whole[:-1])
    assert vault.doit(code=2).names("error", SEALED)
    sealed.write_bytes(whole)
    vault.key.write_text(str(pyrage.x25519.Identity.generate()))
    assert vault.doit(code=2).names("error", SEALED)
    assert vault.project.evidence() == evidence and vault.leaks() == []


def test_no_damage_and_no_bad_key_gets_past_or_is_repeated(vault, monkeypatch):
    sealed = vault.encrypt(HOLDOUT)
    whole = sealed.read_bytes()
    for key in (str(vault.identity), str(sealed), str(vault.temporary), ""):
        monkeypatch.setenv("LANES_HOLDOUT_KEY", key)
        with pytest.raises(LanesError, match="LANES_HOLDOUT_KEY") as error:
            keys.unseal(sealed)
        assert str(vault.identity) not in str(error.value)
    monkeypatch.setenv("LANES_HOLDOUT_KEY", str(vault.key))
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 9)]
    for damaged in (*flipped, *(whole[:at] for at in range(0, len(whole), 9)), json.dumps(HOLDOUT[0]).encode()):
        sealed.write_bytes(damaged)
        with pytest.raises(LanesError, match=SEALED) as error:
            keys.unseal(sealed)
        assert MARKER not in str(error.value)


def test_sealing_clears_what_plain_runs_left_and_keeps_the_totals(vault, seal):
    project = vault.project
    project.cases(FAQ, "holdout", [*HOLDOUT, case(MARKER, "raise {}")])
    project.doit()
    project.doit("report")
    assert {path.suffix for path in vault.leaks()} == {".json", ".html", ".pack", ".record"}
    code, out = seal()
    assert code == 0 and "plain file" in out and vault.leaks() == []
    kept = project.evidence()
    run = vault.doit()
    assert run.names("warning", PLAIN) and project.evidence() == kept
    assert "2 cached" in vault.doit("plan", "split=public").text
    project.cases(FAQ, "holdout", HOLDOUT)
    assert vault.doit(code=2).names("error", f"{PLAIN} ", SEALED)
    assert seal()[0] == 2
    (project / SEALED).unlink()
    assert seal()[0] == 0 and not project.report_path(FAQ, "holdout").exists()
    assert vault.leaks() == []


def test_a_report_from_before_sealing_by_hand_is_pointed_out(vault):
    plain = vault.project.cases(FAQ, "holdout", HOLDOUT)
    vault.project.doit()
    vault.encrypt(HOLDOUT)
    plain.unlink()
    assert vault.doit(key=False).names("warning", "v1_holdout.json")
    vault.doit()
    assert {path.suffix for path in vault.leaks()} == {".pack"}


def test_seal_refuses_what_it_should_not_seal(vault, seal):
    project = vault.project
    assert "no holdout" in seal()[1] and '"faq"' in seal("fag")[1]
    project.write(PLAIN, "")
    assert "no cases" in seal()[1]
    project.cases(FAQ, "holdout", [{"id": "a"}])
    assert '"question" is missing' in seal()[1]
    project.cases(FAQ, "holdout", HOLDOUT)
    code, out = seal(to=str(vault.identity))
    assert code == 2 and "secret key" in out and str(vault.identity) not in out
    shutil.copytree(project / f"cases/{FAQ}", project / "cases/faq/v2")
    assert "--version" in seal()[1] and not (project / SEALED).exists()
    assert seal("faq", "--version", "v1")[0] == 0
    assert pyrage.decrypt((project / SEALED).read_bytes(), [vault.identity]) == (project / PLAIN).read_bytes()


def test_a_sheet_is_sealed_as_json_lines(vault, seal):
    vault.project.write(f"cases/{FAQ}/holdout.csv", "ID;Question;Answer\r\n7;Who?;Zoë|Ada".encode("utf-16"))
    assert seal()[0] == 0
    opened = pyrage.decrypt((vault.project / SEALED).read_bytes(), [vault.identity])
    assert json.loads(opened) == {"id": "7", "question": "Who?", "answer": ["Zoë", "Ada"]}


def test_a_holdout_outside_the_tree_stays_outside_the_pins_and_the_summary(vault):
    project = vault.project
    project.doit("pin")
    evidence = project.evidence()
    project.cases("../../secret", "holdout", [*HOLDOUT, case(MARKER, "raise {}")])
    vault.output += project.run("doit", "lane=faq", "version=v1", "holdout=../secret/holdout.jsonl").out
    report, external = project.report(FAQ, "external"), f"results/mine/{FAQ}_external.json"
    assert (report["n"], report["errors"], report["cases"]) == (3, 1, [])
    assert {name: data for name, data in project.evidence().items() if name != external} == evidence
    vault.doit("verify:hashes")
    assert "holdout=" in vault.doit("pin", "lane=faq", "holdout=../secret/holdout.jsonl", code=2).text
    assert vault.leaks() == []
    project.lanes("init", "--no-cases")
    project.run("sh", "-ec", f"git init -q; git check-ignore -q {external}")


@pytest.mark.skipif(not shutil.which("age"), reason="needs age")
def test_the_docs_example_works_with_the_real_age_in_both_directions(vault, monkeypatch):
    project = vault.project
    plain = project.cases(FAQ, "holdout", HOLDOUT).read_bytes()
    project.run("sh", "-ec", shown("docs/check-a-pass.md", "lanes seal").replace("shop", "faq"))
    assert vault.report["sealed"] and vault.report["n"] == 2 and not (project / PLAIN).exists()
    assert subprocess.check_output(["age", "-d", "-i", "../holdout.key", SEALED], cwd=project.root) == plain
    monkeypatch.setenv("LANES_HOLDOUT_KEY", str(vault.key))
    for options in ([], ["--armor"]):
        project.write(SEALED, subprocess.check_output(["age", "-r", vault.recipient, *options], input=plain))
        assert list(map(json.loads, keys.unseal(project / SEALED))) == HOLDOUT


def test_its_report_outlives_a_sealed_file_that_is_away_for_a_moment(vault):
    sealed = vault.encrypt(HOLDOUT)
    vault.doit("pin")
    away = sealed.rename(vault.temporary / "away")
    assert vault.doit(key=False).names("warning", "v1_holdout.json")
    assert vault.doit("verify:hashes", key=False, code=1).names("v1_holdout.json", "cases")
    away.rename(sealed)
    vault.doit("verify:hashes", key=False)
    vault.project.report_path(FAQ, "holdout").unlink()
    text = vault.doit("verify:hashes", key=False, code=1).text
    assert "with the holdout's key" in text and "only its hash was checked" not in text


def ssh_key(folder, name, passphrase=""):
    require(shutil.which("ssh-keygen"), "ssh-keygen on PATH")
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-C", "a@b", "-f", folder / name], check=True
    )
    return (folder / f"{name}.pub").read_text().strip()


@pytest.mark.parametrize("between", ["\n", "\r\n\n# a comment\n", " ", ""])
def test_every_key_in_a_joined_list_can_open_it(vault, tmp_path, monkeypatch, between):
    joined = between.join([ssh_key(tmp_path, "a"), ssh_key(tmp_path, "b"), vault.recipient, ssh_key(tmp_path, "c")])
    vault.project.cases(FAQ, "holdout", HOLDOUT)
    assert "4 keys" in vault.project.lanes("seal", "faq", "--to", joined).out
    for key in (*(tmp_path / name for name in "abc"), vault.key):
        monkeypatch.setenv("LANES_HOLDOUT_KEY", str(key))
        assert MARKER.encode() in keys.unseal(vault.project / SEALED).read()


def test_a_key_that_cannot_serve_gets_a_true_message_and_its_remedy_works(vault, tmp_path):
    public = ssh_key(tmp_path, "locked", "open sesame")
    vault.project.cases(FAQ, "holdout", HOLDOUT)
    unknown = f"{public}\necdsa-sha2-nistp256 AAAAE2VjZHNh a@b"
    assert "number 2" in vault.project.lanes("seal", "faq", "--to", unknown, code=2).out
    assert "passphrase" in vault.project.lanes("seal", "faq", "--to", public).out
    vault.key = tmp_path / "locked"
    assert "passphrase" in vault.doit(code=2).out
    subprocess.run(["ssh-keygen", "-q", "-p", "-P", "open sesame", "-N", "", "-f", vault.key], check=True)
    vault.doit()
