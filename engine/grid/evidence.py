"""What speaks for and against a merge: the seams it closes, the lines of text, and the page's margins."""

from typing import NamedTuple

import numpy as np

from engine.grid.clusters import Clusters
from engine.grid.lines import Lines
from engine.grid.margins import INKED_EDGE
from engine.grid.outline import Outlines
from engine.grid.seams import Seams
from engine.model import Side

LONELY = 0.05  # the share of edges whose partner is missing or blank
BORDER = 2.0  # nats of margin-like edges at which a page border is as likely as a missing partner
FEWEST_CLUSTERS = 10  # even the last merge might have been with a piece that is not there
PITCH_WEIGHT = 1.6  # the pitch of lines is measured on whole rows, so it is trusted above single seams
LOW_SHARE = 0.15  # of a row's pieces, which may have a descender or a speck in its margin
ROW_GAP = 2.0  # nats of margin-like edges that any gap between two lines has
ROW_MARGIN = 3.0  # a row's top or bottom margin is one fact, worth this many edges
SHARED_ACROSS, SHARED_DOWN = 14.0, 3.0  # nats of a blank seam that only say that the lines of text agree
OPEN_EDGE_SHARE = 0.4  # of an open edge's cost is credited to a merge, since another merge might close it
OPEN_BETWEEN_ROWS = 0.3  # nats for each blank seam between rows, so that rows sit square on each other
BLANK_POWER, DOWN_POWER = 0.5, 0.6  # the sum of n blank seams along one cut is divided by n to this power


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
    chance = np.full(len(mover), np.log(LONELY * (len(clusters) + FEWEST_CLUSTERS)))
    across = np.bincount(merge, closed[:, 0] == Side.RIGHT, len(mover))
    flush, against = Outlines(clusters, seams).change(moves, across)
    return MergeEvidence(gain + flush - chance - against, anchored - chance - against, open_edge_cost)


def for_straight_cuts(clusters: Clusters, seams: Seams) -> MergeEvidence:
    cuts = clusters.straight_cuts
    return _for_groups(clusters, seams, clusters.seams, cuts, cuts.max(initial=0) + 1)


def objective(clusters: Clusters, seams: Seams) -> float:
    """The log odds of a whole arrangement, up to a constant, however it came about."""
    evidence, outlines = for_straight_cuts(clusters, seams), Outlines(clusters, seams).log_odds()
    return float(evidence.gain.sum() + evidence.open_edge_cost.sum() + outlines)


def _for_groups(
    clusters: Clusters, seams: Seams, closed: np.ndarray, group: np.ndarray, count: int
) -> MergeEvidence:
    side, a, b = closed.T
    down = side == Side.BELOW
    scores, borders = seams.of(closed), seams.scores.borders_of(closed)
    blank = (borders.min(0) > INKED_EDGE) & np.isfinite(scores)

    def total(values: np.ndarray, chosen: np.ndarray | None = None, power: float = 0) -> np.ndarray:
        groups, values = (group, values) if chosen is None else (group[chosen], values[chosen])
        return np.bincount(groups, values, count) / np.maximum(
            np.bincount(groups, minlength=count), 1
        ) ** float(power)

    # Blank seams along one cut all repeat one fact, so they count for less than their sum.
    limit = np.where(down, SHARED_DOWN, SHARED_ACROSS)
    shared = np.where(blank, np.clip(scores, -SHARED_DOWN, limit), 0)
    between_lines = blank & down
    anchored = total(scores - shared) + total(shared, blank & ~down, BLANK_POWER)
    spacing = total(shared, between_lines, DOWN_POWER)
    rows = np.unique(clusters.labels * len(seams) + clusters.cells[:, 1], return_inverse=True)[1]
    under, over = (_low_quantile(seams.borders[:, end], rows) for end in (Side.BELOW, Side.ABOVE))
    row_margins = under[rows[a]] + over[rows[b]] - ROW_GAP
    border = np.minimum(total(row_margins, down), ROW_MARGIN * total(row_margins, down, 1))
    lines, pitch = Lines(clusters, rows, seams.profiles), np.zeros(len(a))
    pitch[between_lines] = lines.odds(a[between_lines], b[between_lines])
    backed = between_lines & (np.minimum(seams.backs[a], seams.backs[b]) >= 0)
    pitch[backed] += lines.odds(seams.backs[a[backed]], seams.backs[b[backed]])
    spacing += PITCH_WEIGHT * total(pitch, between_lines, 1)
    anchored -= np.logaddexp(0, border - BORDER)
    open_cost = -np.log(LONELY * (1 + np.exp(borders))).sum(0)
    return MergeEvidence(
        anchored + spacing,
        anchored,
        total(np.where(between_lines, OPEN_BETWEEN_ROWS, OPEN_EDGE_SHARE * open_cost)),
    )


def _low_quantile(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Nearly the least of each group's values, which one descender or speck does not decide."""
    counts = np.bincount(groups)
    return values[np.lexsort((values, groups))][np.cumsum(counts) - counts + (LOW_SHARE * counts).astype(int)]
