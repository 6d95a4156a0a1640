"""The candidate seams of a batch, and which places are still worth a search."""

from functools import cached_property

import numpy as np

from engine.assembly.columns.merges import Assembly
from engine.matching.places import WINDOW, Places, any_stagger, likely_staggers, places_beside
from engine.matching.score import Scorer, as_encoded
from engine.matching.search import Search
from engine.matching.views import Views
from engine.model.seams import NO_SEAMS, joined, seen
from engine.work import Progress

PER_SIDE = 48  # shreds that are judged in full for one side of a loose shred, over all its places
PER_PLACE = 4, 12  # and for one place, at least and at most
EXPLORERS = 60, 300  # a tenth of the shreds look for neighbours at every stagger: at least, and at most
WORTH_KEEPING = 0.5  # log odds of a seam, or of its whole place
THINNED = 0.6  # once the pool is down to this share, new shreds come to the top, so places ask again


class Candidates:
    def __init__(self, views: Views, seed: int, seams: np.ndarray = NO_SEAMS) -> None:
        self.views, self.seams, self._rng = views, seams, np.random.default_rng(seed)
        self._asked, self._pool = np.zeros(0, np.int64), np.inf

    @cached_property
    def _search(self) -> Search:
        return Search(self.views)

    def explore(self, assembly: Assembly, scorer: Scorer, progress: Progress) -> np.ndarray:
        """Search beside a few shreds without trusting the machine's staggers, and return what was found."""
        room = assembly.open_slots & self.views.inked.repeat(6)
        # Strips start level at the top of their page, unless an end is torn off.
        pieces = self.views.pieces
        unusual = pieces.chopped | (np.abs(np.diff(pieces.spans)[:, 0] - pieces.length) > WINDOW)
        able = np.flatnonzero(room.reshape(-1, 6)[:, :4].any(1) & unusual)
        count = int(np.clip(len(able) / 10, *EXPLORERS))
        asking = np.isin(np.arange(len(self.views.inked)), self._rng.permutation(able)[:count])
        staggers = any_stagger(scorer.machine, self.views)
        places = places_beside(self.views, scorer.machine, assembly.clusters, room, asking, staggers)
        return self._add(self._rightwards(places, assembly), room, PER_PLACE[0], scorer, progress)

    def search(self, assembly: Assembly, scorer: Scorer, progress: Progress, *, blank: bool) -> None:
        """For every open place whose neighbours are new. `blank` shreds can wait until there are holes."""
        taking_part = self.views.inked | blank
        room, staggers = (
            assembly.open_slots & taking_part.repeat(6),
            likely_staggers(scorer.machine, self.views),
        )
        places = places_beside(self.views, scorer.machine, assembly.clusters, room, taking_part, staggers)
        places = self._rightwards(places, assembly)
        if not THINNED * self._pool < room.sum() < self._pool / THINNED:
            self._asked, self._pool = self._asked[:0], room.sum()
        signatures = places.signatures()
        places, self._asked = (
            places.where(~np.isin(signatures, self._asked)),
            np.union1d(self._asked, signatures),
        )
        self._add(
            places, room, int(np.clip(PER_SIDE / (2 * len(staggers) + 1e-9), *PER_PLACE)), scorer, progress
        )

    def _rightwards(self, places: Places, assembly: Assembly) -> Places:
        """A loose shred looks only right and down, since its other neighbours look towards it."""
        clusters, anchors = assembly.clusters, places.anchors
        own = np.minimum(anchors["a"], anchors["b"]) >> 2
        return places.where((anchors["a"] < anchors["b"]) | (clusters.sizes[clusters.labels[own]] > 1))

    def _add(
        self, places: Places, room: np.ndarray, count: int, scorer: Scorer, progress: Progress
    ) -> np.ndarray:
        rough = self._search.best_for(places, room, count, progress)
        found = scorer.judged(rough)
        found = found[np.maximum(found["score"], rough["score"]) > WORTH_KEEPING]
        seams = joined(found, self.seams)
        seams = seen(seams, as_encoded(self.views, seams))
        drops = np.rint(seams["drop"] / 3).astype(np.int64) * ~seams["end"] + 4096 * seams["end"]
        keys = (seams["a"].astype(np.int64) * len(self.views) + seams["b"]) * 16384 + drops
        self.seams = seams[np.unique(keys, return_index=True)[1]]
        return found
