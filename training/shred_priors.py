"""Fit the priors for shreds to simulated piles: `python -m training.shred_priors`.

The piles go through intake and the loop twice. The first pass starts from nothing, and fits the ELMs to the
seams that came out true. The second starts from those, and fits the confidence of what the loop then makes.
It needs the `train` extra and `training.office.FONT_PACKAGES`. Run it after training the encoder.
"""

import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.assembly.columns.merges import Assembly
from engine.edges.shreds import encode
from engine.evaluate.truth import MISSING, truth_of
from engine.intake import read_scans
from engine.matching.lessons import Course, lessons_from, taught
from engine.matching.score import FEATURES, as_encoded, untaught
from engine.matching.views import Views
from engine.model import Constraints
from engine.model.join import unordered_keys
from engine.model.seams import seen
from engine.nets.elm import HIDDEN, Lessons
from engine.pipeline.confidence import grounds_of_joins
from engine.pipeline.loop import Progression, advanced, begun
from engine.pipeline.rulings import Rulings
from engine.simulate import Shredding
from engine.simulate.crosscut import crosscut
from engine.simulate.heap import Heap, write_heap
from engine.simulate.pages.varied import varied_page
from engine.work import silent
from engine.workers.threads import run_on_one_core
from training.office.pages import PAGE, office_page

SEED = 18
PILES = 15
PAGES = 1, 1, 3, 1, 2  # in the piles, by turns
PRIORS = Path(__file__).parents[1] / "engine/nets/priors.npz"


class Known(NamedTuple):
    """A pile, and its truth."""

    views: Views
    touching: np.ndarray
    """`unordered_keys` of the fragments that are true neighbours, blank ones too."""

    def is_true(self, seams: np.ndarray) -> np.ndarray:
        return np.isin(unordered_keys(*self.views.fragments[[seams["a"], seams["b"]]]), self.touching)

    def solved(self) -> Progression:
        rulings = Rulings(self.views, Constraints(), np.arange(len(self.views.pile)))
        return advanced(begun(self.views, SEED, silent), rulings, SEED, silent)


def simulated(number: int) -> Known:
    """One to three pages through one machine. Some piles are scanned on card, and some have lost shreds."""
    rng, on_card = np.random.default_rng([SEED, number]), number % 4 == 1
    machine = Shredding(
        crosscut=(rng.uniform(4, 7), rng.uniform(28, 45)),
        stagger=rng.uniform(0.2, 0.5),
        pattern=("alternating", "constant", "free")[number % 3],
        damage=rng.uniform(0.3, 1.6) * (1 + on_card),
        bend=rng.uniform(0.5, 2),
        skew=rng.normal(0, 1),
        turn=True,
    )
    pages = [(office_page if rng.random() < 0.6 else varied_page)(rng) for _ in range(PAGES[number % 5])]
    if len(pages) == 3:  # one form, filled in three times
        pages, printed = [office_page(rng) for _ in pages], round(rng.uniform(0.15, 0.5) * PAGE[0] / 2)
        for page in pages[1:]:
            page[:printed] = pages[0][:printed]
    if on_card:
        pages = [cv2.resize(page, None, None, 2, 2, cv2.INTER_CUBIC) for page in pages]
    heap = Heap(machine.kind, pages[0].shape[1::-1])
    for page in pages:
        crosscut(heap, [page], machine, rng)
    lost = rng.choice([0, 0.03, 0.25])
    heap.pieces = [piece for piece in heap.pieces if rng.random() >= lost]
    for (face,) in heap.pieces:
        face.blank = False  # the truth leaves blank shreds out
    with tempfile.TemporaryDirectory() as folder:
        write_heap(heap, Path(folder), "orange" if on_card else None, rng)
        intake = read_scans([Path(folder, "input")], kind="staggered")
        truth = truth_of([Path(folder, "truth.json")], intake.fragments, folder)
    pairs = np.array([pair[:2] for pair in (*truth.pairs, *truth.corners) if MISSING not in pair[:2]])
    return Known(Views(encode(intake.fragments, silent), intake.pile), unordered_keys(*pairs.T))


def courses_of(pile: Known) -> tuple[Course, Course]:
    """For sides and for ends."""
    (clusters, held), rng = pile.solved().assembly, np.random.default_rng(SEED)
    true = held[pile.is_true(held)]
    lying, clusters = seen(true, as_encoded(pile.views, true)), clusters.held_by(true)
    return lessons_from(pile.views, lying, clusters, False, rng), lessons_from(
        pile.views, lying, clusters, True, rng
    )


def outcomes_of(pile: Known) -> tuple[np.ndarray, np.ndarray]:
    """The features of the seams that the loop makes, and which of them are true."""
    (clusters, _), scorer, _ = pile.solved()
    assembly = Assembly.of(clusters, scorer)
    return grounds_of_joins(assembly).features(scorer), pile.is_true(assembly.held)


def _for_each(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """In new processes, which therefore read the priors as they are now."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return list(pool.map(partial(run_on_one_core, work), items))


def _pooled(courses: Iterable[Course]) -> Course:
    return Course(
        *(Lessons(*map(np.concatenate, zip(*each, strict=True))) for each in zip(*courses, strict=True))
    )


def main() -> None:
    piles = _for_each(simulated, range(PILES))
    np.savez(PRIORS, elms=np.zeros((4, FEATURES + HIDDEN + 1), np.float32), confidence=np.zeros(0))
    sides, ends = map(_pooled, zip(*_for_each(courses_of, piles), strict=True))
    elms = np.array([elm.output for elm in taught(untaught(), sides, ends)])
    np.savez(PRIORS, elms=elms, confidence=np.zeros(0))
    features, true = map(np.concatenate, zip(*_for_each(outcomes_of, piles), strict=True))
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(features, true)
    np.savez(PRIORS, elms=elms, confidence=model.coef_[0])
    print(f"{true.sum():,} of {len(true):,} seams were true")


if __name__ == "__main__":
    main()
