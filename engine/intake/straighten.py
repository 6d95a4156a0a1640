"""From a piece on a scan to a working picture: reduced, stood on end, and unbent."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.intake.bevel import without_bevel
from engine.intake.piece import Piece, contours_of
from engine.intake.warp import by_index, unbending

SOLID = 150  # of 255: a working pixel is paper if this much of it is, so that no edge pixel is mostly guess
FULL_WIDTH = 0.12  # a row further than this from the usual width is chewed, or an end, and shows no bend
RIM = 7  # pixels across the edge of an uneven rectangle, which are blanked
BEND_SMOOTHING = 0.7  # strip widths; paper cannot bend in its own plane more sharply than this
STRAIGHT, NO_RIM = np.zeros(0, np.float32), np.zeros((0, 2), np.float32)
NO_CLOSE_UP = np.zeros((0, 0, 2), np.uint8)

Box = tuple[slice, slice]


class Working(NamedTuple):
    """The fields of the same names in `Fragment`."""

    picture: np.ndarray
    mask: np.ndarray
    to_picture: np.ndarray
    bend: np.ndarray = STRAIGHT
    rim: np.ndarray = NO_RIM
    ends: np.ndarray = NO_RIM
    close_up: np.ndarray = NO_CLOSE_UP


def as_laid(piece: Piece, shrink: float) -> Working:
    """Reduced and cropped, but not turned."""
    picture, cover, to_small = _reduced(piece, shrink)
    return _cropped(picture, cover, to_small)


def on_end(piece: Piece, shrink: float, *, crosswise: bool = False, close_up: bool = False) -> Working:
    """With its long edges vertical and straight. A `crosswise` stub is shorter than the shreds are wide."""
    surface = without_bevel(piece)
    picture, cover, to_small = _reduced(surface, shrink)
    lean = piece.lean - (math.copysign(math.pi / 2, piece.lean) if crosswise else 0)
    if piece.mask is None and lean == 0:
        return _cropped(picture, cover, to_small)
    turn, size = _upright(cover, lean)
    bend = _bend(cv2.warpAffine(cover, by_index(turn), size))
    x, y = unbending(turn, bend, size[0])
    cover = cv2.remap(cover, x, y, cv2.INTER_LINEAR)
    mask, box = _paper_in(cover)
    picture = cv2.remap(picture, x[box], y[box], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    top, left = (side.start for side in box)
    return Working(
        picture,
        mask,
        _shifted(turn @ to_small, box),
        bend[box[0]] if np.abs(bend).max() > 1e-3 else STRAIGHT,
        _rim(cover)[box[0]] - left,
        _rim(cv2.transpose(cover))[box[1]] - top,
        _close_up(surface, shrink, x[box], y[box]) if close_up else NO_CLOSE_UP,
    )


def _close_up(piece: Piece, shrink: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`Fragment.close_up`. Each pixel of the picture lies at (x, y) on the reduced piece."""
    grey = piece.pixels if piece.pixels.ndim == 2 else cv2.cvtColor(piece.pixels, cv2.COLOR_RGB2GRAY)
    grey, cover, _ = _reduced(replace(piece, pixels=grey), shrink / 2)
    # The maps are carried a pixel further first, since enlarging them would only repeat their borders.
    x, y = (
        cv2.resize(2 * np.pad(each, 1, "reflect", reflect_type="odd") + 0.5, None, None, 2, 2)[2:-2, 2:-2]
        for each in (x, y)
    )
    grey = cv2.remap(grey, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    cover = cv2.remap(cover, x, y, cv2.INTER_LINEAR)
    return np.dstack([grey * (cover > 0), cover])


def squared(piece: Piece, shrink: float, size: tuple[int, int]) -> Working:
    """Turned square to the axes, and given exactly the width and height that a grid's pieces share."""
    picture, cover, to_small = _reduced(piece, shrink)
    turn, box = _upright(cover, piece.lean - (math.pi / 2 if size[0] > size[1] else 0))
    turn[:2, 2] += np.subtract(size, box) / 2
    picture = cv2.warpAffine(picture, by_index(turn), size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    # A piece that falls well short of the rest has a dark rim and backdrop, which any other would match.
    beyond = (cv2.warpAffine(cover, by_index(turn), size) == 0).view(np.uint8)
    if cv2.erode(beyond, np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT, borderValue=(0,)).any():
        picture[cv2.dilate(beyond, np.ones((RIM, RIM))) > 0] = np.median(picture[::4, ::4], axis=(0, 1))
    return Working(picture, np.ones(size[::-1], bool), (turn @ to_small)[:2])


def _reduced(piece: Piece, shrink: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The picture, how much of each pixel is paper (0 to 255), and the 3x3 map from the scan.

    Only paper is averaged, and its colours are carried a little past the edge, so that neither
    reducing nor turning can mix the backdrop in.
    """
    height, width = piece.pixels.shape[:2]
    if piece.mask is None:
        size = max(1, round(width / shrink)), max(1, round(height / shrink))
        picture = piece.pixels if shrink == 1 else cv2.resize(piece.pixels, size, None, 0, 0, cv2.INTER_AREA)
        return picture, np.full(size[::-1], 255, np.uint8), np.diag([size[0] / width, size[1] / height, 1])

    def small(image: np.ndarray) -> np.ndarray:
        spare = 2 * math.ceil(shrink)
        padded = cv2.copyMakeBorder(image, 0, spare, 0, spare, cv2.BORDER_CONSTANT)
        return cv2.resize(padded, None, None, 1 / shrink, 1 / shrink, cv2.INTER_AREA)

    paper, cover = small(cv2.copyTo(piece.pixels, piece.mask)), small(piece.mask)
    weight = cover if paper.ndim == 2 else cv2.merge([cover] * 3)
    wide_paper, wide_weight = (cv2.boxFilter(a, cv2.CV_16U, (5, 5), normalize=False) for a in (paper, weight))
    picture = cv2.convertScaleAbs(cv2.divide(wide_paper, wide_weight, scale=255))
    cv2.copyTo(cv2.divide(paper, weight, scale=255), (cover >= 64).view(np.uint8), picture)
    x, y = piece.origin
    return picture, cover, np.array([[1, 0, -x], [0, 1, -y], [0, 0, shrink]]) / shrink


def _upright(cover: np.ndarray, lean: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The 3x3 map that takes out `lean`, and the width and height that then hold the piece."""
    cos, sin = round(math.cos(lean), 12), round(math.sin(lean), 12)
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    contours = contours_of((cover >= 128).view(np.uint8))
    rim = np.concatenate(contours)[:, 0] if contours else np.zeros((1, 2))
    turned = (rim + 0.5) @ turn[:2, :2].T
    turn[:2, 2] = 0.5 - turned.min(0)
    width, height = np.rint(np.ptp(turned, axis=0)).astype(int) + 1
    return turn, (int(width), int(height))


def _bend(cover: np.ndarray) -> np.ndarray:
    """(h,): how far the strip's smoothed centre line lies from the middle of the picture."""
    weights = cover.astype(np.float32)
    widths = weights.sum(1)
    usual = float(np.median(widths))
    full = np.flatnonzero((np.abs(widths - usual) <= FULL_WIDTH * usual) & (widths > 0))
    if len(full) < len(widths) / 4:
        return np.zeros(len(widths), np.float32)
    offsets = np.arange(cover.shape[1], dtype=np.float32) - (cover.shape[1] - 1) / 2
    centres = np.interp(np.arange(len(widths)), full, (weights @ offsets)[full] / widths[full])
    sigma = BEND_SMOOTHING * usual / 255
    reach = math.ceil(3 * sigma)
    # Reflecting through the end points carries the slope on, so the ends are not pulled straight.
    extended = np.pad(centres, reach, mode="reflect", reflect_type="odd")
    kernel = cv2.getGaussianKernel(2 * reach + 1, sigma).ravel()
    return np.convolve(extended, kernel, "valid").astype(np.float32)


def _rim(cover: np.ndarray) -> np.ndarray:
    """(h, 2): where each row's paper starts and ends, by how much lies either side of the middle."""
    middle = cover.shape[1] // 2
    left, right = (half.sum(1, np.uint32) for half in (cover[:, :middle], cover[:, middle:]))
    left, right = left.astype(np.float32) / 255, right.astype(np.float32) / 255
    return np.stack([middle - left, middle + right], axis=1)


def _cropped(picture: np.ndarray, cover: np.ndarray, to_picture: np.ndarray) -> Working:
    mask, box = _paper_in(cover)
    return Working(np.array(picture[box]), mask, _shifted(to_picture, box))


def _paper_in(cover: np.ndarray) -> tuple[np.ndarray, Box]:
    """The mask, cropped to the paper, and the part of `cover` that it shows."""
    mask = cover >= min(SOLID, cover.max())
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[y : y + height, x : x + width]
    return np.array(mask[box]), box


def _shifted(to_picture: np.ndarray, box: Box) -> np.ndarray:
    return to_picture[:2] - [[0, 0, box[1].start], [0, 0, box[0].start]]
