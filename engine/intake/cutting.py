"""Cutting scans into working pictures.

How a scan should be cut depends on the whole pile, which is too large to hold at full resolution.
So each scan is cut as its own pieces suggest, and the few that the pile overrules are cut again.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.intake.decode import Scan, decode
from engine.intake.piece import Piece, Shape, typical
from engine.intake.recognise import kind_of_shreds
from engine.intake.scale import Measured, shrinks, whole_shrink
from engine.intake.split import Ground, split, unsplit
from engine.intake.straighten import as_laid, on_end, squared
from engine.model import Fragment, Source

STUB_LENGTH = 1.3  # shred widths: a piece this short may be wider than it is long
SQUARISH = 1.25  # below this aspect the shape cannot say which way a stub runs, so it stays as laid


class Plan(NamedTuple):
    """How to make one scan's pieces into pictures."""

    split: bool
    shrink: float
    crosswise: tuple[bool, ...] | None = None
    """If the pieces are to stand on end: for each, whether its long axis runs across the strip."""
    box: tuple[int, int] | None = None
    """If they are to be squared: the size of their pictures."""


@dataclass(frozen=True, eq=False)
class Cut:
    """One scan, cut. Its fragments are not yet named or evened."""

    frame: int
    ground: Ground
    measured: Measured
    leans: list[float]
    plan: Plan
    fragments: list[Fragment]
    crumbs: int


def cut_source(source: Source, plans: Mapping[int, Plan] | None = None) -> list[Cut]:
    """Cut every page of a file as it suggests, or just the pages that have `plans`."""
    return [_cut(source, scan, plans[scan.frame] if plans else None) for scan in decode(source, plans)]


def plans_for(kind: str, cuts: Sequence[Cut]) -> list[Plan]:
    """How each scan should be cut, now that the whole pile is known."""
    factors = shrinks(kind, [cut.measured for cut in cuts])
    usual = typical(
        [
            Shape(shape.width / factor, shape.length / factor, shape.fill)
            for cut, factor in zip(cuts, factors, strict=True)
            for shape in cut.measured.shapes
        ]
    )
    lying = np.mean([abs(lean) > math.pi / 4 for cut in cuts for lean in cut.leans]) > 0.5
    box = round(usual.width), round(usual.length)
    return [
        _plan(kind, cut.ground, cut.measured.shapes, cut.leans, factor, usual.width * factor)._replace(
            box=(box[::-1] if lying else box) if kind == "grid" and cut.ground != "none" else None
        )
        for cut, factor in zip(cuts, factors, strict=True)
    ]


def _plan(
    kind: str, ground: Ground, shapes: Sequence[Shape], leans: Sequence[float], shrink: float, width: float
) -> Plan:
    """`width` is that of the usual shred, in this scan's pixels."""
    if kind not in ("strips", "staggered"):
        return Plan(ground != "none", shrink)
    crosswise = tuple(_is_crosswise(shape, lean, width) for shape, lean in zip(shapes, leans, strict=True))
    return Plan(ground != "none", shrink, crosswise)


def _is_crosswise(shape: Shape, lean: float, width: float) -> bool:
    if shape.length > STUB_LENGTH * width:
        return False
    if shape.length < SQUARISH * shape.width:
        return abs(lean) > math.pi / 4
    return abs(shape.length - width) < abs(shape.width - width)


def _cut(source: Source, scan: Scan, plan: Plan | None) -> Cut:
    ground, pieces, crumbs = split(scan) if plan is None or plan.split else unsplit(scan)
    shapes, leans = [piece.shape for piece in pieces], [piece.lean for piece in pieces]
    if plan is None:
        usual = typical(shapes)
        kind = kind_of_shreds(shapes) if ground != "none" else "grid"
        plan = _plan(kind, ground, shapes, leans, whole_shrink(kind, usual), usual.width)
    fragments = [_fragment(source, scan, piece, plan, index) for index, piece in enumerate(pieces)]
    height, width = scan.pixels.shape[:2]
    return Cut(
        scan.frame, ground, Measured(shapes, (width, height), scan.dpi), leans, plan, fragments, crumbs
    )


def _fragment(source: Source, scan: Scan, piece: Piece, plan: Plan, index: int) -> Fragment:
    if plan.box:
        working = squared(piece, plan.shrink, plan.box)
    elif plan.crosswise:
        working = on_end(piece, plan.shrink, crosswise=plan.crosswise[index])
    else:
        working = as_laid(piece, plan.shrink)
    return Fragment(
        "", source.path, source.sha256, scan.frame, piece.outline, **working._asdict(), warning=piece.warning
    )
