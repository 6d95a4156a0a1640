"""Cutting the back of a two-sided piece as its front was cut.

Intake made each back's picture the mirror image of its front's, so the old faces show where any point of one
scan lies on the other.
"""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.intake.faces import mirroring
from engine.intake.recut import Line
from engine.intake.warp import on_picture, on_scan
from engine.model import Fragment

MIRROR = np.array([-1, 1])
NEARBY = 20  # working pixels either way along a line, within which a bent strip is as good as straight


def line_behind(line: Line, front: Fragment, back: Fragment) -> Line:
    """A line on the front's scan, as it runs on the back's."""
    start, end = _own(front, np.array(line, float))
    heading = (end - start) / max(float(np.linalg.norm(end - start)), 1e-9)
    nearest = start - start @ heading * heading
    (x0, y0), (x1, y1) = _on_scan(back, (nearest + np.outer([-NEARBY, NEARBY], heading)) * MIRROR).tolist()
    return (x0, y0), (x1, y1)


def laid_behind(
    fronts: Sequence[Fragment], backs: Sequence[Fragment], old_front: Fragment, old_back: Fragment
) -> list[Fragment]:
    """The new backs in the order of their fronts, each with its picture the mirror image of that one's."""
    cross = np.array([[0.0, 0.0], [0.0, 1.0]])  # a picture's middle, and a step down it
    expected = [_on_scan(old_back, _own(old_front, _on_scan(front, cross)) * MIRROR) for front in fronts]
    middles = np.array([_on_scan(back, cross)[0] for back in backs])
    chosen = [int(np.linalg.norm(middles - middle, axis=1).argmin()) for middle, _ in expected]
    if sorted(chosen) != list(range(len(backs))):
        raise InputError(
            f"{old_front.name}: its back, {old_back.name}, does not part as it does; draw a line"
        )
    laid = []
    for front, points, index in zip(fronts, expected, chosen, strict=True):
        x, y = np.diff(_own(backs[index], points), axis=0)[0]
        turn = float(np.arctan2(x, y))  # it brings that step upright
        standing = len(backs[index].rim) or backs[index].mask.all()
        laid.append(mirroring(front, backs[index], np.pi * (y < 0) if standing else turn, (1, 1)))
    return laid


def _own(fragment: Fragment, points: np.ndarray) -> np.ndarray:
    """Points of the scan, measured from the middle of the fragment's picture."""
    return on_picture(fragment, points) - np.divide(fragment.size, 2)


def _on_scan(fragment: Fragment, points: np.ndarray) -> np.ndarray:
    return on_scan(fragment, points + np.divide(fragment.size, 2))
