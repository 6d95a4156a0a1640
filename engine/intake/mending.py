"""Cutting a stored sheet again by an operator's marks. A fragment that they do not touch stays as it is."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

import cv2
import numpy as np

from engine.errors import InputError
from engine.intake.cutting import Plan, cut_scan
from engine.intake.even import exposure_of, tones_for
from engine.intake.finish import Leaf, Rough, RoughScan, finish
from engine.intake.held import Held
from engine.intake.marks import Marks, marked
from engine.intake.measures import shrink_of
from engine.intake.names import made_unique, stem_of
from engine.intake.outlines import CRUMB_SIDE, NOTHING_FOUND, pieces_within
from engine.intake.piece import Piece, contours_of
from engine.intake.planning import plans_for, sort_pieces
from engine.intake.recut import Resplit, made_like
from engine.kinds import KINDS
from engine.model import Fragment, Source
from engine.model.packing import Packed, unpack
from engine.text import printable

SLIVER = np.ones((5, 5), np.uint8)  # what the marks leave of a piece must be broader than this


class Mended(NamedTuple):
    replaced: list[int]
    """Indices into the sheet's fragments."""
    made: list[Fragment]
    kinds: list[str]
    """Of the case's batches, and of any that the new fragments need."""
    batches: list[int]


def mend_sheet(
    source: Source,
    fragments: Sequence[Fragment],
    batches: Sequence[int],
    held: Held,
    taken_names: Collection[str],
    marks: Marks,
) -> Mended:
    """Cut again those of a sheet's `fragments` that the marks change, and cut whatever they bring to light.

    `batches` has -1 for litter. `held` stands for the case's other sheets. The marks are on the source image.
    """
    sheet = Resplit.of(source, fragments[0])
    masks = [None if f.warning == NOTHING_FOUND else sheet.piece_of(f) for f in fragments]
    before = _painted(filter(None, masks), sheet)
    corners, *spots = ([sheet.seen(np.reshape(each, (-1, 2))) for each in own] for own in marks)
    after = marked(before, sheet.pixels, Marks(corners, *([spot[0] for spot in own] for own in spots)))
    changed = np.maximum(
        cv2.dilate(cv2.subtract(after, before), np.ones((3, 3))), cv2.subtract(before, after)
    )
    kept = {i: p for i, p in enumerate(masks) if p and not (changed[p.box] & p.paper).any()}
    fresh = cv2.morphologyEx(cv2.subtract(after, _painted(kept.values(), sheet)), cv2.MORPH_OPEN, SLIVER)
    least = (CRUMB_SIDE * max(fresh.shape)) ** 2 / 2
    contours = [c for c in contours_of(fresh) if cv2.contourArea(c) > least]
    if not changed.any() or not (contours or any(masks)):
        raise InputError(f"{printable(source.path)}: these marks change nothing")
    pieces = pieces_within(contours, sheet.pixels, fresh)[0] if contours else []
    paper = [index for index, batch in enumerate(batches) if batch >= 0]
    if not pieces:
        made, kinds, own = [], list(held.kinds), []
    elif kept.keys() & paper:  # the sheet was read rightly on the whole, and its new pieces are as the rest
        batch = mode(batches[index] for index in paper if index in kept)
        like = [fragments[index] for index in paper if index in kept and batches[index] == batch]
        made = made_like(pieces, sheet, KINDS[held.kinds[batch]], like[0], shrink_of(like[0]), like)
        kinds, own = list(held.kinds), [batch] * len(made)
    else:
        made, kinds, own = _afresh(pieces, sheet, held)
    stem = printable(stem_of(source.path)) + f"-p{sheet.scan.frame + 1}" * bool(sheet.scan.frame)
    names = made_unique((f"{stem}-m{number + 1:02}" for number in range(len(made))), taken_names)
    made = [replace(f, name=name, warning=p.warning) for f, name, p in zip(made, names, pieces, strict=True)]
    return Mended([index for index in range(len(fragments)) if index not in kept], made, kinds, own)


def _afresh(pieces: list[Piece], sheet: Resplit, held: Held) -> tuple[list[Fragment], list[str], list[int]]:
    """As intake would make the pieces of a new scan; with the kinds of all batches, and each one's batch."""
    found = sheet.found._replace(ground="backdrop", pixels=sheet.pixels, pieces=pieces)
    cut, _ = cut_scan(sheet.source, sheet.scan, Plan(lambda _: found))
    cut.looks, cut.heaps = [], []  # the operator has said that this is paper
    pile = sort_pieces([cut], "auto", held)
    _, packed = cut_scan(sheet.source, sheet.scan, *plans_for([cut], pile, held))
    (tones,) = tones_for([exposure_of([unpack(Packed("", False, data)) for data in packed], 1)])
    colours = dict(zip(held.batches.tolist(), held.measures["colour"].tolist(), strict=True))
    rough = [
        Rough(data, batch, KINDS[pile.kinds[batch]], tones, colours.get(batch, tones.colour))
        for data, batch in zip(packed, pile.batches[0], strict=True)
    ]
    done = finish([Leaf([RoughScan(rough, cut.measured.size, True)], False)])
    made = [
        unpack(Packed("", blank, data))
        for blank, data in zip(done.pile.blank.tolist(), done.data, strict=True)
    ]
    return made, pile.kinds, done.batches


def _painted(pieces: Iterable[Piece], sheet: Resplit) -> np.ndarray:
    paper = np.zeros_like(sheet.paper)
    for piece in pieces:
        paper[piece.box] |= piece.paper
    return paper
