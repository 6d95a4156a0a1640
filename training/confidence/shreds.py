"""Piles of cross-cut shreds: parts of one to four pages, alone or in stacks, whole or with shreds lost."""

import copy

import numpy as np

from engine.simulate import Shredding
from engine.simulate.crosscut import crosscut
from engine.simulate.heap import Heap
from engine.simulate.wear import noisy
from training.confidence.cut import Known
from training.confidence.pages import any_pages

PILES = 24
PAPER = 0.35, 1.1  # pages of it in a pile; a narrow part of each page is shredded, so that piles are quick


def outcomes(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    machine = Shredding(
        crosscut=(rng.uniform(3.5, 7), rng.uniform(22, 45)),
        stagger=rng.uniform(0.2, 0.5),
        pattern=str(rng.choice(["alternating", "constant", "free"])),
        damage=rng.uniform(0.2, 2.2),
        bend=rng.uniform(0.5, 2),
        skew=rng.normal(0, 1),
        turn=True,
    )
    pages = any_pages(rng, rng.choice([1, 2, 2, 3, 4]))
    height, whole = pages[0].shape[:2]
    width = round(whole * np.clip(rng.uniform(*PAPER) / len(pages), 0.22, 1))
    left, heap, stacked = (
        rng.integers(whole - width + 1),
        Heap(machine.kind, (width, height)),
        rng.random() < 0.35,
    )
    for page in pages:
        crosscut(heap, [page[:, left : left + width]], machine, copy.deepcopy(rng) if stacked else rng)
    lost, variance = rng.choice([0, 0.03, 0.1, 0.3]), rng.choice([0.0002, 0.002])
    heap.pieces = [piece for piece in heap.pieces if rng.random() >= lost]
    for (face,) in heap.pieces:
        face.image = noisy(face.image, rng, variance=variance)
    held, features, _ = (pile := Known.of(heap, None, rng)).solved()
    return features, pile.is_true(held)
