"""From a folder's contract to the lane that scores it."""

from lanes.errors import LanesError, suggest
from lanes.project import reviews
from lanes.project.folders import LaneFolder
from lanes.project.scorer import own_lane
from lanes.scoring import catalog
from lanes.types.lane import Lane


def _bound(lane: Lane, metric: str) -> str | None:
    if metric in lane.thresholds:
        return lane.thresholds[metric].bound
    return "min" if lane.has_numbers else None


def lane_of(folder: LaneFolder) -> Lane:
    contract = folder.contract
    if contract.like is None:
        return own_lane(folder.layout.root, contract)._replace(cluster=contract.cluster)
    if contract.like not in catalog.MODELS:
        raise LanesError(f'{contract.where}: `like` is "{contract.like}"; {suggest(contract.like, catalog.MODELS)}')
    lane = catalog.model(contract.like)
    if contract.like in catalog.GRADED:
        from lanes.scoring import answers_v2, squad

        is_gated = contract.support and answers_v2.SUPPORT not in contract.ungated
        lane = answers_v2.lane(contract.language, support=contract.support, gates_support=is_gated)
        lane = squad.with_scores(lane) if contract.like == "squad" else lane
        if answers_v2.SUPPORT in contract.thresholds and not contract.support:
            raise LanesError(f'{contract.where}: "{answers_v2.SUPPORT}" is measured only with support = true; add that')
    for metric in (*contract.thresholds, *contract.ungated):
        if metric not in lane.metrics:
            raise LanesError(f'{contract.where}: there is no metric "{metric}"; {suggest(metric, lane.metrics)}')
        given = contract.thresholds.get(metric)
        if given and (bound := _bound(lane, metric)) not in (None, given.bound):
            raise LanesError(
                f'{contract.where}: "{metric}" takes a {bound}, not a {given.bound}; write {{ {bound} = ... }}'
            )
    kept = {metric: limit for metric, limit in lane.thresholds.items() if metric not in contract.ungated}
    floors = {metric: floor for metric, floor in lane.floors.items() if metric not in contract.ungated}
    return lane._replace(thresholds={**kept, **contract.thresholds}, floors=floors, cluster=contract.cluster)


def reviews_of(folder: LaneFolder, lane: Lane) -> dict[str, reviews.Review]:
    """A lane that takes no reviews may keep a file of that name for another purpose."""
    return reviews.read(folder.path) if lane.grades else {}
