"""Composing a page from the scans' own pixels. Pixels are moved, and never blended or made up."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.compose.frame import Frame
from engine.compose.patches import Patch, lightness
from engine.model.packing import unpack_arrays

HOLE = 190  # a flat grey that passes for neither paper nor ink


class Canvas:
    """The picture of a page. It is grey unless one of its patches is in colour."""

    def __init__(self, frame: Frame, patches: Sequence[Patch]) -> None:
        self.frame = frame
        self.pixels: np.ndarray = np.full(frame.size[::-1], HOLE, np.uint8)
        self.fragments = [patch.fragment for patch in patches]
        self.owners = np.zeros(frame.size[::-1], np.uint16)
        """At each pixel, one more than its fragment's place in `fragments`; 0 where there is no paper."""
        self.tagged_dpi = [patch.dpi for patch in patches if patch.dpi]
        """The page's resolution according to each fragment whose scan states one."""
        self.from_working_pictures = [patch.fragment for patch in patches if patch.from_working_picture]
        """The fragments whose scans no longer decode as they did."""
        for place, patch in enumerate(patches):
            self._lay(patch, min(place + 1, np.iinfo(np.uint16).max))

    @property
    def covered(self) -> np.ndarray:
        """255 where there is paper, and 0 elsewhere."""
        return (self.owners > 0) * np.uint8(255)

    def _lay(self, patch: Patch, owner: int) -> None:
        arrays = unpack_arrays(patch.data)
        pixels, paper = arrays["pixels"], arrays["paper"]
        if pixels.ndim > self.pixels.ndim:
            self.pixels = cv2.cvtColor(self.pixels, cv2.COLOR_GRAY2RGB)
        elif pixels.ndim < self.pixels.ndim:
            pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
        box = np.s_[patch.top : patch.top + paper.shape[0], patch.left : patch.left + paper.shape[1]]
        under, owners = self.pixels[box], self.owners[box]
        # Where ragged edges overlap the darker pixel stays, so that bare paper never hides ink.
        shown = (paper > 0) & ((owners == 0) | (lightness(pixels) <= lightness(under)))
        under[:] = cv2.copyTo(pixels, shown.view(np.uint8), under.copy())
        np.copyto(owners, owner, where=shown & (owners == 0))
