"""Which row of a grid lies below which, where the cut between them falls between two lines of text.

No edge shows that. But two such rows are written in one type beside the cut, keep the pitch of the lines
across it, and share the page's margins. A row fixes all three far better than a single piece can.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from engine.grid.appearance import INKED, NARROWEST_MARGIN
from engine.grid.lines import FEWEST_PIECES, baselines
from engine.metric import Metric, mates
from engine.model import Fragment, Side
from engine.model.tables import clusters_of, swapped
from engine.nearest import nearest
from engine.strokes import STROKE_TRAITS, ink_of, stroke_traits

BESIDE = 66  # pixels from the cut in which the type is read: one line, or two
LOOKED_UP = 48  # rows for each row, by their type alone
TYPE_WEIGHT = 0.5  # the axes of type are not independent, nor Gaussian
TYPE_FLOOR = 0.1  # the variance left in the mean type of any number of pieces
UNLIKE = -3.0  # nats at most against two types, since a page may have both
WOBBLE = 1.0  # pixels by which a measured gap or margin varies
REGULAR = 0.75  # the share of cuts across which the pitch holds
ALIGNED = 0.7  # and the margin on one side
UNMATCHED = 0.5  # the share of open rows that have no partner among the rest
LIKELY = 0.25  # the chance from which two clusters are tried together; a wrong guess only costs time


def row_fields(height: int) -> list[tuple]:
    """What a piece's sketch holds for this. `ends` are its top and its bottom; `depths`, left and right."""
    ends = [("traits", "<f2", STROKE_TRAITS), ("weight", "<f4")]
    return [("ends", ends, 2), ("profile", "u1", (height,)), ("depths", "<i2", 2)]


def describe(rows: np.ndarray, fragments: Sequence[Fragment]) -> None:
    """Fill in the `row_fields`."""
    for row, fragment in zip(rows, fragments, strict=True):
        grey, ink = fragment.grey, ink_of(fragment.grey, fragment.mask)
        row["ends"][:] = [stroke_traits(ink[:BESIDE]), stroke_traits(ink[-BESIDE:])]
        profile = (255 - grey.mean(1))[: len(row["profile"])]
        row["profile"][: len(profile)] = profile
        inked = grey.min(0) < INKED
        row["depths"] = inked.argmax(), inked[::-1].argmax()


class Rows(NamedTuple):
    """Runs of pieces that are joined side by side."""

    labels: np.ndarray
    """(pieces,): each one's row."""
    ends: np.ndarray
    """(rows, 2): the first and the last piece of each."""

    @classmethod
    def of(cls, count: int, a: np.ndarray, b: np.ndarray) -> "Rows":
        """From the seams that have b to the right of a."""
        labels = clusters_of(count, a, b)
        ends = np.zeros((labels.max() + 1, 2), int)
        for end, closed in enumerate((b, a)):
            pieces = np.setdiff1d(np.arange(count), closed)
            ends[labels[pieces], end] = pieces
        return cls(labels, ends)

    def summed(self, values: np.ndarray) -> np.ndarray:
        count = len(self.labels)
        return csr_array((np.ones(count, np.float32), (self.labels, np.arange(count)))) @ values


def bridges(sketches: np.ndarray, joins: np.ndarray, open_sides: np.ndarray) -> np.ndarray:
    """(2, k): pairs of pieces from clusters that probably meet. Each cluster asks among the larger ones."""
    count, across = len(sketches), joins[joins["side"] % 2 == 0]
    across = swapped(across, across["side"] == Side.LEFT)
    rows, clusters = Rows.of(count, across["a"], across["b"]), clusters_of(count, joins["a"], joins["b"])
    sizes, pieces = np.bincount(rows.labels), rows.ends[:, 0]
    lowers, uppers = (
        np.flatnonzero((sizes >= FEWEST_PIECES) & (rows.summed(open_sides[:, side]) > sizes / 2))
        for side in (Side.ABOVE, Side.BELOW)
    )
    if not len(lowers) or not len(uppers):
        return np.zeros((2, 0), int)
    upper, lower, nats = _by_type(sketches["ends"], rows, clusters, uppers, lowers)
    nats += _by_pitch(rows.summed(sketches["profile"]), sizes, clusters[pieces], upper, lower)
    nats += _by_margins(sketches["depths"], rows, clusters, upper, lower)

    odds, found = np.exp(nats, dtype=float) * (clusters[pieces[upper]] != clusters[pieces[lower]]), []
    bulk = np.bincount(clusters)[clusters]
    for own, other in (pieces[upper], pieces[lower]), (pieces[lower], pieces[upper]):
        same_cluster = np.unique(own * count + clusters[other], return_inverse=True)[1]
        chances = np.bincount(same_cluster, odds)[same_cluster] / (
            np.bincount(own, odds)[own] + UNMATCHED * len(lowers)
        )
        found.append(np.stack([own, other])[:, (chances > LIKELY) & (bulk[own] <= bulk[other])])
    return np.hstack(found)


def _by_type(
    ends: np.ndarray, rows: Rows, clusters: np.ndarray, uppers: np.ndarray, lowers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs whose type is most alike, and their log ratios. Pieces of one cluster teach what is alike."""
    one, other = mates(clusters)
    metric = Metric.fitted(ends[one, 1], ends[other, 0])
    means, noises = [], []
    for end in ends.T:
        weights = rows.summed(end["weight"]) + 1e-3
        means.append(rows.summed(metric.places(end) * end["weight"][:, None]) / weights[:, None])
        noises.append(TYPE_FLOOR + 1 / weights)
    found, _ = nearest(means[0][lowers], means[1][uppers], LOOKED_UP)
    query, rank = np.nonzero(found >= 0)
    upper, lower = uppers[query], lowers[found[query, rank]]
    ratios = metric.log_ratio(np.vstack(means), np.hstack(noises), upper + len(means[0]), lower)
    return upper, lower, np.maximum(TYPE_WEIGHT * ratios, UNLIKE)


def _by_pitch(
    profiles: np.ndarray, sizes: np.ndarray, owners: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> np.ndarray:
    """The gap across the cut is held against the gaps between lines in both rows' clusters."""
    row, y = baselines(profiles * (sizes >= FEWEST_PIECES)[:, None].astype(np.float32))
    lines = np.full((len(sizes), np.bincount(row, minlength=1).max() + 1), np.nan)
    lines[row, np.arange(len(row)) - np.searchsorted(row, row)] = y
    first, last = np.sort(lines, axis=1)[:, :2], -np.sort(-lines, axis=1)[:, :2]
    inner = np.flatnonzero(np.diff(row) == 0)
    gaps, cluster = np.diff(y)[inner], owners[row[inner]]
    counts = np.bincount(cluster, minlength=owners.max() + 1)
    ordered = np.append(gaps[np.lexsort((gaps, cluster))], np.nan)
    pitches = ordered[np.where(counts, np.cumsum(counts) - (counts + 1) // 2, -1)]
    usual = np.abs(gaps - pitches[cluster]) < 2 * WOBBLE
    pitches += np.bincount(cluster, usual * (gaps - pitches[cluster]), len(counts)) / np.maximum(counts, 1)
    pitch = pitches[np.where(counts[owners[upper]] > counts[owners[lower]], owners[upper], owners[lower])]
    pitch = np.maximum(pitch, 1e-9)[:, None, None]  # it is 0 where a cluster's lines coincide
    # Two baselines on each side are tried, since a line that the cut grazes may be misplaced.
    across = profiles.shape[1] - last[upper, :, None] + first[lower, None, :]
    fits, known = pitch * _bell(across - np.rint(across / pitch) * pitch), np.isfinite(across + pitch)
    return np.log(1 - REGULAR + REGULAR * (np.nansum(fits, (1, 2)) + 1e-6) / (known.sum((1, 2)) + 1e-6))


def _by_margins(
    depths: np.ndarray, rows: Rows, clusters: np.ndarray, upper: np.ndarray, lower: np.ndarray
) -> np.ndarray:
    """A cluster's margin is the least depth of blank at which two of its rows end, or else a lone row's."""
    nats, sizes = np.zeros(len(upper)), np.bincount(rows.labels)
    chance = ALIGNED * np.minimum(sizes[upper], sizes[lower]) / np.maximum(sizes[upper], sizes[lower])
    for side in 0, 1:
        pieces = rows.ends[:, side]
        depth, owners = depths[pieces, side], clusters[pieces]
        votes = csr_array(((depth > NARROWEST_MARGIN) * (1 - depth / 1e4), (owners, depth)))
        margins = votes.argmax(axis=1)
        one, other = margins[owners[upper]], margins[owners[lower]]
        spread = max(np.ptp(np.quantile(margins[margins > 0], [0.1, 0.9])), 1) if margins.any() else 1
        aligned = np.log(1 - chance + chance * spread * _bell(one - other))
        nats += aligned * (np.minimum(one, other) > 0)
    return nats


def _bell(pixels: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (pixels / WOBBLE) ** 2) / (WOBBLE * np.sqrt(2 * np.pi))
