"""Gaps: rows of a layout's joins whose pieces lie on one page without touching (see `Side.GAP`)."""

import numpy as np

from engine.editor.trials import rated
from engine.editor.workspace import Workspace
from engine.model import Join, Pose, Side, join_at
from engine.model.poses import between, compose, inverse, mirrored
from engine.model.tables import islands_of, open_gaps, touching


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
    filled = rows[(rows["side"] == Side.GAP) & ~open_gaps(rows)]
    work.joins.remove(work.both_faces(filled[work.rules.acceptances(filled) == 0]))


def close_up(work: Workspace, join: Join, before: np.ndarray, contacts: np.ndarray) -> None:
    """After b has come into a gap: shift the far side to where it fits b best, since its pose was a guess.

    `before` is a's island as it was, and `contacts` are the joins that b's move has just made.
    """
    beyond = contacts[~np.isin(contacts["a"], before) & (contacts["side"] != Side.GAP)]
    if not len(beyond):
        return
    met = join_at(beyond, int(beyond["score"].argmax())).swapped()
    ways = [way for way in work.scorer_of(met.a).align(*met[:3]) if way.same_as(met, work.shapes.pile)]
    work.joins.remove(work.both_faces(beyond))
    far = island(work, met.b)
    if ways and join.a not in far:
        shift = compose(np.array(work.pose(met.a) @ ways[0].pose), inverse(work.poses[met.b]))
        beyond = _shifted(work, far, shift, beyond)
    work.joins.put(work.both_faces(beyond))


def _shifted(work: Workspace, far: np.ndarray, shift: np.ndarray, contacts: np.ndarray) -> np.ndarray:
    """Move `far` if the decisions and its neighbours allow, and give its `contacts` as they then lie."""
    members, poses, gaps = work.cluster(far[0]), work.poses.copy(), work.joins_across(far)
    poses[far] = compose(shift, poses[far])
    rows = np.concatenate([gaps, contacts])
    rows["pose"] = between(poses[rows["a"]], poses[rows["b"]])
    accepted = (join for fragment in far.tolist() for join, _ in work.rules.accepted.get(fragment, ()))
    held = all(
        join.same_as(join._replace(pose=Pose(*between(poses[join.a], poses[join.b]))), work.shapes.pile)
        for join in accepted
    )
    if (
        not held
        or work.rules.forbidden(rows).any()
        or len(work.shapes.overlaps_among(members, poses[members]))
    ):
        return contacts
    backs = work.backs[far][work.backs[far] >= 0]
    if len(backs):
        front = far[work.backs[far] >= 0]
        work.poses[backs] = compose(work.poses[backs], mirrored(between(work.poses[front], poses[front])))
    work.poses[far] = poses[far]
    work.joins.put(work.both_faces(rows[: len(gaps)]))
    moved = touching(rows)
    found = work.scorer_of(int(far[0])).contacts(moved["a"], moved["b"], moved["pose"].astype(float))
    return rated(moved, found["log_odds"], work.scorer_of(int(far[0])).prior)
