"""The extreme learning machine that trains itself on each pile, and so learns its typeface or its hand.

It has a fixed random layer and a linear readout to a short code. The readout is fitted so that the
product of two codes picks the true partner of a patch of edge out of a batch: a log-likelihood ratio.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ROWS = 13  # of a patch
HIDDEN, CODE = 384, 24
SIGNS = np.repeat(np.array([1, -1], np.float32), CODE // 2)
BATCH, STEPS = 384, 200
LEARNING_RATE = 0.02
MOMENTUM, SMOOTHING = 0.9, 0.99  # Adam's two decay rates
RIDGE = 0.05  # hidden units are decorrelated so that few steps suffice, but not down to their noise
SAMPLE = 3000  # patches enough to measure the hidden units' spread
RAREST_MATCH = 7.0  # nats; a chance pair that scores higher is a true one, and is left out of the level


@dataclass(frozen=True)
class ELM:
    weights: np.ndarray
    bias: np.ndarray
    readout: np.ndarray
    offset: np.ndarray
    level: float = 0.0
    """The log of the mean odds of unrelated patches, which each product must lose."""

    def hidden(self, patches: np.ndarray) -> np.ndarray:
        units = patches.reshape(-1, len(self.weights)) @ self.weights
        units += self.bias
        return np.maximum(units, 0, out=units)

    def codes(self, window: np.ndarray) -> np.ndarray:
        """(samples, CODE) for an edge's ink window."""
        padded = window.take(np.arange(len(window) + ROWS - 1) - ROWS // 2, 0, mode="clip")
        return (
            self.hidden(patches_of(padded[:, : len(self.weights) // ROWS].clip(0))) @ self.readout
            + self.offset
        )


def patches_of(windows: np.ndarray) -> np.ndarray:
    """(..., samples - ROWS + 1, ROWS, depth): a view of the patch about each sample."""
    return sliding_window_view(windows, ROWS, axis=-2).mT


def trained(pairs: np.ndarray, rng: np.random.Generator) -> ELM:
    """`pairs` is (n, 2, ROWS, depth): patches from the two sides of the same cuts, in no order."""
    elm = _untrained(pairs[:SAMPLE, 0], rng)
    units = elm.hidden(pairs[:SAMPLE, 0])
    centre = units.mean(0)
    variances, axes = np.linalg.eigh((units - centre).T @ (units - centre) / len(units))
    whitener = axes / np.sqrt(np.maximum(variances, 0) + RIDGE)
    readout = rng.normal(0, 0.3 / np.sqrt(HIDDEN), (HIDDEN + 1, CODE)).astype(np.float32)
    mean, square = np.zeros_like(readout), np.zeros_like(readout)
    steps = min(STEPS, 20 + len(pairs) // 240)  # a handful of shreds is soon learnt
    for step in range(1, steps + 1):
        units = elm.hidden(pairs[rng.integers(len(pairs), size=BATCH)]) - centre
        codes = units @ (whitener @ readout[:-1]) + readout[-1]
        scores = (codes[::2] * SIGNS) @ codes[1::2].T
        pull = _contrast_gradient(scores)
        by_code = np.stack([pull @ codes[1::2], pull.T @ codes[::2]], 1).reshape(-1, CODE) * SIGNS
        gradient = np.vstack([whitener.T @ (units.T @ by_code), by_code.sum(0)])
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - SMOOTHING) * (gradient**2 - square)
        rate = LEARNING_RATE * (1 - step / (steps + 1)) * (1 - SMOOTHING**step) ** 0.5 / (1 - MOMENTUM**step)
        readout -= rate * mean / (np.sqrt(square) + 1e-8)
    level = np.log(np.exp(np.clip(scores[~np.eye(BATCH, dtype=bool)], -60, RAREST_MATCH)).mean())
    folded = whitener @ readout[:-1]
    return ELM(elm.weights, elm.bias, folded, readout[-1] - centre @ folded, float(level))


def _untrained(patches: np.ndarray, rng: np.random.Generator) -> ELM:
    """Each unit sees a few rows, mostly near the cut, and has its kink among the data."""
    depth = patches.shape[-1]
    row, column = np.mgrid[:ROWS, :depth].reshape(2, -1, 1)
    height, reach = (np.exp(rng.uniform(np.log(0.7), np.log(most), HIDDEN)) for most in (ROWS / 3, depth))
    middle = np.clip(rng.normal(ROWS // 2, ROWS / 5, HIDDEN), 0, ROWS - 1)
    field = np.exp(-0.5 * ((row - middle) / height) ** 2 - column / reach)
    weights = (rng.normal(size=field.shape) * np.where(field > 1e-4, field, 0)).astype(np.float32)
    inputs = patches.reshape(len(patches), -1) @ weights
    spread = inputs.std(0) + 1e-3
    kinks = inputs[rng.integers(len(inputs), size=HIDDEN), np.arange(HIDDEN)] / spread
    return ELM(weights / spread, rng.normal(-kinks, 0.3).astype(np.float32), np.zeros(0), np.zeros(0))


def _contrast_gradient(scores: np.ndarray) -> np.ndarray:
    """Of softmax cross-entropy along both rows and columns, with the true pairs on the diagonal."""
    odds = np.exp(np.clip(scores - np.median(scores.diagonal()), -30, 30))
    odds *= 1 / odds.sum(0) + 1 / odds.sum(1, keepdims=True)
    odds.flat[:: len(odds) + 1] -= 2
    return odds
