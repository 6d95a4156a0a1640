"""Fitting the machine to a pile: from strangers, and from seams that are very likely true."""

from dataclasses import replace

import numpy as np

from engine.shreds import wiggles
from engine.shreds.cues import Model
from engine.shreds.edges import Edges, Paper
from engine.shreds.lessons import facing_windows
from engine.shreds.machine import FEWEST_SEAMS, Seams
from engine.shreds.network import SIGNS
from engine.shreds.strokes import network_codes

WEARS = (0.0, 0.1, 0.25, 0.45, 0.7, 1.0)
WEAR_SEAMS = 32  # enough to choose between them
STRANGERS = 1000
STILL = np.zeros(1, int)


def with_density(model: Model, rng: np.random.Generator) -> Model:
    """Between strangers, n independent samples of a wiggle agree by a mean square of 1 / n."""
    edges, density = model.edges, model.machine.density.copy()
    for end in (0, 1):
        e, f = 2 * rng.integers(len(edges) // 2, size=(2, STRANGERS)) + end
        slides = (edges.first[e] + edges.last[e] + edges.first[f] + edges.last[f]) / 2
        slides += (1 - end) * rng.uniform(-0.5, 0.5, len(e)) * edges.size[1]
        sums = model.sums(Seams(e, f, slides), STILL)
        squares = np.mean(sums.agreements[:, 0] ** 2 * sums.rows[:, None], axis=0)
        density[end] = np.minimum(density[end], 1 / (squares + 1e-6)) * (squares > 1e-3)
    return replace(model, machine=replace(model.machine, density=density))


def with_seams(model: Model, seams: Seams, rng: np.random.Generator) -> Model:
    machine = model.machine.with_habits(model.edges, seams, rng)
    shares, line_play, gap = machine.shares.copy(), machine.line_play.copy(), machine.gap.copy()
    for end in (0, 1):
        these = seams.where(seams.e % 2 == end)
        sums = model.sums(these, STILL)
        shares[end] = wiggles.fitted_shares(sums.agreements[:, 0], sums.rows[:, None] * machine.density[end])
        misses = model.line_misses(these, sums.phase)[sums.phase != 0]
        if len(misses) >= FEWEST_SEAMS:
            bias = end * np.median(misses)  # the lines' pitch shows how much paper two ends have lost
            gap[end], line_play[end] = gap[end] - bias, np.quantile(np.abs(misses - bias), 0.7) + 0.4
    return replace(model, machine=replace(machine, shares=shares, line_play=line_play, gap=gap))


def wear_of(edges: Edges, paper: Paper, seams: Seams, usual: float) -> float:
    """The wear at which the network finds these seams likeliest."""
    pairs = facing_windows(edges, paper, seams.where(seams.e % 2 == 0))
    if len(pairs) < FEWEST_SEAMS:
        return usual
    windows = [window for pair in pairs[:: 1 + len(pairs) // WEAR_SEAMS] for window in pair]

    def fit(wear: float) -> float:
        codes = network_codes(windows, wear)
        return sum(np.vdot(a * SIGNS, b[::-1]) for a, b in zip(codes[::2], codes[1::2], strict=True))

    return max(WEARS, key=fit)


def cover_of(model: Model, seams: Seams) -> float:
    """The share of the inked sides that these seams cover."""
    edges, (low, high) = model.edges, model.edges.shared(*seams)
    lengths = np.bincount(np.r_[seams.e, seams.f], np.tile(high - low, 2), len(edges))
    shares = np.minimum(lengths / np.maximum(edges.last - edges.first, 1), 1)
    return float(np.average(shares[::2], weights=np.add.reduceat(edges.inked, edges.rows[:-1])[::2] + 1e-3))
