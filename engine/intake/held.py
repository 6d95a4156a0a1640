"""What a case holds already, as far as cutting more scans for it needs to know."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.intake.batches import Specimen
from engine.intake.decode import decode
from engine.intake.piece import Shape
from engine.intake.scale import Measured
from engine.model import Fragment, Source


@dataclass(frozen=True, eq=False)
class Held:
    """A case's stored fragments, which `read_scans` leaves as they are."""

    fragments: Sequence[Fragment]
    kinds: Sequence[str]
    """Each batch's kind."""
    batches: np.ndarray
    """(n,): each fragment's batch."""
    source: Callable[[str], Source] | None = None
    """The stored file with a given SHA-256. One for each batch is opened, to compare resolutions."""

    def of_batch(self, batch: int) -> list[Fragment]:
        return [self.fragments[index] for index in np.flatnonzero(self.batches == batch).tolist()]

    def specimens(self) -> list[Specimen]:
        return [
            Specimen(shape_of(fragment, shrink_of(fragment)), box_of(fragment), ("held", batch), None)
            for fragment, batch in zip(self.fragments, self.batches.tolist(), strict=True)
        ]

    def measured(self, batch: int) -> tuple[Measured, float]:
        """The batch as if it were all on its usual scan, and how far that scan was reduced."""
        fragments = sorted(self.of_batch(batch), key=shrink_of)
        usual = fragments[len(fragments) // 2]
        size, dpi = (1, 100), None  # like no scanner's bed
        if self.source:
            scan = next(decode(self.source(usual.sha256), [usual.frame]))
            size, dpi = (scan.pixels.shape[1], scan.pixels.shape[0]), scan.dpi
        shrink = round(shrink_of(usual), 6)
        if box_of(usual) and abs(shrink - round(shrink)) < 0.05:  # its picture was rounded to whole pixels
            shrink = round(shrink)
        return Measured([shape_of(fragment, shrink) for fragment in fragments], size, dpi), shrink


NOTHING_HELD = Held([], [], np.zeros(0, np.int32))


def shrink_of(fragment: Fragment) -> float:
    """Source pixels for each pixel of the picture."""
    return float(abs(np.linalg.det(fragment.to_picture[:, :2])) ** -0.5)


def box_of(fragment: Fragment) -> tuple[int, int] | None:
    """Its file's width and height, if the fragment is a whole rectangular file."""
    if len(fragment.outline) != 4 or fragment.outline[0].any():
        return None
    return round(fragment.outline[2, 0]), round(fragment.outline[2, 1])


def shape_of(fragment: Fragment, shrink: float) -> Shape:
    """The fragment's shape on a scan that is `shrink` times as fine as its picture."""
    contours, _ = cv2.findContours(fragment.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    across, along = np.sort(cv2.minAreaRect(np.concatenate(contours))[1]) + 1
    area = np.count_nonzero(fragment.mask)
    return Shape(shrink * area / along, shrink * along, area / (across * along))
