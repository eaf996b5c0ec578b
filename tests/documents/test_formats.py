"""Each format is read as its reader sees it, and an edit changes nothing but its own span."""

import codecs
import io
import re
import zipfile

import docutils.core
import docx
import fpdf
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from lanes import limits
from lanes.documents.formats.blocks import HIDDEN, Splice, Unreadable
from lanes.documents.formats.files import format_of
from lanes.documents.pages import Page, difference

# In these pages 42 may be edited wherever it stands, and 77 nowhere.
MARKDOWN = """\
---
title: Leave
days: 77
---
# The 77 rules

77. Wait 42 days, as step 77 and section 77.77 say.

**77.** Pay **$42**, \\$42 or 42&nbsp;euros.[^77]

77.77 Notice is ~~77 days~~ 42 days<sup>77</sup>.

> [!NOTE]
> You can carry over up to
> 42 hours, `77 days`, ``a ` 77``, [77 days](http://x.org/77), [77][r] and https://x.org/77_77.

[r]: http://x.org/77

- [ ] ![77](77.png) takes 42 days {#id-77} {{ site.77 }} <a href="77">77</a> $$77$$ <!-- 77 -->

  ```sh
  sleep 77
  ```

| Kind | 77 |
| --- | --- |
| a \\| b | 42 days |

:::tip 77
It is 42 days.
:::

<details><summary>More</summary>
It is 42 days, `77 days` or [77 days](77.md).
</details>

{% highlight sh %}

sleep 77

{% endhighlight %}

    sleep 77
"""
TEXT = """\
LEAVE

77. Annual leave
You get 42 days. See https://x.org/77 or write to a77@x.org.

77.77. The share that the company pays of each of these costs rises to
42. It then stays.

(77) Pay $42.

Kind      Limit
Sick      42 days

$ sleep 77

```
sleep 77
```
"""
HTML = """\
<!doctype html><html><head><title>77</title><meta name=description content="77 days"><style>a{top:77px}</style>
<script>if (a<77) write("<p>77 days</p>")</script></head><body><nav>77</nav><h1>77</h1>
<p><a name=top>Pay &pound;42 &amp; 42&nbsp;cents to AT&T &#; <s>77</s> 42<sup>77</sup> <img alt="a > 77">
<p>It is <b>42</b> days, <a href=/77/>77</a>, <code>77</code> or https://x.org/77. <!-- 77 --> <![x[ 77 ]]>
<ol start=77><li>Wait 42 days<li>Pay $42</ol><pre>77</pre>
<table><thead><tr><td>Kind<td>77</thead><tr><th>Sick<td><p>42 days</table>
"""
REST = """\
========
Rules 77
========

:Limit: 77 days

It is **42 days**, ``77``, `77 <http://x.org/77>`_ or rule77_ [77]_. Run::

    sleep 77

.. _rule77: http://x.org/77
.. [77] It was 77.

77. Run this::

      sleep 77

    Then wait 42 days.

>>> 77
77

.. note:: It is 42 days.
   :class: c77

   It stays 42 days.

.. code:: text

   77

.. list-table::
   :widths: 77 77
   :header-rows: 1

   * - Kind
     - Limit
   * - Sick
     - 42 days

+-------+-----------+------+
| Kind  | Limit     | Note |
+=======+===========+======+
| Long  | 42 days   | a    |
| leave | or more   |      |
+-------+-----------+------+

=====    =========    =======
Kind     Limit        Most
=====    =========    =======
Sick     42 days      42 days

Other    42 days      none
=====    =========    =======
"""
PAGES = {"a.md": MARKDOWN, "a.txt": TEXT, "a.html": HTML, "a.rst": REST}


def seen(page):
    return [it.text for it in page.sentences if it.kind != HIDDEN]


def with_every_number(page, new):
    """The file once each number that can be edited is."""
    edits = {text: [Splice(*it.span(), new) for it in re.finditer(r"\d+", text)] for text in seen(page)}
    return page.edited({text: [it for it in some if page.can_edit(text, it)] for text, some in edits.items()})


def rewritten(page, before, after):
    """None if the page does not allow it."""
    edit = difference(before, after)
    return page.edited({before: [edit]}) if page.can_edit(before, edit) else None


def parsed(rest):
    """Raises at any warning."""
    return docutils.core.publish_doctree(rest.decode(), settings_overrides={"halt_level": 2})


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\n"),
        (b"", "utf-8", "\r"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
)
def test_only_the_values_of_prose_change(name, mark, encoding, newline):
    def saved(text):
        return mark + text.replace("\n", newline).encode(encoding)

    page = Page(name, saved(PAGES[name]))
    assert with_every_number(page, "58") == saved(PAGES[name].replace("42", "58"))
    assert seen(page) == seen(Page(name, PAGES[name].encode()))


@pytest.mark.parametrize(
    ("name", "source", "sentences"),
    [
        ("a.md", "You get up to\n**5** days.\nCost: $3\nLimit: 4", ["You get up to 5 days.", "Cost: $3", "Limit: 4"]),
        ("a.md", "A | B | C\n-|-|-\n|| x \\| y | 5 |", ["A | B | C", "| x ¦ y | 5"]),
        ("a.txt", "Kind\tDays\nSick\t5\n\nIt is 3.  It was 4.", ["Kind | Days", "Sick | 5", "It is 3.", "It was 4."]),
        ("a.txt", "1. Pay up to\n30. Then go to\n2. Wait.", ["Pay up to 30.", "Then go to", "Wait."]),
        ("a.html", "<aside>It is 5</aside><address>7 Elm St</address>", ["It is 5", "7 Elm St"]),
        ("a.html", "<tr><td rowspan=2>A<td colspan=2>B<td>5<tr><td>C<td>6", ["A | B | | 5", "| C | 6"]),
        ("a.html", "<table><tr><td><h2>A</h2><p>It is 5. It was 6.</table>", ["A", "It is 5.", "It was 6."]),
        ("a.rst", "+---+---+\n| a | 5 |\n| b | c |\n+---+---+", ["a b | 5 c"]),
    ],
)
def test_sentences_and_rows_are_those_that_a_reader_sees(name, source, sentences):
    assert seen(Page(name, source.encode())) == sentences


def test_a_sentence_knows_its_headings_and_what_leads_it():
    source = b"# Leave\n## Old\n## Sick\nYou get:\n\n- when new:\n  - 5 days\n- 9 days\n\nA | B\n-|-\nc | 7\n"
    found = {it.text: (it.headings, it.lead) for it in Page("a.md", source).sentences}
    above = ("Leave", "Sick")
    assert [found[it] for it in ("5 days", "9 days", "c | 7")] == [
        (above, it) for it in ("when new:", "You get:", "A | B")
    ]


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.md", b"```\n77 days\n```"), ("a.html", b'<img alt="77 days">'), ("a.csv", "a,77 days".encode("utf-16"))],
)
def test_what_cannot_be_edited_is_still_read(name, data):
    assert any("77 days" in it.text for it in Page(name, data).sentences if it.kind == HIDDEN)


@pytest.mark.parametrize(
    ("name", "source", "before", "after", "result"),
    [
        ("a.md", "Pay **$5** now.", "Pay $5 now.", "Pay a fee now.", "Pay **a fee** now."),
        ("a.md", "Pay **$5** now.", "Pay $5 now.", "Pay now.", None),
        ("a.md", "Pay $5 here.\n\nPay $5 [here](a).", "Pay $5 here.", "", None),
        ("a.rst", "It is $5. You can\nwait.", "It is $5.", "", "You can\nwait."),
        ("a.rst", ".. note:: It is $5.", "It is $5.", "", None),
        ("a.html", "<p>Pay <b>1</b>5 now.", "Pay 15 now.", "Pay … now.", "<p>Pay <b>&#8230;</b> now."),
    ],
)
def test_an_edit_leaves_the_markup_sound_or_is_refused(name, source, before, after, result):
    assert rewritten(Page(name, source.encode()), before, after) == (result and result.encode())


@pytest.mark.parametrize("new", ["5", "5800"])
def test_a_drawn_table_keeps_its_columns(new):
    edition = with_every_number(Page("a.rst", REST.encode()), new)
    assert parsed(edition).astext() == parsed(REST.encode()).astext().replace("42", new)


def test_a_drawn_cell_takes_no_more_than_fits():
    source = b"=========    ====\n5 days       a\n6 or 7       b\n8 days\n=========    ====\n"
    edition = with_every_number(Page("a.rst", source), "10000")
    assert edition == source
    assert with_every_number(Page("a.rst", source), "1000") == source.replace(b"5 days   ", b"1000 days")


def test_a_page_in_another_charset_is_told_how_to_be_saved():
    with pytest.raises(Unreadable, match=r"line 2.*save it as UTF-8"):
        Page("a.html", '<meta charset="windows-1252">\n<p>It is £5.'.encode("cp1252"))


PIECES = [
    *"\n\n\r\t |*_`[]()<>&#-+=:\\{}%.",
    "5 days",
    "\n\n",
    "  ",
    "===  ===\n",
    "+---+\n",
    ".. ",
    "::",
    "1. ",
    "<td>",
]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*PIECES, "<tr>", "---\n", ".. list-table::\n", "* - "]), max_size=30).map("".join))
def test_any_text_is_read_and_only_its_numbers_change(source):
    for name in PAGES:
        assert with_every_number(Page(name, source.encode()), "9").translate(None, b"159") == (
            source.encode().translate(None, b"159")
        )


def test_an_endless_sentence_is_read_in_pieces_and_never_edited():
    source = ("We pay " + "42 euros, " * 500).encode()
    page = Page("a.md", source)
    assert sum(it.text.count("42 euros") for it in page.sentences) == 500
    assert max(len(it.text) for it in page.sentences) < 400
    assert with_every_number(page, "58") == source


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("piece", ["[", "[a](", "<a ", "<!--", "{% raw %}", "`a``", "{{ a }}", " ", "a@", "*5* days. "])
def test_one_huge_line_is_read(name, piece):
    """At this size, quadratic time would never end."""
    page = Page(name, f"It is 42 days.\n\nx {piece * (300_000 // len(piece))}x".encode())
    assert with_every_number(page, "58").startswith(b"It is 58 days.")


def saved(document):
    document.save(packed := io.BytesIO())
    return packed.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def word():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Kept for 77 years"
    document.add_heading("Rules 77", 1)
    split = document.add_paragraph("R&D gets 4")
    split.add_run("2 days").bold = True
    split.add_run("77").font.superscript = True
    split.add_run(".")
    other = document.add_paragraph("Wait ", "List Number")
    other.add_run("77 ").font.strike = True
    other.add_run("42 days, see https://x.org/77 or ")
    other.add_run("sleep 77 ").font.name = "Consolas"
    other._p.append(parse_xml(f'<w:hyperlink {nsdecls("w")} w:anchor="a"><w:r><w:t>77</w:t></w:r></w:hyperlink>'))
    table = document.add_table(3, 3)
    for at, text in enumerate(["Kind", "Grade", "Limit", "Sick", "A", "42 hours", "Other", "", "42 weeks"]):
        table.cell(*divmod(at, 3)).text = text
    table.cell(2, 0).merge(table.cell(2, 1))
    return saved(document)


def test_word_is_read_across_runs_and_cells(word):
    page = Page("a.docx", word)
    assert seen(page) == [
        "Rules 77",
        "R&D gets 42 days.",
        "Wait 42 days, see https://x.org/77 or sleep 77 77",
        "Kind | Grade | Limit",
        "Sick | A | 42 hours",
        "Other | | 42 weeks",
    ]
    assert "Kept for 77 years" in [it.text for it in page.sentences]


def test_a_word_edition_changes_only_its_values(word):
    edition, expected = with_every_number(Page("a.docx", word), "58"), parts(word)
    body = expected["word/document.xml"].replace(b"gets 4<", b"gets 58<").replace(b">42 ", b">58 ")
    expected["word/document.xml"] = body.replace(b"<w:t>2 days", b'<w:t xml:space="preserve"> days')
    assert parts(edition) == expected
    assert docx.Document(io.BytesIO(edition)).paragraphs[1].text == "R&D gets 58 days77."


@pytest.mark.parametrize("name", [*PAGES, "a.docx"])
def test_an_added_page_is_read_back(name):
    lines = ["Schedule KD is £5 & more.", "Schedule F is 9 days."]
    data = format_of(name).new_page("Schedules", lines)
    assert seen(Page(name, data))[-3:] == ["Schedules", *lines]
    if name == "a.docx":
        assert [it.text for it in docx.Document(io.BytesIO(data)).paragraphs] == ["Schedules", *lines]


def pdf(*lines):
    document = fpdf.FPDF()
    document.add_page()
    document.set_font("Helvetica", size=12)
    document.rect(5, 5, 2, 2)
    for line in lines:
        document.multi_cell(140, 8, line, new_x="LMARGIN", align="L")
    return bytes(document.output())


def locked(data, password):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    writer.encrypt(password, "owner")
    writer.write(packed := io.BytesIO())
    return packed.getvalue()


def test_a_pdf_becomes_text():
    long = "Staff who have been with the company for a full year can carry over 42 hours of unused leave."
    data = pdf("Leave policy", "77. Carrying over", long, "77. Notice", "Notice is 42 days.")
    page = Page("a.pdf", data)
    assert seen(page) == ["Leave policy", "77. Carrying over", long, "77. Notice", "Notice is 42 days."]
    assert with_every_number(page, "58") == page.edited({}).replace(b"42", b"58")
    assert seen(Page("a.pdf.txt", page.edited({}))) == seen(page) == seen(Page("a.pdf", locked(data, "")))


def test_a_file_that_cannot_be_read_says_why(word, monkeypatch):
    text, inside_a_picture = pdf("It is 42 days."), word.index(b"docProps/thumbnail.jpeg") + 200
    for name, data, why in [
        ("a.pdf", pdf(), "scan"),
        ("a.pdf", locked(text, "secret"), "encrypted"),
        ("a.pdf", text[:300], "damaged"),
        ("a.pdf", b"", "damaged"),
        ("a.docx", word[:3000], "damaged"),
        ("a.docx", word[:inside_a_picture] + b"xx" + word[inside_a_picture + 2 :], "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(500), "encrypted"),
        ("a.DOC", b"", "save it as"),
    ]:
        with pytest.raises(Unreadable, match=why):
            Page(name, data)
    monkeypatch.setattr(limits, "PAGE_BYTES", len(word))
    with pytest.raises(Unreadable, match="unpacks"):
        Page("a.docx", word)
