"""Gaps: rows of a layout's joins whose pieces lie on one page without touching (see `Side.GAP`)."""

import numpy as np

from engine.editor.trials import rated
from engine.editor.workspace import Workspace
from engine.model import Join, Pose, Side, join_at
from engine.model.poses import between, compose, inverse, mirrored
from engine.model.tables import islands_of, open_gaps, stacked


def facing_side(join: Join, sizes: np.ndarray) -> Side:
    """The edge of a cut piece, a, beyond which b lies."""
    x, y = np.divide(join.pose[:2], sizes[join.a] + sizes[join.b])
    return Side.RIGHT.turned(np.arctan2(y, x))


def island(work: Workspace, fragment: int) -> np.ndarray:
    """The part of the fragment's cluster that can be reached from it without crossing a gap."""
    members = work.cluster(fragment)
    labels = islands_of(members, work.joins.at(members))
    return members[labels == labels[np.searchsorted(members, fragment)]]


def drop_filled(work: Workspace, fragments: np.ndarray) -> None:
    """On these fragments' pages, which are given whole, remove the gaps that contacts have bridged.

    One that an operator accepted stays, since it must hold again if those contacts are undone.
    """
    rows = work.joins.at(fragments)
    accepted = work.accepted(rows)
    filled = (rows["side"] == Side.GAP) & ~open_gaps(rows, accepted)
    work.joins.remove(work.both_faces(rows[filled & ~accepted]))


def close_up(work: Workspace, near_side: np.ndarray, contacts: np.ndarray) -> None:
    """After pieces have come into a gap: shift its far side to fit them, since that side's pose was a guess.

    `near_side` is the island that they were joined to, and `contacts` are the joins that they have just made.
    """
    beyond = contacts[~np.isin(contacts["a"], near_side)]
    if not len(beyond):
        return
    met = join_at(beyond, int(beyond["score"].argmax())).swapped()
    work.joins.remove(work.both_faces(beyond))
    far = island(work, met.b)
    if len(gaps := work.joins_across(far)):
        ways = [way for way in work.scorer_of(met.a).align(*met[:3]) if way.same_as(met, work.shapes.pile)]
        if ways and met.a not in far:
            shift = compose(np.array(work.pose(met.a) @ ways[0].pose), inverse(work.poses[met.b]))
            beyond = _shifted(work, far, shift, gaps, beyond)
    work.joins.put(work.both_faces(beyond))


def _shifted(
    work: Workspace, far: np.ndarray, shift: np.ndarray, gaps: np.ndarray, contacts: np.ndarray
) -> np.ndarray:
    """Move `far` if the decisions and its neighbours allow, and give the `contacts` as they then lie."""
    members, poses, rows = work.cluster(far[0]), work.poses.copy(), stacked(gaps, contacts)
    poses[far] = compose(shift, poses[far])
    rows["pose"] = between(poses[rows["a"]], poses[rows["b"]])
    accepted = (join for fragment in far.tolist() for join, _ in work.rules.accepted.get(fragment, ()))
    lying = ((join, Pose(*between(poses[join.a], poses[join.b]))) for join in accepted)
    if (
        not all(join.same_as(join._replace(pose=pose), work.shapes.pile) for join, pose in lying)
        or work.rules.forbidden(rows).any()
        or len(work.shapes.overlaps_among(members, poses[members]))
    ):
        return contacts
    fronts = far[work.backs[far] >= 0]
    backs = work.backs[fronts]
    work.move(backs, poses=compose(work.poses[backs], mirrored(between(work.poses[fronts], poses[fronts]))))
    work.move(far, poses=poses[far])
    work.joins.put(work.both_faces(rows[: len(gaps)]))
    moved, scorer = rows[len(gaps) :], work.scorer_of(int(far[0]))
    found = scorer.contacts(moved["a"], moved["b"], moved["pose"].astype(float))
    return rated(moved, found["log_odds"], scorer.prior)
