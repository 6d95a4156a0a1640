"""The structural SVM, with hard-negative mining (section 5.4 of the paper)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.baselines.richter.features import GAP, MATCH, Operations
from engine.baselines.richter.msac import polished
from engine.baselines.richter.sequence import best_sequence, compatibility, joint_features
from engine.baselines.richter.solver import DescribedPile
from engine.baselines.richter.weights import Weights
from engine.evaluate.ranking import RIGHTLY_ALIGNED, connected_pairs, min_overlaps
from training.piles import TornPile

FEWEST_INLIERS = 4  # the paper's definition of connected pieces
C = 1.0  # the cost of a margin violation
MINING_ROUNDS = 4
FIRST_NEGATIVES = 500  # drawn at random, for the model that mining starts from
STEPS, BATCH, RATE = 3000, 256, 0.5  # of stochastic gradient descent
ABLATIONS = {
    "all": (),
    "base": ("shape", "colour", "texture"),
    "base and shape": ("colour", "texture"),
    "base and colour": ("shape", "texture"),
    "base and texture": ("shape", "colour"),
}
"""The paper's feature combinations, by the features that each leaves out."""


class Examples(NamedTuple):
    positives: list[np.ndarray]
    """The joint features of true sequences."""
    aligned: list[Operations]
    """Pairs as MSAC aligns them."""
    right: list[bool]


def examples(pile: TornPile, pieces: DescribedPile, rng: np.random.Generator, *, pairs: int) -> Examples:
    """All of a page's true sequences, and a fair sample of `pairs` of its pairs."""
    positives = []
    for seam in connected_pairs(pieces.outlines, pile.truth):
        seam["motion"] = polished(
            pieces.outlines, pieces.polygons[seam["a"]], pieces.polygons[seam["b"]], seam["motion"]
        )
        true = pieces.operations(seam)
        if true is not None and len(true.inliers) >= FEWEST_INLIERS:
            positives.append(joint_features(true, true.inliers[np.argsort(true.inliers[:, 0])]))
    seams = pieces.aligned(rng.permutation(pieces.all_pairs())[:pairs].tolist(), lambda a, b: None)
    right = min_overlaps(pieces.outlines, seams, pile.truth) >= RIGHTLY_ALIGNED
    aligned = [pieces.operations(seam) for seam in seams]
    return Examples(
        positives, [one for one in aligned if one], right[[bool(one) for one in aligned]].tolist()
    )


def train(pages: Sequence[Examples], rng: np.random.Generator) -> Weights:
    """A model for each feature combination, and Platt's scaling for the one that is used."""
    positives, aligned, right = (
        [item for page in part for item in page] for part in zip(*pages, strict=True)
    )
    negatives = [one for one, is_right in zip(aligned, right, strict=True) if not is_right]
    weights = {
        name: _mined(np.array(positives), negatives, ~np.isin([*MATCH, *GAP, "bias"], without), rng)
        for name, without in ABLATIONS.items()
    }
    scores = np.array([compatibility(one, weights["all"]) for one in aligned])
    platt = LogisticRegression().fit(scores[np.isfinite(scores), None], np.array(right)[np.isfinite(scores)])
    return weights | {"calibration": np.r_[platt.coef_[0], platt.intercept_]}


def _mined(
    positives: np.ndarray, negatives: Sequence[Operations], used: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Train, infer the negatives' best sequences, cache those inside the margin, and train again."""
    cache: dict[tuple[int, bytes], np.ndarray] = {}
    weights = used.astype(float)
    chosen = rng.permutation(len(negatives))[:FIRST_NEGATIVES].tolist()
    for mining in range(MINING_ROUNDS + 1):
        known = len(cache)
        for index in range(len(negatives)) if mining else chosen:
            if (sequence := best_sequence(negatives[index], weights)) is not None:
                features = joint_features(negatives[index], sequence)
                if not mining or features @ weights > -1:
                    cache[index, sequence.tobytes()] = features
        if len(cache) == known:
            break
        weights = _descend(positives * used, np.array(list(cache.values())) * used, rng)
    return weights


def _descend(positives: np.ndarray, negatives: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Equation 13 by projected stochastic gradient descent: every weight but the bias stays non-negative."""
    signed = np.r_[positives, -negatives]
    weights, squares, average = np.zeros((3, signed.shape[1]))
    for step in range(STEPS):
        batch = signed[rng.integers(len(signed), size=BATCH)]
        gradient = weights / (C * len(signed)) - (batch @ weights < 1) @ batch / BATCH
        squares += gradient**2
        weights -= RATE * gradient / np.sqrt(squares + 1e-12)
        weights[:-1] = np.maximum(weights[:-1], 0)
        average += weights * (step >= STEPS // 2)
    return average / (STEPS - STEPS // 2)
