"""Seam lines, badges and the cursor, stamped over a picture. None is told by its colour alone."""

from typing import NamedTuple

import cv2
import numpy as np

from shredtui.preview.camera import Camera
from shredtui.preview.cells import Cells
from shredtui.preview.palette import BLACK, CYAN, DEFAULT, GREEN, MAGENTA, RED, REVERSED, WHITE, YELLOW
from shredtui.preview.seam import STEP, Contour

CLEARANCE = np.ones((3, 5), np.uint8)  # cells round any ink; a line between two letters would read as an l


class Badge(NamedTuple):
    character: str
    foreground: int
    background: int


DOUBTFUL = Badge("?", BLACK, YELLOW)
ACCEPTED = Badge("=", BLACK, GREEN)
GAP = Badge("~", WHITE, RED)
CURSOR = Badge("+", WHITE, MAGENTA)
LIFTED = Badge("x", WHITE, RED)
CORNER = Badge("#", BLACK, CYAN)
PAPER = Badge("P", BLACK, GREEN)
BACKDROP = Badge("B", WHITE, RED)


def trace(seam: Contour, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The cells in view that the seam passes through, (n, 2), and whether it runs up and down in each."""
    along = seam.normals[:, ::-1] * (1, -1)
    between = np.linspace(-STEP / 2, STEP / 2, int(STEP / camera.scale) + 2)
    cells = camera.cells(seam.points + np.multiply.outer(between, along))
    steep = np.broadcast_to(np.abs(seam.normals[:, 0]) > np.abs(seam.normals[:, 1]), cells.shape[:2])
    visible = camera.visible(cells)
    cells, steep = cells[visible], steep[visible]
    # One cell to a row where it is steep, and one to a column where it is not, keeps the line thin.
    _, first = np.unique(np.where(steep, cells[:, 1], -1 - cells[:, 0]), return_index=True)
    return cells[first], steep[first]


def stamp_seam(cells: Cells, seam: Contour, camera: Camera, *, coloured: bool) -> None:
    """Draw the seam on blank paper only."""
    traced, steep = trace(seam, camera)
    near_ink = cv2.dilate(cells.inked.astype(np.uint8), CLEARANCE)
    free = near_ink[traced[:, 1], traced[:, 0]] == 0
    columns, rows = traced[free].T
    cells.characters[rows, columns] = np.where(steep[free], "|", "-")
    cells.foreground[rows, columns] = MAGENTA if coloured else DEFAULT


def stamp_badge(cells: Cells, badge: Badge, points: np.ndarray, camera: Camera, *, coloured: bool) -> None:
    """Put the badge on one of the points: the middlemost in view, and one without ink if there is any."""
    spots = camera.cells(points)
    spots = spots[camera.visible(spots)]
    if not len(spots):
        return
    off_middle = np.abs(np.arange(len(spots)) - len(spots) // 2)
    column, row = spots[(off_middle + len(spots) * cells.inked[spots[:, 1], spots[:, 0]]).argmin()]
    cells.characters[row, column] = badge.character
    cells.foreground[row, column], cells.background[row, column] = (
        badge[1:] if coloured else (DEFAULT, REVERSED)
    )
