"""What all views have in common: a zoom, and keys that pan."""

import math

import numpy as np

from shredtui.preview.camera import CELL, Camera
from shredtui.workspace import AppWorkspace

ZOOM_STEP = 2**0.5
CLOSEST, FARTHEST = 0.25, 400.0  # working pixels to a cell: a pixel in four cells, and a poster in a tile
PAN_STEP = 0.3  # of the view
FOLD_OVERLAP = 0.1  # of a fold's height, repeated in the next so that no line is only seen cut in two
FOLD_MARGIN = 4  # cells beside the paper in each fold, its frame included
FOLD_CROP = 0.25  # of the paper's width, that may be cut off in all to make room for one more fold


def inside(width: int, height: int) -> tuple[int, int]:
    """Columns and rows within the frame of a panel of this size."""
    return max(width - 2, 1), max(height - 2, 1)


def shares(total: int, count: int) -> list[int]:
    """Whole numbers, as equal as can be, that add up to the total."""
    return [total // count + (n < total % count) for n in range(count)]


def folds_for(columns: float, rows: float, size: tuple[int, int]) -> int:
    """Into how many columns to fold paper that covers so many cells, in a picture of this size."""
    needed = math.ceil(rows / (size[1] * (1 - FOLD_OVERLAP)))
    return max(min(needed, int((size[0] + 2) / (columns + FOLD_MARGIN) + FOLD_CROP)), 1)


def unfolded(folds: int) -> float:
    """How many times its own height a picture shows, if it is folded into so many columns."""
    return 1 + (folds - 1) * (1 - FOLD_OVERLAP)


def folded(centre: np.ndarray, scale: float, folds: int, width: int, height: int) -> list[Camera]:
    """Columns side by side, each of which goes on where the last one ends."""
    step = np.array([0, CELL[1] * scale * inside(width, height)[1] * (1 - FOLD_OVERLAP)])
    return [
        Camera(centre + (number - (folds - 1) / 2) * step, scale, inside(share, height))
        for number, share in enumerate(shares(width, folds))
    ]


class View:
    def __init__(self, workspace: AppWorkspace) -> None:
        self.workspace = workspace
        self.zoom_steps = 0
        self.turn = 0.0
        """How far the operator has turned the picture from upright, in a view that can be turned."""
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

    def turn_by(self, degrees: float) -> None:
        self.turn += math.radians(degrees)

    def zoomed(self, scale: float) -> float:
        return float(scale / ZOOM_STEP**self.zoom_steps)

    def zoom(self, steps: int) -> None:
        camera = self.camera()
        if camera and CLOSEST <= camera.scale / ZOOM_STEP**steps <= FARTHEST:
            self.zoom_steps += steps

    def pan(self, across: int, down: int) -> None:
        if camera := self.camera():
            self.shift(camera.span * (across, down) * PAN_STEP)
