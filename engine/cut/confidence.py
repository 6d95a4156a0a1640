"""Turns what assembly knows about a seam into the probability that it is true.

Each method lists features of its seams, and a logistic model weighs them. The weights in
`confidence.json` are fitted to simulated pages by `python -m training.cut_confidence`.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from engine.cut.clusters import EMPTY, Clusters
from engine.cut.pages import RatedSeams
from engine.cut.ranking import leads, pair_keys
from engine.cut.seams import Seams

SUREST = 0.9999  # only a person makes a join certain
LEAST_LINK = 0.005  # a less likely link is not worth a question
LEVELS = np.arange(-2, 7, 0.5)  # nats at which clusters are tried for holding together
BLANK_STAKE = 0.6  # a blank seam is harder to answer, so an inked one on the same merge is asked first


class Features(NamedTuple):
    """The inputs of one logistic `model`, by name, for a table of seams."""

    model: str
    seams: np.ndarray
    values: dict[str, np.ndarray]
    stake: np.ndarray
    clusters: Clusters | None = None
    """If given, the seams are its own, and are judged again together (see `together`)."""


def rated(features: Features, seams: Seams) -> RatedSeams:
    odds, stake = log_odds(_weights()[features.model], features.values), features.stake
    if features.clusters:
        values = together(features.clusters, odds)
        odds = log_odds(_weights()[f"{features.model} together"], values)
        stake = np.where(values["path"] > values["own"], 1, stake)  # one question settles a whole cut
    stake = stake * np.where(seams.blank(features.seams), BLANK_STAKE, 1)
    chances = np.exp(-np.logaddexp(0, -odds))  # SciPy's `expit` would take a tenth of a second to load
    return RatedSeams(features.seams, seams.of(features.seams), np.minimum(chances, SUREST), stake)


def worth_asking(links: RatedSeams) -> RatedSeams:
    return links.where(links.confidence >= LEAST_LINK)


def log_odds(weights: dict[str, float], values: dict[str, np.ndarray]) -> np.ndarray:
    return weights["bias"] + np.sum([weights[name] * value for name, value in values.items()], axis=0)


def together(clusters: Clusters, odds: np.ndarray) -> dict[str, np.ndarray]:
    """A cluster is rigid, so a poor seam is as good as the best path between its pieces, however long."""
    path = odds.copy()
    for level in LEVELS:
        held = clusters.held_by(clusters.seams[odds >= level]).holds(clusters.seams)
        path[held] = np.maximum(path[held], level)
    return {"own": odds, "path": path}


def lead_and_held(seams: Seams, clusters: Clusters, asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each seam's lead over the best other on its two edges, and the score that holds those edges now."""
    lead, held = np.zeros((2, len(asked)))
    holding = np.zeros(clusters.neighbours.shape)
    side, a, b = clusters.seams.T
    holding[a, side] = holding[b, side + len(clusters.steps)] = seams.of(clusters.seams)
    for side, best in enumerate(seams.favourites):
        chosen = asked[:, 0] == side
        _, a, b = asked[chosen].T
        own = np.zeros(len(a), best.dtype)
        own["a"], own["b"], own["score"] = a, b, seams.of(asked[chosen])
        pairs = np.concatenate([own, best[~np.isin(pair_keys(best["a"], best["b"]), pair_keys(a, b))]])
        lead[chosen] = leads(pairs, pairs["score"], pairs["score"].min(initial=0))[: len(a)]
        held[chosen] = np.maximum(holding[a, side], holding[b, side + len(clusters.steps)])
    return lead, held


def loop_support(clusters: Clusters, values: np.ndarray) -> np.ndarray:
    """The best loop of four round each made seam. A loop is as good as the least `values` of its seams."""
    side, a, b = clusters.seams.T
    steps = len(clusters.steps)
    across = np.full((len(clusters.labels) + 1, 2 * steps), -np.inf)
    across[a, side] = across[b, side + steps] = values
    best = np.full(len(a), -np.inf)
    for edge in range(2 * steps):
        for own in range(steps):
            chosen = (side == own) & (edge % steps != own)
            first, second = a[chosen], b[chosen]
            beside = clusters.neighbours[first, edge]
            loop = np.min([across[first, edge], across[beside, own], across[second, edge]], axis=0)
            best[chosen] = np.maximum(best[chosen], np.where(beside == EMPTY, -np.inf, loop))
    return best


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(files("engine.cut").joinpath("confidence.json").read_text(encoding="utf-8"))
