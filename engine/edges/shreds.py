"""Encoding a batch of shreds: all that matching needs of them, without their pixels.

Lengths are in steps. A step is the stretch of edge that has one code: two pixels at about 300 dpi.
A shred is encoded standing as it went through the machine, or both ways up if its ends do not tell.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.edges.chops import NO_CHOPPER, Chopper, shape_of_end
from engine.edges.code import CODE_UNIT, REVERSED
from engine.edges.surface import surface_of, zoom_for_shreds, zoom_for_strips
from engine.edges.unroll import FEATURES, Edge, edge_of
from engine.edges.way_up import quarter_turn_evidence
from engine.model import Fragment, Side
from engine.nets.runtime import run
from engine.work import Progress, in_tasks

EITHER_WAY = 4.0  # log odds: a shred whose ends say less than this of its way up is encoded both ways
SAMPLE = 200  # shreds, from which the machine's points and notches are learned
PER_TASK = 48  # shreds
AT_ONCE = 8  # edges, whose units then stay in the processor's cache
PATCHES_READ = 4  # of each shred, for its way up: with one, a page of handwriting can be a toss-up
LEGIBLE = 18  # pixels: a narrower piece shows only parts of letters, which hardly tell their way up
ROWS_TO_A_PATCH = 150  # a strip gets more
SIDES = Side.RIGHT, Side.BELOW, Side.LEFT, Side.ABOVE


@dataclass(frozen=True, eq=False)
class Shreds:
    """Every field is a plain array. Edge 8 f + 4 t + s is `Side` s of fragment f, turned t half turns."""

    codes: np.ndarray
    """int8, (steps, CODE): of all the edges, end to end. See `engine.edges.code`."""
    lengths: np.ndarray
    """(n, 8): how many codes each edge has; none if the shred is not encoded that way up."""
    origins: np.ndarray
    """(n, 8): where its first code lies: below the picture's centre, or right of the middle of an end."""
    reaches: np.ndarray
    """(n, 4): how far out from the picture's centre each side lies."""
    middles: np.ndarray
    """(n, 2): the x of the middle of the lower end, and of the upper one."""
    widths: np.ndarray
    """(n, 2): of those ends."""
    flat: np.ndarray
    """bool, (n, 2): whether those ends are borders of the page."""
    bare: np.ndarray
    """bool, (n, 4): whether each side has next to no ink near it, as a page's border has."""
    as_fed: np.ndarray
    """(n,): the log odds that the picture has the shred's point at its foot."""
    tones: np.ndarray
    """(n, 3): the darkness of the paper and of the ink, and the share that is inked."""
    upright: np.ndarray
    """(n, 4): the log likelihoods that so many clockwise quarter turns stand the writing up."""
    lines: np.ndarray
    """uint8: the ink in each row of each picture, end to end."""
    step: np.ndarray
    """(1,): the working pixels in a step."""

    @cached_property
    def starts(self) -> np.ndarray:
        """(8 n + 1,): where each edge's codes start."""
        return np.concatenate([[0], np.cumsum(self.lengths, dtype=np.int64)])

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


class _Task(NamedTuple):
    fragments: Sequence[Fragment]
    zoom: float
    chopper: Chopper | None
    """Strips have none."""


def encode(fragments: Sequence[Fragment], sides: Sequence[Side], progress: Progress) -> Shreds:
    """Only those `sides` are encoded against which a neighbour can lie."""
    sample = [fragments[n] for n in range(0, len(fragments), -(-len(fragments) // SAMPLE))]
    chopped = Side.BELOW in sides
    zoom = zoom_for_shreds(sample) if chopped else zoom_for_strips(sample)
    chopper = _chopper_of(sample, zoom) if chopped else None
    starts = range(0, len(fragments), PER_TASK)
    tasks = (_Task(fragments[start : start + PER_TASK], zoom, chopper) for start in starts)
    parts = [part.arrays() for part in in_tasks(_encoded, tasks, len(starts), "Encoding edges", progress)]
    whole = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return Shreds(**whole | {"step": whole["step"][:1]})


def _chopper_of(sample: list[Fragment], zoom: float) -> Chopper:
    surfaces = (surface_of(fragment, zoom) for fragment in sample)
    ends = [[shape_of_end(edge_of(surface, side).rim) for side in SIDES[1::2]] for surface in surfaces]
    return Chopper.fitted(np.array(ends))


def _encoded(task: _Task) -> Shreds:
    count, edges = len(task.fragments), dict[int, Edge]()
    chopper, sides = (task.chopper, SIDES) if task.chopper else (NO_CHOPPER, SIDES[:1])
    origins, reaches, ends = np.zeros((count, 8)), np.zeros((count, 4)), np.zeros((count, 2, 2))
    middles, widths, tones = np.zeros((count, 2)), np.zeros((count, 2)), np.zeros((count, 3))
    bare = np.zeros((count, 4), bool)
    for n, fragment in enumerate(task.fragments):
        surface = surface_of(fragment, task.zoom)
        (height, width), own = surface.cover.shape, [edge_of(surface, side) for side in SIDES]
        reaches[n] = [edge.rim.mean() for edge in own]
        bare[n] = [edge.bare for edge in own]
        ends[n] = [shape_of_end(edge.rim) for edge in own[1::2]]
        widths[n] = [len(edge.rim) for edge in own[1::2]]
        middles[n] = [edge.start + (len(edge.rim) - width) / 2 for edge in own[1::2]]
        tones[n] = _tones(surface.ink[::2, ::2][surface.cover[::2, ::2] > 0.9])
        as_fed = chopper.as_fed(ends[n])
        for turned in np.flatnonzero([as_fed > -EITHER_WAY, as_fed < EITHER_WAY]).tolist():
            for side in sides:
                edge = own[(side + 2) % 4].turned(width if side % 2 else height) if turned else own[side]
                edges[8 * n + 4 * turned + side] = edge
                origins[n, 4 * turned + side] = -len(edge.rim) / 2 if side % 2 else edge.start - height / 2
    network = "encoder" if task.chopper else "encoder-strips"
    codes = dict(zip(edges, _codes_of(list(edges.values()), network), strict=True))
    for right in () if task.chopper else edges:
        # A strip's left side is the right side of the strip upside down, read from its other end.
        left = (right ^ 4) + Side.LEFT
        codes[left] = codes[right][::-1] * REVERSED
        origins.flat[left] = -origins.flat[right] - 2 * len(codes[right])
    lengths = np.zeros(8 * count, np.int32)
    lengths[list(codes)] = [len(each) for each in codes.values()]
    return Shreds(
        np.concatenate([codes[edge] for edge in sorted(codes)]),
        lengths.reshape(-1, 8),
        origins=_in_steps(origins),
        reaches=_in_steps(reaches),
        middles=_in_steps(middles),
        widths=_in_steps(widths),
        flat=chopper.flat(ends),
        bare=bare,
        as_fed=chopper.as_fed(ends).astype(np.float32),
        tones=tones.astype(np.float32),
        upright=np.array([_upright(fragment) for fragment in task.fragments], np.float32),
        lines=np.concatenate([255 - fragment.grey.mean(1) for fragment in task.fragments]).astype(np.uint8),
        step=np.array([2 / task.zoom]),
    )


def _in_steps(pixels: np.ndarray) -> np.ndarray:
    return (pixels / 2).astype(np.float32)


def _codes_of(edges: list[Edge], network: str) -> list[np.ndarray]:
    """Edges of about one length go through the network together."""
    order, codes = (
        np.argsort([len(edge.rim) for edge in edges], kind="stable").tolist(),
        dict[int, np.ndarray](),
    )
    for start in range(0, len(order), AT_ONCE):
        chosen = order[start : start + AT_ONCE]
        features = np.zeros((len(chosen), -(-len(edges[chosen[-1]].rim) // 4) * 4, FEATURES), np.float32)
        for row, n in enumerate(chosen):
            features[row, : len(edges[n].rim)] = edges[n].features
        rounded = np.rint(run(network, features) / CODE_UNIT).clip(-127, 127).astype(np.int8)
        codes |= {n: rounded[row, : (len(edges[n].rim) + 1) // 2] for row, n in enumerate(chosen)}
    return [codes[n] for n in range(len(edges))]


def _tones(ink: np.ndarray) -> tuple[float, float, float]:
    if not len(ink):
        return 0, 0, 0
    ordered = np.sort(ink)
    paper = ordered[len(ink) // 8 : len(ink) // 2 + 1].mean()
    inked = ordered[np.searchsorted(ordered, paper + 0.25) :]
    return paper, inked[3 * len(inked) // 4] if len(inked) > 10 else 0, len(inked) / len(ink)


def _upright(fragment: Fragment) -> np.ndarray:
    if fragment.blank:
        return np.zeros(4)
    width, length = fragment.size
    evidence = quarter_turn_evidence(fragment.grey, patches=max(PATCHES_READ, length // ROWS_TO_A_PATCH))
    return evidence * min(width / LEGIBLE, 1) ** 3
