"""From tallies to the log odds that a join is true: a small network, trained on simulated tears."""

import numpy as np

from engine.torn.best.tallies import TALLIES
from engine.torn.weights import Weights


def features(tallies: np.ndarray, fray: float) -> np.ndarray:
    """(k, f): each tally in all and per length of seam, and how much the pile's edges fray."""
    per_length = 100 * tallies / (tallies[:, [TALLIES.index("length")]] + 10)
    return np.c_[np.arcsinh(tallies), np.arcsinh(per_length), np.full(len(tallies), np.log(fray))]


def log_odds(tallies: np.ndarray, fray: float, weights: Weights) -> np.ndarray:
    hidden = np.maximum(features(tallies, fray) @ weights["hidden"] + weights["hidden_bias"], 0)
    return hidden @ weights["output"] + weights["output_bias"]
