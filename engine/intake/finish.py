"""Intake's last look at the pixels: evening, marking blanks, pairing faces, measuring and packing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.intake.blank import NOISE_ROWS, is_blank, noise_of
from engine.intake.even import Tones, evened, on_white
from engine.intake.faces import NO_OTHER_FACE, pair_faces
from engine.intake.measures import measures_of
from engine.kinds import Kind
from engine.model import Fragment, Pile
from engine.model.packing import Packed, pack, unpack
from engine.traits import traits_of


class Rough(NamedTuple):
    """A piece as it was cut, and how to finish it."""

    data: bytes
    batch: int
    kind: Kind
    tones: Tones | None
    """None for litter."""
    colour: bool
    """Whether its batch is kept in colour."""


class RoughScan(NamedTuple):
    """One scan."""

    pieces: list[Rough]
    size: tuple[int, int]
    outlined: bool
    """False if the whole scan is one piece."""


class Leaf(NamedTuple):
    """A scan, with that of the other side if the paper has two."""

    sides: list[RoughScan]
    duplex: bool


class Finished(NamedTuple):
    """The fragments of some leaves, in their order. Every field runs over the fragments."""

    data: list[bytes]
    pile: Pile
    batches: list[int]
    warnings: list[str]
    digests: list[bytes]
    """Of the pictures."""
    measures: np.ndarray
    traits: np.ndarray


@dataclass(eq=False)
class _Face:
    fragment: Fragment
    batch: int
    litter: bool
    back: "_Face | None" = None


def finish(leaves: Sequence[Leaf]) -> Finished:
    faces: list[_Face] = []
    for leaf in leaves:
        sides = [[_evened(rough) for rough in side.pieces] for side in leaf.sides]
        if leaf.duplex:
            _join(leaf, *([face for face in side if not face.litter] for side in [*sides, []][:2]))
        faces += [face for side in sides for face in side]
    fragments, position = [face.fragment for face in faces], {face: i for i, face in enumerate(faces)}
    backs = np.array([position[face.back] if face.back else -1 for face in faces], np.int32)
    return Finished(
        data=[pack(fragment).data for fragment in fragments],
        pile=Pile.of(fragments, backs),
        batches=[face.batch for face in faces],
        warnings=[fragment.warning for fragment in fragments],
        digests=[hashlib.sha256(b"%d %d " % f.size + f.picture.tobytes()).digest() for f in fragments],
        measures=measures_of(fragments),
        traits=traits_of(fragments),
    )


def _evened(rough: Rough) -> _Face:
    fragment = unpack(Packed("", False, rough.data))
    if rough.tones is None:
        fragment = replace(fragment, picture=on_white(fragment.picture, fragment.mask))
    else:
        fragment = _marked(evened(fragment, rough.tones), rough.kind, rough.tones.noise)
    return _Face(in_colour(fragment, rough.colour), rough.batch, rough.tones is None)


def marked_blank(fragments: Sequence[Fragment], kind: Kind) -> list[Fragment]:
    """For evened fragments of one exposure."""
    noise = noise_of((f.grey[::NOISE_ROWS], f.mask[::NOISE_ROWS]) for f in fragments)
    return [_marked(fragment, kind, noise) for fragment in fragments]


def _marked(fragment: Fragment, kind: Kind, noise: float) -> Fragment:
    """A torn piece is never blank: its outline can still place it."""
    blank = not kind.torn and is_blank(fragment.grey, fragment.mask, noise=noise)
    return fragment if blank == fragment.blank else replace(fragment, blank=blank)


def in_colour(fragment: Fragment, colour: bool) -> Fragment:
    """The fragment with an RGB picture, or else with a grey one."""
    if colour == (fragment.picture.ndim == 3):
        return fragment
    return replace(
        fragment, picture=cv2.cvtColor(fragment.grey, cv2.COLOR_GRAY2RGB) if colour else fragment.grey
    )


def _join(leaf: Leaf, fronts: list[_Face], backs: list[_Face]) -> None:
    """Tell each face of two-sided paper its other face, and make their frames mirror images."""
    if len(fronts) == len(backs) == 1:
        backs[0].batch = fronts[0].batch
        fronts[0].back, backs[0].back = backs[0], fronts[0]
        if not all(side.outlined for side in leaf.sides):
            return
    for batch in {face.batch for face in fronts + backs}:
        these, those = ([face for face in side if face.batch == batch] for side in (fronts, backs))
        if these and those:
            _pair(these, those, leaf.sides[1].size)
            continue
        for face in these + those:
            face.fragment = replace(face.fragment, warning=NO_OTHER_FACE)


def _pair(fronts: list[_Face], backs: list[_Face], size: tuple[int, int]) -> None:
    these, those, pairs = pair_faces([f.fragment for f in fronts], [f.fragment for f in backs], size)
    for face, fragment in zip(fronts + backs, these + those, strict=True):
        face.fragment = fragment
    for front, back in pairs:
        fronts[front].back, backs[back].back = backs[back], fronts[front]
