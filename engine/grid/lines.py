"""Whether the lines of text keep their pitch across a cut that falls between two of them.

One fragment holds too few letters to place a line exactly. A row of them fixes it to under a pixel.
"""

import cv2
import numpy as np

from engine.grid.clusters import Clusters

FEWEST_PIECES = 3  # in a row, to place its lines
DROP_ROWS = 3  # pixels over which ink falls away under a baseline
CLEAR_DROP = 0.35  # of the row's steepest drop; descenders and crossbars fall by less
NEAREST_LINES = 10  # pixels
BINS = 2  # per pixel
WOBBLE = 0.7  # pixels by which a measured pitch varies
IRREGULAR = 0.06  # the share of gaps that follow no pitch
FEW_GAPS = 0.5  # and this many more, which matters while few have been seen
PILE_WEIGHT = 2.0  # a cluster's own gaps are pooled with this many of the pile's


class Lines:
    """The baselines of each row of each cluster, and the distances between them."""

    def __init__(self, clusters: Clusters, rows: np.ndarray, profiles: np.ndarray) -> None:
        """`rows` numbers each piece's row; `profiles` (pieces, height) is its mean ink by pixel row."""
        self._rows, self._labels = rows, clusters.labels
        height, sizes = profiles.shape[1], np.bincount(rows)
        self._above, self._below = np.full((2, len(sizes)), np.nan)
        wide = np.flatnonzero(sizes[rows] >= FEWEST_PIECES)
        if not len(wide):
            return
        wide = wide[np.argsort(rows[wide], kind="stable")]
        numbers, starts = np.unique(rows[wide], return_index=True)
        row, y = baselines(np.add.reduceat(profiles[wide], starts))
        self._above[numbers[row[::-1]]] = y[::-1]
        self._below[numbers[row]] = height - y
        self._owners, owner = np.unique(clusters.labels[wide[starts]], return_inverse=True)
        self._odds = _gap_odds(owner[row], row, y, len(self._owners), height)

    def odds(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(2, k): log ratios that pieces b lie below pieces a, by the pitch of each; 0 if it is unknown."""
        gaps = self._below[self._rows[a]] + self._above[self._rows[b]]
        known, odds = np.isfinite(gaps), np.zeros((2, len(a)))
        if known.any():
            owners = np.searchsorted(self._owners, self._labels[[a[known], b[known]]])
            odds[:, known] = self._odds[owners, np.rint(gaps[known] * BINS).astype(int)]
        return odds


def baselines(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each baseline's row of `profiles` and its height there, in order."""
    kernel = np.repeat([[1.0, -1.0]], DROP_ROWS, axis=1)
    drops = cv2.filter2D(profiles, -1, kernel, borderType=cv2.BORDER_REPLICATE)
    steepest = cv2.dilate(drops, np.ones((1, 2 * NEAREST_LINES + 1), np.uint8))
    peaks = (drops == steepest) & (drops > CLEAR_DROP * drops.max(1, keepdims=True))
    peaks[:, :DROP_ROWS] = peaks[:, -DROP_ROWS:] = False
    row, y = np.nonzero(peaks)
    before, at, after = (drops[row, y + offset] for offset in (-1, 0, 1))
    return row, y + (after - before) / np.maximum(2 * (2 * at - before - after), 1e-6)


def _gap_odds(owner: np.ndarray, row: np.ndarray, y: np.ndarray, owners: int, height: int) -> np.ndarray:
    """(owners, bins): how much likelier than chance each distance between baselines is in each cluster."""
    counts = np.zeros((owners, 2 * height * BINS + 1), np.float32)
    for apart in (1, 2, 3):  # a short line may go unseen, so further baselines count too
        same = row[apart:] == row[:-apart]
        np.add.at(
            counts, (owner[apart:][same], np.rint((y[apart:] - y[:-apart])[same] * BINS).astype(int)), 1
        )
    cv2.GaussianBlur(counts, (0, 1), WOBBLE * BINS, counts)
    counts += PILE_WEIGHT * counts.sum(0) / max(counts.sum(), 1)
    density = counts / np.maximum(counts.sum(1, keepdims=True), 1e-6) * height * BINS
    irregular = np.minimum(IRREGULAR + FEW_GAPS / np.maximum(counts.sum(1, keepdims=True), 1e-6), 1)
    return np.log(irregular + (1 - irregular) * density)
