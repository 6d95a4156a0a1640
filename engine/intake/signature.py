"""A piece's ink, reduced to a few cells that a second scan of the piece would give as well.

Ink that is the same all along or all across the piece, such as a ruled line, is left out, because its
neighbours share it.
"""

import cv2
import numpy as np

from engine.model import Fragment

CELLS = 240
SHRED_COLUMNS, OTHER_COLUMNS = 5, 15
UNIT = 127  # the length of a signature, so that a cell fits in a byte


def signature(fragment: Fragment) -> np.ndarray:
    """int8, (CELLS,). Reversed, it is that of the piece turned round."""
    across = SHRED_COLUMNS if len(fragment.rim) else OTHER_COLUMNS
    ink = cv2.resize(on_axis(fragment)[0], (across, CELLS // across), interpolation=cv2.INTER_AREA)
    detail = ink - ink.mean(0, dtype=np.float32)
    detail = (detail - detail.mean(1, keepdims=True)).ravel()
    return np.rint(UNIT * detail / (np.linalg.norm(detail) + 1)).astype(np.int8)


def on_axis(fragment: Fragment) -> tuple[np.ndarray, np.ndarray]:
    """Its darkness and its mask, with its principal axis upright. Shreds stand so already."""
    ink, mask = 255 - fragment.grey, fragment.mask.astype(np.uint8)
    if len(fragment.rim) or mask.all():
        return ink, mask
    moments = cv2.moments(mask, binaryImage=True)
    angle = np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2) - 90
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = (fragment.polygon() + np.divide(fragment.size, 2)) @ turn[:, :2].T
    turn[:, 2] = -corners.min(0)
    size = (np.ptp(corners, axis=0).astype(int) + 1).tolist()
    return cv2.warpAffine(ink, turn, size), cv2.warpAffine(mask, turn, size, flags=cv2.INTER_NEAREST)
