"""Follows a page from top to bottom as a user would, with real processes. A block of any other sort than these fails:

- `sh`: each line is run, and must succeed. If the sentence after the block says "exits 1." or the like, the last line
  must do that.
- `console`: the last commands must have printed these lines, in this order. `...` stands for whatever is left out.
- A block that follows "`NAME`:" is that file. After "the top of `NAME`:" or "the end of `NAME`:" it is added to it.
- A table that begins like `[tool.lanes` takes its place in pyproject.toml.

A file or a table must be used by some command before it is replaced, and before the page ends.
"""

import re

from driver import Project, Run
from manual.pages import blocks_of

GIT = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
GIT |= {"GIT_CONFIG_GLOBAL": "/dev/null"}

SET_UP = ("python3 -m venv", "pip install")
"""Blocks with these words need an environment of their own. tests/test_checkout.py sees to them."""


def is_set_up(page, block):
    return page == "README.md" and any(words in block.text for words in SET_UP)


def new_folder(path):
    project = Project(path)
    for name in ("dodo.py", "pyproject.toml"):
        (project / name).unlink()
    return project


def holds(output, excerpt):
    parts = [re.escape(part) for part in excerpt.replace("...\n", "...").split("...")]
    return re.search(".*?".join(parts), output, re.DOTALL)


class Reader:
    def __init__(self, project, page):
        self.project, self.page = project, page
        self.left = [block for block in blocks_of(page) if not is_set_up(page, block)]
        self.stand_ins = {}
        """For each address on the page, that of the test's own server."""
        self.by_hand = {}
        """For words in a command that waits for a person, what runs it and plays that person."""
        self.last = Run(0, "", [])
        self._unused = set()
        project.env |= GIT

    def through(self, words):
        """Goes on to the next block that holds these words, and gives what the last commands printed."""
        ends = [place for place, block in enumerate(self.left) if words in block.text]
        assert ends, f"{self.page} has no further block with {words!r}"
        for _ in range(ends[0] + 1):
            self._take(self.left.pop(0))
        return self.last

    def finish(self):
        while self.left:
            self._take(self.left.pop(0))
        assert not self._unused, f"{self.page}: no command uses {self._unused}"

    def run(self, script, code=0):
        """A test calls this where the page leaves the next command to its reader."""
        *first, final = script.splitlines()
        outputs = [*(self._run_line(line, 0) for line in first), self._run_line(final, code)]
        self._unused.clear()
        self.last = Run(code, "".join(outputs), [])
        return self.last

    def _run_line(self, line, code):
        for words, act in self.by_hand.items():
            if words in line:
                return act(line)
        return self.project.run("sh", "-c", line, code=code, timeout=300).out

    def _take(self, block):
        file = re.search(r"(?:^|the (top|end) of )`(\S+)`:$", block.before)
        if block.language == "sh":
            ending = re.match(r"[^.]*\bexits (\d)[.,:]", block.after)
            self.run(self._local(block.text), int(ending[1]) if ending else 0)
        elif block.language == "console":
            assert holds(self.last.out, block.text), f"{self.page} shows\n{block.text}\nand not\n{self.last.out}"
        elif file:
            self._write(file[2], block.text, file[1])
        else:
            assert block.text.startswith("[tool.lanes"), f"{self.page}: no test can run this block:\n{block.text}"
            self._set(self._local(block.text))

    def _local(self, text):
        for address in re.findall(r"\w+://[\w.:-]+", text):
            assert address in self.stand_ins, f"{self.page}: {address} needs a stand-in"
            text = text.replace(address, self.stand_ins[address])
        return text

    def _expect_use_of(self, name):
        assert name not in self._unused, f"{self.page}: {name} is replaced before any command has used it"
        self._unused.add(name)

    def _write(self, name, text, place):
        self._expect_use_of(name)
        if place:
            there = (self.project / name).read_text()
            text = text + there if place == "top" else there + text
        self.project.write(name, text.encode())

    def _set(self, table):
        header = table.partition("\n")[0]
        self._expect_use_of(header)
        others = re.sub(rf"(?ms)^{re.escape(header)}\n.*?(?=^\[|\Z)", "", (self.project / "pyproject.toml").read_text())
        self.project.write("pyproject.toml", f"{others}\n{table}".encode())
