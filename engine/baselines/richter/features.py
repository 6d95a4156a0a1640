"""The descriptors of match and gap operations along a seam (section 5.2 of the paper)."""

from typing import NamedTuple

import cv2
import numpy as np

from engine.assembly.free import motions
from engine.baselines.richter.nearest import MappedOutlines
from engine.baselines.richter.support import ADJACENT, inliers
from engine.model import Fragment

MATCH = "match", "match per length", "distance", "angle", "line length", "shape", "colour", "texture"
GAP = "gap", "gap per length", "size", "unevenness", "arc length", "divergence"
LONGEST_GAP = 5  # support points that one gap may skip on either piece
SHAPE_STEPS = np.arange(-12, 13, 3)  # outline points round a support point that describe its shape
VICINITY = 14  # units round a support point that give its colour and texture
COLOUR_BINS = 6  # per channel
GRAIN = 12  # grey levels of difference that a local binary pattern ignores


class Described(NamedTuple):
    """One piece's support points, with the features of each in a row."""

    piece: int
    points: np.ndarray
    """complex, in units."""
    shapes: np.ndarray
    """complex: the outline nearby, from the point, in units."""
    colours: np.ndarray
    textures: np.ndarray
    """Both are square roots of histograms, so a dot product is their Bhattacharyya coefficient."""


class Operations(NamedTuple):
    """Every operation that is possible between two adjacent intervals of r and s support points."""

    matches: np.ndarray
    """(r, s, len(MATCH)): equation 9."""
    gaps: np.ndarray
    """(r, s, g, g, len(GAP)): equation 10, for skipping so many points just before a match."""
    inliers: np.ndarray
    """(k, 2): the matches between counterparts, which for a true alignment are the true sequence."""


def described(fragment: Fragment, outlines: MappedOutlines, piece: int, supports: np.ndarray) -> Described:
    points = outlines.points[supports]
    shapes = outlines.points[outlines.along(supports[:, None], SHAPE_STEPS)] - points[:, None]
    axis = np.linspace(-1, 1, VICINITY + 1)
    disc = (axis[:, None] + 1j * axis).ravel()
    around = (
        points[:, None] + complex(*fragment.size) / 2 + VICINITY * outlines.unit * disc[np.abs(disc) <= 1]
    )
    width, height = fragment.size
    y, x = np.clip(around.imag.astype(int), 0, height - 1), np.clip(around.real.astype(int), 0, width - 1)
    on_paper = fragment.mask[y, x]
    tones = np.atleast_3d(fragment.picture[y, x]).astype(int) * COLOUR_BINS // 256
    colours = _histograms(tones + COLOUR_BINS * np.arange(tones.shape[2]), on_paper, 3 * COLOUR_BINS)
    textures = _histograms(_patterns(fragment.grey, y, x)[..., None], on_paper, 10)
    return Described(piece, points / outlines.unit, shapes / outlines.unit, colours, textures)


def operations(outlines: MappedOutlines, a: Described, b: Described, motion: np.ndarray) -> Operations | None:
    """None if the aligned pieces share fewer than two support points, and so no interval."""
    placed = motions.move(motion, b.points * outlines.unit) / outlines.unit
    i, j = inliers(a.points, placed)
    if len(i) < 2:
        return None
    on_a, on_b = _interval(i, len(a.points)), _interval(j, len(b.points))[::-1]
    p, q = a.points[on_a], placed[on_b]
    lines_a, lines_b = _lines(a.points)[:, on_a, None], -_lines(placed)[::-1, None, on_b]
    bend_a, bend_b = (lines[1] * lines[0].conj() for lines in (lines_a, lines_b))
    lengths_a, lengths_b = np.abs(lines_a), np.abs(lines_b)
    match_costs = [
        _kernel(np.abs(p[:, None] - q) / ADJACENT),
        _kernel(2 * np.abs(np.angle(bend_a * bend_b.conj()))),
        (np.abs(lengths_a - lengths_b) / (lengths_a + lengths_b)).mean(0),
        _kernel(np.abs(a.shapes[on_a, None] - motion[0] * b.shapes[on_b, ::-1]).mean(2) / 3),
        *(
            np.sqrt(np.maximum(1 - one[on_a] @ other[on_b].T, 0))
            for one, other in zip(a[3:], b[3:], strict=True)
        ),
    ]
    skips = np.arange(LONGEST_GAP + 1)
    from_a = motions.move(motions.inverse(motion), p * outlines.unit)
    arc_a, stray_a = (part[:, None, :, None] for part in _skipped(outlines, b.piece, from_a))
    arc_b, stray_b = (part[None, :, None, :] for part in _skipped(outlines, a.piece, q * outlines.unit))
    gap_costs = [
        (skips[:, None] + skips) / LONGEST_GAP,
        np.abs(skips[:, None] - skips) / LONGEST_GAP,
        _kernel(np.abs(arc_a - arc_b) / ADJACENT),
        stray_a + stray_b,
    ]
    offsets = 1.0, 1 / min(len(p), len(q))
    matches = np.stack(np.broadcast_arrays(*offsets, *(-cost for cost in match_costs)), -1)
    gaps = -np.stack(np.broadcast_arrays(*offsets, *gap_costs), -1)
    return Operations(matches, gaps, np.c_[(i - on_a[0]) % len(a.points), (on_b[0] - j) % len(b.points)])


def _kernel(difference: np.ndarray) -> np.ndarray:
    """Brings every dissimilarity into the range from 0 to 1."""
    return 1 - np.exp(-difference)


def _interval(positions: np.ndarray, count: int) -> np.ndarray:
    """The shortest run round a polygon of `count` points that holds all the positions."""
    positions = np.sort(positions)
    steps = np.diff(positions, prepend=positions[-1] - count)
    return (positions[steps.argmax()] + np.arange(count - steps.max() + 1)) % count


def _lines(points: np.ndarray) -> np.ndarray:
    """(2, n): the polygon's sides that arrive at and leave each point."""
    return np.stack([points - np.roll(points, 1), np.roll(points, -1) - points])


def _skipped(outlines: MappedOutlines, other: int, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For gaps of each size before each point: their length, and how far they stray from the other piece."""
    position = np.arange(len(points))[:, None]
    previous = np.maximum(position - 1 - np.arange(LONGEST_GAP + 1), 0)
    arc = np.cumsum(np.abs(np.diff(points, prepend=points[0]))) / outlines.unit
    stray = np.cumsum(_kernel(np.abs(outlines.nearest(np.array(other), points)[1].real) / ADJACENT))
    return arc[position] - arc[previous], stray[previous[:, :1]] - stray[previous]


def _patterns(grey: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Rotation-invariant local binary patterns at some pixels: 0 to 8 darker neighbours in one arc, or 9."""
    padded = cv2.copyMakeBorder(grey, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    ring = np.rint(2 + 2j + 2 * np.exp(2j * np.pi * np.arange(8) / 8))[:, None, None]
    darker = padded[y + ring.imag.astype(int), x + ring.real.astype(int)] < grey[y, x].astype(int) - GRAIN
    return np.where((darker != np.roll(darker, 1, axis=0)).sum(0) <= 2, darker.sum(0), 9)


def _histograms(bins: np.ndarray, counted: np.ndarray, size: int) -> np.ndarray:
    counts = ((bins[..., None] == np.arange(size)) & counted[..., None, None]).sum((1, 2))
    return np.sqrt(counts / np.maximum(counts.sum(1, keepdims=True), 1))
