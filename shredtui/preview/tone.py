"""Stretch a view's tones, so that small letters stand out from their paper."""

import numpy as np

CONTRASTS = {"normal": 0.4, "strong": 0.1, "off": None}
"""The faintest ink that each setting will stretch to black."""
DARKEST_PAPER = 0.3  # a view that is darker throughout is of a picture, and keeps its tones
PAPER_GRAIN = 0.04  # ink below this is dropped, which also makes long runs that are cheap to send
NOISE_SPREADS = 2.5  # of the paper's own noise, dropped likewise
BLACK_PERCENTILE = 98  # strokes thinner than a dot never reach their full darkness


def stretch(dots: np.ndarray, contrast: str) -> np.ndarray:
    """(h, w, 3) ink from 0 to 1, from the (h, w, 4) dots of `compose`."""
    ink, paper = dots[..., :3], dots[..., 3] > 0.75
    faintest = CONTRASTS[contrast]
    if faintest is None or not paper.any():
        return ink
    pale, blank, black = np.percentile(ink[paper].mean(1), (10, 40, BLACK_PERCENTILE))
    # Between these two percentiles lies one standard deviation of noise, and no writing.
    grain = max(NOISE_SPREADS * (blank - pale), PAPER_GRAIN * faintest / 0.4)
    white = min(blank + grain, DARKEST_PAPER)
    return np.clip((ink - white) / max(black - white, faintest), 0, 1)
