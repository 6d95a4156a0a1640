"""Tearing a page by hand, simulated: wandering tears, lost fibres, the bare bevel, and stacks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engine.errors import InputError

PAGE_DIAGONAL = 2100  # pixels of a letter or A4 page at 150 dpi, where the lengths in `Tearing` hold
SMALLEST_PIECE = 50  # pixels across, on average; less is confetti that no hand makes
SHORTEST_SEAM = 0.02  # of the page's diagonal; pieces that share less only meet at a corner
TOLERANCE = 0.01  # of the page's diagonal: how far apart the judge lets a true pair lie
WANDER_WAVELENGTH = 100  # pixels; `Tearing.wander` is the amplitude at this scale
MARGIN = 12  # pixels kept round a piece, for the bevel that reaches under its neighbour
BITE = 110  # pixels that scissors usually cut before they are opened again
STACK_SLIP = 4  # pixels by which a sheet may lie out of line with its stack


@dataclass(frozen=True)
class Tearing:
    """How the paper tears. Lengths are pixels at 150 dpi."""

    wander: float = 2.0
    """How far a tear strays from a straight line over 100 pixels."""
    smoothness: float = 0.85
    """The Hurst exponent of a tear: 0.5 is jagged, 1 is sweeping."""
    fray: float = 0.8
    """The depth of the fibres that each side loses."""
    bevel: float = 3.0
    """The width of the unprinted band where the tear runs aslant through the paper."""
    overhang: float = 0.3
    """The share of that band that reaches under the neighbour, so that the two outlines differ."""
    aslant: float = 0.35
    """Radians by which a tear usually misses the shortest way across its piece."""
    off_centre: float = 0.12
    """Of a piece's size: the most by which a tear misses its middle."""
    kinks: float = 0.0
    """Radians by which scissors usually change course at each bite."""
    loss: float = 0.0
    """The mean depth that each side loses besides its fibres. It varies along the edge."""
    zoom: float = 0.0
    """The most by which a piece's scale is off, as in a photograph. A third as much is stretch."""


OFFICE_PAPER = Tearing()
SCISSORS = Tearing(wander=0.02, smoothness=1.2, fray=0, bevel=0, aslant=0.5)
FOLDED = Tearing(wander=0.3, smoothness=0.5, fray=0.6, bevel=0.5, aslant=0.004, off_centre=0.004)
WORN = Tearing(bevel=5, overhang=0.5, loss=3, zoom=0.03)  # each seam loses 1 mm


class TornPiece(NamedTuple):
    image: np.ndarray
    """uint8, (h, w, 4): RGBA, at any angle."""
    matrix: np.ndarray
    """(2, 3): from the image's pixels to the page's."""


class TornPair(NamedTuple):
    """Two pieces that share a seam, a point of it in each image, and b's turn less a's in degrees."""

    a: int
    b: int
    point_a: tuple[float, float]
    point_b: tuple[float, float]
    turn: float


class TornPage(NamedTuple):
    pieces: list[TornPiece]
    pairs: list[TornPair]
    tolerance: float


def tear_page(
    page: np.ndarray, pieces: int, rng: np.random.Generator, *, tearing: Tearing = OFFICE_PAPER
) -> TornPage:
    """Tear a uint8 page, (h, w) or (h, w, 3), by halving the largest piece until there are `pieces`."""
    return tear_stack([page], pieces, rng, tearing=tearing)[0]


def tear_stack(
    pages: Sequence[np.ndarray], pieces: int, rng: np.random.Generator, *, tearing: Tearing = OFFICE_PAPER
) -> list[TornPage]:
    """Tear pages of one size together. They share their tears, and each has its own fibres and bevels."""
    height, width = pages[0].shape[:2]
    most = height * width // SMALLEST_PIECE**2
    if not 2 <= pieces <= most:
        raise InputError(f"a page of {width}x{height} pixels tears into 2 to {most} pieces, not {pieces}")
    diagonal = math.hypot(height, width)
    scale = max(1.0, diagonal / PAGE_DIAGONAL)
    labels = _split(height, width, pieces, rng, tearing, scale)
    torn: list[TornPage] = []
    for page in pages:
        colour = page if page.ndim == 3 else cv2.cvtColor(page, cv2.COLOR_GRAY2RGB)
        paper = np.percentile(colour[::8, ::8], 95, axis=(0, 1))
        own = _slipped(labels, rng) if torn else labels
        slant = _noise(labels.shape, 90 * scale, rng)
        lifted = [_lift(colour, paper, own, slant, label, rng, tearing, scale) for label in range(pieces)]
        torn.append(TornPage(lifted, _pairs(own, lifted, SHORTEST_SEAM * diagonal), TOLERANCE * diagonal))
    return torn


def _slipped(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    top, left = rng.integers(2 * STACK_SLIP + 1, size=2)
    return np.pad(labels, STACK_SLIP, "edge")[top : top + labels.shape[0], left : left + labels.shape[1]]


def _split(
    height: int, width: int, pieces: int, rng: np.random.Generator, tearing: Tearing, scale: float
) -> np.ndarray:
    """(h, w): the piece that each pixel of the page falls in."""
    labels = np.zeros((height, width), np.int32)
    areas = [height * width]
    while len(areas) < pieces:
        largest = int(np.argmax(areas * rng.uniform(0.7, 1, len(areas))))
        left, top, wide, high = cv2.boundingRect((labels == largest).view(np.uint8))
        window = labels[top : top + high, left : left + wide]
        inside = window == largest
        half = _largest_part(inside & _one_side(inside, rng, tearing, scale))
        half = inside & ~_largest_part(inside & ~half)  # crumbs stay with the half that surrounds them
        window[half] = len(areas)
        areas.append(int(half.sum()))
        areas[largest] -= areas[-1]
    return labels


def _one_side(inside: np.ndarray, rng: np.random.Generator, tearing: Tearing, scale: float) -> np.ndarray:
    """The pixels on one side of a new tear, which runs roughly across the piece's length."""
    moments = cv2.moments(inside.view(np.uint8), binaryImage=True)
    lengthwise = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    angle = lengthwise + rng.normal(0, tearing.aslant)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    centre += rng.uniform(-tearing.off_centre, tearing.off_centre, 2) * math.sqrt(moments["m00"])
    length = 2 * int(math.hypot(*inside.shape))
    frequency = np.fft.rfftfreq(length)[1:] * WANDER_WAVELENGTH * scale
    amplitude = np.maximum(frequency, 0.15) ** -(tearing.smoothness + 0.5)
    amplitude *= tearing.wander * scale / math.sqrt((amplitude[frequency >= 1] ** 2).sum())
    spectrum = amplitude * (rng.normal(size=len(frequency)) + 1j * rng.normal(size=len(frequency)))
    across = np.fft.irfft(np.r_[0, spectrum], length) * length / 2
    along = np.arange(length) - length / 2
    if tearing.kinks:
        bites = np.cumsum(rng.random(length) < 1 / (BITE * scale))
        across += np.cumsum(rng.normal(0, tearing.kinks / math.sqrt(2), bites[-1] + 1)[bites])
    outline = np.r_[np.c_[across - across[length // 2], along], [[length, length / 2], [length, -length / 2]]]
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    side = np.zeros(inside.shape, np.uint8)
    cv2.fillPoly(side, [np.rint(outline @ turn + centre).astype(np.int32)], 1)
    return side.view(bool)


def _largest_part(mask: np.ndarray) -> np.ndarray:
    count, parts = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return mask if count <= 2 else parts == np.bincount(parts[mask]).argmax()


def _noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> np.ndarray:
    """A smooth random field of about unit variance, whose features are `grain` pixels wide."""
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def _lift(
    page: np.ndarray,
    paper: np.ndarray,
    labels: np.ndarray,
    slant: np.ndarray,
    label: int,
    rng: np.random.Generator,
    tearing: Tearing,
    scale: float,
) -> TornPiece:
    """One piece, with its torn edges damaged, as scanned at a random angle."""
    left, top, wide, high = cv2.boundingRect((labels == label).view(np.uint8))
    margin = round(MARGIN * scale)
    rows = slice(max(top - margin, 0), top + high + margin)
    columns = slice(max(left - margin, 0), left + wide + margin)
    own = labels[rows, columns] == label
    inward, outward = (cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 5) for side in (own, ~own))
    depth = np.where(own, inward - 0.5, 0.5 - outward) / scale
    # The bevel faces up on one side of a tear and down on the other, and swaps as the slant changes sign.
    neighbour = cv2.dilate(
        np.where(own, 0, labels[rows, columns]).astype(np.uint16), np.ones((margin, margin))
    )
    facing = np.where(neighbour > label, 1, -1) * slant[rows, columns]
    bevel = tearing.bevel * np.clip(facing, 0, 2)
    fibres = 0.8 * _noise(own.shape, 14 * scale, rng) + 0.6 * _noise(own.shape, 4 * scale, rng)
    lost = tearing.fray * np.abs(fibres)
    if tearing.loss:
        lost += tearing.loss * np.clip(1 + 0.4 * _noise(own.shape, 40 * scale, rng), 0, 2)
    mask = _largest_part(depth > lost - tearing.overhang * bevel)
    picture = page[rows, columns].copy()
    picture[depth < (1 - tearing.overhang) * bevel] = paper
    picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.95, 1))
    forward = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)
    if tearing.zoom:
        size, wide, skew = tearing.zoom * rng.uniform(-1, 1, 3) / [1, 3, 3]
        forward[:, :2] = forward[:, :2] @ [[1 + size + wide, skew], [skew, 1 + size - wide]]
    image, to_crop = _warped(np.dstack([picture, mask.astype(np.uint8) * 255]), forward)
    to_crop[:, 2] += columns.start, rows.start
    return TornPiece(image, to_crop)


def _warped(image: np.ndarray, forward: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The RGBA image mapped by `forward` and cropped, and the map from its pixels back to the original's."""
    outline = cv2.findContours(image[..., 3].copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0][0]
    corners = outline[:, 0] @ forward[:, :2].T
    forward[:, 2] = MARGIN - corners.min(0)
    size = np.ceil(np.ptp(corners, axis=0) + 2 * MARGIN).astype(int).tolist()
    turned = cv2.warpAffine(image, forward, size, borderMode=cv2.BORDER_REPLICATE)
    turned[..., 3] = np.where(cv2.warpAffine(image[..., 3], forward, size) > 127, 255, 0)
    turned[turned[..., 3] == 0] = 0
    return turned, cv2.invertAffineTransform(forward)


def _pairs(labels: np.ndarray, pieces: list[TornPiece], shortest: float) -> list[TornPair]:
    rows, columns = np.nonzero((labels[:-1, :-1] != labels[1:, :-1]) | (labels[:-1, :-1] != labels[:-1, 1:]))
    around = np.stack([labels[rows, columns], labels[rows + 1, columns], labels[rows, columns + 1]])
    low, high = around.min(0), around.max(0)
    pairs = []
    for a, b in np.unique(np.c_[low, high], axis=0).tolist():
        seam = np.c_[columns, rows][(low == a) & (high == b)]
        if np.hypot(*np.ptp(seam, axis=0)) < shortest:
            continue
        middle = np.r_[seam[np.argmin(np.hypot(*(seam - seam.mean(0)).T))], 1]
        point_a, point_b = (
            tuple((cv2.invertAffineTransform(pieces[k].matrix) @ middle).tolist()) for k in (a, b)
        )
        turn_a, turn_b = (math.degrees(math.atan2(*pieces[k].matrix[::-1, 0])) for k in (a, b))
        pairs.append(TornPair(a, b, point_a, point_b, (turn_b - turn_a + 180) % 360 - 180))
    return pairs
