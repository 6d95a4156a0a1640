"""What speaks for and against a seam, as sums, so that the seams of a whole cluster simply add up."""

import numpy as np

from engine.torn.outlines import CORNER_SPAN, Outlines
from engine.torn.seams import SHORTEST, Contact, contact, measured, slack, touching

LONGEST_BREAK = 6  # outline points; a seam carries on across a smaller hole
BANDS = 0, 2, 6, 18, 1000  # half-widths in outline points, between which the relief is compared
RELIEF_FLOOR = 0.0004  # square radians per point that the pixel grid alone causes
NEAR_MISS = 4  # slacks; true neighbours touch or part, and do not run side by side within this
PARALLEL = 0.9  # the cosine from which two edges run side by side
BLUNT = 0.45  # radians; a true seam ends where another tear arrives, which leaves a sharper corner
TALLIES = (
    *("seams", "runs", "length", "misfit", "near miss", "overlap", "on a border"),
    *(f"{name} {band}" for band in range(len(BANDS) - 1) for name in ("shared relief", "relief ratio")),
    *("sharper corners", "blunter corners", "loose ends", "borders that meet", "borders that stop"),
    *("colour step", "shared ink", "ink", "ink together", "ink apart"),
)


def tallied(outlines: Outlines, seams: np.ndarray, fray: float) -> tuple[np.ndarray, np.ndarray]:
    """The seams measured, and their (k, len(TALLIES)) tallies."""
    near = contact(outlines, seams, fray, within=NEAR_MISS * slack(fray))
    seams = measured(outlines, seams, near, fray)
    touches = touching(near, fray)
    on_border = outlines.border[near.on_a] | outlines.border[near.on_b]
    distance = np.abs(near.gap) / slack(fray)
    missing = (distance > 1) & (distance < NEAR_MISS) & (near.opposed > PARALLEL)
    torn = near.where(touches & ~on_border)
    first, last = _runs(torn)
    torn = torn.where(last - first >= SHORTEST // 2)
    first, last = _runs(torn)

    def per_seam(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(torn.rows, values, len(seams))

    length = per_seam(None)
    columns = [
        length > 0,
        per_seam(first == np.arange(len(first))),
        length,
        per_seam((torn.gap / fray) ** 2),
        np.bincount(near.rows, missing, len(seams)),
        seams["overlap"],
        np.bincount(near.rows, touches & on_border, len(seams)),
    ]
    # Relief that both edges have shows in the mean of their normals, and damage in the difference.
    of_a, of_b = -outlines.normals[torn.on_a], seams["motion"][torn.rows, 0] * outlines.normals[torn.on_b]
    means, differences = _bands((of_a + of_b) / 2, first, last), _bands((of_a - of_b) / 2, first, last)
    for shared, unshared in zip(means, differences, strict=True):
        signal, noise = (per_seam(np.abs(part) ** 2) for part in (shared, unshared))
        floor = RELIEF_FLOOR * (length + 1)
        columns += [signal, length * np.log((signal + floor) / (noise + floor))]
    columns += map(per_seam, _ends(outlines, torn, first, last) + _ink(outlines, torn, first, last))
    return seams, np.stack(columns, 1)


def _runs(torn: Contact) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the positions of the first and the last point of its unbroken run."""
    begins = (np.diff(torn.rows, prepend=-1) > 0) | (np.diff(torn.on_b, prepend=0) > LONGEST_BREAK)
    starts, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    return starts[run], np.r_[starts[1:], len(begins)][run] - 1


def _bands(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """(len(BANDS) - 1, p): the values split into fine and coarse variation along each run."""
    sums = np.r_[0, np.cumsum(values)]
    position, widths = np.arange(len(values)), np.array(BANDS)[:, None]
    low, high = np.maximum(position - widths, first), np.minimum(position + widths, last) + 1
    return -np.diff((sums[high] - sums[low]) / (high - low), axis=0)


def _ends(outlines: Outlines, torn: Contact, first: np.ndarray, last: np.ndarray) -> list[np.ndarray]:
    """Per point, and zero but at the ends of runs: the corners there, and the page borders just beyond."""
    position = np.arange(len(first))
    outward = (position == last).astype(int) - (position == first)
    ends = np.flatnonzero(outward)
    points = np.stack([torn.on_a[ends], torn.on_b[ends]])
    blunter, sharper = np.sort(np.maximum(outlines.corner[points], 0), axis=0)
    borders = outlines.border[outlines.along(points, 2 * CORNER_SPAN * outward[ends] * [[-1], [1]])].sum(0)
    values = np.zeros((5, len(first)))
    values[:, ends] = (
        sharper,
        blunter,
        np.maximum(1 - (sharper + blunter) / (2 * BLUNT), 0),
        borders == 2,
        borders == 1,
    )
    return list(values)


def _ink(outlines: Outlines, torn: Contact, first: np.ndarray, last: np.ndarray) -> list[np.ndarray]:
    """Per point: how well the colours agree across the seam, and whether they vary together along it."""
    ink = 1 - outlines.colours[np.stack([torn.on_a, torn.on_b])] / 255
    grey = ink.mean(2)
    one, other = (_bands(side, first, last)[1:].sum(0) for side in grey)
    return [np.abs(ink[0] - ink[1]).mean(1), grey.min(0), grey.max(0), (one + other) ** 2, (one - other) ** 2]
