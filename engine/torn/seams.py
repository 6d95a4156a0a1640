"""Seams: two pieces laid against each other, and the stretch of outline along which they touch.

The *fray* of a pile is the usual distance, in units, by which the two edges of a true seam differ.
"""

from typing import NamedTuple

import numpy as np

from engine.assembly.free import motions
from engine.torn.compiled import BLOCK, OPPOSED, find_near
from engine.torn.outlines import STEP, Outlines

SAMPLES = 8  # points along a seam that stand for it
SHORTEST = 10  # points; pieces that share fewer only meet at a corner
MOST_OVERLAP = 1000  # square units between two pieces; the small errors of true joins add up to less
COARSELY = 4  # outline points between those that are enough to measure a real overlap
CLEARANCE = 1.5  # frays between two edges, which keeps nearly all of their fibres apart

SEAMS = np.dtype(
    [
        ("a", "<i4"),
        ("b", "<i4"),
        ("motion", "<c16", 2),  # b in a's frame; while it is being fitted, the turn's length is its scale
        ("samples", "<i4", (2, SAMPLES)),  # indices of outline points that face each other, on a and on b
        ("length", "<i4"),  # in outline points
        ("overlap", "<f4"),  # in square units, beyond what frayed edges explain
        ("score", "<f4"),
    ]
)


class NearPoints(NamedTuple):
    """Points round the second pieces of some pairs, in order, each with the nearest point of the first."""

    rows: np.ndarray
    """The pair that each point belongs to."""
    on_a: np.ndarray
    on_b: np.ndarray
    gap: np.ndarray
    """The distance in units, less the clearance; negative inside a."""
    opposed: np.ndarray
    """The cosine of the angle by which the two edges fail to face each other."""

    def where(self, keep: np.ndarray) -> "NearPoints":
        return NearPoints(*(values[keep] for values in self))


def touch_distance(fray: float) -> float:
    """The gap or overlap, in units, within which edges that differ by `fray` on average still touch."""
    return 1.5 + 3 * fray


def seams_at(a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """`SEAMS` that are placed but not yet measured."""
    seams = np.zeros(len(a), SEAMS)
    seams["a"], seams["b"], seams["motion"] = a, b, motion
    return seams


def spans_of(outlines: Outlines, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(k, 4): where the points of each piece a start and end, and then those of its b."""
    return outlines.starts[np.c_[a, a + 1, b, b + 1]]


def near_points(
    outlines: Outlines, seams: np.ndarray, fray: float, *, within: float, every: int = 1
) -> NearPoints:
    """The points of each b that lie inside its a, or `within` some units of it."""
    spans, motion, unit = spans_of(outlines, seams["a"], seams["b"]), seams["motion"].copy(), outlines.unit
    found = np.empty((3, outlines.counts[seams["b"]].sum()), int)
    reach = within * unit, BLOCK * STEP * unit / 2
    count = find_near(outlines.points, outlines.facing, spans, motion, *reach, every, found)
    rows, on_a, on_b = found[:, :count]
    turn, shift = motion.T.astype(np.complex64)
    points = turn[rows] * outlines.points[on_b] + shift[rows]
    apart = (points - outlines.points[on_a]) / outlines.unit
    offset = apart * outlines.normals[on_a].conj()
    beside = np.abs(offset.imag) <= STEP
    gap = np.where(
        beside, offset.real, np.copysign(np.abs(apart), (apart * outlines.facing[on_a].conj()).real)
    )
    opposed = -(turn[rows] * outlines.facing[on_b] * outlines.facing[on_a].conj()).real
    return NearPoints(rows, on_a, on_b, gap - CLEARANCE * fray, opposed)


def touching(near: NearPoints, fray: float) -> np.ndarray:
    return (np.abs(near.gap) < touch_distance(fray)) & (near.opposed > OPPOSED)


def with_measures(outlines: Outlines, seams: np.ndarray, near: NearPoints, fray: float) -> np.ndarray:
    """The seams with their length, samples and overlap filled in."""
    seams = seams.copy()
    seams["overlap"] = _overlap(near, fray, len(seams))
    touch = near.where(touching(near, fray))
    seams["length"] = lengths = np.bincount(touch.rows, minlength=len(seams))
    met = lengths > 0
    spread = (np.arange(SAMPLES) + 0.5) / SAMPLES
    chosen = ((np.cumsum(lengths) - lengths)[met, None] + lengths[met, None] * spread).astype(int)
    # Pieces that do not touch are sampled all round, so that their drift still means something.
    ends = np.c_[seams["a"], seams["b"]][..., None]
    seams["samples"] = outlines.starts[ends] + np.diff(outlines.starts)[ends] * spread
    seams["samples"][met] = np.stack([touch.on_a[chosen], touch.on_b[chosen]], 1)
    return seams


def measured(outlines: Outlines, seams: np.ndarray, fray: float) -> np.ndarray:
    """The seams measured as they lie."""
    return with_measures(
        outlines, seams, near_points(outlines, seams, fray, within=2 * touch_distance(fray)), fray
    )


def seen_from_b(seams: np.ndarray) -> np.ndarray:
    """The same placements, seen from b."""
    return seams_at(seams["b"], seams["a"], motions.inverse(seams["motion"]))


def overlapping(outlines: Outlines, seams: np.ndarray, fray: float) -> np.ndarray:
    """Which measured seams lay paper on paper. A small a may lie wholly inside b, so this looks both ways."""
    near = near_points(outlines, seen_from_b(seams), fray, within=0, every=COARSELY)
    return np.maximum(seams["overlap"], COARSELY * _overlap(near, fray, len(seams))) > MOST_OVERLAP


def _overlap(near: NearPoints, fray: float, count: int) -> np.ndarray:
    return STEP * np.bincount(near.rows, np.maximum(-near.gap - touch_distance(fray), 0), count)


def drift(outlines: Outlines, seams: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """How many units each seam's far end would move if its b lay at `motion` instead."""
    points = outlines.points[seams["samples"][..., 1, :]]
    return np.abs(motions.move((seams["motion"] - motion)[..., None, :], points)).max(-1) / outlines.unit


def covered_points(outlines: Outlines, seams: np.ndarray) -> np.ndarray:
    """(k, 2, s): the points of a and of b that each seam covers, some of them more than once."""
    spacing = seams["length"][:, None, None, None] / SAMPLES
    offsets = np.rint(spacing * np.linspace(-0.5, 0.5, int(spacing.max(initial=0)) + 2)).astype(int)
    covered = outlines.along(seams["samples"][..., None], offsets)
    return covered.reshape(len(seams), 2, SAMPLES * offsets.shape[-1])
