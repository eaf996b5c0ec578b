"""What `limit=` and `stop=early` print, in place of a scoreboard: neither has a whole report to show."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from lanes.pipeline.early import Stop
from lanes.pipeline.subset import Subset
from lanes.system.text import Line, count, wrap
from lanes.views import conversation, scoreboard


def of_subsets(subsets: Sequence[Subset]) -> Iterator[Line]:
    for job, of, (rendered, _) in subsets:
        yield Line(
            f"\n{job.runtime.name} on {job.lane.id}, {rendered.report.n:,} of its {count(of, f'{job.split} case')}",
            "bold",
        )
        yield from scoreboard.table(
            {job.split: replace(rendered.report, thresholds={}, groups={})}, job.split, rendered.metrics
        )
        for row in rendered.failures:
            yield from conversation.lines(row)
    usages = [usage for it in subsets for usage in it.measured.usages]
    asked, cached = sum(it.asked for it in usages), sum(it.cached for it in usages)
    yield Line(f"\nAsked {count(asked, 'conversation')}; {cached:,} came from the cache.")


def examples(stop: Stop) -> Iterator[Line]:
    for lost in stop.lost[:1]:
        yield Line(f"\n{lost.job.runtime.name} on {lost.job.lane.id}", "bold")
        for row in lost.examples:
            yield from conversation.lines(row)
    yield Line()


def verdict(stop: Stop) -> Iterator[Line]:
    yield from (Line(wrap(f"{it.job.name}: {it.text}", "FAIL ", "  "), "red") for it in stop.lost)
    yield from (Line(f"{it.subject}: {it.text}", "error") for it in stop.problems)
    text = f"Gate {'could not measure' if stop.problems else 'failed'}. It stopped early, after {stop.scored:,} of "
    text += f"{count(stop.cases, 'case')}, and wrote no report. reask=none carries on from its replies."
    yield Line(text, "red", folds=True)
