"""Cutting scans into working pictures.

How a piece should be treated depends on the whole pile, which is too large to hold at full resolution.
So each scan is cut as its own pieces suggest, and the few that the pile overrules are cut again.
"""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.intake.decode import Scan, decode
from engine.intake.litter import Looks, looks_of
from engine.intake.outlines import Ground, Split
from engine.intake.perspective import on_photograph
from engine.intake.piece import Piece, Shape, typical
from engine.intake.recognise import kind_of_shreds
from engine.intake.scale import Measured, whole_shrink
from engine.intake.split import is_sheet_sized, on_lid, split, unfound, unsplit
from engine.intake.straighten import as_laid, on_end, squared
from engine.intake.touching import HEAP
from engine.kinds import KINDS, Kind
from engine.model import Fragment, Source
from engine.model.packing import pack

STUB_LENGTH = 1.3  # shred widths: a piece this short may be wider than it is long
SQUARISH = 1.25  # below this aspect the shape cannot say which way a stub runs, so it stays as laid
INK_BELOW = 190


class Treatment(NamedTuple):
    """How to make one piece into a picture."""

    shrink: float
    crosswise: bool | None = None
    """If it is to stand on end: whether its long axis runs across the strip."""
    box: tuple[int, int] | None = None
    """If it is to be squared: the size of its picture."""
    close_up: bool = False
    """Whether to keep a finer picture too, for matching its edges."""

    @classmethod
    def of(cls, kind: Kind, shape: Shape, lean: float, shrink: float, width: float) -> "Treatment":
        """`width` is that of the usual shred, in the scan's pixels."""
        crosswise = _is_crosswise(shape, lean, width) if kind.slides and not kind.torn else None
        return cls(shrink, crosswise, close_up=crosswise is not None and not kind.page_long and shrink > 1)


class Plan(NamedTuple):
    """How to cut one scan."""

    splitter: Callable[[Scan], Split]
    treatments: tuple[Treatment, ...] = ()
    """For each piece. Without any, they are cut as they themselves suggest."""


AS_IT_LOOKS, AS_RECTANGLE = Plan(split), Plan(unsplit, (Treatment(1),))
ON_LID, UNFOUND = Plan(on_lid), Plan(unfound)


@dataclass(eq=False, slots=True)
class Cut:
    """What is kept in memory of one scan once it is cut. Its fragments are not yet named or evened."""

    frame: int
    ground: Ground
    measured: Measured
    leans: list[float]
    looks: list[Looks]
    """Of each piece if this is a sheet, on which litter may lie; otherwise empty."""
    photograph: bool
    """Whether a camera took it, so that its scale is its own."""
    plan: Plan
    crumbs: int
    colour: bool
    checksum: int
    """Of its first picture. It puts scans in an order that owes nothing to their names or formats."""
    crossings: float | None
    """`rim_crossings`, if the whole scan was taken for one piece."""
    heaps: list[int]
    """The pieces that are heaps of shreds."""
    spooled: range = range(0)
    """Its fragments' numbers in the spool."""


def cut_source(source: Source, plans: Mapping[int, Plan] | None = None) -> list[tuple[Cut, list[bytes]]]:
    """Cut every page of a file as it suggests, or just those with `plans`. The fragments come packed."""
    return [
        cut_scan(source, scan, plans[scan.frame] if plans else AS_IT_LOOKS) for scan in decode(source, plans)
    ]


def rim_crossings(grey: np.ndarray) -> float | None:
    """How often the picture's rim passes in or out of ink; infinite if it is dark. None without ink."""
    if grey.min() >= INK_BELOW:
        return None
    rim = np.concatenate([grey[0], grey[:, -1], grey[-1, ::-1], grey[::-1, 0]]) < INK_BELOW
    return float(np.count_nonzero(rim[1:] != rim[:-1])) if 2 * np.count_nonzero(rim) < len(rim) else math.inf


def fragment_of(
    source: Source, frame: int, piece: Piece, treatment: Treatment, view: np.ndarray | None = None
) -> Fragment:
    """`view` is the homography from the source to the picture that the piece was found on, if they differ."""
    if treatment.box:
        # A piece that lies on its side leans either way from level, and must not be turned right round.
        lean = piece.lean % math.pi if treatment.box[0] > treatment.box[1] else piece.lean
        working = squared(replace(piece, lean=lean), treatment.shrink, treatment.box)
    elif treatment.crosswise is not None:
        working = on_end(piece, treatment.shrink, crosswise=treatment.crosswise, close_up=treatment.close_up)
    else:
        working = as_laid(piece, treatment.shrink)
    fragment = Fragment(
        "", source.path, source.sha256, frame, piece.outline, warning=piece.warning, **working._asdict()
    )
    return fragment if view is None else on_photograph(fragment, view)


def _is_crosswise(shape: Shape, lean: float, width: float) -> bool:
    if shape.length > STUB_LENGTH * width:
        return False
    if shape.length < SQUARISH * shape.width:
        return abs(lean) > math.pi / 4
    return abs(shape.length - width) < abs(shape.width - width)


def cut_scan(source: Source, scan: Scan, plan: Plan) -> tuple[Cut, list[bytes]]:
    found = plan.splitter(scan)
    pieces = found.pieces
    shapes, leans = [piece.shape for piece in pieces], [piece.lean for piece in pieces]
    if not plan.treatments:
        usual = typical(shapes)
        kind = KINDS[kind_of_shreds(shapes) if found.ground in ("alpha", "backdrop") else "grid"]
        shrink = whole_shrink(kind, usual)
        treatments = (Treatment.of(kind, piece.shape, piece.lean, shrink, usual.width) for piece in pieces)
        plan = Plan(unsplit if found.ground == "none" else plan.splitter, tuple(treatments))
    fragments = [
        fragment_of(source, scan.frame, piece, treatment, found.view)
        for piece, treatment in zip(pieces, plan.treatments, strict=True)
    ]
    height, width = scan.pixels.shape[:2]
    sheet = is_sheet_sized((width, height)) and (len(pieces) > 1 or found.ground == "backdrop")
    looks = [looks_of(piece) for piece in pieces] if sheet else []
    measured = Measured(shapes, (width, height), scan.dpi)
    first = fragments[0]
    cut = Cut(
        *(scan.frame, found.ground, measured, leans, looks, found.photograph, plan, found.crumbs),
        colour=first.picture.ndim == 3,
        checksum=zlib.crc32(first.picture.tobytes()),
        crossings=rim_crossings(first.grey) if found.ground == "none" else None,
        heaps=[index for index, piece in enumerate(pieces) if piece.warning == HEAP],
    )
    return cut, [pack(fragment).data for fragment in fragments]
