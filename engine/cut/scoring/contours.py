"""Whether two edges wander together.

A shredder tears as much as it cuts, so both sides of a seam have the same wiggles, with ink or without.
Each edge is split into octaves of wavelength, and the two sides of a true seam are taken to be Gaussian
with some correlation in each. The pile's own clearest seams say how much, which may be none at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from engine.model import Fragment, Side

OCTAVES = 1.5 * 2.0 ** np.arange(6)  # pixels of smoothing; a slower wander is the strip's own bend
STRIDES = np.rint(2 * OCTAVES[:-1]).astype(int)  # pixels between nearly independent samples of each
END_WIDTH = 0.3  # a row whose width is further than this from the usual lies in a ragged end
WEIGHT = 0.5  # since neighbouring octaves overlap
FEW_SAMPLES = 30  # so many samples halve a measured correlation
CLOSEST = 0.85  # no correlation is trusted beyond this, because a fold or a burr spoils any edge
SQUASH = 1.0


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
        wiggles = np.arcsinh(wiggles / (SQUASH * usual))  # one deep notch must not outweigh a whole edge
        wiggles /= wiggles[::7].std(axis=(0, 1)) + 1e-3
        return cls(wiggles, np.array([len(fragment.mask) for fragment in fragments]), np.zeros(len(STRIDES)))

    def fitted(
        self, a: np.ndarray, b: np.ndarray, starts: tuple[np.ndarray, np.ndarray], length: int
    ) -> "Contours":
        """With the likeness of nodes a and b, which meet for `length` rows from their `starts`."""
        first, second = (
            self._samples(a, Side.RIGHT, starts[0], length),
            self._samples(b, Side.LEFT, starts[1], length),
        )
        likeness = [
            (one * other).sum() / (np.sqrt((one**2).sum() * (other**2).sum()) + FEW_SAMPLES)
            for one, other in zip(first, second, strict=True)
        ]
        return replace(self, likeness=np.clip(likeness, 0, CLOSEST))

    def codes(self, nodes: np.ndarray, side: Side, starts: np.ndarray, length: int) -> np.ndarray:
        """(*starts.shape, size): a right edge's code times a left edge's is the log-likelihood ratio."""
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


def _octaves(fragment: Fragment) -> np.ndarray:
    """(rows, 2, octaves)."""
    octaves = np.zeros((len(fragment.mask), 2, len(STRIDES)), np.float32)
    if not len(fragment.rim):
        return octaves
    widths = np.diff(fragment.rim)[:, 0]
    whole = np.flatnonzero(np.abs(widths - np.median(widths)) <= END_WIDTH * np.median(widths))
    if len(whole) < 10:
        return octaves
    rim = fragment.rim + (fragment.bend[:, None] if len(fragment.bend) else 0)
    rows = np.arange(whole[0] + 2, whole[-1] - 1)
    edges = np.array([np.interp(rows, whole, edge[whole]) for edge in rim.T], np.float32)
    smooth = [cv2.GaussianBlur(edges, (0, 1), sigma, borderType=cv2.BORDER_REFLECT) for sigma in OCTAVES]
    octaves[rows] = -np.diff(smooth, axis=0).T
    return octaves
