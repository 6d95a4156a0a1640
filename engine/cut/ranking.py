"""Keeps each edge's best few partners while tiles of scores stream past."""

from collections.abc import Iterable

import numpy as np

SCORED = np.dtype([("a", "<i4"), ("b", "<i4"), ("score", "<f4"), ("slide", "<f4")])
CLEAR_LEAD = 3.0  # nats over its nearest rival, from which a pair can be learnt from


def best_of_tiles(
    firsts: np.ndarray, tiles: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]], keep: int
) -> np.ndarray:
    """`SCORED` pairs that are among the `keep` best of their first or of their second node, by (a, b).

    A tile is (seconds, scores, slides), with scores and slides of shape (firsts, seconds).
    """
    chosen = [np.zeros(0, SCORED)]
    by_first = np.zeros((len(firsts), 0), SCORED)
    for seconds, scores, slides in tiles:
        rows = _top(np.ascontiguousarray(scores.T), keep)
        chosen.append(
            _gather(firsts, seconds, scores, slides, rows, np.arange(len(seconds))[:, None]).ravel()
        )
        fresh = _gather(firsts, seconds, scores, slides, np.arange(len(firsts))[:, None], _top(scores, keep))
        by_first = np.concatenate([by_first, fresh], axis=1)
        by_first = np.take_along_axis(by_first, _top(by_first["score"], keep), axis=1)
    pairs = np.concatenate([*chosen, by_first.ravel()])
    pairs = pairs[np.isfinite(pairs["score"])]
    return pairs[np.unique(pair_keys(pairs["a"], pairs["b"]), return_index=True)[1]]


def ranks_by_edge(pairs: np.ndarray) -> np.ndarray:
    """(2, k): each `SCORED` pair's place, from 0, among those of its first node and those of its second."""
    ranks = np.zeros((2, len(pairs)), int)
    for rank, ends in zip(ranks, (pairs["a"], pairs["b"]), strict=True):
        order = np.lexsort((-pairs["score"], ends))
        rank[order] = np.arange(len(pairs)) - np.searchsorted(ends[order], ends[order])
    return ranks


def log_sum_of_others(groups: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """For each member of some `groups`, the log of the summed odds of the others in its group."""
    top = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(top, groups, log_odds)
    # Taking the leader's odds from the sum would lose the rest in rounding, so they are summed apart.
    leader = np.zeros(len(top), int)
    leader[groups[log_odds == top[groups]]] = np.flatnonzero(log_odds == top[groups])
    leading = leader[groups] == np.arange(len(groups))
    odds = np.where(leading, 0, np.exp(log_odds - top[groups]))
    rest = np.bincount(groups, odds, len(top))[groups]
    return top[groups] + np.log(np.where(leading, rest, 1 + rest - odds) + 1e-300)


def leads(pairs: np.ndarray, scores: np.ndarray, unrivalled: float) -> np.ndarray:
    """How far each `SCORED` pair is ahead of its nearest rival on either edge. Best buddies are positive."""
    by_edge = []
    for ends in (pairs["a"], pairs["b"]):
        order = np.lexsort((-scores, ends))
        first = np.searchsorted(ends[order], ends)
        rival = np.where(order[first] == np.arange(len(pairs)), first + 1, first)
        exists = np.append(ends[order], -1)[rival] == ends
        by_edge.append(scores - np.where(exists, np.append(scores[order], 0)[rival], unrivalled))
    return np.minimum(*by_edge)


def seam_table(side: int, pairs: np.ndarray) -> np.ndarray:
    """(n, 3): `SCORED` pairs as seams."""
    return np.stack([np.full(len(pairs), side), pairs["a"], pairs["b"]], axis=1)


def pair_keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """One sortable number for each pair."""
    return a.astype(np.int64) << 32 | b


def find(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `wanted` are among the sorted `keys`, and where those are."""
    where = np.searchsorted(keys, wanted)
    found = keys.take(where, mode="clip") == wanted if len(keys) else np.zeros(wanted.shape, bool)
    return found, where[found]


def _top(scores: np.ndarray, keep: int) -> np.ndarray:
    keep = min(keep, scores.shape[1])
    return np.argpartition(scores, -keep, axis=1)[:, -keep:]


def _gather(
    firsts: np.ndarray,
    seconds: np.ndarray,
    scores: np.ndarray,
    slides: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    pairs = np.empty(np.broadcast_shapes(rows.shape, columns.shape), SCORED)
    pairs["a"], pairs["b"] = firsts[rows], seconds[columns]
    pairs["score"], pairs["slide"] = scores[rows, columns], slides[rows, columns]
    return pairs
