"""The measures of Richter, Ries and Lienhart for torn pages: min-overlap, and average precision."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.graphs import spanning_forest
from engine.model import Evidence, Layout, Pose, Side
from engine.model.tables import keys_of
from engine.torn.evidence import TornEvidence
from engine.torn.outlines import Outlines
from engine.torn.seams import drift, measured, near_points, seams_at, seen_from_b, touching
from engine.torn.tables import best_first, first_of_each_pair, from_table

ADJACENT_FRAY = 2.0  # edges count as adjacent as if they frayed by this, which covers any true seam
CONNECTED = 25  # outline points; the paper likewise leaves out pairs that are only loosely connected
RIGHTLY_ALIGNED = 0.5  # the min-overlap from which the paper counts an alignment as a true positive


class TrueLayout(NamedTuple):
    """Where torn pieces really lay."""

    pages: np.ndarray
    """(n,): a number for each fragment's page, or -1 if the truth does not know the fragment."""
    poses: np.ndarray
    """(n, 3): each fragment's `Pose` on that page, in working pixels."""

    @classmethod
    def of(cls, places: Mapping[int, tuple[int, Pose]], count: int) -> "TrueLayout":
        """From the page and pose of those of `count` fragments that the truth knows."""
        pages, poses = zip(*(places.get(index, (-1, Pose())) for index in range(count)), strict=True)
        return cls(np.array(pages), np.array(poses))

    def together(self, seams: np.ndarray) -> np.ndarray:
        return (self.pages[seams["a"]] == self.pages[seams["b"]]) & (self.pages[seams["a"]] >= 0)

    def errors(self, outlines: Outlines, seams: np.ndarray) -> np.ndarray:
        """How many units each seam lies from its true place; infinite between pages."""
        seams = measured(outlines, seams, ADJACENT_FRAY)
        return np.where(self.together(seams), drift(outlines, seams, self.restored(seams)["motion"]), np.inf)

    def restored(self, seams: np.ndarray) -> np.ndarray:
        """The same pairs, as they really lay."""
        a, b = seams["a"], seams["b"]
        return seams_at(
            a, b, motions.between(motions.from_poses(self.poses[a]), motions.from_poses(self.poses[b]))
        )


class Ranking(NamedTuple):
    """Average precision at three stages. Its mean over pages is the paper's mAP."""

    pairs: float
    """Of the best alignment of each pair, out of all connected pairs."""
    pruned: float
    """Of their maximum spanning tree, out of the joins that a complete tree needs."""
    assembled: float
    """Likewise of the layout's spanning tree, which has passed the overlap check."""


def rank_case(evidence: Evidence, layout: Layout, places: Mapping[int, tuple[int, Pose]]) -> Ranking:
    """For a torn case. `places` has the true page and pose of each fragment that the truth knows."""
    truth = TrueLayout.of(places, len(layout.pages))
    return rank(
        TornEvidence.unpacked(evidence).outlines,
        from_table(evidence.candidates),
        from_table(layout.joins[layout.joins["side"] != Side.GAP]),
        truth,
    )


def rank(outlines: Outlines, candidates: np.ndarray, joins: np.ndarray, truth: TrueLayout) -> Ranking:
    """From scored `SEAMS`: the alignments proposed, and those that assembly made."""
    candidates = best_first(candidates)
    candidates = candidates[first_of_each_pair(candidates)]
    connected = connected_pairs(outlines, truth)
    right = min_overlaps(outlines, candidates, truth) >= RIGHTLY_ALIGNED
    counted = ~right | np.isin(keys_of(candidates), keys_of(connected))
    trees = (
        seams[spanning_forest(seams["a"], seams["b"], len(outlines))]
        for seams in (candidates, best_first(joins))
    )
    needed = len(spanning_forest(connected["a"], connected["b"], len(outlines)))
    pruned, assembled = (
        average_precision(min_overlaps(outlines, tree, truth) >= RIGHTLY_ALIGNED, needed) for tree in trees
    )
    return Ranking(average_precision(right[counted], len(connected)), pruned, assembled)


def average_precision(right: np.ndarray, positives: int) -> float:
    """Of ranked answers. Positives that are not among them count as misses."""
    precision = np.cumsum(right) / np.arange(1, len(right) + 1)
    return float(precision[right].sum() / max(positives, right.sum(), 1))


def connected_pairs(outlines: Outlines, truth: TrueLayout) -> np.ndarray:
    """`SEAMS`: the pairs that shared a stretch of tear, as they lay."""
    a, b = np.triu_indices(len(outlines), 1)
    seams = truth.restored(seams_at(a, b, motions.still(len(a))))
    seams = seams[
        truth.together(seams) & (np.abs(seams["motion"][:, 1]) < outlines.radii[a] + outlines.radii[b])
    ]
    lengths = np.bincount(_adjacent(outlines, seams)[1] // len(outlines.points), minlength=len(seams))
    return seams[lengths >= CONNECTED]


def min_overlaps(outlines: Outlines, seams: np.ndarray, truth: TrueLayout) -> np.ndarray:
    """Equation 5: how well the stretches that each alignment makes adjacent match the true ones."""
    overlaps = []
    for found, true in zip(
        _adjacent(outlines, seams), _adjacent(outlines, truth.restored(seams)), strict=True
    ):
        both, either = (
            np.bincount(combine(found, true) // len(outlines.points), minlength=len(seams))
            for combine in (np.intersect1d, np.union1d)
        )
        overlaps.append(both / np.maximum(either, 1))
    return np.minimum(*overlaps) * truth.together(seams)


def _adjacent(outlines: Outlines, seams: np.ndarray) -> list[np.ndarray]:
    """For a and for b: the outline points that touch the other piece, numbered apart for each seam."""
    stretches = []
    for side in (seen_from_b(seams), seams):
        near = near_points(outlines, side, ADJACENT_FRAY, within=10 * ADJACENT_FRAY)
        stretches.append((near.rows * len(outlines.points) + near.on_b)[touching(near, ADJACENT_FRAY)])
    return stretches
