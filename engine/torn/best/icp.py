"""Full alignment: sliding rough seams into place by iterated closest points."""

from itertools import combinations_with_replacement

import numpy as np

from engine.assembly.free import motions
from engine.torn import ink
from engine.torn.outlines import STEP, Outlines
from engine.torn.seams import CLEARANCE, OPPOSED, near_points, touch_distance, touching

REACH = 14  # units; how far off the far end of a rough seam may start
ROUGH = 2.0, 1.5, 1.0, 1.0, 0.7  # touch distances within which points pull, at each iteration
FINE = 1.0, 0.7
DAMPING = np.diag([0.03, 0.03, 100.0])  # keeps short or straight seams from sliding and spinning freely
SLIDES = np.arange(-5, 6)  # outline points by which the ink may move a straight seam along itself
SLIDE_COST = 0.5  # of the ink's match, for each point moved


def fitted(
    outlines: Outlines, seams: np.ndarray, fray: float, *, schedule: tuple[float, ...] = ROUGH
) -> np.ndarray:
    """The seams with each b moved so that its outline fits its a's."""
    count = len(seams)
    near = near_points(outlines, seams, fray, within=REACH, every=2)
    near = near.where((near.opposed > OPPOSED) & (near.gap > -REACH))
    rows, placed = near.rows, seams["motion"]
    a, points, own_normals = seams["a"][rows], outlines.points[near.on_b], outlines.normals[near.on_b]
    middles = motions.sums(rows, points, count) / np.maximum(np.bincount(rows, minlength=count), 1)
    for tolerance in schedule:
        turn, shift = placed.T.astype(np.complex64)[:, rows]
        on_a, offset = outlines.nearest(a, turn * points + shift)
        gap = offset.real - CLEARANCE * fray
        beyond = np.maximum(np.abs(offset.imag) - 3, 0)  # past a corner of a, there is nothing to meet
        weight = np.maximum(1 - (gap**2 + beyond**2) / (tolerance * touch_distance(fray)) ** 2, 0) ** 2
        # Only the wiggles that both edges share say which way to slide.
        normals = (outlines.normals[on_a] - turn * own_normals) / 2
        slopes = motions.slopes(turn * (points - middles[rows]) / outlines.unit, normals).T
        weighted = slopes * weight
        normal = np.empty((count, 3, 3))
        for i, j in combinations_with_replacement(range(3), 2):
            normal[:, i, j] = normal[:, j, i] = np.bincount(rows, weighted[i] * slopes[j], count)
        pull = np.stack([np.bincount(rows, row * gap, count) for row in weighted], -1)
        steps = -np.linalg.solve(normal + DAMPING, pull[..., None])[..., 0]
        steps[:, :2] *= outlines.unit
        placed = motions.chain(motions.about(motions.move(placed, middles), steps), placed)
    result = seams.copy()
    result["motion"] = placed
    return result


def slid_by_ink(outlines: Outlines, seams: np.ndarray, fray: float) -> np.ndarray:
    """Shape cannot place a straight seam along itself, so such seams move to where the ink matches best."""
    near = near_points(outlines, seams, fray, within=2 * touch_distance(fray), every=2)
    near = near.where(touching(near, fray))
    straight = outlines.straight[near.on_a] & outlines.straight[near.on_b]
    near = near.where((np.bincount(near.rows, straight - 0.5) > 0)[near.rows])
    ahead = outlines.along(near.on_a[:, None], SLIDES)
    found = ink.matches(outlines.codes[ahead], outlines.codes[near.on_b, None])
    totals = np.stack([np.bincount(near.rows, column, len(seams)) for column in found.T], 1)
    # Where the ink matches nowhere, the least bad place is no better than the one that was asked about.
    slides = SLIDES[(np.maximum(totals, 0) - SLIDE_COST * np.abs(SLIDES)).argmax(1)]
    along = 1j * np.exp(1j * np.angle(motions.sums(near.rows, outlines.facing[near.on_a], len(seams))))
    result = seams.copy()
    result["motion"][:, 1] += slides * along * STEP * outlines.unit
    return result
