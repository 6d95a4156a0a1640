"""Whether two edges wander together.

A shredder tears as much as it cuts, so both sides of a seam have the same wiggles, with ink or without.
Each edge is split into octaves of wavelength, and the two sides of a true seam are taken to be Gaussian
with some correlation in each. The pile's own clearest seams say how much, which may be none at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from engine.cut.scoring.scorer import Facing
from engine.model import Fragment, Side

OCTAVES = 1.5 * 2.0 ** np.arange(6)  # pixels of smoothing; a slower wander is the strip's own bend
STRIDES = np.rint(2 * OCTAVES[:-1]).astype(int)  # pixels between nearly independent samples of each
END_WIDTH = 0.3  # a row whose width is further than this from the usual lies in a ragged end
WEIGHT = 0.7  # since neighbouring octaves overlap
FEW_SAMPLES = 30  # so many samples halve a measured correlation
CLOSEST = 0.85  # no correlation is trusted beyond this, because a fold or a burr spoils any edge
SQUASH = 2.0  # usual wiggles, beyond which a deeper one counts only by its logarithm
FOLDED = 2.0  # nats of misfit from which a fold is the likelier cause
FEWEST_ROWS, END_ROWS = 10, 2  # rows needed for a contour, and dropped at each end, where corners are round


@dataclass(frozen=True, eq=False)
class Contours:
    wiggles: np.ndarray
    """(rows, 2, octaves): the left and right edges of all the fragments, end to end, at unit variance."""
    lengths: np.ndarray
    likeness: np.ndarray
    """(octaves,): the correlation across a true seam."""

    @classmethod
    def of(cls, fragments: Sequence[Fragment]) -> "Contours":
        wiggles = np.concatenate([_octaves(fragment) for fragment in fragments])
        usual = np.median(np.abs(wiggles[::7]), axis=(0, 1)) + 1e-3
        wiggles = np.arcsinh(wiggles / (SQUASH * usual))
        wiggles /= wiggles[::7].std(axis=(0, 1)) + 1e-3
        return cls(wiggles, np.array([len(fragment.mask) for fragment in fragments]), np.zeros(len(STRIDES)))

    def fitted(self, facing: Facing, seams: np.ndarray) -> "Contours":
        """With the likeness across these `SCORED` seams."""
        a, b, slides = seams["a"], seams["b"], np.rint(seams["slide"]).astype(int)
        first = self._samples(a, Side.RIGHT, facing.starts[0][a], facing.length)
        second = self._samples(b, Side.LEFT, facing.starts[1][b] - slides, facing.length)
        likeness = [
            (one * other).sum() / (np.sqrt((one**2).sum() * (other**2).sum()) + FEW_SAMPLES)
            for one, other in zip(first, second, strict=True)
        ]
        return replace(self, likeness=np.clip(likeness, 0, CLOSEST))

    def first_codes(self, facing: Facing, nodes: np.ndarray) -> np.ndarray:
        """As `Facing.first_codes`."""
        return self._codes(nodes, Side.RIGHT, facing.starts[0][nodes], facing.length)

    def second_codes(self, facing: Facing, nodes: np.ndarray) -> np.ndarray:
        return self._codes(nodes, Side.LEFT, facing.starts[1][nodes, None] - facing.slides, facing.length)

    def _codes(self, nodes: np.ndarray, side: Side, starts: np.ndarray, length: int) -> np.ndarray:
        """The samples, for the ratio's cross terms, and then two numbers for the terms of each edge alone."""
        parts, own = [], np.zeros((*starts.shape, 1), np.float32)
        for samples, likeness in zip(
            self._samples(nodes, side, starts, length), self.likeness.tolist(), strict=True
        ):
            spread = 1 - likeness**2
            parts.append(samples * (WEIGHT * likeness / spread) ** 0.5)
            terms = likeness**2 / (2 * spread) * samples**2 + np.float32(np.log(spread) / 4) * (samples != 0)
            own -= WEIGHT * terms.sum(-1, keepdims=True)
        ends = [own, np.ones_like(own)]
        return np.concatenate(parts + (ends if side is Side.RIGHT else ends[::-1]), axis=-1)

    def _samples(self, nodes: np.ndarray, side: Side, starts: np.ndarray, length: int) -> list[np.ndarray]:
        """For each octave, (*starts.shape, samples); zero beyond the paper."""
        turned, fragments = np.divmod(nodes.reshape(-1, *[1] * starts.ndim), len(self.lengths))
        top, rows = (np.cumsum(self.lengths) - self.lengths)[fragments], self.lengths[fragments]
        samples = []
        for octave, stride in enumerate(STRIDES.tolist()):
            y = starts[..., None] + np.arange(min(stride, length) // 2, length, stride)
            sign = (((y >= 0) & (y < rows)) * (1 - 2 * turned)).astype(np.float32)
            at = (top + np.where(turned, rows - 1 - y, y)) * 2 + (turned ^ (side is Side.RIGHT))
            samples.append(sign * self.wiggles.take(at * len(STRIDES) + octave, mode="clip"))
        return samples


def forgiving(scores: np.ndarray) -> np.ndarray:
    """A true edge that is folded under fits very badly, so misfit counts only by its logarithm."""
    return np.where(scores > 0, scores, FOLDED * np.arcsinh(scores / FOLDED))


def _octaves(fragment: Fragment) -> np.ndarray:
    """(rows, 2, octaves)."""
    octaves = np.zeros((len(fragment.mask), 2, len(STRIDES)), np.float32)
    if not len(fragment.rim):
        return octaves
    widths = np.diff(fragment.rim)[:, 0]
    whole = np.flatnonzero(np.abs(widths - np.median(widths)) <= END_WIDTH * np.median(widths))
    if len(whole) < FEWEST_ROWS:
        return octaves
    rim = fragment.rim + (fragment.bend[:, None] if len(fragment.bend) else 0)
    rows = np.arange(whole[0] + END_ROWS, whole[-1] + 1 - END_ROWS)
    edges = np.array([np.interp(rows, whole, edge[whole]) for edge in rim.T], np.float32)
    smooth = [cv2.GaussianBlur(edges, (0, 1), sigma, borderType=cv2.BORDER_REFLECT) for sigma in OCTAVES]
    octaves[rows] = -np.diff(smooth, axis=0).T
    return octaves
