"""The method as a `Solver`: orient the pieces, align and score every pair, and keep a spanning tree."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from engine.assembly.free import graphs
from engine.assembly.free.pages import standing_pages
from engine.baselines.richter.clusters import Forest
from engine.baselines.richter.features import Operations, described, operations
from engine.baselines.richter.msac import Polygon, Prior, align
from engine.baselines.richter.nearest import MappedOutlines
from engine.baselines.richter.orientation import orientation_of
from engine.baselines.richter.sequence import compatibility
from engine.baselines.richter.tree import span
from engine.baselines.richter.trust import trusted
from engine.baselines.richter.weights import shipped
from engine.errors import InputError
from engine.model import Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.torn.contact_scorer import TornScorer
from engine.torn.evidence import ALIGNMENTS_PER_PAIR, CANDIDATES_PER_PIECE, TornEvidence
from engine.torn.seams import SEAMS, SHORTEST, measured, seams_at
from engine.torn.tables import WORTH_ASKING, best_few, best_first, distinct, from_table, to_table
from engine.torn.upright import upright_votes
from engine.torn.wear import LEAST
from engine.work import Progress, in_tiles, silent

WORKING_VERSION = 6
SHARES_OUT = LEARNS = False
DIVIDER = None

FRAY = 1.0  # units by which two edges of a seam differ; the paper does not adapt to the pile
Priors = Callable[[int, int], Prior | None]


class DescribedPile:
    """A pile, described as the paper describes it."""

    def __init__(self, fragments: Sequence[Fragment]) -> None:
        self.outlines = outlines = MappedOutlines.of(fragments)
        self.polygons = [Polygon.of(outlines, piece) for piece in range(len(fragments))]
        self.features = [
            described(fragment, outlines, polygon.piece, polygon.supports)
            for fragment, polygon in zip(fragments, self.polygons, strict=True)
        ]
        self.orientations = [orientation_of(fragment.grey, fragment.mask) for fragment in fragments]

    def estimated(self, a: int, b: int) -> Prior:
        """The turn between two pieces that their Fourier estimates imply."""
        return Prior(self.orientations[a].angle - self.orientations[b].angle)

    def trusted_priors(self) -> Priors:
        """The estimates, for the pairs where the SVM trusts both."""
        sound = [trusted(orientation, shipped("orientation")) for orientation in self.orientations]
        return lambda a, b: self.estimated(a, b) if sound[a] and sound[b] else None

    def aligned(
        self,
        chosen: Sequence[tuple[int, int]],
        priors: Priors,
        *,
        count: int = 1,
        progress: Progress = silent,
    ) -> np.ndarray:
        """`SEAMS`, not yet measured: up to `count` alignments of each chosen pair."""

        def align_pair(pair: tuple[int, int]) -> np.ndarray:
            a, b = pair
            found = align(self.outlines, self.polygons[a], self.polygons[b], priors(a, b), count=count)
            return seams_at(np.full(len(found), a), np.full(len(found), b), found)

        return np.concatenate([np.zeros(0, SEAMS), *in_tiles(align_pair, chosen, "Aligning pairs", progress)])

    def all_pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.polygons)), 2))

    def operations(self, seam: np.ndarray) -> Operations | None:
        return operations(self.outlines, self.features[seam["a"]], self.features[seam["b"]], seam["motion"])

    def ranked(self, seams: np.ndarray, weights: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """The seams that have a sequence, scored by the structural SVM and best first."""
        seams = seams.copy()
        for index, seam in enumerate(seams):
            seam["score"] = compatibility(self.operations(seam), weights)
            progress("Verifying seams", index + 1, len(seams))
        return best_first(seams[np.isfinite(seams["score"])])


def propose(fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress) -> Evidence:
    if (pile.backs >= 0).any():
        raise InputError("--method paper reads one face of torn paper; use --method best with --duplex")
    pieces, weights = DescribedPile(fragments), shipped("sequence")["all"]
    priors = pieces.trusted_priors()
    seams = pieces.ranked(pieces.aligned(pieces.all_pairs(), priors, progress=progress), weights, progress)
    seams = measured(pieces.outlines, seams[best_few(seams["a"], seams["b"], CANDIDATES_PER_PIECE)], FRAY)
    clusters = Forest(pile, pieces.outlines, FRAY, Constraints(), np.arange(len(pile)))
    span(clusters, _believable(seams))
    # The paper keeps one alignment per pair. The operator needs others where that one might be chosen.
    again = pieces.aligned(_believable(seams)[["a", "b"]].tolist(), priors, count=ALIGNMENTS_PER_PAIR)
    seams = best_first(np.r_[seams, pieces.ranked(again, weights)])
    seams = seams[distinct(seams, pile, per_pair=ALIGNMENTS_PER_PAIR)]
    upright = upright_votes(fragments, pieces.outlines, clusters.labels, clusters.motions)
    return TornEvidence(
        to_table(seams, _odds(seams["score"])), pieces.outlines, LEAST._replace(fray=FRAY), upright
    ).packed()


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> TornScorer:
    """The paper has no score for pieces at a given pose, so the editor is lent that of `--method best`."""
    stored = TornEvidence.unpacked(evidence)
    return TornScorer(pile, stored.outlines, stored.wear, stored.candidates)


def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    progress("Assembling", 0, 1)
    stored = TornEvidence.unpacked(evidence)
    clusters = Forest(pile, stored.outlines, FRAY, constraints, members)
    candidates = from_table(evidence.candidates)
    candidates = measured(stored.outlines, candidates[~clusters.forbidden(candidates)], FRAY)
    candidates = best_first(candidates[candidates["length"] >= SHORTEST])
    span(clusters, _believable(candidates))
    seams, held = clusters.page_seams(), len(clusters.accepted)
    # Pieces that merely come to touch are as sure as the weakest of the tree's joins between them.
    graph = seams["a"], seams["b"], len(pile)
    crossing, tree = graphs.cuts(*graph), graphs.rooted(*graph)[1]
    tree_scores = np.append(np.where(np.arange(len(seams)) < held, np.inf, seams["score"]), np.inf)[tree]
    weakest = graphs.weakest(crossing, tree_scores)
    scores, stake = tree_scores[weakest], crossing.sum(1)[weakest]
    seams["score"] = np.minimum(scores, evidence.candidates["score"].max(initial=0))
    links = candidates[clusters.apart(candidates) & (_odds(candidates["score"]) > WORTH_ASKING)]
    joins = to_table(seams, np.where(np.arange(len(seams)) < held, np.inf, _odds(scores)), stake)
    pages, poses = standing_pages(joins, clusters.motions, stored.upright)
    progress("Assembling", 1, 1)
    return Layout(pages, poses, joins, to_table(links, _odds(links["score"])))


def _odds(scores: np.ndarray) -> np.ndarray:
    """Platt's scaling of the SVM's scores to log odds."""
    slope, intercept = shipped("sequence")["calibration"]
    return slope * scores + intercept


def _believable(seams: np.ndarray) -> np.ndarray:
    """The paper's tree takes in every piece; here a piece with no plausible join stays unplaced."""
    return seams[_odds(seams["score"]) > WORTH_ASKING / 2]
