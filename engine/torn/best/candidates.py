"""Candidates: the likely partners, fully aligned, scored as lone pairs, and each alignment once."""

import numpy as np

from engine.torn.best.belief import log_odds
from engine.torn.best.fit import fitted
from engine.torn.best.partners import likely_alignments
from engine.torn.best.tallies import tallied
from engine.torn.outlines import Outlines
from engine.torn.seams import SEAMS, SHORTEST, contact, touching
from engine.torn.tables import best_first
from engine.torn.weights import Weights
from engine.work import Progress, in_tiles, silent

FRAY_GUESS = 1.3  # units; loose enough to find the seams of badly frayed paper
FRAY_RANGE = 0.5, 2.5  # units: from the pixel grid's own error to where shape says nothing
SEAMS_PER_TILE = 128


def estimate_fray(outlines: Outlines, rough: np.ndarray) -> float:
    """By how many units the two edges of a seam differ in this pile, judged by its likeliest seams."""
    likeliest = fitted(outlines, rough[: max(1, len(outlines) // 2)], FRAY_GUESS)
    near = contact(outlines, likeliest, FRAY_GUESS, within=10)
    touch = near.where(touching(near, FRAY_GUESS))
    spreads = [touch.gap[touch.rows == row].std() for row in np.unique(touch.rows)]
    return float(np.clip(np.median(spreads), *FRAY_RANGE)) if spreads else FRAY_GUESS


def scored(
    outlines: Outlines, rough: np.ndarray, fray: float, weights: Weights, progress: Progress = silent
) -> np.ndarray:
    """Rough seams aligned and given their log odds, best first. Those that barely touch are dropped."""

    def score(tile: np.ndarray) -> np.ndarray:
        seams, tallies = tallied(outlines, fitted(outlines, tile, fray), fray)
        seams["score"] = log_odds(tallies, fray, weights)
        return seams[seams["length"] >= SHORTEST]

    tiles = [rough[start : start + SEAMS_PER_TILE] for start in range(0, len(rough), SEAMS_PER_TILE)]
    seams = np.concatenate(
        [np.zeros(0, SEAMS), *in_tiles(score, tiles, "Aligning likely partners", progress)]
    )
    return best_first(seams)


def alignments_of(
    outlines: Outlines, pairs: np.ndarray, fray: float, weights: Weights, *, tries: int
) -> np.ndarray:
    """The likeliest ways to lay each of (k, 2) pairs of pieces against each other, scored and best first."""
    return scored(outlines, likely_alignments(outlines, pairs, per_pair=tries), fray, weights)
