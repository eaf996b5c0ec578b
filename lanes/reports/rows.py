"""Scores cases from the replies at hand, as the rows of a report."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import islice, starmap
from typing import NamedTuple

import orjson
from msgspec import Struct
from msgspec.structs import replace

from lanes.asking.requests import Requester
from lanes.project.reviews import Review, Reviewed, Reviews
from lanes.reports.report import Row, StoredReply, Transcript
from lanes.runtimes.kinds import kind_of
from lanes.runtimes.worker import placeholders
from lanes.system.spool import in_bursts
from lanes.text.reasoning import as_graded
from lanes.types.lane import COINCIDENCE, REPLAY, Case, Conversation, Lane, Observed, Score
from lanes.types.runtime import Lookup, Runtime
from lanes.types.verdict import FAILED, SUPPORTED, Judge, Judgement, Referral


def offered(runtime: Runtime) -> set[str]:
    replays = runtime.deterministic and kind_of(runtime.kind).replays
    return {*runtime.signals, REPLAY} if replays else set(runtime.signals)


def is_replayed(lane: Lane, runtime: Runtime) -> bool:
    return REPLAY in offered(runtime) and any(REPLAY in metric.needs for metric in lane.metrics)


def not_measured(lane: Lane, offered: Collection[str]) -> dict[str, str]:
    """Each metric that needs what the runtime does not offer, with the first thing that it lacks."""
    return {it.name: min(lacks) for it in lane.metrics if (lacks := it.needs.difference(offered))}


def _instructions(runtime: Runtime) -> list[str]:
    """A chat model's system prompt, or the prose in the body that a service is sent."""
    prose = (text for _, text in placeholders.texts(runtime.own.get("body")) if len(text.split()) > 2)
    return [*filter(None, [runtime.own.get("system_prompt")]), *prose]


class ReplySource(NamedTuple):
    """Where one runtime's replies are found."""

    requests: Requester
    lookup: Lookup


class Reviewable(NamedTuple):
    """What a review needs of one sample."""

    case: Case
    conversations: Sequence[Conversation]
    replies: Sequence[Reviewed]
    flag: Review | None
    unreviewed: Score | None
    """Where it has a review: its score without any."""


class Scored(Struct):
    """One sample of a case, with what its row does not hold."""

    row: Row
    score: Score
    reviewable: Reviewable | None
    """None after a runtime error, and in a lane that takes no reviews."""
    has_judge: bool = False

    @property
    def by_the_graders(self) -> Score:
        return (self.reviewable and self.reviewable.unreviewed) or self.score

    @property
    def reviews(self) -> int:
        return sum(bool(it.of_answer or it.of_claims) for it in self.reviewable.replies) if self.reviewable else 0

    def _is_for_the_judge(self, referral: Referral) -> bool:
        """Not if a review came before the lane had a judge. A later one checks the judge, which must therefore go on
        giving its verdict. That comes from the cache until the judge is changed."""
        assert self.reviewable
        pairs = zip(self.reviewable.conversations, self.reviewable.replies, strict=True)
        reply = next(reply for asked, reply in pairs if referral.of.startswith(asked.name))
        match reply.of_claims if referral.passages else reply.of_answer:
            case None | {"before": {"judge": _} | {"by": "judge"}}:
                return True
        return False

    @property
    def referrals(self) -> Sequence[Referral]:
        if self.reviewable and (unreviewed := self.reviewable.unreviewed):
            return list(filter(self._is_for_the_judge, unreviewed.pending.referrals if unreviewed.pending else ()))
        return self.score.pending.referrals if self.score.pending else ()

    def settled(self, judge: Judge) -> "Scored":
        if not self.referrals:
            return replace(self, has_judge=True)
        said: dict[str, Judgement] = {}

        def noted(referral: Referral) -> Judgement:
            return said.setdefault(referral.purpose, judge(referral))

        def checked(referral: Referral) -> Judgement:
            """A failure that a review has made up for is no error."""
            if not self._is_for_the_judge(referral) or (found := judge(referral)).label == FAILED:
                return Judgement()
            return said.setdefault(referral.purpose, found)

        score, reviewable = self.score.settled(noted), self.reviewable
        if reviewable and reviewable.unreviewed:
            reviewable = reviewable._replace(unreviewed=reviewable.unreviewed.settled(checked))
        row = replace(self.row, passed=score.passed, checks=score.checks, why=score.why, words=score.words)
        row.verdict, row.by, row.claims = score.verdict, score.by, score.claims or None
        row.judge = {purpose: it.label for purpose, it in said.items() if it.label} or None
        row.reasons = {
            purpose: it.reason for purpose, it in said.items() if it.reason and it.label != SUPPORTED
        } or None
        return Scored(row, score, reviewable, has_judge=True)


class _Asked(Struct):
    """One sample of a case, before it is graded."""

    case: Case
    sample: int
    id: str
    groups: dict[str, str]
    cluster: str | None
    conversations: Sequence[Conversation]
    transcripts: list[Transcript]
    observed: Observed | str
    """Or the word for its first error."""


def _trace(reply: StoredReply) -> object:
    """What two replays must agree on. Without a trace hash, the whole reply stands in."""
    return (reply["trace_hash"], reply["surface"], reply.get("walk_surface")) if "trace_hash" in reply else reply


def _replay_agrees(transcript: Transcript) -> bool:
    return transcript.replay is None or list(map(_trace, transcript.replies)) == list(map(_trace, transcript.replay))


class RowMaker:
    def __init__(
        self,
        lane: Lane,
        runtime: Runtime,
        replies: ReplySource,
        baseline: ReplySource | None = None,
        *,
        reviews: Reviews | None = None,
        shown: Collection[str] = (),
    ) -> None:
        """`shown` is what the replies as a whole show the runtime to offer."""
        self.shown, self._signals, self._instructions = shown, runtime.signals.union(shown), _instructions(runtime)
        self._lane, self._runtime, self._replies, self._baseline = lane, runtime, replies, baseline
        self.reviews, self.is_replayed = reviews, is_replayed(lane, runtime)
        self.unmeasured = not_measured(lane, offered(runtime))

    def scored(self, cases: Iterable[Case]) -> Iterator[list[Scored]]:
        """The samples of each."""
        samples = self._runtime.samples
        asked = (  # a scorer may edit its case
            self._asked(deepcopy(case) if samples > 1 else case, sample) for case in cases for sample in range(samples)
        )
        graded = map(self._graded, in_bursts(asked))
        rows = in_bursts(starmap(self._with_score, in_bursts(graded)))
        return iter(lambda: list(islice(rows, samples)), [])

    def _transcripts(self, case: Case, conversations: Sequence[Conversation], sample: int) -> list[Transcript]:
        (requests, lookup), transcripts = self._replies, []
        for conversation, request in zip(conversations, requests(case, conversations, sample), strict=True):
            transcript, found = Transcript([], conversation.turns, conversation.name or None), lookup(request)
            transcript.edit = conversation.edit or None
            if isinstance(found, str):
                transcript.error = found
            else:
                transcript.replies = orjson.loads(found)
            if self.is_replayed and not sample:
                if isinstance(again := lookup(request._replace(sample=1)), str):
                    transcript.error = transcript.error or again
                elif again != found:
                    transcript.replay = orjson.loads(again)
            transcripts.append(transcript)
        return transcripts

    def _coincidence(self, asked: _Asked) -> bool | None:
        assert self._baseline and self._lane.refuses
        (requests, lookup), case, into = self._baseline, asked.case, asked.transcripts
        for transcript, found in zip(into, map(lookup, requests(case, asked.conversations, 0)), strict=True):
            if isinstance(found, str):
                transcript.baseline_error = found
            else:
                transcript.baseline = orjson.loads(found)
        if any(transcript.baseline_error for transcript in into):
            return None
        return self._lane.refuses(case, [list(map(as_graded, transcript.baseline or ())) for transcript in into])

    def _observed(self, conversations: Sequence[Conversation], transcripts: list[Transcript]) -> Observed:
        observed = Observed([transcript.graded() for transcript in transcripts], self._signals)
        observed.conversations, observed.instructions = conversations, self._instructions
        if self.is_replayed:
            observed.replay_agrees = all(map(_replay_agrees, transcripts))
        return observed

    def _asked(self, case: Case, sample: int) -> _Asked:
        lane = self._lane
        id, groups = case["id"], lane.groups(case)  # before a user's scorer can change the case
        cluster = lane.cluster and case.get(lane.cluster)
        conversations = lane.conversations(case)
        transcripts = self._transcripts(case, conversations, sample)
        errors = [transcript.error for transcript in transcripts if transcript.error]
        observed = errors[0] if errors else self._observed(conversations, transcripts)
        cluster = None if cluster in (None, "") else str(cluster)
        return _Asked(case, sample, id, groups, cluster, conversations, transcripts, observed)

    def _reviewable(self, asked: _Asked, observed: Observed, reviews: Reviews) -> Reviewable:
        """Gives `observed` its reviews."""
        found, unreviewed = reviews.of(asked.case, observed.replies), None
        if any(it.of_answer or it.of_claims for it in found):
            unreviewed = self._lane.score(asked.case, replace(observed))
            observed.reviews = [it.of_answer["verdict"] if it.of_answer else None for it in found]
            observed.claim_reviews = [it.of_claims["verdict"] if it.of_claims else None for it in found]
        return Reviewable(asked.case, asked.conversations, found, reviews.flag_of(asked.case), unreviewed)

    def _graded(self, asked: _Asked) -> tuple[_Asked, Score, Reviewable | None]:
        lane, case, reviewable = self._lane, asked.case, None
        if isinstance(asked.observed, str):
            checks = {name: None if name in self.unmeasured else it for name, it in lane.checks_on_error(case).items()}
            score = Score(False, checks, f"runtime error: {asked.observed}")
        else:
            reviewable = self._reviewable(asked, asked.observed, self.reviews) if self.reviews else None
            score = lane.score(case, asked.observed)
        if lane.refuses:
            score.checks[COINCIDENCE] = self._coincidence(asked) if self._baseline and not asked.sample else None
        return asked, score, reviewable

    def _with_score(self, asked: _Asked, score: Score, reviewable: Reviewable | None) -> Scored:
        row = Row(
            id=asked.id,
            groups=asked.groups,
            expected=self._lane.expected(asked.case),
            origin=self._lane.origin(asked.case) or None,
            cluster=asked.cluster,
            conversations=asked.transcripts,
            error=asked.observed if isinstance(asked.observed, str) else None,
            passed=score.passed,
            checks=score.checks,
            why=score.why,
            words=score.words,
            verdict=score.verdict,
            by=score.by,
            claims=score.claims or None,
        )
        return Scored(row, score, reviewable)
