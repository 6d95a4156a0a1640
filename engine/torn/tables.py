"""Between this package's seams and the joins that the rest of the engine knows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.graphs import firsts
from engine.model import JOINS, Join, Pile, Pose, Side
from engine.model.tables import keys_of
from engine.torn.seams import seams_at

WORTH_ASKING = -4.5  # log odds: about one chance in a hundred
SUREST = 9.0  # log odds; simulated tears cannot vouch for fewer than one mistake in some thousands


def as_joins(seams: np.ndarray) -> list[Join]:
    rows = zip(
        seams["a"].tolist(), seams["b"].tolist(), motions.to_poses(seams["motion"]).tolist(), strict=True
    )
    return [Join(a, b, Side.TEAR, Pose(*pose)) for a, b, pose in rows]


def as_seams(joins: Sequence[Join]) -> np.ndarray:
    a, b = np.reshape([join[:2] for join in joins], (-1, 2)).T
    return seams_at(a, b, motions.from_poses(np.reshape([join.pose for join in joins], (-1, 3))))


def to_table(seams: np.ndarray, odds: np.ndarray, stake: np.ndarray | float = 1.0) -> np.ndarray:
    """A `JOINS` array, from seams and the log odds that each is true."""
    table = np.zeros(len(seams), JOINS)
    for field in ("a", "b", "score"):
        table[field] = seams[field]
    table["side"], table["pose"], table["stake"] = Side.TEAR, motions.to_poses(seams["motion"]), stake
    table["confidence"] = np.where(np.isposinf(odds), 1, 1 / (1 + np.exp(-np.clip(odds, -30, SUREST))))
    return table


def from_table(table: np.ndarray) -> np.ndarray:
    seams = seams_at(table["a"], table["b"], motions.from_poses(table["pose"]))
    seams["score"] = table["score"]
    return seams


def best_first(seams: np.ndarray) -> np.ndarray:
    return seams[np.argsort(-seams["score"], kind="stable")]


def distinct(seams: np.ndarray, pile: Pile, *, per_pair: int) -> np.ndarray:
    """Which seams are among the first few clearly different alignments of their pair."""
    kept: dict[frozenset[int], list[Join]] = defaultdict(list)
    keep = np.zeros(len(seams), bool)
    for index, join in enumerate(as_joins(seams)):
        others = kept[frozenset(join[:2])]
        if len(others) < per_pair and not any(join.same_as(other, pile) for other in others):
            others.append(join)
            keep[index] = True
    return keep


def first_of_each_pair(seams: np.ndarray) -> np.ndarray:
    """The positions, in order, of the seams whose two pieces have not come together before."""
    return firsts(keys_of(seams))


def best_few(a: np.ndarray, b: np.ndarray, count: int) -> np.ndarray:
    """Which of some ranked pairs are among the first `count` for either of their members."""
    return ranks(a, b).min(1) < count


def ranks(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(k, 2): for each member of some pairs, how many earlier pairs it is in."""
    members = np.c_[a, b].ravel()
    order = np.argsort(members, kind="stable")
    rank = np.empty(len(members), int)
    rank[order] = np.arange(len(members)) - np.searchsorted(members[order], members[order])
    return rank.reshape(-1, 2)
