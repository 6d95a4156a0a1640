"""Telling paper from the backdrop, pixel by pixel.

On coloured card the measure is a pixel's share of the card's hue. Paper and ink both have none, so
ink that reaches an edge stays with its piece; a shadow keeps most of it, so it stays with the card.
On black, grey or white only the difference is left, and ink at an edge is won back by closing narrow notches.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from engine.intake.finder import border_of, smooth_field
from engine.intake.piece import Piece

SAME_COLOUR = 28  # levels in each channel: the card's grain and the lamp's unevenness
COLOURED = 36  # levels between a colour's strongest and weakest channel
SAME_HUE = 0.22  # between two colours' log ratios of channels, however they are lit
DARKEST_SHADOW = 0.35  # of the light round it
WHITE_FROM = 200
SAMPLES = 3000  # pixels that are enough to tell a colour
BORDER_SHARE = 0.55  # of a small picture's border that a backdrop takes, though the piece runs off the rest
LEAST_CONTRAST = 45  # levels between grey card and paper
PLAIN_SHARE = 0.75  # of what is taken for card, this much must be close to its local colour
OTHER_HUE = 0.45  # of the card's chroma: a pixel so far off its hue is print
MUCH_CARD = 0.22  # of an edge pixel; JPEG smears hue, so that a shadow's first pixel has little more
STROKE = 350  # a bold stroke, 0.85 mm, goes this many times into the length of a sheet
BAND_PIXELS = 80_000
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True, eq=False)
class Backdrop:
    colour: np.ndarray
    """(3,): its usual RGB."""
    paper: np.ndarray
    """(3,): that of bare paper."""
    local: np.ndarray
    """float32, (h, w, 3) on any small copy of the scan: its colour at each place."""

    @property
    def is_white(self) -> bool:
        return bool(self.colour.min() >= WHITE_FROM and np.ptp(self.colour) < COLOURED)

    @cached_property
    def hue(self) -> np.ndarray | None:
        """(3,): times an RGB pixel, its share of card: 1 for card, 0 for paper and ink. None for grey."""
        if np.ptp(self.colour) < COLOURED:
            return None
        # Paper of the card's own hue, or a dark picture, cannot be the measure's zero; white can.
        blind = self.paper if self.paper.max() > WHITE_FROM / 1.5 else np.ones(3)
        apart = self.colour - blind * (self.colour @ blind) / (blind @ blind)
        if np.ptp(apart) < COLOURED / 2:
            return None
        measure = apart / (apart @ self.colour)
        return measure if measure.sum() * self.paper.max() < 0.35 else _blind_to_both(self.colour, self.paper)

    def mask(self, pixels: np.ndarray) -> np.ndarray:
        """uint8: 255 where the RGB scan shows anything else."""
        hue = self.hue
        return self._off_grey(pixels) if hue is None else _off_hue(pixels, self.local, hue, self.colour)

    def share_in(self, pixels: np.ndarray) -> np.ndarray:
        """uint8: how much of each pixel is the card, which must have a hue."""
        assert self.hue is not None
        return cv2.extractChannel(cv2.transform(pixels, _three_rows([[*255 * self.hue, 0]])), 0)

    def shaded(self, pixels: np.ndarray) -> np.ndarray:
        """uint8: 255 where the colour is that of the backdrop in shadow."""
        logs = cv2.LUT(pixels, np.rint(64 * np.log(np.arange(25, 281) / 25)).astype(np.uint8))
        card = cv2.resize(np.rint(64 * np.log(self.local / 25 + 1)).astype(np.uint8), pixels.shape[1::-1])
        red, green, blue = cv2.split(cv2.addWeighted(logs, 1, card, -1, 128))
        most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
        level = self.colour.mean()
        darkest = 128 + 64 * np.log((DARKEST_SHADOW * level + 25) / (level + 25))
        chroma = np.ptp(np.log(self.colour + 25))
        same_hue = cv2.subtract(most, least) <= 64 * np.clip(0.45 * chroma, SAME_HUE * 0.7, 2 * SAME_HUE)
        return cv2.bitwise_and(
            cv2.inRange(green, np.array(round(darkest)), np.array(126)), same_hue * np.uint8(255)
        )

    def unmixed(self, piece: Piece, *, depth: int) -> Piece:
        """The piece with the card's colour taken out of the `depth` pixels along its edge."""
        if self.hue is None:
            return piece
        mask = piece.paper
        core = cv2.erode(mask, np.ones((2 * depth + 1,) * 2), None, (-1, -1), 1, cv2.BORDER_CONSTANT, 0)
        rim = np.flatnonzero(mask > core)
        pixels, mask = piece.pixels.copy(), mask.copy()
        share = self.share_in(pixels)
        # What the paper nearby has of the card's hue is its own colour, and stays.
        nearby = cv2.erode(share, np.ones((2 * depth + 3,) * 2))
        card = (share.take(rim) - nearby.take(rim)) / np.float32(255)
        mixed, levels = np.minimum(card, MUCH_CARD), pixels.reshape(-1)
        for channel, level in enumerate(self.colour.astype(np.float32)):
            places = 3 * rim + channel
            levels[places] = np.clip((levels[places] - mixed * level) / (1 - mixed), 0, 255).astype(np.uint8)
        # With much card in it, a dark pixel may as well be shadow as ink.
        mask.put(rim[card > MUCH_CARD], 0)
        return replace(piece, pixels=pixels, mask=mask)

    def _off_grey(self, pixels: np.ndarray) -> np.ndarray:
        card = cv2.resize(self.local.astype(np.uint8), pixels.shape[1::-1])
        level = max(np.abs(self.paper - self.colour).max() / 2, LEAST_CONTRAST / 2)
        difference = cv2.absdiff(pixels, card)
        mask = _over(difference, level)
        closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, bold_pen(pixels))
        # Only a deep notch is ink. Shallow ones are the wiggles of the cut, which the scorers match.
        inked = cv2.dilate(
            cv2.bitwise_and(cv2.erode(closed, np.ones((5, 5))), cv2.bitwise_not(mask)), np.ones((7, 7))
        )
        mask = cv2.bitwise_or(mask, cv2.bitwise_and(closed, inked))
        # Broad print is seldom quite the card's colour; eroding leaves out the blur round each piece.
        faint = cv2.subtract(pixels, card) if self.colour.mean() < self.paper.mean() / 2 else difference
        mask = cv2.bitwise_or(mask, cv2.erode(_over(faint, SAME_COLOUR), np.ones((5, 5))))
        # The outermost pixel is part card, and would pass for ink.
        return cv2.erode(mask, CROSS)


def round_one_piece(pixels: np.ndarray) -> tuple[Backdrop, np.ndarray] | None:
    """The plain colour that borders a small picture, if one does, and the mask of what lies on it."""
    border = border_of(pixels)
    if pixels.ndim == 2 and 2 * np.count_nonzero(border >= WHITE_FROM) > len(border):
        return None  # as most pieces of a grid do, at little cost
    border = border if pixels.ndim == 3 else np.repeat(border[:, None], 3, axis=1)
    colour = commonest(border, np.ones(len(border)))
    white = colour.min() >= WHITE_FROM and np.ptp(colour) < COLOURED
    if np.mean(distance(border, colour) <= SAME_COLOUR) < (0.95 if white else BORDER_SHARE):
        return None
    pixels = as_rgb(pixels)
    sample = pixels[::3, ::3].astype(np.float32)
    apart = distance(sample, colour)
    others = sample[apart > 2 * SAME_COLOUR]
    if not len(others):
        return None
    backdrop = Backdrop(colour, bare_paper(others), smooth_field(sample, apart <= 1.5 * SAME_COLOUR, 2))
    mask = backdrop.mask(pixels)
    open_card = cv2.dilate(mask, np.ones((5, 5)))[::3, ::3] == 0
    plain = distance(sample, backdrop.local)[open_card] <= SAME_COLOUR
    return (backdrop, mask) if len(plain) and plain.mean() >= PLAIN_SHARE else None


def commonest(colours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(3,): of (n, 3) colours."""
    step = 1 + len(colours) // SAMPLES
    colours, bins = colours[::step], (colours[::step] // 32).astype(int) @ [64, 8, 1]
    rough = colours[bins == np.bincount(bins, weights[::step]).argmax()].mean(0)
    return np.median(colours[distance(colours, rough) <= SAME_COLOUR], axis=0)


def bare_paper(colours: np.ndarray) -> np.ndarray:
    """(3,): the usual one of the lighter of (n, 3) colours."""
    colours = colours[:: 1 + len(colours) // SAMPLES]
    return np.median(colours[lightness(colours) >= np.median(lightness(colours))], axis=0)


def distance(colours: np.ndarray, other: np.ndarray) -> np.ndarray:
    """In the channel that differs most."""
    red, green, blue = np.moveaxis(np.abs(colours - other), -1, 0)
    return np.maximum(np.maximum(red, green), blue)


def lightness(colours: np.ndarray) -> np.ndarray:
    return colours @ np.full(3, 1 / 3, np.float32)


def as_rgb(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def bold_pen(scan: np.ndarray) -> np.ndarray:
    """A square as broad as a bold stroke."""
    return np.ones((max(5, max(scan.shape) // STROKE) | 1,) * 2, np.uint8)


def _blind_to_both(card: np.ndarray, paper: np.ndarray) -> np.ndarray | None:
    """A measure that is 0 for white as well as for tinted paper; None if the card is a mix of the two."""
    normal = np.cross(paper, np.ones(3))
    normal /= np.linalg.norm(normal) + 1e-9
    return normal / (normal @ card) if abs(normal @ card) >= COLOURED else None


def _off_hue(pixels: np.ndarray, local: np.ndarray, hue: np.ndarray, colour: np.ndarray) -> np.ndarray:
    size = pixels.shape[1::-1]
    half = cv2.resize(np.clip(local @ hue * 64, 0, 255).astype(np.uint8), size)
    across = np.cross(colour, hue)
    across *= 64 / (np.linalg.norm(across) * max(SAME_COLOUR, OTHER_HUE / np.linalg.norm(hue)))
    mask, other = half, np.empty_like(half)
    for rows, (share, aside, _) in _measured(pixels, [[*128 * hue, 0], [*across, 128]]):
        cv2.compare(share, half[rows], cv2.CMP_LT, mask[rows])
        cv2.compare(cv2.absdiff(aside, np.array(128)), np.array(64), cv2.CMP_GT, other[rows])
    # Shadows shift in hue too, but they are thin and lie outside; print is broad, or has paper either side.
    pen = bold_pen(mask)
    scratch = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, pen)
    mask |= cv2.bitwise_and(other, scratch, scratch)
    if cv2.hasNonZero(cv2.erode(other, pen, scratch)):
        mask |= cv2.dilate(scratch, pen)
    return mask


def _measured(
    pixels: np.ndarray, measures: list[list[float]]
) -> Iterator[tuple[slice, Sequence[np.ndarray]]]:
    """Up to three affine functions of each pixel's RGB, in bands of rows that fit the processor's cache."""
    matrix, band = _three_rows(measures), max(1, BAND_PIXELS // pixels.shape[1])
    for top in range(0, len(pixels), band):
        yield slice(top, top + band), cv2.split(cv2.transform(pixels[top : top + band], matrix))


def _three_rows(measures: list[list[float]]) -> np.ndarray:
    """OpenCV is thirty times as fast at transforming three channels to three as to fewer."""
    matrix = np.zeros((3, 4))
    matrix[: len(measures)] = measures
    return matrix


def _over(differences: np.ndarray, level: float) -> np.ndarray:
    """255 where any channel exceeds the level."""
    return cv2.bitwise_not(cv2.inRange(differences, np.zeros(3), np.full(3, level, float)))
