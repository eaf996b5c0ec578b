"""The `lanes` command, which sets up, authors and inspects. `doit` builds.

Each subcommand is a module with `configure(parser)` and `run(arguments) -> int`, imported only when it is chosen.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

import lanes

COMMANDS = {
    "init": ("init", "start a project: dodo.py, configuration and the built-in cases"),
    "try": ("try_cases", "put a few cases to a runtime, and show each conversation"),
    "shrink": ("shrink", "cut a failing case down to what makes it fail"),
    "generate": ("generate", "make a lane from your documents, facts or lexicon packs"),
    "diff": ("diff", "compare two runtimes, results folders or git revisions"),
    "history": ("history", "print each metric by commit, or the commit at which a case flipped"),
    "table": ("table", "print runtimes against metrics as CSV, Markdown or LaTeX"),
    "import": ("import_questions", "make a lane from a sheet of questions and answers"),
    "export": ("export", "write a lane's conversations to a file, to be answered elsewhere"),
    "review": ("review", "settle a gate with your own verdicts, and check the graders"),
    "seal": ("seal", "encrypt a lane's holdout"),
    "cache": ("cache", "show, check and trim the cache"),
}

_EPILOG = """\
`lanes COMMAND --help` says more. Building is doit's part:
  doit          build every report, print the scoreboard, gate
  doit list     show the other tasks"""


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="lanes",
        description="Measures whether a language runtime composes what it was taught, and refuses\n"
        "what it has no grounds for.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"lanes {lanes.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in argv[:1]:
            chosen = import_module(f"lanes.cli.commands.{module}")
            chosen.configure(command)
            command.set_defaults(run=chosen.run)
    if argv and not argv[0].startswith("-") and argv[0] not in COMMANDS:
        from lanes.errors import suggest

        parser.error(f"there is no command {argv[0]!r}; {suggest(argv[0], COMMANDS)}")
    arguments = parser.parse_args(argv or ["--help"])

    from lanes.cli.terminal import Terminal
    from lanes.errors import LanesError
    from lanes.system import events, shutdown

    shutdown.handle_signals()
    with events.heard_by(terminal := Terminal()):
        try:
            return int(arguments.run(arguments))
        except LanesError as error:
            terminal.error(str(error))
            return 2
