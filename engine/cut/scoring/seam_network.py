"""A small network that scores exact cuts to a fraction of a pixel (docs/cut.md gives its equations).

The ELM sees one short window at a time, and only what this pile can teach it. The network has seen
hundreds of pages (`python -m training.cut_seams`) and reads a whole edge. So it can tell two rules apart
by their grey fringes, and knows that a mark which runs along the cut is one fact and not many.
"""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from engine.cut.scores import SideScores
from engine.cut.scoring.edges import Edges
from engine.cut.scoring.matching import Matcher, tiles_of
from engine.model import Side
from engine.work import Progress, in_tiles

CELLS = 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 8  # widths in pixels of the input's cells, from the cut inwards
DEPTH = sum(CELLS)
ROOTED = 4  # so many cells are given again as square roots, which show the faint tip of a stroke
LAYERS = (5, 1), (3, 1), (3, 3)  # rows and dilation of each convolution along the edge
FREE = 4  # numbers of each row's code that have no set meaning
MOST_PRECISION = 60.0  # beyond this, codes that are stored as float16 would lose the score in rounding
ELM_SHARE = 0.4  # of the ELM's score is added to the network's, which has seen much the same ink


class Readings(NamedTuple):
    """Two facing edges score the sum of `free * free' - (precision + precision') * (tone - tone')**2`,
    and both bonuses."""

    tone: np.ndarray
    """(n, rows): the ink that the network expects at the cut itself."""
    precision: np.ndarray
    bonus: np.ndarray
    free: np.ndarray
    """(n, rows * FREE)."""


def with_network(scores: SideScores, matcher: Matcher, inked: np.ndarray, progress: Progress) -> SideScores:
    """The ELM's `scores` of exact cuts, blended with the network's where both edges are `inked` (nodes, 4).

    Blank edges are left to the ELM, which knows this pile's word gaps and line pitch.
    """
    span, plain = matcher.span, Edges.plain(matcher.ink.edges.fragments)

    def blended(elm_codes: np.ndarray, side: Side) -> np.ndarray:
        def read(nodes: np.ndarray) -> np.ndarray:
            ink = np.zeros((len(nodes), span.length, DEPTH), np.uint8)
            for own, node in zip(ink, nodes.tolist(), strict=True):
                start = span.starts[node]
                band = plain.band(node, side)[max(start, 0) : start + span.length, :DEPTH, 0]
                own[max(-start, 0) :][: len(band), : band.shape[1]] = band
            return edge_codes(ink, side).astype(np.float16)

        if not len(nodes := matcher.nodes[inked[matcher.nodes, side]]):
            nodes = matcher.nodes[:1]  # only to learn the size of a code
        found = np.concatenate(list(in_tiles(read, tiles_of(nodes, span), "Reading edges", progress)))
        codes = np.hstack([elm_codes, np.zeros((len(elm_codes), found.shape[1]), np.float16)])
        codes[nodes] = np.hstack([ELM_SHARE**0.5 * elm_codes[nodes], found * inked[nodes, side, None]])
        return codes

    first, second = blended(scores.first, span.side), blended(scores.second, span.side.turned(np.pi))
    return replace(scores, first=first, second=second)


def features(ink: np.ndarray) -> np.ndarray:
    """float32 (..., rows, channels), from uint8 ink (..., rows, DEPTH) whose column 0 is at the cut."""
    pooling = np.repeat(np.diag(1 / (255 * np.array(CELLS, np.float32))), CELLS, axis=0)
    cells = ink.astype(np.float32) @ pooling
    return np.concatenate([cells, np.sqrt(cells[..., :ROOTED])], axis=-1)


def edge_readings(ink: np.ndarray, side: Side) -> Readings:
    """For the edges `ink` (n, rows, DEPTH)."""
    weights, inputs = _weights(), features(ink)
    units = np.maximum(_convolved(inputs, weights["kernel0"], LAYERS[0][1]) + weights["bias0"][side], 0)
    for layer, (_, dilation) in enumerate(LAYERS[1:], 1):
        context = units.mean(1, keepdims=True) @ weights[f"context{layer}"] + weights[f"bias{layer}"][side]
        units += np.maximum(_convolved(units, weights[f"kernel{layer}"], dilation) + context, 0)
    outputs = units @ weights["head"][side]
    tone = inputs[..., 0] + outputs[..., 0]
    precision = MOST_PRECISION / 2 * (1 + np.tanh(outputs[..., 1] - 2))
    return Readings(tone, precision, outputs[..., 2].sum(1), outputs[..., 3:].reshape(len(ink), -1))


def edge_codes(ink: np.ndarray, side: Side) -> np.ndarray:
    """(n, size): the readings in a form whose dot product, for facing edges, is their log odds."""
    tone, precision, bonus, free = edge_readings(ink, side)
    own = (bonus - (precision * tone**2).sum(1))[:, None]
    believed, seen = [2 * precision * tone, -precision, own], [tone, tone**2, np.ones_like(own)]
    terms = believed + seen if side in (Side.RIGHT, Side.BELOW) else seen + believed
    return np.concatenate([*terms, free], axis=1)


def _convolved(units: np.ndarray, kernel: np.ndarray, dilation: int) -> np.ndarray:
    """Along axis 1, with zeros beyond the ends. `kernel` is (rows, in, out)."""
    reach, rows = len(kernel) // 2 * dilation, units.shape[1]
    padded = np.pad(units, ((0, 0), (reach, reach), (0, 0)))
    taps = [padded[:, start : start + rows] for start in range(0, 2 * reach + 1, dilation)]
    return np.tensordot(np.stack(taps, axis=2), kernel, axes=2)


@cache
def _weights() -> dict[str, np.ndarray]:
    with files("engine.cut").joinpath("seam_network.npz").open("rb") as file:
        return dict(np.load(file))
