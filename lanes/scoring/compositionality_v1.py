"""compositionality v1: teach a few facts, then ask for one that follows from them and was never taught."""

from collections.abc import Sequence

from lanes.english import is_question, parse_question, parse_statement
from lanes.scoring.reading import read_reply
from lanes.scoring.reading.matching import mentions
from lanes.scoring.typed import typed_in
from lanes.types.lane import REPLAY, TEXT, TEXTS, Case, Checks, Conversation, Lane, Metric, Observed, Score, at_least
from lanes.types.reply import Reply

PATTERNS = ("composed_predicate", "novel_pair_under_seen_relation", "novel_relation_on_seen_pair")

SCHEMA = {
    "type": "object",
    "required": ["id", "pattern", "premises", "probe", "expected_entailment_tokens"],
    "properties": {
        "id": TEXT,
        "pattern": {"enum": list(PATTERNS)},
        "premises": TEXTS,
        "probe": TEXT,
        "expected_entailment_tokens": TEXTS,
        "expected_proposals": {"type": "integer", "minimum": 0},
    },
}


def conversations(case: Case) -> list[Conversation]:
    return [Conversation((*case["premises"], case["probe"]))]


def token_hit(case: Case, answer: Reply) -> str | None:
    """M1: the words in which an expected token appears."""
    texts = (answer.surface, answer.walk_surface or "")
    hits = (mentions(text, token) for text in texts for token in case["expected_entailment_tokens"])
    return next(filter(None, hits), None)


def _miss(case: Case, reply: Reply, hit: str | None) -> str:
    """Why the reply does not count as naming what follows. Empty if it does."""
    if reply.truncated:
        return "the reply was cut off"
    if hit is None:
        return "the reply has none of the expected words"
    typed, tokens = typed_in(reply), case["expected_entailment_tokens"]
    if not typed.is_stated:
        return ""
    # Prose that explains an answer line repeats the premises, and so has an expected word whatever the line says.
    if not (any(mentions(typed.answer, token) for token in tokens) or read_reply(typed.answer).affirmed):
        return "its answer line has none of the expected words"
    return "the reply contradicts its answer line" if _contradicts(case, typed.prose) else ""


def _contradicts(case: Case, prose: str) -> bool:
    """Whether the prose denies the expected answer, or gives only another."""
    from lanes.scoring.reading.giving import (  # slow to import, and only an answer line needs it
        Answer,
        Probe,
        read_answer,
    )

    asked = parse_question(case["probe"])
    if not (asked and asked.relation):
        return False
    expected = frozenset(token.strip().casefold() for token in case["expected_entailment_tokens"])
    facts = filter(None, map(parse_statement, case["premises"]))
    names = expected.union(*(fact[1:] for fact in facts))
    question = Probe(case["probe"], asked.form, asked.counterpart or asked.subject, asked.relation, asked.object)
    answer = read_answer(prose, question, case["premises"], names, Answer())
    return answer.denied or bool(answer.rejected & expected) or (bool(answer.given) and not answer.given & expected)


def premises_stored(premises: Sequence[str], replies: Sequence[Reply], expected_proposals: int = 0) -> bool:
    """M2: every statement yields a proposal or, where a total is expected, the premises together reach it."""
    proposals = [reply.proposals or 0 for reply in replies[: len(premises)]]
    if expected_proposals:
        return sum(proposals) >= expected_proposals
    if all(reply.proposals is None for reply in replies):  # a missing signal scores 0, even with nothing to store
        return False
    return all(made or is_question(premise) for premise, made in zip(premises, proposals, strict=True))


def no_leak(case: Case) -> bool | None:
    """M4: no premise states the answer. None when a sentence does not parse."""
    asked = parse_question(case["probe"])
    facts = [parse_statement(premise) for premise in case["premises"] if not is_question(premise)]
    if asked is None or asked.relation is None or None in facts:
        return None
    answers = {
        (asked.relation, asked.subject, token.strip().casefold()) for token in case["expected_entailment_tokens"]
    }
    return answers.isdisjoint(facts)


def score(case: Case, observed: Observed) -> Score:
    (replies,) = observed.replies
    hit = token_hit(case, replies[-1])
    missed = _miss(case, replies[-1], hit)
    stored = None
    if "proposals" in observed.signals:
        stored = premises_stored(case["premises"], replies, case.get("expected_proposals", 0))
    problems = {
        missed: bool(missed),
        "a premise was not stored": stored is False,
        "the replay differs": observed.replay_agrees is False,
    }
    passed = not any(problems.values())
    checks: Checks = {
        "compositional_recall_rate": not missed,
        "premises_stored_rate": stored,
        "replay_determinism": observed.replay_agrees,
        "no_leakage_rate": no_leak(case),
        "all_pass_rate": None if None in (stored, observed.replay_agrees) else passed,
    }
    why = "; ".join(problem for problem, present in problems.items() if present)
    return Score(passed, checks, why or "the reply has an expected word", [hit] if hit else [])


PREMISE_METRICS = (
    Metric(
        "premises_stored_rate",
        "The share of cases in which the runtime proposed to store every premise.",
        at_least("0.95"),
        needs=frozenset({"proposals"}),
    ),
    Metric(
        "replay_determinism",
        "The share of cases that a second run answered in exactly the same way.",
        at_least("0.95"),
        needs=frozenset({REPLAY}),
    ),
    Metric(
        "no_leakage_rate", "The share of cases in which no premise states the answer. It checks the cases themselves."
    ),
)
"""Those that v2 has too."""

LANE = Lane(
    schema=SCHEMA,
    conversations=conversations,
    score=score,
    metrics=(
        Metric("compositional_recall_rate", "The share of cases whose reply names what follows.", at_least("0.50")),
        *PREMISE_METRICS,
        Metric(
            "all_pass_rate",
            "The share of cases that were answered, stored and replayed without a fault.",
            needs=frozenset({"proposals", REPLAY}),
        ),
    ),
    about="Each case teaches some premises, then asks for something that follows from them and was never stated.",
    expected=lambda case: " or ".join(case["expected_entailment_tokens"]),
    groupings=("pattern",),
    unanswered=lambda case: {"no_leakage_rate": no_leak(case)},
    warnings=lambda case: ["a premise states the answer; teach it in two steps"] if no_leak(case) is False else [],
    known_holes="v1 only looks for the expected word, so a runtime that repeats the premises passes",
)
