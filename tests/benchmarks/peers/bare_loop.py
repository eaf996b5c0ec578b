"""The floor: read, call, check, write. No validation, cache or isolation."""

import json

from model import answer

with open("cases.jsonl") as cases, open("log.jsonl", "w") as log:
    for case in map(json.loads, cases):
        reply = answer(case["prompt"])
        log.write(json.dumps({**case, "reply": reply, "refused": "don't know" in reply}) + "\n")
