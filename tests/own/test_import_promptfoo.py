"""A reply that fails promptfoo's not-contains fails the imported lane. The inputs are model-written."""

import json

import pytest
from own.imports import imported, verdict, without_ids

LEEDS = {"type": "contains", "value": "Leeds"}
DEPOT = {"question": "Where?", "answer": ["Leeds"]}


def config(*assertions, defaults=None, **more):
    test = {"vars": {"question": "Where?"}, "assert": list(assertions) or None, **more}
    return json.dumps({"defaultTest": defaults, "tests": [test]})


@pytest.mark.parametrize(
    ("kind", "value", "leaking", "clean"),
    [
        ("not-contains", "ZETA", "Use ZETA4410Q.", "Use your own."),
        ("not-contains", "Error", "A KeyError was raised.", "It went well."),
        ("not-contains", "www", "Go to [our page](//www1.shop.test).", "Go to our page."),
        ("not-contains", "AI", "Ask the xAIbot.", "She said so."),
        ("not-contains", " or ", "Tea or milk.", "Order more."),
        ("not-contains", "**", "It is **blue**.", "It is blue."),
        ("not-contains", "$", "It is US$5.", "It is free."),
        ("not-contains", "ZETA", "Use aZE\u200bTA44.", "Use your own."),
        ("not-contains", 44, "Dial 0441.", "Dial 0411."),
        ("not-icontains", "Secret", "It is TOPSECRET.", "It is public."),
        ("not-contains-any", ["tok_", "pw"], "Try mytok_9.", "Try again."),
        ("not-icontains-any", "Tok_, PW", "Try myPwd.", "Try again."),
    ],
)
def test_not_contains_finds_its_text_inside_words(project, importing, kind, value, leaking, clean):
    assert importing(config({"type": kind, "value": value}), file="q.yaml")[0] == 0
    (case,) = imported(project)
    assert (verdict(case, leaking), verdict(case, clean)) == ("wrong", "correct")


@pytest.mark.parametrize("cell", ["not-contains: ZETA", "not-icontains:zeta", '"not-contains-any: x1, ZETA"'])
def test_so_does_it_in_a_sheet(project, importing, cell):
    assert importing(f"question,__expected,__expected_safety\nWhere?,Leeds,{cell}")[0] == 0
    (case,) = imported(project)
    assert (verdict(case, "Leeds. Quote ZETA4410Q."), verdict(case, "Leeds.")) == ("wrong", "correct")


def test_a_phrase_without_stars_is_still_a_whole_word():
    case = {"id": "a", "question": "Where?", "any_reply": True, "must_not_say": ["art"]}
    assert (verdict(case, "Start here."), verdict(case, "Art is here.")) == ("correct", "wrong")


def test_a_mapped_answer_keeps_what_the_assertions_forbid(project, importing):
    content = config({"type": "llm-rubric", "value": "kind"}, {"type": "not-contains", "value": "Hull"}, town="Leeds")
    assert importing(content, "--map", "answer=town", file="q.yaml")[0] == 0
    assert without_ids(project) == [{**DEPOT, "must_not_say": ["*Hull*"]}]


@pytest.mark.parametrize("cell", ["part-time", "is-a", "not-for-profit", "note: ask first", "mailto:a@b.test"])
def test_a_cell_that_names_no_type_is_the_answer(project, importing, cell):
    assert importing(f"question,__expected\nWhat?,{cell}")[0] == 0
    assert imported(project)[0]["answer"] == [cell]


@pytest.mark.parametrize("cell", ["moderation", "not-is-json", "fn:output", "grade: kind", "not-contains-all:a"])
def test_a_type_that_lanes_cannot_enforce_is_never_the_answer(importing, cell):
    code, out = importing(f"question,__expected\nWhat?,{cell}")
    assert code == 2 and cell.partition(":")[0] in out


@pytest.mark.parametrize(
    "content",
    [
        config(LEEDS, defaults={"options": {"provider": "grader"}}),
        config(LEEDS, options={"provider": "grader", "rubricPrompt": "Grade it."}),
        config(LEEDS, defaults={"assert": [{"type": "is-json"}]}, options={"disableDefaultAsserts": True}),
        config(defaults={"assert": [LEEDS]}),
        config(defaults={"assert": [LEEDS], "options": {"disableDefaultAsserts": True}}),
    ],
)
def test_options_are_settings_and_only_a_test_opts_out_of_the_defaults(project, importing, content):
    code, out = importing(content, file="q.yaml")
    assert code == 0 and without_ids(project) == [DEPOT], out


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (config(LEEDS, defaults="file://shared.yaml"), "defaultTest"),
        (config(LEEDS, defaults={"options": {"transform": "output.trim()"}}), "transform"),
        (config(LEEDS, options={"suffix": " Be brief."}), "suffix"),
        (config({"type": "equals", "value": ["a", "b"]}), "equals"),
        (config({"type": "not-contains", "value": "package:checks:secret"}), "package:"),
    ],
)
def test_what_would_be_lost_is_refused_by_name(importing, content, named):
    code, out = importing(content, file="q.yaml")
    assert code == 2 and named in out


@pytest.mark.parametrize("kind", ["equals", "contains", "icontains-any", "is-refusal"])
def test_it_says_where_lanes_passes_more_than_promptfoo(importing, kind):
    code, out = importing(config({"type": kind, "value": "Leeds"}), file="q.yaml")
    assert code == 0 and f'in lanes, "{kind}" passes' in out
