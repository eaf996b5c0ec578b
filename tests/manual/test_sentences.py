"""What the manual names outside its blocks is there: each link, command and flag. And it names all that there is."""

import argparse
import re
import shlex
from importlib import import_module

import pytest
from driver import REPOSITORY
from manual.pages import PAGES, prose_of, spans_of, text_of

import lanes
from lanes.cli.commands import COMMANDS
from lanes.cli.goals import GOALS
from lanes.project import config, contract
from lanes.project.selection import VARIABLES
from lanes.runtimes.kinds import KINDS, kind_of
from lanes.scoring import catalog

SPANS = sorted({span for page in PAGES for span in spans_of(page)})
MENTIONED = [span for span in SPANS if re.match(r"(doit|lanes)( [^=]|$)", span)]
OF_DOIT = ("list", "clean", "info")
OF_UV = "--universal"


def parser_of(command):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    import_module(f"lanes.cli.commands.{COMMANDS[command][0]}").configure(parser)
    return parser


def is_whole(command):
    """It is more than the name of a command, and has no placeholder in capitals."""
    words = command.split()
    return not re.search(r"\b[A-Z]{2,}\b", command) and (words[0] == "doit" or len(words) > 2)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = (REPOSITORY / page).parent / file if file else REPOSITORY / page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_it_names_every_task_command_setting_and_public_name():
    text = "".join(map(text_of, PAGES))
    settings = [*config._PROJECT, *config._RUNTIME, *contract._SHAPES, *contract._OF_SOME]
    settings += [name for kind in KINDS for name in (kind, *kind_of(kind).shapes)]
    metrics = [metric.name for lane in {*catalog.BUILT_IN, *catalog.JUDGED} for metric in catalog.model(lane).metrics]
    names = [*GOALS, *COMMANDS, *VARIABLES, *settings, *metrics, *lanes.__all__]
    assert [name for name in names if not re.search(rf'([`"\[]|doit |lanes[ .]|\n){name}\b', text)] == []


@pytest.mark.parametrize("command", MENTIONED)
def test_a_command_in_a_sentence_is_one_that_the_parser_takes(command):
    program, *words = shlex.split(command)
    if program == "doit":
        for word in words:
            name, is_variable, _ = word.partition("=")
            assert name in (VARIABLES if is_variable else (*GOALS, *OF_DOIT))
    elif words not in ([], ["--help"]):
        parser = parser_of(words[0])
        if words[1:] and "--help" not in words:
            parser.parse_args(words[1:])


def test_a_flag_or_a_variable_in_a_sentence_is_a_real_one():
    flags = {flag for command in COMMANDS for flag in re.findall(r"--[\w-]+", parser_of(command).format_help())}
    assert {span.split()[0] for span in SPANS if span.startswith("--")} - {OF_UV} <= flags
    assert {found[1] for span in SPANS if (found := re.match(r"([a-z]+)=", span))} <= set(VARIABLES)


@pytest.mark.slow
def test_each_whole_command_in_a_sentence_succeeds_in_the_tutorials_folder(after_the_tutorial):
    """Those of the measurements take minutes, and are of this repository's own lanes."""
    spans = {span for page in PAGES if page != "docs/measurements.md" for span in spans_of(page)}
    for number, command in enumerate(it for it in MENTIONED if it in spans and is_whole(it)):
        program, *words = shlex.split(command)
        has_no_lane = command == "doit stress"  # its page adds one
        getattr(after_the_tutorial(str(number)), program)(*words, code=2 if has_no_lane else 0)


def test_the_manual_stays_short():
    assert sum(len(text_of(page).split()) for page in PAGES) <= 14_000
