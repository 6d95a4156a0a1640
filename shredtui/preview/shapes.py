"""The outlines and seams of a case's fragments, and the ink along them. Worked out on demand, and kept."""

from functools import cached_property, lru_cache

import numpy as np

from engine.model import Join, Pile, Side
from shredtui.preview.pictures import Pictures
from shredtui.preview.scene import Placed
from shredtui.preview.seam import (
    Contour,
    across_gap,
    facing,
    find_seam,
    ink_along,
    ink_inside,
    inkiest,
    trace_outline,
)
from shredtui.preview.writing import Writing, reading_scale

KEPT = 2048  # those of a few pages
LANDMARK_LENGTH = 60  # pixels: two lines of print
FEWEST_CELLS = 7  # across a shred, however large the writing that it was cut from
ENOUGH_LETTERS = 20  # to judge the size of the writing by; with fewer, the scale would jump about
USUAL_SAMPLE = 32  # fragments
NEAR = 16  # pixels between the boxes of two fragments that may touch


class Contours:
    def __init__(self, pile: Pile, pictures: Pictures) -> None:
        self._pile, self._pictures = pile, pictures
        self.outline = lru_cache(KEPT)(lambda fragment: trace_outline(pile.polygon(fragment)))
        self.seam = lru_cache(KEPT)(self._seam)
        self.ink = lru_cache(KEPT)(self._ink)
        self.reading_scale = lru_cache(KEPT)(self._reading_scale)

    def _seam(self, join: Join) -> Contour:
        """That of a gap runs down its middle."""
        if join.side is Side.GAP:
            edge, width = self._across_gap(join)
            return Contour(edge.points + edge.normals.mean(0) * width / 2, edge.normals)
        return find_seam(self.outline(join.a), self._pictures.fragment(join.b), join.pose)

    def _across_gap(self, join: Join) -> tuple[Contour, float]:
        return across_gap(self.outline(join.a), join.pose.apply(self.outline(join.b).points))

    def _ink(self, join: Join) -> np.ndarray:
        """The ink at each point of the seam."""
        if join.side is Side.GAP:
            return ink_inside(self._across_gap(join)[0], self._pictures.ink(join.a))
        return ink_along(self.seam(join), self._pictures.ink(join.a), self._pictures.ink(join.b), join.pose)

    def _reading_scale(self, *fragments: int) -> float:
        """Working pixels to a half block, at which the writing on these fragments can be read."""
        narrowest = float(self._pile.sizes[list(fragments)].min(1).max())
        writing = list(map(self._pictures.writing, fragments))
        if sum(len(own.heights) for own in writing) < ENOUGH_LETTERS:
            writing += self._usual_writing
        return min(reading_scale(writing), narrowest / FEWEST_CELLS)

    @cached_property
    def _usual_writing(self) -> list[Writing]:
        """From fragments all through the pile."""
        inked = np.flatnonzero(~self._pile.blank)
        return list(map(self._pictures.writing, inked[:: len(inked) // USUAL_SAMPLE + 1].tolist()))

    def landmark(self, join: Join) -> np.ndarray:
        """Where to look first, in a's frame: at the ink on the seam."""
        return self.seam(join).points[inkiest(self.ink(join), LANDMARK_LENGTH)]

    def touching(self, one: Placed, others: Placed) -> dict[int, np.ndarray]:
        """For each of the others that touches a single placed fragment: which points of its outline."""
        fragment = int(one.fragments[0])
        (low, high), boxes = one.boxes(self._pile)[0], others.boxes(self._pile)
        near = others[((boxes[:, 0] < high + NEAR) & (boxes[:, 1] > low - NEAR)).all(1)].without([fragment])
        near, outline = near.moved(one.pose(fragment).inverse()), self.outline(fragment)
        found = {
            f: facing(outline, self._pictures.fragment(f), near.pose(f)) for f in near.fragments.tolist()
        }
        return {other: points for other, points in found.items() if points.any()}
