"""The seam ELM: learns from the fragments' own interiors what a true seam looks like.

Each side of a cut has an extreme learning machine: a fixed random ReLU layer and a linear readout to a
short code. The readouts are fitted so that the dot product of two codes picks the true partner out of a
batch, which makes it a log-likelihood ratio: joined, against unrelated.
"""

from dataclasses import dataclass

import cv2
import numpy as np

BATCH = 256
LEARNING_RATE = 0.02
MOMENTUM, SMOOTHING = 0.9, 0.99  # Adam's two decay rates
WHITENING_RIDGE = 0.05  # hidden units are decorrelated so that few steps suffice, but not down to their noise
SAMPLE = 2048  # windows enough to measure the hidden units' spread
SCORE_RANGE = -25, 45  # nats from the usual true pair's score, within which float32 holds the odds
RAREST_MATCH = 7.0  # nats; a chance pair that scores higher is a true one, and is left out of the level


@dataclass(frozen=True)
class ELM:
    """One side's ELM."""

    weights: np.ndarray
    bias: np.ndarray
    readout: np.ndarray
    offset: np.ndarray

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        """Codes (n, code + 1) for windows (n, rows, columns, channels)."""
        return _hidden(windows, self.weights, self.bias) @ self.readout + self.offset


def fit(
    before: np.ndarray, after: np.ndarray, rng: np.random.Generator, *, hidden: int, code: int, steps: int
) -> tuple[ELM, ELM]:
    """Fit both sides to the windows before and after the same cuts, where any run of them makes a batch."""
    windows = before, after
    layers = [_random_layer(side[:SAMPLE], hidden, rng) for side in windows]
    whitenings = [
        _whitening(_hidden(side[:SAMPLE], *layer)) for side, layer in zip(windows, layers, strict=True)
    ]
    readouts = rng.normal(0, 0.3 / np.sqrt(hidden), (2, hidden + 1, code)).astype(np.float32)
    mean, square, gradient = (np.zeros_like(readouts) for _ in range(3))

    def folded(side: int) -> tuple[np.ndarray, np.ndarray]:
        centre, whitener = whitenings[side]
        readout = whitener @ readouts[side, :-1]
        return readout, readouts[side, -1] - centre @ readout

    for step in range(1, steps + 1):
        start = rng.integers(max(len(before) - BATCH, 1))
        units = [_hidden(windows[side][start : start + BATCH], *layers[side]) for side in (0, 1)]
        codes = [units[side] @ readout + offset for side, (readout, offset) in enumerate(map(folded, (0, 1)))]
        for side, by_code in enumerate(_contrast_gradients(*codes)):
            centre, whitener = whitenings[side]
            gradient[side, -1] = total = by_code.sum(0)
            gradient[side, :-1] = whitener.T @ (units[side].T @ by_code - centre[:, None] * total)
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - SMOOTHING) * (gradient**2 - square)
        rate = LEARNING_RATE * (1 - step / (steps + 1)) * (1 - SMOOTHING**step) ** 0.5 / (1 - MOMENTUM**step)
        readouts -= rate * mean / (np.sqrt(square) + 1e-8)

    first, second = (ELM(*layers[side], *folded(side)) for side in (0, 1))
    chance = first(before[: SAMPLE // 4]) @ second(after[-SAMPLE // 4 :]).T
    level = np.log(np.exp(np.clip(chance, -60, RAREST_MATCH)).mean())
    return _with_constant(first, 1.0), _with_constant(second, -level)


def _hidden(windows: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    units = windows.reshape(len(windows), len(weights)) @ weights
    units += bias
    if len(units):  # OpenCV refuses an empty array, but is three times as fast as NumPy's maximum
        cv2.threshold(units, 0, 0, cv2.THRESH_TOZERO, units)
    return units


def _random_layer(
    windows: np.ndarray, hidden: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit sees a few rows, mostly near the cut, and has its kink among the data."""
    _, rows, columns, channels = windows.shape
    row, column = np.mgrid[:rows, :columns].reshape(2, -1, 1).repeat(channels, axis=1)
    height = np.exp(rng.uniform(np.log(0.7), np.log(max(rows / 3, 1)), hidden))
    reach = np.exp(rng.uniform(np.log(0.5), np.log(columns), hidden))
    field = np.exp(-0.5 * ((row - rng.uniform(0, rows - 1, hidden)) / height) ** 2 - column / reach)
    weights = (rng.normal(size=field.shape) * np.where(field > 1e-4, field, 0)).astype(np.float32)
    inputs = windows.reshape(len(windows), -1) @ weights
    spread = inputs.std(0) + 1e-3
    kinks = inputs[rng.integers(len(inputs), size=hidden), np.arange(hidden)] / spread
    return weights / spread, rng.normal(-kinks, 0.3).astype(np.float32)


def _whitening(units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centre = units.mean(0)
    centred = units - centre
    variances, axes = np.linalg.eigh(centred.T @ centred / len(units))
    return centre, axes / np.sqrt(np.maximum(variances, 0) + WHITENING_RIDGE)


def _contrast_gradients(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By each side's codes, of the softmax cross-entropy with which both sides pick their true partners.

    For one code it is the other side's codes, weighted by both softmaxes, less twice its partner's.
    """
    odds = first @ second.T
    odds -= np.trace(odds) / len(odds)
    cv2.exp(odds.clip(*SCORE_RANGE, out=odds), odds)
    ones = np.ones((len(odds), 1), np.float32)
    rows, columns = odds @ ones, odds.T @ ones

    def gradient(
        odds: np.ndarray, other: np.ndarray, own_sums: np.ndarray, other_sums: np.ndarray
    ) -> np.ndarray:
        both, size = odds @ np.concatenate([other, other / other_sums], axis=1), other.shape[1]
        return both[:, :size] / own_sums + both[:, size:] - 2 * other

    return gradient(odds, second, rows, columns), gradient(odds.T, first, columns, rows)


def _with_constant(elm: ELM, constant: float) -> ELM:
    """One more number in the code, so that the dot product is 0 for no evidence either way."""
    readout = np.pad(elm.readout, ((0, 0), (0, 1)))
    return ELM(elm.weights, elm.bias, readout, np.append(elm.offset, np.float32(constant)))
