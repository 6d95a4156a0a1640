"""Reading truth.json, and finding its pieces among a case's fragments."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from engine.case import Case
from engine.errors import InputError
from engine.model import Fragment, Pose

MISSING = -1
TEAR_TURN = math.radians(4)  # a torn pair that is twisted further is wrongly aligned


class Spot(NamedTuple):
    """What is needed of a fragment to find it on its scan."""

    fragment: int
    outline: np.ndarray
    to_own: np.ndarray
    """(2, 3): from source pixels to the fragment's own frame."""

    def own(self, point: Sequence[float]) -> np.ndarray:
        return self.to_own @ (*point, 1.0)

    @property
    def scale(self) -> float:
        return math.hypot(*self.to_own[:, 0])

    @property
    def turn(self) -> float:
        return math.atan2(self.to_own[1, 0], self.to_own[0, 0])


class Tear(NamedTuple):
    """A point that two torn pieces share, in the frame of each, and b's turn from a."""

    on_a: np.ndarray
    on_b: np.ndarray
    turn: float


class Pair(NamedTuple):
    """True neighbours. A piece that is not among the fragments is `MISSING`."""

    a: int
    b: int
    side: str
    inked: bool
    tear: Tear | None


@dataclass
class Truth:
    pairs: list[Pair] = field(default_factory=list)
    pieces: int = 0
    """How many have ink."""
    known: set[int] = field(default_factory=set)
    """The fragments that are those pieces."""
    documents: list[set[int]] = field(default_factory=list)
    """Those of each truth file."""
    corners: set[tuple[int, int, str]] = field(default_factory=set)
    """Pairs that barely touch, which are neither asked for nor false."""
    places: dict[int, tuple[int, Pose]] = field(default_factory=dict)
    """For torn pieces: which truth file each is from, and its true pose."""
    tolerance: dict[int, float] = field(default_factory=dict)
    """For torn pieces: how far from its true place each may lie, in working pixels."""


def read_truth(paths: Sequence[Path], case: Case) -> Truth:
    """One truth for a pile, from a file for each page or batch in it."""
    return truth_of(paths, case.fragments(), str(case.path))


def truth_of(paths: Sequence[Path], fragments: Iterable[Fragment], where: str) -> Truth:
    spots = defaultdict(list)
    for index, fragment in enumerate(fragments):
        centred = fragment.to_picture - np.column_stack([np.zeros((2, 2)), np.divide(fragment.size, 2)])
        spots[fragment.sha256].append(Spot(index, fragment.outline.astype(np.float32), centred))
    truth = Truth()
    for page, path in enumerate(paths):
        before = len(truth.known)
        try:
            _take_in(json.loads(path.read_bytes()), page, spots, truth)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a truth.json file") from error
        if len(truth.known) == before:
            raise InputError(f"{path}: names no further piece that is in {where}")
    return truth


def _take_in(document: Any, page: int, spots: dict[str, list[Spot]], truth: Truth) -> None:
    pieces = {name: piece for name, piece in document["pieces"].items() if not piece.get("blank")}
    found = {name: _locate(piece, spots[piece["sha256"]]) for name, piece in pieces.items()}
    truth.pieces += len(pieces)
    truth.documents.append({spot.fragment for spot in found.values() if spot})
    touching = ((found.get(a), found.get(b)) for a, b in document.get("corners", ()))
    truth.corners |= {(a.fragment, b.fragment, "right") for a, b in touching if a and b}
    for name, spot in found.items():
        if spot is None:
            continue
        truth.known.add(spot.fragment)
        if "tolerance" in document:
            truth.tolerance[spot.fragment] = document["tolerance"] * spot.scale
        if "tolerance" in document and "matrix" in pieces[name]:
            truth.places[spot.fragment] = page, _true_pose(spot, np.array(pieces[name]["matrix"], float))
    for pair in document["pairs"]:
        a, b, tear = found[pair["a"]], found[pair["b"]], None
        if a and b and pair["side"] == "tear":
            turn = math.radians(pair["turn"]) + a.turn - b.turn
            tear = Tear(a.own(pair["point_a"]), b.own(pair["point_b"]), turn)
        ends = [spot.fragment if spot else MISSING for spot in (a, b)]
        truth.pairs.append(Pair(ends[0], ends[1], pair["side"], pair["inked"], tear))


def _locate(piece: dict[str, Any], spots: list[Spot]) -> Spot | None:
    if "at" in piece:
        x, y = map(float, piece["at"])
        spots = [spot for spot in spots if cv2.pointPolygonTest(spot.outline, (x, y), False) >= 0]
    return spots[0] if spots else None


def _true_pose(spot: Spot, to_page: np.ndarray) -> Pose:
    centre = cv2.invertAffineTransform(spot.to_own)[:, 2]
    x, y = to_page @ (*centre, 1.0) * spot.scale
    return Pose(x, y, math.atan2(to_page[1, 0], to_page[0, 0]) - spot.turn)
