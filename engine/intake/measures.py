"""The few numbers by which intake knows a finished fragment, without its picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake.piece import Shape, contours_of
from engine.intake.signature import CELLS, signature
from engine.model import Fragment

MEASURES = np.dtype(
    [
        ("shape", "<f8", 3),  # a `Shape`, in pixels of the picture
        ("shrink", "<f8"),
        ("size", "<i4", 2),  # of the picture
        ("box", "<i4", 2),  # `box_of`, or zeros
        ("colour", "?"),
        ("scan", "<u8"),  # equal for the pieces of one scan
        ("signature", "i1", CELLS),  # zeros for a blank piece or a whole file, which have no twins
    ]
)


def measures_of(fragments: Sequence[Fragment]) -> np.ndarray:
    """`MEASURES`, one for each fragment."""
    rows = []
    for fragment in fragments:
        box, scan = box_of(fragment), int(fragment.sha256[:15], 16) + fragment.frame
        marks = 0 if box or fragment.blank else signature(fragment)
        shape, colour = tuple(shape_of(fragment, 1)), fragment.picture.ndim == 3
        rows.append((shape, shrink_of(fragment), fragment.size, box or (0, 0), colour, scan, marks))
    return np.array(rows, MEASURES)


def shrink_of(fragment: Fragment) -> float:
    """Source pixels for each pixel of the picture."""
    (a, b, _), (c, d, _) = fragment.to_picture.tolist()
    return float(abs(a * d - b * c) ** -0.5)


def box_of(fragment: Fragment) -> tuple[int, int] | None:
    """Its file's width and height, if the fragment is a whole rectangular file."""
    if len(fragment.outline) != 4 or fragment.outline[0].any():
        return None
    return round(fragment.outline[2, 0]), round(fragment.outline[2, 1])


def shape_of(fragment: Fragment, shrink: float) -> Shape:
    """The fragment's shape on a scan that is `shrink` times as fine as its picture."""
    area = np.count_nonzero(fragment.mask)
    if area == fragment.mask.size:
        return Shape(shrink * min(fragment.size), shrink * max(fragment.size), 1.0)
    contours = contours_of(fragment.mask.astype(np.uint8))
    across, along = np.sort(cv2.minAreaRect(np.concatenate(contours))[1]) + 1
    return Shape(shrink * area / along, shrink * along, area / (across * along))
