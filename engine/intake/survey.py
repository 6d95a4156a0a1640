"""A first look at a scan or photograph, on a small copy: the colours of backdrop and paper, and the light.

The finder network says where the pieces are, and the backdrop is the commonest colour round them.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.intake.backdrop import (
    COLOURED,
    SAME_COLOUR,
    SAME_HUE,
    WHITE_FROM,
    Backdrop,
    bare_paper,
    commonest,
    distance,
    lightness,
)
from engine.intake.finder import smooth_field

BESIDE = np.ones((13, 13), np.uint8)  # pixels of the small copy: the backdrop is what lies so near to paper
FAR_OFF = 0.05  # the weight of what lies further off, which may be the table round the card
VIVID = 0.7  # the saturation of card that is made for the purpose; cork, denim and leather have less
RELIT = 0.55  # in log units: the backdrop is nowhere much lighter or darker than this
GRAIN = 16  # levels by which plain card seldom strays from the mean round it
RINGING = 0.12  # of its chroma: JPEG makes strongly coloured card stray by so much
COLOUR_PRINT = 0.05  # of the paper
LEAST_CARD, FEW_MARKS = 0.15, 400  # of the picture; and pixels of ink, which dust may make up
UNEVEN = 0.16  # in log units, from dim to bright; a scanner's lamp varies by less
BARE_SHARE = 0.5  # of the paper is of one hue and nearly one tone, unless it is a picture
LIT = 45  # levels: a darker backdrop is black, and says nothing of the light


@dataclass(frozen=True, eq=False)
class Survey:
    backdrop: Backdrop
    gain: np.ndarray | None
    """float32, (h, w) on the small copy: what would even out the light. None if it is even."""
    plain: bool
    """Whether the backdrop is card without a grain: vivid, or else evenly lit and coloured or black."""
    in_colour: bool
    """Whether the pieces are printed in colours, among which the backdrop's may be."""


def survey(pixels: np.ndarray, odds: np.ndarray) -> Survey | None:
    """Of an RGB picture, given the finder's odds. None unless it shows both paper and backdrop."""
    paper = odds > 0
    if paper.all() or not paper.any():
        return None
    sample = cv2.resize(pixels, odds.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
    beside = cv2.dilate(paper.view(np.uint8), BESIDE)
    colour = commonest(sample[~paper], beside[~paper] + FAR_OFF)
    if colour.min() >= WHITE_FROM and (pale := _card_on_lid(pixels, sample, colour)) is not None:
        colour, paper = pale, distance(sample, pale) > SAME_COLOUR
    coloured = np.ptp(colour) >= COLOURED
    bare = distance(sample, colour) <= SAME_COLOUR
    relit = np.abs(np.log((lightness(sample) + 25) / (colour.mean() + 25))) < RELIT
    local = smooth_field(sample, (bare | (relit & (_hue_gap(sample, colour) < SAME_HUE))) & ~paper, 2)
    # Gaps that are too narrow for the network still show the colour.
    bare = (distance(sample, local) <= SAME_COLOUR) & (~paper | coloured)
    local = smooth_field(sample, bare, 2)
    grain = np.quantile(np.append(distance(sample, local)[_core(bare)][::5], 0), 0.9)
    tone = bare_paper(sample[paper])
    gain = _gain(sample, paper & ~bare, tone, local, bare) if bare.any() and (paper & ~bare).any() else None
    vivid = coloured and np.ptp(colour) > VIVID * colour.max()
    card = vivid if gain is not None else coloured or colour.mean() < LIT
    smooth = grain <= max(GRAIN, RINGING * np.ptp(colour))
    printed = sample[_core(paper & ~bare)][::3]
    colourful = (_hue_gap(printed, tone) > 1.5 * SAME_HUE) & (np.ptp(printed, axis=1) > COLOURED)
    in_colour = np.count_nonzero(colourful) > COLOUR_PRINT * len(printed)
    return Survey(Backdrop(colour, tone, local), gain, bool(card and smooth), bool(in_colour))


def _card_on_lid(pixels: np.ndarray, sample: np.ndarray, white: np.ndarray) -> np.ndarray | None:
    """The colour of a pale card that the network took for paper. It is the white that is written on."""
    others = sample[distance(sample, white) > SAME_COLOUR]
    colour = commonest(others, np.ones(len(others))) if len(others) else white
    if np.ptp(colour) < COLOURED or np.mean(distance(sample, colour) <= SAME_COLOUR) < LEAST_CARD:
        return None
    fine = cv2.resize(pixels, (2 * sample.shape[1], 2 * len(sample)), interpolation=cv2.INTER_NEAREST_EXACT)
    behind = cv2.morphologyEx(fine, cv2.MORPH_CLOSE, np.ones((3, 3)))
    inked = behind[lightness(fine) < lightness(behind) / 2]
    on_white = np.count_nonzero(distance(inked, white) <= SAME_COLOUR)
    return colour if on_white > (len(inked) + FEW_MARKS) / 2 else None


def _core(mask: np.ndarray) -> np.ndarray:
    return cv2.erode(mask.view(np.uint8), np.ones((3, 3))) > 0


def _hue_gap(sample: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How far two colours differ in all but lightness."""
    red, green, blue = np.moveaxis(np.log((sample + 25) / (other + 25)), -1, 0)
    return np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)


def _gain(
    sample: np.ndarray, paper: np.ndarray, tone: np.ndarray, local: np.ndarray, bare: np.ndarray
) -> np.ndarray | None:
    """From bare paper if there is enough, since wood has shades of its own; else from the backdrop."""
    tones, field = lightness(sample), lightness(local)
    lit = np.median(field[bare]) >= LIT
    if lit and _spread(field[bare | paper]) < UNEVEN:
        return None
    plain = paper & (_hue_gap(sample, tone) < SAME_HUE)
    for _ in range(3):  # ink and shadows fall below each estimate, and so drop out of the next
        own = smooth_field(tones, plain, 1.5)
        plain &= tones > 0.93 * own
    even = np.count_nonzero(paper & (np.abs(tones - own) < 0.08 * own)) >= BARE_SHARE * paper.sum()
    if even and np.median(own[paper]) > np.median(field[bare]):
        field = own
    elif not lit:
        return None
    field = np.maximum(field, LIT / 2)
    return np.median(field[paper]) / field if _spread(field[paper]) >= UNEVEN / 2 else None


def _spread(light: np.ndarray) -> float:
    dim, bright = np.quantile(light[::7], [0.03, 0.97])
    return float(np.log((bright + 1) / (dim + 1)))
