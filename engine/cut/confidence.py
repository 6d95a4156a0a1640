"""Turns what assembly knows about a seam into the probability that it is true.

Each method lists *clues* for its seams, and a logistic model weighs them. The weights in
`confidence.json` are fitted to simulated pages by `python -m training.cut_confidence`.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from engine.cut.clusters import EMPTY, Clusters
from engine.cut.pages import Judged
from engine.cut.ranking import leads, pair_keys
from engine.cut.seams import Seams

SUREST = 0.9999  # only a person makes a join certain
LEAST_LINK = 0.005  # a less likely link is not worth a question
LEVELS = np.arange(-2, 7, 0.5)  # nats at which clusters are tried for holding together
BLANK_STAKE = 0.6  # a blank seam is harder to answer, so an inked one on the same merge is asked first


class Clues(NamedTuple):
    model: str
    seams: np.ndarray
    values: dict[str, np.ndarray]
    stake: np.ndarray
    clusters: Clusters | None = None
    """If given, the seams are its own, and are judged again together (see `together`)."""


class Arrangement(NamedTuple):
    clusters: Clusters
    made: Clues
    unmade: Clues
    """Seams that may be true although they were not made."""


def judged(clues: Clues, seams: Seams) -> Judged:
    odds, stake = log_odds(_weights()[clues.model], clues.values), clues.stake
    if clues.clusters:
        values = together(clues.clusters, odds)
        odds = log_odds(_weights()[f"{clues.model} together"], values)
        stake = np.where(values["way"] > values["own"], 1, stake)  # one question settles a whole cut
    stake = stake * np.where(seams.blank(clues.seams), BLANK_STAKE, 1)
    return Judged(clues.seams, np.minimum(1 / (1 + np.exp(-odds)), SUREST), stake)


def log_odds(weights: dict[str, float], values: dict[str, np.ndarray]) -> np.ndarray:
    return weights["bias"] + np.sum([weights[name] * clue for name, clue in values.items()], axis=0)


def together(clusters: Clusters, odds: np.ndarray) -> dict[str, np.ndarray]:
    """A cluster is rigid, so a poor seam is as good as the best way between its pieces, however long."""
    way = odds.copy()
    for level in LEVELS:
        held = clusters.held_by(clusters.seams[odds >= level]).holds(clusters.seams)
        way[held] = np.maximum(way[held], level)
    return {"own": odds, "way": way}


def best_pairs(seams: Seams, clusters: Clusters, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each seam's lead over the best other on its two edges, and the weight that holds those edges now."""
    lead, held = np.zeros((2, len(asked)))
    holding = np.zeros(clusters.neighbours.shape)
    step, a, b = clusters.seams.T
    holding[a, step] = holding[b, step + len(clusters.steps)] = seams.of(clusters.seams)
    for step, best in enumerate(seams.favourites):
        chosen = asked[:, 0] == step
        _, a, b = asked[chosen].T
        own = np.zeros(len(a), best.dtype)
        own["a"], own["b"], own["score"] = a, b, seams.of(asked[chosen])
        pairs = np.concatenate([own, best[~np.isin(pair_keys(best["a"], best["b"]), pair_keys(a, b))]])
        lead[chosen] = leads(pairs, pairs["score"], pairs["score"].min(initial=0))[: len(a)]
        held[chosen] = np.maximum(holding[a, step], holding[b, step + len(clusters.steps)])
    return lead, held


def support(clusters: Clusters, values: np.ndarray) -> np.ndarray:
    """The best way round each made seam, where a way is as good as the least of its seams' `values`."""
    step, a, b = clusters.seams.T
    steps, directions = len(clusters.steps), clusters.directions.tolist()
    across = np.full((len(clusters.labels) + 1, 2 * steps), -np.inf)
    across[a, step] = across[b, step + steps] = values
    best = np.full(len(a), -np.inf)
    for edge, direction in enumerate(clusters.directions):
        for own, move in enumerate(clusters.steps):
            chosen = (step == own) & (edge % steps != own)
            first, second = a[chosen], b[chosen]
            beside, way = clusters.neighbours[first, edge], across[first, edge]
            if (rest := (move - direction).tolist()) in directions:  # bricks close a loop in three seams
                way = np.minimum(way, across[beside, directions.index(rest)])
            else:
                way = np.minimum(way, np.minimum(across[beside, own], across[second, edge]))
            best[chosen] = np.maximum(best[chosen], np.where(beside == EMPTY, -np.inf, way))
    return best


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(files("engine.cut").joinpath("confidence.json").read_text(encoding="utf-8"))
