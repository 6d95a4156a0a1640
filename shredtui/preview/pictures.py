"""A case's fragments, ready to draw. Read on demand, since a case may hold ten thousand."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from engine.model import Fragment
from shredtui.preview.writing import find_ink, measure_writing

FRAGMENTS_KEPT = 1024  # a few pages of cross-cut shreds


class Pictures:
    def __init__(self, read: Callable[[int], Fragment]) -> None:
        self.fragment = read
        self.layer = lru_cache(2 * FRAGMENTS_KEPT)(self._layer)
        self.ink = lru_cache(FRAGMENTS_KEPT)(lambda index: find_ink(read(index).grey))
        self.writing = lru_cache(FRAGMENTS_KEPT)(lambda index: measure_writing(self.ink(index)))

    def _layer(self, index: int, shrink: int) -> np.ndarray:
        fragment = self.fragment(index)
        return layer_of(fragment.picture, fragment.mask, shrink)


def layer_of(picture: np.ndarray, mask: np.ndarray, shrink: float) -> np.ndarray:
    """uint8, (h, w, 4), `shrink` times smaller: red, green and blue ink, then paper. 0 is none of it."""
    size = [max(1, round(length / shrink)) for length in mask.shape[::-1]]
    ink, paper = (
        cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
        for plane in (255 - picture, mask * np.uint8(255))
    )
    return cv2.merge([ink] * (3 if ink.ndim == 2 else 1) + [paper])
