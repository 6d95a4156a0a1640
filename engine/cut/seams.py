"""The log odds of seams as the lattice's solvers ask for them: under the decisions, and cached."""

from functools import cached_property

import numpy as np

from engine.cut.decided import Decided
from engine.cut.lattice import Seam
from engine.cut.margin_model import INKED_EDGE, MarginModel
from engine.cut.ranking import best_of_tiles, find, pair_keys
from engine.cut.scores import PileScores
from engine.work import Progress, in_tiles, silent

TILE = 1500  # nodes; a pile this small is one tile, which is then kept
FAVOURITES = 5  # per edge: ranking the whole pile is slow, so these are kept for every later use


class Seams:
    """For a lattice whose pieces lie only one way up. A seam that the decisions forbid has log odds -inf."""

    def __init__(self, scores: PileScores, decided: Decided) -> None:
        self.scores, self.decided, self.lattice = scores, decided, scores.lattice
        self.backs, self.borders = scores.lattice.backs, scores.appearance.borders
        sides, everyone, rejected = self.lattice.sides, np.arange(len(self)), decided.rejected
        self._rejected = [np.unique(pair_keys(*rejected[rejected[:, 0] == side, 1:].T)) for side in sides]
        self._memory: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._tile: list[np.ndarray] = []
        if len(self) <= TILE:
            self._tile = [self.block(side, everyone, everyone) for side in sides]

    def __len__(self) -> int:
        return self.lattice.nodes

    @cached_property
    def margin_model(self) -> MarginModel:
        return MarginModel(self.scores.appearance.depths[self.borders.any(1)])

    @cached_property
    def profiles(self) -> np.ndarray:
        """(nodes, rows): each node's mean ink by pixel row."""
        return self.scores.appearance.profiles.mean(1, dtype=np.float32)

    @cached_property
    def favourites(self) -> list[np.ndarray]:
        """For each side, `SCORED`: the best few seams of every edge."""
        everyone = np.arange(len(self))
        return [self._ranked(side, everyone, everyone, FAVOURITES, silent) for side in self.lattice.sides]

    def of(self, seams: np.ndarray) -> np.ndarray:
        """The log odds of a table of seams."""
        log_odds = np.zeros(len(seams))
        for side in self.lattice.sides:
            chosen = seams[:, 0] == side
            a, b = seams[chosen, 1], seams[chosen, 2]
            log_odds[chosen] = (
                self._tile[side][a, b] if self._tile else self._remembered(side, pair_keys(a, b))
            )
        return log_odds

    def block(self, side: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(a, b): the log odds of all the seams from nodes a to nodes b."""
        return self._tile[side][np.ix_(a, b)] if self._tile else self._log_odds(side, a[:, None], b[None])

    def best(
        self, side: int, a: np.ndarray, b: np.ndarray, keep: int, progress: Progress = silent
    ) -> np.ndarray:
        """`SCORED`: the best few seams of each of the nodes a and b."""
        if keep <= FAVOURITES and len(a) == len(b) == len(self):
            return self.favourites[side]
        return self._ranked(side, a, b, keep, progress)

    def blank(self, seams: np.ndarray) -> np.ndarray:
        """Which of a table of seams have no ink near either edge."""
        return self.borders_of(seams).min(0) > INKED_EDGE

    def borders_of(self, seams: np.ndarray) -> np.ndarray:
        """(2, k): the log odds that each edge of each seam is a page's border."""
        side, a, b = seams.T
        return np.stack([self.borders[a, side], self.borders[b, side + 2]])

    def on_the_back(self, seam: Seam) -> Seam | None:
        """The same seam on the other face of two-sided paper."""
        a, b = self.lattice.on_the_back(seam[0], *np.array(seam[1:]))
        return (seam[0], int(a), int(b)) if min(a, b) >= 0 else None

    def _ranked(self, side: int, a: np.ndarray, b: np.ndarray, keep: int, progress: Progress) -> np.ndarray:
        def tile(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            log_odds = self.block(side, a, seconds)
            return seconds, log_odds, np.broadcast_to(0.0, log_odds.shape)

        tiles = np.array_split(b, -(-len(a) * len(b) // TILE**2))
        scored = in_tiles(tile, tiles, "Ranking candidates", progress) if len(tiles) > 1 else map(tile, tiles)
        return best_of_tiles(a, scored, keep)

    def _remembered(self, side: int, keys: np.ndarray) -> np.ndarray:
        """Each round of growth asks about much the same seams as the last, so answers are kept."""
        known, log_odds = self._memory.get(side, (np.zeros(0, int), np.zeros(0, np.float32)))
        keys, which = np.unique(keys, return_inverse=True)
        new = keys[~find(known, keys)[0]]
        places = np.searchsorted(known, new)
        log_odds = np.insert(log_odds, places, self._log_odds(side, new >> 32, new & 0xFFFFFFFF))
        known = np.insert(known, places, new)
        self._memory[side] = known, log_odds
        return log_odds[np.searchsorted(known, keys)][which]

    def _log_odds(self, side: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        log_odds, borders = self.scores.log_odds(side, a, b), self.decided.borders
        forbidden = (a == b) | (self.backs[a] == b) | borders[a, side] | borders[b, side + 2]
        if len(self._rejected[side]):
            forbidden |= find(self._rejected[side], pair_keys(a, b))[0]
        log_odds[forbidden] = -np.inf
        return log_odds
