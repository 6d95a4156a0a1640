"""The search by corners, for edges that are too smooth and too bare for their codes to find a partner.

A *side* is a stretch of free outline between two corners. Most seams begin where a side begins on both
pieces, so every two sides are laid corner to corner, and ranked by their shape, shading and length.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from engine.assembly.free import motions
from engine.torn.outlines import Outlines
from engine.torn.seams import SAMPLES, SHORTEST, seams_at
from engine.torn.tables import best_few

MOST_SIDES = 400  # among more, too many fit by chance; they wait until the codes have joined the rest
SAME_LENGTH = 0.06  # log ratio within which two sides may be one whole seam, in a photograph
SHAPE_NOISE, SHADE_NOISE = 1.0, 6.0  # units and grey levels by which the two edges of a true seam differ
WORST_FIT = 4.0  # units, root mean square
SHADINGS = 40  # places along a seam at which its shading is compared
BLUR = 7  # outline points over which shading is averaged, since a corner places a seam only roughly


def corner_to_corner(outlines: Outlines, free: np.ndarray, per_corner: int) -> np.ndarray:
    """Rough `SEAMS` among the outline points in an (m,) mask: the best few for each end of every side."""
    starts, lengths = _sides(outlines, free)
    owners = outlines.owners[starts] if len(starts) <= MOST_SIDES else starts[:0]
    one, other = np.nonzero(owners[:, None] != owners)  # the start of one meets the end of the other
    spans = lengths[np.c_[one, other]]
    whole = np.abs(np.log(spans[:, 0] / spans[:, 1])) < SAME_LENGTH
    steps = np.where(whole[:, None], spans, spans.min(1, keepdims=True)) * [1, -1]
    corners = np.c_[starts[one], starts[other] + lengths[other]]

    def facing_points(rows: np.ndarray, count: int) -> np.ndarray:
        """(k, 2, count)."""
        places = steps[rows, :, None] * (np.arange(count) + 0.5) / count
        first = starts[np.c_[one[rows], other[rows]], None]
        return outlines.along(first, corners[rows, :, None] - first + np.rint(places).astype(int))

    rows = np.flatnonzero(~whole | (one < other))
    seams = seams_at(owners[one[rows]], owners[other[rows]], motions.still(len(rows)))
    seams["samples"], seams["length"] = facing_points(rows, SAMPLES), steps[rows, 0]
    fixed, moving = outlines.points[seams["samples"]].swapaxes(0, 1)
    seams["motion"] = motions.matching(fixed, moving)
    chord = np.exp(-1j * np.angle(fixed[:, -1:] - fixed[:, :1])) / outlines.unit
    relief = (np.stack([fixed, motions.move(seams["motion"][:, None], moving)], 1) * chord[:, None]).imag
    fits = np.diff(relief, axis=1).std((1, 2)) < WORST_FIT
    seams, rows = seams[fits], rows[fits]
    shading = uniform_filter1d(outlines.tones.mean(1), BLUR)[facing_points(rows, SHADINGS)]
    seams["score"] = _agreement(relief[fits], SHAPE_NOISE) + _agreement(shading, SHADE_NOISE) + whole[rows]
    order = np.argsort(-seams["score"], kind="stable")
    return seams[order][best_few(2 * one[rows[order]], 2 * other[rows[order]] + 1, per_corner)]


def _sides(outlines: Outlines, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each side's first point, and how many it has. A side also ends where a neighbour has taken the edge."""
    begins = np.diff(free, prepend=False)
    begins[outlines.corners] = True
    starts = np.flatnonzero(begins)
    lengths = np.diff(starts, append=len(free))
    usable = free[starts] & (lengths >= 2 * SHORTEST)
    return starts[usable], lengths[usable]


def _agreement(profiles: np.ndarray, noise: float) -> np.ndarray:
    """For (k, 2, p) pairs of profiles: the log ratio of the variation that they share to the rest."""
    shared, unshared = profiles.sum(1).var(1), np.diff(profiles, axis=1).var((1, 2))
    return np.log((shared + noise**2) / (unshared + noise**2))
