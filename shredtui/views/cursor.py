"""A view of something large, with a cursor that the view follows."""

import numpy as np

from shredtui.preview.camera import CELL, Camera
from shredtui.views.view import View
from shredtui.workspace import AppWorkspace

CURSOR_ROOM = 0.35  # of the view, either side of its middle; beyond that the view jumps after the cursor
BORDER = 0.04  # of the paper's longer side: room round it, where the cursor can point at its outer edges


class CursorView(View):
    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.cursor = self._centre = np.zeros(2)
        self.reading = False
        self.imposed_scale: float | None = None
        """Overrides the view's own, to match a picture beside it."""

    @property
    def paper(self) -> np.ndarray:
        """(2, 2): the least and the greatest corner of what there is to see."""
        raise NotImplementedError

    @property
    def reading_scale(self) -> float:
        raise NotImplementedError

    @property
    def stride(self) -> np.ndarray:
        """Cells across and down for one press of an arrow."""
        return np.array([2, 1])

    @property
    def bounds(self) -> np.ndarray:
        return self.paper + np.array([[-1], [1]]) * BORDER * np.ptp(self.paper, axis=0).max()

    @property
    def _whole_scale(self) -> float:
        return Camera.fitting(self.bounds, self.size).scale

    @property
    def scale(self) -> float:
        return self.imposed_scale or self.zoomed(self.reading_scale if self.reading else self._whole_scale)

    @property
    def shows_everything(self) -> bool:
        return not self.reading and not self.zoom_steps

    def camera(self) -> Camera:
        """The view stays on the paper, and the cursor in the view. It jumps, so most moves send little."""
        (low, high), camera = self.bounds, Camera(self._centre, self.scale, self.size)
        centre = np.where(
            np.abs(self.cursor - self._centre) > camera.span * CURSOR_ROOM, self.cursor, self._centre
        )
        slack = np.maximum(high - low - camera.span, 0) / 2
        slack *= np.ptp(self.paper, axis=0) > camera.span  # paper that fits is not cut for its border's sake
        self._centre = (low + high) / 2 + np.clip(centre - (low + high) / 2, -slack, slack)
        return camera._replace(centre=self._centre)

    def arrows(self, camera: Camera) -> tuple[tuple[int, int], tuple[int, int]]:
        """The columns and the rows at which the frame points at the cursor."""
        column, row = np.clip(camera.cells(self.cursor), 0, np.subtract(camera.size, 1)).tolist()
        return (column, column), (row, row)

    def point_at(self, point: np.ndarray) -> None:
        self.cursor = self._centre = self._kept_in(point)

    def move(self, across: int, down: int) -> None:
        self.cursor = self._kept_in(self.cursor + CELL * self.stride * self.scale * (across, down))

    def shift(self, by: np.ndarray) -> None:
        self.cursor, self._centre = self._kept_in(self.cursor + by), self._centre + by

    def _kept_in(self, point: np.ndarray) -> np.ndarray:
        low, high = self.bounds
        return np.asarray(np.clip(point, low + 1, high - 1))

    def zoom(self, steps: int) -> None:
        """About the cursor, and no farther out than the whole."""
        super().zoom(steps)
        self._centre, self.imposed_scale = self.cursor, None
        if steps < 0 and self.scale > self._whole_scale:
            self.reset()

    def reset(self) -> None:
        super().reset()
        self.reading = False

    def toggle_reading(self) -> None:
        """Between the whole and a size at which the words round the cursor can be read."""
        self.reading, self.zoom_steps, self._centre = self.shows_everything, 0, self.cursor
