"""Fits the weights that group and order pages: `python -m training.documents`. It takes three minutes.

First, the odds that two pages lie in one document, by logistic regression. Then the weights of a whole run,
so that each page's true place beats all those that one move of the search would give it.
"""

import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from engine.reading.affinity import Affinity, Signs
from engine.reading.cues import Cues, cues_of
from engine.reading.numbering import Numbering
from engine.reading.ordering import Run, likeness, moves, weighed
from training.documents.misreading import misread
from training.documents.typesetting import Manual, Page, any_template, chapters

HOUSE_STYLES, IN_HOUSE_STYLE = 3, 0.6  # so that a bag often has two manuals in one template
MANUALS = 480
RIVALS = 2  # pages of other documents, beside which each page is tried
SHRINKAGE = 2.0  # towards zero, for the weights of signs that are seldom seen

Shelf = Sequence[list[Cues]]
"""A manual's pages: for each, its cues and then those of any scrap of it. Empty if it cannot be read."""


class Bag(NamedTuple):
    pages: list[Cues]
    run_of: list[Run]
    """The true document of each page."""


def as_read(pages: Sequence[Page], rng: Random, harm: float) -> Shelf:
    return [[cues for part in misread(page, rng, harm) if (cues := cues_of(part))] for page in pages if page]


def library(rng: Random) -> list[Shelf]:
    """Each manual drifts from one subject to another, and some share a subject."""
    styles, texts, manuals = [any_template(rng) for _ in range(HOUSE_STYLES)], list(chapters()), []
    for _ in range(MANUALS):
        template = rng.choice(styles) if rng.random() < IN_HOUSE_STYLE else any_template(rng)
        own = [text for _ in range(2) for text in texts[rng.randrange(len(texts)) :][: rng.randint(1, 4)]]
        manuals.append(as_read(Manual(own, template, rng).pages, rng, rng.uniform(0.3, 1.3)))
    return manuals


def any_bag(manuals: Sequence[Shelf], rng: Random) -> Bag:
    """Four to eight pages of three manuals, and one of each of five others."""
    pages: list[Cues] = []
    run_of: list[Run] = []
    for count, manual in enumerate(rng.sample(manuals, 8)):
        length = rng.randint(4, 8) if count < 3 else 1
        chosen = list(filter(None, manual[rng.randrange(max(1, len(manual) - length)) :][:length]))
        for own in [parts[0] for parts in chosen], *(parts[1:] for parts in chosen):
            run_of += [tuple(range(len(pages), len(pages) + len(own)))] * len(own)
            pages += own
    return Bag(pages, run_of)


def _stacked(signs: Signs) -> tuple[list[str], np.ndarray]:
    names, arrays = zip(*signs, strict=True)
    return list(names), np.dstack(arrays).astype(float)


def fit_together(bags: Sequence[Bag]) -> dict[str, float]:
    rows, truth = [], []
    for bag in bags:
        (names, signs), pairs = _stacked(Affinity(bag.pages).together()), np.triu_indices(len(bag.pages), 1)
        rows.append(signs[pairs])
        truth += [b in bag.run_of[a] for a, b in zip(*pairs, strict=True)]
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(np.vstack(rows), truth)
    return dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))


def choices(bag: Bag, weights: dict[str, float]) -> Iterator[np.ndarray]:
    """For each page, the signs of the arrangements that move it, less those of the true one."""
    affinity, numbering = Affinity(bag.pages), Numbering([page.folios for page in bag.pages])
    together = weighed(affinity.together(), weights)
    (_, adjacent), (_, onward) = _stacked(affinity.adjacent()), _stacked(affinity.onward())
    alike = cache(lambda pages: likeness(together, pages))

    @cache
    def signs(run: Run) -> np.ndarray:
        headed = [page for page in run if bag.pages[page].sections]
        whole = alike(frozenset(run)), numbering.odds(run)
        return np.concatenate(
            [whole, adjacent[run[:-1], run[1:]].sum(0), onward[headed[:-1], headed[1:]].sum(0)]
        )

    for page, own in enumerate(bag.run_of):
        strangers = [other for other in np.argsort(-together[page]).tolist() if other not in own][:RIVALS]
        found = {}
        for other, step in product({*own, *strangers} - {page}, (1, -1)):
            a, b = (page, other)[::step]
            before = {run for run in (own, bag.run_of[other]) if len(run) > 1}
            for runs in moves(bag.run_of[a], bag.run_of[b], a, b):
                if (after := {run for run in runs if len(run) > 1}) != before:
                    change = frozenset(after - before), frozenset(before - after)
                    found[change] = sum(map(signs, change[0])) - sum(map(signs, change[1]))
        yield np.array(list(found.values()))


def fit_runs(bags: Sequence[Bag], together: dict[str, float]) -> dict[str, dict[str, float]]:
    groups = [rivals for bag in bags for rivals in choices(bag, together) if len(rivals)]
    signs, sizes = np.vstack(groups), list(map(len, groups))
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = signs @ weights
        totals = np.logaddexp(0, np.logaddexp.reduceat(odds, starts))
        slope = np.exp(odds - np.repeat(totals, sizes)) @ signs + SHRINKAGE * weights
        return totals.sum() + SHRINKAGE * weights @ weights / 2, slope

    fitted = iter(minimize(loss, np.zeros(signs.shape[1]), jac=True, method="BFGS").x.round(3).tolist())
    affinity = Affinity(bags[0].pages)
    names = {"run": ["likeness", "numbering"]}
    names |= {"adjacent": _stacked(affinity.adjacent())[0], "onward": _stacked(affinity.onward())[0]}
    return {part: {name: next(fitted) for name in own} for part, own in names.items()}


def train(out: Path, *, bags: int, seed: int) -> None:
    rng = Random(seed)
    manuals = library(rng)
    drawn = [any_bag(manuals, rng) for _ in range(bags)]
    together = fit_together(drawn)
    out.write_text(json.dumps({"together": together} | fit_runs(drawn, together), indent=1) + "\n")


if __name__ == "__main__":
    parser = ArgumentParser("python -m training.documents", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "engine/nets/documents.json")
    parser.add_argument("--bags", type=int, default=480)
    parser.add_argument("--seed", type=int, default=0)
    train(**vars(parser.parse_args()))
