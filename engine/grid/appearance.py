"""What each piece shows on its own: its blank margins, and its lines of text."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.grid.margins import INKED_EDGE
from engine.model import Side

STROKE = 5  # pixels along the edge that ink must fill, which noise does not
RULE = 24  # pixels inwards from the edge that a thinner line must fill
NOISE_PEAK = 8.0  # times the ink of noisy paper, above which even a dash at the edge is no noise
INKED = 165  # the brightness under which paper is inked
TINTED = 240  # and under which, all along an edge, it is a pale picture
PAPER_SAMPLE = 200  # pieces
NARROWEST_MARGIN = 4  # pixels
WIDEST_MARGIN = 3.0  # nats at most for a border, since no blank edge is proof of one
FEWEST_ALIKE, ALIKE_SHARE = 5, 0.008  # so many edges with one depth of blank are a side margin
ODD_DEPTH = 1.0  # nats off for a blank that is deeper than a side margin
SHALLOW = -1.0  # nats for one that is less deep
BAND = 64  # pixels, about: the width of the bands whose rows of ink are kept


def blank_depths(bands: Sequence[Sequence[np.ndarray]], to_ink: np.ndarray) -> np.ndarray:
    """int16 (n, 4): the pixels of blank paper along each side, from each `Side`'s bands of grey ink."""
    paper = float(np.quantile([np.median(band[::8]) for band in bands[Side.LEFT][:PAPER_SAMPLE]], 0.25))
    return np.array([[_blank_depth(band, to_ink, paper) for band in side] for side in bands], np.int16).T


def border_odds(depths: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """(count, 4): log odds that each side is a border, from how rare so deep a blank is among `pieces`."""
    odds = np.zeros(depths.shape, np.float32)
    for side, own in enumerate(depths[pieces].T):
        ordered = np.sort(own)
        as_deep = len(own) - np.searchsorted(ordered, own - 1)
        rarity = np.minimum(np.log(len(own) / as_deep), WIDEST_MARGIN)
        alike = np.searchsorted(ordered, own + 1, side="right") - np.searchsorted(ordered, own - 1)
        usual = (alike >= max(FEWEST_ALIKE, ALIKE_SHARE * len(own))) & (own > NARROWEST_MARGIN + 1)
        if side in (Side.LEFT, Side.RIGHT) and usual.any():  # a margin has one depth; word gaps vary
            rarity = np.where(usual, rarity, np.where(own > own[usual].min(), rarity - ODD_DEPTH, SHALLOW))
        odds[pieces, side] = np.where(own < NARROWEST_MARGIN, INKED_EDGE, rarity)
    return odds


def _blank_depth(band: np.ndarray, to_ink: np.ndarray, paper: float) -> int:
    """`paper` is the ink that noise alone gives."""
    least = to_ink[INKED] + 0.6 * paper
    ink = np.ascontiguousarray(band)
    far, near = (
        cv2.reduce(ink[:, :depth], 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F) for depth in (RULE, NARROWEST_MARGIN)
    )
    if np.minimum(far, near).max() > least or near.max() > least + NOISE_PEAK * paper:
        return 0
    ink = cv2.blur(ink, (3, STROKE))
    inked = (ink.max(0) > least) | (ink.min(0) > to_ink[TINTED] + paper)
    return int(inked.argmax()) if inked.any() else len(inked)


def row_profiles(greys: Sequence[np.ndarray]) -> np.ndarray:
    """See `PileScores.profiles`. A picture of an unusual height is cropped or padded at both ends."""
    height, width = np.median([grey.shape for grey in greys], axis=0).astype(int)
    bands = max(1, round(width / BAND))
    profiles = np.zeros((len(greys), bands, height), np.float16)
    for profile, grey in zip(profiles, greys, strict=True):
        ink = 255 - cv2.resize(grey.astype(np.float32), (bands, len(grey)), interpolation=cv2.INTER_AREA).T
        extra, rows = len(grey) - height, min(len(grey), height)
        profile[:, max(-extra, 0) // 2 :][:, :rows] = ink[:, max(extra, 0) // 2 :][:, :rows]
    return profiles
