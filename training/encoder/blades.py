"""What a shredder does to an edge. Lengths are in pixels at 300 dpi.

The ranges take in what is measured on real strips: the two edges of a cut share wiggles that grow with
their length, from 0.1 to 0.6 pixels an octave; each has 0.2 pixels an octave of its own; tears come in
bursts; and the print stops two pixels short of the rim on average, and sometimes seven.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

OCTAVES = np.array([0.7, 1.5, 3, 6, 12, 24, 48])  # the spreads of the Gaussians that smooth each wiggle


class Rims(NamedTuple):
    """One edge of each of some cuts: (cuts, rows), measured outwards from the blade's line."""

    paper: np.ndarray
    surface: np.ndarray
    """Where the print stops. Beyond it is a bevel of bare fibres."""


@dataclass(frozen=True)
class Blades:
    shared: np.ndarray
    """By octave: the depth of the wiggles that the two edges of a cut have in common."""
    own: np.ndarray
    """And of those that each has alone."""
    tearing: float
    """How much the depth varies along a cut, as the spread of its logarithm."""
    loss: float
    """Paper that each edge loses as dust."""
    bevel: float
    point: float
    """The slope of the V that an end is chopped to; 0 for a side."""
    bites: float = 0
    """How deep the nicks and folds are that take paper from one edge alone."""
    crumpling: float = 0
    """How far the paper is pulled up and down along an edge."""
    digital: bool = False
    """Whether a program cut the page, so that it never lay on a scanner."""
    trimming: float = 0
    """The most by which one edge's loss differs from the usual."""

    @classmethod
    def for_sides(cls, rng: np.random.Generator) -> "Blades":
        depth = rng.choice([0.05, 0.3, 0.55, 0.9], p=[0.08, 0.17, 0.35, 0.4]) * rng.lognormal(0, 0.25)
        shared = depth * (OCTAVES / 12) ** rng.uniform(0.3, 0.7) * (rng.choice([1.5, 3, 3]) <= OCTAVES)
        own = rng.triangular(0.08, 0.33, 0.5) * (OCTAVES / 6) ** rng.uniform(-0.1, 0.25)
        own[0] *= rng.random()
        bevel = rng.uniform(0.5, 3.2) * (rng.random() < 0.6)
        return cls(shared, own, rng.uniform(0.3, 0.9) * (rng.random() < 0.6), rng.uniform(0, 2), bevel, 0)

    @classmethod
    def for_ends(cls, rng: np.random.Generator) -> "Blades":
        shared = rng.uniform(0.3, 1.3) * np.array([0, 0.3, 0.9, 0.8, 1, 0.5, 0])
        own = rng.uniform(0.3, 1.3) * np.array([0.2, 0.6, 0.6, 0.9, 0.6, 0, 0])
        bevel = rng.uniform(0.5, 4) * (rng.random() < 0.5)
        point = rng.choice([-1, 1]) * rng.uniform(0, 0.8)
        return cls(shared, own, rng.uniform(0, 0.4), rng.uniform(0.5, 3), bevel, point)

    def unusual(self, rng: np.random.Generator) -> "Blades":
        """The same machine with keener blades, or mangling its paper; or a program in its place."""
        none, sort = np.zeros(len(OCTAVES)), rng.random()
        if sort < (0.14 if self.point else 0.06):
            return Blades(none, none, 0, 0, 0, self.point * 1e-6, digital=True)
        if sort < 0.36:
            rough = rng.uniform(1, 2.5) if self.point else 1
            return replace(self, own=self.own * rough, bites=rng.uniform(2, 7), crumpling=rng.uniform(0, 1.2))
        if sort < 0.8:
            keen = rng.uniform(0.35, 0.8)
            shared = self.shared * keen * (1 if self.point else (OCTAVES / 8) ** -rng.uniform(0, 0.35))
            own, bevel = self.own * rng.uniform(keen, 1), self.bevel * keen * (rng.random() < 0.5)
            return replace(self, shared=shared, own=own, bevel=bevel, loss=self.loss * rng.uniform(0.4, 1))
        return self

    def straight(self, rng: np.random.Generator) -> "Blades":
        """Now and then a knife in its place, which leaves no wiggles at all, and yet loses paper."""
        if rng.random() > (0.14 if self.point else 0.04):
            return self
        none, loss = np.zeros(len(OCTAVES)), rng.uniform(0.3, 3)
        return Blades(none, none, 0, loss, 0, self.point * 1e-6, digital=rng.random() < 0.5, trimming=loss)

    def cut(self, rng: np.random.Generator, cuts: int, rows: int, scale: float) -> tuple[Rims, Rims]:
        """The edges on the left and on the right of each cut, at `scale` times 300 dpi."""

        def wiggles(depths: np.ndarray) -> np.ndarray:
            octaves = zip(OCTAVES * scale, depths * scale, strict=True)
            return sum((d * noise(rng, cuts, rows, s) for s, d in octaves if d), np.zeros((cuts, rows)))

        bursts = np.exp(self.tearing * noise(rng, cuts, rows, 90 * scale))
        line = (
            wiggles(self.shared * (OCTAVES < 6)) * bursts**0.5
            + wiggles(self.shared * (OCTAVES >= 6)) * bursts
        )
        if self.point:
            apex = rows / 2 + rng.normal(0, rng.uniform(0, 0.05) * rows, (cuts, 1))
            slope = self.point * rng.normal(1, rng.uniform(0.03, 0.25), (cuts, 1))
            line += slope * np.abs(np.arange(rows) - apex)
            line -= np.median(line, axis=1, keepdims=True)
        elif rng.random() < 0.08:  # sheets that go through as a stack share their cuts
            line = line[np.arange(cuts) // 2]
        # A tear runs aslant through the sheet, so where one edge has a bevel the other has none.
        slant = noise(rng, cuts, rows, rng.uniform(15, 60) * scale)

        def rims(side: int) -> Rims:
            own = wiggles(self.own) * rng.lognormal(0, 0.2, (cuts, 1))
            ragged = 0.45 * side * slant + 0.3 * noise(rng, cuts, rows, 2.5 * scale) + 0.15 * own / scale
            bare = self.bevel * scale * bursts**0.4 * np.exp(ragged - 0.15)
            paper = side * line + own - self.loss * scale + 0.25 * bare
            if self.trimming:
                paper += rng.uniform(-1, 1, (cuts, 1)) * self.trimming * scale
            if self.bites:
                bitten = (noise(rng, cuts, rows, 9 * scale) - 1.7).clip(0) * 2 * self.bites * scale
                paper, bare = paper - bitten, bare + rng.uniform(0, 1) * np.roll(bitten, 1, axis=0)
            return Rims(paper.astype(np.float32), (paper - bare + 3 * (self.bevel == 0)).astype(np.float32))

        return rims(1), rims(-1)


def noise(rng: np.random.Generator, cuts: int, rows: int, sigma: float) -> np.ndarray:
    """(cuts, rows): Gaussian noise of unit spread, smoothed along the rows."""
    step = max(1, int(sigma / 3))  # smooth noise is made at every few rows, and enlarged
    reach, count = int(3 * sigma / step) + 1, rows // step + 2
    kernel = cv2.getGaussianKernel(2 * reach + 1, sigma / step).T
    white = rng.standard_normal((cuts, count + 2 * reach), np.float32)
    smooth = cv2.filter2D(white, -1, kernel / np.linalg.norm(kernel))[:, reach:-reach]
    return cv2.resize(smooth, (count * step, cuts), interpolation=cv2.INTER_CUBIC)[:, :rows]
