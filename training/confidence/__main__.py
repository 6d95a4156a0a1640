"""Fit the confidence of one solver's joins: `python -m training.confidence SOLVER FOLDER`.

SOLVER names a module here, which has `PILES` and `outcomes`. Each pile's outcomes are kept in FOLDER, so a
run that is stopped goes on; empty it when the solver changes. It needs `training.office.FONT_PACKAGES`.
"""

import argparse
import json
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from engine.nets.confidence import RIVALRY, chances_of
from engine.workers.threads import run_on_one_core

SEED = 20
NETS = Path(__file__).parents[2] / "engine/nets"
BANDS = 0, 0.5, 0.7, 0.9, 0.99, 1
HELD_OUT = 4  # one pile in so many checks the fit, before the weights are fitted to all
RIDGE = 0.1
AT_FACE_VALUE = 4.0, 0.0, 0.0, 4.0  # the first weights, if leads and log odds meant just what they say


def fitted(features: np.ndarray, true: np.ndarray) -> np.ndarray:
    start = np.r_[AT_FACE_VALUE, np.zeros(features.shape[1] - RIVALRY - 1)]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """And its gradient."""
        parts, moved = np.hsplit(features, [RIVALRY]), weights - start
        logits = [part @ own for part, own in zip(parts, np.split(weights, [RIVALRY]), strict=True)]
        log_true = np.minimum(sum(map(log_expit, logits)), -1e-12)
        log_false = np.log(-np.expm1(log_true))
        pull = np.where(true, -1, np.exp(log_true - log_false))
        slope = np.concatenate([(pull * expit(-own)) @ part for part, own in zip(parts, logits, strict=True)])
        misfit = -np.where(true, log_true, log_false).sum()
        return misfit + RIDGE * moved @ moved, slope + 2 * RIDGE * moved

    # More lead or evidence must never make a join less likely, and with no lead it is a toss-up at best.
    rising, free = (0, None), (None, None)
    bounds = [rising, rising, (None, 0), *[rising] * 3, *[free] * (len(start) - RIVALRY - 3)]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def report(chances: np.ndarray, true: np.ndarray) -> None:
    for low, high in pairwise(BANDS):
        own = (chances >= low) & (chances < high + (high == 1))
        false, expected = np.count_nonzero(~true[own]), (1 - chances[own]).sum()
        print(f"{low} to {high}: {own.sum():,} held-out joins, {false:,} false, {expected:,.1f} expected")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("solver")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--piles", type=int)
    options = parser.parse_args()
    simulator = import_module(f"training.confidence.{options.solver}")
    options.folder.mkdir(exist_ok=True)
    tables = []
    for number in range(options.piles or simulator.PILES):
        if not (kept := options.folder / f"{options.solver}-{number}.npy").exists():
            features, true = run_on_one_core(simulator.outcomes, np.random.default_rng([SEED, number]))
            np.save(kept, np.column_stack([np.full(len(true), number), true, features]))
        tables.append(np.load(kept))
    table = np.concatenate(tables)
    held_out, true, features = table[:, 0] % HELD_OUT == 0, table[:, 1] > 0, table[:, 2:]
    report(chances_of(features[held_out], fitted(features[~held_out], true[~held_out])), true[held_out])
    weights = np.round(fitted(features, true), 3).tolist()
    (NETS / f"confidence-{options.solver}.json").write_text(json.dumps(weights) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
