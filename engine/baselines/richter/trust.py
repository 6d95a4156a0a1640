"""The linear SVM that says when to trust an orientation estimate (section 4.2 of the paper)."""

import numpy as np

from engine.baselines.richter.orientation import ANGLES, Orientation
from engine.baselines.richter.weights import Weights

SIDE = ANGLES // 4  # samples in the 45 degrees to either side of the estimate
BLOCKS = 9, 3, 1  # per side: 5, 15 and 45 degrees wide
GREY_LEVELS = 16  # of the co-occurrence matrix


def describe(orientation: Orientation) -> np.ndarray:
    """The 181 + 26 + 4 values: the profile round its peak (equation 3), its blocks, and the texture."""
    profile = orientation.profile
    centred = profile.take(profile.argmax() + np.arange(-SIDE, SIDE + 1), mode="wrap") / (
        profile.max() + 1e-9
    )
    sides = np.c_[centred[SIDE + 1 :], centred[SIDE - 1 :: -1]]
    blocks = [measure(sides.reshape(count, -1), axis=1) for count in BLOCKS for measure in (np.mean, np.std)]
    return np.concatenate([centred, *blocks, _haralick(orientation.patch)])


def trusted(orientation: Orientation, weights: Weights) -> bool:
    return bool(describe(orientation) @ weights["weights"] > weights["threshold"])


def _haralick(patch: np.ndarray) -> np.ndarray:
    """Angular second moment, contrast, correlation and entropy, each scaled to about 0 to 1."""
    levels = patch.astype(int) * GREY_LEVELS // 256
    first, second = (
        np.r_[levels[:, 1:].ravel(), levels[1:].ravel()],
        np.r_[levels[:, :-1].ravel(), levels[:-1].ravel()],
    )
    shares = np.unique(first * GREY_LEVELS + second, return_counts=True)[1] / len(first)
    contrast = np.mean((first - second) ** 2)
    correlation = 1 - contrast / (2 * first.var() + 1e-9)
    entropy = -shares @ np.log(shares) / np.log(GREY_LEVELS**2)
    return np.array([shares @ shares, contrast / GREY_LEVELS, correlation, entropy])
