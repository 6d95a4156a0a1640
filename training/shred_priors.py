"""Fit the priors for shreds to simulated piles: `python -m training.shred_priors`.

The piles go through intake and the loop, which starts from no priors. The ELMs are fitted to the seams that
came out true. It needs the `train` extra and `training.office.FONT_PACKAGES`.
Run it after training the encoder.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from engine.matching.lessons import Course, lessons_from, taught
from engine.matching.reading import FEATURES
from engine.matching.score import as_encoded, untaught
from engine.model.seams import seen
from engine.nets.elm import HIDDEN, Lessons
from engine.simulate import Shredding
from engine.simulate.crosscut import crosscut
from engine.simulate.heap import Heap
from engine.simulate.pages.varied import varied_page
from engine.workers.threads import run_on_one_core
from training.confidence.cut import Known
from training.office.pages import PAGE, office_page

SEED = 18
PILES = 15
PAGES = 1, 1, 3, 1, 2  # in the piles, by turns
PRIORS = Path(__file__).parents[1] / "engine/nets/priors.npy"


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
    return Known.of(heap, "orange" if on_card else None, rng)


def courses_of(pile: Known) -> tuple[Course, Course]:
    """For sides and for ends."""
    (clusters, held), rng = pile.looped(SEED)[0].assembly, np.random.default_rng(SEED)
    true = held[pile.is_true(held)]
    lying, clusters = seen(true, as_encoded(pile.views, true)), clusters.held_by(true)
    return lessons_from(pile.views, lying, clusters, False, rng), lessons_from(
        pile.views, lying, clusters, True, rng
    )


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
    np.save(PRIORS, np.zeros((4, FEATURES + HIDDEN + 1), np.float32))
    sides, ends = map(_pooled, zip(*_for_each(courses_of, piles), strict=True))
    np.save(PRIORS, [elm.output for elm in taught(untaught(piles[0].views), sides, ends)])


if __name__ == "__main__":
    main()
