"""Rigid clusters of pieces on the lattice."""

from functools import cached_property

import numpy as np

from engine.grid.scores import Seam
from engine.model.tables import clusters_of

Cell = tuple[int, int]
EMPTY = -1


class Clusters:
    """An unchanging arrangement, as arrays. A piece's edge k faces `directions[k]`."""

    def __init__(self, steps: np.ndarray, labels: np.ndarray, cells: np.ndarray) -> None:
        self.steps = steps
        self.directions = np.concatenate([steps, -steps])
        _, self.labels, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.order = np.argsort(self.labels, kind="stable")
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.cells = cells - np.minimum.reduceat(cells[self.order], self.starts)[self.labels]
        self.extents = np.maximum.reduceat(self.cells[self.order], self.starts) + 1
        areas = self.extents.prod(1)
        self._origins = np.cumsum(areas) - areas
        self._canvas = np.full(areas.sum() + 1, EMPTY)
        self._canvas[self._spots(self.labels, *self.cells.T)] = np.arange(len(labels))

    @classmethod
    def joined(cls, steps: np.ndarray, count: int, seams: np.ndarray) -> "Clusters":
        """The clusters that a table of seams makes of `count` pieces."""
        builder = Builder.apart(steps, count)
        for side, a, b in seams.tolist():
            builder.make((side, a, b))
        return builder.built()

    def __len__(self) -> int:
        return len(self.sizes)

    def members_of(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pieces of some clusters, end to end: which of the `labels` each has, and the piece."""
        which, index = spread(self.starts[labels], self.sizes[labels])
        return which, self.order[index]

    def at(self, labels: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The piece in each cluster's cell, or `EMPTY`."""
        return self._canvas[self._spots(labels, x, y)]

    def _spots(self, labels: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        width, height = self.extents[:, 0][labels], self.extents[:, 1][labels]
        inside = (x >= 0) & (y >= 0) & (x < width) & (y < height)
        return np.where(inside, self._origins[labels] + y * width + x, -1)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """(pieces, edges): the piece across each edge, or `EMPTY`."""
        around = self.cells[:, None] + self.directions
        return self.at(self.labels[:, None], around[..., 0], around[..., 1])

    @cached_property
    def seams(self) -> np.ndarray:
        """(n, 3): every pair that touches, as (side, a, b)."""
        a, side = np.nonzero(self.neighbours[:, : len(self.steps)] != EMPTY)
        return np.stack([side, a, self.neighbours[a, side]], axis=1)

    @cached_property
    def straight_cuts(self) -> np.ndarray:
        """(n,): the number of the cut between two rows or two columns on which each of `seams` lies."""
        side, a, _ = self.seams.T
        keys = (self.labels[a] * 2 + side) * 2 * len(self.labels) + self.cells[a, side]
        return np.unique(keys, return_inverse=True)[1]

    @property
    def gaps(self) -> np.ndarray:
        """(clusters,): the share of the cells within each cluster's bounds that are empty."""
        return np.maximum(1 - self.sizes / self.extents.prod(1), 0)

    @property
    def holed(self) -> float:
        """The share of pieces with a one-cell hole at their right."""
        beyond = self.at(self.labels, *(self.cells + 2 * self.steps[0]).T)
        return float(((self.neighbours[:, 0] == EMPTY) & (beyond != EMPTY)).mean())

    def open_ends(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """The pieces that could still be the first of a seam with this side, and the second."""
        first, second = (self.neighbours[:, edge] == EMPTY for edge in (side, side + len(self.steps)))
        return np.flatnonzero(first), np.flatnonzero(second)

    def edges_of(self, seams: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], ...]:
        """The first and the second edges of a table of seams, as indices for arrays like `neighbours`."""
        side, a, b = seams.T
        return (a, side), (b, side + len(self.steps))

    def by_edge(self, values: np.ndarray) -> np.ndarray:
        """Like `neighbours`: a value for each of `seams`, put at both its edges; 0 at an open edge."""
        table = np.zeros(self.neighbours.shape)
        first, second = self.edges_of(self.seams)
        table[first] = table[second] = values
        return table

    def free_edges(self, seams: np.ndarray) -> np.ndarray:
        """How many of the two edges of each of seams (n, 3) are open."""
        return np.sum([self.neighbours[edges] == EMPTY for edges in self.edges_of(seams)], axis=0)

    def held_by(self, seams: np.ndarray) -> "Clusters":
        """What is left when only these of the made seams (n, 3) hold."""
        return Clusters(self.steps, clusters_of(len(self.labels), seams[:, 1], seams[:, 2]), self.cells)

    def holds(self, seams: np.ndarray) -> np.ndarray:
        """Which of seams (n, 3) are made."""
        return self.neighbours[seams[:, 1], seams[:, 0]] == seams[:, 2]


class Builder:
    """An arrangement that is being merged, one seam at a time."""

    def __init__(self, steps: np.ndarray, labels: np.ndarray, cells: np.ndarray) -> None:
        self._steps = steps
        self._moves: list[Cell] = [(x, y) for x, y in steps.tolist()]
        self.labels: list[int] = labels.tolist()
        self.cells: list[Cell] = [(x, y) for x, y in cells.tolist()]
        self._filled: dict[int, dict[Cell, int]] = {}
        for piece, (label, cell) in enumerate(zip(self.labels, self.cells, strict=True)):
            self._filled.setdefault(label, {})[cell] = piece

    @classmethod
    def apart(cls, steps: np.ndarray, count: int) -> "Builder":
        return cls(steps, np.arange(count), np.zeros((count, 2), int))

    def closes(self, seam: Seam) -> list[Seam] | None:
        """All the seams that making this one would close; None if it is made already or cannot be."""
        mover, host, dx, dy = self._motion(seam)
        if mover == host:
            return None
        there, closed = self._filled[host], []
        for (x, y), piece in self._filled[mover].items():
            x, y = x + dx, y + dy
            if (x, y) in there:
                return None
            for side, (across, down) in enumerate(self._moves):
                if (other := there.get((x + across, y + down))) is not None:
                    closed.append((side, piece, other))
                if (other := there.get((x - across, y - down))) is not None:
                    closed.append((side, other, piece))
        return closed

    def make(self, seam: Seam) -> bool:
        """Merge the seam's two clusters, unless they are one already or would overlap."""
        mover, host, dx, dy = self._motion(seam)
        moved = (
            {}
            if mover == host
            else {(x + dx, y + dy): piece for (x, y), piece in self._filled[mover].items()}
        )
        if not moved or not self._filled[host].keys().isdisjoint(moved):
            return False
        for cell, piece in moved.items():
            self.labels[piece], self.cells[piece] = host, cell
        self._filled[host] |= moved
        del self._filled[mover]
        return True

    def built(self) -> Clusters:
        return Clusters(self._steps, np.array(self.labels), np.array(self.cells))

    def _motion(self, seam: Seam) -> tuple[int, int, int, int]:
        """The smaller cluster, the larger, and the shift that brings the one to the other."""
        side, a, b = seam
        (ax, ay), (bx, by), (across, down) = self.cells[a], self.cells[b], self._moves[side]
        dx, dy, first, second = ax + across - bx, ay + down - by, self.labels[a], self.labels[b]
        smaller = len(self._filled[second]) <= len(self._filled[first])
        return (second, first, dx, dy) if smaller else (first, second, -dx, -dy)


def spread(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of a list, each element's run and its index."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) + (starts - np.cumsum(counts) + counts)[run]
