"""A shred's four edges, each seen as if the shred were turned to put that edge on the right."""

from typing import NamedTuple

import cv2
import numpy as np

from engine.model import Fragment, Side
from engine.shreds.practice import DEPTH, UNSEEN

FULL_WIDTH = 0.6  # of the usual width: narrower rows lie in a point or a notch
LEAST_DEPTH = 8  # pixels: the narrowest shred that the stroke network has met
CORNER = 1.5  # pixels left out at each end of an edge, where the paper is rounded off


class Edge(NamedTuple):
    """In the edge's own frame, whose origin is the picture's centre and whose x points out of the paper."""

    reach: float
    """The x of the straight line that the edge wanders about."""
    first: float
    last: float
    """The y of the lines of the two edges that it runs between."""
    start: float
    """The y of the first sample. The others follow a pixel apart."""
    profile: np.ndarray
    """The x of each sample."""
    bend: np.ndarray
    """What straightening took from the x of each sample."""


def edges_of(fragment: Fragment) -> list[Edge]:
    """In the order of `Side`."""
    width, height = fragment.size
    rim = _boundaries(fragment.mask, fragment.rim) - width / 2
    ends = _boundaries(fragment.mask.T, fragment.ends) - height / 2
    xs, ys = (np.arange(size) + 0.5 - size / 2 for size in (width, height))
    widths = fragment.mask.sum(1)
    full = widths >= FULL_WIDTH * np.median(widths)
    left, right = np.median(rim[full], axis=0).tolist()
    bend = fragment.bend if len(fragment.bend) else np.zeros(height)
    profiles = []
    for end, rows in enumerate((np.flatnonzero(full)[:16], np.flatnonzero(full)[-16:])):
        # The ends are sampled evenly about the middle of the paper beside them, so that two line up.
        low, high = np.median(rim[rows], axis=0)
        half = max(int((high - low) / 2 - CORNER), 1)
        x = (low + high) / 2 + np.arange(0.5 - half, half)
        profiles.append((x, np.interp(x, xs, ends[:, end])))
    (above_x, above), (below_x, below) = profiles
    top, bottom = float(above.mean()), float(below.mean())
    sides = []
    for column, corner in (1, -1), (0, 0):
        rows = np.flatnonzero((ys > above[corner] + 0.4) & (ys < below[corner] - 0.4))
        rows = rows if len(rows) > 1 else np.array([0, height - 1])
        sides.append((ys[rows], rim[rows, column], bend[rows]))
    (right_y, right_x, right_bend), (left_y, left_x, left_bend) = sides
    return [
        Edge(right, top, bottom, right_y[0], right_x, right_bend),
        Edge(bottom, -right, -left, -below_x[-1], below[::-1], np.zeros(len(below))),
        Edge(-left, -bottom, -top, -left_y[-1], -left_x[::-1], -left_bend[::-1]),
        Edge(-top, left, right, above_x[0], -above, np.zeros(len(above))),
    ]


def ink_window(ink: np.ndarray, mask: np.ndarray, edge: Edge, side: Side) -> np.ndarray:
    """(samples, DEPTH): the ink beside an edge, with column 0 at the edge wherever that wanders."""
    layers = np.ascontiguousarray(np.rot90(np.dstack([ink * mask, mask.astype(np.float32)]), side))
    height, width = layers.shape[:2]
    x = edge.profile[:, None] + (width / 2 - 1) - np.arange(DEPTH)
    y = np.broadcast_to(edge.start + (height - 1) / 2 + np.arange(len(x))[:, None], x.shape)
    inked, paper = cv2.split(cv2.remap(layers, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR))
    depth = max(np.median(paper.sum(1)) + 1, LEAST_DEPTH)
    return np.where(np.arange(DEPTH) < depth, inked / np.maximum(paper, 0.3), np.float32(UNSEEN))


def _boundaries(mask: np.ndarray, fine: np.ndarray) -> np.ndarray:
    """(rows, 2): where each row's paper starts and ends. Intake's `fine` figures fail in a forked row."""
    coarse = np.stack([mask.argmax(1), mask.shape[1] - mask[:, ::-1].argmax(1)], 1).astype(np.float32)
    return np.where(np.abs(fine - coarse) < 1.2, fine, coarse) if len(fine) else coarse
