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

UNIT = 2.0**-10  # codes are stored as whole numbers of this, in half the room of a float
NETWORK_WEIGHT, ELM_WEIGHT = 0.8, 0.028
TILE = 32  # edges


@dataclass(frozen=True, eq=False)
class Strokes:
    """Two facing samples score `(codes * signs) @ codes' * UNIT**2 + own + own'`."""

    codes: np.ndarray
    """int16, (samples + 1, code), in the rows of `Edges`."""
    signs: np.ndarray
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


def strokes_of(edges: Edges, paper: Paper, wear: float, machine: ELM | None, progress: Progress) -> Strokes:
    """By the network alone, or with the pile's own ELM beside it."""
    every = [*paper.windows, np.full((96, DEPTH), 0.01, np.float32)]
    codes, signs, level = network_codes(every, wear, progress), SIGNS, 0.0
    if machine:
        learned = in_tiles(machine.codes, every, "Reading edges", progress)
        codes = [
            np.hstack([NETWORK_WEIGHT**0.5 * one, ELM_WEIGHT**0.5 * other])
            for one, other in zip(codes, learned, strict=True)
        ]
        signs, level = np.r_[SIGNS, elm.SIGNS], ELM_WEIGHT * machine.level
    bare = codes.pop()[20:-20]
    bonus = float(np.mean((bare * signs) @ bare.T)) - level
    own = np.append(-(level + bonus * (1 - edges.inked[:-1])) / 2, 0).astype(np.float32)
    table = np.concatenate([*codes, np.zeros_like(bare[:1])])
    return Strokes(np.rint(table / UNIT).clip(-32767, 32767).astype(np.int16), signs, own)
