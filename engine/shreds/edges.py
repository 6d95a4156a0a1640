"""Every edge of a pile, measured once, so that any two can be compared without their pictures.

Edge `4 * fragment + side` has its own frame (see `outline.Edge`). When two edges face each other, the
point y of one meets the point `slide - y` of the other, whichever is called the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.model import Fragment, Side
from engine.shreds import ink, ruling, wiggles
from engine.shreds.ends import read_ends
from engine.shreds.norms import Norms
from engine.shreds.outline import edges_of, ink_window
from engine.work import Progress, in_tiles

USUAL_WEAR = 0.4  # of real shreds
ONE_PAGE = 3_300_000  # pixels of paper, at most: US Legal at 170 dpi


@dataclass(frozen=True, eq=False)
class Edges:
    reach: np.ndarray
    first: np.ndarray
    last: np.ndarray
    start: np.ndarray
    """(edges,) each: as in `outline.Edge`."""
    rows: np.ndarray
    """(edges + 1,): where each edge's samples start in the tables below, which end in a row of zeros."""
    wiggles: np.ndarray
    """(samples + 1, OCTAVES)."""
    phases: np.ndarray
    """(samples + 1,), complex: of the ruled lines."""
    inked: np.ndarray
    """(samples + 1,): from 0 where there is no ink near the edge, to 1."""
    flat: np.ndarray
    """bool, (edges,): an end that the chopper did not make, and so the page's border."""
    traits: np.ndarray
    """(edges, 4): the paper's shade and the shred's width, which neighbours may share."""
    as_fed: np.ndarray
    """(fragments,): the log odds that the shred lies point down."""
    size: np.ndarray
    """The usual shred's width and length."""
    pitch: np.ndarray
    """Of the ruled lines, or 0."""
    several_sheets: np.ndarray
    """bool: whether there is paper of more than one page, or both faces of one."""

    def __len__(self) -> int:
        return len(self.reach)

    def counts(self, edges: np.ndarray) -> np.ndarray:
        return self.rows[edges + 1] - self.rows[edges]

    def samples(self, edges: np.ndarray, along: np.ndarray) -> np.ndarray:
        """The table rows of samples `along` (k, n) each edge, or the row of zeros beyond its ends."""
        inside = (along >= 0) & (along < self.counts(edges)[:, None])
        return np.where(inside, self.rows[edges, None] + along, self.rows[-1])

    def shared(self, e: np.ndarray, f: np.ndarray, slide: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The y on each e at which f begins and ceases to face it."""
        return np.maximum(self.first[e], slide - self.last[f]), np.minimum(
            self.last[e], slide - self.first[f]
        )

    def anchors(self, edges: np.ndarray, length: float) -> np.ndarray:
        """The y from which offsets are counted: a side's first chop, made or missed, or an end's middle."""
        first, last = self.first[edges], self.last[edges]
        before, after = self.flat[beside(edges, -1)], self.flat[beside(edges, 1)]
        chop = np.where(before, last - length, np.where(after, first, (first + last - length) / 2))
        return np.where(edges % 2, self.start[edges] + (self.counts(edges) - 1) / 2, chop)


class Paper(NamedTuple):
    """What the stroke models read, and the case does not keep."""

    inks: list[np.ndarray]
    """For each fragment, without its ruled lines."""
    masks: list[np.ndarray]
    windows: list[np.ndarray]
    """For each edge: (samples, DEPTH)."""

    @property
    def likely_wear(self) -> float:
        """Until the pile has shown its own. Shreds that fill their pictures were cut digitally."""
        return 0.0 if np.median([mask.all() for mask in self.masks]) else USUAL_WEAR


def beside(edges: np.ndarray, step: int) -> np.ndarray:
    """The edge that comes before (-1) or after (1) each one, clockwise round its shred."""
    return edges & ~3 | (edges + step) & 3


def measure(fragments: Sequence[Fragment], norms: Norms, progress: Progress) -> tuple[Edges, Paper]:
    outlines = list(in_tiles(edges_of, fragments, "Measuring shreds", progress))
    every = [edge for outline in outlines for edge in outline]
    inks = ink.darkness(fragments, norms)
    shades = [ink.shade(*each) for each in zip(fragments, inks, strict=True)]
    masks = [fragment.mask for fragment in fragments]
    pitch = float(norms.get("pitch", lambda: ruling.pitch_of(inks, masks)))
    rows = np.cumsum([0, *(len(edge.profile) for edge in every)])
    phases = np.zeros(rows[-1] + 1, np.complex64)
    if pitch:
        lines = [ruling.lines_of(*each, pitch) for each in zip(inks, masks, strict=True)]
        inks = [ruling.without_lines(*each) for each in zip(inks, lines, strict=True)]
        phases[:-1] = np.concatenate(
            [ruling.phases(lines[e // 4], pitch, every[e], e % 4) for e in range(len(every))]
        )
    inks = ink.without_dirt(inks, norms.get("dirt", lambda: ink.dirt_of(inks, masks)))
    windows = [
        ink_window(inks[e // 4], fragments[e // 4].mask, every[e], Side(e % 4)) for e in range(len(every))
    ]
    for name, these in ("side", windows[::2]), ("end", windows[1::2]):
        ink.remove_fringe(these, norms.get(f"{name} fringe", partial(ink.fringe_of, these)))
    reach, first, last, start = np.array([edge[:4] for edge in every], np.float32).T
    sizes = (last - first).reshape(-1, 4)[:, 1::-1]
    areas = sizes.prod(1).clip(1)
    size = norms.get("size", lambda: np.quantile(sizes, 0.5, axis=0, weights=areas, method="inverted_cdf"))
    ends = read_ends(every[1::2], size[0], norms)
    sides = wiggles.octaves_of([edge.profile + edge.bend for edge in every[::2]], norms, "side")
    in_turn = chain(*zip(sides, wiggles.octaves_of(ends.residues, norms, "end"), strict=True))
    octaves = np.concatenate([*in_turn, np.zeros((1, wiggles.OCTAVES))])
    flat = np.stack([np.zeros_like(ends.flat), ends.flat], 1).ravel()
    traits = np.repeat(np.column_stack([shades, sizes[:, 0]]), 4, axis=0).astype(np.float32)
    inked = np.concatenate([*map(ink.nearness, windows), [0]], dtype=np.float32)
    tables = rows, octaves.astype(np.float32, order="C"), phases, inked
    edges = Edges(
        reach,
        first,
        last,
        start,
        *tables,
        flat,
        traits,
        ends.as_fed,
        size,
        np.array(pitch),
        np.array(areas.sum() > ONE_PAGE),
    )
    return edges, Paper(inks, masks, windows)
