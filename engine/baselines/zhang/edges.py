"""Where a piece's edges run. The paper's pieces are rectangles; a real strip's edges wander."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.grid.bands import seen_from
from engine.model import Fragment, Side

SMOOTHING_ROWS = 9  # a median over this many rows follows the cut but not its burrs
TRIM = 1  # pixels of a long edge that the blade and the backdrop spoil


def band_of(fragment: Fragment, side: Side) -> np.ndarray:
    """uint8 ink, whose rows run along that side, and whose column 0 follows the cut."""
    ink = seen_from(side, 255 - fragment.grey)
    if fragment.mask.all():
        return ink
    insets = np.pad(seen_from(side, fragment.mask).argmax(1), SMOOTHING_ROWS // 2, mode="edge")
    starts = np.median(sliding_window_view(insets, SMOOTHING_ROWS), axis=1).astype(int) + TRIM * (
        side % 2 == 0
    )
    padded = np.pad(ink, ((0, 0), (0, starts.max())))
    return sliding_window_view(padded, ink.shape[1], axis=1)[np.arange(len(ink)), starts]


def box_of(fragment: Fragment) -> np.ndarray:
    """See `PileScores.boxes`: where the four edges mostly run."""
    masks = (seen_from(side, fragment.mask) for side in list(Side)[:4])
    insets = np.array([np.median(mask.argmax(1)[mask.any(1)]) for mask in masks])
    return (np.tile(fragment.size, 2) / 2 - insets) * [1, 1, -1, -1]
