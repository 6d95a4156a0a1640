"""Growth: weighing the moves that candidate seams suggest, and making those that beat their rivals."""

from collections import defaultdict
from typing import NamedTuple, Protocol

import numpy as np

from engine.assembly.columns.clusters import END_PLAY, Clusters, Moves, Warp
from engine.assembly.columns.relax import relaxed
from engine.assembly.columns.stretch import stretched
from engine.model.seams import across_sign, down_sign

SAME_PLACE = 5.0  # steps within which two moves are one
CAUTIONS = 9.0, 6.0, 4.0, 2.5, 1.5, 0.8, 0.0, -0.8, -1.5  # log odds; a step takes the first that is busy
BELIEFS = 4  # rounds of belief propagation
HOPELESS = -2.0  # nats: a move with less evidence is not weighed again while the clusters only grow
JITTER = 0.7  # nats of noise on the log odds of doubtful moves
TIED = 6.0  # log odds that a move of strips must have by itself, to be made although a rival is as good
SUREST_ROUND = 25.0  # log odds from which moves of strips are all made together
BUSY = 0.12  # of the moves that will be made at all
STAMPS = 4.0  # the most log odds that writing gives for a way up, since a stamp or a note may lie otherwise


class Judge(Protocol):
    def judged(self, seams: np.ndarray) -> np.ndarray:
        """The `SEAMS` with their scores, each slid to where it fits best nearby."""

    def prior(self, rivals: float) -> float:
        """The log odds of a move before any evidence, when so many pieces could take its place."""


class Assembly(NamedTuple):
    clusters: Clusters
    held: np.ndarray
    """`SEAMS`: the contacts within the clusters, judged."""

    @classmethod
    def of(cls, clusters: Clusters, judge: Judge) -> "Assembly":
        held = judge.judged(clusters.contacts())
        return cls(relaxed(clusters, held), held)

    @property
    def open_slots(self) -> np.ndarray:
        """bool, (6 n,): see `Pieces.slots_of`."""
        pieces = self.clusters.pieces
        taken = np.bincount(pieces.slots_of(self.held).ravel(), minlength=6 * len(pieces))
        return (taken == 0) & np.tile(pieces.slots, len(pieces))

    @property
    def rivals(self) -> float:
        """About how many pieces have room for a neighbour in any one slot."""
        return float(self.open_slots.sum() / self.clusters.pieces.slots.sum())


class Contest(NamedTuple):
    """The moves that are possible now."""

    moves: Moves
    evidence: np.ndarray
    """Of each move, less what is held against clusters so large."""
    log_odds: np.ndarray
    """Of each move, against its rivals and against none at all."""
    seams: np.ndarray
    """`SEAMS`: the contacts that they would make, judged."""
    move: np.ndarray
    """The move that makes each of them."""
    hopeful: np.ndarray
    """`SEAMS`: one candidate for each move that further contacts could still make likely."""
    warps: dict[int, Warp]


def contest(assembly: Assembly, candidates: np.ndarray, judge: Judge) -> Contest:
    clusters = assembly.clusters
    candidates = candidates[could_join(assembly, candidates)]
    moves = clusters.moves_for(candidates)
    distinct = distinct_of(moves, candidates["score"])
    clear, seams, move = clusters.meeting(moves.at(distinct))
    clear &= np.bincount(move, minlength=len(clear)) > 0
    moves, move = moves.at(distinct[clear]), (np.cumsum(clear) - 1)[move]
    seams, warps = stretched(clusters, moves, seams, move, judge.judged)
    evidence = evidence_of(seams, move, len(moves.host))
    against = clusters.against_merging(clusters.sizes[moves.guest], clusters.sizes[moves.host])
    gains = evidence - against + judge.prior(assembly.rivals) + _one_way_up(clusters.as_fed, moves)
    gains += _one_way_up(clusters.upright.clip(-STAMPS, STAMPS), moves) + np.log(2)
    log_odds = _against_rivals(gains, clusters.pieces.slots_of(seams), move, clusters.labels, moves.guest)
    hopeful = candidates[distinct[clear][evidence > HOPELESS]]
    return Contest(moves, evidence - against, log_odds, seams, move, hopeful, warps)


def _against_rivals(
    gains: np.ndarray, slots: np.ndarray, move: np.ndarray, labels: np.ndarray, guests: np.ndarray
) -> np.ndarray:
    """Each move's log odds, given that moves which want one slot exclude each other.

    This is belief propagation. A move is weighed at the slot of its host where it is pressed hardest, and
    likewise of its guest. A rival that is likely to lose at its other side presses less.
    """
    if not len(move):
        return gains
    slots = np.where(labels[slots[0] // 6] == guests[move], slots[::-1], slots)  # the host's, and the guest's
    firsts, odds = np.flatnonzero(np.diff(move, prepend=-1)), np.exp(gains.clip(-50, 300))
    discounts = np.ones((2, len(gains)))
    for _ in range(BELIEFS):
        claims = (odds / discounts[::-1])[:, move]
        others = np.bincount(slots.ravel(), claims.ravel())[slots] - claims
        pressure = np.maximum.reduceat(others, firsts, axis=1).clip(0)
        discounts = np.sqrt(discounts * (1 + pressure))  # only half way, or they would swing to and fro
    return gains - np.log1p(pressure).sum(0)


def evidence_of(seams: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The log odds of each group of seams that stand or fall together. Their `shared` part counts once."""
    shared = seams["shared"].astype(float)
    once = np.bincount(groups, shared**2, count) / (np.bincount(groups, shared, count) + 1e-9)
    return np.bincount(groups, seams["score"] - shared, count) + once


def could_join(assembly: Assembly, seams: np.ndarray) -> np.ndarray:
    """Which seams are between two clusters that both have room for them."""
    labels, room = assembly.clusters.labels, assembly.open_slots.reshape(-1, 6)
    room[:, :4] |= room[:, [1, 0, 3, 2]]  # both of a side's neighbours can be in one half, if one is a stub
    apart = labels[seams["a"] >> 2] != labels[seams["b"] >> 2]
    return apart & room.ravel()[assembly.clusters.pieces.slots_of(seams)].all(0)


def grown(
    assembly: Assembly,
    candidates: np.ndarray,
    judge: Judge,
    least: float,
    rng: np.random.Generator | None = None,
) -> Assembly:
    """After every move that comes to have at least these log odds. The surest are made first.

    With an `rng`, and `least` under 0, their order is jittered, so that each growth tries other guesses.
    """
    while True:
        moves, evidence, log_odds, _, _, candidates, warps = contest(assembly, candidates, judge)
        if rng is not None and least < 0:
            log_odds = log_odds + JITTER * (rng.gumbel(size=len(log_odds)) - np.euler_gamma)
        if least <= 0 and not assembly.clusters.pieces.chopped:
            log_odds = _with_ties_broken(log_odds, evidence + judge.prior(assembly.rivals), least)
        likely = np.sort(log_odds[log_odds >= least])[::-1]
        if not len(likely):
            return assembly
        caution = max(least, next((c for c in CAUTIONS if c <= likely[int(BUSY * len(likely))]), least))
        if not assembly.clusters.pieces.chopped:  # a chain must not close into a ring on its margins
            caution = max(caution, min(likely[0] / 2, SUREST_ROUND))
        order = np.argsort(-log_odds, kind="stable")[: np.count_nonzero(likely >= caution)]
        order = order[_compatible(assembly.clusters, moves.at(order))]
        own = {int(moves.guest[row]): warps[row] for row in order.tolist() if row in warps}
        assembly = Assembly.of(assembly.clusters.moved(moves.at(order), own), judge)


def _with_ties_broken(log_odds: np.ndarray, unrivalled: np.ndarray, least: float) -> np.ndarray:
    """Once no move is likely enough, the best of those that only their rivals hold back are made to be.

    No loop will ever tell such strips apart, and a page that is marked as doubtful is more use than scraps.
    """
    tied = unrivalled > TIED
    if not tied.any() or log_odds.max() >= least:
        return log_odds
    return np.where(tied, log_odds + least + JITTER - log_odds[tied].max(), -np.inf)


def overlays_of(moves: Moves) -> np.ndarray:
    """A label from 0 for each move, shared by those that are nearly one."""
    pair = ((moves.host << 22 | moves.guest) << 2 | moves.way) * 4096 + moves.columns
    # One key sorts much faster than two: a hash of the pair, and below that the drop.
    keys = (pair * 0x2545F4914F6CDD1D >> 17 << 16) + np.rint(moves.drop).astype(np.int64)
    order, labels = np.argsort(keys), np.zeros(len(keys), int)
    labels[order[1:]] = np.cumsum(np.diff(keys[order]) > SAME_PLACE)
    return labels


def distinct_of(moves: Moves, scores: np.ndarray) -> np.ndarray:
    """The rows of the moves that differ. Of those that are nearly one, the best stands for all."""
    labels = overlays_of(moves)
    most = np.full(labels.max(initial=-1) + 1, -np.inf, scores.dtype)
    np.maximum.at(most, labels, scores)
    best = np.flatnonzero(scores == most[labels])
    return best[np.unique(labels[best], return_index=True)[1]]


def _one_way_up(log_odds: np.ndarray, moves: Moves) -> np.ndarray:
    """The log probability that host and guest would stand the same way up, going by their `log_odds`."""
    host, guest = log_odds[moves.host], log_odds[moves.guest] * down_sign(moves.way)
    return np.logaddexp(0, host + guest) - np.logaddexp(0, host) - np.logaddexp(0, guest)


def _compatible(clusters: Clusters, moves: Moves) -> list[int]:
    """The rows of the moves, best first, that can be made together: a host may take several guests."""
    order, firsts = np.argsort(clusters.labels, kind="stable"), np.r_[0, np.cumsum(clusters.sizes)]
    columns, heights, play = (
        clusters.columns.tolist(),
        clusters.heights.tolist(),
        END_PLAY * clusters.pieces.length,
    )
    taken: dict[tuple[int, int], list[list[float]]] = defaultdict(list)
    hosts, guests, chosen = set[int](), set[int](), []
    signs = across_sign(moves.way).tolist(), down_sign(moves.way).tolist()
    rows = zip(*(field.tolist() for field in moves), *signs, strict=True)
    for row, (host, guest, _, shift, drop, across, down) in enumerate(rows):
        if host in guests or guest in guests or guest in hosts:
            continue
        landings = [
            (taken[host, across * columns[n] + shift], [down * y + drop for y in heights[n][::down]])
            for n in order[firsts[guest] : firsts[guest + 1]].tolist()
        ]
        if all(min(new[2], old[2]) - max(new[0], old[0]) <= play for there, new in landings for old in there):
            for there, new in landings:
                there.append(new)
            hosts.add(host)
            guests.add(guest)
            chosen.append(row)
    return chosen
