"""`--method best`, from seam weights to clusters, with the clues to how far each seam can be believed."""

import numpy as np

from engine.cut.assembly.growth import CLOSING, grow
from engine.cut.assembly.repair import Trial, repair
from engine.cut.confidence import Arrangement, Clues, best_pairs, support
from engine.cut.decided import joined
from engine.cut.ranking import leads
from engine.cut.seams import Seams
from engine.work import Progress

PLAIN = 16.0  # nats beyond which more evidence tells nothing new
REMOTE = -8.0  # nats below which less evidence tells nothing new


def arrange(seams: Seams, accepted: np.ndarray, progress: Progress) -> Arrangement:
    closings = np.full((len(seams), len(seams.lattice.steps)), np.array((PLAIN, PLAIN, 1), CLOSING))
    trials = repair(
        grow(joined(seams, accepted), seams, closings, progress=progress), seams, accepted, progress
    )
    return Arrangement(trials[0].growth.clusters, _made(trials, seams), _unmade(trials, seams))


def _tamed(nats: np.ndarray) -> np.ndarray:
    return np.clip(nats, REMOTE, PLAIN)


def _made(trials: list[Trial], seams: Seams) -> Clues:
    best, *others = trials
    clusters, closing = best.growth.clusters, best.growth.closing()
    made, weights = clusters.seams, seams.of(clusters.seams)
    # What the best arrangement without a seam falls short by. A merge tried without has no other rival.
    margin, tried = np.full(len(made), PLAIN), np.zeros(len(made), bool)
    for trial in others:
        lost = ~trial.growth.clusters.holds(made)
        margin[lost] = np.minimum(margin[lost], best.worth - trial.worth)
        if trial.banned:
            tried |= np.isin(closing["odds"], closing["odds"][(made == trial.banned).all(1)])
    blank = seams.blank(made)
    values = {
        "odds": _tamed(closing["odds"]),
        "firmness": _tamed(closing["firmness"]),
        "margin": np.where(tried, margin, np.minimum(margin, _tamed(closing["odds"]))),
        "weight": _tamed(weights),
        "lead": _tamed(best_pairs(seams, clusters, made)[0]),
        "loop": np.clip(support(clusters, weights), 0, PLAIN),
        "span": np.log(closing["contacts"]),
        "blank": blank.astype(float),
        "misfits": np.full(len(made), np.sqrt((weights < 0).sum() / max(len(made), 1))),
    }
    return Clues("best made", made, values, closing["contacts"])


def _unmade(trials: list[Trial], seams: Seams) -> Clues:
    """The merges left open, the seams of the arrangements that lost, and best buddies that found no room."""
    best, *others = trials
    clusters, merges = best.growth.clusters, best.growth.unmade
    sources = [(merges.seams, merges.odds, merges.contacts)]
    for trial in others:
        table = trial.growth.clusters.seams
        gained = ~clusters.holds(table)
        sources.append(
            (
                table[gained],
                np.full(gained.sum(), trial.worth - best.worth),
                trial.growth.closing()["contacts"][gained],
            )
        )
    for step, pairs in enumerate(seams.favourites):
        pairs = pairs[leads(pairs, pairs["score"], 0) > -1]
        table = np.stack([np.full(len(pairs), step), pairs["a"], pairs["b"]], axis=1)
        table = table[~clusters.holds(table) & ~seams.blank(table)]
        sources.append((table, np.full(len(table), REMOTE), np.full(len(table), 2)))
    table, odds, stake = map(np.concatenate, zip(*sources, strict=True))
    order = np.argsort(-odds, kind="stable")
    chosen = order[np.unique(table[order], axis=0, return_index=True)[1]]
    table = table[chosen]
    lead, held = best_pairs(seams, clusters, table)
    values = {
        "odds": np.clip(odds[chosen], REMOTE, 0),
        "weight": _tamed(seams.of(table)),
        "lead": _tamed(lead),
        "held": _tamed(held),
        "blank": seams.blank(table).astype(float),
    }
    return Clues("best unmade", table, values, stake[chosen])
