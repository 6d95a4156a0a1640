"""Piles of cross-cut shreds: parts of one to four pages, alone or in stacks, whole or with shreds lost."""

import copy

import cv2
import numpy as np

from engine.simulate import Shredding
from engine.simulate.crosscut import crosscut
from engine.simulate.heap import Heap
from engine.simulate.wear import noisy, wander
from training.confidence.cut import Known
from training.confidence.pages import any_pages

PILES = 52
BATTERED = 0.5  # of the piles. Real shreds are stretched, and their ends agree far less than their sides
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
    wear = rng.random() * (rng.random() < BATTERED)
    for (face,) in heap.pieces:
        face.image = noisy(_battered(face.image, wear, rng), rng, variance=variance)
    held, features, _ = (pile := Known.of(heap, None, rng)).solved()
    return features, pile.is_true(held)


def _battered(shred: np.ndarray, wear: float, rng: np.random.Generator) -> np.ndarray:
    """Stretched, with its ends frayed and its print faded at the rim. `wear` is from 0 to 1."""
    height, width = shred.shape[:2]
    height = round(height * rng.normal(1, 0.012 * wear))
    alpha = cv2.resize(shred[..., -1], (width, height), interpolation=cv2.INTER_NEAREST)
    picture = np.where(shred[..., -1:] > 0, shred[..., :-1], 255).astype(np.uint8)
    picture = np.atleast_3d(cv2.resize(picture, (width, height), interpolation=cv2.INTER_CUBIC))
    for end in alpha, alpha[::-1]:
        lost = wear * min(width, height / 4) * rng.exponential(0.08) * np.abs(wander(rng, width, 5))
        end[np.arange(height)[:, None] < end.argmax(0) + lost.clip(max=height / 5)] = 0
    inside = cv2.distanceTransform(np.pad(alpha, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    faded = (2 * wear * np.abs(wander(rng, height, 12))[:, None] + 1 - inside).clip(0, 1)[..., None]
    return np.dstack([np.rint(picture + (255 - picture) * faded).astype(np.uint8), alpha])
