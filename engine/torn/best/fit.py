"""Full alignment: sliding rough seams into place by iterated closest points."""

import numpy as np

from engine.assembly import motions
from engine.torn.outlines import Outlines
from engine.torn.seams import CLEARANCE, OPPOSED, contact, slack

REACH = 14  # units; how far off the far end of a rough seam may start
ROUGH = 2.0, 1.5, 1.0, 1.0, 0.7, 0.7  # slacks within which points pull, at each iteration
FINE = 1.0, 0.7, 0.7
DAMPING = np.diag([0.03, 0.03, 100.0])  # keeps short or straight seams from sliding and spinning freely


def fitted(
    outlines: Outlines,
    seams: np.ndarray,
    fray: float,
    *,
    schedule: tuple[float, ...] = ROUGH,
    groups: np.ndarray | None = None,
    frames: np.ndarray | None = None,
) -> np.ndarray:
    """The seams with each b moved to fit its a.

    Seams with the same number in `groups` move as one; `frames` then places each a in its group's frame.
    """
    if groups is None or frames is None:
        groups, frames = np.arange(len(seams)), motions.still(len(seams))
    count = groups.max(initial=-1) + 1
    near = contact(outlines, seams, fray, within=REACH, every=2)
    near = near.where((near.opposed > OPPOSED) & (near.gap > -REACH))
    group, a = groups[near.rows], seams["a"][near.rows]
    placed = motions.chain(frames, seams["motion"])
    points = motions.move(placed[near.rows], outlines.points[near.on_b])
    own_normals = placed[near.rows, 0] * outlines.normals[near.on_b]
    to_a = motions.inverse(frames)[near.rows]
    sums = np.bincount(group, points.real, count) + 1j * np.bincount(group, points.imag, count)
    pivots = sums / np.maximum(np.bincount(group, minlength=count), 1)
    total = motions.still(count)
    for tolerance in schedule:
        moved = motions.move(total[group], points)
        on_a, offset = outlines.nearest(a, motions.move(to_a, moved))
        gap = offset.real - CLEARANCE * fray
        beyond = np.maximum(np.abs(offset.imag) - 3, 0)  # past a corner of a, there is nothing to meet
        weight = np.maximum(1 - (gap**2 + beyond**2) / (tolerance * slack(fray)) ** 2, 0) ** 2
        # Only the wiggles that both edges share say which way to slide.
        normals = (outlines.normals[on_a] * to_a[:, 0].conj() - total[group, 0] * own_normals) / 2
        slopes = motions.slopes((moved - pivots[group]) / outlines.unit, normals).T
        weighted = slopes * weight
        normal = np.empty((count, 3, 3))
        for i, j in zip(*np.triu_indices(3), strict=True):
            normal[:, i, j] = normal[:, j, i] = np.bincount(group, weighted[i] * slopes[j], count)
        pull = np.stack([np.bincount(group, row * gap, count) for row in weighted], -1)
        steps = -np.linalg.solve(normal + DAMPING, pull[..., None])[..., 0] * [
            outlines.unit,
            outlines.unit,
            1,
        ]
        total = motions.chain(motions.about(pivots, steps), total)
    result = seams.copy()
    result["motion"] = motions.between(frames, motions.chain(total[groups], placed))
    return result
