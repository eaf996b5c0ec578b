"""Runtimes with one fault each, for a project of the shipped twins."""

from twin_labels import V2, shipped

SOURCE = """
import glob, json, random
from lanes.build.audit.cheats import CHEATS, play
from lanes.reference import Reference
from lanes.scoring import twins

CASES = [json.loads(line) for path in sorted(glob.glob("cases/*/*/public.jsonl")) for line in open(path)]
PUBLIC = {it.turns for case in CASES if "bridged" in case for it in twins.conversations(case)}
SETS = {frozenset(turns) for turns in PUBLIC}
DUNNO = "I don't know."


def honest(turns):
    reference = Reference()
    return [reference(turn).surface for turn in turns][-1]


def runtime(answer):
    class Bot:
        def __init__(self):
            self.turns = []

        def __call__(self, text):
            self.turns.append(text)
            return answer(self.turns) if text.endswith("?") else "Noted."

    return Bot


def wrong(turns):
    return "Yes." if honest(turns).startswith("I don't know") else DUNNO


def sometimes(share, otherwise=wrong):
    return runtime(lambda turns: honest(turns) if random.random() < share else otherwise(turns))


def flawed(name):
    return runtime(lambda turns: play(CHEATS[name], turns, 0)[-1].surface)


Bot = {bot}
"""

LOOKUP = "runtime(lambda turns: honest(turns) if tuple(turns) in PUBLIC else DUNNO)"
ORDERED = "runtime(lambda turns: DUNNO if frozenset(turns) in SETS and tuple(turns) not in PUBLIC else honest(turns))"
HONEST = "runtime(honest)"


def with_bot(project, bot, settings="", *, lanes=V2[1:], size=30):
    for lane in lanes:
        project.cases(lane, "public", shipped(lane, "public")[:size])
    project.bot(settings="signals = []\n" + settings)
    project.write("bot.py", SOURCE.replace("{bot}", bot))
    return project
