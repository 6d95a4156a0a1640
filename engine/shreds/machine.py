"""What a pile shows of the machine that made it and of the paper that went in."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.model.tables import clusters_of
from engine.shreds import wiggles
from engine.shreds.edges import Edges, beside
from engine.shreds.outlook import FAINT, IN_A_PART, Outlook, outlook_for

ODD_SHARES = (0.01, 0.05, 0.15, 0.3, 0.6, 1.0)  # tried for the share of strips that keep to no peak
ODD_BLADES = 2  # and it is never taken to be fewer than so many
FLAT_TOP = 0.35  # of the highest peak: an offset that is this likely costs nothing
MIRRORED = 0.1  # many machines step back as far as they stepped on, so each peak suggests its opposite
CHOP_PLAYS = (2, 3, 4.5, 7, 12)  # pixels: the widths tried for the peaks of the staggers
DISTINCT_SLIDES = 6  # pixels between placements that score independently
FEWEST_SEAMS = 8  # to measure a spread by


class Seams(NamedTuple):
    """Pairs of facing edges."""

    e: np.ndarray
    f: np.ndarray
    slide: np.ndarray

    def where(self, chosen: np.ndarray | slice) -> "Seams":
        return Seams(*(column[chosen] for column in self))


@dataclass(frozen=True, eq=False)
class Machine:
    """Arrays that start with an axis of 2 are for sides and for ends."""

    gap: np.ndarray
    """(2,): pixels of paper lost in a cut."""
    staggers: np.ndarray
    """For each offset of the chops of two neighbouring strips: its log chance, against the likeliest's."""
    unturned: np.ndarray
    """The log odds that two neighbours were scanned the same way up."""
    density: np.ndarray
    """(2, OCTAVES): independent samples per pixel, in each octave of the wiggles."""
    shares: np.ndarray
    """(2, OCTAVES, CORRELATIONS): how alike the wiggles of true seams are."""
    line_play: np.ndarray
    """(2,): pixels by which ruled lines miss each other across a true seam."""
    likeness: np.ndarray
    """(2, 2, traits): the usual difference of each trait across true seams, and between strangers."""
    covered: np.ndarray
    """The share of the inked sides that a first assembly found neighbours for."""
    faint: np.ndarray
    """Whether trusting loops found many more."""
    easy: np.ndarray
    """Whether the network alone joined most of the pile, so that few repairs will do."""
    part: np.ndarray
    """Whether the pile is only a part of its batch."""

    @classmethod
    def unknown(cls, edges: Edges, gap: float) -> "Machine":
        density = np.tile(1 / wiggles.WAVELENGTHS[:-1], (2, 1))
        shares = np.array([wiggles.FIRST_GUESS] * 2)
        staggers = np.zeros(max(round(edges.size[1] + gap), 1), np.float32)
        play = np.array([1.5, 3.0])
        return cls(
            np.full(2, gap),
            staggers,
            np.array(0.0),
            density,
            shares,
            play,
            np.ones((2, 2, 4)),
            covered=np.array(1.0),
            faint=np.array(False),
            easy=np.array(False),
            part=np.array(False),
        )

    @property
    def freedom(self) -> float:
        """The log of the number of offsets at which two sides can meet. Two ends meet at one."""
        return float(np.log(max(np.exp(self.staggers).sum() / DISTINCT_SLIDES, 1)))

    @property
    def outlook(self) -> Outlook:
        outlook = IN_A_PART if self.part else FAINT if self.faint else outlook_for(float(self.covered))
        if self.density[0].any():
            return outlook
        # Between clean cuts, nothing speaks against blank strangers, so loops must not speak for them.
        return outlook._replace(merge=outlook.merge + outlook.loop, loop=0.0)

    def prior(self, edges: Edges) -> float:
        return self.outlook.merge - self.placements(edges)

    def placements(self, edges: Edges) -> float:
        """The log of the number of placements that the machine and the ruling allow against an edge."""
        slides = np.exp(self.freedom)
        if edges.pitch:
            slides *= min(3 * self.line_play[0] / edges.pitch, 1)
        ways_up = 1 + np.mean(np.exp(-np.abs(edges.as_fed) - abs(self.unturned)))
        return float(np.log(len(edges.as_fed) * ways_up * max(slides, 1)))

    def with_habits(self, edges: Edges, seams: Seams, rng: np.random.Generator) -> "Machine":
        """With the staggers, the way of scanning and the likeness of traits that these true seams show."""
        e, f, slide = seams
        length, whole = len(self.staggers), ~stubs(edges, e) & ~stubs(edges, f) & (e % 2 == 0)
        offsets = np.rint(slide - edges.anchors(e, length) - edges.anchors(f, length)).astype(int) % length
        same = np.count_nonzero((e - f) % 4 == 2)
        likeness = self.likeness.copy()
        for end in (0, 1):
            if np.count_nonzero(chosen := e % 2 == end) >= FEWEST_SEAMS:
                strangers = rng.integers(len(edges), size=(2, 1000))
                for index, (one, other) in enumerate([np.array([e, f])[:, chosen], strangers]):
                    differences = np.abs(edges.traits[one] - edges.traits[other])
                    likeness[end, index] = np.quantile(differences, 0.65, axis=0) + 0.2
        likeness[:, 0] = likeness.min(1)
        unturned = np.log((same + 2) / (len(e) - same + 2))
        staggers = _staggers(offsets[whole], _blades(edges, seams)[e[whole]], length)
        return replace(self, staggers=staggers, unturned=unturned, likeness=likeness)


def stubs(edges: Edges, sides: np.ndarray) -> np.ndarray:
    """Whether each side is too short or long to lie between two chops, with no flat end to explain it."""
    odd = np.abs((edges.last[sides] - edges.first[sides]) / edges.size[1] - 1) > 0.08
    return odd & ~edges.flat[sides ^ 1] & ~edges.flat[sides ^ 3]


def _blades(edges: Edges, seams: Seams) -> np.ndarray:
    """(edges,): a label that the sides along one long cut share, as far as these seams show."""
    sides, (e, f, _) = seams.where(seams.e % 2 == 0), seams.where(seams.e % 2 == 1)
    return clusters_of(
        len(edges), np.r_[sides.e, beside(e, 1), beside(e, -1)], np.r_[sides.f, beside(f, -1), beside(f, 1)]
    )


def _staggers(offsets: np.ndarray, blades: np.ndarray, length: int) -> np.ndarray:
    """Peaks round the circle, over a floor. Their width and its height best predict each blade's offsets
    from those of the other blades, since the seams along one blade all show the same.
    """
    _, blades, sizes = np.unique(blades, return_inverse=True, return_counts=True)
    if len(sizes) <= ODD_BLADES:
        return np.zeros(length, np.float32)
    weights = sizes[blades] ** -0.5
    counts = np.zeros((len(sizes), length))
    np.add.at(counts, (blades, offsets), weights)
    apart = (np.arange(length)[:, None] - np.arange(length) + length // 2) % length - length // 2
    kernels = [np.exp(-0.5 * (apart / play) ** 2) for play in CHOP_PLAYS]
    peaks = [counts @ kernel / kernel[0].sum() for kernel in kernels]

    def fit(each: np.ndarray, odd: float) -> float:
        others = (each.sum(0)[offsets] - each[blades, offsets]) / (weights.sum() - counts.sum(1)[blades])
        return weights @ np.log((1 - odd) * others + odd / length)

    each, odd = max(product(peaks, ODD_SHARES), key=lambda choice: fit(*choice))
    odd = max(odd, ODD_BLADES / len(sizes))
    chances = (1 - odd) * each.sum(0) / weights.sum() + odd / length
    chances = np.maximum(chances, MIRRORED * np.roll(chances[::-1], 1))
    return np.log(np.minimum(chances / (FLAT_TOP * chances.max()), 1)).astype(np.float32)
