"""Whether the blank depths down a column of edges are those of a side margin.

Down a margin, most lines start at one depth and the rest deeper; down a ragged one, they only start
deeper. Each hypothesis is one such depth, weighed against the depths of the pile's edges at large.
"""

import cv2
import numpy as np

from engine.model import Side

INKED_EDGE = -4.0  # log odds that an edge with ink at it is a border of its page
DEPTHS = 36  # hypotheses of each sort, across the width of a piece
WOBBLE = 1.5  # pixels by which letters at a margin vary
PEAK = 0.1  # the share of a common depth that is put down to chance, and not to a margin
UNUSUAL = 0.02  # the share of edges that may have any depth at all
STRAIGHT = 0.88  # the share of pieces that reach a straight margin
STRAY = 0.02  # the share that have ink within it
RAGGED = {Side.LEFT: 0.05, Side.RIGHT: 0.3}  # the share of margins that are ragged
BACKGROUND = 5.0  # pixels over which the depths of word gaps vary smoothly
UNSEEN = 0.3  # the chance of a margin at a depth that does not stand out in the pile


class MarginModel:
    def __init__(self, depths: np.ndarray) -> None:
        """`depths` (n, 4) are those of all the pile's inked pieces."""
        self._fits, self._priors = {}, {}
        for side in RAGGED:
            counts = np.bincount(depths[:, side], minlength=2)
            depth = np.arange(len(counts))
            margin = np.linspace(0, depth[-1], DEPTHS)
            wobble = max(WOBBLE, 0.6 * margin[1])
            at = np.exp(-0.5 * ((depth[:, None] - margin) / wobble) ** 2)
            at /= at.sum(0)
            blank = np.where(depth > 0, counts, counts[1]).astype(float)
            near, broad = (
                cv2.GaussianBlur(blank[None], (0, 1), spread)[0] for spread in (wobble, BACKGROUND)
            )
            smooth = broad
            for _ in range(3):
                smooth = cv2.GaussianBlur(np.minimum(blank, 1.5 * smooth)[None], (0, 1), BACKGROUND)[0]
            usual = np.where(depth > 0, PEAK * near + (1 - PEAK) * smooth, counts[0])
            usual += UNUSUAL * len(depths) / len(depth)
            usual /= usual.sum()
            beyond = depth[:, None] >= margin - wobble
            deeper = beyond / (usual @ beyond)
            straight = (STRAIGHT * at + (1 - STRAIGHT - STRAY) * beyond / beyond.sum(0)) / usual[:, None]
            self._fits[side] = np.log(STRAY + np.hstack([straight, (1 - STRAY) * deeper])).astype(np.float32)
            peaks = (np.maximum(near - broad, 0) * (depth > 3)) ** 2 @ at + 1e-9
            prior = UNSEEN / DEPTHS + (1 - UNSEEN) * peaks / peaks.sum()
            both = np.concatenate([(1 - RAGGED[side]) * prior, np.full(DEPTHS, RAGGED[side] / DEPTHS)])
            self._priors[side] = np.log(both).astype(np.float32)

    def fits(self, side: Side, depths: np.ndarray) -> np.ndarray:
        """(n, hypotheses): log-likelihood ratios, which add up over the edges of a column."""
        return self._fits[side].take(depths, axis=0, mode="clip")

    def earned(self, side: Side, fits: np.ndarray) -> np.ndarray:
        """(n,): what allowing for a margin adds to the log likelihood of each column."""
        odds = fits + self._priors[side]
        top = odds.max(1, initial=0)
        return np.logaddexp(0, top + np.log(np.exp(np.maximum(odds - top[:, None], -30)).sum(1)))
