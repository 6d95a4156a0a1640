"""Whether placed fragments overlap, come near each other or touch, judged by their outlines alone."""

from functools import cached_property
from typing import Any

import numpy as np

from engine.model import CONTACTS, Pile, Side
from engine.model.poses import between, wrapped

OVERLAP = 0.15  # of the smaller piece: wavy edges and bevels overlap less, a rival for the same place more
RAGGED = 3.0  # pixels by which the edges of even the smallest piece may lie over its neighbour's
NEAR = 0.3  # of a piece's width: further apart than this, no scorer is asked about two pieces
GAP = 0.1  # of that width: the gap that a blade or lost fibres can leave in a true join
SHORTEST_CONTACT = 0.25  # of that width: a shorter shared edge is a meeting at a corner
SAME_PLACE = 0.4  # of that width: how far a piece may lie from a join's pose and still make that join
SAME_TURN = np.radians(10)
POLYGONS_KEPT = 20_000


class Shapes:
    """Every method takes paired arrays: fragments a and b, and (k, 3) poses of each b in its a's frame."""

    def __init__(self, pile: Pile) -> None:
        self.pile = pile
        self.widths = pile.sizes.min(1)
        self._polygons: dict[int, Any] = {}

    @cached_property
    def areas(self) -> np.ndarray:
        """(n,): of each outline, by the shoelace formula."""
        starts, corners = self.pile.starts, self.pile.corners.astype(float)
        following = np.arange(1, len(corners) + 1)
        following[starts[1:] - 1] = starts[:-1]
        cross = corners[:, 0] * corners[following, 1] - corners[:, 1] * corners[following, 0]
        return np.abs(np.add.reduceat(cross, starts[:-1])) / 2

    def half_boxes(self, fragments: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(k, 2): half the width and height of the upright box round each turned picture."""
        sizes, turns = self.pile.sizes[fragments], poses[:, 2:]
        return (np.abs(np.cos(turns)) * sizes + np.abs(np.sin(turns)) * sizes[:, ::-1]) / 2

    def near(
        self, these: np.ndarray, these_poses: np.ndarray, those: np.ndarray, those_poses: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions (i, j) in two lists of fragments on one page, of the pairs that may touch."""
        reach, other_reach = (
            self.half_boxes(fragments, poses) + NEAR / 2 * self.widths[fragments, None]
            for fragments, poses in ((these, these_poses), (those, those_poses))
        )
        centres, others = these_poses[:, :2], those_poses[:, :2]
        low = (others - other_reach).min(0, initial=np.inf)
        high = (others + other_reach).max(0, initial=-np.inf)
        within = np.flatnonzero(((centres + reach > low) & (centres - reach < high)).all(1))
        i, j = np.nonzero(np.abs(centres[within, :1] - others[:, 0]) < reach[within, :1] + other_reach[:, 0])
        i = within[i]
        level = np.abs(centres[i, 1] - others[j, 1]) < reach[i, 1] + other_reach[j, 1]
        return i[level], j[level]

    def agree(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Whether b at two poses makes the same join."""
        apart = np.hypot(*(poses[:, :2] - others[:, :2]).T)
        twist = np.abs(wrapped(poses[:, 2] - others[:, 2]))
        return (apart < SAME_PLACE * np.minimum(self.widths[a], self.widths[b])) & (twist < SAME_TURN)

    def surely_overlap(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """A quick test by boxes, which may miss an overlap but never invents one."""
        return self._shared_area_bounds(a, b, poses)[0] > self._allowance(a, b)

    def overlap(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """Whether paper lies on paper. This is the test by which no two pieces of a layout overlap."""
        (least, most), allowance = self._shared_area_bounds(a, b, poses), self._allowance(a, b)
        result = least > allowance
        if len(unsure := np.flatnonzero(~result & (most > allowance))):
            import shapely  # only ragged paper pays for loading it

            shared = shapely.intersection(self.outlines(a[unsure]), self.outlines(b[unsure], poses[unsure]))
            result[unsure] = shapely.area(shared) > allowance[unsure]
        return result

    def overlaps_among(self, fragments: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(k, 2): the pairs that overlap, of fragments at these poses on one page."""
        i, j = self.near(fragments, poses, fragments, poses)
        i, j = i[i < j], j[i < j]
        overlap = self.overlap(fragments[i], fragments[j], between(poses[i], poses[j]))
        return np.c_[fragments[i], fragments[j]][overlap]

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray, *, torn: bool) -> np.ndarray:
        """`CONTACTS` without any evidence for or against them."""
        found, widths = np.zeros(len(a), CONTACTS), np.minimum(self.widths[a], self.widths[b])
        lengths = self._lengths_within(a, b, poses, GAP * widths)
        found["length"] = np.where(lengths > (SHORTEST_CONTACT + GAP) * widths, lengths, 0)
        found["overlap"] = self.overlap(a, b, poses)
        x, y = (poses[:, :2] / (self.pile.sizes[a] + self.pile.sizes[b])).T
        found["side"] = Side.TEAR if torn else np.rint(np.arctan2(y, x) / (np.pi / 2)).astype(int) % 4
        return found

    def _lengths_within(
        self, a: np.ndarray, b: np.ndarray, poses: np.ndarray, gaps: np.ndarray
    ) -> np.ndarray:
        """Half the perimeter of the part of b that is within a gap of a. Boxes suffice for rectangles."""
        sizes, centre = self.pile.sizes, poses[:, :2]
        own, other = sizes[a] / 2 + gaps[:, None], self.half_boxes(b, poses)
        shared = np.minimum(own, centre + other) - np.maximum(-own, centre - other)
        lengths = shared.sum(1) * (shared > 0).all(1)
        boxes = np.isclose(self.areas[a], sizes[a].prod(1)) & np.isclose(self.areas[b], 4 * other.prod(1))
        if len(rows := np.flatnonzero((lengths > 0) & ~boxes)):
            import shapely

            grown = shapely.buffer(self.outlines(a[rows]), gaps[rows], quad_segs=2)
            lengths[rows] = (
                shapely.length(shapely.intersection(grown, self.outlines(b[rows], poses[rows]))) / 2
            )
        return lengths

    def _allowance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        smaller = np.minimum(self.areas[a], self.areas[b])
        return np.maximum(OVERLAP * smaller, RAGGED * np.sqrt(smaller))

    def _shared_area_bounds(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> tuple[np.ndarray, ...]:
        """At most the boxes' shared area; at least that, less the parts of both boxes that are not paper."""
        own, other, centre = self.pile.sizes[a] / 2, self.half_boxes(b, poses), poses[:, :2]
        shared = (np.minimum(own, centre + other) - np.maximum(-own, centre - other)).clip(0).prod(1)
        empty = 4 * (own.prod(1) + other.prod(1)) - self.areas[a] - self.areas[b]
        return shared - empty, shared

    def outlines(self, fragments: np.ndarray, poses: np.ndarray | None = None) -> np.ndarray:
        """Shapely's polygons, in their own frames or at these poses."""
        import shapely

        if len(self._polygons) > POLYGONS_KEPT:
            self._polygons = {}
        for fragment in set(fragments.tolist()) - self._polygons.keys():
            corners = self.pile.polygon(fragment)
            polygon = shapely.Polygon(corners if len(corners) > 2 else None)
            self._polygons[fragment] = shapely.make_valid(polygon).buffer(0)
        outlines = np.array([self._polygons[fragment] for fragment in fragments.tolist()], object)
        if poses is None:
            return outlines
        points, owners = shapely.get_coordinates(outlines, return_index=True)
        moved = (points @ [1, 1j]) * np.exp(1j * poses[owners, 2]) + poses[owners, :2] @ [1, 1j]
        return shapely.make_valid(shapely.set_coordinates(outlines, np.c_[moved.real, moved.imag]))
