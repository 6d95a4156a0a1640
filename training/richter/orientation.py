"""The linear SVM that says when to trust an orientation estimate (sections 4.2 and 4.3 of the paper)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import LinearSVC

from engine.baselines.richter.solver import DescribedPile
from engine.baselines.richter.trust import describe
from engine.baselines.richter.weights import Weights
from training.piles import TornPile

CORRECT = np.radians(2)  # the paper's bound on the minimal relative error
BETA = 0.5  # precision counts for more than recall, since a wrong prior loses the join for good
FOLDS = 4


class Examples(NamedTuple):
    descriptors: np.ndarray
    correct: np.ndarray


def examples(pile: TornPile, pieces: DescribedPile) -> Examples:
    on_page = np.array([orientation.angle for orientation in pieces.orientations]) + pile.truth.poses[:, 2]
    error = np.abs(np.angle(np.exp(4j * on_page))) / 4  # equation 4
    return Examples(np.array([describe(orientation) for orientation in pieces.orientations]), error < CORRECT)


def train(pages: Sequence[Examples], seed: int) -> Weights:
    """The threshold is the one with the best F-score over pairs of pieces, by cross-validation."""
    descriptors, correct = map(np.concatenate, zip(*pages, strict=True))
    page = np.repeat(np.arange(len(pages)), [len(one.correct) for one in pages])
    svm = LinearSVC(C=0.3, random_state=seed)
    folds = GroupKFold(min(FOLDS, len(pages)))
    scores = cross_val_predict(svm, descriptors, correct, groups=page, cv=folds, method="decision_function")
    a, b = np.nonzero(np.triu(page[:, None] == page, 1))
    joint = np.minimum(scores[a], scores[b])
    order = np.argsort(-joint)
    hits = np.cumsum((correct[a] & correct[b])[order])
    f_score = (1 + BETA**2) * hits / (BETA**2 * hits[-1] + np.arange(1, len(hits) + 1))
    svm.fit(descriptors, correct)
    return {"weights": svm.coef_[0], "threshold": joint[order][f_score.argmax()] - svm.intercept_[0]}
