"""Which way up a picture of text is."""

import cv2
import numpy as np

INK_BELOW = 150  # grey level; paper has been evened to white
BAND = 48  # pixels at 150 dpi: a few letters, over which even a skewed line of text is level
LETTER_HEIGHTS = 6, 60  # pixels; lower marks are dust or rules, and taller ones are pictures
LEVEL = 1  # pixels within which two letters start or end together
RISE = 0.2, 0.5  # of a letter's height: how far an ascender or a descender stands out


def upright_evidence(grey: np.ndarray) -> float:
    """Positive if horizontal text on white paper is upright, negative if it is upside down.

    More letters rise above their line than hang below it. The result is a count of votes, so it
    adds up over fragments, narrow strips included, and about ten is a clear answer.
    """
    bands = np.array_split(grey < INK_BELOW, max(1, round(grey.shape[1] / BAND)), axis=1)
    return float(sum(_line_votes(band) + _letter_votes(band) for band in bands))


def _line_votes(ink: np.ndarray) -> int:
    """Lines with more headroom over their dense core than legroom under it, less the opposite."""
    profile = ink.sum(1)
    votes = 0
    for top, bottom in np.flatnonzero(np.diff(profile > 0, prepend=False, append=False)).reshape(-1, 2):
        if LETTER_HEIGHTS[0] < bottom - top <= LETTER_HEIGHTS[1]:
            line = profile[top:bottom]
            core = np.flatnonzero(2 * line >= line.max())
            excess = core[0] - (len(line) - 1 - core[-1])
            votes += int(excess > LEVEL) - int(excess < -LEVEL)
    return votes


def _letter_votes(ink: np.ndarray) -> int:
    """Pairs of letters that end level and start unevenly, less the opposite."""
    marks = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:]
    heights = marks[:, cv2.CC_STAT_HEIGHT]
    letters = marks[(heights >= LETTER_HEIGHTS[0]) & (heights <= LETTER_HEIGHTS[1])]
    top, height = letters[:, cv2.CC_STAT_TOP], letters[:, cv2.CC_STAT_HEIGHT]
    rise = height[:, None] - height
    taller = (rise > 2 * LEVEL) & (rise >= RISE[0] * height[:, None]) & (rise < RISE[1] * height[:, None])
    ending, starting = (int((taller & (np.abs(y[:, None] - y) <= LEVEL)).sum()) for y in (top + height, top))
    return ending - starting
