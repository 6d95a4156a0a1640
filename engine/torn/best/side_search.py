"""The search for partners by ink and length: whole sides, from corner to corner, at every offset.

This finds straight cuts, whose shape says nothing, and tears too smooth for their shape to stand out.
"""

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d

from engine.assembly.free import motions
from engine.model.tables import keys_of
from engine.torn import ink
from engine.torn.outlines import CORNER_SPAN, Outlines
from engine.torn.seams import SEAMS, SHORTEST, seams_at
from engine.torn.tables import best_first
from engine.work import Progress, in_tiles, silent

CORNER = 0.45  # radians that an outline must turn by to end a side
ARM = np.array([5, 18])  # outline points from a corner, between which the direction of each arm is taken
FLUSH = 2.0  # log odds for two sides that end together, as most do at one end
IN_LINE = 5.0, 0.06  # and for corners that then add up to a straight line, within so many radians
SAME_LENGTH = 5.0, 3  # and for sides that end together at both ends, within so many points
MISFIT = 0.02  # lost for each point shared, and each square unit between the two sides' shapes
SAMPLES = 12  # points by which two sides are laid together


class SideIndex:
    """The sides among the outline points in an (m,) mask. Searches give rough `SEAMS`, best first."""

    def __init__(self, outlines: Outlines, usable: np.ndarray) -> None:
        self._outlines = outlines
        self._firsts, self._lengths = _sides(outlines, usable)
        self._owners = outlines.owners[self._firsts]
        self._turns = _turn_at(
            outlines, np.stack([self._firsts, outlines.along(self._firsts, self._lengths - 1)])
        )
        longest = int(self._lengths.max(initial=1))
        self._size = fft.next_fast_len(2 * longest, real=True)
        steps = np.arange(longest)
        codes = outlines.codes[outlines.along(self._firsts[:, None], steps)].astype(np.float32)
        self._spectra = fft.rfft(codes * (steps < self._lengths[:, None])[..., None], self._size, axis=1)
        self._spectra = np.ascontiguousarray(self._spectra.transpose(1, 0, 2))
        self._means = self._spectra[0].real / self._lengths[:, None].astype(np.float32)

    def of_piece(self, piece: int, per_side: int) -> np.ndarray:
        found = [self._search(side, per_side) for side in np.flatnonzero(self._owners == piece).tolist()]
        return best_first(np.concatenate([np.zeros(0, SEAMS), *found]))

    def of_all(self, per_side: int, progress: Progress = silent) -> np.ndarray:
        sides = range(len(self._firsts))
        found = in_tiles(lambda side: self._search(side, per_side), sides, "Matching edges", progress)
        rough = best_first(np.concatenate([np.zeros(0, SEAMS), *found]))
        # Most seams are found from both of their sides.
        motion = np.where(
            (rough["a"] < rough["b"])[:, None], rough["motion"], motions.inverse(rough["motion"])
        )
        places = np.rint(motions.to_poses(motion)[:, :2] / (4 * self._outlines.unit))
        return rough[np.sort(np.unique(np.c_[keys_of(rough), places], axis=0, return_index=True)[1])]

    def _search(self, side: int, count: int) -> np.ndarray:
        """Two sides run opposite ways, so point i of one meets point t - i of the other: a convolution."""
        others = np.flatnonzero(self._owners != self._owners[side])
        own, lengths = self._lengths[side], self._lengths[others]
        product = (self._spectra @ (self._spectra[:, side] * ink.SIGNS)[..., None])[:, others, 0]
        sums = np.arange(own + lengths.max(initial=1) - 1, dtype=np.float32)
        scores = fft.irfft(product.T, self._size)[:, : len(sums)]
        shared = np.minimum(sums, own - 1) - np.maximum(sums - lengths[:, None].astype(np.float32) + 1, 0) + 1
        # Two sides of one shade match at every offset, which must not add up along a blank margin.
        per_point = ink.offset() - np.maximum(ink.matches(self._means[others], self._means[side]), 0)
        scores = np.where(shared >= SHORTEST, scores + per_point[:, None] * shared, -np.inf)
        rows, equal = np.arange(len(others)), np.abs(lengths - own) <= SAME_LENGTH[1]
        for end, flush in enumerate((lengths - 1, np.full_like(lengths, own - 1))):
            bend = self._turns[end, side] + self._turns[1 - end, others] - np.pi
            bonus = FLUSH + IN_LINE[0] * np.exp(-((bend / IN_LINE[1]) ** 2)) + SAME_LENGTH[0] * equal
            scores[rows, flush] += bonus
        # Each other side offers its best offset, and its two flush ones if they are elsewhere.
        best = scores.argmax(1)
        offsets = np.c_[best, lengths - 1, np.full_like(lengths, own - 1)]
        offered = np.take_along_axis(scores, offsets, 1)
        offered[:, 1:][np.abs(offsets[:, 1:] - best[:, None]) <= 2 * SAME_LENGTH[1]] = -np.inf
        rows, kinds = np.divmod(np.argsort(-offered.ravel(), kind="stable")[: 4 * count], 3)
        rough = self._laid(side, others[rows], offsets[rows, kinds], offered[rows, kinds])
        return best_first(rough[np.isfinite(rough["score"])])[:count]

    def _laid(self, side: int, others: np.ndarray, sums: np.ndarray, scores: np.ndarray) -> np.ndarray:
        outlines = self._outlines
        low, high = np.maximum(sums - self._lengths[others] + 1, 0), np.minimum(sums, self._lengths[side] - 1)
        steps = np.rint(low[:, None] + (high - low)[:, None] * np.linspace(0.04, 0.96, SAMPLES)).astype(int)
        fixed = outlines.points[outlines.along(self._firsts[[side], None], steps)]
        moving = outlines.points[outlines.along(self._firsts[others, None], sums[:, None] - steps)]
        motion = motions.matching(fixed, moving)
        rough = seams_at(np.full(len(others), self._owners[side]), self._owners[others], motion)
        misfit = np.mean(np.abs(motions.move(motion[:, None], moving) - fixed) ** 2, 1) / outlines.unit**2
        rough["score"] = scores - MISFIT * (high - low) * misfit
        return rough


def _sides(outlines: Outlines, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first point and length of each run of usable points between corners. Outlines start at one."""
    everywhere = np.arange(len(usable))
    behind, here, ahead = (outlines.points[outlines.along(everywhere, k * CORNER_SPAN)] for k in (-1, 0, 1))
    turning = np.abs(np.angle((ahead - here) * (here - behind).conj()))
    breaks = (turning > CORNER) & (turning == maximum_filter1d(turning, 2 * CORNER_SPAN + 1))
    offsets = everywhere - outlines.starts[outlines.owners]
    breaks &= (offsets > CORNER_SPAN) & (offsets < np.diff(outlines.starts)[outlines.owners] - CORNER_SPAN)
    firsts = np.flatnonzero(breaks | (offsets == 0))
    lengths = np.diff(firsts, append=len(usable))
    # A side is kept whole if most of it is usable, so that its corners count. Otherwise its usable runs are.
    usable = usable | np.repeat(np.add.reduceat(usable, firsts, dtype=int) > 0.7 * lengths, lengths)
    firsts = np.union1d(firsts, np.flatnonzero(np.diff(usable)) + 1)
    lengths = np.diff(firsts, append=len(usable))
    keep = usable[firsts] & (lengths >= 2 * SHORTEST)
    return firsts[keep], lengths[keep] + 1


def _turn_at(outlines: Outlines, corners: np.ndarray) -> np.ndarray:
    """Radians by which outlines turn at some points, past the rounding of the corner itself."""
    behind, ahead = (
        np.diff(outlines.points[outlines.along(corners[..., None], k * ARM)])[..., 0] for k in (-1, 1)
    )
    return np.angle(-ahead * behind.conj())
