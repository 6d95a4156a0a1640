"""The contact scorer of torn paper: it judges two pieces at any pose, from their stored outlines."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from engine.assembly.free import Fits, motions
from engine.model import CONTACTS, Join, Pile, Pose, Side
from engine.model.solver import Surroundings
from engine.model.tables import swapped
from engine.nets.runtime import run
from engine.torn.features import described
from engine.torn.fitting import as_laid, fitted, settled
from engine.torn.outlines import STEP, Outlines
from engine.torn.seams import MOST_OVERLAP, SEAMS, SHORTEST, overlapping, seams_at, touch_distance
from engine.torn.search import Index
from engine.torn.tables import as_joins, best_first, distinct, from_table, to_table
from engine.torn.wear import LEVER, Wear
from engine.work import Progress, in_tiles, silent

BY_HAND = 9  # alignments offered for a join by hand: one for each number key
TRIES_BY_HAND = 60  # rough alignments that they are chosen from
PLACES = 30.0  # about how many ways each other piece could be laid against a piece
STRONGEST = 24.0  # log odds; training says nothing of differences between such sure contacts
CLEAR, LONG = (
    8.0,
    40,
)  # the log odds of a usual true contact, and the points of one that is more than a corner
SEAMS_PER_TILE = 128  # judged together, so that their points stay in the processor's cache


def prior_for(pieces: int) -> float:
    """The more pieces there are, the likelier one fits by chance."""
    return -float(np.log(PLACES * pieces))


class TornScorer:
    """A `Refitting` contact scorer. `candidates` is the case's table of `JOINS`."""

    def __init__(self, pile: Pile, outlines: Outlines, wear: Wear, candidates: np.ndarray) -> None:
        self.pile, self.outlines, self.wear, self.candidates = pile, outlines, wear, candidates

    @property
    def prior(self) -> float:
        return prior_for(len(self.pile))

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """Each seam may first settle a little, because paper warps and its scale may be off."""
        reach = touch_distance(self.wear.fray) + self.wear.loss + LEVER * self.wear.zoom
        seams = seams_at(a, b, motions.from_poses(poses))
        return self._fits(seams, lambda tile: settled(self.outlines, tile, self.wear, reach, 3)).contacts

    def refit(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> Fits:
        return self._fits(seams_at(a, b, motion), lambda tile: fitted(self.outlines, tile, self.wear))

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        """A tear has no sides, so these lie all round the piece."""
        known = self.candidates[(self.candidates["a"] == fragment) | (self.candidates["b"] == fragment)]
        seams = self.scored(np.r_[from_table(known), self.index.of_piece(fragment, 4 * count)])
        seams = seams[distinct(seams, self.pile, per_pair=BY_HAND)][:count]
        return swapped(to_table(seams, seams["score"]), seams["a"] != fragment)

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        """The pair's candidates, then a deeper search. Pieces with no edge in common lie side by side."""
        known = self.candidates[np.isin(self.candidates["a"], (a, b)) & np.isin(self.candidates["b"], (a, b))]
        index = Index(self.outlines, np.isin(self.outlines.owners, (a, b)))
        seams = np.r_[from_table(known), self.scored(index.of_piece(a, TRIES_BY_HAND, b))]
        joins = [join.seen_from(a) for join in as_joins(seams[distinct(seams, self.pile, per_pair=BY_HAND)])]
        return joins or [Join(a, b, Side.TEAR, Pose(float(self.pile.sizes[[a, b], 0].mean())))]

    def scored(self, rough: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """Rough `SEAMS` aligned and given their log odds as lone pairs, best first, less the impossible."""

        def score(tile: np.ndarray) -> np.ndarray:
            seams, features = described(self.outlines, fitted(self.outlines, tile, self.wear), self.wear)
            seams["score"] = self.prior + self.log_odds(seams, features).sum(1)
            seams = seams[(seams["length"] >= SHORTEST) & (seams["overlap"] <= MOST_OVERLAP)]
            return as_laid(self.outlines, seams, self.wear)

        rough = rough[self.pile.backs[rough["a"]] != rough["b"]]
        found = in_tiles(score, _tiles(rough), "Aligning likely partners", progress)
        return best_first(np.concatenate([np.zeros(0, SEAMS), *found]))

    def log_odds(self, seams: np.ndarray, features: np.ndarray) -> np.ndarray:
        """(k, 2): of the fit, which another sheet of the same stack would earn too, and of the ink.

        Two faces have one outline, so each is given half of what the fit says.
        """
        parts = STRONGEST * np.tanh(run("contacts-torn", features) / STRONGEST)
        shortfall = (CLEAR - parts.sum(1)).clip(0, 2 * CLEAR) * (seams["length"] / LONG).clip(0, 1)
        parts[:, 0] += self.wear.allowance * shortfall
        parts[:, 0] /= 1 + ((self.pile.backs[seams["a"]] >= 0) & (self.pile.backs[seams["b"]] >= 0))
        return parts

    @cached_property
    def index(self) -> Index:
        return Index(self.outlines, np.ones(len(self.outlines.points), bool))

    def _fits(self, placed: np.ndarray, fit: Callable[[np.ndarray], np.ndarray]) -> Fits:
        def judge(tile: np.ndarray) -> Fits:
            seams, features = described(self.outlines, fit(tile), self.wear)
            touch = seams["length"] >= SHORTEST
            parts, contacts = self.log_odds(seams, features), np.zeros(len(seams), CONTACTS)
            # A true contact may be too warped to fit, and so a bad fit must not veto a whole merge.
            parts[:, 0] = np.maximum(parts[:, 0], np.log(self.wear.misfits) - parts[:, 1])
            parts *= touch[:, None]
            contacts["side"], contacts["log_odds"] = Side.TEAR, parts.sum(1)
            contacts["length"] = touch * seams["length"] * STEP * self.outlines.unit
            contacts["overlap"] = overlapping(self.outlines, seams, self.wear.fray)
            return Fits(as_laid(self.outlines, seams, self.wear)["motion"], contacts, parts[:, 1])

        found = map(judge, _tiles(placed))
        return Fits(*map(np.concatenate, zip(*found, strict=True)))


def _tiles(seams: np.ndarray) -> list[np.ndarray]:
    return np.array_split(seams, 1 + len(seams) // SEAMS_PER_TILE)
