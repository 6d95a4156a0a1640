"""A trained set of views for one direction of cut, which turns real edges into codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.cut.scoring import seam_elm
from engine.cut.scoring.edges import Edges
from engine.cut.scoring.views import Tape, View, imagined_cuts
from engine.model import Side

SAMPLES_PER_STEP = 100  # each training cut is then seen two or three times


@dataclass(frozen=True)
class Scorer:
    """One view of the cut at a fragment's right or below it, and its two ELMs."""

    view: View
    before: seam_elm.Machine
    after: seam_elm.Machine

    @classmethod
    def trained(
        cls, tape: Tape, widths: np.ndarray, view: View, lost: tuple[int, int], rng: np.random.Generator
    ) -> "Scorer":
        cuts = imagined_cuts(tape, widths, view, lost, view.steps * SAMPLES_PER_STEP, rng)
        return cls(view, *seam_elm.fit(*cuts, rng, hidden=view.hidden, code=view.code, steps=view.steps))


@dataclass(frozen=True)
class Facing:
    """The stretch of edge along which one node meets the next."""

    edges: Edges
    side: Side
    scorers: Sequence[Scorer]
    length: int
    starts: tuple[np.ndarray, np.ndarray]
    """(nodes,) each: the band's row where the stretch starts, as the first node and as the second."""
    slides: np.ndarray
    """How many pixels further along the second node may lie."""

    def first_codes(self, nodes: np.ndarray) -> np.ndarray:
        """(nodes, size): a row times a row of `second_codes` is that seam's score."""
        tape = self._tape(nodes, self.side)
        parts = []
        for scorer in self.scorers:
            view = scorer.view
            codes = _codes(scorer.before, view, tape, self.starts[0][nodes, None] + self._middles(view))
            parts.append(codes.reshape(len(nodes), -1) * np.float32(view.weight))
        return np.concatenate(parts, axis=1)

    def second_codes(self, nodes: np.ndarray) -> np.ndarray:
        """(nodes, slides, size)."""
        tape = self._tape(nodes, self.side.turned(np.pi))
        parts = []
        for scorer in self.scorers:
            view = scorer.view
            grain = max(1, min(view.cell, view.stride // 2))  # a slide within a cell changes little
            wanted = self._middles(view) - np.rint(self.slides / grain).astype(int)[:, None] * grain
            middles, which = np.unique(wanted, return_inverse=True)
            codes = _codes(scorer.after, view, tape, self.starts[1][nodes, None] + middles)
            parts.append(codes.take(which.ravel(), axis=1).reshape(len(nodes), len(self.slides), -1))
        return np.concatenate(parts, axis=2)

    def _tape(self, nodes: np.ndarray, side: Side) -> Tape:
        depth = max(sum(scorer.view.columns) for scorer in self.scorers)
        return Tape([self.edges.band(node, side) for node in nodes.tolist()], depth)

    def _middles(self, view: View) -> np.ndarray:
        return np.arange(min(view.stride, self.length) // 2, self.length, view.stride)


def _codes(machine: seam_elm.Machine, view: View, tape: Tape, middles: np.ndarray) -> np.ndarray:
    """(bands, windows, code); zero, which is no evidence, where a window is off the paper."""
    on_paper = (middles >= 0) & (middles < tape.lengths[:, None])
    codes = np.zeros((*middles.shape, view.code + 1), np.float32)
    windows = tape.at_edge(view, np.nonzero(on_paper)[0], middles[on_paper])
    inked = windows.any((1, 2, 3))  # many are bare paper, and need coding only once
    distinct = machine(np.concatenate([np.zeros((1, *windows.shape[1:]), np.float32), windows[inked]]))
    codes[on_paper] = distinct[np.cumsum(inked) * inked]
    return codes
