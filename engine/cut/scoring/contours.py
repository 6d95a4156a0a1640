"""Whether two edges wander together.

A shredder tears as much as it cuts, so both sides of a seam have the same wiggles, with ink or without.
Each edge is split into octaves of wavelength, and the two sides of a true seam are taken to be Gaussian
with some correlation in each. The pile's own clearest seams say how much, which may be none at all.

The shape of the wiggles is compared sample by sample, and their depth only once for the whole edge.
Otherwise any two straight edges would agree hundreds of times over.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from engine.cut.scoring.coder import Span
from engine.model import Fragment, Side

OCTAVES = 1.5 * 2.0 ** np.arange(6)  # pixels of smoothing; a slower wander is the strip's own bend
STRIDES = np.rint(2 * OCTAVES[:-1]).astype(int)  # pixels between nearly independent samples of each
END_WIDTH = 0.3  # a row whose width is further than this from the usual lies in a ragged end
WEIGHT = 0.7  # of the log-likelihood ratio, since neighbouring octaves overlap
FEW_SAMPLES = 10  # so many samples halve a measured correlation
CLOSEST = 0.85  # no correlation is trusted beyond this, because a fold or a burr spoils any edge
SQUASH = 2.0  # usual wiggles, beyond which a deeper one counts only by its logarithm
NEIGHBOURHOOD = 301  # pixels of edge over which the depth of its wiggles is measured
FOLDED = 2.0  # nats of misfit from which a fold is the likelier cause
FEWEST_ROWS = 10  # for a contour
ENDS = 0.025  # the share of an edge that is dropped at each end, where all strips are worn alike


@dataclass(frozen=True, eq=False)
class ContourCoder:
    wiggles: np.ndarray
    """(rows, 2, octaves): the left and right edges of all the fragments, end to end. Their variance is 1,
    or less where an edge is straighter than usual."""
    variances: np.ndarray
    """The same shape: that variance. A straight edge shows only the scanner's noise, and says little."""
    roughness: np.ndarray
    """(fragments, 2): the log depth of each edge's wiggles, in standard deviations from the pile's mean."""
    lengths: np.ndarray
    correlation: np.ndarray
    """(octaves,): of the wiggles across a true seam."""
    roughness_correlation: float = 0.0

    @classmethod
    def of(cls, fragments: Sequence[Fragment]) -> "ContourCoder":
        wiggles = np.concatenate([octaves_of(fragment) for fragment in fragments])
        usual = np.median(np.abs(wiggles[::7]), axis=(0, 1)) + 1e-3
        wiggles = np.arcsinh(wiggles / (SQUASH * usual))
        lengths = np.array([len(fragment.mask) for fragment in fragments])
        squares = np.split((wiggles**2).reshape(len(wiggles), -1), np.cumsum(lengths)[:-1])
        local = (
            np.vstack([cv2.blur(own, (1, NEIGHBOURHOOD)) for own in squares]).reshape(wiggles.shape).clip(0)
        )
        # Wiggles of half the usual variance, or less, are given no say.
        variances = np.clip(2 * local / (np.median(local[::7], axis=(0, 1)) + 1e-6) - 1, 0, 1) * (
            wiggles != 0
        )
        depths = np.log(
            np.add.reduceat(local.mean(2), np.cumsum(lengths) - lengths) / lengths[:, None] + 1e-3
        )
        roughness = ((depths - depths.mean()) / (depths.std() + 1e-3)).astype(np.float32)
        return cls(
            wiggles * np.sqrt(variances / (local + 1e-6)),
            variances,
            roughness,
            lengths,
            np.zeros(len(STRIDES)),
        )

    def fitted(self, span: Span, seams: np.ndarray) -> "ContourCoder":
        """With the correlation across these `SCORED` seams."""
        a, b, slides = seams["a"], seams["b"], np.rint(seams["slide"]).astype(int)
        first = self._samples(a, Side.RIGHT, span.starts[a], span.length)
        second = self._samples(b, Side.LEFT, span.starts[b] - slides, span.length)
        correlation = np.array([_correlation(x, y) for (x, _), (y, _) in zip(first, second, strict=True)])
        rough = _correlation(self._roughness(a, Side.RIGHT), self._roughness(b, Side.LEFT))
        return replace(self, correlation=correlation, roughness_correlation=rough)

    def first_codes(self, span: Span, nodes: np.ndarray) -> np.ndarray:
        samples, parts = self._samples(nodes, Side.RIGHT, span.starts[nodes], span.length), []
        for (wiggles, variances), rho in zip(samples, self.correlation.tolist(), strict=True):
            gain = rho / (1 - rho**2)
            parts += [gain * wiggles, -float(gain * rho + np.log1p(-(rho**2)) / 2) * variances]
        rho, own = self.roughness_correlation, self._roughness(nodes, Side.RIGHT)[:, None]
        gain, one = rho / (1 - rho**2), np.ones_like(own)
        parts += [gain * own, -gain * rho / 2 * one, -(gain * rho * own**2 + float(np.log1p(-(rho**2)))) / 2]
        return WEIGHT * np.concatenate(parts, axis=-1)

    def second_codes(self, span: Span, nodes: np.ndarray) -> np.ndarray:
        samples = self._samples(nodes, Side.LEFT, span.starts[nodes, None] - span.slides, span.length)
        own = self._roughness(nodes, Side.LEFT)[:, None, None].repeat(len(span.slides), axis=1)
        return np.concatenate([*(part for both in samples for part in both), own, own**2, own**0], axis=-1)

    def rows(self, span: Span) -> np.ndarray:
        sampled = [np.tile(_sampled_rows(stride, span.length), 2) for stride in STRIDES.tolist()]
        return np.concatenate([*sampled, np.zeros(3, int)])

    def _roughness(self, nodes: np.ndarray, side: Side) -> np.ndarray:
        turned, fragments = np.divmod(nodes, len(self.lengths))
        return self.roughness[fragments, turned ^ (side is Side.RIGHT)]

    def _samples(
        self, nodes: np.ndarray, side: Side, starts: np.ndarray, length: int
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each octave, the wiggles and their variances, (*starts.shape, samples); zero off the paper."""
        turned, fragments = np.divmod(nodes.reshape(-1, *[1] * starts.ndim), len(self.lengths))
        top, rows = (np.cumsum(self.lengths) - self.lengths)[fragments], self.lengths[fragments]
        samples = []
        for octave, stride in enumerate(STRIDES.tolist()):
            y = starts[..., None] + _sampled_rows(stride, length)
            sign = (((y >= 0) & (y < rows)) * (1 - 2 * turned)).astype(np.float32)
            edge = (top + np.where(turned, rows - 1 - y, y)) * 2 + (turned ^ (side is Side.RIGHT))
            at = edge * len(STRIDES) + octave
            samples.append(
                (sign * self.wiggles.take(at, mode="clip"), sign**2 * self.variances.take(at, mode="clip"))
            )
        return samples


def allowing_folds(scores: np.ndarray) -> np.ndarray:
    """A true edge that is folded under fits very badly, so misfit counts only by its logarithm."""
    return np.where(scores > 0, scores, FOLDED * np.arcsinh(scores / FOLDED))


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.clip((x * y).sum() / (np.sqrt((x**2).sum() * (y**2).sum()) + FEW_SAMPLES), 0, CLOSEST))


def _sampled_rows(stride: int, length: int) -> np.ndarray:
    return np.arange(min(stride, length) // 2, length, stride)


def octaves_of(fragment: Fragment) -> np.ndarray:
    """(rows, 2, octaves)."""
    octaves = np.zeros((len(fragment.mask), 2, len(STRIDES)), np.float32)
    if not len(fragment.rim):
        return octaves
    widths = np.diff(fragment.rim)[:, 0]
    whole = np.flatnonzero(np.abs(widths - np.median(widths)) <= END_WIDTH * np.median(widths))
    if len(whole) < FEWEST_ROWS:
        return octaves
    rim = fragment.rim + (fragment.bend[:, None] if len(fragment.bend) else 0)
    dropped = math.ceil(ENDS * len(whole))
    rows = np.arange(whole[0] + dropped, whole[-1] + 1 - dropped)
    edges = np.array([np.interp(rows, whole, edge[whole]) for edge in rim.T], np.float32)
    # An edge that runs aslant is carried straight on past its ends, or smoothing would bend it there.
    reach = int(3 * OCTAVES[-1])
    longer = np.pad(edges, ((0, 0), (reach, reach)), mode="reflect", reflect_type="odd")
    smooth = [cv2.GaussianBlur(longer, (0, 1), sigma)[:, reach:-reach] for sigma in OCTAVES]
    octaves[rows] = -np.diff(smooth, axis=0).T
    return octaves
