"""How far to reduce each scan, so that a whole case is worked at about 150 dpi.

Any resolution tag may be wrong, so the paper itself is the ruler. A tag only helps to say how
two scans compare, and only when the sizes of their pieces bear it out.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from engine.intake.piece import SHEET_PIECES, Shape, typical
from engine.kinds import Kind

# At 150 dpi, in pixels:
PAGE_LENGTH = 1740  # A4 and US Letter, near enough
PAGE_AREA = 1240 * PAGE_LENGTH
SHRED_LENGTH = 236  # 40 mm, as most cross-cut machines chop
LEAST_SHRED_WIDTH = 20  # the seam scorer needs this many columns to learn from
PIECE_SIDE = 290  # of a page torn or cut in 25
ROUND_UP_FROM = 0.6  # whole factors keep pixels crisp; too fine a picture costs less than too coarse a one

SCANNER_DPI = (100, 150, 200, 300, 400, 600, 1200)
SCANNER_RATIOS = sorted({a / b for a in SCANNER_DPI for b in SCANNER_DPI})
SAME_PROPORTIONS = 0.15  # in log units: width and length both grew by this nearly the same factor


class Measured(NamedTuple):
    """What is known of one scan's resolution."""

    shapes: Sequence[Shape]
    size: tuple[int, int]
    dpi: float | None


def whole_shrink(kind: Kind, usual: Shape, area: float = math.inf) -> int:
    """The factor for a pile of such pieces, all at one resolution, that covers `area` pixels."""
    if kind.page_long:
        factor = usual.length / PAGE_LENGTH
    elif kind.slides and not kind.torn:
        factor = min(usual.length / SHRED_LENGTH, usual.width / LEAST_SHRED_WIDTH)
    else:  # large pieces mean a fine scan only if together they would make more than a page
        factor = min(math.sqrt(usual.width * usual.length) / PIECE_SIDE, math.sqrt(area / PAGE_AREA))
    return max(1, math.floor(factor + 1 - ROUND_UP_FROM))


def shrinks(kind: Kind, scans: Sequence[Measured]) -> list[float]:
    """Source pixels per working pixel, for each scan. None is below 1."""
    batches: dict[Hashable, list[int]] = defaultdict(list)
    for index, scan in enumerate(scans):
        batches[_batch(kind, scan, index)].append(index)
    pooled = [
        scans[batch[0]]._replace(shapes=[shape for index in batch for shape in scans[index].shapes])
        for batch in batches.values()
    ]
    reference = max(pooled, key=lambda batch: (len(batch.shapes), typical(batch.shapes)))
    fineness = [_fineness(kind, batch, reference) for batch in pooled]
    coarsest = min(fineness)
    area = sum(
        shape.width * shape.length * (coarsest / fine) ** 2
        for batch, fine in zip(pooled, fineness, strict=True)
        for shape in batch.shapes
    )
    usual = typical(reference.shapes)
    base = whole_shrink(kind, Shape(usual.width * coarsest, usual.length * coarsest, usual.fill), area)
    result = [1.0] * len(scans)
    for batch, fine in zip(batches.values(), fineness, strict=True):
        for index in batch:
            result[index] = round(base * fine / coarsest, 6)
    return result


def _batch(kind: Kind, scan: Measured, index: int) -> Hashable:
    """Scans with the same key are taken to share a resolution."""
    if len(scan.shapes) >= SHEET_PIECES:
        return index
    if kind.page_long or not kind.slides:  # these pieces are all of a length
        return scan.dpi, round(4 * math.log2(scan.shapes[0].length / PAGE_LENGTH))
    return scan.dpi, None


def _fineness(kind: Kind, batch: Measured, reference: Measured) -> float:
    """The batch's resolution over the reference's: of the likely ratios, the nearest to what is measured."""
    these, those = typical(batch.shapes), typical(reference.shapes)
    wider, longer = these.width / those.width, these.length / those.length
    likely = [1.0]
    if batch.dpi and reference.dpi:
        likely.append(batch.dpi / reference.dpi)
    if len(batch.shapes) >= SHEET_PIECES:
        across, down = (a / b for a, b in zip(sorted(batch.size), sorted(reference.size), strict=True))
        if kind.torn and abs(math.log(across / down)) < 0.01:  # the same scanner bed
            likely.append(_nearest(SCANNER_RATIOS, down))
        if not kind.torn and abs(math.log(wider / longer)) < SAME_PROPORTIONS:
            likely.append(_nearest(SCANNER_RATIOS, longer))
    return _nearest(likely, math.sqrt(wider * longer))


def _nearest(ratios: Sequence[float], measured: float) -> float:
    return min(ratios, key=lambda ratio: abs(math.log(ratio / measured)))
