"""What speaks for and against a merge: the seams it closes, the lines of text, and the page's margins."""

from typing import NamedTuple

import numpy as np

from engine.cut.assembly.lines import Lines
from engine.cut.assembly.outline import Outlines
from engine.cut.clusters import Clusters
from engine.cut.scoring.margins import INKED_EDGE
from engine.cut.seams import Seams
from engine.model import Side

LONELY = 0.05  # the share of edges whose partner is missing or blank
BORDER = 2.0  # nats of margin-like edges at which a page border is as likely as a missing partner
FEWEST_CLUSTERS = 10  # even the last merge might have been with a piece that is not there
PITCH_WEIGHT = 1.3  # the pitch of lines is measured on whole rows, so it is trusted above single seams
LOW_SHARE = 0.15  # of a row's pieces, which may have a descender or a speck in its margin
ROW_GAP = 2.0  # nats of margin-like edges that any gap between two lines has
ROW_MARGIN = 3.0  # a row's top or bottom margin is one fact, worth this many edges
SHARED_ACROSS, SHARED_DOWN = 14.0, 3.0  # nats of a blank seam that only say that the lines of text agree
VOTE = 0.1  # nats for each vote on which way up the writing is that a merge overrules
TOPSY_TURVY = 10.0  # nats at most, since some pages do hold writing upside down
SNUG = 0.4  # of what an open edge costs; the rest is not the merge's doing, as another may close it
SNUG_DOWN = 0.3  # nats for each blank seam between rows, so that rows sit square on each other
BLANK_POWER, DOWN_POWER = 0.5, 0.6  # the sum of n blank seams along one cut is divided by n to this power


class Evidence(NamedTuple):
    """Log odds for each of some groups of seams."""

    gain: np.ndarray
    """That they are true, rather than chance or a page's border."""
    firm: np.ndarray
    """The same without the blank cuts between lines of text, which suit any place along the line."""
    snug: np.ndarray
    """What it would cost to leave their edges open."""


def for_merges(
    clusters: Clusters,
    seams: Seams,
    moves: tuple[np.ndarray, np.ndarray, np.ndarray],
    merge: np.ndarray,
    closed: np.ndarray,
) -> Evidence:
    """For merges (mover, host, shift); `merge` says which of them closes each seam of `closed` (n, 3)."""
    mover, host, _ = moves
    gain, firm, snug = _for_groups(clusters, seams, closed, merge, len(mover))
    chance = np.full(len(mover), np.log(LONELY * (len(clusters) + FEWEST_CLUSTERS)))
    if seams.margin_model:
        across = np.bincount(merge, clusters.steps[closed[:, 0], 0], len(mover))
        flush, against = Outlines(clusters, seams, seams.margin_model).change(moves, across)
        gain += flush
        chance += against
    if seams.lattice.turning:
        votes = np.bincount(clusters.labels, seams.upright)
        chance += np.minimum(
            (np.abs(votes[mover]) + np.abs(votes[host]) - np.abs(votes[mover] + votes[host])) * VOTE,
            TOPSY_TURVY,
        )
    return Evidence(gain - chance, firm - chance, snug)


def worth(clusters: Clusters, seams: Seams) -> float:
    """The log odds of a whole arrangement, up to a constant, however it came about."""
    step, a, _ = clusters.seams.T
    down = (clusters.steps[step, 0] == 0).astype(int)
    cuts = np.unique(
        (clusters.labels[a] * 2 + down) * 2 * len(seams) + clusters.cells[a, down], return_inverse=True
    )[1]
    evidence = _for_groups(clusters, seams, clusters.seams, cuts, cuts.max(initial=0) + 1)
    outlines = Outlines(clusters, seams, seams.margin_model).worth() if seams.margin_model else 0
    return float(evidence.gain.sum() + evidence.snug.sum() + outlines)


def _for_groups(
    clusters: Clusters, seams: Seams, closed: np.ndarray, group: np.ndarray, count: int
) -> Evidence:
    step, a, b = closed.T
    down = clusters.steps[step, 0] == 0
    weights, margins = seams.of(closed), seams.margins_of(closed)
    blank = (margins.min(0) > INKED_EDGE) & np.isfinite(weights)

    def total(values: np.ndarray, chosen: np.ndarray | None = None, power: float = 0) -> np.ndarray:
        groups, values = (group, values) if chosen is None else (group[chosen], values[chosen])
        return np.bincount(groups, values, count) / np.maximum(
            np.bincount(groups, minlength=count), 1
        ) ** float(power)

    # Blank seams along one cut all repeat one fact, so they count for less than their sum.
    limit = np.where(down, SHARED_DOWN, SHARED_ACROSS)
    shared = np.where(blank, np.clip(weights, -SHARED_DOWN, limit), 0)
    between_lines = blank & down
    firm = total(weights - shared) + total(shared, blank & ~down, BLANK_POWER)
    spacing = total(shared, between_lines, DOWN_POWER)
    border = total(margins.sum(0), ~down) if seams.margin_model is None else np.zeros(count)
    if seams.profiles is None:
        border += total(margins.sum(0), down, 0.5)
    else:
        rows = np.unique(clusters.labels * len(seams) + clusters.cells[:, 1], return_inverse=True)[1]
        under, over = (_low_quantile(seams.margins[:, side], rows) for side in (Side.BELOW, Side.ABOVE))
        row_margins = under[rows[a]] + over[rows[b]] - ROW_GAP
        border += np.minimum(total(row_margins, down), ROW_MARGIN * total(row_margins, down, 1))
        lines, pitch = Lines(clusters, rows, seams.profiles), np.zeros(len(a))
        pitch[between_lines] = lines.odds(a[between_lines], b[between_lines])
        backed = between_lines & (np.minimum(seams.twins[a], seams.twins[b]) >= 0)
        pitch[backed] += lines.odds(seams.twins[a[backed]], seams.twins[b[backed]])
        spacing += PITCH_WEIGHT * total(pitch, between_lines, 1)
    firm -= np.logaddexp(0, border - BORDER)
    open_cost = -np.log(LONELY * (1 + np.exp(margins))).sum(0)
    return Evidence(firm + spacing, firm, total(np.where(between_lines, SNUG_DOWN, SNUG * open_cost)))


def _low_quantile(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Nearly the least of each group's values, which one descender or speck does not decide."""
    counts = np.bincount(groups)
    return values[np.lexsort((values, groups))][np.cumsum(counts) - counts + (LOW_SHARE * counts).astype(int)]
