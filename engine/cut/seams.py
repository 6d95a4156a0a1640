"""The weight of evidence for any seam, under the operator's decisions."""

from collections.abc import Iterable, Mapping

import numpy as np

from engine.cut.lattice import Lattice, Seam
from engine.cut.ranking import best_of_tiles, find, pair_keys
from engine.work import Progress, in_tiles, silent

TILE = 1024  # nodes; a pile this small is one tile, which is then kept
SOFTENING = 12.0  # nats; scores far beyond this come from much ink, not from more certainty
WORST = -9.0  # nats; a true seam can look this bad where a blot or a fold spoils it
BARRED = -np.inf


class Seams:
    """Log-likelihood ratios between the chosen `nodes`, which are numbered from 0 here."""

    def __init__(
        self,
        lattice: Lattice,
        extras: Mapping[str, np.ndarray],
        nodes: np.ndarray,
        rejected: Iterable[Seam] = (),
        borders: Iterable[tuple[int, int]] = (),
    ) -> None:
        """`rejected` seams and `borders` (node, side) are in the lattice's own numbering."""
        self.lattice, self.nodes = lattice, nodes
        self.local = np.full(lattice.nodes + 1, -1)
        self.local[nodes] = np.arange(len(nodes))
        self.twins = self.local[lattice.twins[nodes]]
        steps = range(len(lattice.steps))
        self._first = [extras[f"first{step}"][nodes].astype(np.float32) for step in steps]
        self._second = [extras[f"second{step}"][nodes].astype(np.float32) for step in steps]
        self._slid = [self._among_nodes(extras[f"slid{step}"]) for step in steps]
        self._slid_keys = [pair_keys(slid["a"], slid["b"]) for slid in self._slid]
        self._mixing = float(extras["mixing"]) if lattice.turning else 0.0
        self._turned = nodes >= lattice.fragments
        self.margins = extras["margins"][nodes]
        self.closed = np.zeros((len(nodes) + 1, 4), bool)
        for node, side in borders:
            self.closed[self.local[node], side] = True
        barred = self.locally(rejected)
        self._barred = [np.unique(pair_keys(*barred[barred[:, 0] == step, 1:].T)) for step in steps]
        everyone = np.arange(len(nodes))
        self._tile: list[np.ndarray] = []
        if 0 < len(nodes) <= TILE:
            self._tile = [self.block(step, everyone, everyone) for step in steps]

    def __len__(self) -> int:
        return len(self.nodes)

    def locally(self, seams: Iterable[Seam]) -> np.ndarray:
        """(n, 3): those of the lattice's seams that lie between these nodes, renumbered."""
        table = np.array(list(seams), int).reshape(-1, 3)
        table[:, 1:] = self.local[table[:, 1:]]
        return table[(table >= 0).all(1)]

    def of(self, seams: np.ndarray) -> np.ndarray:
        """The weights of seams (n, 3)."""
        weights = np.zeros(len(seams))
        for step in range(len(self.lattice.steps)):
            chosen = seams[:, 0] == step
            a, b = seams[chosen, 1], seams[chosen, 2]
            if self._tile:
                weights[chosen] = self._tile[step][a, b]
            else:
                keys, which = np.unique(pair_keys(a, b), return_inverse=True)
                weights[chosen] = self._weights(step, keys >> 32, keys & 0xFFFFFFFF)[which]
        return weights

    def twin(self, seam: Seam) -> Seam | None:
        step, a, b = seam
        twins = self.lattice.with_twin((step, self.nodes[a], self.nodes[b]))[1:]
        return next(((step, int(self.local[a]), int(self.local[b])) for step, a, b in twins), None)

    def block(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(a, b): the weights of all the seams from nodes a to nodes b."""
        return self._tile[step][np.ix_(a, b)] if self._tile else self._weights(step, a[:, None], b[None])

    def best(
        self, step: int, a: np.ndarray, b: np.ndarray, keep: int, progress: Progress = silent
    ) -> np.ndarray:
        """`SCORED`: the best few seams of each of the nodes a and b."""

        def tile(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            weights = self.block(step, a, seconds)
            return seconds, weights, np.broadcast_to(0.0, weights.shape)

        tiles = np.array_split(b, -(-len(a) * len(b) // TILE**2))
        return best_of_tiles(
            a,
            in_tiles(tile, tiles, "Ranking candidates", progress) if len(tiles) > 1 else map(tile, tiles),
            keep,
        )

    def offsets(self, seams: np.ndarray) -> np.ndarray:
        """(n, 2): from centre to centre, at each seam's best slide, or at none for a poor match."""
        offsets = np.zeros((len(seams), 2))
        for step in range(len(self.lattice.steps)):
            chosen = seams[:, 0] == step
            a, b = seams[chosen, 1], seams[chosen, 2]
            slides = np.zeros(len(a))
            found, where = find(self._slid_keys[step], pair_keys(a, b))
            slides[found] = self._slid[step]["slide"][where]
            offsets[chosen] = self.lattice.offsets(step, self.nodes[a], self.nodes[b], slides)
        return offsets

    def _weights(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        scores = self._scores(step, a, b)
        if (self.twins >= 0).any():
            twin_step, backward = self.lattice.twin_step(step)
            twin_a, twin_b = self.twins[a], self.twins[b]
            pair = (twin_b, twin_a) if backward else (twin_a, twin_b)
            scores += np.where((twin_a >= 0) & (twin_b >= 0), self._scores(twin_step, *pair), 0)
        if self.lattice.turning:  # the twin is then the same evidence again, not a second face
            scores = scores / 2 + np.float32(self._mixing) * (self._turned[a] != self._turned[b])
        weights = SOFTENING * np.arcsinh(scores / SOFTENING)
        weights = np.where(weights > 0, weights, WORST * np.tanh(weights / WORST))
        side = self.lattice.side(step)
        barred = (a == b) | (self.twins[a] == b) | self.closed[a, side] | self.closed[b, side + 2]
        if len(self._barred[step]):
            barred |= find(self._barred[step], pair_keys(a, b))[0]
        weights[barred] = BARRED
        return weights

    def _scores(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For paired lists of nodes, or for a column and a row of them."""
        first, second = self._first[step], self._second[step]
        if a.ndim == 1:
            chunks = [slice(start, start + 256) for start in range(0, len(a) + 1, 256)]
            scores = np.concatenate([np.vecdot(first[a[chunk]], second[b[chunk]]) for chunk in chunks])
        else:
            scores = first[a.ravel()] @ second[b.ravel()].T
            scores = scores if a.shape[1] == 1 and b.shape[0] == 1 else scores.T
        if len(self._slid[step]):
            found, where = find(self._slid_keys[step], pair_keys(a, b))
            scores[found] = self._slid[step]["score"][where]
        return scores

    def _among_nodes(self, slid: np.ndarray) -> np.ndarray:
        slid = slid.copy()
        slid["a"], slid["b"] = self.local[slid["a"]], self.local[slid["b"]]
        return slid[(slid["a"] >= 0) & (slid["b"] >= 0)]
