"""Accepted joins hold fragments together in rigid groups."""

from copy import copy

import numpy as np

from engine.model import Join, Pose


class Groups:
    """Each fragment's group, and its pose in that group's frame. At first each is a group of one."""

    def __init__(self, count: int) -> None:
        self.labels = np.arange(count)
        self._placed: dict[int, dict[int, Pose]] = {}

    def copy(self) -> "Groups":
        twin = copy(self)
        twin.labels, twin._placed = self.labels.copy(), dict(self._placed)
        return twin

    def of(self, fragment: int) -> dict[int, Pose]:
        """The poses of the fragment's whole group."""
        return self._placed.get(int(self.labels[fragment])) or {fragment: Pose()}

    def between(self, a: int, b: int) -> Pose | None:
        """Where b is held in a's frame, if they are in one group."""
        group = self.of(a)
        return group[a].inverse() @ group[b] if b in group else None

    def from_larger(self, join: Join) -> Join:
        """The join as seen from the larger group, which is the cheaper one to leave in place."""
        return join if len(self.of(join.a)) >= len(self.of(join.b)) else join.swapped()

    def brought(self, join: Join) -> dict[int, Pose]:
        """The poses that the join would give b's group, in the frame of a's."""
        moving = self.of(join.b)
        move = self.of(join.a)[join.a] @ join.pose @ moving[join.b].inverse()
        return {fragment: move @ pose for fragment, pose in moving.items()}

    def dissolve(self, fragment: int) -> list[int]:
        """Break the fragment's group into groups of one, and list them."""
        members = list(self._placed.pop(int(self.labels[fragment]), [fragment]))
        self.labels[members] = members
        return members

    def join(self, join: Join) -> None:
        if self.labels[join.a] == self.labels[join.b]:
            return
        join = self.from_larger(join)
        label, brought = int(self.labels[join.a]), self.brought(join)
        self._placed[label] = self.of(join.a) | brought
        self._placed.pop(int(self.labels[join.b]), None)
        self.labels[list(brought)] = label
