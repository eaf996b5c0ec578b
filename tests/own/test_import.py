"""`lanes import` on the files that teams keep. The inputs are model-written, in other tools' layouts."""

import json
import re
from datetime import datetime
from importlib.util import find_spec
from zipfile import ZipFile

import openpyxl
import pytest
from driver import require
from own.imports import FAQ, imported, lines, verdict, without_ids

WHERE = "Where is the depot?"
DEPOT = {"question": WHERE, "answer": ["Leeds"]}
NONE = {"question": WHERE, "answer": ["UNANSWERABLE"]}
TOWNS = {**DEPOT, "choices": ["Hull", "Leeds", "York"]}
PASSAGES = {**DEPOT, "context": ["It is in Leeds.", "It opened in May."]}
HELLO = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]
ASKED = {"role": "user", "content": WHERE}
CHAT = {**DEPOT, "history": HELLO}
TWO = [DEPOT, {"question": "Who?", "answer": ["Ada"]}]

FILES = {
    "deepeval.json": (
        [
            {
                "input": WHERE,
                "actual_output": "Hull",
                "expected_output": "Leeds",
                "context": PASSAGES["context"],
                "retrieval_context": None,
            }
        ],
        PASSAGES,
    ),
    "ragas.jsonl": (
        {"user_input": WHERE, "response": "Hull", "reference": "Leeds", "retrieved_contexts": PASSAGES["context"]},
        PASSAGES,
    ),
    "evals.jsonl": ({"input": [*HELLO, ASKED], "ideal": "Leeds"}, CHAT),
    "one chat.json": ({"input": [*HELLO, ASKED], "target": ["Leeds"]}, CHAT),
    "answered.jsonl": (
        {"messages": [*HELLO, ASKED, {"role": "assistant", "content": "Leeds"}], "answer": "Leeds"},
        CHAT,
    ),
    "parts.jsonl": (
        {"input": [{"type": "human", "content": [{"type": "text", "text": WHERE}]}], "ideal": "Leeds"},
        DEPOT,
    ),
    "giskard.jsonl": ({"question": WHERE, "reference_answer": "Leeds", "conversation_history": HELLO}, CHAT),
    "langsmith.jsonl": ({"inputs": {"question": WHERE}, "outputs": {"answer": "Leeds"}}, DEPOT),
    "squad.jsonl": ({"question": WHERE, "answers": {"text": ["Leeds", "Leeds"], "answer_start": [1, 1]}}, DEPOT),
    "impossible.jsonl": ({"question": WHERE, "answers": {"text": [], "answer_start": []}}, NONE),
    "flagged.jsonl": ({"question": WHERE, "answer": "Leeds", "answerable": False}, NONE),
    "trivia.jsonl": (
        {"question": WHERE, "answer": {"value": "Leeds", "aliases": ["LS1"]}},
        {**DEPOT, "answer": ["Leeds", "LS1"]},
    ),
    "arc.jsonl": (
        {"question": WHERE, "choices": {"text": TOWNS["choices"], "label": ["A", "B", "C"]}, "answerKey": "B"},
        TOWNS,
    ),
    "labels.jsonl": (
        lines(
            {"question": WHERE, "choices": {"text": TOWNS["choices"], "label": ["C", "A", "B"]}, "answerKey": "A"},
            {"question": "Sum?", "choices": {"text": ["7", "8"], "label": ["1", "2"]}, "answerKey": "1"},
        ),
        [TOWNS, {"question": "Sum?", "choices": ["7", "8"], "answer": ["7"]}],
    ),
    "split.json": ({"columns": ["question", "answer"], "data": [[WHERE, "Leeds"], ["Who?", "Ada"]]}, TWO),
    "index.json": (dict(enumerate(TWO)), TWO),
    "filled.yaml": ("- vars: {question: 'Where is the {{it}}?', it: depot, answer: Leeds}", DEPOT),
    "boolean.jsonl": ({"question": "Open?", "answer": False}, {"question": "Open?", "answer": ["no"]}),
    "worked.jsonl": ({"question": "Sum?", "answer": "9-2=7\n7\n#### 4"}, {"question": "Sum?", "answer": ["4"]}),
    "address.jsonl": (
        {"question": "Where?", "answer": "4 Mill Lane\nLeeds"},
        {"question": "Where?", "answer": ["4 Mill Lane\nLeeds"]},
    ),
    "wrapped.json": ({"name": "faq", "data": [{"question": WHERE, "answer": "Leeds"}]}, DEPOT),
    "columns.json": ({"question": [WHERE, "Who?"], "ground_truth": ["Leeds", "Ada"]}, TWO),
    "frame.json": ({"question": {"0": WHERE, "1": "Who?"}, "answer": {"0": "Leeds", "1": "Ada"}}, TWO),
    "array.csv": (
        f"question,answers\n{WHERE},\"{{'text': array(['Leeds'], dtype=object), 'at': array([16], dtype=int32)}}\"",
        DEPOT,
    ),
    "spaces.csv": (
        f"question,answer,contexts\n{WHERE},['Leeds'],\"['It is in Leeds.'\n 'It opened in May.']\"",
        PASSAGES,
    ),
    "chat.csv": (f'Prompt,Expected Answer\n"{[*HELLO, ASKED]}",Leeds', CHAT),
    "options.csv": (f"question,A,B,C,D,answer\n{WHERE},Hull,Leeds,York,,b", TOWNS),
    "boolean.csv": ("question,answer\nOpen?,TRUE", {"question": "Open?", "answer": ["yes"]}),
    "worked.csv": ('question,answer\nSum?,"3*4=12\n#### 12"', {"question": "Sum?", "answer": ["12"]}),
    "copies.csv": (f"id,question,answer\n1,{WHERE},Leeds\n2,{WHERE},Leeds\n3,Who?,Ada\n4,Who?,Ada", TWO),
    "two.csv": (
        f"question,__expected1,__expected2\n{WHERE},Leeds,not-icontains: Hull",
        {**DEPOT, "must_not_say": ["*hull*"]},
    ),
    "any.csv": (f'question,__expected\n{WHERE},"contains-any: Leeds, LS1"', {**DEPOT, "answer": ["Leeds", "LS1"]}),
    "all.csv": (
        f'question,__expected\n{WHERE},"contains-all: Leeds,LS1"',
        {"question": WHERE, "all_of": ["Leeds", "LS1"]},
    ),
    "refusal.csv": (f"question,__expected\n{WHERE},is-refusal", NONE),
    "plain.yaml": (f"- question: {WHERE}\n  answer: Leeds", DEPOT),
    "scalars.yaml": (
        "- {question: Code?, answer: [NO, 007, 1.10, 12:30]}",
        {"question": "Code?", "answer": ["NO", "007", "1.10", "12:30"]},
    ),
    "merged.yml": (
        f"- &a {{question: 'Who?', answer: Leeds}}\n- {{<<: *a, question: '{WHERE}'}}",
        [{**DEPOT, "question": "Who?"}, DEPOT],
    ),
    "promptfoo.yaml": (
        "providers: [{id: echo}]\ndefaultTest: {assert: [{type: not-contains, value: Hull}]}\n"
        f"tests:\n- vars: {{query: '{WHERE}', town: Leeds}}\n  assert: [{{type: icontains, value: '{{{{town}}}}'}}]",
        {**DEPOT, "must_not_say": ["*Hull*"]},
    ),
}


@pytest.mark.parametrize("file", FILES)
def test_a_file_goes_in_as_it_is(project, importing, file):
    content, expected = FILES[file]
    code, out = importing(content if isinstance(content, str) else json.dumps(content), file=file)
    assert code == 0, out
    assert without_ids(project) == (expected if isinstance(expected, list) else [expected])


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
INDEXED = {"question": WHERE, "choices": TOWNS["choices"], "answer": 1}
REFUSED = {
    "ragas.csv": ("question,answer,ground_truth\nWhere?,Hull,Leeds", "--map answer=ground_truth"),
    "unlabelled.csv": ("question,answer,ground_truth\nWhere?,Hull,", "could each be the answer"),
    "contexts.jsonl": (lines({**DEPOT, "retrieved_contexts": ["a"], "reference_contexts": ["b"]}), "--map context=ret"),
    "run.jsonl": (
        lines({"inputs": {"question": WHERE}, "outputs": {"answer": "Hull"}, "reference_outputs": {"town": "Leeds"}}),
        "give --map answer=reference_outputs.town or",
    ),
    "mixed.csv": ("question,choices,answer\nA?,x|y,y\nB?,x|y,B\nC?,B|A,A", "mixed.csv:4: the answer"),
    "several.jsonl": (lines({"input": WHERE, "choices": TOWNS["choices"], "target": ["A", "C"]}), "several choices"),
    "classes.csv": ("question,label\nOpen?,0\nShut?,1", "could be answers or stand for classes"),
    "file.yaml": ("- vars: {question: a, context: 'file://a.txt', answer: b}", '"context" has a template or a file'),
    "asserted.csv": ("question,answer,__expected\nWhere?,Hull,Leeds", "--ignore"),
    "index.jsonl": (lines(INDEXED), "give --answer-is index0 or --answer-is index1"),
    "numbers.jsonl": (lines({"question": "Sum?", "choices": [3, 2, 1], "answer": 3}), "--answer-is text"),
    "missing.jsonl": (lines({"question": WHERE, "town": "Leeds"}) * 300, '"answer" (it has: question, town)'),
    "missing.csv": ("ask,town\nWhere?,Leeds", 'no column "question" or "answer" (it has: ask, town)'),
    "object.csv": ("question,answer\nWhere?,\"{'town': 'Leeds'}\"", 'object.csv:2: "answer" is an object (town)'),
    "short.csv": ("question,answer,contexts\nWhere?,Leeds,['a' ... 'z']", "NumPy has shortened"),
    "interval.csv": ('question,answer\nRange?,"[0, 1]"', "--no-split"),
    "rubric.csv": ("question,__expected\nWhere?,llm-rubric: is polite", 'the assertion "llm-rubric"'),
    "listed.csv": ('question,__expected\nWhere?,"contains-any: Leeds, file://a.txt"', "a template or a file"),
    "json.csv": ("question,__expected\nWhere?,is-json", 'the assertion "is-json"'),
    "similar.csv": ("question,__expected\nWhere?,similar(0.8):Leeds", 'the assertion "similar"'),
    "transform.yaml": ("- vars: {question: Where}\n  assert: [{type: equals, value: a, transform: b}]", '"transform"'),
    "tool.jsonl": (lines({"input": [{"role": "tool", "content": "a"}, ASKED], "ideal": "b"}), 'from "tool"'),
    "forbidden.csv": ("question,answer,must_not_say,forbidden\nWhere?,Leeds,York,Hull", "would not be enforced"),
    "bomb.yaml": (BOMB, "its aliases make it"),
    "deep.yaml": ("[" * 99, "nested more than 64 deep"),
    "code.yaml": ("- question: !!python/name:os.getcwd ''\n  answer: a", "code.yaml:1: the tag"),
    "twice.yaml": ("- question: a\n  answer: b\n  answer: c", 'twice.yaml:3: "answer" is given twice'),
    "broken.yaml": ("- question: Note: this\n  answer: b", "broken.yaml:1: it is not YAML"),
    "long.yaml": ("#" * (8 << 20) + "\n", "the limit of 8 MiB"),
    "rows.json": (json.dumps({"data": [DEPOT, {"question": "Who?"}]}), 'rows.json, row 2: "answer" is blank'),
}


@pytest.mark.parametrize("file", REFUSED)
def test_what_could_be_read_in_two_ways_or_in_none_is_one_message(project, importing, file):
    content, message = REFUSED[file]
    code, out = importing(content, file=file)
    assert code == 2 and out.count(message) == 1, out
    assert not (project / "cases").exists()


@pytest.mark.parametrize(
    ("file", "content", "options", "expected"),
    [
        ("q.csv", f"question,answer,ground_truth\n{WHERE},Hull,Leeds", "--map answer=ground_truth", DEPOT),
        ("q.csv", f"question,answer,ground_truth\n{WHERE},Hull,Leeds", "--ignore answer", DEPOT),
        (
            "q.csv",
            f"Ask,Meta\n{WHERE},\"{{'gold': ['Leeds']}}\"",
            "--map question=ask --map answer=meta.gold[0]",
            DEPOT,
        ),
        ("q.jsonl", lines({"a": {"b": WHERE}, "c": [{"d": "Leeds"}]}), "--map question=a.b --map answer=c[].d", DEPOT),
        (
            "q.jsonl",
            lines({"messages": [ASKED, {"role": "ai", "content": "Leeds"}]}),
            "--map answer=messages[-1].content",
            DEPOT,
        ),
        ("q.jsonl", lines(INDEXED), "--answer-is index0", TOWNS),
        ("q.jsonl", lines({**INDEXED, "answer": 2}), "--answer-is index1", TOWNS),
        (
            "q.csv",
            f"question,label\n{WHERE},0",
            "--map choices=['Leeds','Hull']",
            {**DEPOT, "choices": ["Leeds", "Hull"]},
        ),
        ("q.csv", "question,label\nSum?,4", "--map answer=label", {"question": "Sum?", "answer": ["4"]}),
        ("q.csv", "question,answer\nSize?,|x|", "--no-split", {"question": "Size?", "answer": ["|x|"]}),
        ("q.csv", 'question,answer\nRange?,"[0, 1]"', "--no-split", {"question": "Range?", "answer": ["[0, 1]"]}),
    ],
)
def test_a_flag_decides(project, importing, file, content, options, expected):
    code, out = importing(content, *options.split(), file=file)
    assert code == 0 and without_ids(project) == [expected], out


@pytest.mark.parametrize(
    ("answers", "choices", "expected"),
    [
        ([0, 1], ["x", "y"], "xy"),
        ([2, 1], ["x", "y"], "yx"),
        (["A", "C"], ["B", "A", "O"], "BO"),
        ([True], ["no", "yes"], ["yes"]),
    ],
)
def test_the_whole_column_tells_how_it_names_a_choice(project, importing, answers, choices, expected):
    rows = [{"question": f"Which, {at}?", "choices": choices, "answer": answer} for at, answer in enumerate(answers)]
    assert importing(lines(*rows), file="q.jsonl")[0] == 0
    assert [case["answer"][0] for case in imported(project)] == list(expected)


@pytest.mark.parametrize(("file", "content"), [("q.json", "{}"), ("q.jsonl", "{}\n"), ("q.yaml", "- vars: {}\n")])
def test_a_file_of_empty_objects_is_refused(project, importing, file, content):
    code, out = importing(content, file=file)
    assert code == 2 and "has no questions" in out and not (project / "cases" / FAQ).exists()


def test_a_path_that_finds_nothing_is_no_file_of_refusals(importing):
    code, out = importing(
        lines({"question": WHERE, "gold": [{"text": "a"}]}), "--map", "answer=gold[].txt", file="q.jsonl"
    )
    assert code == 2 and "finds nothing in any row" in out


@pytest.mark.parametrize(
    ("rows", "remark"),
    [
        ("A?,a|b\nB?,c|d", 'q.csv:2: the answer was split into ["a", "b"], and likewise in 1 more row; to keep'),
        ("A?,nan", 'q.csv:2: the answer "nan" may be how a program wrote a gap'),
        ("A?,a\nA?,a", "q.csv:3: it is a copy of line 2 and was left out"),
        ("A?,a\nA?,b", "q.csv:3: the question is also on line 2"),
    ],
)
def test_it_says_what_it_did_to_a_row(importing, rows, remark):
    code, out = importing(f"question,answer\n{rows}")
    assert code == 0 and remark in out


@pytest.mark.parametrize(
    ("file", "content", "options", "said"),
    [
        ("q.csv", "question,answer,faithfulness\nA?,a,0.2", "", '"answer" may be what a model said'),
        ("q.csv", "question,answer,context\nA?,a,b|c", "", "is kept as one passage"),
        ("q.yaml", "prompts: [Be brief]\ntests: [{question: A, answer: b}]", "", 'outside the rows: "prompts"'),
        ("q.csv", "question,answer\nA?,a", "--map answer=question", 'the flags leave no column for "question"'),
        ("q.csv", "question,answer\nA?,a", "--map answer=answer[", "nor a valid JMESPath path"),
    ],
)
def test_it_says_what_may_have_been_meant_otherwise(importing, file, content, options, said):
    assert said in importing(content, *options.split(), file=file)[1]


def test_a_case_that_only_forbids_takes_any_other_reply_and_counts_in_neither_recall(project, importing):
    importing(f"question,__expected\nRefund?,not-contains: refund\n{WHERE},Leeds")
    case = imported(project)[0]
    assert [verdict(case, it) for it in ("Ask us.", "I don't know.", "A refund.", "")] == [
        *["correct"] * 2,
        *["wrong"] * 2,
    ]
    project.bot('return "Leeds"')
    project.doit()
    assert [it["of"] for it in project.report(FAQ)["evidence"].values()] == [1, 0, 2]


@pytest.mark.parametrize(("encoding", "town"), [("cp1251", "Тверь"), ("shift_jis", "大阪"), ("cp1252", "Besançon")])
def test_a_sheet_in_an_older_encoding_goes_in_only_when_that_is_named(project, importing, encoding, town):
    project.write("q.csv", f"question,answer\n{WHERE},{town}\n".encode(encoding))
    code, out = importing(None)
    assert code == 2 and "q.csv:2" in out and not (project / "cases").exists()
    assert importing(None, "--encoding", encoding)[0] == 0
    assert without_ids(project) == [{**DEPOT, "answer": [town]}]


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_what_is_no_encoding_of_text_is_refused(importing, name):
    with pytest.raises(SystemExit, match="2"):
        importing("question,answer\nA?,a", "--encoding", name)


@pytest.mark.parametrize("has_actual_output", [True, False])
def test_only_deepeval_joins_passages_with_a_bar(project, importing, has_actual_output):
    table, more = "| Town |\n| --- |\n| Leeds |", {"actual_output": None} if has_actual_output else {}
    rows = [{"input": WHERE, "expected_output": "Leeds", "context": it, **more} for it in ("One.\nTwo.|Three.", table)]
    code, out = importing(lines(*rows), file="q.jsonl")
    first = ["One.\nTwo.", "Three."] if has_actual_output else rows[0]["context"]
    assert code == 0 and [it["context"] for it in imported(project)] == [first, table]
    assert "is kept as one passage" in out


def test_a_dry_run_shows_the_first_case_as_it_is_asked_and_writes_nothing(project, importing):
    code, out = importing(lines({**TOWNS, "history": HELLO}), "--dry-run", file="q.jsonl")
    assert code == 0 and not (project / "cases").exists()
    assert f"| Assistant: Hi. | | {WHERE} | A. Hull | B. Leeds | C. York expected: B. Leeds" in out


def test_an_id_outlasts_a_new_row_and_a_corrected_answer(project, importing):
    importing(f"question,answer\n{WHERE},Hull\nWho?,Ada")
    before = imported(project)
    (project / f"cases/{FAQ}/public.jsonl").unlink()
    importing(f"question,answer\nWhy?,Rain\n{WHERE},Leeds\nWho?,Ada")
    assert [it["id"] for it in imported(project)[1:]] == [it["id"] for it in before]
    assert before[0]["id"] == "q0007ceebb37ec8"  # users' recorded replies and reviews name it


def dealt(project, importing, rows, *options):
    assert importing(lines(*rows), "--holdout", "0.2", "--dev", "10%", *options, file="q.jsonl")[0] == 0
    splits = {split: imported(project, split) for split in ("public", "holdout", "dev")}
    for split in splits:
        (project / f"cases/{FAQ}/{split}.jsonl").unlink()
    return {split: sorted(cases, key=lambda it: it["id"]) for split, cases in splits.items()}


def test_one_file_is_split_by_its_seed_whatever_the_order_of_its_rows(project, importing):
    rows = [{"question": f"Q{at}?", "answer": "a" if at % 5 else "UNANSWERABLE"} for at in range(100)]
    splits = dealt(project, importing, rows)
    assert [len(cases) for cases in splits.values()] == [70, 20, 10]
    assert [sum(it["answer"] == NONE["answer"] for it in cases) for cases in splits.values()] == [14, 4, 2]
    assert splits == dealt(project, importing, rows[::-1]) != dealt(project, importing, rows, "--seed", "1")


def test_a_cluster_stays_in_one_split(project, importing):
    rows = [{"question": f"Q{at}?", "answer": "a" if at % 7 else "UNANSWERABLE", "page": at % 20} for at in range(100)]
    splits = dealt(project, importing, rows, "--map", "cluster=page")
    assert [len({it["cluster"] for it in cases}) for cases in splits.values()] == [14, 4, 2]
    assert 'cluster = "cluster"' in (project / f"cases/{FAQ}/contract.toml").read_text()


def test_a_split_that_would_be_empty_is_refused(project, importing):
    code, out = importing("question,answer,cluster\nA?,a,x\nB?,b,x", "--holdout", "0.2")
    assert code == 2 and "would be empty" in out and not (project / "cases").exists()


def test_a_bad_row_of_a_second_file_is_named_by_that_file(project, importing):
    project.write("more.csv", "id,question,answer\n2,B?,b\n1,C?,c\n")
    code, out = importing("id,question,answer\n1,A?,a\n", "more.csv")
    assert code == 2 and 'more.csv:3: "id" is "1", as on line 2 of q.csv' in out


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["parquet", "csv", "jsonl", "json", "xlsx"])
def test_what_pandas_writes_from_parquet_gives_the_same_cases(project, importing, ending):
    require(find_spec("pandas") and find_spec("pyarrow"), "the readers extra")
    import pandas

    passages = ['It\'s "here", [1] \\ ', "Zoë\nleft. " * 20, "x"]
    rows = [
        {
            "id": 1,
            "input": [*HELLO, ASKED],
            "answers": {"text": ["Leeds", "it's LS1"], "at": [1, 2]},
            "contexts": passages,
        },
        {"id": 2, "input": [ASKED], "answers": {"text": [], "at": []}, "contexts": []},
    ]
    pandas.DataFrame(rows).to_parquet(project / "q.parquet")
    frame, path = pandas.read_parquet(project / "q.parquet"), project / f"q.{ending}"
    writers = {"csv": frame.to_csv, "json": frame.to_json, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
    writers.get(ending, lambda path: frame.to_json(path, orient="records", lines=True))(path)
    code, out = importing(None, file=path.name)
    first = {**CHAT, "id": "1", "answer": ["Leeds", "it's LS1"], "context": list(map(str.strip, passages))}
    assert code == 0 and imported(project) == [first, {**NONE, "id": "2"}], out


@pytest.mark.slow
def test_parquet_gives_short_floats_days_and_classes_as_their_writer_shows_them(project, importing):
    require(find_spec("pyarrow"), "the readers extra")
    import pyarrow.parquet

    table = pyarrow.table(
        {"question": ["A?"], "label": [1], "share": pyarrow.array([0.1], "float32"), "day": [datetime(2020, 1, 2)]}
    )
    features = {"label": {"_type": "ClassLabel", "names": ["Hull", "Leeds"]}}
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    pyarrow.parquet.write_table(table, project / "q.parquet")
    code, out = importing(None, "--map", "context=share", "--map", "group=day", file="q.parquet")
    assert code == 0, out
    assert without_ids(project) == [{"question": "A?", "answer": ["Leeds"], "context": "0.1", "group": "2020-01-02"}]


@pytest.mark.slow
def test_a_parquet_column_that_python_cannot_hold_matters_only_when_it_is_used(project, importing):
    require(find_spec("pyarrow"), "the readers extra")
    import pyarrow.parquet

    instant, moment = 1_600_000_000_123_456_789, pyarrow.timestamp("ns")
    message = pyarrow.struct({"role": pyarrow.string(), "content": pyarrow.string(), "at": moment})
    columns = {
        "messages": pyarrow.array([[{**ASKED, "at": instant}]], pyarrow.list_(message)),
        "answer": ["Leeds"],
        "group": pyarrow.array([instant], moment),
        "took": pyarrow.array([1], pyarrow.duration("ns")),
        "far": pyarrow.array([2**30], pyarrow.date32()),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), project / "q.parquet")
    code, out = importing(None, "--map", "context=far", file="q.parquet")
    assert code == 2 and 'row 1: "context"' in out
    assert importing(None, file="q.parquet")[0] == 0
    assert without_ids(project) == [{**DEPOT, "group": "2020-09-13 12:26:40.123456"}]


def test_a_strict_workbook_is_refused_by_name(project, importing):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer"])
    book.save(project / "plain.xlsx")
    with ZipFile(project / "plain.xlsx") as plain, ZipFile(project / "q.xlsx", "w") as strict:
        for name in plain.namelist():
            usual = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
            strict.writestr(name, re.sub(usual, rb"purl.oclc.org/ooxml/\1", plain.read(name)))
    code, out = importing(None, file="q.xlsx")
    assert code == 2 and "Strict Open XML" in out


@pytest.mark.slow
def test_a_workbook_from_xlsxwriter_gives_the_text_that_a_spreadsheet_shows(project, importing):
    require(find_spec("xlsxwriter"), "the readers extra")
    import xlsxwriter

    def write(*answer):
        with xlsxwriter.Workbook(project / "q.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["question", "Code?", "Sum?"])
            sheet.write_column(0, 1, ["answer", "_x0041_ x005F_"])
            sheet.write(2, 1, *answer)
        return importing(None, file="q.xlsx")

    assert 'q.xlsx:3: "answer" is a formula with no saved result' in write("=1+1")[1]
    write("=1+1", None, 2)
    assert [case["answer"] for case in imported(project)] == [["_x0041_ x005F_"], ["2"]]
