"""Fit the grid solver's judgements: `python -m training.grid FOLDER [--only STEP]`.

The steps are `stacking` and then `confidence`, which runs the solver with the new stacking network.
Piles and outcomes are kept in FOLDER, so a run that is stopped goes on; empty it when the solver changes.
It needs the `train` extra and `training.office.FONT_PACKAGES`.
"""

import argparse
import json
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from engine.grid.hindsight import Hindsight, hindsight_of
from engine.grid.repair import Repaired
from engine.grid.seams import Seams
from engine.grid.solver import arranged
from engine.work import silent
from engine.workers.threads import run_on_one_core
from training.grid import confidence, stacking
from training.grid.network import fitted
from training.grid.piles import Scored, Solved, prepared, scored_piles, some_of
from training.shipping import NETS

DRAWS = 250  # of pages; each gives three scored piles
LESSONS = (20, 600), (DRAWS, 4000)  # draws and steps; the first network picks the hard lessons for the second
RATED, JOIN_STEPS = 125, 2000  # the draws that teach confidence, and the steps of its fit
LARGE = 300  # pieces; larger piles are slow to solve, so only some of them teach confidence
LOSSY = 0.45  # of the piles that teach stacking

Kept = TypeVar("Kept")


def kept(path: Path, make: Callable[[np.random.Generator], Kept], *seed: int) -> Kept:
    if not path.exists():
        path.write_bytes(pickle.dumps(run_on_one_core(make, np.random.default_rng(seed))))
    made: Kept = pickle.loads(path.read_bytes())
    return made


def piles_of(folder: Path, draw: int) -> list[Scored]:
    return kept(folder / f"piles-{draw}.pickle", scored_piles, 0, 0, draw)


def solved_piles(folder: Path, draw: int) -> Iterator[Solved]:
    """Each of a draw's piles, whole or with losses. The small ones are cheap, and are solved both ways."""
    for number, whole in enumerate(piles_of(folder, draw)):
        if len(whole.pile) > LARGE and draw % 4:
            continue
        for lossy in [draw % 5 > 2] if number == 0 else [False, True]:
            members = some_of(whole, np.random.default_rng([2, draw, number]), lossy=lossy)
            if (len(members) < len(whole.pile) or not lossy) and (pile := prepared(whole, members)):
                path = folder / f"solved-{draw}-{number}-{int(lossy)}.pickle"
                yield Solved(*pile, members, kept(path, partial(_arranged, pile[0])))


def _arranged(seams: Seams, _: np.random.Generator) -> Repaired:
    return arranged(seams, silent)


def fit_stacking(folder: Path) -> None:
    weigh = stacking.by_scores
    for turn, (draws, steps) in enumerate(LESSONS):
        lessons = []
        for draw in range(draws):
            rng = np.random.default_rng([1, turn, draw])
            for whole in piles_of(folder, draw):
                if pile := prepared(whole, some_of(whole, rng, lossy=rng.random() < LOSSY)):
                    pile[0].stacking = weigh
                    lessons += stacking.lessons_of(*pile, rng)
        network = fitted(stacking.Stacking, np.vstack(lessons), steps)
        weigh = network.log_odds
    network.ship(NETS / "stacking.onnx")


def fit_confidence(folder: Path) -> None:
    """The joins come first, since the edges that stay open depend on them."""
    rng = np.random.default_rng(3)
    piles: list[tuple[Solved, Hindsight]] = []
    for draw in range(RATED):
        own = list(solved_piles(folder, draw))
        piles += zip(own, kept(folder / f"hindsight-{draw}.pickle", partial(_hindsights, own)), strict=True)
    lessons = np.vstack([confidence.join_lessons(*pile, rng) for pile in piles])
    print(f"{len(piles):,} piles give {len(lessons):,} lessons")
    fitted(confidence.Joins, lessons, JOIN_STEPS).ship(NETS / "joins-grid.onnx")
    lessons = np.vstack(
        [confidence.edge_lessons(pile[0], confidence.layout_of(*pile, rng)) for pile in piles]
    )
    weights = np.round(confidence.edge_weights(lessons), 3).tolist()
    (NETS / "confidence-grid-edges.json").write_text(json.dumps(weights) + "\n", encoding="utf-8")


def _hindsights(piles: list[Solved], _: np.random.Generator) -> list[Hindsight]:
    return [hindsight_of(pile.repaired, pile.seams) for pile in piles]


if __name__ == "__main__":
    steps = {"stacking": fit_stacking, "confidence": fit_confidence}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=steps)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    for name in [options.only] if options.only else steps:
        steps[name](options.folder)
