"""Whether two edges wander together, as both sides of one tear do, with ink or without.

An edge is split into octaves of wavelength. In each, the two sides of a true seam are Gaussian with an
unknown common scale and a correlation rho, so n independent samples that agree by r give the ratio

    (1 - rho^2)^(n / 2) / (1 - rho r)^n,    r = -2 sum(x x') / sum(x^2 + x'^2).

How often each rho occurs is learned from the pile's clearest seams, and may be never.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy.fft import dct, idct

from engine.shreds.norms import Norms

WAVELENGTHS = 2.0 ** np.arange(1, 8)  # pixels, between the octaves; a slower wander is the shred's own bend
OCTAVES = len(WAVELENGTHS) - 1
CORRELATIONS = np.array([0, 0.25, 0.45, 0.6, 0.72, 0.82, 0.9, 0.95, 0.98, 0.993])
SMOOTHEST = 0.01  # pixels: an octave that is this quiet is rounding, and agrees with nothing
STEEPEST = 3.0  # usual slopes
SQUASH = 2.5  # usual wiggles, beyond which a deeper one counts only by its logarithm
UNRELATED = 0.02  # the least share of seams in which an octave is spoilt, as by a fold or a burr
FIRST_GUESS = np.tile([0.45, 0.12, 0.1, 0.09, 0.08, 0.06, 0.04, 0.03, 0.02, 0.01], (OCTAVES, 1))


def octaves_of(profiles: Sequence[np.ndarray], norms: Norms, name: str) -> list[np.ndarray]:
    """(samples, OCTAVES) for each of a pile's sides, or each of its ends. `name` says which.

    One step or flap would ring through every octave and count as many samples, so steep slopes are limited.
    """
    slopes = [np.diff(profile, prepend=profile[0]) for profile in profiles]
    usual_slope = norms.get(f"{name} slope", lambda: np.quantile(np.abs(np.concatenate(slopes)), 0.75))
    steepest = STEEPEST * usual_slope + SMOOTHEST
    octaves = [_split(np.cumsum(steepest * np.tanh(slope / steepest))) for slope in slopes]
    depth = norms.get(f"{name} wiggles", lambda: np.median(np.abs(np.concatenate(octaves)[::5]), axis=0))
    usual = SQUASH * depth + 3 * SMOOTHEST
    return [usual * np.arcsinh(each / usual) for each in octaves]


def _split(profile: np.ndarray) -> np.ndarray:
    return idct(dct(profile, norm="ortho") * octave_masks(len(profile)), norm="ortho").T


@cache
def octave_masks(count: int) -> np.ndarray:
    """bool, (OCTAVES, count): which cosine terms of a profile of so many samples lie in each octave."""
    wavelengths = 2 * count / np.maximum(np.arange(count), 1e-9)
    return np.searchsorted(WAVELENGTHS, wavelengths) - 1 == np.arange(OCTAVES)[:, None]


def agreement(products: np.ndarray, energy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """r, from the sums over `rows` samples of x x' and of x^2 + x'^2."""
    return np.clip(-2 * products / (energy + 2 * SMOOTHEST**2 * (rows + 1)), -1, 1)


def log_ratios(agreements: np.ndarray, samples: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(..., OCTAVES), given the `shares` (..., OCTAVES, CORRELATIONS) of true seams."""
    weights = np.moveaxis(shares, -1, 0).astype(np.float32, order="C")
    return np.log(
        sum(weight * ratio for weight, ratio in zip(weights, _ratios(agreements, samples), strict=True))
    )


def fitted_shares(agreements: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """By expectation-maximisation over true seams, with the first guess counted as five more."""
    ratios, shares = np.stack(list(_ratios(agreements, samples)), -1), FIRST_GUESS
    for _ in range(15):
        weights = ratios * shares
        shares = ((weights / weights.sum(-1, keepdims=True)).sum(0) + 5 * FIRST_GUESS) / (len(ratios) + 5)
    return (1 - UNRELATED) * shares + UNRELATED * (CORRELATIONS == 0)


def _ratios(agreements: np.ndarray, samples: np.ndarray) -> Iterator[np.ndarray]:
    """For each of `CORRELATIONS` in turn."""
    samples = np.broadcast_to(samples, agreements.shape).astype(np.float32, order="C")
    for rho in CORRELATIONS.tolist():
        yield np.exp(np.clip(samples * np.log((1 - rho**2) ** 0.5 / (1 - rho * agreements)), -40, 40))
