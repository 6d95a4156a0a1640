"""Paper on a scanner's white lid, which only its tone and its shadow outline."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake import finder
from engine.intake.backdrop import as_rgb
from engine.intake.decode import Scan
from engine.intake.outlines import Split
from engine.intake.piece import Piece, largest_contour
from engine.intake.tracing import by_counts, sharpened

SLIM = 6  # a file so many times as long as wide holds one strip
SPAN = 0.6  # of such a file's length, which the strip runs at least
BRIDGED = 2 / 3  # of the odds come from further along the strip; the rest keep the wiggles of its edges
LID_TONE = 3  # levels by which paper, or its shadow, must differ from the lid
SHADOWED = 0.15  # of the band round a piece: a lamp casts a shadow on one side only


def is_slim(size: Sequence[int]) -> bool:
    return max(size) > SLIM * min(size)


def lone_strip(scan: Scan) -> Split | None:
    """The one strip in a slim file. None if nothing outlines it."""
    pixels = as_rgb(scan.pixels)
    odds = finder.first_looks(pixels, ways=2)
    odds = finder.closer_look(pixels, odds + by_counts(finder.resized(pixels, *odds.shape[::-1]), odds))
    # A strip runs on where the network doubts it: across a bold rule, and through a bare margin.
    run = min(odds.shape) | 1
    lengthwise = np.ones((run, 1) if len(odds) > run else (1, run))
    bridged = cv2.erode(cv2.dilate(odds, lengthwise), lengthwise, borderValue=[-finder.SUREST])
    paper = sharpened(pixels[..., 1].copy(), odds + BRIDGED * (bridged - odds).clip(0))
    if not paper.any():
        return None
    contour = largest_contour(paper)
    strip = Piece.inside(contour, scan.pixels)
    lid = np.median(finder.border_of(pixels), axis=0)
    found = strip.shape.length > SPAN * max(paper.shape) and show_on_lid([contour], pixels, lid)
    return Split("backdrop", scan.pixels, [strip]) if found else None


def show_on_lid(contours: Sequence[np.ndarray], pixels: np.ndarray, lid: np.ndarray) -> bool:
    """Whether a tone or a shadow outlines the pieces. Without either, the network only guesses."""
    inside = cv2.drawContours(np.zeros(pixels.shape[:2], np.uint8), contours, -1, 255, cv2.FILLED)[::2, ::2]
    off = np.abs(as_rgb(pixels[::2, ::2].copy()) - lid.astype(np.int16)).max(2) > LID_TONE
    band = off[cv2.dilate(inside, np.ones((7, 7))) > inside]
    return bool(off[inside > 0].mean() > 0.5 or np.count_nonzero(band) > SHADOWED * len(band))
