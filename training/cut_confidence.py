"""Fit the confidence of a grid's joins to simulated pages: `python -m training.cut_confidence`."""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.cut import confidence
from engine.cut.confidence import Features, log_odds, together
from engine.cut.decided import Decided, taking_part
from engine.cut.grid import solver
from engine.cut.kind import SCORERS
from engine.cut.paper import rows
from engine.cut.seams import Seams
from engine.intake import read_scans
from engine.model import Constraints, Pile, Settings, Side
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import mixed_page
from engine.work import repeatable, silent
from training.office import office_page

FIRST_PAGE = 1000  # the benchmarks use the simulator's pages before this
PILES = (  # how many pages, whether they look scanned, and how they are cut
    (1, True, Shredding()),
    (1, False, Shredding()),
    (1, True, Shredding()),
    (1, False, Shredding(missing=0.15, noise=0.004)),
    (1, True, Shredding()),
    (1, False, Shredding(noise=0.1)),
    (1, True, Shredding(missing=0.1)),
    (2, True, Shredding(rows=9, columns=18)),
    (1, True, Shredding(rows=14, columns=24, noise=0.004)),
    (3, False, Shredding()),
    (1, True, Shredding()),
    (1, False, Shredding(noise=0.01)),
)
ARRANGERS = {"best": solver.arrange, "paper": rows.arrange}


class Example(NamedTuple):
    features: Features
    true: np.ndarray
    scored: np.ndarray
    """The truth is silent about seams with a blank piece."""


def examples(number: int, seed: int) -> Iterator[Example]:
    """The seams of one simulated pile. The published method is fitted to the clean pages that it is for."""
    count, scanned, shredding = PILES[number % len(PILES)]
    numbers = range(FIRST_PAGE + 3 * number, FIRST_PAGE + 3 * number + count)
    pages = [office_page(np.random.default_rng([seed, n])) if scanned else mixed_page(n) for n in numbers]
    with tempfile.TemporaryDirectory() as folder:
        shred_pictures(pages, Path(folder), shredding, seed + number)
        truth = json.loads(Path(folder, "truth.json").read_text(encoding="utf-8"))
        intake = read_scans([Path(folder, "input")], kind="grid")
    index = {fragment.sha256: number for number, fragment in enumerate(intake.fragments)}
    pieces = {name: index[piece["sha256"]] for name, piece in truth["pieces"].items()}
    true = {(Side[pair["side"].upper()], pieces[pair["a"]], pieces[pair["b"]]) for pair in truth["pairs"]}
    inked = [pieces[name] for name, piece in truth["pieces"].items() if not piece.get("blank")]
    pile = Pile.of(intake.fragments)
    members = taking_part(pile, Constraints(), np.arange(len(pile)), blanks=False)
    for method in ("best",) if scanned else ("best", "paper"):
        with repeatable():
            scores = SCORERS[method](
                intake.fragments, pile, Settings("grid", method, seed=seed), silent
            ).among(members)
            seams = Seams(scores, Decided.of(Constraints(), scores.lattice, members))
            _, *both = ARRANGERS[method](seams, silent)
        for features in both:
            ends = members[features.seams[:, 1:]]
            found = np.column_stack([features.seams[:, 0], ends]).tolist()
            yield Example(
                features, np.array([tuple(seam) in true for seam in found], bool), np.isin(ends, inked).min(1)
            )


def fit_weights(labelled: Iterable[Example], out: Path) -> None:
    by_model = defaultdict(list)
    for example in labelled:
        by_model[example.features.model].append(example)
    weights = {}
    for model, own in by_model.items():
        weights[model] = _logistic([example.features.values for example in own], own)
        if again := [
            together(f.clusters, log_odds(weights[model], f.values)) for f, _, _ in own if f.clusters
        ]:
            weights[f"{model} together"] = _logistic(again, own)
    out.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def _logistic(values: list[dict[str, np.ndarray]], labelled: list[Example]) -> dict[str, float]:
    table = np.concatenate([np.column_stack(list(columns.values())) for columns in values])
    true, scored = np.concatenate([(example.true, example.scored) for example in labelled], axis=1)
    fit = LogisticRegression(C=0.3, max_iter=2000).fit(table[scored], true[scored])
    numbers = np.round([*fit.intercept_, *fit.coef_[0]], 3).tolist()
    return dict(zip(["bias", *values[0]], numbers, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.cut_confidence", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--piles", type=int, default=48)
    parser.add_argument("--out", type=Path, default=Path(confidence.__file__).with_suffix(".json"))
    options = parser.parse_args()
    fit_weights(chain.from_iterable(examples(n, options.seed) for n in range(options.piles)), options.out)
