"""results/report.html: one file that needs no network, and that can run no script but its own."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from lanes.reports import outcomes
from lanes.reports.report import Row, rate
from lanes.system.text import clip, clip_turn, count, safe
from lanes.types.verdict import UNSURE
from lanes.views import assets, lead
from lanes.views.conversation import last_exchanges, verdict_reasons
from lanes.views.marking import around, claim_parts
from lanes.views.packing import embedded, telling_spans
from lanes.views.page import bills, header, layout, past
from lanes.views.survey import Survey, is_floor

_HERE = Path(__file__).parent
_CASES = "<!--cases-->"


def _cases_link(name: str, **filters: str) -> str:
    runtime, lane, version, split = name.split("/")
    return "#" + urlencode({"runtime": runtime, "lane": f"{lane}/{version}", "split": split, **filters})


def _prose(message: str) -> Markup:
    """A message of ours, whose backticks mark code."""
    parts = re.split(r"`([^`]*)`", safe(message))
    return Markup().join(Markup("<code>{}</code>").format(it) if at % 2 else it for at, it in enumerate(parts))


def _path(name: str) -> Markup:
    """A long one breaks at its slashes and underscores."""
    return Markup("<wbr>").join(re.split("(?<=[/_])", safe(name)))


def _gist(reply: str, row: Row, conversation: int) -> str:
    return " ".join(around(reply, telling_spans(reply, row, row.faults_of(conversation)), 160).split())


def _cases(survey: Survey) -> Iterator[bytes]:
    """In the order that the list shows them: the gated reports, then the other public ones, then the rest."""
    yield b"["
    ordered = sorted(survey.views, key=lambda view: (view.name not in survey.gated, view.split != "public"))
    for index, view in enumerate(ordered):
        excerpt = survey.excerpts[view.name]
        about = {name: getattr(view, name) for name in ("runtime", "lane", "split", "state")}
        about |= {"isGated": header.is_counted(survey, view), "isSettled": view.report.is_settled}
        if excerpt.cases[UNSURE] or view.report.unsure_claims:
            about["ifUnsure"] = lead.of_unsure(survey, view)
        yield b"%b[%b,[\n" % (b"," if index else b"", embedded(about))
        yield b",\n".join(excerpt.packed())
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
    environment.filters.update(prose=_prose, path=_path, gist=_gist, claim_parts=claim_parts)
    environment.tests["floor"] = is_floor
    html = environment.get_template("report.html.jinja").render(
        survey=survey,
        layout=layout,
        past=past,
        header=header,
        lead=lead,
        outcomes=outcomes,
        bills=bills.table(survey.bills),
        sections=layout.sections(survey),
        zip=zip,
        views={view.name: view for view in survey.views},
        cases_link=_cases_link,
        exchanges=last_exchanges,
        verdict_reasons=verdict_reasons,
        style=assets.joined("page/theme.css", "page/report.css", "page/cases.css", "page/past.css"),
        script=assets.joined("page/text.js", "page/case.js", "page/list.js", "page/address.js"),
    )
    before, after = html.split(_CASES)
    yield before.encode()
    yield from _cases(survey)
    yield after.encode()
