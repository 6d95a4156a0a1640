"""Strips that are joined side by side, seen every way that the paper can lie."""

import numpy as np

from engine.cut.lattice import Lattice
from engine.cut.pages import components


class Chains:
    """Each chain is held with its images: upside down, and from behind if the paper is two-sided."""

    def __init__(self, lattice: Lattice) -> None:
        self._lattice, nodes = lattice, np.arange(lattice.nodes)
        self.next = np.full(lattice.nodes, -1)
        """The node at each node's right, or -1."""
        backs = np.where(lattice.backs < 0, nodes, lattice.backs)
        self._paper = np.minimum(nodes % lattice.fragments, backs % lattice.fragments)
        self._right_edges = np.minimum(nodes, np.where(lattice.backs < 0, nodes, lattice.turned(backs)))

    def images(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(2, images, k): the first and second nodes of every seam that is the same join of paper."""
        lattice = self._lattice
        faces = [(a, b), lattice.on_the_back(0, a, b)]
        faces[1] = tuple(np.where(np.minimum(*faces[1]) < 0, faces[0], faces[1]))
        turned = [(lattice.turned(second), lattice.turned(first)) for first, second in faces]
        return np.array(faces + turned).swapaxes(0, 1)

    def edges(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(2, k): numbers for the two edges of paper that each seam takes up, however it is seen."""
        return self._right_edges[[a, self._lattice.turned(b)]]

    def is_open(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (self.next[a] < 0) & (self.next[self._lattice.turned(b)] < 0)

    def join(self, a: np.ndarray, b: np.ndarray) -> None:
        firsts, seconds = self.images(a, b)
        self.next[firsts] = seconds

    @property
    def seams(self) -> np.ndarray:
        a = np.flatnonzero(self.next >= 0)
        return np.column_stack([np.zeros_like(a), a, self.next[a]])

    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """(nodes,) each: a label for each chain, and one that it shares with its images."""
        chains, sheets = components(self.seams, len(self.next)), np.full(len(self.next), len(self.next))
        np.minimum.at(sheets, chains, self._paper)
        return chains, sheets[chains]
