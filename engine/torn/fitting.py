"""Moving rough seams to their best fit: by their outlines, and along themselves by their codes.

A fitted seam's motion has a scale, since in a photograph no two pieces have quite the same.
"""

import numpy as np

from engine.assembly.free import motions
from engine.edges.code import REVERSED
from engine.torn.compiled import OPPOSED, best_slides, pull_together
from engine.torn.outlines import Outlines
from engine.torn.seams import CLEARANCE, SHORTEST, near_points, spans_of, touch_distance, touching
from engine.torn.wear import LEAST, MOST, UNKNOWN, Wear

STEPS = 5  # of iterated closest points, from the full reach down to the closest pull
CLOSEST = 0.7  # touch distances within which points pull at the last step
CORRELATED = 4.0  # outline points that err together, and so count as one against the prior on scale
SCALE_ERROR = 0.015  # of a seam's freely fitted scale, as measured on scans, whose pieces have one scale
SHRINKAGE = 1.3  # by which the prior on scale narrows a fitted spread
FEWEST_SEAMS = 5  # from which a spread is taken
LONG_ENOUGH = 3 * SHORTEST  # points of a seam that can tell the pile's wear


def settled(
    outlines: Outlines, seams: np.ndarray, wear: Wear, reach: float, steps: int = STEPS
) -> np.ndarray:
    """The seams with each b moved and scaled so that its outline fits its a's, from within `reach` units."""
    near = near_points(outlines, seams, wear.fray, within=reach, every=2)
    near = near.where((near.opposed > OPPOSED) & (near.gap > -reach))
    result, motion = seams.copy(), seams["motion"].copy()
    pull_together(
        outlines.points,
        outlines.normals,
        spans_of(outlines, seams["a"], seams["b"]),
        np.searchsorted(near.rows, np.arange(len(seams) + 1)),
        near.on_a,
        near.on_b,
        motion,
        np.geomspace(reach, CLOSEST * touch_distance(wear.fray), steps),
        CLEARANCE * wear.fray,
        CORRELATED * (wear.fray / wear.zoom) ** 2,
        outlines.unit,
    )
    result["motion"] = motion
    return result


def fitted(outlines: Outlines, seams: np.ndarray, wear: Wear) -> np.ndarray:
    """Shape cannot place a straight or worn seam along itself, so it then moves to where its codes match."""
    seams, reach = settled(outlines, seams, wear, wear.tolerance), touch_distance(wear.fray)
    near = near_points(outlines, seams, wear.fray, within=2 * reach)
    near = near.where(touching(near, wear.fray))
    bounds, slides = np.searchsorted(near.rows, np.arange(len(seams) + 1)), np.zeros(len(near.rows))
    scales = np.log(np.abs(seams["motion"][:, 0]))
    best_slides(
        outlines.codes,
        spans_of(outlines, seams["a"], seams["b"]),
        bounds,
        near.on_a,
        near.on_b,
        scales,
        wear.zoom,
        slides,
    )
    points = motions.move(seams["motion"][near.rows], outlines.points[near.on_b])
    moves = (
        outlines.points[outlines.along(near.on_a, np.rint(slides).astype(int))] - outlines.points[near.on_a]
    )
    # The least-squares shift, turn and scale that make those moves.
    counts = np.maximum(np.diff(bounds), 1)
    middles, shifts = (motions.sums(near.rows, each, len(seams)) / counts for each in (points, moves))
    arms = points - middles[near.rows]
    twists = motions.sums(near.rows, moves * arms.conj(), len(seams))
    twists /= np.bincount(near.rows, np.abs(arms) ** 2, len(seams)) + (SHORTEST * outlines.unit) ** 2
    seams["motion"] *= 1 + twists[:, None]
    seams["motion"][:, 1] += shifts - twists * middles
    moved = np.flatnonzero(np.abs(shifts) + np.abs(twists))
    seams[moved] = settled(outlines, seams[moved], wear, reach, 2)
    return seams


def as_laid(outlines: Outlines, seams: np.ndarray, wear: Wear) -> np.ndarray:
    """Measured seams without their scale, and opened by the paper that they have lost."""
    result, (on_a, on_b) = seams.copy(), seams["samples"].swapaxes(0, 1)
    result["motion"] = motions.rigid(seams["motion"], outlines.points[on_b].mean(1))
    result["motion"][:, 1] += wear.loss * outlines.unit * outlines.facing[on_a].mean(1)
    return result


def wear_of(outlines: Outlines, rough: np.ndarray) -> Wear:
    """Judged by the likeliest tears among some rough seams, or else by the likeliest cuts."""
    count, straight = 1 + len(outlines) // 2, outlines.straight[rough["samples"]].mean((1, 2)) > 0.5
    seams = fitted(outlines, np.r_[rough[~straight][:count], rough[straight][:count]], UNKNOWN)
    near = near_points(outlines, seams, UNKNOWN.fray, within=UNKNOWN.tolerance)
    near = near.where(touching(near, UNKNOWN.fray))
    # Two borders fit closely too, but their codes match no better in step than out of it.
    in_step, moved = (outlines.codes[outlines.along(near.on_a, step)] for step in (0, SHORTEST))
    leads = ((in_step.astype(np.float32) - moved) * outlines.codes[near.on_b]) @ REVERSED
    counts, cut, lead, gaps, squares = (
        np.bincount(near.rows, each, len(seams))
        for each in (None, outlines.straight[near.on_a], leads, near.gap, near.gap**2)
    )
    likeliest = counts >= LONG_ENOUGH
    likeliest[np.argsort(-lead, kind="stable")[count:]] = False
    tears = likeliest & (cut < counts / 2)
    telling = tears if 3 * tears.sum() >= count else likeliest
    if not telling.any():
        return LEAST._replace(zoom=UNKNOWN.zoom)
    fray = (
        np.median((squares[telling] - gaps[telling] ** 2 / counts[telling]) / counts[telling]).clip(0) ** 0.5
    )
    scales = np.abs(np.log(np.abs(seams["motion"][telling, 0])))
    # Only tears show their scale, and a few of them cannot show that it is the same everywhere.
    zoom = max(SHRINKAGE * np.quantile(scales, 0.6), UNKNOWN.zoom / np.sqrt(1 + tears.sum()))
    return Wear(*np.clip(Wear(fray, zoom, 1 - tears.sum() / likeliest.sum()), LEAST, MOST).tolist())


def zoom_of(outlines: Outlines, seams: np.ndarray, wear: Wear) -> float:
    """The spread of scales across measured seams that are true, less what fitting alone would show.

    It is never less than the `wear` has it already.
    """
    free = fitted(outlines, seams[seams["length"] >= LONG_ENOUGH], wear._replace(zoom=2 * UNKNOWN.zoom))
    if len(free) < FEWEST_SEAMS:
        return wear.zoom
    spread = np.quantile(np.abs(np.log(np.abs(free["motion"][:, 0]))), 0.7)
    return float(np.clip(SHRINKAGE * np.sqrt(max(spread**2 - SCALE_ERROR**2, 0)), wear.zoom, MOST.zoom))
