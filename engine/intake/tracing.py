"""Tracing paper where colour alone cannot: on wood, on black or white, under glare, beside the floor.

Three kinds of evidence add up, as log odds: the finder network's; whether a pixel differs from the
backdrop; and how often its colour is paper elsewhere in this picture, by the other two.
"""

from typing import NamedTuple

import cv2
import numpy as np

from engine.intake import finder
from engine.intake.backdrop import Backdrop
from engine.intake.bites import bites_of
from engine.intake.survey import LIT, Survey

# In log odds:
UNLIKE, LIKE = 4, 0.75  # what a pixel gains if it differs from the backdrop, and loses if it does not
OPEN_GROUND = 3  # what it loses besides, in a broad gap between sound shapes
BY_COUNTS = -2, 4  # the least and the most that the counts of its colour add
PAPER_COLOUR = 2  # from which those counts keep a piece, though it seems to lie on the floor
DOUBT = 4  # the network's odds against paper count for no more, since it can take a bare piece for backdrop
STEPS = 8  # to one unit, where they are kept in a byte, with even odds at 128

EARLIER = 0.25  # of the last look but one is kept, since that saw more of the scene
BINS, RARE = 32, 3  # colours are counted in so many bins a channel, and each count starts from so many
CRISP, CRISP_SHARE = 25, 0.7  # a piece stands out by so many levels along so much of its outline
FRAMED_SHARE = 0.1  # of its outline: what has more on the picture's frame is as likely the floor as paper
SOUND = 0.6  # of their hulls, and of what the network takes for paper: shapes that fill less are only print
BROAD, FEET = 0.02, 0.12  # of the picture's length: the least open ground, and the most that a foot covers
ON_FLOOR = 0.1  # of the paper: if more would lie on the floor, that is no floor


class _Shapes(NamedTuple):
    """Masks of what differs from the backdrop, and of what lies round that."""

    vague: np.ndarray
    """Shapes that say nothing: glare, which fades away, and what lies along the frame."""
    floor: np.ndarray
    """What lies beyond the table."""
    ground: np.ndarray
    """Open backdrop."""


def traced(
    pixels: np.ndarray, odds: np.ndarray, other: np.ndarray, seen: Survey
) -> tuple[np.ndarray, np.ndarray]:
    """uint8: 255 on the paper of an RGB picture; and the log odds of paper, on a smaller copy.

    `odds` are the network's, and `other` is the mask of all that lacks the backdrop's colour.
    """
    unlike, on_black = other, seen.colour.mean() < LIT
    if not seen.on_card and not on_black:  # a shadow and grey print are of one colour
        unlike = cv2.subtract(other, Backdrop(seen.colour, seen.paper, seen.local).shaded(pixels))
    shapes = _shapes(pixels, unlike, odds)
    unlike, ground = cv2.subtract(unlike, _sized(shapes.vague, other)), _sized(shapes.ground, other)
    gain, loss = (UNLIKE + LIKE) * STEPS / 255, -OPEN_GROUND * STEPS / 255
    by_colour = cv2.addWeighted(unlike, gain, ground, loss, 128 - LIKE * STEPS)
    counted = _by_counts(pixels, _together(odds, by_colour))
    by_colour = _sum(by_colour, counted)
    closer = finder.closer_look(pixels, _together(odds, by_colour))
    odds = (closer + EARLIER * (cv2.resize(odds, closer.shape[::-1]) - closer)).clip(-DOUBT, None)
    both = _together(odds, by_colour)

    doubted = _sized(counted, odds) < 128 + PAPER_COLOUR * STEPS
    strays = _on_floor(both > 0, doubted & (_sized(shapes.floor, odds) > 0))
    odds[strays] = both[strays] = -2 * finder.SUREST
    bites = bites_of(both > 0, 1 / (1 + np.exp(-odds)), on_black=on_black)
    odds[bites] = both[bites] = 2 * finder.SUREST
    steps = cv2.resize(cv2.convertScaleAbs(odds, None, STEPS, 128), pixels.shape[1::-1])
    paper = cv2.threshold(_sum(steps, by_colour), 128, 255, cv2.THRESH_BINARY)[1]
    return _trimmed(paper, other, round(len(paper) / len(odds))), both


def _shapes(pixels: np.ndarray, unlike: np.ndarray, odds: np.ndarray) -> _Shapes:
    height, width = odds.shape
    steep = cv2.morphologyEx(finder.resized(pixels, width, height), cv2.MORPH_GRADIENT, np.ones((4, 4)))
    shapes: np.ndarray = cv2.threshold(finder.resized(unlike, width, height), 127, 255, cv2.THRESH_BINARY)[1]
    vague, hulls, floor = (np.zeros_like(shapes) for _ in range(3))
    for contour in cv2.findContours(shapes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y = contour[:, 0].T
        on_frame = (x % (width - 1) == 0) | (y % (height - 1) == 0)
        crisp = np.mean((steep[y, x].max(1) > CRISP) | on_frame) > CRISP_SHARE
        framed = on_frame.mean() > FRAMED_SHARE
        if framed or not crisp:
            cv2.drawContours(vague, [contour], -1, 255, cv2.FILLED)
        if framed and crisp:
            cv2.drawContours(floor, [contour], -1, 255, cv2.FILLED)
        cv2.fillConvexPoly(hulls, cv2.convexHull(contour), 255)
    broad, feet, near = (
        np.ones((round(n) | 1,) * 2) for n in (*np.multiply((BROAD, FEET), max(odds.shape)), 3)
    )
    floor = cv2.morphologyEx((floor & shapes) * (odds < 0), cv2.MORPH_OPEN, broad)
    floor = cv2.dilate(cv2.morphologyEx(floor, cv2.MORPH_CLOSE, feet), broad)
    found = np.count_nonzero(shapes[odds > 0]) > SOUND * np.count_nonzero(odds > 0)
    sound = found and cv2.countNonZero(shapes) > SOUND * cv2.countNonZero(hulls)
    ground = cv2.morphologyEx(~hulls, cv2.MORPH_OPEN, broad) * bool(sound)
    return _Shapes(cv2.dilate(vague, near), floor, cv2.erode(ground, near))


def _on_floor(paper: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """bool: the blots that lie mostly on the floor, and a pixel round them."""
    count, labels = cv2.connectedComponents(paper.view(np.uint8))
    areas, there = (
        np.bincount(labels[paper], minlength=count),
        np.bincount(labels[paper & floor], minlength=count),
    )
    strays = (2 * there > areas) & (there.sum() < ON_FLOOR * areas.sum())
    return cv2.dilate(strays[labels].view(np.uint8), np.ones((3, 3))) > 0


def _by_counts(pixels: np.ndarray, odds: np.ndarray) -> np.ndarray:
    bins = (_sized(pixels, odds).reshape(-1, 3) // (256 // BINS)).astype(np.intp) @ [BINS**2, BINS, 1]
    chance = 1 / (1 + np.exp(-odds.ravel()))
    paper, bare = (np.bincount(bins, share, BINS**3) + RARE for share in (chance, 1 - chance))
    table = (128 + STEPS * np.clip(np.log(paper / bare), *BY_COUNTS)).astype(np.float32)
    cube = cv2.Mat(table.reshape(BINS, BINS, BINS), wrap_channels=False)
    return cv2.calcBackProject([pixels], [0, 1, 2], cube, [0, 256] * 3, 1)


def _trimmed(paper: np.ndarray, other: np.ndarray, reach: int) -> np.ndarray:
    """Colour places an edge more finely, and what lies just beyond that would pass for ink."""
    fringe = np.ones((2 * reach + 1,) * 2)
    added = cv2.morphologyEx(cv2.subtract(paper, other), cv2.MORPH_OPEN, fringe)
    paper = cv2.medianBlur(paper & (other | cv2.dilate(added, fringe) | cv2.erode(paper, fringe)), 3)
    contours, _ = cv2.findContours(paper, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    # A hole is backdrop between pieces that touch only if it has the backdrop's colour.
    return paper | (cv2.drawContours(paper.copy(), contours, -1, 255, cv2.FILLED) & other)


def _together(odds: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return odds.clip(-DOUBT, None) + (cv2.resize(steps, odds.shape[::-1]) - np.float32(128)) / STEPS


def _sum(steps: np.ndarray, more: np.ndarray) -> np.ndarray:
    return cv2.addWeighted(steps, 1, more, 1, -128)


def _sized(picture: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, like.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
