"""Judging seams by where their points lay on the page, which holds whatever a piece's scale and losses."""

import numpy as np

from engine.torn.outlines import Outlines
from training.piles import TornPile

RIGHT, WRONG = 7, 16  # units from the true place; alignments in between teach nothing
WIDEST_GAP = 14  # units of lost paper that a true seam may close


def misplacement(pile: TornPile, outlines: Outlines, seams: np.ndarray) -> np.ndarray:
    """Units by which measured seams are off, if their two pieces' sheets lay on each other."""
    points, maps = outlines.points[seams["samples"]], pile.to_pages[np.c_[seams["a"], seams["b"]]]
    x, y, shift = np.moveaxis(maps[..., 0, :] + 1j * maps[..., 1, :], -1, 0)[..., None]
    on_a, on_b = (x * points.real + y * points.imag + shift).swapaxes(0, 1)
    apart = (on_b - on_a) * (x[:, 0] * outlines.facing[seams["samples"][:, 0]]).conj() / outlines.unit
    return np.abs(apart.imag).mean(1) + np.maximum(np.abs(apart.real).max(1) - WIDEST_GAP, 0)
