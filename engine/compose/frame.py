"""Where each fragment's pixels go on the picture of a page."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.intake.limits import MAX_PIXELS, MAX_SIDE
from engine.model import Fragment, Pile, Pose

OUTLINE_SLACK = 2  # working pixels by which a mask may stand out of its simplified outline
ROUNDING = 0.02  # pixels; poses are stored in single precision, and must not cost a page an extra row


@dataclass(frozen=True, eq=False)
class Frame:
    """One page's canvas, at the resolution of the finest scan on it."""

    poses: Mapping[int, Pose]
    """Of the fragments on the page."""
    extent: np.ndarray
    """(2,): width and height in working pixels."""
    corner: np.ndarray
    """(2,): the top left, in the layout's coordinates."""
    zoom: np.ndarray
    """(2,): page pixels per working pixel, across and down."""

    @property
    def size(self) -> tuple[int, int]:
        width, height = np.ceil(self.extent * self.zoom - ROUNDING).astype(int).tolist()
        return width, height

    def outline(self, fragment: int, pile: Pile) -> np.ndarray:
        """(k, 2): a fragment's outline, in the page's pixels."""
        return (self.poses[fragment].apply(pile.polygon(fragment)) - self.corner) * self.zoom

    def from_picture(self, fragment: Fragment, pose: Pose) -> np.ndarray:
        """(3, 3): from a fragment's working picture to the page."""
        width, height = fragment.size
        placed = Pose(*-self.corner) @ pose @ Pose(-width / 2, -height / 2)
        return np.diag([*self.zoom, 1]) @ placed.matrix()

    def from_source(self, fragment: Fragment, pose: Pose) -> np.ndarray:
        """(3, 3): from a fragment's scan to the page; the nearest affine map, if it is bent or aslant."""
        unbend = np.eye(3)
        if len(fragment.bend) > 1:
            unbend[0, 1:] = -np.polyfit(np.arange(len(fragment.bend)) + 0.5, fragment.bend, 1)
        return self.from_picture(fragment, pose) @ unbend @ np.vstack([fragment.to_picture, [0, 0, 1]])


def frame_of(poses: Mapping[int, Pose], pile: Pile, fragment: Callable[[int], Fragment]) -> Frame:
    outlines = {index: pile.polygon(index) for index in poses}
    points = np.concatenate([pose.apply(outlines[index]) for index, pose in poses.items()])
    whole = all((2 * np.abs(outline) == pile.sizes[index]).all() for index, outline in outlines.items())
    slack = 0 if whole else OUTLINE_SLACK
    extent = np.ptp(points, axis=0) + 2 * slack
    scales = [pose.matrix()[:2, :2] @ fragment(index).to_picture[:, :2] for index, pose in poses.items()]
    zoom = np.round(1 / np.linalg.norm(scales, axis=2).min(0), 9)
    zoom *= min(1, math.sqrt(MAX_PIXELS / np.prod(extent * zoom)), MAX_SIDE / (extent * zoom).max())
    return Frame(poses, extent, points.min(0) - slack, zoom)
