"""How much of a layout is right."""

import math
from collections import defaultdict
from collections.abc import Iterable

from engine.evaluate.truth import MISSING, TEAR_TURN, Pair, Truth
from engine.model import UNPLACED, Layout, Side
from engine.model.pose import wrap
from engine.model.tables import touching

Neighbours = tuple[int, int, str]


def measure(layout: Layout, truth: Truth) -> dict[str, float]:
    """The layout's measures; docs/commands.md defines each. Those that do not apply are left out."""
    made = {pair for pair in upright_joins(layout) - truth.corners if truth.known.issuperset(pair[:2])}
    true = {(pair.a, pair.b, pair.side) for pair in truth.pairs}
    results = [(pair, _holds(pair, layout, made, truth)) for pair in truth.pairs]
    linked = set(map(frozenset, touching(layout.joins)[["a", "b"]].tolist()))
    pages = [set(layout.pages[list(document)].tolist()) - {UNPLACED} for document in truth.documents]
    measures = {
        "found": round(len(truth.known) / truth.pieces, 4),
        "pairs": len(results),
        **{
            side: _share(ok for pair, ok in results if pair.side == side)
            for side in ("right", "below", "tear")
        },
        "all": _share(ok for _, ok in results),
        "inked": _share(ok for pair, ok in results if pair.inked),
        "linked": _share(frozenset(pair[:2]) in linked for pair in truth.pairs),
        "apart": _share(sum(bool(own & other) for other in pages) == 1 for own in pages)
        if pages[1:]
        else None,
        "precision": _share(pair in true for pair in made),
        "errors": sum(not ok for _, ok in results) + len(made - true),
        "paper_accuracy": None if truth.tolerance else _paper_accuracy(made, true, truth.known),
        "neighbour_accuracy": _share(ok for pair, ok in results if MISSING not in pair[:2]),
    }
    return {name: value for name, value in measures.items() if value is not None}


def upright_joins(layout: Layout) -> set[Neighbours]:
    """The joins between cut fragments, as (a, b, "right" or "below") on the upright page."""
    joins = set()
    for a, b, own_side in layout.joins[["a", "b", "side"]].tolist():
        side = Side(own_side).turned(layout.poses[a, 2])
        if side in (Side.RIGHT, Side.BELOW):
            joins.add((a, b, side.name.lower()))
        elif side < Side.TEAR:
            joins.add((b, a, side.turned(math.pi).name.lower()))
    return joins


def _holds(pair: Pair, layout: Layout, made: set[Neighbours], truth: Truth) -> bool:
    if pair.tear is None:
        return (pair.a, pair.b, pair.side) in made
    if not layout.pages[pair.a] == layout.pages[pair.b] != UNPLACED:
        return False
    a, b = layout.pose(pair.a), layout.pose(pair.b)
    gap = math.dist(a.apply(pair.tear.on_a), b.apply(pair.tear.on_b))
    return abs(wrap(b.turn - a.turn - pair.tear.turn)) <= TEAR_TURN and gap <= truth.tolerance[pair.a]


def _paper_accuracy(made: set[Neighbours], true: set[Neighbours], known: set[int]) -> float | None:
    """Zhang et al., equation 10: the share of fragments with the correct right neighbour, or rightly none."""
    neighbours: defaultdict[int, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for which, pairs in enumerate((made, true)):
        for a, b, side in pairs:
            if side == "right" and b != MISSING:
                neighbours[a][which].add(b)
    return _share(neighbours[fragment][0] == neighbours[fragment][1] for fragment in known)


def _share(flags: Iterable[bool]) -> float | None:
    counted = list(flags)
    return round(sum(counted) / len(counted), 4) if counted else None
