"""Which files of a folder are its documents, and what an edition holds of each."""

import io
import os

import docx
import fpdf
import pytest

from lanes import limits
from lanes.documents.folder import Documents
from lanes.errors import LanesError
from lanes.project.layout import Layout


def documents(project, name="docs"):
    return Documents(Layout(project.root, project / "cases", project / "results", project / "cache"), name)


def write(project, *names):
    for name in names:
        project.write(name, "It is 42 days.")


def files(folder):
    return {str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


@pytest.mark.parametrize("is_tracked", [True, False])
def test_hidden_and_ignored_files_are_left_out(project, is_tracked):
    kept = ["a.md", "new/b.md", "休暇\u3000規程.md"]
    left_out = [".env", ".drafts/a.md", "~$a.docx", "a.log", "new/é.log", "build/a.md", "only/a.log"]
    write(project, *(f"docs/{name}" for name in kept + left_out))
    project.write(".gitignore", "*.log\nbuild/\n")
    project.run("git", "init", "-q")
    if is_tracked:
        project.run("git", "add", "docs/a.md")
    assert documents(project).names == kept


@pytest.mark.parametrize("rule", ["site/", "docs/", "*"])
def test_a_folder_that_is_ignored_whole_is_read(project, rule):
    write(project, "site/docs/a.md", "site/docs/more/b.md")
    project.write(".gitignore", rule)
    project.run("git", "init", "-q")
    assert documents(project, "site/docs").names == ["a.md", "more/b.md"]


def test_only_links_to_its_own_files_are_followed(project):
    write(project, "docs/a.md", "private/b.md", "docs/bad\nname.md")
    links = {
        "same.md": "a.md",
        "out.md": "../private/b.md",
        "out": "../private",
        "loop": "loop",
        "up": ".",
        "gone": "x",
    }
    for name, target in links.items():
        (project / "docs" / name).symlink_to(target)
    os.mkfifo(project / "docs/pipe.md")
    (project / "linked").symlink_to("docs")
    for found in (documents(project), documents(project, "linked")):
        assert found.names == ["a.md", "same.md"]
        assert set(found.left_out) == {"out.md", "out", "loop", "up", "gone", "bad\\nname.md"}


def test_a_huge_file_is_named_and_not_read(project):
    write(project, "docs/a.md", "docs/huge.md")
    os.truncate(project / "docs/huge.md", limits.PAGE_BYTES + 1)
    assert documents(project).left_out == {"huge.md": "is larger than 32 MiB"}


@pytest.mark.parametrize(("limit", "most"), [("PAGES", 1), ("FOLDER_BYTES", 20)])
def test_a_huge_folder_is_refused(project, monkeypatch, limit, most):
    write(project, "docs/a.md", "docs/b.md")
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(LanesError, match="a part of it"):
        documents(project)


@pytest.mark.parametrize(("name", "why"), [(".", "folder of their own"), ("nowhere", "no such folder")])
def test_a_folder_that_cannot_serve_is_refused(project, name, why):
    with pytest.raises(LanesError, match=why):
        documents(project, name)


def test_a_file_that_changes_during_a_run_is_noticed(project):
    write(project, "docs/a.md")
    found = documents(project)
    found.read("a.md")
    project.write("docs/a.md", "It is 9 days.")
    with pytest.raises(LanesError, match="changed during the run"):
        found.read("a.md")


FACTS = {
    "md": ["The parking permit costs $340.", "A lost badge is replaced within 17 days."],
    "txt": ["The gym allowance is $615.", "Laptops are renewed after 38 months."],
    "html": ["The moving grant is $4,750.", "Visitors must register 26 hours ahead."],
    "rst": ["The book budget is $185.", "Backups are kept for 11 weeks."],
    "docx": ["The referral bonus is $2,900.", "Probation lasts 130 days."],
    "pdf": ["The hotel cap is $265.", "Lunch breaks last 55 minutes."],
}


@pytest.mark.parametrize("like", ["fabrication", "compositionality"])
def test_editions_of_a_mixed_folder(project, like):
    for ending in ("md", "txt", "rst"):
        project.write(f"docs/a.{ending}", "\r\n\r\n".join(FACTS[ending]).encode())
    project.write("docs/a.html", "".join(f"<p>{it}</p>" for it in FACTS["html"]))
    word, printed = docx.Document(), fpdf.FPDF()
    printed.add_page()
    project.write("docs/scan.pdf", bytes(fpdf.FPDF().output()))
    printed.set_font("Helvetica")
    for at in range(2):
        word.add_paragraph(FACTS["docx"][at])
        printed.text(10, 20 + 10 * at, FACTS["pdf"][at])
    word.save(project / "docs/a.docx")
    project.write("docs/a.pdf", bytes(printed.output()))
    copied = {"plain.md": b"\xef\xbb\xbfBe kind. \r\n", "img/logo.png": b"\x89PNG\0\xff"}
    for name, data in {**copied, "broken.docx": b"PK"}.items():
        project.write(f"docs/{name}", data)
    before = files(project / "docs")

    run = project.lanes("generate", "mixed", "--documents", "docs", "--like", like)
    assert run.names("scan.pdf", "no text") and run.names("broken.docx", "damaged")
    project.lanes("export", "mixed", "out.jsonl")

    first, second = map(files, (project / "out-documents").iterdir())
    assert files(project / "docs") == before
    assert first != second
    for edition in (first, second):
        assert copied.items() <= edition.items()
        assert "a.pdf.txt" in edition and not {"a.pdf", "scan.pdf", "broken.docx"} & set(edition)
        assert all(docx.Document(io.BytesIO(edition[it])).paragraphs for it in edition if it.endswith(".docx"))
