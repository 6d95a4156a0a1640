"""The steps by which the light table moves what is held: whole shreds across, and lines of writing down."""

import numpy as np

from engine.model import Side
from engine.model.tables import touching
from shredtui.preview.lines import SAME_LINE, ink_of, peaks, standing_out
from shredtui.preview.scene import Placed
from shredtui.workspace import AppWorkspace

FREE_STEP = 24.0  # working pixels, about a line of print: the step where there is nothing to snap to
NEAREST = 24  # pieces round the view, on either side, whose writing is lined up
PITCH_SAMPLE = 500  # pieces, whose joins show how wide the machine cuts
FARTHEST_LINE = 200  # pixels; large handwriting has lines as far apart as this


def pitch(workspace: AppWorkspace, fragment: int) -> np.ndarray:
    """(2,): from a cut piece's middle to those of its neighbours, across and along, in its own frame."""
    case, found = workspace.case, workspace.case.pile.sizes[fragment].astype(float)
    batch = np.flatnonzero(case.batch_of == case.batch_of[fragment])
    joins = touching(case.advice.joins_at(batch[:: len(batch) // PITCH_SAMPLE + 1]))
    for axis in Side.RIGHT, Side.BELOW:
        if len(apart := joins["pose"][joins["side"] % 2 == axis, axis]):
            found[axis] = np.median(np.abs(apart))
    return found


def line_shifts(workspace: AppWorkspace, page: Placed, held: Placed, centre: np.ndarray) -> np.ndarray:
    """The moves down, in pixels, that would bring the lines on `held` level with those on the `page`."""
    inked = [_inked_rows(workspace, side, centre) for side in (page, held)]
    if not all(map(len, inked)):
        return np.zeros(0)
    top = min(rows.min() for rows in inked) - FARTHEST_LINE
    length = max(rows.max() for rows in inked) - top + FARTHEST_LINE
    ours, theirs = (standing_out(np.bincount(rows - top, minlength=length)) for rows in inked)
    match = np.correlate(np.pad(ours, FARTHEST_LINE), theirs, "valid")
    shifts = peaks(match) - float(FARTHEST_LINE)
    return shifts[np.abs(shifts) < FARTHEST_LINE]


def next_shift(shifts: np.ndarray, direction: int) -> float:
    """The nearest of the shifts that way; or with no direction, the nearest of all."""
    if not direction:
        return float(min(shifts, key=abs, default=0.0))
    return float(min(shifts[direction * shifts > SAME_LINE / 2], key=abs, default=direction * FREE_STEP))


def _inked_rows(workspace: AppWorkspace, placed: Placed, centre: np.ndarray) -> np.ndarray:
    """The row of each inked pixel, on the pieces nearest a point."""
    boxes = placed.boxes(workspace.case.pile)
    away = np.maximum(boxes[:, 0] - centre, centre - boxes[:, 1]).clip(0).sum(1)
    return ink_of(placed[np.argsort(away, kind="stable")[:NEAREST]], workspace.pictures)[:, 1]
