"""Trimming from strips what is too thin to be paper: scratches, staples, hairs and print on the card."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake.piece import Piece, contours_of, typical
from engine.intake.recognise import STRIP_ASPECT
from engine.intake.touching import run_width

# In strip widths:
THINNEST = 0.3  # paper is nowhere thinner
REACH = 0.15  # what is thinner but stands out less is the roughness of the cut, which the scorer needs
BULGE = 1.25  # a strip with a whisker is so wide somewhere

SLIVER = 0.8  # of a strip's length: something too thin, but as long as this, is the page's last strip


def without_whiskers(pieces: Sequence[Piece], pixels: np.ndarray, paper: np.ndarray) -> list[Piece]:
    """The same pieces, unless they are a machine's strips. A whisker may have tied several together."""
    usual = typical([piece.shape for piece in pieces])
    width = run_width(paper) if usual.length > STRIP_ASPECT * usual.width / 3 else None
    if not width or usual.length < STRIP_ASPECT * width:
        return list(pieces)
    trimmed = []
    for piece in pieces:
        rows = cv2.reduce(piece.paper, int(abs(piece.lean) < math.pi / 4), cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        trimmed += _trimmed(piece, width, pixels) if rows.max() > 255 * BULGE * width else [piece]
    kept = [p for p in trimmed if p.shape.width > THINNEST * width or p.shape.length > SLIVER * usual.length]
    return kept or list(pieces)


def _trimmed(piece: Piece, width: float, pixels: np.ndarray) -> list[Piece]:
    pen, reach = (np.ones((2 * round(side * width / 2) + 1,) * 2) for side in (THINNEST, 2 * REACH))
    body = cv2.morphologyEx(piece.paper, cv2.MORPH_OPEN, pen, borderType=cv2.BORDER_CONSTANT, borderValue=[0])
    far = cv2.subtract(piece.paper, cv2.dilate(body, reach))
    half = len(reach) // 2 + 1
    across = reach[:half, :1] if abs(piece.lean) > math.pi / 4 else reach[:1, :half]
    far = cv2.max(far, cv2.erode(cv2.subtract(piece.paper, body), across))  # a bridge between two strips
    if not cv2.countNonZero(far) or not cv2.countNonZero(body):
        return [piece]
    kept = cv2.bitwise_or(body, cv2.subtract(piece.paper, cv2.dilate(far, reach, iterations=2)))
    parts = [contour for contour in contours_of(kept, piece.origin) if cv2.contourArea(contour) > width**2]
    return [Piece.inside(contour, pixels) for contour in parts] or [piece]
