"""Once every scan has been looked at: each piece's batch, and how it should be made a picture."""

import math
from collections.abc import Hashable, Sequence
from itertools import islice
from statistics import multimode
from typing import NamedTuple

import numpy as np

from engine.intake.batches import Specimen, sort_into_batches
from engine.intake.cutting import Cut, Plan, Treatment
from engine.intake.held import Held
from engine.intake.litter import litter
from engine.intake.outlines import NOTHING_FOUND
from engine.intake.piece import SHEET_PIECES, Shape, typical
from engine.intake.recognise import STRIP_ASPECT, rival_kinds
from engine.intake.scale import Measured, shrinks
from engine.intake.touching import HEAP
from engine.kinds import KINDS, Kind

SAME_ZOOM = 0.04  # in log units: widths and lengths that grew so nearly alike show a camera that came closer
NO_ZOOM = 0.004


class Sorted(NamedTuple):
    """The batches of a pile. The lists run over its scans."""

    kinds: list[str]
    batches: list[list[int]]
    """Each piece's batch."""
    aside: list[dict[int, str]]
    """The pieces that are litter, and why."""


def sort_pieces(cuts: Sequence[Cut], kind: str, held: Held) -> Sorted:
    """With any `kind` but `auto`, all the pieces make one batch."""
    aside = litter([cut.looks for cut in cuts])
    for cut, junk in zip(cuts, aside, strict=True):
        junk |= dict.fromkeys(cut.heaps, HEAP) | ({0: NOTHING_FOUND} if cut.ground == "unknown" else {})
    if kind != "auto":
        kinds = list(held.kinds) if kind in held.kinds else [*held.kinds, kind]
        return Sorted(kinds, [[kinds.index(kind)] * len(cut.leans) for cut in cuts], aside)
    specimens = _specimens(cuts, aside)
    paper = np.array([specimen is not None for specimen in specimens])
    labels = np.zeros(len(specimens), np.int32)
    kinds = list(held.kinds) or ["torn"]
    if paper.any():
        kinds, found = sort_into_batches([*held.specimens(), *filter(None, specimens)])
        kinds, labels[paper] = _among_held(kinds, found, held)
    remaining = iter(labels.tolist())
    batches = [list(islice(remaining, len(cut.leans))) for cut in cuts]
    for own, junk in zip(batches, aside, strict=True):
        for index in junk:  # litter goes with most of the paper on its sheet
            own[index] = min(multimode(batch for i, batch in enumerate(own) if i not in junk), default=0)
    return Sorted(kinds, batches, aside)


def rivals_of(cuts: Sequence[Cut], pile: Sorted) -> tuple[str, ...]:
    """The other kinds that a pile of one batch could well be."""
    paper = list(filter(None, _specimens(cuts, pile.aside)))
    outlined, boxes = [s.shape for s in paper if not s.box], [s.box for s in paper if s.box]
    return rival_kinds(pile.kinds[0], outlined, boxes) if len(pile.kinds) == 1 else ()


def _specimens(cuts: Sequence[Cut], aside: list[dict[int, str]]) -> list[Specimen | None]:
    """Of each piece; None for litter."""
    return [
        None if index in junk else _specimen(cut, number, shape)
        for number, (cut, junk) in enumerate(zip(cuts, aside, strict=True))
        for index, shape in enumerate(cut.measured.shapes)
    ]


def _specimen(cut: Cut, number: int, shape: Shape) -> Specimen:
    if len(cut.leans) >= SHEET_PIECES:
        return Specimen(shape, None, number, cut.measured.size, cut.photograph or cut.measured.dpi is None)
    make: Hashable = cut.ground, cut.measured.dpi, cut.colour
    return Specimen(shape, cut.measured.size if cut.ground == "none" else None, make, None)


def _among_held(kinds: list[str], found: np.ndarray, held: Held) -> tuple[list[str], np.ndarray]:
    """Renumber the batches of the held and new pieces together, so that the held ones keep their numbers."""
    old, new = np.split(found, [len(held.sample)])
    shared = np.zeros((len(kinds), len(held.kinds)), int)
    np.add.at(shared, (old, held.batches[held.sample]), 1)
    result, numbers = list(held.kinds), np.zeros(len(kinds), np.int32)
    for batch in np.unique(new):
        # The operator may have overruled a batch's kind; it still takes what is like most of it.
        open_to = (np.array(held.kinds, str) == kinds[batch]) | (shared.argmax(0) == batch)
        votes = shared[batch] * open_to
        numbers[batch] = votes.argmax() if votes.any() else len(result)
        if not votes.any():
            result.append(kinds[batch])
    return result, numbers[new]


def plans_for(cuts: Sequence[Cut], pile: Sorted, held: Held) -> list[Plan]:
    """How each scan should be cut."""
    treatments = [list(cut.plan.treatments) for cut in cuts]
    members: dict[int, dict[int, list[int]]] = {}
    for number, batches in enumerate(pile.batches):
        for index, batch in enumerate(batches if cuts[number].ground != "unknown" else ()):
            members.setdefault(batch, {}).setdefault(number, []).append(index)
    for batch, by_scan in members.items():
        kind = KINDS[pile.kinds[batch]]
        scans = []
        for number, pieces in by_scan.items():
            paper = [index for index in pieces if index not in pile.aside[number]] or pieces
            scans.append(
                cuts[number].measured._replace(shapes=[cuts[number].measured.shapes[i] for i in paper])
            )
        photographs = [cuts[number].photograph for number in by_scan]
        fellows = len(held.of_batch(batch))
        factors, usual = _scales(kind, scans, photographs, held.measured(batch) if fellows else None)
        lying = np.mean([abs(cuts[n].leans[i]) > math.pi / 4 for n in by_scan for i in by_scan[n]]) > 0.5
        width, length = round(usual.width), round(usual.length)
        box = (length, width) if lying else (width, length)
        if fellows:
            box = held.usual_size(batch)
        for (number, pieces), factor in zip(by_scan.items(), factors, strict=True):
            cut = cuts[number]
            for index in pieces:
                if not kind.slides and cut.ground != "none" and index not in pile.aside[number]:
                    treatments[number][index] = Treatment(factor, box=box)
                else:
                    shape, lean = cut.measured.shapes[index], cut.leans[index]
                    treatments[number][index] = Treatment.of(kind, shape, lean, factor, usual.width * factor)
    return [Plan(cut.plan.splitter, tuple(own)) for cut, own in zip(cuts, treatments, strict=True)]


def _scales(
    kind: Kind, scans: list[Measured], photographs: list[bool], held: tuple[Measured, float] | None
) -> tuple[list[float], Shape]:
    """How far to reduce each of a batch's scans, and its usual piece after that."""
    count = len(scans)
    if held:
        scans, photographs = [*scans, held[0]], [*photographs, False]
    factors = shrinks(kind, scans)
    if held:
        factors = [round(factor * held[1] / factors[-1], 6) for factor in factors]
    sheets = [number for number, scan in enumerate(scans) if len(scan.shapes) >= SHEET_PIECES]
    if not kind.torn and len(sheets) > 1:
        first = count if held else max(sheets, key=lambda n: (len(scans[n].shapes), typical(scans[n].shapes)))
        for number in sheets:
            if photographs[number] or photographs[first] or scans[number].dpi is None:
                sure = photographs[number] or photographs[first]
                factors[number] *= _zoom(scans[number], scans[first], factors[number] / factors[first], sure)
    working = [
        Shape(shape.width / factor, shape.length / factor, shape.fill)
        for scan, factor in zip(scans, factors, strict=True)
        for shape in scan.shapes
    ]
    return factors[:count], typical(working)


def _zoom(scan: Measured, reference: Measured, allowed: float, photograph: bool) -> float:
    """How much larger than `allowed` for a scan's pieces are: a camera has no set of usual resolutions."""
    these, those = typical(scan.shapes), typical(reference.shapes)
    wider, longer = np.log(np.divide(these[:2], those[:2]) / allowed)
    hand_cut = (
        photograph and len(scan.shapes) * these.width < STRIP_ASPECT * these.length and abs(longer) < 0.7
    )
    agreed = abs(wider - longer) < SAME_ZOOM and (photograph or abs(longer) > SAME_ZOOM)
    return float(np.exp(longer)) if (hand_cut or agreed) and abs(longer) > NO_ZOOM else 1.0
