"""Shreds from a cross-cut machine: the kind of paper that is called `staggered`.

docs/cross-cut.md states the model. Read learning.py, then cues.py.
"""

from engine.shreds.gathering import gather
from engine.shreds.kind import (
    FAINT_SEAMS,
    LEARNS,
    WORKING_VERSION,
    assemble,
    propose,
    propose_for_part,
    scorer,
)
from engine.shreds.shortlisting import PART, shortlist
from engine.shreds.sketches import gauge, sketch

__all__ = [
    "FAINT_SEAMS",
    "LEARNS",
    "PART",
    "WORKING_VERSION",
    "assemble",
    "gather",
    "gauge",
    "propose",
    "propose_for_part",
    "scorer",
    "shortlist",
    "sketch",
]
