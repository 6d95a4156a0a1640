"""Where each fragment's pixels go on an exported page."""

import math
from dataclasses import dataclass

import numpy as np

from engine.intake.limits import MAX_PIXELS
from engine.model import Fragment, Layout, Pile, Pose

OUTLINE_SLACK = 2  # working pixels by which a mask may stand out of its simplified outline
ROUNDING = 0.02  # pixels; poses are stored in single precision, and must not cost a page an extra row


@dataclass(frozen=True, eq=False)
class Frame:
    """One page's canvas, at the resolution of the finest scan on it."""

    number: int
    """From 1, as in the file's name."""
    members: list[int]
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

    def from_picture(self, fragment: Fragment, pose: Pose) -> np.ndarray:
        """(3, 3): from a fragment's working picture to the page."""
        width, height = fragment.size
        placed = Pose(*-self.corner) @ pose @ Pose(-width / 2, -height / 2)
        return np.diag([*self.zoom, 1]) @ placed.matrix()

    def from_source(self, fragment: Fragment, pose: Pose) -> np.ndarray:
        """(3, 3): from a fragment's scan to the page; for a bent strip, the nearest affine map."""
        unbend = np.eye(3)
        if len(fragment.bend) > 1:
            unbend[0, 1:] = -np.polyfit(np.arange(len(fragment.bend)) + 0.5, fragment.bend, 1)
        return self.from_picture(fragment, pose) @ unbend @ np.vstack([fragment.to_picture, [0, 0, 1]])


def frames_of(layout: Layout, pile: Pile, scales: np.ndarray) -> list[Frame]:
    """`scales` is (n, 2, 2): the linear part of each fragment's `to_picture`."""
    frames = []
    for page in range(layout.page_count):
        members = layout.members(page).tolist()
        poses = [layout.pose(index) for index in members]
        outlines = [pile.polygon(index) for index in members]
        points = np.concatenate([pose.apply(outline) for pose, outline in zip(poses, outlines, strict=True)])
        whole = all((2 * np.abs(o) == pile.sizes[i]).all() for i, o in zip(members, outlines, strict=True))
        slack = 0 if whole else OUTLINE_SLACK
        extent = np.ptp(points, axis=0) + 2 * slack
        turns = np.array([pose.matrix()[:2, :2] for pose in poses])
        zoom = np.round(1 / np.linalg.norm(turns @ scales[members], axis=2).min(0), 9)
        zoom *= min(1, math.sqrt(MAX_PIXELS / np.prod(extent * zoom)))
        frames.append(Frame(page + 1, members, extent, points.min(0) - slack, zoom))
    return frames
