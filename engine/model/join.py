"""A join: two fragments and how they lie against each other."""

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from engine.model.fragment import Pile
from engine.model.pose import Pose, wrap

SAME_CUT_SLIDE = 0.25  # of the shorter edge: less is the same join misaligned, more is the next neighbour
SAME_CUT_WIDTHS = 0.75  # nor more than this of a shred's width, or a line of text would meet the next
SAME_TEAR_SLIDE = 0.12  # of the smaller piece's size
SAME_TEAR_TURN = math.radians(10)
SAME_GAP_SLIDE = 12  # working pixels: half a line of print
SUREST = 0.9999  # only a person makes a join certain


class Side(IntEnum):
    """An edge of a cut fragment, in quarter turns clockwise from its right; or a tear; or a gap."""

    RIGHT = 0
    BELOW = 1
    LEFT = 2
    ABOVE = 3
    TEAR = 4
    GAP = 5
    """The two pieces lie on one page at that pose without touching. Paper is probably lost between them."""

    def turned(self, turn: float) -> "Side":
        """Where this edge faces once its fragment is turned."""
        return self if self >= Side.TEAR else Side((self + round(turn / (math.pi / 2))) % 4)


class Join(NamedTuple):
    """Fragment b lies against a's `side`, at `pose`. Both are in a's own frame."""

    a: int
    b: int
    side: Side
    pose: Pose

    def swapped(self) -> "Join":
        """The same join, seen from b."""
        return Join(self.b, self.a, self.side.turned(math.pi - self.pose.turn), self.pose.inverse())

    def seen_from(self, fragment: int) -> "Join":
        return self if self.a == fragment else self.swapped()

    def on_the_back(self, pile: Pile) -> "Join | None":
        """The join that this one implies between the other faces of two-sided paper."""
        a, b = int(pile.backs[self.a]), int(pile.backs[self.b])
        if min(a, b) < 0:
            return None
        side = self.side.turned(math.pi) if self.side in (Side.LEFT, Side.RIGHT) else self.side
        return Join(a, b, side, Pose(-self.pose.x, self.pose.y, -self.pose.turn))

    @property
    def bearing(self) -> float:
        """The direction of b from a, in radians in a's frame."""
        return math.atan2(self.pose.y, self.pose.x) if self.side >= Side.TEAR else self.side * math.pi / 2

    def same_as(self, other: "Join", pile: Pile) -> bool:
        """Whether an answer about one is an answer about the other."""
        if {self.a, self.b} != {other.a, other.b}:
            return False
        first = min(self.a, self.b)
        this, that = self.seen_from(first), other.seen_from(first)
        twist = abs(wrap(this.pose.turn - that.pose.turn))
        slide = this.pose.x - that.pose.x, this.pose.y - that.pose.y
        sizes = pile.sizes[[self.a, self.b]]
        if Side.GAP in (this.side, that.side):
            return this.side == that.side and twist < SAME_TEAR_TURN and math.hypot(*slide) < SAME_GAP_SLIDE
        if Side.TEAR in (this.side, that.side):
            return twist < SAME_TEAR_TURN and math.hypot(*slide) < SAME_TEAR_SLIDE * sizes.mean(1).min()
        if this.side != that.side or twist > math.pi / 4:
            return False
        slack = min(SAME_CUT_SLIDE * sizes[:, 1].min(), SAME_CUT_WIDTHS * sizes[:, 0].max())
        return this.side in (Side.BELOW, Side.ABOVE) or abs(slide[1]) < slack


JOINS = np.dtype(
    [
        ("a", "<i4"),
        ("b", "<i4"),
        ("side", "u1"),
        ("pose", "<f4", 3),
        ("score", "<f4"),  # the scorer's own measure; higher is better
        ("confidence", "<f4"),  # the probability that the join is true
        ("stake", "<f4"),  # how many joins stand or fall with this one, itself included
    ]
)
"""Joins in bulk: candidate sets, and the joins of a layout."""


def join_table(rows: Iterable[tuple[Join, float, float, float]]) -> np.ndarray:
    """A `JOINS` array from rows of (join, score, confidence, stake)."""
    return np.array([(*row[0][:3], tuple(row[0].pose), *row[1:]) for row in rows], JOINS)


def join_at(table: np.ndarray, index: int) -> Join:
    """One row of a `JOINS` array."""
    row = table[index]
    return Join(int(row["a"]), int(row["b"]), Side(int(row["side"])), Pose(*row["pose"].tolist()))


def unordered_keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """One number for each pair of fragments, whichever comes first."""
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)
