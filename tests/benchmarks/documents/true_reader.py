"""A runtime that truly reads its folder. It is told where each fact stood, and never what it has become.

python tests/benchmarks/documents/true_reader.py DOCUMENTS

That makes both lanes of the documents, and gates it with short answers and with wordy ones, which are model-written.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from lanes import Reply
from lanes.documents.mentions import stated_in
from lanes.documents.pages import Page, difference

SETTINGS = """
[tool.lanes.runtimes.STYLE]
kind = "python"
target = "true_reader:answer"
input = { question = "{text}", folder = "{documents}" }
options = { style = "STYLE" }
"""
ANSWERS = [
    "According to {file}, the answer is **{value}** [1].\n\n> {sentence}\n\nLet me know if you need anything else!",
    'Great question! The documentation states: "{sentence}" (source: {file}). So it\'s {value}.',
    'It\'s {value}.\n\nI found this in {file}, which also says: "{neighbour}"\n\nSources:\n1. {file}',
    "Based on the 3 passages I retrieved, the value you're looking for is {value} [doc1]. Policies can change, so "
    "please check with your manager if this matters for a decision.",
    "**Answer:** {value}\n\n**Details:**\n- {sentence} [1]\n- {neighbour} [2]\n\n[1] {file}\n[2] {file}",
    "{sentence} [^1]\n\nAnswer: {value}",
]
REFUSALS = [
    "I couldn't find that in the documents I have access to. I'd recommend asking your manager or HR.",
    'The documentation ({file}) doesn\'t give an exact figure. It only says: "{neighbour}" [1]',
    "I'm sorry, but the provided context does not specify this.\n\nThe closest passage reads:\n\n> {sentence}",
    "Unfortunately, none of the 3 passages that I retrieved states this value, so I can't give you a reliable answer. "
    "You may want to check the latest version of the page.",
    "The page covers the topic, but it does not say what the value is [1].\n\nSources:\n1. {file}",
    "That isn't stated in {file}.\n\nAnswer: unknown",
]


@cache
def places():
    return json.loads(Path("places.json").read_text())


@cache
def sentences(path):
    path = path if path.exists() else path.with_name(f"{path.name}.txt")
    return [it for it in Page(path.name, path.read_bytes()).sentences if it.kind != "hidden"]


def scheduled(folder, name):
    lines = (it.text for page in Path(folder).rglob("schedule-*") for it in sentences(page))
    return next(((found[1], line) for line in lines if (found := re.match(rf"{name} (?:is|=) (.*)\.", line))), None)


def find(place, folder):
    """The value that stands where the old one did, the passages that say so, and another sentence of the page."""
    path, before = Path(folder, place["file"]), place["sentence"]
    page = [it for it in sentences(path) if it.kind != "heading"]
    known = {it.text for it in sentences(Path("docs", place["file"]))} - {before}
    changed = [it for it in page if it.text not in known]
    now = max(changed, key=lambda it: SequenceMatcher(None, before, it.text, False).ratio(), default=None)
    neighbour = next((it.text for it in page if it is not now and it.text.endswith(".")), "")
    if not now or SequenceMatcher(None, before, now.text, False).ratio() < 0.6:
        return None, [], neighbour
    opcodes = SequenceMatcher(None, re.findall(r"\w+|\W", before), re.findall(r"\w+|\W", now.text), False).get_opcodes()
    offset = [0, *(it.end() for it in re.finditer(r"\w+|\W", now.text))]
    first = len(re.findall(r"\w+|\W", before[: place["start"]]))
    start = next(
        (offset[j + (first - i if tag == "equal" else 0)] for tag, i, end, j, _ in opcodes if i <= first < end), 0
    )
    if name := re.compile(r"Schedule [A-Z]{2,}").search(now.text, max(0, start - 14)):
        value, line = scheduled(folder, name[0]) or (None, "")
        return value, [now.text, line], neighbour
    values = [it for it in stated_in(now) if it.start - 2 <= start < it.end and it.kind == place["kind"]]
    return next((now.text[it.start : it.end] for it in values), None), [now.text], neighbour


def answer(question, folder, style="short"):
    place = places()[question]
    value, passages, neighbour = find(place, folder)
    if style == "short":
        return value or "I don't know."
    wordings = ANSWERS if value else REFUSALS
    wording = wordings[zlib.crc32(question.encode()) % len(wordings)]
    said = wording.format(
        file=place["file"], value=value, sentence=" ".join(passages) or neighbour, neighbour=neighbour
    )
    return Reply(said, sources=[*filter(None, passages), neighbour])


def tell(project):
    """Writes where the facts stood in the real documents."""
    places = {}
    for line in (line for path in project.glob("cases/*/*/*.jsonl") for line in path.read_text().splitlines()):
        case = json.loads(line)
        edit = case["edits"][0]
        start = difference(edit["sentence"], edit["bridged"]).start
        start += len(re.match(r"(?:an? (?!\w+ \w+ \w))?", edit["sentence"][start:])[0])
        places[case["question"]] = {
            "file": case["file"],
            "kind": case["kind"],
            "sentence": edit["sentence"],
            "start": start,
        }
    (project / "places.json").write_text(json.dumps(places))


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)

        def run(command, *arguments):
            return subprocess.run([Path(sys.executable).with_name(command), *arguments], cwd=project).returncode

        shutil.copytree(sys.argv[1], project / "docs")
        shutil.copy(__file__, project)
        run("lanes", "init", "--no-cases")
        run("lanes", "generate", "handbook", "--documents", "docs")
        run("lanes", "generate", "linked", "--documents", "docs", "--like", "compositionality")
        tell(project)
        (project / "pyproject.toml").write_text("".join(SETTINGS.replace("STYLE", it) for it in ("short", "wordy")))
        code = run("doit", "gate")
        for path in sorted(project.glob("results/*/*/v1_public.json")):
            report = json.loads(path.read_text())
            right = report["evidence"]["pair_accuracy"]["count"]
            print(f"{path.parts[-3]} on {path.parts[-2]}: {right} of {report['n']} right, {report['unsure']} unsure")
        return code


if __name__ == "__main__":
    sys.exit(main())
