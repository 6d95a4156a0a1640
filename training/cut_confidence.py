"""Fit the confidence of cut joins to simulated pages: `python -m training.cut_confidence`."""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.cut import confidence
from engine.cut.confidence import Clues, log_odds, together
from engine.cut.decided import under_decisions
from engine.cut.kind import ARRANGERS, SCORERS
from engine.cut.seams import Seams
from engine.intake import read_scans
from engine.model import Constraints, Pile, Settings, Side
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import mixed_page
from engine.work import cores, repeatable, silent

FIRST_PAGE = 1000  # the benchmarks use the pages before this
SMALL_PRINT = 0.6  # some pages are shrunk by this and given wide margins, like a scanned letter
PILES = (  # how many pages, and how they are shredded
    (1, Shredding()),
    (1, Shredding(noise=0.01)),
    (1, Shredding(noise=0.1)),
    (1, Shredding(missing=0.1)),
    (2, Shredding(rows=9, columns=18)),
    (1, Shredding(missing=0.15, noise=0.004)),
    (5, Shredding()),
    (1, Shredding(rows=14, columns=24, noise=0.004)),
    (2, Shredding(rows=1, columns=28, damage=1.5, bend=3.0, noise=0.02, turn=True)),
    (1, Shredding(rows=8, columns=26, stagger=0.5, damage=1.0, noise=0.002)),
)


class Example(NamedTuple):
    clues: Clues
    true: np.ndarray
    scored: np.ndarray
    """The truth is silent about seams with a blank piece."""


def examples(number: int, seed: int) -> Iterator[Example]:
    """The clues of one simulated pile."""
    count, shredding = PILES[number % len(PILES)]
    pages = [mixed_page(FIRST_PAGE + 5 * number + page) for page in range(count)]
    if number // len(PILES) % 2 and shredding.rows > 1 and not shredding.stagger:
        pages = [_with_margins(page) for page in pages]
    with tempfile.TemporaryDirectory() as folder:
        shred_pictures(pages, Path(folder), shredding, seed + number)
        truth = json.loads(Path(folder, "truth.json").read_text(encoding="utf-8"))
        intake = read_scans([Path(folder, "input")])
    index = {fragment.sha256: number for number, fragment in enumerate(intake.fragments)}
    pieces = {name: index[piece["sha256"]] for name, piece in truth["pieces"].items()}
    true = {(pieces[pair["a"]], pieces[pair["b"]], Side[pair["side"].upper()]) for pair in truth["pairs"]}
    inked = [pieces[name] for name, piece in truth["pieces"].items() if not piece.get("blank")]
    pile, settings = Pile.of(intake.fragments), Settings(intake.kind, seed=seed)
    for method in ("best", "paper") if intake.kind == "grid" else ("best",):
        extras = SCORERS[method](intake.fragments, pile, replace(settings, method=method), silent)
        seams, accepted = under_decisions(pile, extras, Constraints(), np.arange(len(pile)))
        _, *both = ARRANGERS[method](seams, accepted, silent)
        for clues in both:
            scored = np.isin(seams.nodes[clues.seams[:, 1:]] % len(pile), inked).min(1)
            yield Example(clues, _are_true(clues.seams, seams, true), scored)


def _with_margins(page: np.ndarray) -> np.ndarray:
    small = cv2.resize(page, None, fx=SMALL_PRINT, fy=SMALL_PRINT, interpolation=cv2.INTER_AREA)
    return np.pad(small, [(length // 9,) * 2 for length in page.shape], constant_values=255)


def _are_true(table: np.ndarray, seams: Seams, true: set[tuple[int, int, Side]]) -> np.ndarray:
    """A turned pile's truth does not say which way up each piece is, so either order of a pair counts."""
    sides = [seams.lattice.side(step) for step in table[:, 0]]
    pairs = zip((seams.nodes[table[:, 1:]] % seams.lattice.fragments).tolist(), sides, strict=True)
    either = seams.lattice.turning
    return np.array(
        [(a, b, side) in true or (either and (b, a, side) in true) for (a, b), side in pairs], bool
    )


def _pile(number: int, seed: int) -> list[Example]:
    with repeatable():
        return list(examples(number, seed))


def train(out: Path, *, piles: int, seed: int) -> None:
    with ProcessPoolExecutor(cores()) as pool:
        fit_weights(chain.from_iterable(pool.map(_pile, range(piles), repeat(seed))), out)


def fit_weights(labelled: Iterable[Example], out: Path) -> None:
    found = defaultdict(list)
    for example in labelled:
        found[example.clues.model].append(example)
    weights = {}
    for model, rows in found.items():
        weights[model] = _logistic([row.clues.values for row in rows], rows)
        if again := [
            together(c.clusters, log_odds(weights[model], c.values)) for c, _, _ in rows if c.clusters
        ]:
            weights[f"{model} together"] = _logistic(again, rows)
    out.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def _logistic(values: list[dict[str, np.ndarray]], rows: list[Example]) -> dict[str, float]:
    table = np.concatenate([np.column_stack(list(clues.values())) for clues in values])
    true, scored = np.concatenate([(row.true, row.scored) for row in rows], axis=1)
    fit = LogisticRegression(C=0.3, max_iter=2000).fit(table[scored], true[scored])
    numbers = np.round([*fit.intercept_, *fit.coef_[0]], 3).tolist()
    return dict(zip(["bias", *values[0]], numbers, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.cut_confidence", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--piles", type=int, default=80)
    parser.add_argument("--out", type=Path, default=Path(confidence.__file__).with_suffix(".json"))
    options = parser.parse_args()
    train(options.out, piles=options.piles, seed=options.seed)
