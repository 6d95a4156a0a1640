"""What a case holds already, as far as cutting more scans for it needs to know."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.intake.batches import Specimen
from engine.intake.decode import decode
from engine.intake.measures import measures_of
from engine.intake.piece import Shape
from engine.intake.scale import Measured
from engine.model import Fragment, Source
from engine.model.packing import OnDemand, Packed, pack, unpack

SAMPLE = 3000  # pieces that stand for a larger batch


@dataclass(frozen=True, eq=False)
class Held:
    """A case's stored fragments, which `read_scans` leaves as they are. Few of their pictures are read."""

    names: Sequence[str]
    measures: np.ndarray
    """`MEASURES`, (n,)."""
    packed: Sequence[Packed]
    files: Sequence[tuple[str, str]]
    """The path and SHA-256 of each stored file."""
    kinds: Sequence[str]
    """Each batch's kind."""
    batches: np.ndarray
    """(n,): each fragment's batch, or -1 if it is in none: litter, or one that was cut again."""
    source: Callable[[str], Source] | None = None
    """The stored file with a given SHA-256. One for each batch is opened, to compare resolutions."""

    @classmethod
    def of(
        cls,
        fragments: Sequence[Fragment],
        kinds: Sequence[str],
        batches: np.ndarray,
        source: Callable[[str], Source] | None = None,
    ) -> "Held":
        """For fragments that are at hand."""
        names, files = [f.name for f in fragments], [(f.path, f.sha256) for f in fragments]
        packed = OnDemand(lambda index: pack(fragments[index]), len(fragments))
        return cls(names, measures_of(fragments), packed, files, kinds, batches, source)

    @cached_property
    def boxes(self) -> Counter[tuple[int, int]]:
        """How many of the fragments are whole files of each size."""
        widths, heights = self.measures["box"][self.measures["box"][:, 0] > 0].T.tolist()
        return Counter(zip(widths, heights, strict=True))

    @cached_property
    def sample(self) -> np.ndarray:
        """The fragments that stand for all."""
        chosen = np.zeros(len(self.batches), bool)
        for batch in range(len(self.kinds)):
            members = np.flatnonzero(self.batches == batch)
            chosen[members[:: 1 + len(members) // SAMPLE]] = True
        return np.flatnonzero(chosen)

    def of_batch(self, batch: int) -> np.ndarray:
        """Those of the `sample` that are in a batch."""
        return self.sample[self.batches[self.sample] == batch]

    def specimens(self) -> list[Specimen]:
        """Of the `sample`."""
        rows = self.measures[self.sample]
        shapes = _on_scan(rows, rows["shrink"])
        boxes = [(width, height) if width else None for width, height in rows["box"].tolist()]
        return [
            Specimen(shape, box, ("held", batch), None)
            for shape, box, batch in zip(shapes, boxes, self.batches[self.sample].tolist(), strict=True)
        ]

    def usual_size(self, batch: int) -> tuple[int, int]:
        sizes = sorted(self.measures["size"][self.of_batch(batch)].tolist())
        width, height = sizes[len(sizes) // 2]
        return width, height

    def measured(self, batch: int) -> tuple[Measured, float]:
        """The batch as if it were all on its usual scan, and how far that scan was reduced."""
        members = self.of_batch(batch)
        usual = members[np.argsort(self.measures["shrink"][members], kind="stable")[len(members) // 2]]
        size, dpi = (1, 100), None  # like no scanner's bed
        if self.source:
            fragment = unpack(self.packed[usual])
            scan = next(decode(self.source(fragment.sha256), [fragment.frame]))
            size, dpi = (scan.pixels.shape[1], scan.pixels.shape[0]), scan.dpi
        shrink = round(float(self.measures["shrink"][usual]), 6)
        if self.measures["box"][usual, 0] and abs(shrink - round(shrink)) < 0.05:
            shrink = round(shrink)  # its picture was rounded to whole pixels
        return Measured(_on_scan(self.measures[members], shrink), size, dpi), shrink


def _on_scan(measures: np.ndarray, shrink: np.ndarray | float) -> list[Shape]:
    widths, lengths, fills = measures["shape"].T
    return list(map(Shape, (widths * shrink).tolist(), (lengths * shrink).tolist(), fills.tolist()))


NOTHING_HELD = Held.of([], [], np.zeros(0, np.int32))
