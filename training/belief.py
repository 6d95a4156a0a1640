"""The network behind `--method best`, trained on joins tried at every stage of half-finished pages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

from engine.model import Constraints, Pile
from engine.torn.best.belief import features
from engine.torn.best.candidates import estimate_fray
from engine.torn.best.fit import fitted
from engine.torn.best.growth import Growth
from engine.torn.best.partners import likely_seams
from engine.torn.best.trials import tried
from engine.torn.clusters import Clusters
from engine.torn.outlines import Outlines
from engine.torn.seams import SHORTEST, surveyed
from engine.torn.weights import Weights
from training.piles import TornPile

STAGES = 0.0, 0.4, 0.7, 0.9, 1.0  # shares of a page's joins already made when the rest are tried
PARTNERS = 20  # per piece, about as many as the method itself tries
RIGHT, WRONG = 8, 16  # units from the true place; alignments in between teach nothing
HIDDEN = 24
PENALTY = 0.3  # keeps the network near linear, so that it carries over to paper unlike ours


class Examples(NamedTuple):
    features: np.ndarray
    right: np.ndarray


def examples(pile: TornPile, rng: np.random.Generator) -> Iterator[Examples]:
    """Search as the method does, label what it finds, make some of the true joins, and search again."""
    outlines, count = Outlines.of(pile.fragments), len(pile.fragments)
    torn = ~outlines.border
    fray = estimate_fray(outlines, likely_seams(outlines, torn, per_piece=1))
    growth = Growth(Clusters(Pile.of(pile.fragments), outlines, fray, Constraints(), np.arange(count)), {})
    clusters = growth.clusters
    true = np.zeros(0, growth.candidates.dtype)
    for stage in STAGES:
        for index in rng.permutation(len(true)):
            if len(clusters.made) < stage * (count - 1) and clusters.apart(true[index]):
                growth.make(tried(clusters, true[index : index + 1]), 0)
        free = torn & ~growth.taken
        seams = surveyed(
            outlines, fitted(outlines, likely_seams(outlines, free, per_piece=PARTNERS), fray), fray
        )
        trials = tried(clusters, seams[(seams["length"] >= SHORTEST) & growth.still_open(seams)])
        error = pile.truth.errors(outlines, trials.proposals)
        true = np.r_[true, trials.proposals[error < RIGHT]]
        clear = trials.possible & ((error < RIGHT) | (error > WRONG))
        yield Examples(features(trials.tallies, fray)[clear], error[clear] < RIGHT)


def train(found: Sequence[Examples], seed: int) -> Weights:
    rows, right = map(np.concatenate, zip(*found, strict=True))
    mean, spread = rows.mean(0), rows.std(0) + 1e-3
    network = MLPClassifier(
        (HIDDEN,), alpha=PENALTY, batch_size=512, learning_rate_init=0.003, tol=2e-5, random_state=seed
    )
    network.fit((rows - mean) / spread, right)
    hidden = network.coefs_[0] / spread[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": network.intercepts_[0] - mean @ hidden,
        "output": network.coefs_[1][:, 0],
        "output_bias": network.intercepts_[1],
    }
