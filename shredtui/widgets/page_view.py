"""A whole page, with its doubtful and accepted seams marked and a cursor to point at them."""

import numpy as np
from textual.strip import Strip

from engine.model import Pose
from shredtui.desk import Desk
from shredtui.preview.camera import CELL, Camera
from shredtui.preview.marks import ACCEPTED, CURSOR, DOUBTFUL, stamp_badge, stamp_seam
from shredtui.preview.scene import Scene
from shredtui.sheet import Sheet
from shredtui.widgets.picture import Caption, Picture, framed

CURSOR_STEP = np.array([2, 1])  # cells: the same distance each way
CURSOR_ROOM = 0.3  # of the view, either side of its middle; beyond that the view follows the cursor


class PageView(Picture):
    def __init__(self, desk: Desk, sheet: Sheet, cursor: np.ndarray) -> None:
        super().__init__(desk)
        self.sheet = sheet
        self.moved: tuple[int, Pose] | None = None
        """A fragment that is being nudged, and where it is for now."""
        self.cursor = self._centre = self._on_page(cursor)
        self._reading = False

    def camera(self) -> Camera:
        """The view stays on the page, and the cursor in the view."""
        low, high = self.sheet.bounds
        scale = self._reading_scale if self._reading else Camera.fitting(self.sheet.bounds, self.inside).scale
        camera = Camera(self._centre, self.zoomed(scale), self.inside)
        room, slack = camera.span * CURSOR_ROOM, np.maximum(high - low - camera.span, 0) / 2
        centre = np.clip(self._centre, self.cursor - room, self.cursor + room)
        self._centre = (low + high) / 2 + np.clip(centre - (low + high) / 2, -slack, slack)
        return camera._replace(centre=self._centre)

    @property
    def _reading_scale(self) -> float:
        return self.desk.reading_scale(*self.sheet.sample)

    @property
    def shows_whole_page(self) -> bool:
        return not self._reading and not self.zoom_steps

    def point_at(self, point: np.ndarray) -> None:
        self.cursor = self._centre = self._on_page(point)

    def move(self, across: int, down: int) -> None:
        self.cursor = self._on_page(self.cursor + CELL * CURSOR_STEP * self.camera().scale * (across, down))

    def shift(self, by: np.ndarray) -> None:
        self.cursor, self._centre = self._on_page(self.cursor + by), self._centre + by

    def _on_page(self, point: np.ndarray) -> np.ndarray:
        low, high = self.sheet.bounds
        return np.clip(point, low + 1, high - 1)

    def zoom(self, steps: int) -> None:
        """About the cursor, and no farther out than the whole page."""
        super().zoom(steps)
        self._centre = self.cursor
        if self.camera().scale > Camera.fitting(self.sheet.bounds, self.inside).scale:
            self.reset()

    def reset(self) -> None:
        super().reset()
        self._reading = False

    def toggle_reading(self) -> None:
        """Between the whole page and a size at which the words round the cursor can be read."""
        self._reading, self.zoom_steps, self._centre = self.shows_whole_page, 0, self.cursor

    def draw(self, width: int, height: int) -> list[Strip]:
        camera, look, sheet = self.camera(), self.desk.look, self.sheet
        coloured = look.colours != "none"
        if self.moved:
            others = tuple(placed for placed in sheet.scene.subject if placed[0] != self.moved[0])
            return framed(self.cells(Scene((self.moved,), others), camera))
        cells = self.cells(sheet.scene, camera)
        if look.marks:
            if (row := sheet.row_near(self.cursor)) is not None:
                stamp_seam(cells, sheet.seam(row), camera, coloured=coloured)
            for badge, rows in ((ACCEPTED, sheet.accepted), (DOUBTFUL, sheet.doubtful)):
                for row in sheet.within(rows, camera):
                    stamp_badge(cells, badge, sheet.seam(row).points, camera, coloured=coloured)
            stamp_badge(cells, CURSOR, self.cursor[None], camera, coloured=coloured)
        column, row = np.clip(camera.cells(self.cursor), 0, np.subtract(camera.size, 1)).tolist()
        legend = f"? {len(sheet.doubtful)} doubtful  = {len(sheet.accepted)} accepted"
        captions = [Caption(sheet.title), Caption(legend, bottom=True, right=True)]
        return framed(cells, captions, (column, column), (row, row))
