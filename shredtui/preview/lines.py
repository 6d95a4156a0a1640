"""Where the lines of writing lie, on pieces that stand upright."""

from functools import partial

import cv2
import numpy as np

from engine.model import Pose
from shredtui.preview.pictures import Pictures
from shredtui.preview.scene import Placed

STROKE, PARAGRAPH = 3.0, 24.0  # pixels: finer and coarser changes in a row's ink than these are not lines
SAME_LINE = 8  # pixels
FAINT_LINE = 0.15  # of the strongest
OVERLAP = 0.15  # of the view, that the next stretch repeats
STRAY_INK = 0.005  # of a line's ink, at either end


def ink_of(placed: Placed, pictures: Pictures) -> np.ndarray:
    """(m, 2), whole numbers: where each inked pixel lies."""
    points = [np.zeros((0, 2))]
    for fragment, pose in zip(placed.fragments.tolist(), placed.poses.tolist(), strict=True):
        ink = pictures.ink(fragment)
        points.append(Pose(*pose).apply(np.argwhere(ink)[:, ::-1] + 0.5 - np.divide(ink.shape[::-1], 2)))
    return np.floor(np.concatenate(points)).astype(int)


def standing_out(ink: np.ndarray) -> np.ndarray:
    """Given each row's ink, how far it exceeds that of the rows round it."""
    row = np.sqrt(ink[None].astype(float))
    blurred = partial(cv2.GaussianBlur, row, (0, 1), borderType=cv2.BORDER_CONSTANT)
    fine, coarse = blurred(STROKE)[0], blurred(PARAGRAPH)[0]
    return np.asarray(fine - coarse)


def peaks(values: np.ndarray) -> np.ndarray:
    """The places of those that are not faint, and are the greatest within a line's height."""
    greatest = cv2.dilate(values[None], np.ones((1, 2 * SAME_LINE + 1), np.uint8))[0]
    return np.flatnonzero((values == greatest) & (values > max(FAINT_LINE * values.max(), 0)))


def stretches(ink: np.ndarray, span: np.ndarray) -> np.ndarray:
    """(k, 2): the middles of views of this `span` that show all the `ink`, in reading order.

    A view takes in as many whole lines as it can, and blank paper is passed over.
    """
    if not len(ink):
        return np.zeros((0, 2))
    top = ink[:, 1].min()
    lines, middles = top + peaks(standing_out(np.bincount(ink[:, 1] - top))), []
    while len(lines):
        shown = lines[lines <= lines[0] + span[1] * (1 - 3 * OVERLAP)]
        y, lines = (shown[0] + shown[-1]) / 2, lines[len(shown) :]
        left, right = np.quantile(ink[np.abs(ink[:, 1] - y) < span[1] / 2, 0], [STRAY_INK, 1 - STRAY_INK])
        beyond = max(right - left - span[0] * (1 - OVERLAP / 2), 0)
        count = 1 + int(np.ceil(beyond / (span[0] * (1 - OVERLAP))))
        middles += [((left + right) / 2 + x, y) for x in np.linspace(-beyond / 2, beyond / 2, count)]
    return np.reshape(middles, (-1, 2))
