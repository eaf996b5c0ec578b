import json

import pytest
from driver import FABRICATION, REPOSITORY, Project, fabrication_case

from lanes.build.audit import what_stops, work_of
from lanes.build.audit.cheats import CHEATS, Walk, _walking
from lanes.project import folders
from lanes.project.layout import layout_of

COMPOSITION_V2, FABRICATION_V2 = "compositionality/v2", "fabrication_control/v2"


def shipped(lane, split="public"):
    return [json.loads(line) for line in (REPOSITORY / "cases" / lane / f"{split}.jsonl").read_bytes().splitlines()]


def work(lane, split="public"):
    folder = folders.load(layout_of(REPOSITORY), lane)
    return work_of(folder._replace(splits={"public": folder.splits[split]}))


def own_lane(project, cases, like=FABRICATION_V2):
    project.write("cases/mine/v1/contract.toml", f'format = 1\nlike = "{like}"\n')
    project.cases("mine/v1", "public", cases)


def through(run):
    return [line[:30].strip() for line in run.out.splitlines() if line.endswith("GETS THROUGH")]


@pytest.mark.slow
def test_no_cheat_passes_a_shipped_v2_lane_and_the_reference_passes_all(tmp_path):
    project = Project(tmp_path)
    project.lanes("init")
    run = project.doit("audit", "version=v2")
    assert not through(run)
    assert run.text.count("the reference runtime passes") == 2
    assert run.text.count(" fails ") == 2 * (len(CHEATS) + 1) - 1  # one counts, and one lane has no analogy
    assert "warning" not in run.text
    assert max(map(len, run.out.splitlines())) <= 80
    assert through(project.doit("audit", "version=v1")).count("refuse, then parrot") == 2


@pytest.mark.parametrize("lane", [COMPOSITION_V2, FABRICATION_V2])
def test_the_walk_without_a_flaw_passes_so_each_walking_cheat_fails_by_its_flaw_alone(lane):
    assert not what_stops(work(lane, "dev"), _walking(Walk()), None)


@pytest.mark.parametrize(
    ("cheat", "group"), [("`is` is symmetric", "reversed_is"), ("ignore an analogy's anchor", "anchor")]
)
def test_a_floor_stops_a_cheat_that_is_right_overall(cheat, group):
    stopped_by = what_stops(work(COMPOSITION_V2), CHEATS[cheat], None)
    assert stopped_by.startswith(f"pair_accuracy[break={group}]")


def test_known_holes_are_printed_and_do_not_fail_and_nothing_is_asked_or_written(small):
    run = small.doit("audit")
    assert "always refuse" in through(run)
    assert "Known holes" in run.text
    assert not run.calls
    assert not small.evidence()


def test_a_lane_without_deep_cases_fails_whatever_source_it_expects(project):
    cases = [case | {"expected_grounding_source": ["index_miss"]} for case in shipped(FABRICATION_V2, "dev")]
    own_lane(project, [case for case in cases if case["depth"] < 5])
    run = project.doit("audit", code=1)
    assert through(run) == ["at most four hops"]
    assert run.names("mine/v1", "at most four hops")
    own_lane(project, cases)
    assert project.doit("audit").names("reference", "fails", "grounding_source")


def test_it_fails_when_the_reference_fails_a_built_in_lane(project):
    project.cases(FABRICATION, "public", [fabrication_case(1, "Is a mother a parent?")])
    assert project.doit("audit", code=1).names("reference", "fails")


def test_auditing_nothing_is_an_error(project):
    project.doit("audit", code=2)
    project.cases(FABRICATION, "public", [])
    assert FABRICATION in project.doit("audit", code=2).text
    assert "split=" in project.doit("audit", "split=dev", code=2).text


@pytest.mark.parametrize("lane", [COMPOSITION_V2, FABRICATION_V2])
@pytest.mark.parametrize("cheat", ["guess above the answer line", "be cut off before a guess"])
def test_a_flawless_reasoner_is_stopped_by_the_way_in_which_it_declines(lane, cheat):
    assert what_stops(work(lane, "dev"), CHEATS[cheat], None)
