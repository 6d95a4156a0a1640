"""Where every fragment lies."""

from dataclasses import dataclass

import numpy as np

from engine.model.pose import Pose

UNPLACED = -1


@dataclass(frozen=True, eq=False)
class Layout:
    """Pages, poses and joins for a whole pile. Every field is a plain array."""

    pages: np.ndarray
    """(n,): each fragment's page, from 0, or `UNPLACED`. A page is a cluster of two fragments or more."""
    poses: np.ndarray
    """(n, 3): each fragment's `Pose` on its upright page. The page's origin is anywhere."""
    joins: np.ndarray
    """`JOINS`: every pair that touches on a page, once; and the gaps that hold a page together."""
    links: np.ndarray
    """`JOINS`: joins that were not made but may be true, and so are worth asking about."""

    def pose(self, fragment: int) -> Pose:
        return Pose(*self.poses[fragment].tolist())

    def members(self, page: int) -> np.ndarray:
        return np.flatnonzero(self.pages == page)

    @property
    def page_count(self) -> int:
        return int(self.pages.max(initial=UNPLACED)) + 1
