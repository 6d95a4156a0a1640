"""After a decision: lifted pieces and opened edges are tried again, and what stays open becomes questions."""

import numpy as np

from engine.editor.chances import LONG_SHOT, WORTH_ASKING, ceilings
from engine.editor.gaps import drop_filled
from engine.editor.graph import spread_confidence
from engine.editor.trials import compete, cost_of_taking, held_by_others, meetings, shares, tried
from engine.editor.workspace import Workspace
from engine.model import UNPLACED, join_at
from engine.model.poses import compose, inverse
from engine.model.tables import NO_JOINS, keys_of, once_per_pair, stacked, swapped

BELIEVABLE = 0.9  # the confidence from which a join is made unasked; a gap misleads less than a wrong piece
ROUNDS = 6  # each may close a hole, and so give its neighbours more to go by
TRIALS = 16  # placements weighed in a round
QUESTIONS = 64  # candidates rated for the queue, which the trials may not have reached


def refill(work: Workspace, barred: np.ndarray = NO_JOINS) -> None:
    """Only lifted and unplaced pieces move. The pairs in `barred` are not joined again unasked."""
    work.tidy()
    for batch in np.unique(work.batch_of[work.opened | work.lifted]).tolist():
        _refill_batch(work, batch, barred)


def _refill_batch(work: Workspace, batch: int, barred: np.ndarray) -> None:
    for _ in range(ROUNDS):
        candidates = _candidates(work, np.flatnonzero((work.opened | work.lifted) & (work.batch_of == batch)))
        held = held_by_others(work, candidates)
        proposals, movers = _placements(work, candidates[(held < 0).all(0)])
        weighed, possible = _weighed(work, proposals, movers, barred)
        if not _make_surest(work, weighed[possible]):
            break
    else:
        return
    links = _rated(work, candidates, held)
    links = stacked(links[~np.isin(keys_of(links), keys_of(weighed[possible]))], weighed[possible])
    work.links.remove(work.both_faces(links))
    work.links.put(work.both_faces(once_per_pair(links[links["confidence"] >= WORTH_ASKING])))


def _candidates(work: Workspace, fragments: np.ndarray) -> np.ndarray:
    """`JOINS` at the fragments that the edit disturbed, which are allowed but not made. Likeliest first."""
    fragments = fragments[(fragments < work.backs[fragments]) | ~np.isin(work.backs[fragments], fragments)]
    rows = work.candidates_at(fragments)
    rows = rows[~np.isin(keys_of(rows), keys_of(work.joins.at(fragments)))]
    rows = rows[np.lexsort((-rows["score"], -rows["confidence"]))]
    return rows[~work.rules.forbidden(rows)]


def _placements(work: Workspace, rows: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The likeliest distinct ways to move a loose cluster: joins whose b moves, and b's cluster."""
    rows = rows[~work.together(rows["a"], rows["b"])]
    # A page with a piece that was not lifted stays where it is. Of two others, the smaller moves.
    weight = np.full(work.pages.max() + 2, np.inf)
    for page, lifted in zip(*np.unique(work.pages[work.lifted], return_counts=True), strict=True):
        if lifted == np.count_nonzero(work.pages == page):
            weight[page] = lifted
    weight[UNPLACED] = 1
    rows = swapped(rows, weight[work.pages[rows["a"]]] < weight[work.pages[rows["b"]]])
    backs = work.backs[rows["b"]]
    own_back = (backs >= 0) & (work.together(rows["a"], backs) | (rows["a"] == backs))
    rows = rows[np.isfinite(weight[work.pages[rows["b"]]]) & ~own_back]
    ends = np.array([rows["a"], rows["b"]])
    hosts, guests = np.where(work.pages[ends] == UNPLACED, -2 - ends, work.pages[ends])
    motions = compose(compose(work.poses[rows["a"]], rows["pose"]), inverse(work.poses[rows["b"]]))
    chosen: list[int] = []
    left = np.ones(len(rows), bool)
    while left.any() and len(chosen) < TRIALS:
        chosen.append(row := int(left.argmax()))
        a, b = rows["a"][[row]], rows["b"][[row]]
        alike = (hosts == hosts[row]) & (guests == guests[row])
        landing = compose(motions[alike], work.poses[b])
        alike[alike] = work.shapes.agree(a, b, landing, compose(motions[[row]], work.poses[b]))
        left &= ~alike
    return rows[chosen], [work.cluster(b) for b in rows["b"][chosen]]


def _weighed(
    work: Workspace, proposals: np.ndarray, movers: list[np.ndarray], barred: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The proposals with the confidence of their whole placement, and which of them could be made."""
    if not len(proposals):
        return proposals, np.zeros(0, bool)
    met = meetings(work, proposals, movers)
    possible = np.ones(len(proposals), bool)
    possible[met.trial[work.shapes.surely_overlap(*met[1:])]] = False
    met = met.where(possible[met.trial])
    trials = tried(work, proposals, met)
    closed = trials.contacts
    refused = work.rules.forbidden(closed) | work.rules.once_rejected(closed)
    possible[trials.closed_by[refused | np.isin(keys_of(closed), keys_of(barred))]] = False
    possible[trials.in_the_way.trial] = False

    moving = np.array([cluster[0] for cluster in movers])
    edges, edge = np.unique(closed["a"].astype(int) * 8 + closed["side"], return_inverse=True)
    claims = np.zeros((len(proposals), len(edges)), bool)
    claims[trials.closed_by, edge] = True
    rivals = (moving[:, None] == moving) | (claims @ claims.T)
    weighed = proposals.copy()
    weighed["confidence"] = np.minimum(
        shares(np.where(possible, trials.log_odds, -np.inf), rivals),
        ceilings(work, closed, trials.closed_by, len(proposals)),
    )
    weighed["stake"] = np.bincount(trials.closed_by, minlength=len(proposals))
    return weighed, possible


def _make_surest(work: Workspace, weighed: np.ndarray) -> bool:
    """Make the believable placements that nothing made before them has touched."""
    touched = np.zeros(len(work.pages), bool)
    for row in np.argsort(-weighed["confidence"], kind="stable").tolist():
        join, confidence = join_at(weighed, row), float(weighed["confidence"][row])
        if confidence < BELIEVABLE:
            break
        movers = work.cluster(join.b)
        met = meetings(work, weighed[[row]], [movers])
        if touched[[join.a, *movers, *met.staying]].any() or work.shapes.overlap(*met[1:]).any():
            continue
        contacts = tried(work, weighed[[row]], met).contacts
        if not len(contacts) or work.rules.forbidden(contacts).any():
            continue
        whole = (contacts["b"] == join.b) & ((contacts["a"] == join.a) | (len(movers) == 1))
        contacts["confidence"] = np.where(whole, confidence, np.minimum(contacts["confidence"], confidence))
        contacts["stake"] = len(contacts)
        work.attach(join, movers, contacts)
        drop_filled(work, work.cluster(join.a))
        spread_confidence(work, join, confidence)
        faces = np.r_[movers, work.backs[movers], join.a, work.backs[join.a]]
        touched[faces[faces >= 0]] = True
        work.opened[movers] |= len(movers) == 1
    return bool(touched.any())


def _rated(work: Workspace, candidates: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The candidates for open edges, each weighed as a lone pair against the others for its place."""
    chosen = np.flatnonzero(held[0] < 0)[:QUESTIONS]
    rows = candidates[chosen]
    if len(rows):
        scorer = work.scorer_of(int(rows["a"][0]))
        evidence = scorer.contacts(rows["a"], rows["b"], rows["pose"].astype(float))["log_odds"]
        i, j = np.nonzero(rows["a"][:, None] == rows["a"])
        rivals = np.zeros((len(rows), len(rows)), bool)
        rivals[i, j] = compete(work, rows, rows, (i, j))
        free = np.exp(-cost_of_taking(held[1, chosen]))
        most = np.maximum(rows["confidence"] * work.legibility(rows), LONG_SHOT)
        believed = np.minimum(shares(scorer.prior + evidence, rivals), most)
        rows["confidence"], rows["stake"] = free * believed, 1
    return rows
