"""Where two joined fragments touch, and where along that line there is most to read."""

from typing import NamedTuple

import numpy as np

from engine.model import Fragment, Pose

STEP = 2.0  # pixels between a seam's points
REACHES = (4, 9, 16)  # pixels to look outwards for the other fragment: a tear loses fibres, a blade dust
INK_DEPTHS = np.array([1.5, 3, 5, 8, 14, 22])  # where ink is sampled; crowded near the cut, where it tells
MOSTLY = 0.7  # of a seam's length; no line of print is so solid
STRIDE = 0.7  # of the view's length, so that a line cut by its edge is whole in the next
WORTH_A_LOOK = 0.2  # of the inkiest stretch's ink
GAP_STRIDE = 4  # points of an outline, for each that is tried across a gap
HEADING_SPAN = 3  # points either side over which an outline's direction is taken, to smooth out fibres


class Contour(NamedTuple):
    """A run of points along a fragment's outline: where it meets another, or an open edge, or all of it."""

    points: np.ndarray
    """(n, 2), in order along a's outline, in a's frame."""
    normals: np.ndarray
    """(n, 2): unit vectors from a towards b."""

    def moved(self, pose: Pose) -> "Contour":
        return Contour(pose.apply(self.points), Pose(turn=pose.turn).apply(self.normals))

    def part(self, indices: np.ndarray) -> "Contour":
        return Contour(self.points[indices], self.normals[indices])

    def nearest(self, point: np.ndarray) -> int:
        return int(np.linalg.norm(self.points - point, axis=1).argmin())

    def distance(self, point: np.ndarray) -> float:
        return float(np.linalg.norm(self.points[self.nearest(point)] - point))

    @property
    def middle(self) -> np.ndarray:
        return self.points[len(self.points) // 2]

    @property
    def upright(self) -> bool:
        """Whether it runs more up and down than across."""
        across, down = np.abs(self.normals).sum(0)
        return bool(across > down)

    @property
    def forwards(self) -> int:
        """The step through `points` that goes down or to the right."""
        return 1 if (self.points[-1] - self.points[0]).sum() >= 0 else -1


def trace_outline(polygon: np.ndarray) -> Contour:
    """Evenly spaced points all round a polygon, with their outward normals."""
    closed = np.vstack([polygon, polygon[:1]])
    run = np.concatenate([[0], np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum()])
    along = np.arange(STEP / 2, max(run[-1], STEP), STEP)
    points = np.column_stack([np.interp(along, run, axis) for axis in closed.T])
    heading = np.roll(points, -HEADING_SPAN, 0) - np.roll(points, HEADING_SPAN, 0)
    normals = heading[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(heading, axis=1), 1e-6)[:, None]
    return Contour(points, normals if (normals * points).sum() >= 0 else -normals)


def facing(outline: Contour, other: Fragment, pose: Pose) -> np.ndarray:
    """bool, (n,): the points of an outline that face the other fragment, which lies at `pose`."""
    seen = outline.moved(pose.inverse())
    return np.asarray(_sample(other.mask, seen.points + np.multiply.outer(REACHES, seen.normals)).any(0))


def find_seam(outline: Contour, other: Fragment, pose: Pose) -> Contour:
    """The part of a's outline that faces the other fragment, which lies at `pose` in a's frame."""
    touching = np.flatnonzero(facing(outline, other, pose))
    if not len(touching):
        touching = np.array([outline.nearest(np.array(pose[:2]))])
    return _in_order(outline, touching)


def _in_order(outline: Contour, touching: np.ndarray) -> Contour:
    gaps = np.diff(touching, prepend=touching[-1] - len(outline.points))
    in_order = np.roll(touching, -gaps.argmax())
    if len(in_order) > 4 * HEADING_SPAN:
        in_order = in_order[HEADING_SPAN:-HEADING_SPAN]  # the ends curl round the corners
    return outline.part(in_order)


def across_gap(outline: Contour, other: np.ndarray) -> tuple[Contour, float]:
    """The part of a's outline that looks across a gap at the points of b's, and the gap's width."""
    ours, theirs = outline.points[::GAP_STRIDE], other[::GAP_STRIDE]
    offsets = theirs - ours[:, None]
    distances = np.linalg.norm(offsets, axis=2)
    nearest, width = distances.argmin(1), float(distances.min())
    towards = offsets[np.arange(len(ours)), nearest] / np.maximum(distances.min(1), 1e-6)[:, None]
    looking = (outline.normals[::GAP_STRIDE] * towards).sum(1) > np.cos(np.pi / 4)
    looking &= distances.min(1) < width + REACHES[-1]
    looking[distances.min(1).argmin()] = True
    return _in_order(outline, np.flatnonzero(looking.repeat(GAP_STRIDE)[: len(outline.points)])), width


def ink_along(seam: Contour, a: np.ndarray, b: np.ndarray, pose: Pose) -> np.ndarray:
    """(n,): how much ink comes up to each point of the seam, given where each fragment is inked."""
    outwards = np.multiply.outer(INK_DEPTHS, seam.normals)
    ink = np.vstack(
        [_sample(a, seam.points - outwards), _sample(b, pose.inverse().apply(seam.points + outwards))]
    )
    # A shadow or a black bar that runs the whole seam tells nothing; its gaps do.
    return (ink != (ink.mean(1, keepdims=True) > MOSTLY)).mean(0)


def ink_inside(edge: Contour, inked: np.ndarray) -> np.ndarray:
    """(n,): how much ink comes up to each point of a fragment's edge, given where it is inked."""
    return np.asarray(_sample(inked, edge.points - np.multiply.outer(INK_DEPTHS, edge.normals)).mean(0))


def stretches(ink: np.ndarray, length: float) -> tuple[np.ndarray, np.ndarray]:
    """The index of the middle of every stretch of seam `length` pixels long, and the ink in each."""
    width = int(np.clip(length / STEP, 1, len(ink)))
    # Tapered, so that the ink ends up in the middle of the view and not cut by its edges.
    totals = np.convolve(ink, np.hanning(width + 2)[1:-1] ** 0.5, mode="valid")
    return np.arange(len(totals)) + width // 2, totals.round(6)  # so that ties fall alike on every machine


def inkiest(ink: np.ndarray, length: float) -> int:
    middles, totals = stretches(ink, length)
    return int(middles[totals.argmax()]) if totals.any() else len(ink) // 2


def next_stretch(ink: np.ndarray, length: float, start: int, direction: int) -> int:
    """Where to look after `start`, passing over blank paper."""
    middles, totals = stretches(ink, length)
    enough = WORTH_A_LOOK * totals.max()
    ahead = np.flatnonzero(direction * (middles - start) >= STRIDE * length / STEP)[::direction]
    worthwhile = np.flatnonzero(totals[ahead] >= enough)
    if not len(worthwhile):
        return int(middles[::direction][-1])
    # After a blank there is nothing to miss by going on until the ink is in the middle.
    first = worthwhile[0]
    choices = ahead[first : first + 1 + min(first, int(length / STEP / 2))]
    return int(middles[choices[totals[choices].argmax()]])


def _sample(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whether the mask holds each of the points (..., 2), which are in its own centred frame."""
    height, width = mask.shape
    x, y = (np.floor(points[..., n] + size / 2).astype(int) for n, size in enumerate((width, height)))
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return inside & mask[y * inside, x * inside]
