"""The words that every part of the engine shares: fragment, pose, join, layout.

Coordinates are (x, y), with y down, and a pixel covers the unit square to the right of and below
its index. Lengths are working pixels, which are the same size throughout a case. A fragment's own
frame has its origin at the centre of its picture. Fragments are known by their index in the pile.
"""

from engine.model.constraints import Border, Constraints
from engine.model.fragment import Fragment, Pile, Source
from engine.model.join import JOINS, Join, Side, join_at, join_table
from engine.model.layout import UNPLACED, Layout
from engine.model.pose import Pose
from engine.model.solver import CONTACTS, ContactScorer, Evidence, Settings, Solver

__all__ = [
    "CONTACTS",
    "JOINS",
    "UNPLACED",
    "Border",
    "Constraints",
    "ContactScorer",
    "Evidence",
    "Fragment",
    "Join",
    "Layout",
    "Pile",
    "Pose",
    "Settings",
    "Side",
    "Solver",
    "Source",
    "join_at",
    "join_table",
]
