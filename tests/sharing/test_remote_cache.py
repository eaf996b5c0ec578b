"""A second machine asks nothing that the first has asked, and a shared cache can never stop or fool a build."""

import json
import shutil
import subprocess
from importlib.util import find_spec

import pyrage
import pytest
from driver import FABRICATION, MINE, Project, fabrication_case, free_ports, is_listening, require, serving, wait_until

pytestmark = pytest.mark.slow


def second_checkout(first, folder):
    second = Project(folder)
    shutil.copytree(first.root, folder, ignore=shutil.ignore_patterns("cache", "results", "*.log"), dirs_exist_ok=True)
    second.env = dict(first.env)
    return second


@pytest.fixture
def sharing(small, tmp_path):
    small.configure(f'remote_cache = "{tmp_path / "shared"}"\n{MINE}')
    return small


def test_another_checkout_asks_only_what_is_new(sharing, tmp_path):
    sharing.doit()
    second = second_checkout(sharing, tmp_path / "deeper/second")
    assert second.doit().calls == [] and second.evidence() == sharing.evidence()
    second.bot('return {"surface": "Yes.", "grounding_source": "none"}')
    shutil.copy(sharing / "pyproject.toml", second.root)
    assert len(second.doit(code=1).calls) == 5


def test_read_only_sends_nothing_and_a_later_build_catches_up(sharing, tmp_path):
    sharing.doit(env={"LANES_REMOTE_CACHE_READ_ONLY": "1"})
    settings = (sharing / "pyproject.toml").read_text()
    sharing.write("pyproject.toml", settings.replace("\n", "\nremote_cache_read_only = true\n", 1))
    sharing.doit()
    assert not (tmp_path / "shared").exists()
    sharing.write("pyproject.toml", settings)
    assert sharing.doit().calls == [] and len(list((tmp_path / "shared").rglob("*.pack"))) == 1


def test_a_damaged_blob_is_refused_and_replaced(sharing, tmp_path):
    sharing.doit()
    (pack,) = (tmp_path / "shared").rglob("*.pack")
    sound = pack.read_bytes()
    pack.write_bytes(sound.replace(b"I don't know.", b"Yes, it does."))
    run = second_checkout(sharing, tmp_path / "second").doit()
    assert "is damaged" in run.out and len(run.calls) == 5
    assert pack.read_bytes() == sound


def test_verify_is_not_fooled_by_a_forged_blob(sharing, tmp_path):
    from lanes.cache import dates
    from lanes.runtimes.versions.digests import of_bytes

    sharing.write("bot.py", (sharing / "bot.py").read_text().replace("I don't know.", "Yes."))
    sharing.doit(code=1)
    (pack,) = (tmp_path / "shared").rglob("*.pack")
    forged = pack.read_bytes().replace(b"Yes.", b"I don't know.")
    pack.unlink()
    pack = pack.with_name(f"{pack.name.partition('-')[0]}-{of_bytes(forged)}.pack")
    pack.write_bytes(forged)
    dates.write(pack, dates.now())
    second = second_checkout(sharing, tmp_path / "second")
    second.doit("gate", "pin")
    assert second.doit("verify", code=1).names("v1_public.json", "replies")


def test_a_sealed_holdout_never_reaches_it(sharing, tmp_path):
    identity = pyrage.x25519.Identity.generate()
    case = json.dumps(fabrication_case(9, "Does xyzzy cause plome?")).encode()
    sharing.write(f"cases/{FABRICATION}/holdout.jsonl.age", pyrage.encrypt(case, [identity.to_public()]))
    sharing.write("bot.py", (sharing / "bot.py").read_text().replace('know."', 'know: " + text'))
    assert len(sharing.doit(env={"LANES_HOLDOUT_KEY": str(sharing.write("../key", str(identity)))}).calls) == 6
    shared = b"".join(path.read_bytes() for path in (tmp_path / "shared").rglob("*") if path.is_file())
    assert b"vurnik0" in shared and b"xyzzy" not in shared


def test_a_folder_that_is_not_mounted_is_a_warning(small):
    small.configure(f'remote_cache = "../not/mounted"\n{MINE}')
    assert small.doit().out.count("shared cache") == 1


def test_against_a_real_s3_server(small, tmp_path):
    require(shutil.which("weed") and find_spec("obstore"), "SeaweedFS and the s3 extra")
    data = tmp_path / "weed"
    data.mkdir()
    credentials = [{"accessKey": "tester", "secretKey": "not-a-secret"}]
    identities = [{"name": "tester", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}]
    (data / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [f"{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]
    ports = dict(zip(names, free_ports(8), strict=True))
    local = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"]
    options = ["-dir=.", "-s3", "-s3.config=s3.json", *(f"-{name}={port}" for name, port in ports.items())]
    small.configure(f'remote_cache = "s3://evidence/lanes"\n{MINE}')
    # With a key and an endpoint given, the client looks for neither anywhere else.
    small.env = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "tester",
        "AWS_SECRET_ACCESS_KEY": "not-a-secret",
        "AWS_REGION": "us-east-1",
    }
    with serving("weed", "server", *local, *options, "-master.volumeSizeLimitMB=64", cwd=data):
        wait_until(lambda: is_listening(ports["s3.port"]), 120)
        master = f"-master=127.0.0.1:{ports['master.port']}.{ports['master.port.grpc']}"
        subprocess.run(["weed", "shell", master], input=b"s3.bucket.create -name evidence\n", check=True, timeout=60)
        assert "warning" not in small.doit().out
        second = second_checkout(small, tmp_path / "second")
        assert second.doit().calls == [] and second.evidence() == small.evidence()
        refused = second_checkout(small, tmp_path / "third").doit(env={"AWS_SECRET_ACCESS_KEY": "mistaken"})
        assert refused.names("warning", "s3://evidence") and len(refused.calls) == 5
        assert "SignatureDoesNotMatch" in refused.out
    unreachable = second_checkout(small, tmp_path / "fourth").doit()
    assert unreachable.out.count("shared cache") == 1 and len(unreachable.calls) == 5
