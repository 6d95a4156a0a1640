"""The pattern that a shredder's cuts make, which lets one assembler serve all cut paper.

A page is a set of cells, and a *node* is one way for a fragment to fill a cell. Where pieces may lie
either way up, node n + i is fragment i turned over end to end. A node's *twin* is that turned node, or
the other face of two-sided paper: whatever is built from nodes is built, mirrored, from their twins.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.model import Join, Pile, Side

STRIPS = np.array([[1, 0]])
GRID = np.array([[1, 0], [0, 1]])
BRICKS = np.array([[1, 1], [0, 2], [1, -1]])  # lower right, below, upper right, in half lengths
BELOW = 1  # the index of the downward step in GRID and BRICKS

Seam = tuple[int, int, int]
"""(step, a, b): node b fills the cell one step on from node a."""


@dataclass(frozen=True, eq=False)
class Lattice:
    steps: np.ndarray
    """(steps, 2): from a cell to each neighbour to its right or below it."""
    twins: np.ndarray
    """(nodes,): each node's twin, or -1."""
    boxes: np.ndarray
    """(nodes, 4): the right, bottom, left and top edges of the paper, from the node's centre."""
    overlap: np.ndarray
    """(steps,): how far two neighbours in staggered paper usually run side by side, in pixels."""
    fragments: int

    @classmethod
    def of(cls, pile: Pile, steps: np.ndarray, boxes: np.ndarray, *, turning: bool = False) -> "Lattice":
        count = len(pile)
        twins = np.roll(np.arange(2 * count), count) if turning else pile.backs
        boxes = np.concatenate([boxes, -np.roll(boxes, 2, axis=1)]) if turning else boxes
        return cls(steps, twins, boxes, np.zeros(len(steps)), count)

    @classmethod
    def stored(cls, pile: Pile, extras: Mapping[str, np.ndarray]) -> "Lattice":
        return cls(extras["steps"], extras["twins"], extras["boxes"], extras["overlap"], len(pile))

    def extras(self) -> dict[str, np.ndarray]:
        return {"steps": self.steps, "twins": self.twins, "boxes": self.boxes, "overlap": self.overlap}

    @property
    def nodes(self) -> int:
        return len(self.twins)

    @property
    def turning(self) -> bool:
        return self.nodes > self.fragments

    @cached_property
    def mirror(self) -> np.ndarray:
        """Multiplies a cell to give its twin's cell."""
        return np.array([-1, -1 if self.turning else 1])

    @cached_property
    def cell(self) -> np.ndarray:
        """The width and height in pixels of one unit of `steps`."""
        sizes = np.median(self.boxes[:, :2] - self.boxes[:, 2:], axis=0)
        return sizes / np.maximum(self.steps.max(0), 1)

    def side(self, step: int) -> Side:
        return Side.RIGHT if self.steps[step, 0] else Side.BELOW

    def ends(self, step: int) -> tuple[Side, Side]:
        """The ends of a seam's first and second node from which it is measured."""
        down = self.steps[step, 1]
        return Side.BELOW if down > 0 else Side.ABOVE, Side.BELOW if down < 0 else Side.ABOVE

    def twin_step(self, step: int) -> tuple[int, bool]:
        """The step between the twins of a seam's nodes, and whether it runs from b's twin to a's."""
        mirrored = self.steps[step] * self.mirror
        backward = tuple(mirrored) < (0, 0)
        return self.steps.tolist().index((-mirrored if backward else mirrored).tolist()), backward

    def with_twin(self, seam: Seam) -> list[Seam]:
        step, a, b = seam
        twin_a, twin_b = int(self.twins[a]), int(self.twins[b])
        if min(twin_a, twin_b) < 0:
            return [seam]
        twin_step, backward = self.twin_step(step)
        return [seam, (twin_step, twin_b, twin_a) if backward else (twin_step, twin_a, twin_b)]

    def offsets(self, step: int, a: np.ndarray, b: np.ndarray, slide: np.ndarray | float = 0.0) -> np.ndarray:
        """(n, 2): from node a's centre to node b's, with b `slide` pixels further along the seam."""
        first, second = self.boxes[a], self.boxes[b]
        across, down = self.steps[step]
        if not across:
            middles = (first[:, 0] + first[:, 2] - second[:, 0] - second[:, 2]) / 2
            return np.stack([middles + slide, first[:, 1] - second[:, 3]], axis=1)
        own_end, other_end = self.ends(step)
        drop = first[:, own_end] - second[:, other_end] - down * self.overlap[step] + slide
        return np.stack([first[:, 0] - second[:, 2], drop], axis=1)

    def seams_of(self, join: Join) -> list[Seam]:
        """The seam that a join stands for, and its twin; none if no shredder of this kind could cut it."""
        if join.side is Side.TEAR:
            return []
        turned = abs(join.pose.turn) > math.pi / 2
        if turned and not self.turning:
            return []
        a, b, drop = join.a, join.b + turned * self.fragments, join.pose.y
        if join.side in (Side.LEFT, Side.ABOVE):
            a, b, drop = b, a, -drop
        steps = [step for step in range(len(self.steps)) if self.side(step) == join.side % 2]
        misses = [abs(self.offsets(step, np.array([a]), np.array([b]))[0, 1] - drop) for step in steps]
        return self.with_twin((steps[int(np.argmin(misses))], a, b)) if steps else []
