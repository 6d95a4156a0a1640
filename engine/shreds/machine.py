"""What a pile shows of the machine that made it and of the paper that went in."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from engine.shreds import wiggles
from engine.shreds.edges import Edges

ODD_STAGGERS = 1.0  # seams' worth of belief that any stagger can occur
CHOP_PLAYS = (1.5, 2.5, 4, 6, 10, 20, 80)  # pixels: the widths tried for the peaks of the staggers
DISTINCT_SLIDES = 3  # pixels between placements that score independently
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
    """Pixels of paper lost in a cut."""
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

    @classmethod
    def unknown(cls, edges: Edges, gap: float) -> "Machine":
        density = np.tile(1 / wiggles.WAVELENGTHS[:-1], (2, 1))
        shares = np.array([wiggles.FIRST_GUESS] * 2)
        staggers = np.zeros(max(round(edges.size[1] + gap), 1), np.float32)
        play = np.array([1.5, 3.0])
        return cls(np.array(gap), staggers, np.array(0.0), density, shares, play, np.ones((2, 2, 4)))

    @property
    def freedom(self) -> float:
        """The log of the number of offsets at which two sides can meet. Two ends meet at one."""
        return float(np.log(max(np.exp(self.staggers).sum() / DISTINCT_SLIDES, 1)))

    def prior(self, edges: Edges) -> float:
        """One over the number of placements that the machine and the ruling allow against an edge."""
        slides = np.exp(self.freedom)
        if edges.pitch:
            slides *= min(3 * self.line_play[0] / edges.pitch, 1)
        ways_up = 1 + np.mean(np.exp(-np.abs(edges.as_fed) - abs(self.unturned)))
        return -float(np.log(len(edges.as_fed) * ways_up * max(slides, 1)))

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
                for index, (one, other) in enumerate([(e[chosen], f[chosen]), strangers]):
                    differences = np.abs(edges.traits[one] - edges.traits[other])
                    likeness[end, index] = np.quantile(differences, 0.7, axis=0) + 0.3
        unturned = np.log((same + 2) / (len(e) - same + 2))
        return replace(self, staggers=_staggers(offsets[whole], length), unturned=unturned, likeness=likeness)


def stubs(edges: Edges, sides: np.ndarray) -> np.ndarray:
    """Whether each side is too short or long to lie between two chops, with no flat end to explain it."""
    odd = np.abs((edges.last[sides] - edges.first[sides]) / edges.size[1] - 1) > 0.08
    return odd & ~edges.flat[sides ^ 1] & ~edges.flat[sides ^ 3]


def _staggers(offsets: np.ndarray, length: int) -> np.ndarray:
    """A kernel estimate round the circle, as wide as best predicts each offset from the others."""
    counts = np.bincount(offsets, minlength=length).astype(float)
    floor = (ODD_STAGGERS + 0.01 * len(offsets)) / length
    estimates = [gaussian_filter1d(counts, play, mode="wrap") + floor for play in CHOP_PLAYS]
    # A pair of strips shows its offset in several seams, so a few others are left out with each.
    fits = [
        np.log(np.maximum(estimate[offsets] - 3 / (2.5 * play), floor)).sum()
        for estimate, play in zip(estimates, CHOP_PLAYS, strict=True)
    ]
    best = estimates[int(np.argmax(fits))]
    usual = np.quantile(best[offsets], 0.5) if len(offsets) else best.max()
    return np.log(np.minimum(best / usual, 1)).astype(np.float32)
