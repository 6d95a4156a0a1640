"""Aligning two pieces by MSAC, with an optional prior on their relative turn (section 4.3 of the paper)."""

import math
from typing import NamedTuple

import numpy as np

from engine.assembly.free import motions
from engine.baselines.richter.nearest import MappedOutlines
from engine.baselines.richter.support import ADJACENT, support_points

CHORD_SPAN = 10  # support points that a chord may pass over
SHORTEST_CHORD = 25  # units; a shorter one gives too rough an angle
INLIER = 3.0  # units: MSAC's threshold, beyond which an error costs no more
OVERLAP_COST = 1.0  # of a support point deep inside the other piece, in perfect inliers
PRIOR_TOLERANCE = math.radians(4)  # two estimates, each good to 2 degrees
DIFFERENT = 40  # units between the places of two alignments that are worth keeping both
POLISHES = 3  # least-squares fits to the inliers


class Prior(NamedTuple):
    """b is turned by `turn` in a's frame, give or take multiples of `period`."""

    turn: float
    period: float = math.pi / 2


class Polygon(NamedTuple):
    """A piece's support points, and the chords between them that hypotheses are drawn from."""

    piece: int
    supports: np.ndarray
    """Indices of outline points."""
    starts: np.ndarray
    chords: np.ndarray
    """complex: where each chord starts, and the vector to its end."""
    middles: np.ndarray
    """complex, (c, 2): outline points a third and two thirds of the way along each chord."""

    @classmethod
    def of(cls, outlines: MappedOutlines, piece: int) -> "Polygon":
        supports = support_points(outlines, piece)
        spans = range(1, min(CHORD_SPAN, len(supports)) + 1)
        first, last = (
            np.tile(supports, len(spans)),
            np.concatenate([np.roll(supports, -span) for span in spans]),
        )
        chords = outlines.points[last] - outlines.points[first]
        steps = (last - first) % np.diff(outlines.starts)[piece]
        middles = outlines.points[outlines.along(first[:, None], steps[:, None] * [1, 2] // 3)]
        long = np.abs(chords) >= SHORTEST_CHORD * outlines.unit
        return cls(piece, supports, outlines.points[first][long], chords[long], middles[long])


def align(
    outlines: MappedOutlines, a: Polygon, b: Polygon, prior: Prior | None, *, count: int = 1
) -> np.ndarray:
    """Up to (count, 2) clearly different motions that lay b against a, best first."""
    hypotheses, chords = _hypotheses(outlines, a, b, prior)
    # The first step of verification looks between the chord's ends, and the second at the whole polygon.
    between = outlines.nearest(np.array(a.piece), motions.move(hypotheses[:, None], b.middles[chords]))[1]
    hypotheses = hypotheses[(np.abs(between) < ADJACENT).all(1)]
    gain = _gain(outlines, a.piece, motions.move(hypotheses[:, None], outlines.points[b.supports]))
    found: list[np.ndarray] = []
    while len(gain) and len(found) < count:
        best = hypotheses[gain.argmax()]
        found.append(polished(outlines, a, b, best))
        different = np.abs(hypotheses[:, 1] - best[1]) > DIFFERENT * outlines.unit
        hypotheses, gain = hypotheses[different], gain[different]
    return np.reshape(found, (-1, 2)).astype(complex)


def polished(outlines: MappedOutlines, a: Polygon, b: Polygon, motion: np.ndarray) -> np.ndarray:
    """The motion fitted to all of its inliers."""
    points = outlines.points[b.supports]
    for _ in range(POLISHES):
        moved = motions.move(motion, points)
        nearest, offset = outlines.nearest(np.array(a.piece), moved)
        close = np.abs(offset) < ADJACENT
        if close.sum() > 2:
            feet = moved - offset.real * outlines.unit * outlines.normals[nearest]
            motion = motions.matching(feet[close], points[close])
    return motion


def _hypotheses(
    outlines: MappedOutlines, a: Polygon, b: Polygon, prior: Prior | None
) -> tuple[np.ndarray, np.ndarray]:
    """A motion for each two chords of about one length, laid end to start; and b's chord in each."""
    i, j = np.nonzero(np.abs(np.abs(a.chords)[:, None] - np.abs(b.chords)) < INLIER * outlines.unit)
    angles = np.angle(-a.chords)[i] - np.angle(b.chords)[j]
    if prior is not None:
        allowed = (angles - prior.turn + PRIOR_TOLERANCE) % prior.period < 2 * PRIOR_TOLERANCE
        i, j, angles = i[allowed], j[allowed], angles[allowed]
    turns = np.exp(1j * angles)
    return np.c_[turns, (a.starts + a.chords / 2)[i] - turns * (b.starts + b.chords / 2)[j]], j


def _gain(outlines: MappedOutlines, piece: int, points: np.ndarray) -> np.ndarray:
    """MSAC's truncated cost, negated, of each row of aligned support points."""
    offset = outlines.nearest(np.array(piece), points)[1]
    closeness = np.where(np.abs(offset) < ADJACENT, np.maximum(1 - (offset.real / INLIER) ** 2, 0), 0)
    return (closeness - OVERLAP_COST * (offset.real < -ADJACENT)).sum(1)
