"""The contact scorer for shreds: from poses to facing edges and back."""

import numpy as np

from engine.errors import InputError
from engine.model import CONTACTS, JOINS, Join, Side, join_at
from engine.model.poses import wrapped
from engine.model.tables import stacked, swapped
from engine.shreds.cues import PLAY, Model
from engine.shreds.edges import Edges
from engine.shreds.machine import Machine, Seams
from engine.shreds.search import LEAST_SHARED
from engine.shreds.spot import seams_through

SQUARE_ON = 0.15  # radians within which two shreds lie along each other
SIDE_PLAY = 0.4  # of the narrower shred's width: the gap or overlap at which sides still touch
END_PLAY = 0.06  # of the usual length, likewise for ends
WAYS = 12  # that `align` offers
QUARTERS = np.array([1, 1j, -1, -1j])


class Scorer:
    """See `engine.model.ContactScorer`. `candidates` are the best partners of each edge."""

    def __init__(self, model: Model, candidates: np.ndarray) -> None:
        self.model, self.candidates = model, candidates
        self.prior = model.machine.prior(model.edges)
        self._known: dict[tuple[float, ...], tuple[float, float]] = {}

    def contacts(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        found = np.zeros(len(a), CONTACTS)
        seams, found["length"], found["overlap"] = self.facing(a, b, poses)
        touching = found["length"] > 0
        found["side"] = seams.e % 4
        found["log_odds"][touching] = self._best(seams.where(touching))[1]
        return found

    def refit(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> np.ndarray:
        seams, lengths, _ = self.facing(a, b, poses)
        fitted = np.array(poses, float)
        fitted[lengths > 0] = poses_of(
            self.model.edges, self.model.machine, self.fitted(seams.where(lengths > 0))
        )
        return fitted

    def fitted(self, seams: Seams) -> Seams:
        return seams._replace(slide=self._best(seams)[0])

    def _best(self, seams: Seams) -> np.ndarray:
        """(2, k): slides and log odds, as from `Model.best`. An assembly asks for most seams twice."""
        base = self.model.edges.start[seams.e] + self.model.edges.start[seams.f]
        steps = np.rint(seams.slide - base)
        keys = list(zip(seams.e.tolist(), seams.f.tolist(), steps.tolist(), strict=True))
        new = np.flatnonzero([key not in self._known for key in keys])
        if len(new):
            found, scores = self.model.best(seams._replace(slide=base + steps).where(new))
            answers = zip(found.slide.tolist(), scores.tolist(), strict=True)
            self._known.update(zip((keys[row] for row in new), answers, strict=True))
        return np.reshape([self._known[key] for key in keys], (-1, 2)).T

    def partners(self, fragment: int, side: Side, count: int) -> np.ndarray:
        table = self.candidates[(self.candidates["a"] == fragment) | (self.candidates["b"] == fragment)]
        table = swapped(table, table["a"] != fragment)
        table = table[table["side"] == side]
        return table[np.argsort(-table["score"], kind="stable")[:count]]

    def partners_at(self, fragment: int, side: Side, near: np.ndarray, count: int) -> np.ndarray:
        """As `partners`, with more that are searched for at one point of the side."""
        stored = self.partners(fragment, side, count)
        if side % 2:
            return stored
        likely = self.facing(stored["a"], stored["b"], stored["pose"])[0].f
        y = (complex(*near) / QUARTERS[side]).imag
        found = seams_through(self.model, 4 * fragment + side, y, count, likely)
        seams, scores = self.model.best(found)
        table = joins_of(self.model.edges, self.model.machine, seams)
        table["score"] = scores
        table = stacked(stored, table)
        return table[np.argsort(-table["score"], kind="stable")]

    def align(self, a: int, b: int, side: Side) -> list[Join]:
        if side is Side.TEAR:
            raise InputError("fragments of this case (staggered) join only left, right, above or below")
        edges, e = self.model.edges, 4 * a + side
        ways = []
        for f in 4 * b + (side + 2) % 4, 4 * b + side:
            low, high = edges.first[e] + edges.first[f], edges.last[e] + edges.last[f]
            reach = 0 if side % 2 else max(int((high - low) / 2 - LEAST_SHARED * edges.size[1]) - PLAY, 0)
            slides = (low + high) / 2 + np.arange(-reach, reach + 1, PLAY)
            ways.append(np.broadcast_arrays(e, f, slides))
        seams, scores = self.model.best(Seams(*map(np.concatenate, zip(*ways, strict=True))))
        chosen: list[int] = []
        for way in np.argsort(-scores, kind="stable"):
            near = np.abs(seams.slide[chosen] - seams.slide[way]) <= 2 * PLAY
            if len(chosen) < WAYS and not (near & (seams.f[chosen] == seams.f[way])).any():
                chosen.append(way)
        table = joins_of(self.model.edges, self.model.machine, seams.where(np.array(chosen)))
        return [join_at(table, index) for index in range(len(table))]

    def facing(self, a: np.ndarray, b: np.ndarray, poses: np.ndarray) -> tuple[Seams, np.ndarray, np.ndarray]:
        """The edges that each pair turns to each other, the length shared, and whether they overlap."""
        edges, (x, y, turn) = self.model.edges, np.reshape(poses, (-1, 3)).T
        a, b, sides = np.asarray(a, int), np.asarray(b, int), np.arange(4)
        quarters = np.rint(turn / (np.pi / 2)).astype(int)
        e, f = 4 * a[:, None] + sides, 4 * b[:, None] + (sides + 2 - quarters[:, None]) % 4
        seen = (x + 1j * y)[:, None] / QUARTERS
        gaps = seen.real - edges.reach[e] - edges.reach[f]
        width = np.maximum(np.minimum(edges.traits[4 * a, 3], edges.traits[4 * b, 3]), edges.size[0] / 2)
        end_play = max(END_PLAY * edges.size[1], SIDE_PLAY * edges.size[0])
        plays = np.where(sides % 2, end_play, SIDE_PLAY * width[:, None])
        half_gap = self.model.machine.gap[sides % 2] / 2
        overlap = (gaps < -plays).all(1)
        shared = np.diff(edges.shared(e, f, seen.imag), axis=0)[0]
        least = np.where(sides % 2, 0.55 * width[:, None], LEAST_SHARED * edges.size[1])
        along = (np.abs(wrapped(2 * turn)) < 2 * SQUARE_ON) & ~overlap
        shared *= (np.abs(gaps - half_gap) <= plays + half_gap) & (shared >= least) & along[:, None]
        chosen = np.arange(len(a)), np.where(shared.any(1), shared.argmax(1), gaps.argmax(1))
        e, f, slides = e[chosen], f[chosen], seen.imag[chosen]
        centred = edges.anchors(e, 0) + edges.anchors(f, 0)
        slides = np.where((e % 2 == 1) & (np.abs(slides - centred) < width / 4), centred, slides)
        return Seams(e, f, slides), shared[chosen], overlap


def poses_of(edges: Edges, machine: Machine, seams: Seams) -> np.ndarray:
    """(k, 3): where each f's shred lies in the frame of its e's."""
    e, f, slide = seams
    place = (edges.reach[e] + edges.reach[f] + machine.gap[e % 2] + 1j * slide) * QUARTERS[e % 4]
    return np.column_stack([place.real, place.imag, np.pi * ((e - f) % 4 == 0)])


def joins_of(edges: Edges, machine: Machine, seams: Seams) -> np.ndarray:
    """`JOINS`, as yet with no score or confidence."""
    table = np.zeros(len(seams.e), JOINS)
    table["a"], table["b"], table["side"] = seams.e // 4, seams.f // 4, seams.e % 4
    table["pose"], table["stake"] = poses_of(edges, machine, seams), 1
    return table
