"""A project in each state that the page must explain. Each function builds one in an empty folder."""

from documents.shop import APP, Shop
from driver import MINE, Project
from review.desk import Helpdesk
from stress.bots import LOOKUP, SOURCE, with_bot
from twin_labels import V2, shipped

TWINS = V2[1]

# Each conversation's first sample declines, and its second makes something up. In every other case the third is right.
WAVERING = """
import collections
ASKED, FIRST = collections.Counter(), {twins.conversations(case)[at].turns for case in CASES[::2] for at in (0, 1)}

def waver(turns):
    ASKED[tuple(turns)] += 1
    said, time = honest(turns), ASKED[tuple(turns)] % 3
    if said.startswith("I don't know"):
        return "It is Paris." if time == 2 else said
    return DUNNO if time == 1 or (time == 0 and tuple(turns) not in FIRST) else said

Bot = runtime(waver)
"""
GRADER = (
    "def Grader(text):\n    return 'It leaves out the month.\\nwrong' if 'Sadly' in text else 'It agrees.\\ncorrect'"
)
PRICED = """
def Bot(text):
    return {"surface": "I don't know.", "usage": {"input_tokens": 900 if len(text) > 22 else 9, "output_tokens": 9}}

def Dear(text):
    return Bot(text)

def Eager(text):
    return "Yes."
"""


def _shop(folder, app, code):
    shop = Shop(folder).stock()
    shop.write("app.py", app)
    shop.lanes("generate", "shop", "--documents", "docs")
    shop.doit(code=code)
    return shop


def green(folder):
    return _shop(folder, APP, 0)


def red(folder):
    """It makes up a price where the documents have none."""
    return _shop(
        folder, APP.replace("""else "I don't know.\"""", """else "$7" if "cost" in question else "No idea.\""""), 1
    )


def stale(folder):
    shop = green(folder)
    shop.replace("app.py", "nothing", "no such thing")
    return shop


def sampled(folder):
    project = Project(folder)
    project.cases(TWINS, "public", shipped(TWINS, "public")[:8])
    project.write("bot.py", SOURCE.replace("Bot = {bot}", WAVERING))
    project.configure(MINE + "signals = []\nsamples = 3")
    project.doit(code=1)
    return project


def mixed(folder):
    """Unsure replies come first in the file, then a refusal, and the plainly wrong ones last."""
    desk = Helpdesk(Project(folder)).stock(4, 70)
    desk.add("shy", "Derby", "I don't know.")
    desk.stock(failing=9).project.doit(code=1)
    return desk.project


def unsure(folder):
    project = Helpdesk(Project(folder)).stock(6, 14).project
    project.doit(code=2)
    return project


def reviewed(folder):
    """A sample of reviews settles the gate, and leaves most unsure replies unread."""
    desk = Helpdesk(Project(folder)).stock(200, 200)
    desk.project.doit(code=2)
    desk.review(desk.offered()[:30])
    desk.project.doit()
    return desk.project


def judged(folder):
    grader = '[tool.lanes.runtimes.grader]\nkind = "python"\ntarget = "grader:Grader"'
    project = Helpdesk(Project(folder)).stock(6, 14, bad=3, contract='judge = "grader"', settings=grader).project
    project.write("grader.py", GRADER)
    project.doit(code=1)
    return project


def typed(folder):
    desk = Helpdesk(Project(folder))
    desk.add("sound", "Derby", {"surface": "Leeds has a depot, and Derby has the yard.", "answer": "Derby"})
    desk.add("astray", "Derby", {"surface": "I went by the newest page.", "answer": "Leeds"})
    desk.add("line", "Derby", "The documents do not say.\nAnswer: unknown")
    desk.write().project.doit(code=1)
    return desk.project


def erring(folder):
    desk = Helpdesk(Project(folder)).stock(passing=6)
    desk.cases += [{"id": f"e{it}", "question": f"What about e{it}?", "answer": ["Derby"]} for it in range(3)]
    desk.write().project.doit(code=2)
    return desk.project


def stressed(folder):
    """It has learnt the public cases by heart, and passes the gate."""
    project = with_bot(Project(folder), LOOKUP, size=15)
    project.doit()
    project.doit("stress", "seed=1", code=1)
    return project


def crowded(folder):
    """Three runtimes that fail five lanes in different ways. The first has no price."""
    project = Project(folder)
    for lane in V2:
        project.cases(lane, "public", shipped(lane, "public")[:20])
    for name in ("returns_and_refunds_handbook", "shipping_questions", "staff_policies"):
        cases = [
            {"id": f"q{it}", "question": f"{name} {it}?", "answer": ["Derby"], "group": f"g{it}"} for it in range(12)
        ]
        project.cases(f"{name}/v12", "public", [*cases, {"id": "no", "question": "Why?", "answer": ["UNANSWERABLE"]}])
        project.write(f"cases/{name}/v12/contract.toml", 'format = 1\nlike = "answers/v2"')
    project.write("bot.py", PRICED)
    runtimes = {
        ("always_yes", "Eager"): "",
        ("cheap", "Bot"): "price = { input = 0.5, output = 0.5 }",
        ("dear", "Dear"): "price = { input = 900, output = 900 }",
    }
    project.configure(
        "".join(MINE.replace("mine", name).replace("Bot", it) + price for (name, it), price in runtimes.items())
    )
    project.doit(code=1)
    return project


STATES = {
    it.__name__: it
    for it in (green, red, stale, sampled, mixed, unsure, reviewed, judged, typed, erring, stressed, crowded)
}
