"""A copy of a page with its seams and fragment names drawn on."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.case import DOUBTFUL_BELOW
from engine.export.compose import Canvas
from engine.export.drawing import Colour, draw_label, draw_outline, flat
from engine.export.snapshot import Seam, Snapshot
from engine.model import Pile

SEAM: Colour = (30, 100, 220)
ACCEPTED: Colour = (0, 140, 60)
DOUBTFUL: Colour = (220, 30, 30)
HOLE: Colour = (200, 225, 250)
LEGEND = (
    "Blue lines are the fragments' edges, and pale blue is a hole. A green disc marks a join that a person"
    f" accepted, and a red cross one of the engine's with confidence below {DOUBTFUL_BELOW}."
)
MARK_RADIUS = 7  # pixels


def marked(canvas: Canvas, snapshot: Snapshot, pile: Pile, seams: Sequence[Seam]) -> np.ndarray:
    """RGB, at the working resolution or the page's, whichever is less."""
    frame = canvas.frame
    shrink = max(1.0, float(frame.zoom.min()))
    page = cv2.resize(canvas.pixels, None, None, 1 / shrink, 1 / shrink, cv2.INTER_AREA)
    if page.ndim == 2:
        page = cv2.cvtColor(page, cv2.COLOR_GRAY2RGB)
    covered = cv2.resize(canvas.covered, page.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    page = cv2.copyTo(page, covered, flat(page.shape[0], page.shape[1], HOLE))
    outlines = {
        index: (snapshot.layout.pose(index).apply(pile.polygon(index)) - frame.corner) * frame.zoom / shrink
        for index in frame.members
    }
    for outline in outlines.values():
        draw_outline(page, outline, SEAM)
    for seam in seams:
        if seam.accepted or seam.confidence < DOUBTFUL_BELOW:
            at = _middle_of_seam(outlines[seam.join.a], outlines[seam.join.b])
            if seam.accepted:
                cv2.circle(page, at, MARK_RADIUS - 2, ACCEPTED, cv2.FILLED, cv2.LINE_AA)
            else:
                cv2.drawMarker(page, at, DOUBTFUL, cv2.MARKER_TILTED_CROSS, 2 * MARK_RADIUS, 3)
    for index, outline in outlines.items():
        draw_label(page, snapshot.fragments[index].name, outline, SEAM)
    return page


def _middle_of_seam(first: np.ndarray, second: np.ndarray) -> tuple[int, int]:
    """The point of one outline nearest to the middle of where the two outlines' boxes meet."""
    middle = (np.maximum(first.min(0), second.min(0)) + np.minimum(first.max(0), second.max(0))) / 2
    edges = np.roll(first, -1, axis=0) - first
    along = ((middle - first) * edges).sum(1) / np.maximum((edges**2).sum(1), 1e-9)
    feet = first + np.clip(along, 0, 1)[:, None] * edges
    x, y = feet[((feet - middle) ** 2).sum(1).argmin()]
    return round(x), round(y)
