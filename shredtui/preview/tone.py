"""Stretch a view's tones, so that small letters stand out from their paper."""

import cv2
import numpy as np

CONTRASTS = {"normal": 0.4, "strong": 0.1, "off": 1.0}
"""The faintest ink that each setting will stretch to black."""
DARKEST_PAPER = 0.3  # a view that is darker throughout is of a picture, and keeps its tones
PAPER_GRAIN = 0.1  # of the faintest ink; dropping it also makes long runs, which are cheap to send
NOISE_SPREADS = 3.5  # of the paper's own noise, dropped likewise
NOISIEST = 0.6  # in one pixel; a dot averages it down, so any more variation than that is small print
BLACK_PERCENTILE = 98  # strokes thinner than a dot never reach their full darkness
QUIET = 0.03  # noise below which sharpening brings out letters and not specks
SHARPENING = 0.5  # reopens the loops of a and e, which shrinking fills in
LEVELS_SAMPLED = 20_000  # dots; true pixels have far more than percentiles need


def grey_of(colours: np.ndarray) -> np.ndarray:
    """The mean of (..., 3), many times faster than NumPy's `mean` along so short an axis."""
    return (colours[..., 0] + colours[..., 1] + colours[..., 2]) / 3


def stretch(dots: np.ndarray, contrast: str, scale: float) -> np.ndarray:
    """(h, w, 3) ink from 0 to 1, from the (h, w, 4) dots of `compose` at `scale` pixels to a cell."""
    ink, paper, faintest = dots[..., :3], dots[..., 3] > 0.75, CONTRASTS[contrast]
    if contrast == "off" or not paper.any():
        return ink
    # Evening yellow paper to white magnifies the noise in its blue channel, which would show as yellow.
    ink = ink.copy()
    ink[..., 2] = np.minimum(ink[..., 2], np.maximum(ink[..., 0], ink[..., 1]))
    grey = grey_of(ink)
    tint = ink - grey[..., None]  # kept as it is: stretched, a scanner's fringes would look like coloured ink
    levels = grey[paper]
    levels = np.sort(levels[:: len(levels) // LEVELS_SAMPLED + 1])
    pale, blank, black = (float(levels[len(levels) * part // 100]) for part in (10, 40, BLACK_PERCENTILE))
    # On noisy paper, one standard deviation lies between the first two percentiles.
    white = blank + max(NOISE_SPREADS * (blank - pale), PAPER_GRAIN * faintest)
    white = min(white, pale + NOISIEST / scale, DARKEST_PAPER)
    if blank - pale < QUIET:
        grey = grey + SHARPENING * (grey - cv2.blur(grey, (3, 3)))
    grey = np.clip((grey - white) / max(black - white, faintest), 0, 1)[..., None]
    return np.clip(grey + tint * (grey > 0), 0, 1)
