"""Telling paper from the card behind it.

On coloured card the measure is a pixel's share of the card's hue. Paper and ink both have none, so
ink that reaches an edge stays with its piece; a shadow keeps most of it, so it stays with the card.
On black or grey only lightness is left, and ink at an edge is won back by closing narrow notches.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from engine.intake.piece import Piece

SAMPLE_SIDE = 300  # pixels along the sparse copy on which colours are estimated
SAME_COLOUR = 28  # levels in each channel: the card's grain and the lamp's unevenness
COLOURED = 36  # levels between a colour's strongest and weakest channel
WHITE_FROM = 200
BORDER_SHARE = 0.55  # of a scan's border that a backdrop takes, though strips run off the rest
SHEET_SHARE = 0.1  # of a crowded sheet that still shows card
LEAST_CONTRAST = 45  # levels between grey card and paper
PLAIN_SHARE = 0.75  # of what is taken for card, this much must be close to its local colour
OTHER_HUE = 0.45  # of the card's chroma: a pixel so far off its hue is print
MUCH_CARD = 0.22  # of an edge pixel; JPEG smears hue, so that a shadow's first pixel has little more
LIGHT_SPREAD = 41  # sample pixels over which the card's colour is averaged
STROKE = 350  # a bold stroke, 0.85 mm, goes this many times into the length of a sheet


@dataclass(frozen=True, eq=False)
class Backdrop:
    colour: np.ndarray
    """(3,): its usual RGB."""
    hue: np.ndarray | None
    """(3,): times an RGB pixel, its share of card: 1 for card, 0 for paper and ink. None for grey card."""
    paper: np.ndarray
    """uint8, (h, w): 255 where the scan shows anything but card."""

    def unmixed(self, piece: Piece, *, depth: int) -> Piece:
        """The piece with the card's colour taken out of the `depth` pixels along its edge."""
        if self.hue is None:
            return piece
        mask = piece.paper
        core = cv2.erode(mask, np.ones((2 * depth + 1,) * 2), None, (-1, -1), 1, cv2.BORDER_CONSTANT, 0)
        rim = np.nonzero(cv2.subtract(mask, core))
        share = cv2.transform(piece.pixels, 255 * self.hue[None])
        # What the paper nearby has of the card's hue is its own colour, and stays.
        card = cv2.subtract(share, cv2.erode(share, np.ones((2 * depth + 3,) * 2)))[rim] / 255
        pixels, mask = piece.pixels.copy(), mask.copy()
        mixed = np.minimum(card, MUCH_CARD)[:, None]
        pixels[rim] = np.clip((pixels[rim] - mixed * self.colour) / (1 - mixed), 0, 255)
        # With much card in it, a dark pixel may as well be shadow as ink.
        mask[rim] = 255 * (card <= MUCH_CARD)
        return replace(piece, pixels=pixels, mask=mask)


def backdrops(pixels: np.ndarray, *, sheet: bool) -> Iterator[Backdrop]:
    """Each plain colour that may be the backdrop, likeliest first. Only a `sheet` may have a border."""
    for colour in _colours(pixels, sheet):
        rgb = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
        if backdrop := _against(rgb, colour):
            yield backdrop


def _colours(pixels: np.ndarray, sheet: bool) -> Iterator[np.ndarray]:
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    if not sheet and pixels.ndim == 2 and 2 * np.count_nonzero(border >= WHITE_FROM) > len(border):
        return  # as most pieces of a grid do, at little cost
    around, share = _commonest(_as_colours(border))
    white = around.min() >= WHITE_FROM and np.ptp(around) < COLOURED
    if share >= BORDER_SHARE and not white:
        yield around
    if not sheet:
        return
    sample = _as_colours(_sparse(pixels).reshape(-1, *pixels.shape[2:]))
    coloured = np.ptp(sample, axis=1) >= COLOURED
    for among in coloured, ~coloured & (sample.max(1) < WHITE_FROM):
        if among.mean() >= SHEET_SHARE:
            yield _commonest(sample[among])[0]
    if share >= BORDER_SHARE and white and coloured.any():
        yield around


def _against(pixels: np.ndarray, colour: np.ndarray) -> Backdrop | None:
    sample = _sparse(pixels).astype(np.float32)
    others = sample[np.abs(sample - colour).max(2) > 2 * SAME_COLOUR]
    if not len(others):
        return None
    paper = np.median(others[others.sum(1) >= np.median(others.sum(1))], axis=0)
    hue = _hue_measure(colour, paper)
    contrast = float(np.abs(paper - colour).max())
    if hue is None and contrast < LEAST_CONTRAST:
        return None
    card = np.abs(sample - colour).max(2) < 0.4 * contrast if hue is None else np.abs(sample @ hue - 1) < 0.4
    local = _local_colour(sample, card, colour)
    mask = _off_grey(pixels, local, contrast) if hue is None else _off_hue(pixels, local, hue, colour)
    open_card = _sparse(cv2.dilate(mask, np.ones((5, 5)))) == 0
    plain = np.abs(sample - local).max(2)[open_card] <= SAME_COLOUR
    return Backdrop(colour, hue, mask) if len(plain) and plain.mean() >= PLAIN_SHARE else None


def _hue_measure(card: np.ndarray, paper: np.ndarray) -> np.ndarray | None:
    if np.ptp(card) < COLOURED:
        return None
    blind = paper if paper.min() > WHITE_FROM / 1.5 else np.ones(3)  # a dark `paper` is a picture's colour
    apart = card - blind * (card @ blind) / (blind @ blind)
    return apart / (apart @ card) if np.ptp(apart) >= COLOURED / 2 else None


def _off_hue(pixels: np.ndarray, local: np.ndarray, hue: np.ndarray, colour: np.ndarray) -> np.ndarray:
    size = pixels.shape[1::-1]
    half = cv2.resize(np.clip(local @ hue * 64, 0, 255).astype(np.uint8), size)
    mask = cv2.compare(cv2.transform(pixels, 128 * hue[None]), half, cv2.CMP_LT)
    across = np.cross(colour, hue)
    across *= 64 / (np.linalg.norm(across) * max(SAME_COLOUR, OTHER_HUE / np.linalg.norm(hue)))
    on_hue = cv2.inRange(cv2.transform(pixels, np.append(across, 128)[None]), np.array(64), np.array(192))
    # Shadows shift in hue too, but they are thin and lie outside; print is broad, or has paper either side.
    other, pen = cv2.bitwise_not(on_hue), bold_pen(mask)
    inside = cv2.bitwise_and(other, cv2.morphologyEx(mask, cv2.MORPH_CLOSE, pen))
    return cv2.bitwise_or(cv2.bitwise_or(mask, inside), cv2.morphologyEx(other, cv2.MORPH_OPEN, pen))


def _off_grey(pixels: np.ndarray, local: np.ndarray, contrast: float) -> np.ndarray:
    card = cv2.resize(local.astype(np.uint8), pixels.shape[1::-1])
    mask = cv2.morphologyEx(_over(cv2.absdiff(pixels, card), contrast / 2), cv2.MORPH_CLOSE, bold_pen(pixels))
    # Broad ink is seldom quite as black as the card; eroding leaves out the blur round each piece.
    mask = cv2.bitwise_or(mask, cv2.erode(_over(cv2.subtract(pixels, card), SAME_COLOUR), np.ones((5, 5))))
    # The outermost pixel is part card, and would pass for ink.
    return cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))


def _over(differences: np.ndarray, level: float) -> np.ndarray:
    """255 where any channel exceeds the level."""
    return cv2.bitwise_not(cv2.inRange(differences, np.zeros(3), np.full(3, level, float)))


def bold_pen(scan: np.ndarray) -> np.ndarray:
    """A square as broad as a bold stroke."""
    return np.ones((max(5, max(scan.shape) // STROKE) | 1,) * 2, np.uint8)


def _local_colour(sample: np.ndarray, card: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The card's colour at each place of the sample, and `usual` where no card is near."""
    weight = card.astype(np.float32)
    total, count = (cv2.blur(a, (LIGHT_SPREAD,) * 2) for a in (sample * weight[..., None], weight))
    return (total + 0.01 * usual) / (count[..., None] + 0.01)


def _commonest(colours: np.ndarray) -> tuple[np.ndarray, float]:
    """The commonest of (n, 3) colours, and the share that are close to it."""
    bins = (colours // 32).astype(int) @ [64, 8, 1]
    colour = colours[bins == np.bincount(bins).argmax()].mean(0)
    near = np.abs(colours - colour).max(1) <= SAME_COLOUR
    return np.median(colours[near], axis=0), float(near.mean())


def _sparse(image: np.ndarray) -> np.ndarray:
    step = max(3, max(image.shape) // SAMPLE_SIDE)
    return image[step // 2 :: step, step // 2 :: step] if min(image.shape[:2]) > step else image


def _as_colours(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else np.repeat(pixels[:, None], 3, axis=1)
