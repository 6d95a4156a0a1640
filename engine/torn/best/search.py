"""Both searches together, and how much the pile's edges fray."""

import numpy as np

from engine.torn.best.icp import fitted
from engine.torn.best.shape_search import ShapeIndex
from engine.torn.best.side_search import SideIndex
from engine.torn.outlines import Outlines
from engine.torn.seams import SHORTEST, near_points, touching
from engine.work import Progress, silent

FRAY_GUESS = 1.3  # units; loose enough to find the seams of badly frayed paper
FRAY_RANGE = 0.5, 2.5  # units: from the pixel grid's own error to where shape says nothing
SIDES_PER_PIECE = 4


def rough_seams(
    outlines: Outlines, free: np.ndarray, per_piece: int, *, thorough: bool, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Those found by shape and those found by ink, among the points in a mask.

    Matching whole sides costs more, so only a `thorough` search does it for torn ones.
    """
    by_shape = ShapeIndex(outlines, free).of_all(per_piece, progress)
    sides = SideIndex(outlines, free if thorough else free & outlines.straight)
    return by_shape, sides.of_all(max(1, per_piece // SIDES_PER_PIECE), progress)


def estimate_fray(outlines: Outlines, by_shape: np.ndarray) -> float:
    """By how many units the two edges of a seam differ, judged by the likeliest tears. Cuts do not fray."""
    likeliest = fitted(outlines, by_shape[: max(1, len(outlines) // 2)], FRAY_GUESS)
    near = near_points(outlines, likeliest, FRAY_GUESS, within=10)
    touch = near.where(touching(near, FRAY_GUESS))
    tears = np.bincount(touch.rows, ~outlines.straight[touch.on_a]) >= 3 * SHORTEST
    spreads = [touch.gap[touch.rows == row].std() for row in np.flatnonzero(tears)]
    return float(np.clip(np.median(spreads or [0]), *FRAY_RANGE))
