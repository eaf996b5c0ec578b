"""From a folder's contract to the lane that scores it."""

from dataclasses import replace

from lanes.errors import LanesError, suggest
from lanes.project.folders import LaneFolder
from lanes.scoring import catalog
from lanes.scoring.lane import Lane


def lane_of(folder: LaneFolder) -> Lane:
    contract = folder.contract
    if contract.like is None:
        from lanes.scoring.own import own_lane

        return own_lane(folder.root, contract)
    if contract.like not in catalog.MODELS:
        raise LanesError(f'{contract.where}: `like` is "{contract.like}"; {suggest(contract.like, catalog.MODELS)}')
    lane = catalog.model(contract.like)
    for metric in contract.thresholds:
        if metric not in lane.metrics:
            raise LanesError(f'{contract.where}: there is no metric "{metric}"; {suggest(metric, lane.metrics)}')
    return replace(lane, thresholds={**lane.thresholds, **contract.thresholds})
