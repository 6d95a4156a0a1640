"""The picture of a page that Tesseract is given: black on white, level, and with its seams closed."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from engine.compose import Canvas
from engine.compose.patches import lightness
from engine.compose.size import WORKING_DPI, resolution_of
from engine.edges.skew import CLEAR_LINES, text_skew
from engine.edges.way_up import quarter_turn_evidence
from engine.intake.warp import by_index
from engine.model import Pose
from engine.reading.mending import DPI, mended

BELIEVABLE_DPI = 0.45, 2.2  # of the engine's own guess; a stated resolution beyond these is taken to be wrong
MOST_PIXELS = 40_000_000
LIGHT_CELL, LIGHT_REACH = 8, 9  # pixels, and cells: the paper's shade is its lightest within a centimetre
DARKEST_PAPER = 0.6  # of the usual shade; anything darker is a picture or a bar, and stays dark
PAPER_GRAIN = 0.1  # of the paper's shade: less ink than this is none
FAINTEST_INK = 0.35  # a page with nothing darker is not stretched further
WIDEST_SEAM = 9  # pixels; a wider gap is a hole, and is left white
MARGIN = 30  # pixels; Tesseract drops letters at a picture's edge
LEAST_LEAN = math.radians(0.3)
SWEEP = math.radians(15)  # as far as `text_skew` looks


class Legible(NamedTuple):
    grey: np.ndarray
    """uint8, at about `DPI`."""
    to_canvas: np.ndarray
    """(3, 3): from its pixels to those of the composed page."""


def legible(canvas: Canvas, *, upright: bool, mend: bool = True) -> Legible:
    """`upright` says that the page is known to stand the right way up, give or take a lean."""
    scale = _scale(canvas)
    size = np.maximum(1, np.rint(np.multiply(canvas.frame.size, scale))).astype(int).tolist()
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    grey = cv2.copyTo(lightness(canvas.pixels), canvas.covered)
    paper = cv2.resize(canvas.covered, size, interpolation=method).astype(np.float32) / 255
    ink = _ink(cv2.resize(grey, size, interpolation=method), paper)
    if mend:
        ink = mended(
            ink, cv2.resize(_seams(canvas, scale), size, interpolation=cv2.INTER_AREA) / np.float32(255)
        )
    grey = 255 - cv2.convertScaleAbs(ink, alpha=255)
    grey, to_turned = _turned(grey, -_lean(grey) if upright else _turn_to_read(grey))
    return Legible(grey, np.diag([*np.divide(canvas.frame.size, size), 1]) @ np.linalg.inv(to_turned))


def _scale(canvas: Canvas) -> float:
    stated, guess = resolution_of(canvas).dpi, WORKING_DPI * float(canvas.frame.zoom.mean())
    dpi = stated if BELIEVABLE_DPI[0] < stated / guess < BELIEVABLE_DPI[1] else guess
    return min(
        DPI / dpi, math.sqrt(MOST_PIXELS / math.prod(canvas.frame.size)), 20_000 / max(canvas.frame.size)
    )


def _ink(grey: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """From 0 to 1, whatever the paper's colour and lighting. `grey` is 0 where `paper` is."""
    cells = [max(1, side // LIGHT_CELL) for side in grey.shape[::-1]]
    light = cv2.dilate(cv2.resize(grey, cells, interpolation=cv2.INTER_AREA), np.ones((LIGHT_REACH,) * 2))
    light = np.maximum(light, max(1, DARKEST_PAPER * np.median(light[light >= light.max() / 4])))
    light = cv2.resize(cv2.blur(light.astype(np.float32), (3, 3)), grey.shape[::-1])
    ink = np.maximum(paper - grey / light - PAPER_GRAIN, 0)
    inked = ink[::2, ::2][ink[::2, ::2] > FAINTEST_INK / 2]
    return np.minimum(ink / max(FAINTEST_INK, float(np.quantile(inked, 0.95)) if inked.size else 1), 1)


def _seams(canvas: Canvas, scale: float) -> np.ndarray:
    """255 where one piece ends, and in the gaps between pieces."""
    edges = cv2.morphologyEx(canvas.owners, cv2.MORPH_GRADIENT, np.ones((3, 3) if scale < 1 else (2, 2))) > 0
    reach = np.ones((round(WIDEST_SEAM / scale) | 1,) * 2, np.uint8)
    return np.maximum(cv2.morphologyEx(canvas.covered, cv2.MORPH_BLACKHAT, reach), edges * np.uint8(255))


def _lean(grey: np.ndarray) -> float:
    skew = text_skew(grey)
    return skew.angle if skew.clarity >= CLEAR_LINES and abs(skew.angle) > LEAST_LEAN else 0.0


def _turn_to_read(grey: np.ndarray) -> float:
    """For a piece that lies anyhow: the turn that makes its lines clearest, and stands them up."""
    skews = {turn: text_skew(_turned(grey, turn)[0], reach=SWEEP) for turn in np.arange(6) * 2 * SWEEP}
    best = max(skews, key=lambda turn: skews[turn].clarity)
    level = float(best - skews[best].angle)
    return level + int(quarter_turn_evidence(_turned(grey, level)[0]).argmax()) * math.pi / 2


def _turned(grey: np.ndarray, turn: float) -> tuple[np.ndarray, np.ndarray]:
    """The picture turned clockwise, inside a margin, and the (3, 3) map to it."""
    height, width = grey.shape
    corners = Pose(turn=turn).apply(np.array([[0, 0], [width, 0], [0, height], [width, height]]))
    matrix = Pose(*np.rint(MARGIN - corners.min(0)))._replace(turn=turn).matrix()
    size = np.rint(np.ptp(corners, axis=0) + 2 * MARGIN).astype(int).tolist()
    return cv2.warpAffine(grey, by_index(matrix), size, None, cv2.INTER_CUBIC, borderValue=(255,)), matrix
