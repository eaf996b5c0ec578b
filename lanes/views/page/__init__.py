"""results/report.html: one file that needs no network, and that can run no script but its own."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from lanes.system.text import clip, clip_turn, count, safe
from lanes.views.excerpt import embedded
from lanes.views.metrics import rate
from lanes.views.page import layout
from lanes.views.page.curves import curves
from lanes.views.reports import last_exchanges
from lanes.views.survey import Survey, is_floor

_HERE = Path(__file__).parent
_CASES = "<!--cases-->"


def _source(name: str) -> tuple[Markup, str]:
    """An asset, and the hash by which the page's policy allows it."""
    text = (_HERE / name).read_text(encoding="utf-8")
    return Markup(text), f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _cases_link(name: str, **filters: str) -> str:
    runtime, lane, version, split = name.split("/")
    return "#" + urlencode({"runtime": runtime, "lane": f"{lane}/{version}", "split": split, **filters})


def _cases(survey: Survey) -> Iterator[bytes]:
    """In the order that the list shows them: the gated reports, then the other public ones, then the rest."""
    yield b"["
    ordered = sorted(survey.reports, key=lambda report: (report.name not in survey.gated, report.split != "public"))
    for index, report in enumerate(ordered):
        excerpt = survey.excerpts[report.name]
        about = embedded({"runtime": report.runtime, "lane": report.lane, "split": report.split, "state": report.state})
        yield b"%b[%b,[\n" % (b"," * bool(index), about)
        yield b",\n".join([*excerpt.failing, *excerpt.passing])
        yield b"]]"
    yield b"]"


def render(survey: Survey) -> Iterator[bytes]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: safe(value) if type(value) is str else value,
    )
    environment.filters.update(
        rate=rate, clip=clip, clip_turn=clip_turn, count=count, thousands="{:,}".format, percent="{:.2%}".format
    )
    environment.tests["floor"] = is_floor
    html = environment.get_template("report.html.jinja").render(
        survey=survey,
        layout=layout,
        curves=curves,
        cases_link=_cases_link,
        exchanges=last_exchanges,
        style=_source("report.css"),
        script=_source("report.js"),
    )
    before, after = html.split(_CASES)
    yield before.encode()
    yield from _cases(survey)
    yield after.encode()
