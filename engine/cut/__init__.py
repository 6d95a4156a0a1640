"""Paper cut into equal rectangles or into strips. docs/cut.md states the models."""

from engine.cut.kind import LEARNS, PART, SHARES_OUT, WORKING_VERSION, assemble, propose, scorer
from engine.cut.shortlist.search import bridges, gauge, shortlist, sketch

__all__ = [
    "LEARNS",
    "PART",
    "SHARES_OUT",
    "WORKING_VERSION",
    "assemble",
    "bridges",
    "gauge",
    "propose",
    "scorer",
    "shortlist",
    "sketch",
]
