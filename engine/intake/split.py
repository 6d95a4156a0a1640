"""Finding the pieces of paper on one scan."""

from typing import Literal

import cv2
import numpy as np

from engine.intake.decode import Scan, Unreadable
from engine.intake.piece import Piece

Ground = Literal["none", "alpha", "backdrop"]
"""What surrounds the paper on a scan."""

CRUMB = 0.02  # of the largest piece's area


def split(scan: Scan) -> tuple[Ground, list[Piece]]:
    if scan.opaque is not None:
        contours, _ = cv2.findContours(scan.opaque, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if not contours:
            raise Unreadable("the picture is wholly transparent")
        areas = np.array([cv2.contourArea(c) for c in contours])
        return "alpha", [Piece.inside(contours[int(areas.argmax())], scan.pixels)]
    return "none", [Piece.whole(scan.pixels)]
