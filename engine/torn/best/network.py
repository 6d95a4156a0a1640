"""From features to log odds: one small network for a seam's shape, and one for its ink."""

import numpy as np

from engine.torn.weights import Weights

USUAL_PILE = 32  # pieces, for which the trained prior holds


def log_odds(features: np.ndarray, weights: Weights, name: str) -> np.ndarray:
    """(k,), by the network called "shape" or "ink"."""
    hidden = np.maximum(features @ weights[f"{name}_hidden"] + weights[f"{name}_hidden_bias"], 0)
    return hidden @ weights[f"{name}_output"] + weights[f"{name}_output_bias"]


def pile_penalty(pieces: float) -> float:
    """The more pieces there are, the likelier one fits by chance."""
    return float(np.log(pieces / USUAL_PILE))
