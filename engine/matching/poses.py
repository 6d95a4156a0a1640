"""From seams between views to joins between fragments, and back."""

from typing import NamedTuple

import numpy as np

from engine.assembly.columns.clusters import CORNER, END_PLAY
from engine.matching.views import Views
from engine.model import JOINS, Side
from engine.model.poses import wrapped
from engine.model.seams import TURNED, down_sign, seams_of

KERF = 1.0  # steps of paper that are missing between two shreds, in a join's pose; pages use `Machine.kerf`
BEVEL = 0.5  # steps by which the outlines of two real strips overlap when their print meets
SQUARE_ON = 0.15  # radians within which two shreds lie along each other
SIDE_PLAY = 0.4  # of the narrower shred's width: the gap or overlap at which sides still touch


class Facing(NamedTuple):
    """How pairs of fragments lie."""

    seams: np.ndarray
    """`SEAMS`, with each pair's first fragment standing as its picture does."""
    side: np.ndarray
    """The `Side` of the first that the second lies towards."""
    length: np.ndarray
    """Working pixels of edge that they share; 0 if they do not touch."""
    overlap: np.ndarray


def usual_kerf(views: Views) -> float:
    return KERF if views.pieces.chopped else -BEVEL * (not views.exact)


def across(views: Views, seams: np.ndarray, kerf: float) -> np.ndarray:
    """Steps by which the centre of each b lies right of its a's."""
    a, b, middles = seams["a"], seams["b"], views.middles
    beside = views.reaches(a, Side.RIGHT) + views.reaches(b, Side.LEFT) + kerf
    return np.where(seams["end"], middles[0, a] - middles[1, b], beside)


def joins_of(views: Views, seams: np.ndarray) -> np.ndarray:
    """`JOINS` between the fragments that the views show, with no confidence yet."""
    a, b, table = seams["a"], seams["b"], np.zeros(len(seams), JOINS)
    table["a"], table["b"] = views.fragments[a], views.fragments[b]
    table["side"] = seams["end"] + 2 * (a & TURNED)
    scale = down_sign(a) * views.shreds.step
    table["pose"] = np.column_stack(
        [
            scale * across(views, seams, usual_kerf(views)),
            scale * seams["drop"],
            np.pi * ((a ^ b) & TURNED),
        ]
    )
    table["score"], table["stake"] = seams["score"], 1
    return table


def facing(views: Views, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> Facing:
    """For each fragment b at a row of `poses` in the frame of its a."""
    step, length, (x, y, turn) = views.shreds.step, views.pieces.length, np.reshape(poses, (-1, 3)).T
    first, second = views.of_fragment[a], views.of_fragment[b] ^ (np.cos(turn) < 0)
    own = np.array([views.reaches(first, side) for side in range(4)])
    other = np.array([views.reaches(second, (side + 2) % 4) for side in range(4)])
    crosswise = np.abs(np.sin(turn)) > np.sqrt(0.5)
    other = np.where(crosswise, np.roll(other, 1, axis=0), other)
    offsets = np.array([x, y, -x, -y]) / step
    gaps = offsets - own - other
    width = np.minimum(own[0] + own[2], other[0] + other[2]).clip(1)
    plays = np.array([SIDE_PLAY * width, np.maximum(END_PLAY * length, SIDE_PLAY * width)] * 2)
    reached = np.minimum(own, offsets + np.roll(other, 2, axis=0))
    shared = np.roll(reached + np.roll(reached, 2, axis=0), 1, axis=0)
    least = np.array([np.full(len(width), CORNER * length), 0.5 * width] * 2)
    overlap = (gaps < -plays).all(0)
    along = (np.abs(wrapped(2 * turn)) < 2 * SQUARE_ON) & ~overlap
    shared *= (np.abs(gaps - KERF) <= plays + KERF) & (shared >= least) & along
    side = np.where(shared.any(0), shared.argmax(0), gaps.argmax(0))
    forwards = side < Side.LEFT
    seams = seams_of(
        np.where(forwards, first, second),
        np.where(forwards, second, first),
        side % 2 == 1,
        np.where(forwards, y, -y) / step,
    )
    return Facing(seams, side, shared.max(0) * step, overlap)
