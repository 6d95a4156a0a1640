"""The contact scorer of torn paper: it judges two pieces at any pose, from their stored outlines."""

from functools import cached_property

import numpy as np

from engine.assembly.free import motions
from engine.model import CONTACTS, Join, Pile, Pose, Side
from engine.model.solver import Surroundings
from engine.model.tables import swapped
from engine.torn.best import network
from engine.torn.best.features import Features, described
from engine.torn.best.icp import FINE, fitted, slid_by_ink
from engine.torn.best.shape_search import ShapeIndex, likely_alignments
from engine.torn.best.side_search import SideIndex
from engine.torn.outlines import STEP, Outlines
from engine.torn.seams import MOST_OVERLAP, SEAMS, SHORTEST, overlapping, seams_at
from engine.torn.tables import as_joins, best_first, distinct, from_table, to_table
from engine.torn.weights import shipped
from engine.work import Progress, in_tiles, silent

BY_HAND = 9  # alignments offered for a join by hand: one for each number key
TRIES_BY_HAND = 60  # rough alignments that they are chosen from
STRONGEST = 24.0  # log odds; training says nothing of differences between such sure contacts
SEAMS_PER_TILE = 128  # judged together, so that their points stay in the processor's cache


class TornScorer:
    """A `ContactScorer` that can refit. `candidates` is the case's table of `JOINS`."""

    def __init__(self, pile: Pile, outlines: Outlines, fray: float, candidates: np.ndarray) -> None:
        self.pile, self.outlines, self.fray, self.candidates = pile, outlines, fray, candidates

    @property
    def prior(self) -> float:
        return float(shipped("contacts")["prior"]) - network.pile_penalty(len(self.pile))

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """`CONTACTS` for each b at a pose in its a's frame."""

        def judge(tile: np.ndarray) -> np.ndarray:
            seams, features = self.features(tile)
            touch = seams["length"] >= SHORTEST
            contacts = np.zeros(len(seams), CONTACTS)
            contacts["side"] = Side.TEAR
            contacts["length"] = touch * seams["length"] * STEP * self.outlines.unit
            contacts["log_odds"] = touch * self.log_odds(seams, features)
            contacts["overlap"] = overlapping(self.outlines, seams, self.fray)
            return contacts

        return np.concatenate([judge(tile) for tile in _tiles(seams_at(a, b, motions.from_poses(poses)))])

    def refit(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        tiles = _tiles(seams_at(a, b, motions.from_poses(poses)))
        return motions.to_poses(np.concatenate([self.aligned(tile)["motion"] for tile in tiles]))

    def partners(
        self, fragment: int, side: Side, count: int, around: Surroundings | None = None
    ) -> np.ndarray:
        """A tear has no sides, so these lie all round the piece."""
        known = self.candidates[(self.candidates["a"] == fragment) | (self.candidates["b"] == fragment)]
        shapes, sides = self._indexes
        rough = (
            from_table(known),
            shapes.of_piece(fragment, 2 * count),
            sides.of_piece(fragment, count // 2 + 1),
        )
        seams = self.scored(np.concatenate(rough))
        seams = seams[distinct(seams, self.pile, per_pair=BY_HAND)][:count]
        return swapped(to_table(seams, seams["score"]), seams["a"] != fragment)

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        """The pair's candidates, then a deeper search. Pieces with no edge in common lie side by side."""
        known = self.candidates[np.isin(self.candidates["a"], (a, b)) & np.isin(self.candidates["b"], (a, b))]
        by_shape = likely_alignments(self.outlines, np.array([[a, b]]), per_pair=TRIES_BY_HAND)
        by_ink = SideIndex(self.outlines, np.isin(self.outlines.owners, (a, b))).of_piece(a, BY_HAND)
        seams = np.r_[from_table(known), self.scored(np.r_[by_shape, by_ink])]
        joins = [join.seen_from(a) for join in as_joins(seams[distinct(seams, self.pile, per_pair=BY_HAND)])]
        return joins or [Join(a, b, Side.TEAR, Pose(float(self.pile.sizes[[a, b], 0].mean())))]

    def aligned(self, rough: np.ndarray) -> np.ndarray:
        """`SEAMS` moved to their best fit."""
        return slid_by_ink(self.outlines, fitted(self.outlines, rough, self.fray), self.fray)

    def features(self, seams: np.ndarray) -> tuple[np.ndarray, Features]:
        """Each seam may first settle by a pixel or two, because paper warps and small errors add up."""
        return described(self.outlines, fitted(self.outlines, seams, self.fray, schedule=FINE), self.fray)

    def scored(self, rough: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """Rough `SEAMS` aligned and given their log odds as lone pairs, best first, less the impossible."""

        def score(tile: np.ndarray) -> np.ndarray:
            seams, features = described(self.outlines, self.aligned(tile), self.fray)
            seams["score"] = self.prior + self.log_odds(seams, features)
            return seams[(seams["length"] >= SHORTEST) & (seams["overlap"] <= MOST_OVERLAP)]

        rough = rough[self.pile.backs[rough["a"]] != rough["b"]]
        found = in_tiles(score, _tiles(rough), "Aligning likely partners", progress)
        return best_first(np.concatenate([np.zeros(0, SEAMS), *found]))

    def log_odds(self, seams: np.ndarray, features: Features) -> np.ndarray:
        """Two faces have one outline, so each is given half of what the shape says."""
        faces = 1 + ((self.pile.backs[seams["a"]] >= 0) & (self.pile.backs[seams["b"]] >= 0))
        shape = network.log_odds(features.shape, shipped("contacts"), "shape")
        total = shape / faces + network.log_odds(features.ink, shipped("contacts"), "ink")
        return STRONGEST * np.tanh(total / STRONGEST)

    @cached_property
    def _indexes(self) -> tuple[ShapeIndex, SideIndex]:
        everywhere = np.ones(len(self.outlines.points), bool)
        return ShapeIndex(self.outlines, everywhere), SideIndex(self.outlines, self.outlines.straight)


def _tiles(seams: np.ndarray) -> list[np.ndarray]:
    return np.array_split(seams, 1 + len(seams) // SEAMS_PER_TILE)
