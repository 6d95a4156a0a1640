"""What could go in one place: pieces and whole clusters, ranked against all the neighbours of that place."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.assembly.placement import GAP
from engine.editor.chances import chances, listed_chances
from engine.editor.gaps import island
from engine.editor.moves import obstacle
from engine.editor.trials import compete, cost_of_lifting, shares, weighed
from engine.editor.workspace import Workspace
from engine.model import Join, Side, join_at
from engine.model.poses import between, compose
from engine.model.solver import Surroundings
from engine.model.tables import stacked

SHALLOWEST = 64  # partners that the scorer is asked for; asking for more is a step, so pages keep their order
PER_OFFER = 2  # partners for each offer wanted, since the neighbours rule many out
FROM_NEIGHBOURS = 48  # placements that the candidates of the other pieces round the place suggest
LIKELY_BLANK = 0.3  # a less likely blank piece goes last: any would fit as well, and none adds a word
WHOLE_CLUSTERS = 16  # of the best pieces that lie on other pages, how many are tried with their page


class Offer(NamedTuple):
    """One thing that could go in a place."""

    join: Join
    """Seen from the fragment whose edge it is."""
    confidence: float
    """The join's probability, as everywhere. The order of offers goes by their fit as well."""
    score: float
    """Log odds: every contact that it closes, less the cost of what it disturbs."""
    members: np.ndarray
    poses: np.ndarray
    """(k, 3): where the `members` would lie, in the frame of that fragment's page."""
    lifts: int
    """How many pieces are in its way."""
    alone: bool
    """Whether b would have to leave its cluster; pass this on when accepting."""
    made: bool
    """Whether it lies there now."""


def offers(
    work: Workspace, fragment: int, side: Side, near: np.ndarray | None, allowed: np.ndarray, count: int
) -> list[Offer]:
    """Best first. `near` is a point on the edge, in the fragment's frame. `allowed` filters b."""
    proposals = _proposals(work, fragment, side, near, allowed, count)
    if not len(proposals):
        return []
    a, b = proposals["a"], proposals["b"]
    made = work.together(a, b) & work.shapes.agree(
        a, b, between(work.poses[a], work.poses[b]), proposals["pose"]
    )
    movers = [work.rules.group(other) for other in b.tolist()]
    trials, lifts = weighed(work, proposals, movers)
    fit = trials.log_odds
    alone = ~made & np.array([len(moving) < len(work.cluster(moving[0])) for moving in movers])
    scores = fit - alone * cost_of_lifting(work, b)

    near_side = island(work, fragment)
    rows = np.flatnonzero(alone & ~np.isin(b, near_side))
    if len(rows := rows[np.argsort(-fit[rows], kind="stable")[: max(WHOLE_CLUSTERS, count)]]):
        clusters = [_coming_with(work, fragment, other) for other in b[rows].tolist()]
        trials, in_the_way = weighed(work, proposals[rows], clusters)
        for row, cluster, score, lifted in zip(rows, clusters, trials.log_odds, in_the_way, strict=True):
            if score >= scores[row]:
                movers[row], scores[row], lifts[row], alone[row] = cluster, score, lifted, False

    i, j = np.indices((len(a), len(a))).reshape(2, -1)
    rivals = (b[:, None] == b) | (
        compete(work, proposals, proposals, (i, j)).reshape(len(a), -1) if near is None else True
    )
    merits = np.fmax(shares(scores, rivals), listed_chances(work, proposals))
    idle = work.shapes.pile.blank[b] & (merits < LIKELY_BLANK) & ~made
    ranked = np.lexsort((-scores, -merits, idle)).tolist()
    possible = (row for row in ranked if made[row] or not obstacle(work, join_at(proposals, row)))
    best = list(islice(possible, count))
    return [
        Offer(
            join := join_at(proposals, row),
            confidence,
            float(scores[row]),
            movers[row],
            work.brought(join, movers[row]),
            int(lifts[row]),
            bool(alone[row]),
            bool(made[row]),
        )
        for row, confidence in zip(best, chances(work, proposals[best]).tolist(), strict=True)
    ]


def _coming_with(work: Workspace, fragment: int, other: int) -> np.ndarray:
    """The other's cluster; or if it lies across a gap from the fragment, all on that side."""
    return island(work, other) if work.together(fragment, other) else work.cluster(other)


def best_fitting(work: Workspace, ways: np.ndarray) -> int:
    """Of some ways (`JOINS`) to join one pair, the row that suits the neighbours of both pieces best."""
    a, b = int(ways["a"][0]), int(ways["b"][0])
    moving = np.array([b]) if work.together(a, b) else work.cluster(b)
    return int(weighed(work, ways, [moving] * len(ways))[0].log_odds.argmax())


def _proposals(
    work: Workspace, fragment: int, side: Side, near: np.ndarray | None, allowed: np.ndarray, count: int
) -> np.ndarray:
    """`JOINS` from the fragment: what lies there now, its own partners, and its neighbours' candidates."""
    scorer, depth = work.scorer_of(fragment), SHALLOWEST
    allowed = allowed & (work.batch_of == work.batch_of[fragment])
    allowed[[fragment, *work.rules.aside]] = False
    allowed[np.isin(work.backs, work.cluster(fragment))] = False

    def suitable(rows: np.ndarray) -> np.ndarray:
        rows = rows[(rows["side"] == side) & allowed[rows["b"]]]
        if near is not None:
            rows = rows[_reaches(work, rows, side, near)]
        return rows[~work.rules.forbidden(rows)]

    around = Surroundings(*work.around(fragment), near)
    while True:
        partners = scorer.partners(fragment, side, depth, around)
        own = suitable(partners)
        if len(own) >= PER_OFFER * count or len(partners) < depth:
            break
        depth *= 4
    made = suitable(work.joins.seen_from([fragment]))
    made["pose"] = between(work.poses[made["a"]], work.poses[made["b"]])
    suggested = suitable(_from_neighbours(work, fragment, side, around))[:FROM_NEIGHBOURS]
    rows = stacked(made, own[: max(SHALLOWEST, PER_OFFER * count)], suggested)
    i, j = np.nonzero(np.triu(rows["b"][:, None] == rows["b"], 1))
    repeats = j[work.shapes.agree(rows["a"][i], rows["b"][i], rows["pose"][i], rows["pose"][j])]
    return np.delete(rows, repeats)


def _reaches(work: Workspace, rows: np.ndarray, side: Side, near: np.ndarray) -> np.ndarray:
    """Which proposals would lie against that point of the edge."""
    if side is not Side.TEAR:
        within = np.abs(rows["pose"][:, :2] - near) < work.shapes.half_boxes(rows["b"], rows["pose"])
        return within[:, 1 - side % 2]
    import shapely

    outlines = work.shapes.outlines(rows["b"], rows["pose"].astype(float))
    return shapely.dwithin(outlines, shapely.Point(near), GAP * work.shapes.widths[rows["a"]])


def _from_neighbours(work: Workspace, fragment: int, side: Side, around: Surroundings) -> np.ndarray:
    """The candidates of the pieces round about that would also lie against this edge, as joins with it."""
    sizes, rows = work.shapes.pile.sizes, work.candidates_at(around.fragments[around.fragments != fragment])
    rows["pose"] = compose(around.poses[np.searchsorted(around.fragments, rows["a"])], rows["pose"])
    rows["a"] = fragment
    here = np.array([fragment])
    rows = rows[work.shapes.near(rows["b"], rows["pose"], here, np.zeros((1, 3)))[0]]
    rows = rows[(rows["b"] != fragment) & ~work.shapes.surely_overlap(rows["a"], rows["b"], rows["pose"])]
    if side is not Side.TEAR:
        rows = rows[
            rows["pose"][:, side % 2] * (1 if side < Side.LEFT else -1) > sizes[fragment, side % 2] / 2
        ]
    rows = rows[np.lexsort((-rows["score"], -rows["confidence"]))[: 3 * FROM_NEIGHBOURS]]
    found = work.scorer_of(fragment).contacts(rows["a"], rows["b"], rows["pose"].astype(float))
    rows["side"] = found["side"]
    return rows[(found["length"] > 0) & ~found["overlap"]]
