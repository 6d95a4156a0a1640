"""What an operator says of a scan that the finder misread, and the mask of paper that follows from it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.errors import InputError
from engine.intake.backdrop import as_rgb, bold_pen

SIDE = 2000  # pixels along the copy on which a spot spreads
TOLERANCES = 28, 20, 14, 10, 7, 4  # levels from a spot's colour, tried in turn until it stays within bounds
EVERYWHERE = 0.9  # of the scan's width and of its height: paper that spreads so far has run into the backdrop


class Marks(NamedTuple):
    """In pixels of the picture that they are applied to."""

    ignore: Sequence[np.ndarray]
    """(n, 2) each: the corners of a region that holds no paper."""
    paper: Sequence[np.ndarray]
    """(2,) each: a spot."""
    backdrop: Sequence[np.ndarray]


def marked(paper: np.ndarray, pixels: np.ndarray, marks: Marks) -> np.ndarray:
    """The uint8 mask `paper`, mended. Each spot spreads over what is of its own colour, and so far misread.

    Where no paper was found at all, everything that lacks the colour of a backdrop spot is paper.
    """
    step = -(-max(paper.shape) // SIDE)
    colours = cv2.medianBlur(np.ascontiguousarray(as_rgb(pixels)[::step, ::step]), 5)
    was, last = paper[::step, ::step], np.subtract(colours.shape[1::-1], 1)
    on_paper, off_paper = (
        [tuple(np.clip(spot // step, 0, last).astype(int).tolist()) for spot in spots]
        for spots in (marks.paper, marks.backdrop)
    )
    gained, lost = np.zeros_like(was), np.zeros_like(was)
    if off_paper and not was.any():
        gained = ~np.bitwise_or.reduce([_spread(colours, None, spot, on_paper) for spot in off_paper])
    for spot in off_paper:
        lost |= _spread(colours, was, spot, on_paper)
    for spot in on_paper:
        gained |= _spread(colours, ~(was | gained), spot, off_paper, bounded=True)
    pen = bold_pen(was)
    gained = cv2.morphologyEx(cv2.morphologyEx(gained, cv2.MORPH_OPEN, np.ones((3, 3))), cv2.MORPH_CLOSE, pen)
    seal = cv2.bitwise_and(cv2.dilate(gained, pen), cv2.morphologyEx(gained | was, cv2.MORPH_CLOSE, pen))
    gained = cv2.bitwise_or(gained, seal)
    lost = cv2.dilate(cv2.morphologyEx(lost, cv2.MORPH_CLOSE, pen), np.ones((3, 3)))
    gained, lost = (cv2.resize(each, paper.shape[::-1]) > 127 for each in (gained, lost))
    mended = ((paper > 0) & ~lost | gained) * np.uint8(255)
    for corners in marks.ignore:
        cv2.fillPoly(mended, [np.rint(corners).astype(np.int32)], 0)
    return mended


def _spread(
    colours: np.ndarray,
    within: np.ndarray | None,
    spot: tuple[int, ...],
    avoid: Sequence[tuple[int, ...]],
    *,
    bounded: bool = False,
) -> np.ndarray:
    """255 on what has the spot's colour and joins it `within` a mask; or with no mask, on all that has."""
    x, y = spot
    if within is not None and not within[y, x]:
        return np.zeros_like(within)
    for tolerance in TOLERANCES:
        colour = colours[y, x].astype(float)
        region = cv2.inRange(colours, colour - tolerance, colour + tolerance)
        if within is not None:
            labels = cv2.connectedComponents(region & within, connectivity=4)[1]
            region = (labels == labels[y, x]) * np.uint8(255)
        everywhere = (np.divide(cv2.boundingRect(region)[2:], region.shape[::-1]) > EVERYWHERE).all()
        if not (bounded and everywhere) and not any(region[row, column] for column, row in avoid):
            return region
    raise InputError("a spot has the colour of both paper and backdrop; move it, or scan on coloured card")
