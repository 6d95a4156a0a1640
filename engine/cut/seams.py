"""The weight of evidence for any seam, under the operator's decisions."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from engine.cut.lattice import Lattice, Seam
from engine.cut.margin_model import MarginModel
from engine.cut.ranking import best_of_tiles, find, pair_keys
from engine.cut.scoring.margins import INKED_EDGE
from engine.model import Side
from engine.work import Progress, in_tiles, silent

TILE = 1500  # nodes; a pile this small is one tile, which is then kept
FAVOURITES = 5  # per edge: ranking the whole pile is slow, so these are kept for every later use
SOFTENING = 12.0  # nats; scores far beyond this come from much ink, not from more certainty
LONGER = 4  # times as much along a whole strip, which crosses many more lines
WORST = -9.0  # nats; a true seam can look this bad where a blot or a fold spoils it
WRONG_END = 2.0  # nats against a wrong guess at which end of its cell a short shred lies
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
        *,
        one_face: bool = False,
    ) -> None:
        """`rejected` seams and `borders` (node, side) are in the lattice's own numbering.

        With `one_face`, `nodes` are all the nodes, nothing is computed ahead, and backs do not count.
        """
        self._one_face = one_face
        self.lattice, self.nodes = lattice, nodes
        self.local = np.full(lattice.nodes + 1, -1)
        self.local[nodes] = np.arange(len(nodes))
        self.twins = self.local[lattice.twins[nodes]]
        steps = range(len(lattice.steps))
        self._first, self._second, self._slid = (
            [extras[f"{name}{step}"] for step in steps] for name in ("first", "second", "slid")
        )
        if not one_face:
            self._first = [codes[nodes].astype(np.float32) for codes in self._first]
            self._second = [codes[nodes].astype(np.float32) for codes in self._second]
            self._slid = [self._among_nodes(slid) for slid in self._slid]
        self._slid_keys = [pair_keys(slid["a"], slid["b"]) for slid in self._slid]
        self._mixing = float(extras.get("mixing", 0))
        self._levels = (
            extras["levels"][..., nodes]
            if "levels" in extras
            else np.zeros((len(steps), 2, len(nodes)), np.float32)
        )
        self._shortfall = extras["shortfall"][nodes] if "shortfall" in extras else np.zeros((len(nodes), 4))
        self._turned = nodes >= lattice.fragments
        upright = extras["upright"][nodes % lattice.fragments] if lattice.turning else np.zeros(len(nodes))
        self.upright = np.where(self._turned, -upright, upright)
        self.margins = extras["margins"][nodes]
        depths = extras.get("depths")
        self.depths = np.zeros((len(nodes), 4), int) if depths is None else depths[nodes]
        self.margin_model = (
            None if depths is None or one_face else MarginModel(depths[extras["margins"].any(1)])
        )
        self.profiles = (
            extras["profiles"][nodes].astype(np.float32) if "profiles" in extras and not one_face else None
        )
        self.closed = np.zeros((len(nodes) + 1, 4), bool)
        for node, side in borders:
            self.closed[self.local[node], side] = True
        barred = self.locally(rejected)
        self._barred = [np.unique(pair_keys(*barred[barred[:, 0] == step, 1:].T)) for step in steps]
        everyone = np.arange(len(nodes))
        self._memory: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._tile: list[np.ndarray] = []
        if 0 < len(nodes) <= TILE and not one_face:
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
            elif self._one_face:
                weights[chosen] = self._weights(step, a, b)
            else:
                weights[chosen] = self._remembered(step, pair_keys(a, b))
        return weights

    def _remembered(self, step: int, keys: np.ndarray) -> np.ndarray:
        """Each round of growth asks about much the same seams as the last."""
        known, weights = self._memory.get(step, (np.zeros(0, int), np.zeros(0, np.float32)))
        keys, which = np.unique(keys, return_inverse=True)
        new = keys[~find(known, keys)[0]]
        places = np.searchsorted(known, new)
        weights = np.insert(weights, places, self._weights(step, new >> 32, new & 0xFFFFFFFF))
        known = np.insert(known, places, new)
        self._memory[step] = known, weights
        return weights[np.searchsorted(known, keys)][which]

    def blank(self, seams: np.ndarray) -> np.ndarray:
        """Which of seams (n, 3) have no ink near either edge."""
        return self.margins_of(seams).min(0) > INKED_EDGE

    def margins_of(self, seams: np.ndarray) -> np.ndarray:
        """(2, n): the log odds that each edge of each seam is a page's border."""
        step, a, b = seams.T
        side = (self.lattice.steps[step, 0] == 0).astype(int)
        return np.stack([self.margins[a, side], self.margins[b, side + 2]])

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
        if keep <= FAVOURITES and len(a) == len(b) == len(self):
            return self.favourites[step]
        return self._ranked(step, a, b, keep, progress)

    def _ranked(self, step: int, a: np.ndarray, b: np.ndarray, keep: int, progress: Progress) -> np.ndarray:
        def tile(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            weights = self.block(step, a, seconds)
            return seconds, weights, np.broadcast_to(0.0, weights.shape)

        tiles = np.array_split(b, -(-len(a) * len(b) // TILE**2))
        return best_of_tiles(
            a,
            in_tiles(tile, tiles, "Ranking candidates", progress) if len(tiles) > 1 else map(tile, tiles),
            keep,
        )

    @cached_property
    def favourites(self) -> list[np.ndarray]:
        """For each step, `SCORED`: the best few seams of every edge."""
        everyone = np.arange(len(self))
        return [
            self._ranked(step, everyone, everyone, FAVOURITES, silent)
            for step in range(len(self.lattice.steps))
        ]

    def slides(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """How much further along each seam b fits best, in pixels; 0 for a poor match."""
        slides = np.zeros(len(a))
        found, where = find(self._slid_keys[step], pair_keys(a, b))
        slides[found] = self._slid[step]["slide"][where]
        return slides

    def lack(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """By how much short shreds fail to reach each seam, if they lie in their cells as was guessed."""
        own_end, other_end = self.lattice.ends(step)
        return self._shortfall[a, own_end] + self._shortfall[b, other_end]

    def scores(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The scorer's own figures, of both faces, for paired lists of nodes or a column and a row."""
        scores = self._scores(step, a, b)
        if self.lattice.turning or (not self._one_face and (self.twins >= 0).any()):
            twin_step, backward = self.lattice.twin_step(step)
            twin_a, twin_b = self.twins[a], self.twins[b]
            pair = (twin_b, twin_a) if backward else (twin_a, twin_b)
            scores += np.where((twin_a >= 0) & (twin_b >= 0), self._scores(twin_step, *pair), 0)
        return scores / 2 if self.lattice.turning else scores  # a turned twin is the same evidence again

    def _weights(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        scores = self.scores(step, a, b) - self._levels[step, 0][a] - self._levels[step, 1][b]
        if self._mixing:
            scores += self._mixing * (self._turned[a] != self._turned[b])
        softening = SOFTENING * (LONGER if len(self.lattice.steps) == 1 else 1)
        weights = softening * np.arcsinh(scores / softening)
        weights = np.where(weights > 0, weights, WORST * np.tanh(weights / WORST))
        side = self.lattice.side(step)
        barred = (a == b) | (self.twins[a] == b) | self.closed[a, side] | self.closed[b, side + 2]
        if self._shortfall.any():
            # A seam is measured from the ends of its shreds, and a short one's end may be the page's.
            lacking = self.lack(step, a, b) > 0
            weights -= WRONG_END * lacking
            if side is Side.RIGHT:
                short = self._shortfall.max(1) > 0
                unseen = np.where(lacking, 0, -WRONG_END)
                weights = np.where(short[a] | short[b], np.logaddexp(weights, unseen), weights)
        if len(self._barred[step]):
            barred |= find(self._barred[step], pair_keys(a, b))[0]
        weights[barred] = BARRED
        return weights

    def _scores(self, step: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """For paired lists of nodes, or for a column and a row of them."""
        first, second = self._first[step], self._second[step]
        if a.ndim == 1:
            chunks = [slice(start, start + 256) for start in range(0, len(a) + 1, 256)]
            scores = np.concatenate(
                [np.vecdot(first[a[chunk]], second[b[chunk]], dtype=np.float32) for chunk in chunks]
            )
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
