"""Zones: the parts of a large case that are reassembled apart, so a decision costs a page, not a bag."""

import numpy as np

from engine.model import Layout, Pile

ONE_ZONE_UP_TO = 1000  # fragments; so few are quick enough to reassemble whole
ZONE_SIZE = 300  # fragments; clusters that lean together share a zone up to about a page and a half
LOOSE_SIZE = 40  # fragments; a cluster this small is part of some page, so it may overfill a zone


class Unions:
    """Disjoint sets of 0..n-1, each known by its lowest member."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))
        self._sizes = [1] * count

    def find(self, item: int) -> int:
        while self._parents[item] != item:
            self._parents[item] = self._parents[self._parents[item]]
            item = self._parents[item]
        return item

    def size(self, item: int) -> int:
        return self._sizes[self.find(item)]

    def unite(self, a: int, b: int) -> None:
        low, high = sorted((self.find(a), self.find(b)))
        if low != high:
            self._parents[high] = low
            self._sizes[low] += self._sizes[high]

    def labels(self) -> np.ndarray:
        return np.array([self.find(item) for item in range(len(self._parents))])


def split_into_zones(pile: Pile, first: Layout, candidates: np.ndarray) -> np.ndarray:
    """(n,): each fragment's zone, from 0: a page, its back, and the loose pieces that lean to it."""
    if len(pile) <= ONE_ZONE_UP_TO:
        return np.zeros(len(pile), np.int32)
    zones = Unions(len(pile))
    for a, b in (*first.joins[["a", "b"]].tolist(), *enumerate(pile.backs.tolist())):
        if b >= 0:
            zones.unite(a, b)
    page_sizes = np.bincount(first.pages + 1)
    page_sizes[0] = 1
    loose = page_sizes[first.pages + 1] <= LOOSE_SIZE
    for leanings in (first.links, candidates[loose[candidates["a"]] | loose[candidates["b"]]]):
        for a, b in leanings[np.argsort(-leanings["confidence"], kind="stable")][["a", "b"]].tolist():
            smaller, larger = sorted((zones.size(a), zones.size(b)))
            if smaller + larger <= (ONE_ZONE_UP_TO if smaller <= LOOSE_SIZE else ZONE_SIZE):
                zones.unite(a, b)
    return np.unique(zones.labels(), return_inverse=True)[1].astype(np.int32)
