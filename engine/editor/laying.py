"""What it comes to when an operator lays pieces down on a page by hand: a join, or a placement by context."""

from typing import NamedTuple

import numpy as np

from engine.editor.trials import meetings
from engine.editor.workspace import Workspace
from engine.model import Join, Pose, Side, join_table
from engine.model.poses import between


class Laying(NamedTuple):
    join: Join
    """What to accept, in order to leave the pieces there. It is a gap if no contact is in view."""
    overlaps: int
    """How many of the page's pieces they lie on."""


def laid(work: Workspace, at: Join, centre: np.ndarray, reach: np.ndarray, *, alone: bool) -> Laying:
    """For b's cluster, or b `alone`, at the pose `at`, whether or not a and b touch.

    The operator sees as far as `reach`, across and down, round the `centre`. Both are in the page's frame.
    """
    movers = work.rules.group(at.b) if alone or work.together(at.a, at.b) else work.cluster(at.b)
    met, poses = meetings(work, join_table([(at, 0, 0, 0)]), [movers]), work.poses.copy()
    poses[movers] = work.brought(at, movers)
    found = work.scorer_of(at.a).contacts(*met[1:])
    covered = np.unique(met.staying[found["overlap"] | work.shapes.overlap(*met[1:])])

    def away(fragments: np.ndarray, point: np.ndarray = centre) -> np.ndarray:
        """(k, 2): how far the point lies outside each piece's box."""
        halves = work.shapes.half_boxes(fragments, poses[fragments])
        return np.asarray((np.abs(poses[fragments, :2] - point) - halves).clip(0))

    distances = np.maximum(away(met.staying), away(met.moving))
    seen = (found["length"] > 0) & ~np.isin(met.staying, covered) & (distances < reach).all(1)
    if len(rows := np.flatnonzero(seen)):
        given = (met.staying[rows] == at.a) & (met.moving[rows] == at.b)
        row = rows[np.lexsort((-found["length"][rows], distances[rows].sum(1).round(), ~given))[0]]
        a, b, side = int(met.staying[row]), int(met.moving[row]), Side(found["side"][row])
    else:
        staying = np.setdiff1d(work.cluster(at.a), np.r_[movers, covered])
        a, side = int(staying[away(staying).sum(1).argmin()]) if len(staying) else at.a, Side.GAP
        b = int(movers[(away(movers).sum(1) + away(movers, poses[a, :2]).sum(1)).argmin()])
    pose = at.pose if (a, b) == at[:2] else Pose(*between(poses[a], poses[b]).tolist())
    return Laying(Join(a, b, side, pose), len(covered))
