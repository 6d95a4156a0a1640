"""Coarse geometry: which pieces touch or collide, before the scorer is asked for the details.

Every piece has 64 *probes*, evenly spaced just outside its outline, so a stretch of edge is one 64-bit mask.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.assembly.free import motions

PROBES = 64
CORE_EVERY = 4  # probes for each point that is tested deep inside the piece
NOBODY = -1
SUBPIXEL = 4  # bits of the corners that OpenCV fills between


class CoarseShapes:
    """Points are complex, in each piece's own frame."""

    def __init__(self, polygons: Sequence[np.ndarray], tolerance: float) -> None:
        self.outlines = np.array([_evenly_spaced(polygon) for polygon in polygons]).reshape(-1, PROBES)
        """(n, PROBES), clockwise on screen."""
        following, previous = np.roll(self.outlines, -1, 1), np.roll(self.outlines, 1, 1)
        self.areas = (self.outlines.conj() * following).imag.sum(1) / 2
        perimeters = np.abs(following - self.outlines).sum(1)
        widths = 2 * self.areas / np.maximum(perimeters, 1)  # of a strip; of a square, half of its side
        self.spacing = max(float(np.median(perimeters)) / PROBES, 1.0)
        self.radius = self.spacing * PROBES / (2 * np.pi)
        """Of a typical piece, roughly."""
        self.reach = max(min(2 * tolerance, float(np.median(widths)) / 2), 1.0)
        """How far outside the outline the probes lie: across any true gap, and not across a neighbour."""
        outward = np.exp(1j * np.angle(-1j * (following - previous)))
        self.probes = (self.outlines + self.reach * outward).astype(np.complex64)
        self._alone = Rasters(self)
        self._alone.draw(np.arange(len(self)), np.arange(len(self)), motions.still(len(self)))
        depths = np.minimum(0.45 * widths, 5 * tolerance)[:, None]
        cores = (self.outlines - depths * outward)[:, ::CORE_EVERY].astype(np.complex64)
        # Near a sharp corner, a point that is deep under one edge may be close to the other.
        around = cores[..., None] + 0.6 * depths[..., None] * np.exp(2j * np.pi * np.arange(6) / 6)
        inside = self._alone.pieces_at(np.arange(len(self)), around.reshape(len(self), -1)) != NOBODY
        room = inside.reshape(around.shape).sum(-1)
        deepest = cores[np.arange(len(self)), room.argmax(1), None]
        self.cores = np.where(room == room.max(1, keepdims=True), cores, deepest)
        """Points so deep inside that no misfit of a true neighbour covers them."""

    def __len__(self) -> int:
        return len(self.outlines)

    def facing(self, pieces: np.ndarray, others: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """bool, (k, PROBES): the probes of `pieces` that fall on `others`, when at `motion` from them."""
        points = motions.move(motion.astype(np.complex64)[:, None], self.probes[pieces])
        return self._alone.pieces_at(others, points) != NOBODY


class Rasters:
    """For each cluster, a coarse picture in its own frame that says which piece lies where."""

    def __init__(self, shapes: CoarseShapes) -> None:
        self._outlines, self._cell = shapes.outlines, shapes.reach / 2.5
        self._cells, self._used = np.zeros(0, np.int32), 0
        self._origins = np.zeros(len(shapes), np.complex64)
        self._starts, self._widths, self._heights = np.zeros((3, len(shapes)), np.int32)
        self.drawn = np.zeros(len(shapes), bool)
        """By label. Clear it when a cluster changes."""

    def draw(self, pieces: np.ndarray, labels: np.ndarray, placed: np.ndarray) -> None:
        """Draw whole clusters, given each piece's label and motion."""
        order = np.argsort(labels, kind="stable")
        pieces, (labels, first, counts) = pieces[order], np.unique(labels[order], True, False, True)
        points = motions.move(placed[order, None], self._outlines[pieces]) / self._cell
        corners = np.stack([points.real, points.imag], -1)
        low = np.minimum.reduceat(corners.min(1), first) - 2  # an empty frame, where all far points fall
        sizes = (np.maximum.reduceat(corners.max(1), first) - low).astype(np.int32) + 3
        corners = ((corners - np.repeat(low, counts, 0)[:, None] - 0.5) * 2**SUBPIXEL).astype(np.int32)
        areas = sizes.prod(1)
        self._starts[labels] = starts = self._allocate(int(areas.sum())) + np.cumsum(areas) - areas
        self._widths[labels], self._heights[labels] = sizes.T
        self._origins[labels], self.drawn[labels] = low @ [1, 1j], True
        for start, (width, height), begin, count in zip(starts, sizes, first, counts, strict=True):
            canvas = self._cells[start : start + width * height].reshape(height, width)
            for row in range(begin, begin + count):
                cv2.fillPoly(canvas, [corners[row]], int(pieces[row]), shift=SUBPIXEL)

    def pieces_at(self, labels: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(k, p): the piece under each of (k, p) points in the frames of (k,) clusters, or `NOBODY`."""
        cells = points * np.float32(1 / self._cell) - self._origins[labels, None]
        widths = self._widths[labels, None]
        x = np.minimum(np.maximum(cells.real.astype(np.int32), 0), widths - 1)
        y = np.minimum(np.maximum(cells.imag.astype(np.int32), 0), self._heights[labels, None] - 1)
        return self._cells.take(y * widths + x + self._starts[labels, None])

    def _allocate(self, count: int) -> int:
        """The start of so many empty cells. When room runs out, only the pictures in use are carried over."""
        if self._used + count > len(self._cells):
            live = np.flatnonzero(self.drawn)
            areas = self._widths[live] * self._heights[live]
            spans = zip(self._starts[live], areas, strict=True)
            kept = [self._cells[start : start + area] for start, area in spans]
            self._starts[live], self._used = np.cumsum(areas) - areas, int(areas.sum())
            self._cells = np.concatenate([*kept, np.full(self._used + 2 * count, NOBODY, np.int32)])
        self._used += count
        return self._used - count


def as_masks(flags: np.ndarray) -> np.ndarray:
    """uint64 (...,) from bool (..., PROBES)."""
    return np.packbits(flags, axis=-1, bitorder="little").view("<u8")[..., 0]


def as_flags(masks: np.ndarray) -> np.ndarray:
    packed = np.ascontiguousarray(masks, "<u8")[..., None].view(np.uint8)
    return np.unpackbits(packed, axis=-1, bitorder="little").view(bool)


def _evenly_spaced(polygon: np.ndarray) -> np.ndarray:
    corners = polygon.astype(float) @ [1, 1j]
    closed = np.append(corners, corners[0])
    if (closed[:-1].conj() * closed[1:]).imag.sum() < 0:
        closed = closed[::-1]
    arc = np.append(0, np.cumsum(np.abs(np.diff(closed))))
    return np.interp(np.arange(PROBES) * arc[-1] / PROBES, arc, closed)
