"""Piles of strips: worn or cut by a program, alone or in stacks, whole or with strips lost."""

import copy

import numpy as np

from engine.model.tables import clusters_of
from engine.simulate import Shredding
from engine.simulate.heap import Heap
from engine.simulate.shred import cut_into
from engine.simulate.wear import noisy
from training.confidence.cut import Known
from training.confidence.pages import any_pages

PILES = 64
LOSSES = 0, 0.04, 0.08, 0.15, 0.4  # each pile is solved with each of these shares lost


def outcomes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    pages, worn = any_pages(rng, rng.choice([1, 2, 2, 3])), rng.random() < 0.65
    damage, bend = worn * rng.uniform(0.3, 3), worn * rng.uniform(0, 3)
    machine = Shredding(1, round(10 * 5 ** rng.random()), damage=damage, bend=bend, turn=True)
    heap, stacked = Heap(machine.kind, pages[0].shape[1::-1]), rng.random() < 0.35
    for page in pages:
        cut_into(heap, [page], machine, copy.deepcopy(rng) if stacked else rng)
    variance = rng.choice([0.0002, 0.002, 0.03], p=[0.5, 0.35, 0.15])
    for (face,) in heap.pieces:
        face.image = noisy(face.image, rng, variance=variance)
    pile = Known.of(heap, None, rng)
    found = [_outcomes(pile, rng.random(len(pile.views.pile)) >= lost) for lost in LOSSES]
    features, true = map(np.concatenate, zip(*found, strict=True))
    return features, true


def _outcomes(pile: Known, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A gap is true if one run of lost strips touches both its pieces."""
    held, features, scorer = pile.solved(present)
    lost = ~present[pile.pairs]
    runs = clusters_of(len(present), *pile.pairs[lost.all(1)].T)
    beside = np.zeros((len(present), len(present)), bool)
    for kept, gone in pile.pairs[lost[:, 1] & ~lost[:, 0]].T, pile.pairs[lost[:, 0] & ~lost[:, 1]].T[::-1]:
        beside[kept, runs[gone]] = True
    a, b = pile.views.fragments[[held["a"], held["b"]]]
    return features, np.where(
        scorer.lost_between(held) > 0.5, (beside[a] & beside[b]).any(1), pile.is_true(held)
    )
