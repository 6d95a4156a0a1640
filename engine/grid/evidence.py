"""What speaks for and against a merge: the seams it closes, the lines of text, and the page's margins."""

from typing import NamedTuple

import numpy as np

from engine.grid.clusters import Clusters
from engine.grid.outline import PageShapes
from engine.grid.seams import Seams
from engine.grid.stacking import stacking_odds
from engine.model import Side

LONELY = 0.05  # the share of edges whose partner is missing or blank
FEWEST_CLUSTERS = 10  # even the last merge might have been with a piece that is not there
SHARED = -3.0, 14.0  # nats of a blank seam within a row that only say whether the lines of text agree
OPEN_EDGE_SHARE = 0.4  # of an open edge's cost is credited to a merge, since another merge might close it
OPEN_BETWEEN_ROWS = 0.3  # nats for each blank seam between rows, so that rows sit square on each other


class MergeEvidence(NamedTuple):
    """Log odds for each of some groups of seams."""

    gain: np.ndarray
    """That they are true, rather than chance or a page's border."""
    anchored: np.ndarray
    """The same without the blank cuts between lines of text, which suit any place along the line."""
    open_edge_cost: np.ndarray
    """What it would cost to leave their edges open."""


def for_merges(
    clusters: Clusters,
    seams: Seams,
    moves: tuple[np.ndarray, np.ndarray, np.ndarray],
    merge: np.ndarray,
    closed: np.ndarray,
) -> MergeEvidence:
    """For merges (mover, host, shift); `merge` says which of them closes each seam of `closed` (n, 3)."""
    mover = moves[0]
    gain, anchored, open_edge_cost = _for_groups(clusters, seams, closed, merge, len(mover))
    chance = by_chance(clusters)
    across = np.bincount(merge, closed[:, 0] == Side.RIGHT, len(mover))
    flush, against = PageShapes(clusters, seams).change(moves, across)
    return MergeEvidence(gain + flush - chance - against, anchored - chance - against, open_edge_cost)


def by_chance(clusters: Clusters) -> float:
    """The nats that a merge pays, since some stranger will suit an edge that has no partner."""
    return float(np.log(LONELY * (len(clusters) + FEWEST_CLUSTERS)))


def for_straight_cuts(clusters: Clusters, seams: Seams) -> MergeEvidence:
    cuts = clusters.straight_cuts
    return _for_groups(clusters, seams, clusters.seams, cuts, cuts.max(initial=0) + 1)


def objective(clusters: Clusters, seams: Seams) -> float:
    """The log odds of a whole arrangement, up to a constant, however it came about."""
    evidence, outlines = for_straight_cuts(clusters, seams), PageShapes(clusters, seams).log_odds()
    return float(evidence.gain.sum() + evidence.open_edge_cost.sum() + outlines)


def _for_groups(
    clusters: Clusters, seams: Seams, closed: np.ndarray, group: np.ndarray, count: int
) -> MergeEvidence:
    scores, blank, down = seams.of(closed), seams.blank(closed), closed[:, 0] == Side.BELOW

    def total(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(group, np.where(chosen, values, 0), count).astype(float)

    # Blank seams down one cut all repeat one fact, so they count for less than their sum.
    shared = scores.clip(*SHARED) * blank
    across = total(scores - shared, ~down) + total(shared, ~down) / np.sqrt(total(blank, ~down).clip(1))
    stacked = total(scores, np.isinf(scores))
    if down.any():
        cuts, cut = np.unique(group[down], return_inverse=True)
        stacked[cuts] += stacking_odds(clusters, seams, closed[down], cut)
    open_cost = -OPEN_EDGE_SHARE * np.log(LONELY * (1 + np.exp(seams.scores.borders_of(closed)))).sum(0)
    return MergeEvidence(
        across + stacked,
        across + np.minimum(stacked, total(scores, down & ~blank)),
        np.bincount(group, np.where(blank & down, OPEN_BETWEEN_ROWS, open_cost), count),
    )
