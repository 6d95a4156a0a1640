"""The measures of Richter, Ries and Lienhart, on simulated tears. `python -m benchmarks.torn_paper`."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.tables import heading, row
from benchmarks.torn_piles import outside, simulated, solved
from engine.baselines.richter.clusters import Forest
from engine.baselines.richter.msac import Prior
from engine.baselines.richter.solver import FRAY, DescribedPile, Priors
from engine.baselines.richter.tree import span
from engine.baselines.richter.weights import shipped
from engine.evaluate.ranking import Ranking, connected_pairs, min_overlaps, rank
from engine.model import Constraints, Pile
from engine.torn.tables import from_table
from training.piles import TornPile
from training.richter.sequence import ABLATIONS

SIZES = 16, 24, 32
PAGES = 4  # simulated, of each size; the outside pages of that size are added where present
THRESHOLDS = 0.1, 0.3, 0.5, 0.7, 0.9  # of min-overlap
PUBLISHED = {16: (0.791, 0.990, 0.992), 24: (0.663, 0.896, 0.960), 32: (0.584, 0.874, 0.946)}
PUBLISHED_ABLATION = dict(zip(ABLATIONS, (0.791, 0.725, 0.726, 0.775, 0.790), strict=True))


def strategy_overlaps(pile: TornPile, pieces: DescribedPile) -> Iterator[tuple[str, np.ndarray]]:
    """Figure 3: the min-overlap of every connected pair, under each of the four search strategies."""
    turns = pile.truth.poses[:, 2]
    strategies: dict[str, Priors] = {
        "true orientations": lambda a, b: Prior(turns[b] - turns[a], period=2 * np.pi),
        "unconstrained": lambda a, b: None,
        "Fourier": pieces.estimated,
        "Fourier with SVM": pieces.trusted_priors(),
    }
    connected = connected_pairs(pieces.outlines, pile.truth)[["a", "b"]].tolist()
    for name, priors in strategies.items():
        overlaps = min_overlaps(pieces.outlines, pieces.aligned(connected, priors), pile.truth)
        yield name, np.pad(overlaps, (0, len(connected) - len(overlaps)))


def paper_ranking(pile: TornPile, pieces: DescribedPile, aligned: np.ndarray, features: str) -> Ranking:
    """Table 1, from every pair's alignment and a complete spanning tree."""
    ranked = pieces.ranked(aligned, shipped("sequence")[features])
    everyone = np.arange(len(pile.fragments))
    clusters = Forest(Pile.of(pile.fragments), pieces.outlines, FRAY, Constraints(), everyone)
    span(clusters, ranked)
    return rank(pieces.outlines, ranked, clusters.made, pile.truth)


def main() -> None:
    overlaps: defaultdict[str, list[float]] = defaultdict(list)
    rankings: defaultdict[tuple[int, str], list[Ranking]] = defaultdict(list)
    ablation: defaultdict[str, list[float]] = defaultdict(list)
    for size in SIZES:
        for pile in (*simulated(size, PAGES), *outside(size)):
            pieces = DescribedPile(pile.fragments)
            for name, values in strategy_overlaps(pile, pieces):
                overlaps[name].extend(values)
            aligned = pieces.aligned(pieces.all_pairs(), pieces.trusted_priors())
            rankings[size, "paper"].append(paper_ranking(pile, pieces, aligned, "all"))
            evidence, layout = solved(pile.fragments)
            rankings[size, "best"].append(
                rank(pieces.outlines, from_table(evidence.candidates), from_table(layout.joins), pile.truth)
            )
            for features in ABLATIONS if size == SIZES[0] else ():
                ablation[features].append(paper_ranking(pile, pieces, aligned, features).pairs)

    heading("Recall at a min-overlap of", *map(str, THRESHOLDS), "Area under the curve")
    for name, found in overlaps.items():
        row(name, *(np.mean(np.array(found) >= value) for value in THRESHOLDS), np.mean(found))
    heading("Pieces", "Method", "mAP", "With pruning", "And the overlap check")
    for size in SIZES:
        row(size, "published, real tears", *PUBLISHED[size])
        for method in ("paper", "best"):
            row(
                size,
                f"`{method}`, {len(rankings[size, method])} pages",
                *np.mean(rankings[size, method], axis=0),
            )
    heading(f"Features, {SIZES[0]} pieces", "mAP", "Published, real tears")
    for features, precisions in ablation.items():
        row(features, np.mean(precisions), PUBLISHED_ABLATION[features])


if __name__ == "__main__":
    main()
