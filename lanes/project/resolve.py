"""From a folder's contract to the lane that scores it."""

import re
from typing import TYPE_CHECKING

from lanes.errors import LanesError, suggest
from lanes.project import reviews
from lanes.project.contract import Contract
from lanes.project.folders import LaneFolder
from lanes.project.scorer import own_lane, with_scorer
from lanes.scoring import catalog
from lanes.scoring.settings import Settings
from lanes.types.lane import SUPPORT, Lane, Metric

if TYPE_CHECKING:  # only a lane of documents needs it
    from lanes.scoring.documents_v1 import Editions


def _as_contracted(lane: Lane, metric: Metric, contract: Contract) -> Metric:
    if metric.name in contract.ungated:
        return metric._replace(threshold=None, floor=None)
    given = contract.thresholds.get(metric.name)
    if given is None:
        return metric
    if not 0 <= given.value <= 1:
        raise LanesError(f'{contract.where}: "{metric.name}" is a share; make its limit 0 to 1')
    bound = metric.threshold.bound if metric.threshold else "min" if lane.has_numbers else given.bound
    if bound != given.bound:
        raise LanesError(
            f'{contract.where}: "{metric.name}" takes a {bound}, not a {given.bound}; write {{ {bound} = ... }}'
        )
    return metric._replace(threshold=given, lower_is_better=metric.lower_is_better or bound == "max")


def _model(contract: Contract, editions: "Editions | None") -> Lane:
    if contract.like not in catalog.MODELS:
        raise LanesError(
            f'{contract.where}: `like` is "{contract.like}"; {suggest(str(contract.like), catalog.MODELS)}'
        )
    if contract.like in catalog.BUILT_IN:
        return catalog.model(contract.like)
    if SUPPORT in contract.thresholds and not contract.support:
        raise LanesError(f'{contract.where}: "{SUPPORT}" is measured only with support = true; add that')
    english = bool(re.fullmatch(r"(?i)en(g|glish)?([-_].*)?", contract.language))
    settings = Settings(english, contract.support, contract.grounds, contract.rubric, contract.ungated)
    if contract.like == catalog.DOCUMENTS:
        from lanes.scoring import documents_v1

        return documents_v1.lane(settings, editions or documents_v1.Editions())
    from lanes.scoring import answers_v2, squad

    return squad.with_scores(answers_v2.lane(settings)) if contract.like == "squad" else answers_v2.lane(settings)


def like_lane(folder: LaneFolder, editions: "Editions | None" = None) -> Lane | None:
    """The lane that the contract is `like`, with its settings and without its scorer, which is not imported."""
    contract = folder.contract
    if contract.like is None:
        return None
    lane = _model(contract, editions)
    names = [metric.name for metric in lane.metrics]
    for name in (*contract.thresholds, *contract.ungated):
        if name not in names and not contract.scorer:  # the gate checks a scorer's names, once it has given them
            raise LanesError(f'{contract.where}: there is no metric "{name}"; {suggest(name, names)}')
    metrics = [_as_contracted(lane, metric, contract) for metric in lane.metrics]
    return lane._replace(metrics=metrics, cluster=contract.cluster or lane.cluster, risk=contract.risk)


def lane_of(folder: LaneFolder, editions: "Editions | None" = None) -> Lane:
    root, contract, lane = folder.layout.root, folder.contract, like_lane(folder, editions)
    if lane is None:
        return own_lane(root, contract)._replace(cluster=contract.cluster)
    return with_scorer(lane, root, contract) if contract.scorer else lane


def reviews_of(folder: LaneFolder, lane: Lane) -> dict[str, reviews.Review]:
    """A lane that takes no reviews may keep a file of that name for another purpose."""
    return reviews.read(folder.path) if lane.takes_reviews else {}
