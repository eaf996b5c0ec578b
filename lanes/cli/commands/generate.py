"""`lanes generate`: makes a lane from a user's documents, facts or lexicon packs."""

import argparse
import gc
from collections import Counter
from dataclasses import replace
from pathlib import Path

from lanes.cli.commands.import_questions import READING, add_reading_flags
from lanes.cli.terminal import say, warn
from lanes.english.relations import IS
from lanes.errors import LanesError, suggest
from lanes.generate.dice import Dice
from lanes.generate.knowledge.cases import LEAST_SIZE, USUAL_SIZE, CaseKind, dealt
from lanes.generate.knowledge.facts import Declared, Facts, rows_of
from lanes.generate.knowledge.from_facts import FromFacts
from lanes.generate.knowledge.from_packs import FromPacks, read_packs
from lanes.project import config, new_lane
from lanes.system.disk import shown
from lanes.system.text import clip, count, wrap
from lanes.types.lane import Case

FABRICATION, COMPOSITIONALITY = "fabrication_control", "compositionality"
_MOST_SIZE = 100_000
_LEAST_OF_DOCUMENTS = 4
_MOST_LISTED = 12
_GOES_WITH = {
    ("no_premises", "transitive", "symmetric", "wording"): ("facts", "packs"),
    ("like", "size"): ("documents", "facts", "packs"),
    ("questions",): ("documents",),
    ("writer",): ("documents", "renew"),
    READING: ("questions",),
}
_EPILOG = """\
facts:
  The header is optional, and may say head, predicate and tail. In a name, _
  becomes a space and an IRI becomes its last part. Names that read alike, have
  over 80 characters or look like a reply ("yes") are never shown. The facts
  are all that is known, so "No" is a refusal, except of an invented name.

packs:
  A pack is a folder with a lexicon.jsonl, whose rows have lemma, pos and
  semantic_domains. Give every pack that the runtime mounts. Links are read
  from alignment*.jsonl and *chains*.jsonl in the packs, beside them or up to
  three folders above. Their rows have subject, relation and object; or
  source_id and target_id; or a chain of names and relations."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EPILOG, argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("name", metavar="NAME", help="the lane to write, under NAME/v1/ among the cases")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--documents", type=Path, metavar="DIR", help="Markdown, text, HTML, reST, Word or PDF files")
    source.add_argument("--renew", action="store_true", help="mend the lane's cases after its documents have changed")
    source.add_argument("--facts", type=Path, metavar="FILE", help="subject, relation, object rows (TSV, CSV, JSONL)")
    source.add_argument("--packs", type=Path, nargs="+", action="extend", metavar="DIR", help="lexicon packs")
    add("--like", metavar="LANE", help=f"{FABRICATION} (default) or {COMPOSITIONALITY}")
    add("--seed", default="0", help="any text; another gives other cases (default: 0)")
    add("--size", type=int, metavar="N", help="public cases (default: as many as there are, up to a few hundred)")
    add = parser.add_argument_group("with --documents").add_argument
    add("--questions", type=Path, nargs="+", action="extend", metavar="FILE", help="ask only these, as they are worded")
    add("--writer", metavar="RUNTIME", help="a configured runtime that words the questions")
    add_reading_flags(parser.add_argument_group("with --questions").add_argument)
    add = parser.add_argument_group("with --facts or --packs").add_argument
    add("--no-premises", action="store_true", help="state no facts: the runtime already holds them")
    add("--transitive", action="append", default=[], metavar="REL", help="A REL B and B REL C give A REL C")
    add("--symmetric", action="append", default=[], metavar="REL", help="A REL B gives B REL A")
    add("--wording", action="append", default=[], metavar="REL=WORDS", help="what stands between subject and object")


def _check_flags(arguments: argparse.Namespace) -> None:
    given = {name for name, value in vars(arguments).items() if value}
    for flags, needed in _GOES_WITH.items():
        for flag in sorted(given.intersection(flags)) if given.isdisjoint(needed) else ():
            raise LanesError(f"--{flag.replace('_', '-')} goes only with --{' or --'.join(needed)}; leave it out")
    if arguments.questions and arguments.writer:
        raise LanesError("--questions are asked as they are worded, so --writer would do nothing; leave one out")
    least = _LEAST_OF_DOCUMENTS if arguments.documents else LEAST_SIZE
    if arguments.size is not None and not least <= arguments.size <= _MOST_SIZE:
        raise LanesError(f"--size is {arguments.size}; make it {least} to {_MOST_SIZE:,}")


def run(arguments: argparse.Namespace) -> int:
    from lanes.cli.commands import generate_from_documents as from_documents

    like = {None: FABRICATION, "fabrication": FABRICATION}.get(arguments.like) or arguments.like.removesuffix("/v2")
    if like not in (FABRICATION, COMPOSITIONALITY):
        raise LanesError(f'--like is "{clip(like)}"; {suggest(like, (FABRICATION, COMPOSITIONALITY))}')
    _check_flags(arguments)
    if arguments.renew:
        return from_documents.renew(arguments)
    folder = new_lane.vacant(config.layout_near().cases, arguments.name)
    if arguments.documents:
        return from_documents.generate(arguments, folder, composes=like == COMPOSITIONALITY)
    declared = Declared(arguments.transitive, arguments.symmetric, _wordings(arguments.wording))
    dice = Dice(ascii(arguments.seed))
    gc.disable()  # a million facts make no garbage, and looking for it would double the time
    kinds = _kinds(arguments, like, declared, dice)
    gc.enable()
    splits = dealt(shown(arguments.facts) if arguments.facts else "--packs", kinds, arguments.size, dice)
    new_lane.write(folder, f"{like}/v2", {split: new_lane.lines(cases) for split, cases in splits.items()})
    say(f"Wrote {shown(folder)}: {', '.join(f'{len(cases)} {split}' for split, cases in splits.items())} cases.")
    _describe(splits["public"], usual=arguments.size is None)
    say(f"Next, read dev.jsonl there, then run `doit lane={arguments.name}`.")
    return 0


def _wordings(flags: list[str]) -> dict[str, str]:
    wordings: dict[str, str] = {}
    for flag in flags:
        relation, _, words = (part.strip() for part in flag.rpartition("="))
        if not relation or not any(map(str.isalpha, words)) or not words.isprintable() or set(words) & set("{}?"):
            raise LanesError(
                f'--wording "{clip(flag)}": give the relation and the words between its subject and its object, '
                'like --wording "author=was written by"'
            )
        if wordings.setdefault(relation, words) != words:
            raise LanesError(f'--wording: "{clip(relation)}" is given two wordings; keep one')
    return wordings


def _kinds(arguments: argparse.Namespace, like: str, declared: Declared, dice: Dice) -> list[CaseKind]:
    premises = not arguments.no_premises
    if arguments.facts:
        if not len(facts := Facts(rows_of(arguments.facts), declared)):
            raise LanesError(f"{shown(arguments.facts)}: it has no facts; add rows of subject, relation and object")
    else:
        mounted = read_packs(arguments.packs)
        say(f"Read {count(len(mounted.words), 'word')}, and {count(len(mounted.links), 'link')} between words.")
        for path in mounted.sources:
            say(f"  {shown(path)}")
        if like == FABRICATION and premises:
            if declared.transitive or declared.symmetric or declared.wordings:
                raise LanesError(
                    "with premises, --packs teaches the built-in relations; "
                    "leave out --transitive, --symmetric and --wording, or add --no-premises"
                )
            return FromPacks(mounted, dice).taught()
        kinds = {relation: "is a kind of" for _, relation, _ in mounted.facts if relation == IS}
        facts = Facts(mounted.facts, replace(declared, wordings={**kinds, **declared.wordings}))
        if not len(facts):
            raise LanesError(
                "--packs: with --no-premises or --like compositionality the answers come from teaching chains, and "
                "there is none in or around the packs; add teaching_chains.jsonl"
            )
        if like == FABRICATION:
            _show_readings(facts)
            return FromPacks(mounted, dice).held(facts)
    _show_readings(facts)
    source = FromFacts(facts, dice, premises=premises)
    return source.fabrication() if like == FABRICATION else source.compositionality()


def _show_readings(facts: Facts) -> None:
    """Only the user can tell whether a guessed wording says what the relation means."""
    say(f"Read {count(len(facts), 'fact')}. If one of these reads wrongly, give --wording:")
    largest = sorted(range(len(facts.relations)), key=facts.count, reverse=True)
    for at in largest[:_MOST_LISTED]:
        relation, edges = facts.relations[at], facts.edges(at, 50)
        ends = ((one, other) for one, _, other in edges if facts.can_show(one) and facts.can_show(other))
        names = next(([facts.names[node] for node in pair] for pair in ends), ["X", "Y"])
        say(f"  {clip(relation.name, 60)}: {clip(relation.wording.statement(*names))}")
    if len(largest) > _MOST_LISTED:
        say(f"  and {count(len(largest) - _MOST_LISTED, 'more relation')}")
    if facts.alike:
        example = " and ".join(f'"{clip(name, 40)}"' for name in sorted(facts.alike[min(facts.alike)])[:2])
        warn(
            f"no case has names that read alike, such as {example} ({count(len(facts.alike), 'set')}); "
            "to use them, spell them the same or tell them apart"
        )


def _describe(public: list[Case], *, usual: bool) -> None:
    for field in ("class", "break", "depth"):
        if counts := Counter(case[field] for case in public if field in case):
            figures = ", ".join(f"{value} ({n})" for value, n in sorted(counts.items()))
            say(wrap(figures, f"  public, by {field}: ", " " * 4))
    if usual and len(public) < USUAL_SIZE:
        warn(f"there are facts for only {len(public)} public cases, not the usual {USUAL_SIZE}, so rates are less sure")
