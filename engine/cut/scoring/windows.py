"""What each ELM looks at: windows of cells that grow coarser away from the cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

BLANK_KEPT = 0.15  # blank windows teach little, so most are dropped from training
INK_ABOVE_PAPER = 0.02
AT_ONCE = 1024  # windows, whose corners then stay in the processor's cache
ALIKE = 4  # cuts through the same rows of one fragment: the hardest to tell apart, as on a real page


@dataclass(frozen=True)
class EdgeWindow:
    """The shape of the windows that one pair of ELMs reads, and the size of those ELMs."""

    rows: int
    cell: int
    """The height of a row of cells, in pixels."""
    columns: tuple[int, ...]
    """The width of each column of cells, from the cut inwards."""
    stride: int
    """Pixels between windows along an edge."""
    weight: float
    """How far to believe this window, given that its windows overlap each other and those of other shapes."""
    hidden: int
    steps: int
    """Of training."""
    code: int = 16
    """How many numbers the ELM gives for a window."""
    detailed: bool = True
    """Whether the window is to tell apart cuts through the same lines of text."""

    @property
    def height(self) -> int:
        return self.rows * self.cell

    def within(self, depth: float) -> "EdgeWindow":
        """The same window, reaching no more than `depth` pixels from the cut."""
        ends = np.unique(np.minimum(np.cumsum(self.columns), max(int(depth), 1)))
        return replace(self, columns=tuple(np.diff(ends, prepend=0).tolist()))


class IntegralBands:
    """Bands laid end to end and summed, so that any cell's mean ink takes four look-ups.

    Bare rows lie between them, enough for windows up to `tallest` pixels high to overhang a band's end.
    """

    def __init__(self, bands: Sequence[np.ndarray], depth: int, tallest: int) -> None:
        self.lengths, gap = np.array([len(band) for band in bands]), tallest // 2 + 2
        self.starts = np.cumsum(self.lengths + gap) - self.lengths
        laid = np.zeros(((self.lengths + gap).sum() + gap, depth, bands[0].shape[2]), np.uint8)
        for start, band in zip(self.starts, bands, strict=True):
            laid[start : start + len(band), : band.shape[1]] = band[:, :depth]
        self._sums = np.atleast_3d(cv2.integral(laid, sdepth=cv2.CV_32S))

    def _corner_rows(self, window: EdgeWindow, band: np.ndarray, middle: np.ndarray) -> np.ndarray:
        """(rows + 1, n)."""
        return (
            self.starts[band]
            + middle
            - window.height // 2
            + window.cell * np.arange(window.rows + 1)[:, None]
        )

    def at_edge(
        self, window: EdgeWindow, band: np.ndarray, middle: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the windows at column 0 of each band, centred on row `middle`: which have any ink; those
        windows, (n, rows, columns, channels); and the mean ink of each one's darkest cell."""
        # Channels, columns, rows: NumPy is quick along the last axis only, so that is the long one.
        columns = np.diff(self._sums.T[:, np.cumsum((0, *window.columns))], axis=1)
        cells = _means(window, columns[..., window.cell :] - columns[..., : -window.cell])
        tops = self._corner_rows(window, band, middle)[:-1]
        darkest = cells.max((0, 1)).take(tops).max(0)
        inked = darkest > 0
        return inked, np.ascontiguousarray(cells.T).take(tops.T[inked], axis=0), darkest[inked]

    def inside(
        self, window: EdgeWindow, band: np.ndarray, middle: np.ndarray, cut: np.ndarray, way: int
    ) -> np.ndarray:
        """Windows that start at column `cut` and reach rightwards (`way` 1) or leftwards (-1)."""
        _, width, channels = self._sums.shape
        windows = np.empty((len(band), window.rows, len(window.columns), channels), np.float32)
        for start in range(0, len(band), AT_ONCE):
            run = slice(start, start + AT_ONCE)
            columns = np.clip(cut[run] + way * np.cumsum((0, *window.columns))[:, None], 0, width - 1)
            corners = self._corner_rows(window, band[run], middle[run])[:, None] * width + columns
            for channel in range(channels):
                sums = self._sums.ravel()[channel:].take(corners * channels)
                cells = _means(window, way * np.diff(np.diff(sums, axis=0), axis=1))
                windows[run, ..., channel] = cells.transpose(2, 0, 1)
        return windows


def _means(window: EdgeWindow, sums: np.ndarray) -> np.ndarray:
    """From the sums of cells, (..., columns, n)."""
    means = sums.astype(np.float32)
    means *= (1 / (255 * window.cell * np.array(window.columns, np.float32)))[:, None]
    return means


def imagined_cuts(
    bands: IntegralBands,
    widths: np.ndarray,
    window: EdgeWindow,
    lost: tuple[int, int],
    count: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The windows before and after cuts inside the bands, whose paper is `widths` pixels wide.

    Each cut loses between `lost` pixels and, if it loses any, slips by a pixel, as a blade makes it.
    """
    alike = ALIKE if window.detailed else 1
    tries = 3 * count // alike if window.detailed else count
    band = rng.choice(len(widths), tries, p=bands.lengths / bands.lengths.sum())
    middle = rng.integers(bands.lengths[band]) if window.rows > 1 else bands.lengths[band] // 2
    if window.detailed:
        whole_row = replace(window, rows=1, cell=window.height, columns=(max(int(np.median(widths)), 1),))
        ink = bands.inside(whole_row, band, middle, np.zeros(tries, int), 1).mean((1, 2, 3))
        kept = (ink > np.quantile(ink, 0.1) + INK_ABOVE_PAPER) | (rng.random(tries) < BLANK_KEPT)
        band, middle = (values[kept][: count // alike].repeat(alike) for values in (band, middle))
    gap, depth = rng.integers(lost[0], lost[1] + 1, len(band)), sum(window.columns)
    share = (np.arange(len(band)) % alike + rng.random(len(band))) / alike
    cut = depth + (share * (np.maximum(widths[band] - 2 * depth - gap, 0) + 1)).astype(int)
    slip = rng.integers(-1, 2, len(band)) if lost[1] else 0
    return bands.inside(window, band, middle, cut, -1), bands.inside(
        window, band, middle + slip, cut + gap, 1
    )
