"""The edges of a pile: evenly spaced points round every piece, and what lies at each."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from engine.model import Fragment
from engine.torn.codes import codes_round
from engine.torn.crossings import crossings_of
from engine.torn.lines import lines_of
from engine.work import Progress, in_tasks, silent

TYPICAL_PIECE = 380  # pixels across; a pile of larger pieces is measured in a larger unit
STEP = 2.0  # units between points
STAIRCASE = 1.5  # units of smoothing that remove the pixel grid and keep the tear
FEWEST_POINTS = 8  # so that a speck still has an outline
FACING_SPAN = 3  # points to either side, over which an edge's general direction is taken
CORNER_SPAN = 9  # points to either side, over which a corner is measured
SHARP = 0.6  # radians, inward or outward, from which a turn is a corner
STRAIGHT_SPAN = 22  # points to either side; few tears run straight for so long
STRAIGHT_WAVINESS = 0.27  # units, root mean square: what scanning leaves on a cut edge
TONE_DEPTHS = np.array([3, 5, 7])  # units inside the edge, past most bevels, at which its colour is read
SECTORS = 64  # directions in which a piece's extent is kept
REACH_MARGIN = 0.06  # of a piece's radius, which covers the directions in between
SAMPLE = 200  # pieces, from which the unit is taken
PER_TASK = 16  # pieces


@dataclass(frozen=True, eq=False)
class Outlines:
    """All the pieces' points, end to end and clockwise on screen, each piece from its sharpest corner."""

    points: np.ndarray
    """complex, (m,): in each piece's own frame."""
    normals: np.ndarray
    """complex, (m,): outward, following every wiggle."""
    facing: np.ndarray
    """complex, (m,): outward, ignoring the wiggles."""
    turning: np.ndarray
    """(m,): in radians; positive at an outward corner."""
    waviness: np.ndarray
    """(m,): units from a straight line, along the straightest stretch that the point is in."""
    crossings: np.ndarray
    """complex, (m,): see `engine.torn.crossings`."""
    codes: np.ndarray
    """int8, (m, CODE): see `engine.torn.codes`."""
    tones: np.ndarray
    """uint8, (m, 3): the colour just inside the edge."""
    counts: np.ndarray
    """(n,): of each piece's points."""
    lines: np.ndarray
    """`LINES`, (n,): each piece's lines of writing."""
    unit: float
    """Working pixels per unit. The tolerances in this package are in units."""

    @classmethod
    def of(cls, fragments: Sequence[Fragment], progress: Progress = silent) -> Self:
        unit, starts = unit_for(fragments), range(0, len(fragments), PER_TASK)
        tasks = ((fragments[start : start + PER_TASK], unit) for start in starts)
        parts = in_tasks(_described, tasks, len(starts), "Encoding edges", progress)
        columns = zip(*(piece for part in parts for piece in part), strict=True)
        return cls(**dict(zip(ARRAYS, map(np.concatenate, columns), strict=True)), unit=unit)

    @cached_property
    def starts(self) -> np.ndarray:
        """(n + 1,): where each piece's points start."""
        return np.r_[0, np.cumsum(self.counts)]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def span(self, piece: int) -> slice:
        return slice(self.starts[piece], self.starts[piece + 1])

    @cached_property
    def owners(self) -> np.ndarray:
        """(m,): the piece that each point is on."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def corners(self) -> np.ndarray:
        """The indices of the corners, in order. Every piece's first point is one."""
        sharpness = np.abs(self.turning)
        peaks = (sharpness > SHARP) & (sharpness == maximum_filter1d(sharpness, 2 * CORNER_SPAN + 1))
        peaks[self.starts[1:, None] - np.arange(1, FEWEST_POINTS)] = False  # still the first point's corner
        peaks[self.starts[:-1]] = True
        return np.flatnonzero(peaks)

    @cached_property
    def straight(self) -> np.ndarray:
        """bool, (m,): on the page's border, a cut by scissors, or a neat tear along a fold."""
        return self.waviness < STRAIGHT_WAVINESS

    @cached_property
    def smoothest(self) -> float:
        """The waviness of the pile's smoothest edges, which are its borders if it has any."""
        return float(np.quantile(self.waviness, 0.1))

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


ARRAYS = [field.name for field in fields(Outlines) if field.name != "unit"]


class Traced(NamedTuple):
    """A piece at one pixel to the unit. Its pictures are uint8."""

    picture: np.ndarray
    grey: np.ndarray
    cover: np.ndarray
    rim: np.ndarray
    """complex: the outline's points on those pictures."""
    points: np.ndarray
    normals: np.ndarray
    facing: np.ndarray
    """As in `Outlines`."""


def unit_for(fragments: Sequence[Fragment]) -> float:
    sample = range(0, len(fragments), -(-len(fragments) // SAMPLE))
    across = np.median([np.count_nonzero(fragments[piece].mask) for piece in sample]) ** 0.5
    return max(1.0, float(across) / TYPICAL_PIECE)


def traced(fragment: Fragment, unit: float) -> Traced:
    points = _even_points(fragment.mask, unit)
    points = np.roll(points, -np.argmax(_turning(points)))
    normals, facing = (
        np.exp(1j * np.angle(-1j * (np.roll(points, -span) - np.roll(points, span))))
        for span in (1, FACING_SPAN)
    )
    points = points + normals / 2  # from the centres of the outermost pixels to the paper's edge
    size = np.maximum(np.rint(np.array(fragment.size) / unit), 1).astype(int)
    picture, grey, cover = (
        cv2.resize(each, size.tolist(), interpolation=cv2.INTER_AREA)
        for each in (fragment.picture, fragment.grey, fragment.mask * np.uint8(255))
    )
    x, y = (np.array([points.real, points.imag]) + 0.5) * (size / fragment.size)[:, None] - 0.5
    centred = points + (1 + 1j - complex(*fragment.size)) / 2
    complexes = (values.astype(np.complex64) for values in (centred, normals, facing))
    return Traced(picture, grey, cover, x + 1j * y, *complexes)


def _described(task: tuple[Sequence[Fragment], float]) -> list[tuple[np.ndarray, ...]]:
    """Each piece's part of the `ARRAYS`."""
    fragments, unit = task
    return [
        (
            piece.points,
            piece.normals,
            piece.facing,
            _turning(piece.points),
            _waviness(piece.points / unit),
            crossings_of(piece.grey, piece.cover, piece.rim, piece.facing),
            codes_round(piece.grey, piece.cover, piece.rim),
            _tones(piece),
            np.array([len(piece.points)]),
            lines_of(piece.grey, piece.cover, unit),
        )
        for piece in (traced(fragment, unit) for fragment in fragments)
    ]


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


def _waviness(points: np.ndarray) -> np.ndarray:
    steps = np.arange(-STRAIGHT_SPAN, STRAIGHT_SPAN + 1)
    windows = points[(np.arange(len(points))[:, None] + steps) % len(points)]
    centred = windows - windows.mean(1, keepdims=True)
    sideways = (centred * np.exp(-1j * np.angle(centred @ steps.astype(np.float32)))[:, None]).imag
    return minimum_filter1d(sideways.std(1), len(steps), mode="wrap")


def _tones(piece: Traced) -> np.ndarray:
    inside = (piece.rim[:, None] - TONE_DEPTHS * piece.facing[:, None]).astype(np.complex64)
    x, y = inside.real.copy(), inside.imag.copy()
    colours = np.atleast_3d(cv2.remap(piece.picture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))
    return np.broadcast_to(colours.mean(1).astype(np.uint8), (len(inside), 3))
