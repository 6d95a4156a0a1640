"""The cells that grids and strips fill, and the words for what lies in them.

A *node* is one way for a fragment to fill a cell. Node i is fragment i as it was scanned. Where pieces
may lie either way up, node n + i is the same fragment turned end to end.

A *seam* is (side, a, b): node b lies to the `Side.RIGHT` of node a, or `Side.BELOW` it. A table of seams
is an integer array of shape (k, 3).
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.model import JOINS, Join, Pile, Side

Seam = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Lattice:
    sides: tuple[Side, ...]
    """Where a node's next neighbours lie: to its right for strips, and below it too for a grid."""
    boxes: np.ndarray
    """(nodes, 4): the right, bottom, left and top edges of the paper, from the node's centre."""
    backs: np.ndarray
    """(nodes,): the node that is the other face of two-sided paper, or -1."""
    fragments: int

    @classmethod
    def of(cls, pile: Pile, kind: str, boxes: np.ndarray, *, turning: bool = False) -> "Lattice":
        """`boxes` are those of the fragments."""
        sides, backs = (Side.RIGHT,) if kind == "strips" else (Side.RIGHT, Side.BELOW), pile.backs
        if turning:
            boxes = np.concatenate([boxes, -np.roll(boxes, 2, axis=1)])
            backs = np.concatenate([backs, np.where(backs < 0, -1, backs + len(pile))])
        return cls(sides, boxes, backs, len(pile))

    @property
    def nodes(self) -> int:
        return len(self.boxes)

    @property
    def turning(self) -> bool:
        return self.nodes > self.fragments

    @property
    def steps(self) -> np.ndarray:
        """(sides, 2): from a cell to the next one on each of `sides`."""
        return np.eye(2, dtype=int)[: len(self.sides)]

    @property
    def sizes(self) -> np.ndarray:
        """(nodes, 2): the paper's width and height."""
        return self.boxes[:, :2] - self.boxes[:, 2:]

    @cached_property
    def usual_size(self) -> np.ndarray:
        return np.median(self.sizes, axis=0)

    def turned(self, nodes: np.ndarray) -> np.ndarray:
        """The same fragments the other way up, in a lattice that is `turning`."""
        return (nodes + self.fragments) % self.nodes

    def on_the_back(self, side: int, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two nodes of the same seam on the other face, where left and right change places."""
        return (self.backs[b], self.backs[a]) if side == Side.RIGHT else (self.backs[a], self.backs[b])

    def offsets(self, side: int, a: np.ndarray, b: np.ndarray, slide: np.ndarray) -> np.ndarray:
        """(k, 2): from node a's centre to node b's, with b `slide` pixels further along the seam."""
        first, second = self.boxes[a], self.boxes[b]
        if side == Side.RIGHT:
            return np.stack([first[:, 0] - second[:, 2], first[:, 3] - second[:, 3] + slide], axis=1)
        middles = (first[:, 0] + first[:, 2] - second[:, 0] - second[:, 2]) / 2
        return np.stack([middles + slide, first[:, 1] - second[:, 3]], axis=1)

    def seam_of(self, join: Join) -> tuple[Seam, tuple[float, float]] | None:
        """A join's seam and its offset (see `offsets`); None if this kind of paper has no such seam."""
        turned = abs(join.pose.turn) > math.pi / 2
        if join.side is Side.TEAR or join.side % 2 not in self.sides or (turned and not self.turning):
            return None
        a, b = join.a, join.b + turned * self.fragments
        if join.side in self.sides:
            return (join.side, a, b), (join.pose.x, join.pose.y)
        return (join.side % 2, b, a), (-join.pose.x, -join.pose.y)

    def joins(self, seams: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """`JOINS` for a table of seams, each in its first fragment's own frame and not yet rated."""
        side, a, b = seams.T
        turned, other_turned = a >= self.fragments, b >= self.fragments
        joins = np.zeros(len(seams), JOINS)
        joins["a"], joins["b"], joins["side"] = a % self.fragments, b % self.fragments, side + 2 * turned
        joins["pose"][:, :2] = offsets * np.where(turned, -1, 1)[:, None]
        joins["pose"][:, 2] = np.pi * (turned != other_turned)
        return joins
