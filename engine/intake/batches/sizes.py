"""The sizes of a bag's pieces, by which they are sorted into batches."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.intake.piece import Shape
from engine.intake.recognise import STRIP_ASPECT, kind_of_rectangles, kind_of_shreds

# Differences of size are in log units.
RUN_WINDOW = 0.15, 0.08  # in width and in length: real shreds of one machine differ by less
EXACT_WINDOW = 0.03, 0.02  # the same for a digital cut
LEAST_RUN, LEAST_EXACT_RUN = 6, 4  # pieces
CLUMP = 2.3  # shred widths or lengths that two shreds stuck together may measure


class Specimen(NamedTuple):
    """What the sorting knows of one piece."""

    shape: Shape
    box: tuple[int, int] | None
    """Width and height, if the piece is a whole rectangular file."""
    exposure: Hashable
    """Equal for pieces that surely share a scale: those of one sheet, or single files of one make."""
    bed: tuple[int, int] | None
    """The size of its sheet, if it lay on one. On a scanner, equal beds mean equal scales."""
    any_scale: bool = False
    """Whether its sheet may be a photograph, which has whatever scale the camera's distance gave it."""


@dataclass(eq=False)
class Grouping:
    """A batch in the making."""

    kind: str
    members: np.ndarray
    core: np.ndarray
    """The members that set its size."""


class Sizes:
    """The specimens as arrays. Pieces are known by their index."""

    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self.specimens = specimens
        self.whole = np.array([specimen.box is not None for specimen in specimens])
        self.sizes = np.log([specimen.box or specimen.shape[:2] for specimen in specimens])
        """(n, 2): across and down for whole files, width and length for outlined pieces."""
        self.shapes = np.array([specimen.shape for specimen in specimens])
        numbers: dict[Hashable, int] = {}
        self.exposures = np.array([numbers.setdefault(s.exposure, len(numbers)) for s in specimens])

    def kind_of(self, pieces: np.ndarray) -> str:
        whole = self.whole[pieces]
        if whole.mean() > 0.5:
            return kind_of_rectangles(np.exp(self.sizes[pieces[whole]]).round())
        return kind_of_shreds([self.specimens[piece].shape for piece in pieces[~whole]])

    def is_short(self, pieces: np.ndarray, aspect: float = STRIP_ASPECT) -> bool:
        width, length, _ = np.median(self.shapes[pieces], axis=0)
        return bool(length < aspect * width)
