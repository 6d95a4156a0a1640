"""The seam ELM: learns, from imagined cuts inside the pile's own pieces, how its writing runs on.

A window beside a cut goes through a fixed random layer. Canonical correlation analysis then finds, in closed
form, the readouts on which the two sides of a true cut agree. Taken as Gaussian, they give a log-likelihood
ratio: joined, against unrelated.
"""

from typing import NamedTuple

import cv2
import numpy as np

from engine.grid.bands import cell_means

LESSONS = 4000  # imagined cuts for one ELM
FEWEST_CUTS = 6  # through each piece that teaches
READOUTS = 32
RIDGE = 0.01  # hidden units are decorrelated, but not down to their noise
WIDEST = 1.5  # standard deviations of a readout; an edge may be like nothing inside the pieces
CLOSEST = 0.9  # no correlation is trusted beyond this, since ink is far from Gaussian
FAINT_INK = 0.3  # the power of a cell's ink that is read, since the tip of one letter places a whole line


class Window(NamedTuple):
    """What one ELM looks at: cells of mean ink, which grow coarser away from the cut."""

    rows: int
    cell: int
    """The height of a cell in pixels. 0 is the whole length of the edge."""
    columns: tuple[int, ...]
    """The width of each column of cells, from the cut inwards."""
    stride: int
    """Rows of cells between windows along an edge."""
    hidden: int
    weight: float
    """How far to believe it, given that windows overlap each other and what the network reads."""


def log_ratios(first: np.ndarray, second: np.ndarray, window: Window, rng: np.random.Generator) -> np.ndarray:
    """(n, n): of every seam, from the pieces as whole bands: as its `first` piece, and as its `second`."""
    ends = np.unique(np.minimum(np.cumsum(window.columns), max(int(0.45 * first.shape[2]), 1)))
    window = window._replace(columns=tuple(np.diff(ends, prepend=0).tolist()))
    first, second = (_in_rows(bands, window.cell) for bands in (first, second))
    lessons = _imagined_cuts(second, window, rng)
    layers = [_random_layer(side, window.hidden, rng) for side in lessons]
    units = [_hidden(side, *layer) for side, layer in zip(lessons, layers, strict=True)]
    centres = [side.mean(0) for side in units]
    *readouts, rho = _canonical(*(side - centre for side, centre in zip(units, centres, strict=True)))
    codes = []
    for bands, layer, centre, readout in zip((first, second), layers, centres, readouts, strict=True):
        windows = _windows(bands, window)
        hidden = _hidden(windows.reshape(-1, *windows.shape[2:]), *layer)
        codes.append(WIDEST * np.tanh((hidden @ readout - centre @ readout).reshape(len(bands), -1) / WIDEST))
    (u, v), rho = codes, np.resize(rho, codes[0].shape[1])
    pull = rho / (1 - rho**2)
    alone = (u**2 @ (pull * rho))[:, None] + v**2 @ (pull * rho) + np.log1p(-(rho**2)).sum()
    return window.weight * ((u * pull) @ v.T - alone / 2)


def _in_rows(bands: np.ndarray, cell: int) -> np.ndarray:
    """float32 (n, rows of cells, depth, channels)."""
    count, length, depth, channels = bands.shape
    rows = max(length // cell, 1) if cell else 1
    if rows < length:
        kept = bands[:, : length - length % rows].reshape(-1, depth * channels)
        bands = cv2.resize(kept, (depth * channels, count * rows), interpolation=cv2.INTER_AREA)
    return bands.reshape(count, rows, depth, channels)


def _windows(bands: np.ndarray, window: Window) -> np.ndarray:
    """(n, windows, rows, channels, columns), at column 0 of the bands. They overhang the ends."""
    near = bands[:, :, : sum(window.columns)].swapaxes(2, 3).astype(np.float32)
    cells = (near.reshape(-1, near.shape[3]) @ cell_means(window.columns)).reshape(*near.shape[:3], -1)
    cells = np.pad(cells**FAINT_INK, ((0, 0), (window.rows // 2, window.rows // 2), (0, 0), (0, 0)))
    tops = np.arange(min(window.stride, bands.shape[1]) // 2, bands.shape[1], window.stride)
    return cells[:, tops[:, None] + np.arange(window.rows)]


def _imagined_cuts(bands: np.ndarray, window: Window, rng: np.random.Generator) -> list[np.ndarray]:
    """The windows before and after cuts through the pieces."""
    depth, each = sum(window.columns), -(-bands.shape[1] // window.stride)
    places = rng.permutation(np.arange(depth, max(bands.shape[2] - depth, depth) + 1))
    places = places[: max(FEWEST_CUTS, LESSONS // (len(bands) * each))]
    before, after = [], []
    for cut in places.tolist():
        some = bands[rng.permutation(len(bands))[: 1 + LESSONS // (len(places) * each)]]
        before.append(_windows(some[:, :, cut - 1 :: -1], window))
        after.append(_windows(some[:, :, min(cut, bands.shape[2] - depth) :], window))
    return [np.concatenate(side).reshape(-1, *side[0].shape[2:]) for side in (before, after)]


def _random_layer(
    windows: np.ndarray, hidden: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases. Each unit sees a few rows, mostly near the cut, and has its kink among the data."""
    _, rows, channels, columns = windows.shape
    row, _, column = np.mgrid[:rows, :channels, :columns].reshape(3, -1, 1)
    height = np.exp(rng.uniform(np.log(0.7), np.log(max(rows / 3, 1)), hidden))
    reach = np.exp(rng.uniform(np.log(0.5), np.log(columns), hidden))
    field = np.exp(-0.5 * ((row - rng.uniform(0, rows - 1, hidden)) / height) ** 2 - column / reach)
    weights = (rng.normal(size=field.shape) * np.where(field > 1e-4, field, 0)).astype(np.float32)
    inputs = windows.reshape(len(windows), -1) @ weights
    spread = inputs.std(0) + 1e-3
    kinks = inputs[rng.integers(len(inputs), size=hidden), np.arange(hidden)] / spread
    return weights / spread, rng.normal(-kinks, 0.3).astype(np.float32)


def _hidden(windows: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    units = windows.reshape(len(windows), -1) @ weights
    units += bias
    return np.maximum(units, 0, out=units)


def _canonical(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For centred, paired rows: the readouts of each that correlate best, and those correlations."""
    first, second = (
        np.linalg.inv(np.linalg.cholesky(side.T @ side / len(side) + RIDGE * np.eye(side.shape[1]))).T
        for side in (one, other)
    )
    left, rho, right = np.linalg.svd(first.T @ (one.T @ other / len(one)) @ second)
    found = first @ left[:, :READOUTS], second @ right[:READOUTS].T, np.minimum(rho[:READOUTS], CLOSEST)
    return found[0].astype(np.float32), found[1].astype(np.float32), found[2].astype(np.float32)
