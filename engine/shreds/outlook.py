"""How boldly to assemble a pile, judged by how much of it a first assembly could join."""

from typing import NamedTuple

import numpy as np


class Outlook(NamedTuple):
    merge: float
    """Log odds for any merge, besides one over the number of placements."""
    loop: float
    """And for every contact that it closes, since whole paper lies in sheets and not in chains."""
    end: float
    """And for two ends, which meet within a pixel or two where two sides have several."""
    tolerance: float
    """Pixels by which shreds stretch and sit askew across a loop of joins."""
    slope: float
    """Of a join's honest log odds against its summed ones: neighbouring contacts share their errors."""
    least_confidence: float
    """A less likely join is left as a question."""
    blank: float = 0.7
    """The share of `loop` that a blank contact earns, where margins could glue two pages."""
    alike: float = 1.0
    """And the share that it earns for paper and cuts that merely look alike, as those of many pages do."""


WHOLE = Outlook(merge=1.0, loop=1.7, end=1.0, tolerance=5.0, slope=0.7, least_confidence=0.0)
WITH_LOSSES = Outlook(merge=0.0, loop=0.7, end=1.0, tolerance=5.0, slope=0.7, least_confidence=0.8)
FAINT = Outlook(merge=1.0, loop=3.5, end=-2.0, tolerance=10.0, slope=0.25, least_confidence=0.55)
"""The pile is whole, but its seams are weak, as on crushed and nearly blank paper. Only loops can decide."""
IN_A_PART = Outlook(
    merge=1.0, loop=2.2, end=0.0, tolerance=5.0, slope=0.7, least_confidence=0.92, blank=-0.2, alike=0.4
)
"""A part of a bag lacks its blank shreds, so strays from other pages could settle along its bare edges."""
IN_A_BAG = Outlook(
    merge=3.0, loop=2.0, end=0.0, tolerance=5.0, slope=0.7, least_confidence=0.5, blank=-0.5, alike=0.0
)
"""Among the clusters of a whole bag, any two margins fit each other, so only ink may speak for a merge."""

WITH_LOSSES_UP_TO, WHOLE_FROM = 0.6, 0.75  # of the inked sides were joined


def outlook_for(covered: float) -> Outlook:
    between = zip(WITH_LOSSES, WHOLE, strict=True)
    return Outlook(*(float(np.interp(covered, (WITH_LOSSES_UP_TO, WHOLE_FROM), each)) for each in between))
