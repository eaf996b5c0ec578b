"""A page cannot show what no test has run."""

import pytest
from manual import pages
from manual.reader import Reader

TABLE = '```toml\n[tool.lanes.runtimes.mine]\nkind = "python"\n```\n\n'


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("```text\nAn example.\n```\n", "no test can run"),
        ("```sh\nfalse\ntrue\n```\n", "exited 1"),
        ("```sh\ntrue\n```\n\nThe gate exits 1.\n", "exited 0"),
        ("```sh\necho one; echo two\n```\n\n```console\ntwo\n...\none\n```\n", "shows"),
        ("`app.py`:\n\n```python\npass\n```\n", "no command uses"),
        (TABLE * 2 + "```sh\ntrue\n```\n", "replaced before"),
        ("```sh\necho https://example.invalid\n```\n", "needs a stand-in"),
    ],
)
def test_a_page_fails_for(project, monkeypatch, text, fault):
    monkeypatch.setattr(pages, "text_of", lambda page: text)
    with pytest.raises(AssertionError, match=fault):
        Reader(project, "page.md").finish()
