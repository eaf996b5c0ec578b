import pytest

from lanes.views.marking import all_spans
from lanes.views.review.markup import tree


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node[2:]) for node in nodes)


def marked(nodes):
    return [
        it for node in nodes if isinstance(node, list) for it in (node[2:] if node[0] == "mark" else marked(node[2:]))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- hidden --> and <b hidden>x</b>",
        "[shown](hidden) ![shown](javascript:x 'y')",
        "[shown](x 'hidden')",
        "[1]: https://example.org/hidden",
        "| a |\n| - |\n| b | hidden |",
        "```hidden\nx\n```",
        "> " * 300 + "hidden",
        "- " * 300 + "hidden",
        "x " * 60_000 + "hidden",
    ],
    ids=range(9),
)
def test_reading_markdown_hides_nothing(text):
    assert "hidden" in text_of(tree(text))


def test_a_list_keeps_its_own_numbers():
    assert text_of(tree("7. Wait\n9) Pay")).split() == ["7.", "Wait", "9)", "Pay"]


def test_words_are_marked_across_emphasis():
    nodes = tree("It takes **30** days, not 130 days.", lambda text: [("expected", all_spans(text, ["30 days"]))])
    assert marked(nodes) == ["30", " days"]
