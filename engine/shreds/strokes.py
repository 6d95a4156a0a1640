"""The stroke codes of all a pile's edges."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.shreds import elm
from engine.shreds.edges import Edges, Paper
from engine.shreds.elm import ELM
from engine.shreds.network import SIGNS, stroke_codes
from engine.shreds.practice import DEPTH
from engine.work import Progress, in_tiles, silent

NETWORK_CHANNELS, CHANNELS = 16, 32  # that are kept of the network's codes, and of both models' together
SAMPLE = 50_000  # codes enough to choose them by
NETWORK_WEIGHT, ELM_WEIGHT = 0.8, 0.028
TILE = 32  # edges


@dataclass(frozen=True, eq=False)
class Strokes:
    """Two facing samples score `(codes * weights) @ codes' + own + own'`."""

    codes: np.ndarray
    """(samples + 1, code), in the rows of `Edges`. A pile's own are int8, to save room."""
    weights: np.ndarray
    """(code,): positive or negative."""
    own: np.ndarray
    """(samples + 1,): what makes blank against blank score nothing, so that margins do not glue."""


def network_codes(
    windows: Sequence[np.ndarray], wear: float, progress: Progress = silent
) -> list[np.ndarray]:
    """(samples, CODE) for each window."""
    order = np.argsort([len(window) for window in windows], kind="stable")

    def coded(tile: np.ndarray) -> list[np.ndarray]:
        lengths = [len(windows[index]) for index in tile]
        rows = np.arange(lengths[-1] + lengths[-1] % 2)
        codes = stroke_codes(np.array([windows[index].take(rows, 0, mode="clip") for index in tile]), wear)
        return [code[:length] for code, length in zip(codes, lengths, strict=True)]

    tiles = [order[start : start + TILE] for start in range(0, len(order), TILE)]
    codes = [code for tile in in_tiles(coded, tiles, "Reading edges", progress) for code in tile]
    return [codes[index] for index in np.argsort(order)]


def read_strokes(
    paper: Paper, wear: float, machine: ELM | None, progress: Progress
) -> tuple[np.ndarray, np.ndarray, float]:
    """The table of codes, their signs, and what two blank samples score.

    By the network alone, or with the pile's own ELM beside it.
    """
    every = [*paper.windows, np.full((96, DEPTH), 0.01, np.float32)]
    codes, signs = network_codes(every, wear, progress), SIGNS
    if machine:
        learned = in_tiles(machine.codes, every, "Reading edges", progress)
        codes = [
            np.hstack([NETWORK_WEIGHT**0.5 * one, ELM_WEIGHT**0.5 * other])
            for one, other in zip(codes, learned, strict=True)
        ]
        signs = np.r_[SIGNS, elm.SIGNS]
    bare = codes.pop()[20:-20]
    table = np.concatenate([*codes, np.zeros_like(bare[:1])], dtype=np.float32)
    return table, signs, float(np.mean((bare * signs) @ bare.T))


def strokes_of(edges: Edges, paper: Paper, wear: float, machine: ELM | None, progress: Progress) -> Strokes:
    codes, signs, blank_score = read_strokes(paper, wear, machine, progress)
    axes, signs = principal_axes(codes, signs, CHANNELS if machine else NETWORK_CHANNELS)
    level = ELM_WEIGHT * machine.level if machine else 0.0
    codes = codes @ axes
    steps = np.abs(codes).max(0) / 127 + 1e-9
    whole = np.rint(codes / steps).astype(np.int8)
    return Strokes(whole, signs * steps**2, blank_charges(edges.inked, blank_score, level))


def principal_axes(codes: np.ndarray, signs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(code, count) and the new signs: the shorter codes whose products come nearest to those of these."""
    sample = codes[:: 1 + len(codes) // SAMPLE].astype(float)
    root = np.linalg.cholesky(sample.T @ sample / len(sample) + 1e-8 * np.eye(len(signs)))
    weights, axes = np.linalg.eigh(root.T @ (signs[:, None] * root))
    kept = np.argsort(-np.abs(weights), kind="stable")[:count]
    axes = np.linalg.solve(root.T, axes[:, kept]) * np.sqrt(np.abs(weights[kept]))
    return axes.astype(np.float32), np.sign(weights[kept]).astype(np.float32)


def blank_charges(inked: np.ndarray, blank_score: float, level: float = 0.0) -> np.ndarray:
    """`Strokes.own`. Two inked samples are charged `level`."""
    return np.append(-(level + (blank_score - level) * (1 - inked[:-1])) / 2, 0).astype(np.float32)
