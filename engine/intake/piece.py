"""A piece of paper as it lies on a scan, before it is made a fragment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

SHEET_PIECES = 3  # from here on, a scan's pieces are a fair sample of the pile
OUTLINE_TOLERANCE = (0.03, 0.002)  # of the width and of the length: enough to draw a strip by, and no more


class Shape(NamedTuple):
    """The measures by which a pile's kind and resolution are told, in source pixels."""

    width: float
    """The mean width, across the long axis."""
    length: float
    fill: float
    """The share of its tightest rectangle that the piece covers."""


def contours_of(mask: np.ndarray, offset: tuple[int, int] = (0, 0)) -> Sequence[np.ndarray]:
    """OpenCV's outer contours of the shapes in a uint8 mask."""
    return cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=offset)[0]


def largest_contour(mask: np.ndarray, offset: tuple[int, int] = (0, 0)) -> np.ndarray:
    return max(contours_of(mask, offset), key=cv2.contourArea)


def typical(shapes: Sequence[Shape]) -> Shape:
    """The median of each measure, by area, so that crumbs and stubs count for little."""
    if len(shapes) == 1:
        return shapes[0]
    table = np.array(shapes)
    weights = np.sqrt(table[:, 0] * table[:, 1])
    weights = weights.clip(max=np.sort(weights)[(len(weights) - 1) * 9 // 10])  # nor one huge stray for much
    order = np.argsort(table, axis=0, kind="stable")
    middles = (weights[order].cumsum(0) < weights.sum() / 2).sum(0)
    return Shape(*table[order[middles, range(3)], range(3)].tolist())


@dataclass(frozen=True, eq=False)
class Piece:
    pixels: np.ndarray
    """uint8, (h, w) or (h, w, 3): the part of the scan that holds the piece."""
    mask: np.ndarray | None
    """uint8, (h, w): 255 on paper and 0 off it. None if the piece is the whole scan."""
    origin: tuple[int, int]
    """Where `pixels` starts on the scan."""
    outline: np.ndarray
    """(n, 2), on the scan."""
    shape: Shape
    lean: float
    """Radians clockwise from vertical to the long axis, between -pi/2 and pi/2."""
    warning: str = ""

    @property
    def paper(self) -> np.ndarray:
        """The mask, also of a whole scan."""
        return np.full(self.pixels.shape[:2], 255, np.uint8) if self.mask is None else self.mask

    @property
    def box(self) -> tuple[slice, slice]:
        """Where `pixels` lies on the scan."""
        (x, y), (height, width) = self.origin, self.pixels.shape[:2]
        return np.s_[y : y + height, x : x + width]

    @classmethod
    def whole(cls, pixels: np.ndarray) -> "Piece":
        height, width = pixels.shape[:2]
        outline = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        shape = Shape(min(width, height), max(width, height), 1.0)
        return cls(pixels, None, (0, 0), outline, shape, math.pi / 2 if width > height else 0.0)

    @classmethod
    def inside(cls, contour: np.ndarray, pixels: np.ndarray, warning: str = "") -> "Piece":
        """The piece that an OpenCV contour encloses on a scan."""
        x, y, width, height = cv2.boundingRect(contour)
        mask = np.zeros((height, width), np.uint8)
        cv2.drawContours(mask, [contour], -1, 255, cv2.FILLED, offset=(-x, -y))
        _, (across, along), degrees = cv2.minAreaRect(contour)
        if across > along:
            across, along, degrees = along, across, degrees + 90
        area = cv2.countNonZero(mask)
        shape = Shape(area / (along + 1), along + 1, area / ((across + 1) * (along + 1)))
        tolerance = max(1.0, np.multiply(OUTLINE_TOLERANCE, shape[:2]).min())
        corners = cv2.approxPolyDP(contour, tolerance, closed=True)
        outline = corners[:, 0].astype(np.float32) + 0.5
        lean = math.radians((degrees + 90) % 180 - 90)
        return cls(pixels[y : y + height, x : x + width], mask, (x, y), outline, shape, lean, warning)
