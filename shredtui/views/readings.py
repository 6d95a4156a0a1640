"""The two readings of a page that could exchange a part with another, side by side at the same spot."""

import cv2
import numpy as np

from engine.case import Exchange
from shredtui.preview.camera import Camera
from shredtui.preview.compose import compose
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed, Scene
from shredtui.views.view import View, inside, shares
from shredtui.workspace import AppWorkspace

SIDE_BY_SIDE = 110  # columns; with fewer, one goes above the other, so that each holds some words
STEP_BACK = 2**0.5  # from reading size, since it is words that are judged here, and not strokes
COARSE = 6.0  # working pixels to a dot when the pages are compared: under a letter, and over a misalignment
WORD = 5  # dots
MOST_DIFFERENCES = 12
SLIGHT = 0.3  # of the greatest difference


class ReadingsView(View):
    """The part that would change is white, and the rest grey. Points are in the frame of the page."""

    def __init__(self, workspace: AppWorkspace, exchange: Exchange) -> None:
        super().__init__(workspace)
        layout, (a, b, _, pose) = workspace.case.layout, exchange.other
        page, other = Placed.cluster(layout, a), Placed.cluster(layout, b).carried(b, layout.pose(a) @ pose)
        rest, coming = page.without(exchange.leaving), other[other.among(exchange.coming)]
        self._scenes = Scene(page[page.among(exchange.leaving)], rest), Scene(coming, rest)
        self._scale = STEP_BACK * workspace.reading_scale(a, b)
        self._bounds = (page + coming).bounds(workspace.case.pile)
        self._titles = "as it is", f"with the white part from {workspace.words.whereabouts(b)}"
        spots, parts = self._differences(page, other), self._scenes[0].subject.boxes(workspace.case.pile)
        changing = np.any(np.all((spots[:, None] > parts[:, 0]) & (spots[:, None] < parts[:, 1]), 2), 1)
        self._spots = np.r_[spots[np.argsort(~changing, kind="stable")], [layout.poses[a, :2]]]
        self._spot, self._centre = 0, self._spots[0]

    def _differences(self, page: Placed, other: Placed) -> np.ndarray:
        """(k, 2): where the writing of the two pages differs, most first. Only that can tell them apart."""
        size = np.ceil(np.ptp(self._bounds, axis=0) / (COARSE, 2 * COARSE)).astype(int).tolist()
        camera, workspace = Camera(self._bounds.mean(0), COARSE, (size[0], size[1])), self.workspace
        one, two = (
            compose(Scene(each), camera, workspace.case.pile, workspace.pictures, (1, 2))
            for each in (page, other)
        )
        ours, theirs, near = one[..., 1], two[..., 1], np.ones((3, 3), np.uint8)
        unmatched = np.maximum(ours - cv2.dilate(theirs, near), theirs - cv2.dilate(ours, near))
        apart = cv2.GaussianBlur(unmatched.clip(0) * one[..., 3] * two[..., 3], (0, 0), WORD / 2)
        peaks = (apart == cv2.dilate(apart, np.ones((4 * WORD + 1,) * 2, np.uint8))) & (apart > 0)
        rows, columns = np.nonzero(peaks & (apart >= SLIGHT * apart.max()))
        order = np.argsort(-apart[rows, columns], kind="stable")[:MOST_DIFFERENCES]
        return np.asarray(camera.corner + (np.c_[columns, rows][order] + 0.5) * COARSE)

    def camera(self) -> Camera:
        return Camera(self._centre, self.zoomed(self._scale), self.size)

    def shift(self, by: np.ndarray) -> None:
        self._centre = np.clip(self._centre + by, *self._bounds)

    def slide(self, direction: int) -> None:
        """On to the next difference, and last to the seam."""
        self._spot = (self._spot + direction) % len(self._spots)
        self._centre = self._spots[self._spot]

    def reset(self) -> None:
        super().reset()
        self.slide(0)

    def panels(self, width: int, height: int, chances: list[str], selected: int) -> list[list[Panel]]:
        count, panels = len(self._spots) - 1, []
        where = f"difference {self._spot + 1} of {count}" if self._spot < count else "the seam"
        wide = width >= SIDE_BY_SIDE
        for number, share in enumerate(shares(width if wide else height, 2)):
            self.size = inside(*((share, height) if wide else (width, share)))
            captions = [
                Caption(f"{number + 1} {self._titles[number]}"),
                Caption(chances[number], right=True),
                Caption(where, bottom=True),
            ]
            panels.append(Panel(self._scenes[number], self.camera(), captions, selected=number == selected))
        return [panels] if wide else [[panel] for panel in panels]
