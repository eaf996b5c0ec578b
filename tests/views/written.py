"""Runs `doit report`, and reads its three files."""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

FILES = ("report.html", "junit.xml", "summary.md")


@cache
def schema():
    import xmlschema

    return xmlschema.XMLSchema(Path(__file__).with_name("junit.xsd"))


class Views:
    def __init__(self, project, *variables):
        assert project.doit("report", *variables).calls == []
        self.html, self.xml, self.md = ((project / "results" / name).read_text() for name in FILES)
        schema().validate(self.xml)
        self.junit = ElementTree.fromstring(self.xml)
        self.tone, self.headline = re.search(r'class="verdict (\w+)">\s*<h1>(.*)</h1>', self.html).groups()
        assert self.md.splitlines()[0].endswith(self.headline)
        for total, tag in (("failures", "failure"), ("errors", "error")):
            assert int(self.junit.get(total)) == len(self.named(tag))

    def named(self, tag):
        return [case.get("name") for case in self.junit.iter("testcase") if case.find(tag) is not None]

    def assert_unmeasured(self, reason):
        assert (self.tone, self.headline) == ("error", "Gate could not measure")
        assert self.named("error") == ["measured"] and self.junit.get("tests") == "1"
        assert all(reason in text for text in (self.html, self.xml, self.md))
        assert 'pill pass"' not in self.html and "main pass" not in self.html
