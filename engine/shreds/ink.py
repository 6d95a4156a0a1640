"""What is on a shred's paper: how much ink, and the paper's own shade."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from engine.model import Fragment
from engine.shreds.norms import Norms

PAPER_QUANTILE = 0.7  # of a shred's tones: bare paper, unless the shred is mostly ink
DARKEST_SHADE = 0.85  # of the pile's paper; a darker shred shows a picture, not a shade
FRINGE, DARKEST_FRINGE = 3, 0.3  # pixels, and as a share of ink
STROKE, DARKEST_DIRT = 0.7, 0.4
SAMPLE = 150  # shreds
NEAR = 10  # pixels
PALEST_INK = 0.45  # as a share of the paper's tone: paler piles are not deepened further


def darkness(fragments: Sequence[Fragment], norms: Norms) -> list[np.ndarray]:
    """float32 pictures: 0 on bare paper, and about 1 in the middle of the pile's usual stroke."""
    greys = [fragment.grey for fragment in fragments]
    papers = np.array([np.quantile(g[f.mask], PAPER_QUANTILE) for g, f in zip(greys, fragments, strict=True)])
    lightest = norms.get("paper", lambda: max(np.quantile(papers, 0.8), 1.0))
    papers = np.where(papers > DARKEST_SHADE * lightest, papers, lightest).tolist()
    inks = [np.maximum(1 - grey / np.float32(paper), 0) for grey, paper in zip(greys, papers, strict=True)]
    level = float(norms.get("ink", lambda: _usual_stroke(inks)))
    return [ink / level for ink in inks]


def _usual_stroke(inks: Sequence[np.ndarray]) -> float:
    strokes = np.concatenate([ink[ink > 0.25][::7] for ink in inks])
    return max(float(np.quantile(strokes, 0.85)) if len(strokes) else 1, PALEST_INK)


def shade(fragment: Fragment, ink: np.ndarray) -> np.ndarray:
    """(3,): the bare paper's lightness, and its two differences of colour, in grey levels."""
    inner = cv2.erode((fragment.mask & (ink < 0.2)).view(np.uint8), np.ones((5, 5)), borderValue=0)
    red, green, blue = np.resize(
        cv2.mean(fragment.picture, inner)[: 3 if fragment.picture.ndim == 3 else 1], 3
    )
    return np.array([(red + green) / 2, red - green, (red + green) / 2 - blue]) * inner.any()


def fringe_of(windows: Sequence[np.ndarray]) -> np.ndarray:
    """(FRINGE,): the shadow that the scanner leaves on the last few pixels of every edge."""
    bare = np.quantile(np.concatenate([window[::5, : FRINGE + 1] for window in windows]), 0.4, axis=0)
    return np.clip(bare[:-1] - max(bare[-1], 0), 0, DARKEST_FRINGE)


def remove_fringe(windows: Sequence[np.ndarray], fringe: np.ndarray) -> None:
    for window in windows:
        window[:, :FRINGE] = np.maximum(window[:, :FRINGE] - fringe, 0) / (1 - fringe)


def nearness(window: np.ndarray) -> np.ndarray:
    """(samples,): 0 along blank paper, and 1 where ink comes near the edge."""
    return np.clip(5 * maximum_filter1d(window[:, 1:NEAR].max(1), NEAR) - 1, 0, 1)


def dirt_of(inks: Sequence[np.ndarray], masks: Sequence[np.ndarray]) -> np.float32:
    """The darkness that the rims have away from strokes, beyond that of each shred's own middle.

    So a picture is not dirt, whether it is on every shred or on a few.
    """
    rims, square = [np.zeros(1)], np.ones((7, 7))
    for ink, mask in list(zip(inks, masks, strict=True))[:: 1 + len(inks) // SAMPLE]:
        bare = mask & (cv2.dilate((ink > STROKE).view(np.uint8), square) == 0)
        middle = cv2.erode(mask.view(np.uint8), square, borderValue=0) > 0
        rims.append(ink[bare & ~middle] - np.quantile(np.append(ink[bare & middle], 0), 0.9))
    return np.float32(np.clip(np.quantile(np.concatenate(rims), 0.99), 0, DARKEST_DIRT))


def without_dirt(inks: Sequence[np.ndarray], dirt: np.ndarray) -> list[np.ndarray]:
    """Crushed edges are smudged and shadowed, and two smudges would match. Only darker marks are kept."""
    marks = (cv2.dilate(ink, np.ones((5, 5))) > 2 * dirt for ink in inks)
    return [np.maximum(ink - dirt, 0) / (1 - dirt) * marked for ink, marked in zip(inks, marks, strict=True)]
