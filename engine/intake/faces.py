"""Two-sided paper: which piece on the back sheet is which on the front, and how it was turned over.

The cost of pairing two faces is

    OUTLINE_WEIGHT * log(1 + (d / ROUGH)^2) + log(1 + (p / r)^2)

where d is the root mean square distance between one outline and the other's mirror image, p is how far the
piece lies from where it is expected, and r is half a piece's width. Neither term grows fast, so a piece that
slid across the sheet is still paired by its outline, and plain rectangles by their places.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from engine.intake.measures import shrink_of
from engine.intake.warp import by_index
from engine.model import Fragment

NO_OTHER_FACE = "its other face was not found"
UNSURE_FACES = "its outline does not show which piece of the other sheet is its back"

ROUGH = 0.25  # pixels by which two scans of one edge differ
OUTLINE_WEIGHT = 3
MISMATCH = 0.12  # of a piece's width, plus two pixels: outlines further apart are of two pieces
ROWS, END_COLUMNS, RAYS = 96, 12, 256  # samples of a shred's sides and ends, and of a torn outline
CLEARLY_TURNED = 1.3  # one way up fits this many times better than the other
MOVED_BOARD = 0.25  # the cost, for each piece, of supposing that the whole layout moved on the glass
STRAYED = 5.0  # the most that a place can cost: a piece may have been picked up
SCATTERED = 2.5  # the cost, for each piece, of supposing that all were laid out afresh
CLEAR = 1.0  # the cost of exchanging two partners, above which neither pair is in doubt
CLOSE_CALL = 0.2  # the cost, for each piece, within which two ways of turning the sheet over are rivals
FLIPS = (1, 1), (-1, 1), (1, -1), (-1, -1)  # each in its place, or all together, about either axis or both


class _Outlines(NamedTuple):
    """(fronts, backs) tables."""

    distance: np.ndarray
    turn: np.ndarray
    """Radians by which the back's picture must turn; NaN if the outline fits either way up."""


class _Pairing(NamedTuple):
    cost: float
    """For each pair."""
    flip: tuple[int, int]
    pairs: set[tuple[int, int]]
    clear: set[tuple[int, int]]
    """Those that no exchange of partners would suit nearly as well."""


def pair_faces(
    fronts: Sequence[Fragment], backs: Sequence[Fragment], size: tuple[int, int]
) -> tuple[list[Fragment], list[Fragment], list[tuple[int, int]]]:
    """The fronts, the backs with their frames made the fronts' mirrored in x, and the pairs' indices.

    They are of one batch, and `size` is the back sheet's.
    """
    fronts, backs = list(fronts), list(backs)
    outlines = _compare(fronts, backs)
    widths = np.array([fragment.mask.sum() / max(fragment.size) for fragment in fronts])
    cost = OUTLINE_WEIGHT * np.log1p((outlines.distance / ROUGH) ** 2)
    reach = np.median(widths) * shrink_of(backs[0]) / 2
    here, there = _centres(fronts), _centres(backs)
    trials = [_assigned(cost + SCATTERED, FLIPS[0])]
    for flip, expected, prior in _layouts(here, there, size, shrink_of(backs[0]) / shrink_of(fronts[0])):
        strayed = np.log1p(np.square((expected[:, None] - there) / reach).sum(2))
        trials.append(_assigned(cost + np.minimum(strayed, STRAYED) + prior, flip))
    least, flip, pairs, sure = min(trials, key=lambda trial: trial.cost)
    sure = sure.intersection(*(rival.pairs for rival in trials if rival.cost < least + CLOSE_CALL))
    pairs = {(a, b) for a, b in pairs if outlines.distance[a, b] < 2 + MISMATCH * widths[a] or len(cost) == 1}
    for a, b in pairs:
        backs[b] = mirroring(fronts[a], backs[b], outlines.turn[a, b], flip)
        if (a, b) not in sure:
            fronts[a] = replace(fronts[a], warning=UNSURE_FACES)
    for side, faces in enumerate((fronts, backs)):
        for index in set(range(len(faces))) - {pair[side] for pair in pairs}:
            faces[index] = replace(faces[index], warning=NO_OTHER_FACE)
    return fronts, backs, sorted(pairs)


def _assigned(costs: np.ndarray, flip: tuple[int, int]) -> _Pairing:
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(costs)
    chosen = costs[np.ix_(rows, columns)]
    swapped = chosen + chosen.T - np.add.outer(chosen.diagonal(), chosen.diagonal())
    np.fill_diagonal(swapped, np.inf)
    pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    return _Pairing(chosen.diagonal().mean(), flip, set(pairs), set(compress(pairs, swapped.min(1) > CLEAR)))


def _centres(fragments: Sequence[Fragment]) -> np.ndarray:
    return np.array([cv2.minAreaRect(fragment.outline)[0] for fragment in fragments])


def _layouts(
    here: np.ndarray, there: np.ndarray, size: tuple[int, int], zoom: float
) -> Iterator[tuple[tuple[int, int], np.ndarray, float]]:
    """Each way of turning a sheet over, where it would leave the pieces, and its cost."""
    middle = np.divide(size, 2)
    for flip in FLIPS:
        expected = middle + (zoom * here - middle) * flip
        rarity = 0.0 if flip == FLIPS[0] else MOVED_BOARD * (1 if flip == FLIPS[-1] else 0.2)
        yield flip, expected, rarity
        yield flip, expected - expected.mean(0) + there.mean(0), rarity + MOVED_BOARD


def _compare(fronts: Sequence[Fragment], backs: Sequence[Fragment]) -> _Outlines:
    from scipy.spatial.distance import cdist

    if all(len(face.rim) or face.mask.all() for face in (*fronts, *backs)):
        mirrored = np.array([_profile(face, -1, 1) for face in fronts])
        as_is, turned = (
            cdist(mirrored, np.array([_profile(face, way, way) for face in backs])) for way in (1, -1)
        )
        as_is, turned = as_is / np.sqrt(mirrored.shape[1]), turned / np.sqrt(mirrored.shape[1])
        clear = np.maximum(as_is, turned) > CLEARLY_TURNED * np.minimum(as_is, turned) + ROUGH / 2
        return _Outlines(np.minimum(as_is, turned), np.where(clear, np.pi * (turned < as_is), np.nan))
    mirrored = np.array([_radii(face.mask[:, ::-1]) for face in fronts])
    radii = np.array([_radii(face.mask) for face in backs])
    spectra = np.fft.rfft(radii).conj()
    distance, turn = np.zeros((2, len(fronts), len(backs)))
    for index, own in enumerate(mirrored):
        errors = own @ own + np.square(radii).sum(1)[:, None] - 2 * np.fft.irfft(np.fft.rfft(own) * spectra)
        distance[index] = np.sqrt(np.maximum(errors.min(1), 0) / RAYS)
        turn[index] = errors.argmin(1) * 2 * np.pi / RAYS
    return _Outlines(distance, turn)


def _profile(face: Fragment, across: int, down: int) -> np.ndarray:
    """A standing piece's two sides and two ends, measured from its middle; flipped where a way is -1."""
    width, height = face.size
    sides = face.rim if len(face.rim) else np.array([[0, width]], np.float32)
    ends = face.ends if len(face.ends) else np.array([[0, height]], np.float32)
    parts = []
    for edges, count, outward, along in (sides, ROWS, across, down), (ends, END_COLUMNS, down, across):
        samples = cv2.resize(edges, (2, count), interpolation=cv2.INTER_AREA)[2:-2]  # corners are unsteady
        parts.append((outward * (samples - samples.mean()))[::along, ::outward].ravel())
    return np.concatenate(parts)


def _rim_points(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2): the outline's pixels, measured from the centroid; and the centroid."""
    paper = mask.astype(np.uint8)
    contours, _ = cv2.findContours(paper, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    moments = cv2.moments(paper, binaryImage=True)
    centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    return max(contours, key=len)[:, 0] - centroid, centroid + 0.5


def _radii(mask: np.ndarray) -> np.ndarray:
    """(RAYS,): how far the outline is from the centroid in each direction."""
    points = _rim_points(mask)[0] @ [1, 1j]
    return np.interp(np.arange(RAYS) * 2 * np.pi / RAYS, np.angle(points), np.abs(points), period=2 * np.pi)


def mirroring(front: Fragment, back: Fragment, turn: float, flip: tuple[int, int]) -> Fragment:
    if not (len(back.rim) or back.mask.all()):
        return _laid_behind(front, back, 0.0 if np.isnan(turn) else turn)
    if np.isnan(turn):
        # A piece turned in its place keeps its top; turning the whole sheet says where each top went.
        upright = front.to_picture[1, :2] * flip @ back.to_picture[1, :2] > 0
        return back if upright else _upside_down(back)
    return _upside_down(back) if turn else back


def _upside_down(fragment: Fragment) -> Fragment:
    width, height = fragment.size
    return replace(
        fragment,
        picture=fragment.picture[::-1, ::-1].copy(),
        mask=fragment.mask[::-1, ::-1].copy(),
        to_picture=np.array([[0, 0, width], [0, 0, height]]) - fragment.to_picture,
        bend=-fragment.bend[::-1],
        rim=width - fragment.rim[::-1, ::-1],
        ends=height - fragment.ends[::-1, ::-1],
        close_up=fragment.close_up[::-1, ::-1].copy(),
    )


def _laid_behind(front: Fragment, back: Fragment, turn: float) -> Fragment:
    """The back on a picture of the front's size, with its outline on the mirror image of the front's."""
    from scipy.spatial import KDTree

    (target, centre), (points, centroid) = _rim_points(front.mask[:, ::-1]), _rim_points(back.mask)
    tree, own, aim = KDTree(target), points @ [1, 1j], target @ [1, 1j]
    spin, shift = np.exp(1j * turn), 0j
    for _ in range(8):  # iterated closest points, without the worst fifth: a bevel shows on one face only
        moved = own * spin + shift
        gaps, nearest = tree.query(np.column_stack([moved.real, moved.imag]))
        kept = gaps <= np.quantile(gaps, 0.8)
        these, those = own[kept], aim[nearest[kept]]
        spin = np.exp(1j * np.angle(np.vdot(these - these.mean(), those - those.mean())))
        shift = those.mean() - spin * these.mean()
    rotation = np.array([[spin.real, -spin.imag], [spin.imag, spin.real]])
    move = np.column_stack([rotation, centre + np.array([shift.real, shift.imag]) - rotation @ centroid])
    mask = cv2.warpAffine(back.mask * np.uint8(255), by_index(move), front.size) > 127
    # Paper is carried past the edge, so that turning mixes no white into it.
    spread = cv2.copyTo(back.picture, back.mask.astype(np.uint8), cv2.erode(back.picture, np.ones((3, 3))))
    picture = cv2.warpAffine(spread, by_index(move), front.size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    picture[~mask] = 255
    return replace(
        back, picture=picture, mask=mask, to_picture=move @ np.vstack([back.to_picture, [0, 0, 1]])
    )
