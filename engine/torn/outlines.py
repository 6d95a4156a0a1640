"""The edges of a pile: evenly spaced points round every piece, and what lies at each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from engine.model import Fragment
from engine.torn import ink
from engine.torn.nearest import NearestMaps
from engine.torn.weights import shipped

TYPICAL_PIECE = 380  # pixels across; a pile of larger pieces is measured in a larger unit
STEP = 2.0  # units between points
STAIRCASE = 1.5  # units of smoothing that remove the pixel grid and keep the tear
FEWEST_POINTS = 8  # so that a speck still has an outline
FACING_SPAN = 3  # points to either side, over which an edge's general direction is taken
CORNER_SPAN = 9  # points to either side, over which a corner is measured
STRAIGHT_SPAN = 22  # points to either side; few tears run straight for so long
STRAIGHT_WAVINESS = 0.27  # units, root mean square: what scanning leaves on a cut edge
CUT_CLOSER = 0.8  # units; a cut edge has no bare bevel, so its ink is read so much nearer to it
SECTORS = 64  # directions in which a piece's extent is kept
REACH_MARGIN = 0.06  # of a piece's radius, which covers the directions in between
CELL = 3.0  # units per cell of the nearest-point maps


@dataclass(frozen=True, eq=False)
class Outlines:
    """All the pieces' points, end to end and clockwise on screen, each piece from its sharpest corner."""

    points: np.ndarray
    """complex, (m,): in each piece's own frame."""
    normals: np.ndarray
    """complex, (m,): outward, following every wiggle."""
    facing: np.ndarray
    """complex, (m,): outward, ignoring the wiggles."""
    corner: np.ndarray
    """(m,): the sharpest outward corner nearby, in radians."""
    straight: np.ndarray
    """bool, (m,): on a cut edge, which is the page's border or was made by scissors."""
    codes: np.ndarray
    """float16, (m, ink.CODE): what the ink just inside the edge is like."""
    starts: np.ndarray
    """(n + 1,): where each piece's points start."""
    unit: float
    """Working pixels per unit. The tolerances in this package are in units."""

    @classmethod
    def of(cls, fragments: Sequence[Fragment]) -> "Outlines":
        across = np.median([np.count_nonzero(fragment.mask) for fragment in fragments]) ** 0.5
        unit = max(1.0, float(across) / TYPICAL_PIECE)
        traced = [_trace(fragment, unit) for fragment in fragments]
        points, normals, facing, corner, straight, codes = map(np.concatenate, zip(*traced, strict=True))
        starts = np.cumsum([0, *(len(piece[0]) for piece in traced)])
        return cls(points, normals, facing, corner, straight, codes, starts, unit)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def span(self, piece: int) -> slice:
        return slice(self.starts[piece], self.starts[piece + 1])

    @cached_property
    def owners(self) -> np.ndarray:
        """(m,): the piece that each point is on."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def straight_shares(self) -> np.ndarray:
        """(n,): how much of each outline is straight."""
        return np.add.reduceat(self.straight, self.starts[:-1], dtype=int) / np.diff(self.starts)

    @cached_property
    def radii(self) -> np.ndarray:
        """(n,): how far each piece reaches from its origin."""
        return np.maximum.reduceat(np.abs(self.points), self.starts[:-1])

    def reach(self, pieces: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """How far pieces extend in directions of their own frames, with a margin."""
        sector = np.rint(np.angle(directions) * (SECTORS / (2 * np.pi))).astype(int)
        return self._reaches[pieces, sector] + REACH_MARGIN * self.radii[pieces]

    @cached_property
    def _reaches(self) -> np.ndarray:
        directions = np.exp(-2j * np.pi * np.arange(SECTORS) / SECTORS).astype(np.complex64)
        return np.array(
            [np.outer(self.points[self.span(k)], directions).real.max(0) for k in range(len(self))]
        )

    def round_pieces(self, pieces: np.ndarray, *, every: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The points round each of `pieces`: for each its position in `pieces`, and its own index."""
        counts = -(-np.diff(self.starts)[pieces] // every)
        rows = np.repeat(np.arange(len(pieces)), counts)
        steps = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        return rows, self.starts[pieces][rows] + every * steps

    def along(self, indices: np.ndarray, steps: np.ndarray | int) -> np.ndarray:
        """The indices of the points that lie `steps` further round the same pieces."""
        owners = self.owners[indices]
        first = self.starts[owners]
        return first + (indices - first + steps) % (self.starts[owners + 1] - first)

    def nearest(self, pieces: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points in the frames of `pieces`: the outline's nearest point, to a step or so, and the offset.

        An offset is in units. Its real part points out of the piece, and its imaginary part along the edge.
        """
        indices = self._maps.nearest(pieces, points)
        return indices, (points - self.points[indices]) * self.normals[indices].conj() * (1 / self.unit)

    @cached_property
    def _maps(self) -> NearestMaps:
        return NearestMaps(self.points, self.starts, self.radii, CELL * self.unit)


def lateral_profiles(windows: np.ndarray) -> np.ndarray:
    """(k, n): how far the points of (k, n) stretches of outline lie to the side of their best-fit lines."""
    centred = windows - windows.mean(1, keepdims=True)
    direction = centred @ np.linspace(-1, 1, windows.shape[1], dtype=np.float32)
    return (centred * np.exp(-1j * np.angle(direction))[:, None]).imag


def _trace(fragment: Fragment, unit: float) -> tuple[np.ndarray, ...]:
    points = _even_points(fragment.mask, unit)
    points = np.roll(points, -np.argmax(_turning(points)))
    normals, facing = (
        np.exp(1j * np.angle(-1j * (np.roll(points, -span) - np.roll(points, span))))
        for span in (1, FACING_SPAN)
    )
    points = points + normals / 2  # from the centres of the outermost pixels to the paper's edge
    corner = maximum_filter1d(_turning(points), CORNER_SPAN, mode="wrap")
    straight = _straight(points / unit)
    codes = _codes(fragment, points + CUT_CLOSER * unit * facing * straight, facing, unit)
    centred = points + (1 + 1j - complex(*fragment.size)) / 2
    complexes = (values.astype(np.complex64) for values in (centred, normals, facing))
    return *complexes, corner.astype(np.float32), straight, codes


def _even_points(mask: np.ndarray, unit: float) -> np.ndarray:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    pixels = max(contours, key=cv2.contourArea)[::-1, 0] @ np.array([1, 1j])
    smooth = gaussian_filter1d(pixels, STAIRCASE * unit, mode="wrap")
    closed = np.r_[smooth, smooth[:1]]
    arc = np.r_[0, np.cumsum(np.abs(np.diff(closed)))]
    count = max(FEWEST_POINTS, round(arc[-1] / (STEP * unit)))
    return np.interp(np.linspace(0, arc[-1], count, endpoint=False), arc, closed)


def _turning(points: np.ndarray) -> np.ndarray:
    return np.angle((np.roll(points, -CORNER_SPAN) - points) * (points - np.roll(points, CORNER_SPAN)).conj())


def _straight(points: np.ndarray) -> np.ndarray:
    around = np.arange(len(points))[:, None] + np.arange(-STRAIGHT_SPAN, STRAIGHT_SPAN + 1)
    middles = lateral_profiles(points[around % len(points)]).std(1) < STRAIGHT_WAVINESS
    return maximum_filter1d(middles, 2 * STRAIGHT_SPAN + 1, mode="wrap")


def _codes(fragment: Fragment, points: np.ndarray, facing: np.ndarray, unit: float) -> np.ndarray:
    """The network reads a picture of one pixel to the unit, at each point and halfway to the next."""
    size = np.maximum(np.rint(np.array(fragment.size) / unit), 1).astype(int)
    picture = cv2.resize(fragment.picture, size.tolist(), interpolation=cv2.INTER_AREA)
    x, y = (np.array([points.real, points.imag]) + 0.5) * (size / fragment.size)[:, None] - 0.5
    places, inward = (
        np.c_[values, (values + np.roll(values, -1)) / 2].ravel() for values in (x + 1j * y, -facing)
    )
    return ink.codes(ink.strips(picture, places, inward), shipped("ink")).astype(np.float16)
