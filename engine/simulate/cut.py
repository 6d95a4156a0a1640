"""Where the blades fall on a page, and which pieces were neighbours."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from engine.simulate.options import Shredding

LEAST_STUB = 0.1  # of a piece's length: the chopper misses a shorter end, and a shorter contact is no seam
INK_BELOW = 128
INK_PIXELS = 15  # fewer dark pixels than this are specks
PALE_RANGE = 25  # grey levels between the 5th and 95th percentile; bare paper has fewer
SEAM_DEPTH = 2  # pixels either side of a cut in which ink counts as reaching it


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def of(self, page: np.ndarray) -> np.ndarray:
        return page[self.top : self.bottom, self.left : self.right]

    def mirrored(self, width: int) -> "Box":
        """The same piece of paper, seen from the back of a page."""
        return Box(width - self.right, self.top, width - self.left, self.bottom)


def boxes(width: int, height: int, options: Shredding) -> list[Box]:
    """Strip by strip, from the top. Pixels that do not divide evenly are lost at the right and the foot."""
    across, down = width // options.columns, height // options.rows
    foot, least = down * options.rows, LEAST_STUB * down
    pieces = []
    for column in range(options.columns):
        phase = round(column * options.stagger % 1 * down)
        chops = [y for y in range(phase, foot, down) if least <= y <= foot - least]
        pieces += [Box(column * across, a, (column + 1) * across, b) for a, b in pairwise([0, *chops, foot])]
    return pieces


def neighbours(pieces: list[Box], grey: np.ndarray) -> Iterator[tuple[int, int, str, bool]]:
    """Each pair that touches: a, b, where b lies from a, and whether ink reaches the seam from both sides."""
    least = LEAST_STUB * max(box.bottom - box.top for box in pieces)
    order = sorted(range(len(pieces)), key=pieces.__getitem__)
    for first, second in combinations(order, 2):
        a, b = pieces[first], pieces[second]
        if a.right == b.left and min(a.bottom, b.bottom) - max(a.top, b.top) >= least:
            shared = grey[max(a.top, b.top) : min(a.bottom, b.bottom)]
            yield first, second, "right", _inked(shared.T, a.right)
        elif a.left == b.left and a.bottom == b.top:
            yield first, second, "below", _inked(grey[:, a.left : a.right], a.bottom)


def has_ink(grey: np.ndarray) -> bool:
    pale_picture = np.subtract(*np.percentile(grey, [95, 5])) > PALE_RANGE
    return bool(np.count_nonzero(grey < INK_BELOW) >= INK_PIXELS or pale_picture)


def _inked(rows: np.ndarray, cut: int) -> bool:
    return bool(max(rows[cut - SEAM_DEPTH : cut].min(), rows[cut : cut + SEAM_DEPTH].min()) < INK_BELOW)
