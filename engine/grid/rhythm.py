"""The rhythm of the lines of text, from each piece's ink by pixel row. A page's skew does not blur it."""

import cv2
import numpy as np
from scipy import fft

from engine.edges.skew import LINE_SCALES
from engine.grid.lines import NEAREST_LINES

TINY = 1e-6


class Rhythm:
    def __init__(self, profiles: np.ndarray) -> None:
        """`profiles` (pieces, height) is each one's mean ink by pixel row."""
        fine, coarse = (
            cv2.GaussianBlur(profiles, (0, 1), scale, borderType=cv2.BORDER_REPLICATE)
            for scale in LINE_SCALES
        )
        self._detail = np.tanh(
            (fine - coarse) / (2 * np.std(fine - coarse) + TINY)
        )  # a rule is not ten lines
        self._darkness, self._height = fine.max(1) - fine.min(1), profiles.shape[1]
        self._length = fft.next_fast_len(2 * self._height, real=True)
        self._spectra = fft.rfft(self._detail, self._length)
        self._echoes = fft.irfft(np.abs(self._spectra) ** 2, self._length)[:, : self._height]

    def signs(self, rows: np.ndarray, a: np.ndarray, b: np.ndarray, cut: np.ndarray) -> list[np.ndarray]:
        """For cuts, numbered from 0, with pieces b below pieces a. `rows` numbers each piece's row.

        They say how well the lines on each side foretell those on the other, whether the two sides have
        one pitch and one darkness, and how regular and how far apart the lines of each are.
        """
        order = np.argsort(rows, kind="stable")
        sums = np.add.reduceat(self._echoes[order], np.flatnonzero(np.diff(rows[order], prepend=-1)))
        # (rows, height): how well each row's ink repeats at each distance, from 0 to 1.
        echoes = np.maximum(sums, 0) / (sums[:, :1] + TINY) * (np.arange(self._height) >= NEAREST_LINES)
        combs, half, signs = fft.rfft(echoes**3, self._length), (self._height + 1) // 2, []
        for own, other, comb, beyond, facing in (
            (a, b, combs, np.s_[self._height : self._height + half], np.s_[:half]),
            (b, a, combs.conj(), np.s_[-half:], np.s_[-half:]),
        ):
            pieces, own = np.unique(own, return_inverse=True)
            foretold = fft.irfft(self._spectra[pieces] * comb[rows[pieces]], self._length)[:, beyond]
            seen = self._detail[:, facing]
            products = (foretold @ seen.T)[own, other], (foretold**2).sum(1)[own], (seen**2).sum(1)[other]
            agreed, *powers = (np.bincount(cut, each) for each in products)
            signs.append(agreed / (np.sqrt(powers[0] * powers[1]) + TINY))
        peaks = echoes**2 / (np.linalg.norm(echoes**2, axis=1, keepdims=True) + TINY)
        darkness = np.log1p(np.bincount(rows, self._darkness**2) / (np.bincount(rows, self._darkness) + TINY))
        regular, pitch = echoes.max(1), np.sqrt(echoes.argmax(1) / self._height)
        upper, lower = rows[a], rows[b]
        by_seam = [(peaks @ peaks.T)[upper, lower], np.abs(darkness[upper] - darkness[lower])]
        by_seam += [regular[upper], regular[lower], pitch[upper], pitch[lower]]
        return signs + [np.bincount(cut, each) / np.bincount(cut) for each in by_seam]
