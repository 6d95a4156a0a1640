"""Choosing a page's language: the installed one in which Tesseract is surest of a sample."""

from collections.abc import Sequence

import numpy as np

from engine.reading.mending import DPI
from engine.reading.tesseract import LANGUAGES, ONE_BLOCK, chosen_language, installed_languages, recognise

SAMPLE = 5 * DPI // 2  # rows of pixels: about a dozen lines
WELL_READ = 0.92  # the mean confidence from which no other language is tried
BETTER_BY = 0.025  # the usual language is left only for so much more; languages differ by less on any text
FAIRLY_READ = 0.6  # below it, as with handwriting, which one comes first is chance
FEW_INSTALLED = 8  # of more than so many, only the commonest are tried


def languages_to_try(usual: str | None) -> list[str]:
    """The `usual` one comes first."""
    first, installed = chosen_language(usual), installed_languages()
    others = (name for name in installed if name in LANGUAGES or len(installed) <= FEW_INSTALLED)
    return [first, *(name for name in others if name not in first.split("+"))]


def best_language(grey: np.ndarray, languages: Sequence[str]) -> str:
    if len(languages) == 1:
        return languages[0]
    strokes = np.count_nonzero(np.diff(grey < 128, axis=1), axis=1)
    top = int(np.convolve(strokes, np.ones(min(SAMPLE, len(grey))), "valid").argmax())

    def confidence(language: str) -> float:
        words = recognise(grey[top : top + SAMPLE], language, DPI, ONE_BLOCK)
        return sum(w.confidence * len(w.text) for w in words) / max(sum(len(w.text) for w in words), 1)

    if (usual := confidence(languages[0])) >= WELL_READ:
        return languages[0]
    best, language = max((confidence(other), other) for other in languages[1:])
    return language if best >= max(usual + BETTER_BY, FAIRLY_READ) else languages[0]
