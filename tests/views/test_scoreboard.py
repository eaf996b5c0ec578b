"""The terminal folds what passes, so that a failure stands next to the verdict."""

from driver import MINE

BOT = 'def Bot(text):\n    return "Bath." if "hard" in text else "Derby."'
CONTRACT = 'format = 1\nlike = "answers/v2"\nthresholds.refusal_recall = false'


def lane(project, name, groups, split="public"):
    cases = [
        {"id": f"{split}{n}", "question": f"Where is {group} {n}?", "answer": ["Derby"], "group": group}
        for n, group in enumerate(groups)
    ]
    project.cases(f"{name}/v1", split, cases)
    project.write(f"cases/{name}/v1/contract.toml", CONTRACT)


def test_a_passing_lane_takes_a_line_and_only_failing_groups_are_named(project):
    project.write("bot.py", BOT)
    project.configure(MINE)
    lane(project, "bad", ["easy", *(f"hard{n}" for n in range(8))])
    lane(project, "good", ["easy"])
    lane(project, "tuned", ["easy"])
    lane(project, "tuned", ["hard"], "dev")
    run = project.doit(code=1)
    assert run.out.index("ok  mine on good/v1: answer_recall 1.000\n") < run.out.index("\nmine on bad/v1\n")
    groups = ", ".join(f"hard{n} 0.000" for n in range(6))
    assert f"{groups}, and 2 more" in run.text
    assert run.text.count("by group") == 1
    assert "\nmine on tuned/v1\n" in run.out and "dev does not pass" in run.out
