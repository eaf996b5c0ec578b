"""`doit scheduler=` on a real Dask cluster, bound to loopback, whose workers have checkouts of their own."""

import shutil
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from driver import (
    COMPOSITION,
    FABRICATION,
    Project,
    composition_case,
    fabrication_case,
    free_ports,
    is_listening,
    require,
    serving,
    wait_until,
)

pytestmark = pytest.mark.slow

BODY = """
    time.sleep(0.03)
    return {"surface": f"I don't know {open('word.txt').read()}. {text}", "grounding_source": "none", "proposals": 1}
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(project, tmp_path):
    """The `scheduler=` argument, and a function that adds a worker in a new copy of the project."""
    require(find_spec("distributed"), "the dask extra")
    from distributed import Client

    project.cases(FABRICATION, "public", map(fabrication_case, range(120)))
    project.cases(COMPOSITION, "public", [composition_case(n, expected_entailment_tokens=["aaa"]) for n in range(4)])
    project.write("word.txt", "aaa")
    project.write("index.bin", "aaa")
    project.bot(BODY, top="import time", settings='watch = ["index.bin"]')
    (port,) = free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(serving("dask", "scheduler", "--port", port, *LOOPBACK, cwd=project.root))
        wait_until(lambda: is_listening(port), 60)
        client = stack.enter_context(Client(address))

        def add_worker(name, nanny="--no-nanny", **files):
            checkout, before = Project(tmp_path / name), len(client.nthreads())
            shutil.copytree(project.root, checkout.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.log"))
            for file, text in files.items():
                checkout.write(file, text)
            worker = stack.enter_context(serving("dask", "worker", address, nanny, *LOOPBACK, cwd=checkout.root))
            client.wait_for_workers(before + 1, timeout=60)
            return checkout, worker

        yield f"scheduler={address}", add_worker


def test_the_bytes_equal_a_local_run_even_when_a_worker_is_killed(project, cluster, tmp_path):
    scheduler, add_worker = cluster
    (doomed, worker), (survivor, _) = add_worker("doomed"), add_worker("survivor")
    with project.start("doit", scheduler) as build:
        wait_until(lambda: sum("vurnik" in call for call in doomed.calls()) >= 12, 60)
        worker.kill()
        out = build.communicate(timeout=120)[0]
    assert build.returncode == 0 and "Traceback" not in out, out
    assert project.calls() == [] and survivor.calls()
    assert project.evidence() == project.clean_build(tmp_path / "local")
    assert project.doit().calls == []  # the cluster's replies are cached like any others
    wait_until(lambda: not doomed.processes() and len(survivor.processes()) == 1, 10)
    project.write("word.txt", "aaa.")  # read only on the workers, and still part of the version
    assert "word.txt" in project.doit("lane=compositionality").out


def test_a_worker_with_another_version_is_refused(project, cluster):
    scheduler, add_worker = cluster
    add_worker("traced", **{"word.txt": "bbb"})
    add_worker("watched", **{"index.bin": "bbb"})
    out = project.doit(scheduler, "lane=compositionality", code=2).out
    assert "(word.txt)" in out and "(index.bin)" in out
    assert not list(project.root.rglob("*.pack"))
    add_worker("same")
    project.doit(scheduler, "lane=compositionality", "pin", "verify")
    assert b"bbb" not in project.report_path(COMPOSITION).read_bytes() and project.calls() == []


def test_the_thread_variables_that_a_nanny_sets_do_not_get_its_worker_refused(project, cluster, tmp_path):
    scheduler, add_worker = cluster
    project.bot(BODY.replace("{text}", "{os.getenv('OMP_NUM_THREADS')}"), top="import os, time")
    project.env["OMP_NUM_THREADS"] = "3"
    _, nanny = add_worker("nannied", "--nanny")
    assert "refused" not in project.doit(scheduler, "lane=compositionality").out and project.calls() == []
    assert b"aaa. 3" in project.report_path(COMPOSITION).read_bytes()
    nanny.terminate()  # so that it ends its worker
    nanny.wait()


def test_a_scheduler_that_is_not_there_is_one_message(small):
    require(find_spec("distributed"), "the dask extra")
    assert "tcp://127.0.0.1" in small.doit(f"scheduler=tcp://127.0.0.1:{free_ports(1)[0]}", code=2).out
