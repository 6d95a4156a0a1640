"""Turns edges into codes: vectors whose dot product is the score of the seam between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from engine.cut.scoring import seam_elm
from engine.cut.scoring.edges import Edges
from engine.cut.scoring.windows import EdgeWindow, IntegralBands, imagined_cuts
from engine.model import Side

SAMPLES_PER_STEP = 100  # each training cut is then seen two or three times
INKED_CELL = 0.3  # the mean ink of a window's darkest cell, from which the window is not blank at all


@dataclass(frozen=True, eq=False)
class Span:
    """The part of their edges along which nodes meet on one `side`."""

    side: Side
    length: int
    starts: np.ndarray
    """(nodes,): the pixel row of each node's edge at which the span starts."""
    slides: np.ndarray
    """How many pixels further along the second node of a seam may lie."""


class Coder(Protocol):
    def first_codes(self, span: Span, nodes: np.ndarray) -> np.ndarray:
        """(nodes, size), as the first node of a seam."""

    def second_codes(self, span: Span, nodes: np.ndarray) -> np.ndarray:
        """(nodes, slides, size), as the second."""

    def rows(self, span: Span) -> np.ndarray:
        """(size,): the pixel row of the span that each number of a code describes."""


@dataclass(frozen=True)
class ElmPair:
    """One window on each side of a cut, and the ELM that reads it."""

    window: EdgeWindow
    before: seam_elm.ELM
    after: seam_elm.ELM

    @classmethod
    def trained(
        cls,
        bands: IntegralBands,
        widths: np.ndarray,
        window: EdgeWindow,
        lost: tuple[int, int],
        rng: np.random.Generator,
    ) -> "ElmPair":
        cuts = imagined_cuts(bands, widths, window, lost, window.steps * SAMPLES_PER_STEP, rng)
        return cls(
            window, *seam_elm.fit(*cuts, rng, hidden=window.hidden, code=window.code, steps=window.steps)
        )

    def codes(
        self, bands: IntegralBands, middles: np.ndarray, *, first: bool, blank_discount: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The distinct codes (n, code + 2), and which of them each of the `middles` (bands, windows) has.

        A code is zero, which is no evidence, where a window is off the paper.
        """
        on_paper = (middles >= 0) & (middles < bands.lengths[:, None])
        inked, windows, darkest = bands.at_edge(self.window, np.nonzero(on_paper)[0], middles[on_paper])
        blank = np.zeros((1, *windows.shape[1:]), np.float32)
        # Many windows are bare paper, which needs coding only once. Row 0 is for those off the paper.
        codes = np.zeros((2 + len(windows), self.window.code + 2), np.float32)
        elm, darkest = self.before if first else self.after, np.r_[0, darkest]
        codes[1, :-1], codes[2:, :-1] = elm(blank), elm(windows)
        # The last number takes back what two blank windows score against each other.
        taken_back = blank_discount * max(float(self.before(blank)[0] @ self.after(blank)[0]), 0)
        codes[1:, -1] = np.maximum(1 - darkest / INKED_CELL, 0) * (-taken_back if first else 1)
        which = np.zeros(middles.shape, int)
        which[on_paper] = 1 + np.cumsum(inked) * inked
        return (codes * np.float32(self.window.weight) if first else codes), which


@dataclass(frozen=True)
class InkCoder:
    """Scores the ink across a cut, as the sum over every window of some ELM pairs."""

    edges: Edges
    pairs: Sequence[ElmPair]
    blank_discount: float = 0.0
    """The share of blank paper's match with blank paper that does not count. Down a whole strip it is
    one fact repeated hundreds of times, and would join any two margins."""

    def first_codes(self, span: Span, nodes: np.ndarray) -> np.ndarray:
        bands, parts = self._bands(nodes, span.side), []
        for pair in self.pairs:
            middles = span.starts[nodes, None] + _middles(pair.window, span)
            codes, which = pair.codes(bands, middles, first=True, blank_discount=self.blank_discount)
            parts.append(codes.take(which, axis=0))
        return np.hstack([part.reshape(len(nodes), -1) for part in parts])

    def second_codes(self, span: Span, nodes: np.ndarray) -> np.ndarray:
        bands, parts = self._bands(nodes, span.side.turned(np.pi)), []
        for pair in self.pairs:
            middles, order = _slid_middles(pair.window, span)
            codes, which = pair.codes(
                bands, span.starts[nodes, None] + middles, first=False, blank_discount=0
            )
            parts.append(codes.take(which[:, order], axis=0).reshape(len(nodes), len(span.slides), -1))
        return np.concatenate(parts, axis=2)

    def rows(self, span: Span) -> np.ndarray:
        return np.concatenate(
            [_middles(pair.window, span).repeat(pair.window.code + 2) for pair in self.pairs]
        )

    def _bands(self, nodes: np.ndarray, side: Side) -> IntegralBands:
        depth = max(sum(pair.window.columns) for pair in self.pairs)
        gap = max(pair.window.height for pair in self.pairs)
        return IntegralBands([self.edges.band(node, side) for node in nodes.tolist()], depth, gap)


@lru_cache(maxsize=8)
def _slid_middles(window: EdgeWindow, span: Span) -> tuple[np.ndarray, np.ndarray]:
    """The rows on which any slide centres a window, and which of them each slide's windows take in turn."""
    grain = max(1, min(window.cell, window.stride // 2))  # a smaller slide changes little
    wanted = _middles(window, span) - np.rint(span.slides / grain).astype(int)[:, None] * grain
    return np.unique(wanted.ravel(), return_inverse=True)


def _middles(window: EdgeWindow, span: Span) -> np.ndarray:
    return np.arange(min(window.stride, span.length) // 2, span.length, window.stride)
