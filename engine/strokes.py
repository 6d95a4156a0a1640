"""The width and slant of a type's strokes, as the autocorrelation of its ink."""

import cv2
import numpy as np

LAGS = 6  # pixels each way
GRAIN = 0.12  # of black: anything paler is paper
WELL_INKED = 0.01  # mean squared step between rows of pixels, from which more ink makes traits no surer
STROKE_TRAITS = (2 * LAGS + 1) * (LAGS + 1)


def inner_of(mask: np.ndarray) -> np.ndarray:
    """uint8: the paper less its rim, which the blade darkens."""
    return cv2.erode(mask.view(np.uint8), np.ones((5, 5), np.uint8))


def ink_of(grey: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.maximum(1 - GRAIN - grey * np.float32(1 / 255), 0) * inner_of(mask)


def stroke_traits(ink: np.ndarray) -> tuple[np.ndarray, float]:
    """The traits, and how far they can be trusted: 0 on blank paper, and 1 where it is well inked."""
    from scipy import fft  # here, since every command loads this module

    steps = np.diff(ink, axis=0)
    if not steps.any():
        return np.zeros(STROKE_TRAITS), 0.0
    size = [fft.next_fast_len(side + 2 * LAGS, real=True) for side in steps.shape]
    spectrum = fft.rfft2(steps, size)
    lagged = fft.irfft2(spectrum.real**2 + spectrum.imag**2, size)
    traits = lagged[: LAGS + 1, np.arange(-LAGS, LAGS + 1)].ravel() / lagged[0, 0]
    return traits, min(float(lagged[0, 0]) / ink.size / WELL_INKED, 1)
