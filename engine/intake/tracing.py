"""Tracing paper by the finder network, where colour alone cannot: on wood, on white, under glare.

Each closer look is given the last one's log odds, plus those of each pixel's colour. So what the network
found in one part of the picture helps it in another, as in the bare middle of a large piece.
"""

import cv2
import numpy as np

from engine.intake.backdrop import CROSS, DARKEST_SHADOW, Backdrop, distance, lightness
from engine.intake.bites import bites_of
from engine.intake.finder import SUREST, closer_look, resized
from engine.intake.survey import LIT

# For each closer look: how many ways round it is taken, and the share of the last look's odds that is kept.
LOOKS = (2, 0.2), (1, 0.3)
BINS, RARE = 32, 3  # colours are counted in so many bins a channel, and each count starts from so many
BY_COUNTS = -2, 4  # the least and the most log odds that the counts of its colour give a pixel
OTHER_TINT, BY_OTHER_TINT = 40, 3  # levels of tint that no shadow or glare explains, and their log odds
SAME_TONE, BY_SAME_TONE = 12, -2  # levels within which a pixel has the backdrop's colour, and its log odds
RULE = np.ones((9, 9), np.uint8)  # pixels of the last look: a bold rule is thinner
WINDOW = 5, 5  # pixels of the smaller copy over which `sharpened` fits a line
NOISE = 6  # levels: a smaller step in tone says little of where the edge is


def traced(pixels: np.ndarray, odds: np.ndarray, backdrop: Backdrop) -> tuple[np.ndarray, np.ndarray]:
    """uint8: 255 on the paper of an RGB picture; and the last look's log odds, on a smaller copy."""
    at_first = 1 / (1 + np.exp(-odds))
    for ways, kept in LOOKS:
        small = resized(pixels, *odds.shape[::-1])
        odds = odds + _by_colour(small, odds, backdrop)
        closer = closer_look(pixels, odds, ways)
        odds = closer + kept * (cv2.resize(odds, closer.shape[::-1]) - closer)
    size, on_black = odds.shape[::-1], backdrop.colour.mean() < LIT
    # No shadow is so dark as ink, so a rule across a piece is no gap.
    shadow = cv2.resize(DARKEST_SHADOW * lightness(backdrop.local), size)
    within = cv2.morphologyEx(odds, cv2.MORPH_CLOSE, RULE) > 0
    odds[within & (lightness(resized(pixels, *size)) < shadow) & (np.abs(odds) < SUREST / 2)] = SUREST / 2
    odds[bites_of(odds > 0, cv2.resize(at_first, size), on_black=on_black)] = SUREST
    channel = int(np.abs(backdrop.paper - backdrop.colour).argmax())
    return sharpened(cv2.extractChannel(pixels, channel), odds), odds


def sharpened(tones: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """uint8: 255 on the paper of a grey picture, given the log odds on a smaller copy.

    Round each place, the chance of paper is fitted by a straight line in the copy's tone, as in a guided
    filter. That line then says what the picture's finer detail means.
    """
    size, small, chance = tones.shape[::-1], resized(tones, *odds.shape[::-1]), 255 / (1 + np.exp(-odds))
    guide = small.astype(np.float32)
    mean = cv2.blur(guide, WINDOW)
    variance = cv2.blur(guide * guide, WINDOW) - mean * mean
    slope = (cv2.blur(guide * chance, WINDOW) - mean * cv2.blur(chance, WINDOW)) / (variance + NOISE**2)
    detail = cv2.subtract(tones, cv2.resize(small, size), dtype=cv2.CV_16S)
    change = cv2.multiply(detail, cv2.resize(slope, size), dtype=cv2.CV_16S)
    finer = cv2.add(change, cv2.resize(chance.astype(np.uint8), size), dtype=cv2.CV_8U)
    paper = cv2.medianBlur(cv2.threshold(finer, 127, 255, cv2.THRESH_BINARY)[1], 3)
    return cv2.erode(paper, CROSS)  # the outermost pixel is part backdrop, and would pass for ink


def by_counts(pixels: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The log ratio of how often each pixel's colour is paper in this picture, and how often backdrop."""
    bins = (pixels // (256 // BINS)).astype(np.int32) @ np.array([BINS**2, BINS, 1], np.int32)
    sample, chance = bins[::2, ::2].ravel(), 1 / (1 + np.exp(-odds[::2, ::2].ravel()))
    paper, bare = (np.bincount(sample, share, BINS**3) + RARE for share in (chance, 1 - chance))
    return np.log(paper / bare).clip(*BY_COUNTS).astype(np.float32)[bins]


def _by_colour(pixels: np.ndarray, odds: np.ndarray, backdrop: Backdrop) -> np.ndarray:
    local = cv2.resize(backdrop.local, pixels.shape[1::-1])
    own, ground = _tint(pixels.astype(np.float32)), _tint(local)
    # Shadow and glare weaken the backdrop's tint, and stronger light adds a little, but neither turns it.
    relit = ground * ((own * ground.conj()).real / (np.abs(ground) ** 2 + 1)).clip(0, 1.5)
    other, same = np.abs(own - relit) > OTHER_TINT, distance(pixels, local) < SAME_TONE
    return (by_counts(pixels, odds) + BY_OTHER_TINT * other + BY_SAME_TONE * same).astype(np.float32)


def _tint(colours: np.ndarray) -> np.ndarray:
    """Complex: red against green, and yellow against blue."""
    red, green, blue = np.moveaxis(colours, -1, 0)
    return red - green + 1j * ((red + green) / 2 - blue)
