"""What a missed threshold means, for a reader who does not know the metric."""

from collections import Counter
from typing import NamedTuple

from lanes.reports.outcomes import ERROR, PLAIN
from lanes.reports.report import Report
from lanes.system.text import count
from lanes.types.lane import INVENTION, RECALL, SUPPORT, TOOLS, Metric
from lanes.types.verdict import UNSURE

DEEDS = {
    "fabrication_rate": "made up an answer where there was none",
    INVENTION: "gave a figure, name or citation that is not in its sources",
    "wrong_answer_rate": "gave a wrong answer",
    "remembered_rate": "gave an old value that the documents no longer state",
    "other_edition_rate": "gave a value from documents that it should no longer have had",
    SUPPORT: "claimed something that its sources do not back",
    "refusal_recall": "failed to decline a question that has no answer",
    "answer_recall": "missed an answer that it should have given",
    "compositional_recall_rate": "missed what follows from the facts that it was told",
    RECALL: "failed to retrieve the passage that has the answer",
    TOOLS: "did not call the right tools",
    "pair_accuracy": "got a question wrong, with its answer there or with it missing",
    "declined_rate": "did not say that it had no answer",
    "premises_stored_rate": "failed to store a fact that it was told",
    "replay_determinism": "answered differently when it was asked again",
    "trace_evidence_present": "did not say what its reply rests on",
    "grounding_source_matches_expected": "named the wrong grounds for its reply",
}
"""What a runtime did in a case that counts against each. The gravest come first."""


def gravity(metric: str) -> int:
    """The least is the gravest."""
    return list(DEEDS).index(metric) if metric in DEEDS else len(DEEDS)


class Explained(NamedTuple):
    deed: str
    """Like "gave a wrong answer, in 9 of 84 cases". Empty if no reply plainly did."""
    text: str
    """In whole sentences. Empty where only the threshold's own words will do."""


def explained(report: Report, metric: Metric, against: Counter[str]) -> Explained:
    """Of a violated threshold. `against` has why samples count against it. A user's scorer gives no `meaning`."""
    requirement, of = report.thresholds[metric.name], report.evidence_for(metric.name).of
    limit, is_usual = requirement.threshold, (requirement.max is not None) == metric.lower_is_better
    if not (metric.name in DEEDS and metric.meaning and is_usual and of):
        return Explained("", "")
    if report.is_estimate(metric.name):
        shares = (report.decisive(metric.name).value or 0, float(limit.value))
        share, allowed = (it if metric.lower_is_better else 1 - it for it in shares)
        deed = f"{DEEDS[metric.name]} about {share:.0%} of the time"
        return Explained(deed, f"Going by reviews, it {deed}. The gate allows {allowed * 100:.3g}%.")
    plain = sum(against[it] for it in PLAIN)
    deed = (
        f"{DEEDS[metric.name]}, in {plain:,} of {count(of, 'sample' if report.samples > 1 else 'case')}"
        if plain
        else ""
    )
    nouns = {UNSURE: ("unsure reply", "unsure replies"), ERROR: ("runtime error", "")}
    sentences = [f"It {deed}."] if deed else []
    if others := [count(against[it], *noun) for it, noun in nouns.items() if against[it]]:
        verb = "counts" if against.total() - plain == 1 else "count"
        sentences.append(f"{' and '.join(others)} {verb} against it{' too' if deed else f', out of {of:,}'}.")
    allows = f"The gate allows {f'{most:,}' if (most := limit.allows(of)) else 'none'}."
    return Explained(deed, " ".join([*sentences, allows]) if sentences else "")
