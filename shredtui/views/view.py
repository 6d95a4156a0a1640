"""What all views have in common: a zoom, and keys that pan."""

import numpy as np

from shredtui.preview.camera import Camera
from shredtui.workspace import Workspace

ZOOM_STEP = 2**0.5
CLOSEST, FARTHEST = (
    0.25,
    400.0,
)  # working pixels to a cell: four cells to a pixel, and a poster in a thumbnail
PAN_STEP = 0.3  # of the view


def inside(width: int, height: int) -> tuple[int, int]:
    """Columns and rows within the frame of a panel of this size."""
    return max(width - 2, 1), max(height - 2, 1)


def shares(total: int, count: int) -> list[int]:
    """Whole numbers, as equal as can be, that add up to the total."""
    return [total // count + (n < total % count) for n in range(count)]


class View:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.zoom_steps = 0
        self.size = 78, 18
        """Columns and rows inside the frame when last drawn. Keys that come before then need some size."""

    def camera(self) -> Camera | None:
        """None while there is nothing to show."""
        raise NotImplementedError

    def shift(self, by: np.ndarray) -> None:
        """Move the view by working pixels."""
        raise NotImplementedError

    def reset(self) -> None:
        self.zoom_steps = 0

    def zoomed(self, scale: float) -> float:
        return float(scale / ZOOM_STEP**self.zoom_steps)

    def zoom(self, steps: int) -> None:
        camera = self.camera()
        if camera and CLOSEST <= camera.scale / ZOOM_STEP**steps <= FARTHEST:
            self.zoom_steps += steps

    def pan(self, across: int, down: int) -> None:
        if camera := self.camera():
            self.shift(camera.span * (across, down) * PAN_STEP)
