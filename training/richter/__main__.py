"""Train the two SVMs of the published method. The same seed gives the same weights."""

import argparse
import json
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from engine.baselines.richter import weights as shipped
from engine.baselines.richter.solver import DescribedPile
from training.piles import any_page, any_tearing, torn_pile
from training.richter import orientation, sequence

PAGES = [number for number in range(54) if 1 <= number % 9 <= 6]  # each seeds one page
PIECES = 16, 16, 24, 24, 32, 32  # per page, taken in turn: torn as the paper's pages were
MOST_MISSING = 3  # pieces lost from a page, so that some edges have no partner
PAIRS_PER_PAGE = 100  # aligned by MSAC, for the structural SVM's negatives
DIGITS = 5  # significant, of each weight


def train(out: Path, *, pages: list[int], seed: int) -> None:
    orientations, sequences = [], []
    for number, page in enumerate(pages):
        rng = np.random.default_rng([seed, page])
        count, missing = PIECES[number % len(PIECES)], int(rng.integers(MOST_MISSING + 1))
        pile = torn_pile([any_page(rng)], count, rng, tearing=any_tearing(rng), missing=missing)
        pieces = DescribedPile(pile.fragments)
        orientations.append(orientation.examples(pile, pieces))
        sequences.append(sequence.examples(pile, pieces, rng, pairs=PAIRS_PER_PAGE))
        print(f"page {number + 1} of {len(pages)}", flush=True)
    _write(out / "orientation.json", orientation.train(orientations, seed))
    _write(out / "sequence.json", sequence.train(sequences, np.random.default_rng(seed)))


def _write(path: Path, weights: shipped.Weights) -> None:
    rounded = np.vectorize(lambda value: float(f"{value:.{DIGITS}g}"))
    lines = [
        f"{json.dumps(name)}: {json.dumps(rounded(values).tolist())}" for name, values in weights.items()
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"wrote {path}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.richter", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path(shipped.__file__).parent, help="a folder")
    options = parser.parse_args()
    with threadpool_limits(1):
        train(options.out, pages=PAGES, seed=options.seed)
