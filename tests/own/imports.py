"""What `lanes import` has written, and how its lane grades a reply."""

import json

from lanes.scoring import answers_v2
from lanes.types.lane import Observed
from lanes.types.reply import Reply

FAQ = "faq/v1"


def imported(project, split="public"):
    return list(map(json.loads, (project / f"cases/{FAQ}/{split}.jsonl").read_text().splitlines()))


def without_ids(project):
    return [{name: value for name, value in case.items() if name != "id"} for case in imported(project)]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def verdict(case, reply):
    return answers_v2.LANE.score(case, Observed([[Reply(reply)]], frozenset())).verdict
