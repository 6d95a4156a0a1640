"""What the operator's decisions demand of assembly."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from engine.model.fragment import Pile
from engine.model.join import Join
from engine.model.pose import wrap

BORDER_SPREAD = math.radians(44)  # just short of the corner, so a cut fragment's other edges stay free


class Border(NamedTuple):
    """A fragment's edge is the page's border: nothing lies towards `bearing` (radians, own frame)."""

    fragment: int
    bearing: float

    def blocks(self, join: Join) -> bool:
        if self.fragment not in (join.a, join.b):
            return False
        return abs(wrap(join.seen_from(self.fragment).bearing - self.bearing)) < BORDER_SPREAD


@dataclass(frozen=True)
class Constraints:
    """The decisions in force. They never contradict each other, and cover both faces of duplex paper."""

    accepted: tuple[Join, ...] = ()
    rejected: tuple[Join, ...] = ()
    borders: tuple[Border, ...] = ()
    aside: frozenset[int] = frozenset()
    standing: tuple[Join, ...] = ()
    """The joins that the pages have now. They bind nobody, but a solver may start from them."""

    def forbids(self, join: Join, pile: Pile) -> bool:
        """Whether a layout may not hold this join."""
        if join.a in self.aside or join.b in self.aside:
            return True
        rejected = self._rejected_by_pair.get(frozenset(join[:2]), ())
        return any(join.same_as(other, pile) for other in rejected) or any(
            border.blocks(join) for border in self.borders
        )

    @cached_property
    def _rejected_by_pair(self) -> dict[frozenset[int], list[Join]]:
        by_pair = defaultdict(list)
        for join in self.rejected:
            by_pair[frozenset((join.a, join.b))].append(join)
        return by_pair
