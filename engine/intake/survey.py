"""A first look at a scan or photograph, on a small copy: which colour is the backdrop, and how it is lit.

A few common colours are each tried as the backdrop. Each implies where the paper is, and a fitted score
chooses among them, mainly by agreement with the finder network. The network alone is too coarse to trace an
edge; colour alone cannot say whether yellow strips lie on green card or green strips on yellow.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engine.intake.finder import SIDE, smooth_field

SAME_COLOUR = 28  # levels in each channel: the card's grain and the lamp's unevenness
COLOURED = 36  # levels between a colour's strongest and weakest channel
VIVID = 0.7  # the saturation of card that is made for the purpose; cork, denim and leather have less
SAME_HUE = 0.22  # between two colours' log ratios of channels, however they are lit
DARKEST_SHADOW = 0.35  # of the light round it
CANDIDATES = 3  # colours tried
LEAST_SHARE = 0.03  # of the picture, for a colour to be tried
SUREST = 3  # log odds at which the network's opinion is capped
BROAD = np.ones((9, 9), np.uint8)  # pixels of the small copy, about 9 mm of A4: few shreds hold such a square
FEW_MARKS = 100  # pixels of ink, which dust may make up
SURE = 1.5  # log odds from which the network disputes what colour says of a pixel
DISPUTED = 0.001  # of the paper: so much dispute is no reason to look closer
UNEVEN = 0.16  # in log units, from dim to bright; a scanner's lamp varies by less
BARE_SHARE = 0.5  # of the paper is of one hue and nearly one tone, unless it is a picture
GRAIN = 16  # levels by which plain card seldom strays from the mean round it
COLOUR_PRINT = 0.05  # of the paper
LIT = 45  # levels: a darker backdrop says nothing of the light


@dataclass(frozen=True, eq=False)
class Survey:
    """The arrays are of the small copy's size."""

    colour: np.ndarray
    """(3,): the backdrop's usual RGB."""
    paper: np.ndarray
    """(3,): that of the paper where it is bare."""
    local: np.ndarray
    """float32, (h, w, 3): the backdrop's colour at each place."""
    odds: np.ndarray
    """float32, (h, w): the network's log odds of paper."""
    gain: np.ndarray | None
    """float32, (h, w): what would even out the light. None if it is even."""
    grained: bool
    """Whether the backdrop has a pattern of its own, as wood has."""
    agreed: bool
    """Whether the network bears out what colour says."""
    in_colour: bool
    """Whether the pieces are printed in colours, among which the backdrop's may be."""
    narrow: bool
    """Whether they are strips or shreds."""

    @property
    def on_card(self) -> bool:
        """Whether the backdrop is plain and coloured."""
        return not self.grained and np.ptp(self.colour) >= COLOURED

    @property
    def is_plain(self) -> bool:
        """Whether colour alone can trace the pieces. Even light, as a scanner's is, has no glare."""
        if self.in_colour:
            return False
        if np.ptp(self.colour) < COLOURED:  # on black, closing wins back all the ink that a shred can hold
            return self.narrow and self.agreed and self.gain is None and self.colour.mean() < LIT
        if self.gain is None:
            return self.agreed or not self.grained
        return self.agreed and not self.grained and np.ptp(self.colour) > VIVID * self.colour.max()


class Clues(NamedTuple):
    """What speaks for or against a colour's being the backdrop."""

    paper_odds: float
    """The network's log odds, summed over what would be paper, for each pixel of the picture."""
    mean_paper_odds: float
    mean_backdrop_odds: float
    usual_layout: float
    """1 if the paper would be light and the card coloured, as the manual advises."""
    ink_on_backdrop: float
    """The share of thin dark marks that would be written on the backdrop."""
    largest_piece: float
    """Its share of the picture: a card on a table would be one huge piece."""
    pieces: float
    """The logarithm of their number."""
    extent: float
    """The logarithm of the share of the picture that the backdrop spans."""


# From `python -m training.finder.clues`.
CLUE_WEIGHTS = Clues(2.47, 1.25, -0.47, 0.68, -0.19, -1.48, 0.29, 1.46)


class _Inked(NamedTuple):
    places: tuple[np.ndarray, ...]
    """The rows and columns of thin dark marks."""
    colours: np.ndarray
    """(n, 3): what each is written on."""


class Trial(NamedTuple):
    """One colour, tried as the backdrop."""

    clues: Clues
    colour: np.ndarray
    local: np.ndarray
    bare: np.ndarray
    paper: np.ndarray


def survey(pixels: np.ndarray, odds: np.ndarray) -> Survey | None:
    """Of an RGB picture, given the finder's odds. None if no colour makes a backdrop with anything on it."""
    odds, sample, trials = backdrops_tried(pixels, odds)
    if not trials:
        return None
    _, colour, local, bare, paper = max(trials, key=lambda trial: np.dot(trial.clues, CLUE_WEIGHTS))
    grained = np.quantile(np.append(_distance(sample, local)[_core(bare)][::5], 0), 0.9) > GRAIN
    disputed = _core((paper & (odds < -SURE)) | (bare & (odds > SURE)))
    agreed = np.count_nonzero(disputed) <= DISPUTED * np.count_nonzero(paper)
    if not agreed and (paper & (odds > 0)).any():
        paper = paper & (odds > 0)
    tone, printed = _bare_paper(sample[paper]), sample[_core(paper)][::3]
    colourful = (_hue_gap(printed, tone) > 1.5 * SAME_HUE) & (np.ptp(printed, axis=1) > COLOURED)
    in_colour = np.count_nonzero(colourful) > COLOUR_PRINT * len(printed)
    narrow = cv2.countNonZero(cv2.erode(paper.view(np.uint8), BROAD)) < 0.15 * np.count_nonzero(paper)
    gain = _gain(sample, paper, local, bare)
    return Survey(colour, tone, local, odds, gain, bool(grained), bool(agreed), bool(in_colour), bool(narrow))


def backdrops_tried(pixels: np.ndarray, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[Trial]]:
    """The odds and the picture, both small, and what follows from taking each common colour as backdrop."""
    if (shrink := round(np.sqrt(odds.size) / SIDE)) > 1:
        odds = odds[shrink // 2 :: shrink, shrink // 2 :: shrink]
    sample = cv2.resize(pixels, odds.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
    capped, inked = np.clip(odds, -SUREST, SUREST), _behind_ink(pixels, odds.shape)
    trials = (_tried(sample, capped, inked, colour) for colour in _candidates(sample, capped))
    return odds, sample, [trial for trial in trials if trial]


def _core(mask: np.ndarray) -> np.ndarray:
    return cv2.erode(mask.view(np.uint8), np.ones((3, 3))) > 0


def lightness(colours: np.ndarray) -> np.ndarray:
    return colours @ np.full(3, 1 / 3, np.float32)


def _hue_gap(sample: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How far two colours differ in all but lightness."""
    red, green, blue = np.moveaxis(np.log((sample + 25) / (other + 25)), -1, 0)
    return np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)


def _distance(sample: np.ndarray, other: np.ndarray) -> np.ndarray:
    red, green, blue = np.moveaxis(np.abs(sample - other), -1, 0)
    return np.maximum(np.maximum(red, green), blue)


def _behind_ink(pixels: np.ndarray, shape: tuple[int, ...]) -> _Inked:
    fine = cv2.resize(pixels, (2 * shape[1], 2 * shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)
    behind = cv2.morphologyEx(fine, cv2.MORPH_CLOSE, np.ones((3, 3)))[::2, ::2].astype(np.float32)
    places = np.nonzero(lightness(fine[::2, ::2].astype(np.float32)) < 0.6 * lightness(behind) - 10)
    return _Inked(places, behind[places])


def _candidates(sample: np.ndarray, odds: np.ndarray) -> list[np.ndarray]:
    """The commonest colours, counting least where the network sees paper."""
    colours, weights = sample[::3, ::3].reshape(-1, 3), 0.1 + 1 / (1 + np.exp(odds[::3, ::3].ravel()))
    bins = (colours // 32).astype(int) @ [64, 8, 1]
    found: list[np.ndarray] = []
    while len(found) < CANDIDATES and np.mean(weights > 0) >= LEAST_SHARE:
        colour = colours[bins == np.bincount(bins, weights).argmax()].mean(0)
        colour = np.median(colours[_distance(colours, colour) <= SAME_COLOUR], axis=0)
        near = _distance(colours, colour) <= SAME_COLOUR
        if np.ptp(colour) >= COLOURED:
            near |= (_hue_gap(colours, colour) < SAME_HUE / 2) & (
                _distance(colours, colour) < 2 * SAME_COLOUR
            )
        if np.mean(near & (weights > 0)) < LEAST_SHARE / 2:
            break
        weights[near] = 0
        found.append(colour)
    return found


def _tried(sample: np.ndarray, odds: np.ndarray, inked: _Inked, colour: np.ndarray) -> Trial | None:
    coloured = np.ptp(colour) >= COLOURED
    bare = _distance(sample, colour) <= SAME_COLOUR
    # Where the network sees no paper, the same hue in other light is backdrop too.
    relit = (_hue_gap(sample, colour) < SAME_HUE) & (odds < -1)
    relit &= np.abs(np.log((lightness(sample) + 25) / (colour.mean() + 25))) < 0.55
    if not coloured:  # grey says little, so it must also join the backdrop without an edge between
        relit = _joined(relit, bare & (odds < -1), lightness(sample))
    seen = relit if relit.sum() > bare.sum() / 4 else bare
    local = smooth_field(sample, seen, 2)
    bare = _distance(sample, local) <= SAME_COLOUR
    if coloured:
        shade = lightness(sample) / (lightness(local) + 1)
        bare |= (
            (_hue_gap(sample, local) < min(SAME_HUE, _hue_gap(colour, np.ones(3)) / 2))
            & (shade > DARKEST_SHADOW)
            & (shade < 1.4)
        )
    patches = cv2.morphologyEx(bare.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))
    if not patches.any():
        return None
    contours, _ = cv2.findContours(patches, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    broad = [contour for contour in contours if cv2.contourArea(contour) > 0.001 * bare.size] or contours
    within = cv2.fillConvexPoly(np.zeros_like(patches), cv2.convexHull(np.concatenate(broad)), 1) > 0
    paper = within & ~bare
    if paper.mean() < 0.001:
        return None
    tone = _bare_paper(sample[paper])
    usual = coloured and np.ptp(tone) < np.ptp(colour) / 2 and tone.mean() > colour.mean()
    printed = np.count_nonzero(_distance(inked.colours, local[inked.places]) <= SAME_COLOUR)
    blobs = cv2.morphologyEx(paper.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    areas = np.array(
        [0, *map(cv2.contourArea, cv2.findContours(blobs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])]
    )
    clues = Clues(
        paper_odds=odds[paper].sum() / odds.size,
        mean_paper_odds=odds[paper].mean(),
        mean_backdrop_odds=odds[bare].mean(),
        usual_layout=usual,
        ink_on_backdrop=printed / (len(inked.colours) + FEW_MARKS),
        largest_piece=areas.max() / odds.size,
        pieces=np.log1p(np.count_nonzero(areas > 0.1 * areas.max())),
        extent=np.log(within.mean()),
    )
    return Trial(clues, colour, smooth_field(sample, bare, 2), bare, paper)


def _joined(region: np.ndarray, seeds: np.ndarray, tones: np.ndarray) -> np.ndarray:
    """The parts of a region that are reached from the seeds by way of gentle slopes, or are seeds."""
    gentle = region & (cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones((3, 3))) < SAME_COLOUR)
    count, labels = cv2.connectedComponents(gentle.view(np.uint8), connectivity=4)
    reached = np.bincount(labels[seeds], minlength=count) > np.bincount(labels.ravel()) / 10
    return seeds | (gentle & reached[labels])


def _bare_paper(colours: np.ndarray) -> np.ndarray:
    colours = colours[:: 1 + len(colours) // 3000]
    light = lightness(colours)
    return np.median(colours[light >= np.median(light)], axis=0)


def _gain(sample: np.ndarray, paper: np.ndarray, local: np.ndarray, bare: np.ndarray) -> np.ndarray | None:
    """From bare paper if there is enough, since wood has shades of its own; else from the backdrop."""
    tones, field = lightness(sample), lightness(local)
    lit = np.median(field[bare]) >= LIT
    if lit and _spread(field[bare | paper]) < UNEVEN:
        return None
    plain = paper & (_hue_gap(sample, _bare_paper(sample[paper])) < SAME_HUE)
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
