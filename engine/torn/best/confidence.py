"""How sure the finished pages are, and which joins that were not made are worth asking about."""

import numpy as np

from engine.torn.best.belief import log_odds
from engine.torn.best.fit import FINE, fitted
from engine.torn.best.growth import Growth
from engine.torn.best.tallies import tallied
from engine.torn.best.trials import tried
from engine.torn.cuts import crossings, weakest
from engine.torn.pages import page_seams
from engine.torn.seams import PROBES, claims, pairs
from engine.torn.tables import WORTH_ASKING, best_first, first_of_each_pair, to_table

CONTESTED = PROBES * 0.4  # probes that a candidate must share with a join to be its rival


def joins_and_links(growth: Growth, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `JOINS` of a finished growth, and those not made. `candidates` are scored as lone pairs."""
    clusters = growth.clusters
    outlines, fray, held = clusters.outlines, clusters.fray, len(clusters.accepted)
    seams = page_seams(clusters)
    _, tallies = tallied(outlines, fitted(outlines, seams, fray, schedule=FINE), fray)
    seams["score"] = log_odds(tallies, fray, growth.weights)
    order = np.r_[:held, held + np.argsort(-seams["score"][held:], kind="stable")]
    seams, tallies = seams[order], tallies[order]
    forest, crossing = crossings(seams)
    rivals = candidates[
        ~growth.in_place(candidates) & (candidates["score"] > WORTH_ASKING) & ~clusters.forbidden(candidates)
    ]
    contests = _contests(growth, rivals, seams)

    support = np.where(forest < held, np.inf, log_odds(crossing @ tallies, fray, growth.weights))
    odds, stake = weakest(crossing, _against_rivals(support, crossing, seams, rivals, contests))
    odds[:held] = np.inf

    strength = np.where(contests, weakest(crossing, support)[0], -np.inf).max(1, initial=-np.inf)
    rival_odds = np.minimum(rivals["score"] - np.logaddexp(0, strength), 0)
    asked = contests.any(1) & (rival_odds > WORTH_ASKING)
    return to_table(seams, odds, stake), np.r_[_links(growth), to_table(rivals[asked], rival_odds[asked])]


def _against_rivals(
    support: np.ndarray, crossing: np.ndarray, seams: np.ndarray, rivals: np.ndarray, contests: np.ndarray
) -> np.ndarray:
    """Each cut's log odds, allowing both that it is simply false and that a rival has its edge."""
    contested = crossing.astype(np.float32) @ contests.T > 0
    odds = support - np.log1p(contested @ np.exp(rivals["score"].astype(float)))
    # Sheets torn in a stack share their tears, so a long cut is no surer than its seams' leads over rivals.
    leads = seams["score"] - np.where(contests.T, rivals["score"], -np.inf).max(1, initial=WORTH_ASKING)
    telling = crossing & (seams["score"] > 0)
    return np.where(telling.any(1) & np.isfinite(support), np.minimum(odds, telling @ leads), odds)


def _contests(growth: Growth, rivals: np.ndarray, seams: np.ndarray) -> np.ndarray:
    """(r, k): which rivals want the stretch of edge that each seam holds."""
    outlines = growth.clusters.outlines
    holders = np.full(len(outlines.points), len(seams))
    met = np.flatnonzero(seams["length"])
    holders[claims(outlines, seams[met])] = met[:, None, None]
    shared = np.zeros((len(rivals), len(seams) + 1))
    np.add.at(shared, (np.arange(len(rivals))[:, None, None], holders[rivals["probes"]]), 1)
    return shared[:, :-1] >= CONTESTED


def _links(growth: Growth) -> np.ndarray:
    """The best way, if any is plausible, to join each two clusters."""
    clusters = growth.clusters
    links = best_first(growth.candidates[growth.candidates["score"] > WORTH_ASKING])
    first = first_of_each_pair(
        pairs(clusters.labels[links["a"]], clusters.labels[links["b"]], links["motion"])
    )
    trials = tried(clusters, links[first])
    stake = np.maximum(np.bincount(trials.closed_by, minlength=len(first)), 1)
    return to_table(trials.proposals, trials.proposals["score"], stake)[~clusters.forbidden(trials.proposals)]
