"""`lanes review`: a person's verdicts on single replies, in a browser, in the terminal or through a sheet."""

import argparse
import os
import sys
from pathlib import Path

from lanes.build.review.items import Item
from lanes.build.review.session import Session
from lanes.cli.terminal import say, show, warn
from lanes.errors import LanesError
from lanes.project import config, reviews
from lanes.project.contract import SPLITS
from lanes.project.reviews import FLAGGED, OF_ANSWER, OF_CLAIMS, Change, Overtaken
from lanes.system import disk, shutdown
from lanes.system.disk import shown
from lanes.system.text import Line, clip, count
from lanes.types.verdict import ABSTAINED, CORRECT, SUPPORTED, UNSUPPORTED
from lanes.views.review import sheet, texts

_SKIP, _QUIT = "skip", "quit"
_WORDS = (*OF_ANSWER, UNSUPPORTED, FLAGGED, _SKIP, _QUIT)
_KEYS = {word[:length]: word for word in _WORDS for length in (1, 4, len(word))} | {SUPPORTED: SUPPORTED}
_OF_SUPPORT = (
    f'Where "claims" is filled, {CORRECT} and {ABSTAINED} also say that the grounds back the reply. '
    f"For a right answer beside an invention, write {UNSUPPORTED}. That and {SUPPORTED} speak of the grounds alone."
)
_DISAGREEMENTS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lane", metavar="LANE", help='a lane like "answers/v2", or a twin lane; also LANE/VERSION')
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--web", action="store_true", help="review in a browser, and not in the terminal")
    way.add_argument("--export", type=Path, metavar="FILE.csv", help="write a sheet with a `verdict` column to fill")
    way.add_argument("--from", type=Path, metavar="FILE.csv", dest="sheet", help="take the verdicts from that sheet")
    add("--port", type=int, metavar="N", help="for --web (default: any that is free)")
    add("--runtime", metavar="R", help="whose replies (default: those that `doit` runs)")
    add("--split", choices=SPLITS, help="only this split (default: public, then dev)")
    add("--sample", type=int, metavar="N", help="how many of each grader's passes (default: 20, or as many as failed)")
    add("--again", action="store_true", help="also the replies that have a review")


def _answer(item: Item, *, asks_for_claims: bool) -> str:
    backed = " and backed by its grounds" if asks_for_claims else ""
    is_refusal = item.grade.wanted == ABSTAINED
    offered = f"[a]bstained, as it should{backed}" if is_refusal else f"[c]orrect{backed}, [a]bstained"
    offered += ", [u]nsupported" if asks_for_claims else ""
    while True:
        say(f"{offered}, [w]rong, [f]lag the case, [s]kip or [q]uit?", "yellow")
        answer = _KEYS.get((sys.stdin.readline() or _QUIT).strip().lower())
        if answer and (asks_for_claims or answer not in OF_CLAIMS):
            return answer


def _review(session: Session, id: str) -> str:
    """Saves each verdict at once. Gives the last answer."""
    verdicts: list[str] = []
    item, note = session.item(id), None
    asks_for_claims = bool(item.claims)
    while (answer := _answer(item, asks_for_claims=asks_for_claims)) not in (_SKIP, _QUIT):
        if answer == FLAGGED:
            say("What is wrong with the case?", "yellow")
            note = sys.stdin.readline().strip()
        verdicts.append(answer)
        session.save((item, change) for change in item.changes(verdicts, note))
        item = session.item(id)
        if item.is_answered_by(verdicts):
            show([Line(texts.by_the_graders(item), "dim", folds=True)])
            break
        asks_for_claims &= answer not in OF_CLAIMS
        say("Saved. And is its answer right?")
    return answer


def _walk(session: Session) -> None:
    passed: set[str] = set()
    said: list[Line] = []
    while offer := next(session.queue(passed), None):
        if (gates := texts.gates(session, passed)) != said:
            show(it._replace(folds=True) for it in gates)
        said = gates
        passed.add(offer.id)
        show(texts.lines(session.show(offer), len(passed)))
        try:
            if _review(session, offer.id) == _QUIT:
                break
        except Overtaken as error:
            warn(f"{error}, so your verdict was not saved; --again offers it once more")
        session.refresh()
    say()


def _export(session: Session, path: Path, lane: str) -> None:
    if path.suffix.lower() != ".csv":
        raise LanesError(f"--export {path}: the sheet is CSV; end its name with .csv")
    if os.path.lexists(path):
        raise LanesError(f"{shown(path)} is already there, and may hold verdicts; move it away, or choose another name")
    items = list(session.all_items())
    disk.publish(path, sheet.render(items))
    say(f"Wrote {count(len(items), 'reply', 'replies')} to {shown(path)}.")
    say(f"Fill in `verdict` from the top, with {', '.join(OF_ANSWER)}. You can stop at any row.")
    say(f"Then run `lanes review {lane} --from {shown(path)}`.")
    if any(item.claims for item in items):
        say(_OF_SUPPORT)


def _take(session: Session, path: Path) -> None:
    if not (verdicts := sheet.read_verdicts(path)):
        raise LanesError(f"{shown(path)}: no row has a verdict; fill in that column with {', '.join(reviews.VERDICTS)}")
    items = {
        key: it for key, it in session.items_by_key(verdicts).items() if it.claims or verdicts[key][0] not in OF_CLAIMS
    }
    if len(items) < len(verdicts):
        remedy = "the reply, its sources or the case has changed, or it needs the --runtime and --split of the export"
        warn(f"{shown(path)}: left out {count(len(verdicts) - len(items), 'verdict')}: {remedy}")
    changes: dict[str, tuple[Item, Change]] = {}
    for key, item in items.items():
        verdict, note = verdicts[key]
        for old, new in item.changes([verdict], note or None, key):
            assert new
            _, (_, earlier) = changes.setdefault(new["key"], (item, Change(old, new)))
            if earlier and earlier["verdict"] != new["verdict"]:
                raise LanesError(f'{shown(path)}: two rows give a reply to "{new["case"]}" other verdicts; keep one')
            if old and old["verdict"] != new["verdict"]:
                warn(f'"{new["case"]}" was reviewed as {old["verdict"]}, and is now {new["verdict"]}')
    session.save(changes.values())
    overruled = [it for it in map(session.current, items.values()) if it.disagrees]
    for item in overruled[:_DISAGREEMENTS_SHOWN]:
        yours = " and ".join(review["verdict"] for review in item.reviews)
        show([Line(f"{clip(item.case['id'], 60)}: you said {yours}. {texts.by_the_graders(item)}", "dim", folds=True)])


def _say_what_was_saved(session: Session) -> None:
    if saved := session.saved():
        files = " and ".join(map(shown, dict.fromkeys(saved)))
        say(f"Saved {count(len(saved), 'review')} in {files}. Commit that, and run `doit reask=none`.")
    else:
        say("No review was saved." if next(session.queue(), None) else "Nothing is left to review.")


def run(arguments: argparse.Namespace) -> int:
    if (arguments.sample or 0) < 0:
        raise LanesError(f"--sample is {arguments.sample}; give 0 or more")
    if arguments.port is not None and not (arguments.web and 0 <= arguments.port < 1 << 16):
        raise LanesError("--port goes with --web, and takes a number up to 65535")
    given = {"lane": arguments.lane, "split": arguments.split or "public,dev", "runtime": arguments.runtime}
    variables = {name: it for name, it in given.items() if it is not None}
    session = Session(config.find_root(), variables, arguments.sample, again=arguments.again)
    if arguments.export:
        _export(session, arguments.export, arguments.lane)
    elif arguments.sheet:
        _take(session, arguments.sheet)
    elif arguments.web:
        from lanes.cli.commands import review_server

        review_server.serve(session, arguments.port or 0)
    else:
        with shutdown.as_the_way_out():
            _walk(session)
    if not arguments.export:
        _say_what_was_saved(session)
    show(texts.summary(session))
    return 0
