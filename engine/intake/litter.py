"""Things on a sheet that are not paper to be joined: rulers, labels and sticky notes."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.intake.piece import Piece, Shape
from engine.intake.recognise import SHRED_ASPECT

RULER = "looks like a ruler"
LABEL = "looks like a label or a sticky note"

RECTANGLE = 0.955  # of its tightest rectangle: a factory-cut thing fills so much, even with rounded corners
POLYGON_CORNERS = 6  # an outline with no more was cut with scissors, not torn
STRAIGHT = 0.012  # of a piece's width: the most that a scissor cut strays from a line
TINT_SAMPLES = 200  # pixels
SAME_WIDTH, SAME_LENGTH = 0.18, 0.1  # in log units
OTHER_TINT = 0.1  # of the lightest channel: two papers under one lamp that differ so much are not one stock
KIN = 2  # other pieces of a like size show that a rectangle was cut with them
SCALE_BAR = 0.1  # of a document's area: the scale bar that is laid beside it is smaller
RULER_ASPECT = 3.5
TICK_BAND = 0.15  # of a ruler's width, along each edge
TICKS = 40, 700  # along a ruler: from a short one in sixteenths to a long one in half millimetres
TICK_SHARE = 0.12  # of the edge's variance, in one period
TICKS_ACROSS = 6  # a ruler is at least so many ticks wide


class Looks(NamedTuple):
    """What tells a piece of litter from the paper round it."""

    shape: Shape
    tint: np.ndarray
    """(3,): the RGB of its bare surface."""
    polygon: bool
    ruler: bool


def looks_of(piece: Piece) -> Looks:
    step = max(1, round(np.sqrt(piece.shape.width * piece.shape.length / TINT_SAMPLES)))
    step = min(step, max(1, round(piece.shape.width / 3)))
    colours = np.sort(piece.pixels[::step, ::step][piece.paper[::step, ::step] > 0], axis=0)
    tint = np.full(3, colours[len(colours) * 2 // 3] if len(colours) else 0, float)
    corners = cv2.approxPolyDP(piece.outline, STRAIGHT * piece.shape.width + 1, closed=True)
    return Looks(piece.shape, tint, len(corners) <= POLYGON_CORNERS, is_ruler(piece))


def is_ruler(piece: Piece) -> bool:
    """Whether it is a slim rectangle with fine, even ticks along an edge, and not down its middle."""
    width, length, fill = piece.shape
    if fill < RECTANGLE - 0.03 or length < RULER_ASPECT * width or width < 3 * TICKS_ACROSS:
        return False
    centre = np.subtract(cv2.minAreaRect(piece.outline)[0], piece.origin)
    along = np.array([-np.sin(piece.lean), np.cos(piece.lean)])
    across = np.array([along[1], -along[0]])
    offsets = width * np.array([-0.5 + TICK_BAND / 2, 0, 0.5 - TICK_BAND / 2])
    steps = np.arange(-0.47 * length, 0.47 * length)
    points = (centre + offsets[:, None, None] * across + steps[:, None] * along).astype(np.float32)
    lines = cv2.remap(piece.pixels, points[..., 0], points[..., 1], cv2.INTER_LINEAR).astype(np.float32)
    lines = lines.reshape(3, len(steps), -1).mean(2)
    power = np.abs(np.fft.rfft((lines - lines.mean(1, keepdims=True)) * np.hanning(len(steps)))) ** 2
    peaks = cv2.boxFilter(power, -1, (3, 1), normalize=False)[:, : TICKS[1]]
    peaks[:, : max(TICKS[0], round(TICKS_ACROSS * length / width))] = 0
    for edge in 0, 2:
        count = peaks[edge].argmax()
        strong = peaks[edge, count] > max(TICK_SHARE * power[edge].sum(), (2 * len(steps)) ** 2)
        if strong and peaks[edge, count] > 10 * peaks[1, count]:
            return True
    return False


def litter(sheets: Sequence[Sequence[Looks]]) -> list[dict[int, str]]:
    """For each sheet, which of its pieces are litter, and why."""
    found: list[dict[int, str]] = [
        {i: RULER for i, looks in enumerate(sheet) if looks.ruler} for sheet in sheets
    ]
    lone = [(number, index) for number, sheet in enumerate(sheets) for index in _lone_rectangles(sheet)]
    odd = set(lone)
    paper = [
        looks
        for number, sheet in enumerate(sheets)
        for index, looks in enumerate(sheet)
        if (number, index) not in odd and not looks.ruler
    ]
    if len(paper) <= KIN:  # too few to show how they were cut, so only a scale bar is told, by its shape
        for number, index in lone:
            own, most = sheets[number][index], max(map(_area, sheets[number]))
            if _area(own) < SCALE_BAR * most and own.shape.length > RULER_ASPECT * own.shape.width:
                found[number].setdefault(index, RULER)
        return found
    shapes, tints = np.array([looks.shape for looks in paper]), np.array([looks.tint for looks in paper])
    machined = (shapes[:, 1] >= SHRED_ASPECT * shapes[:, 0]) | (shapes[:, 2] >= RECTANGLE)
    shredded = machined.mean() > 0.5
    scissors = not shredded and np.mean([looks.polygon for looks in paper]) > 0.5
    for number, index in lone:
        shape, tint, *_ = sheets[number][index]
        cut_alike = _alike(shapes[machined], shape).sum() >= KIN
        sliver = shredded and shape.width < np.median(shapes[machined, 0])
        other_stock = np.abs(tints - tint).max(1).min() > OTHER_TINT * tint.max()
        if not sliver and not (cut_alike and shredded) and (other_stock or not (scissors or cut_alike)):
            found[number].setdefault(index, LABEL)
    return found


def _area(looks: Looks) -> float:
    return looks.shape.width * looks.shape.length


def _lone_rectangles(sheet: Sequence[Looks]) -> list[int]:
    """Rectangles with too few others like them on the sheet to have been cut from one page."""
    if not sheet:
        return []
    shapes = np.array([looks.shape for looks in sheet])
    boxy = shapes[(shapes[:, 2] >= RECTANGLE - 0.05) & [not looks.ruler for looks in sheet]]
    return [
        index
        for index, looks in enumerate(sheet)
        if looks.shape.fill >= RECTANGLE and _alike(boxy, looks.shape).sum() <= KIN
    ]


def _alike(shapes: np.ndarray, shape: Shape) -> np.ndarray:
    """Which of the (n, 3) shapes have this one's width or length. A stub's length may be their width."""
    widths, lengths = np.log(shapes[:, :2]).T
    width, length = np.log(shape[:2])
    same_width = np.minimum(np.abs(widths - width), np.abs(widths - length)) < SAME_WIDTH
    return same_width | ((np.abs(lengths - length) < SAME_LENGTH) & (shape.length >= 2 * shape.width))
