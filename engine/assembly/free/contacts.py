"""Every contact that has been judged, so that the scorer is asked about each only once."""

from itertools import repeat

import numpy as np

from engine.assembly.free import motions
from engine.assembly.free.options import Fits, Options, Refitting
from engine.assembly.free.shapes import CoarseShapes, as_masks
from engine.model import CONTACTS, Constraints, Join, Pile, Pose, Side
from engine.model.join import unordered_keys
from engine.model.tables import matches

JUDGED = np.dtype(
    [
        ("a", "<i8"),
        ("b", "<i8"),
        ("motion", "<c16", 2),  # b in a's frame, where they fit best
        ("log_odds", "<f8"),  # of both faces together
        ("own", "<f8"),  # the part of that which a piece of the same shape would not earn
        ("edges", "<u8", 2),  # masks of the stretches of a and of b that touch
        ("ends", "<c16", 2),  # two points in b's frame that stand for the shared edge
        ("side", "u1"),
        ("touching", "?"),
        ("blocked", "?"),  # they overlap, or the operator has ruled this out
    ],
    align=True,
)
NO_FRAGMENT = -1
STRAIN_COST = 2.0  # log odds lost by a contact that lies one tolerance from its best fit
SAME_PLACE = 1.5  # tolerances within which two poses make the same contact
BATCH = 8192  # contacts judged at once, which bounds the memory
HASH = np.array(
    [0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5, 0x5851F42D4C957F2D]
)


class JudgedContacts:
    """Pieces are numbered among the members. A contact is a row, and `contacts[field]` is a column.

    On two-sided paper, rows come in twos: `row ^ 1` is the same contact between the other faces.
    A piece with a shape and no fragment stands in for a face that was not scanned.
    """

    def __init__(
        self, pile: Pile, scorer: Refitting, constraints: Constraints, members: np.ndarray, options: Options
    ) -> None:
        self.pile, self.scorer, self.constraints = pile, scorer, constraints
        self.tolerance, self.zoom = options.tolerance, options.zoom
        self._grain = options.tolerance / 2
        self.piece_of = np.full(len(pile) + 1, -1)  # the extra entry answers for "no back"
        self.piece_of[members] = np.arange(len(members))
        backs = self.piece_of[pile.backs[members]]
        self.two_sided = bool((backs >= 0).any())
        lone = np.flatnonzero((backs < 0) & self.two_sided)
        backs[lone] = len(members) + np.arange(len(lone))
        self.backs = np.r_[backs, lone]
        self.fragments = np.r_[members, np.full(len(lone), NO_FRAGMENT)]
        polygons = [pile.polygon(fragment) for fragment in members]
        self.shapes = CoarseShapes(polygons + [polygons[piece] * [-1, 1] for piece in lone], self.tolerance)
        self._radii = np.abs(self.shapes.outlines).max(1)
        decided = [join.a for join in constraints.rejected] + [edge.fragment for edge in constraints.borders]
        self._decided = np.isin(self.fragments, decided)
        self._columns = {name: np.zeros(0, JUDGED[name]) for name in JUDGED.names or ()}
        self._count = 0
        self._rows: dict[int, int] = {}

    def __getitem__(self, field: str) -> np.ndarray:
        return self._columns[field]

    def judged(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """The rows for each b at `motion` in its a's frame. A row may hold the pair either way round."""
        keys = self._keys(a, b, motion)
        rows = self._find(keys)
        missing = np.flatnonzero(rows < 0)
        new = missing[np.sort(np.unique(keys[missing], return_index=True)[1])]
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            self._judge(a[batch], b[batch], motion[batch])
        rows[missing] = self._find(keys[missing])
        return rows

    def best_of(self, known: np.ndarray, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """Like `judged`, but a `known` row stands in wherever it speaks better for the pair as it lies."""
        keys = unordered_keys(self["a"][known], self["b"][known])
        order = np.argsort(keys, kind="stable")
        asked, match = matches(unordered_keys(a, b), keys[order])
        asked, rows = np.r_[np.arange(len(a)), asked], np.r_[self.judged(a, b, motion), known[order[match]]]
        motion = np.where(
            (self["a"][rows] == a[asked])[:, None], motion[asked], motions.inverse(motion[asked])
        )
        strain, fresh = self.strain(rows, motion), np.arange(len(rows)) < len(a)
        worth = np.where(self["blocked"][rows], -np.inf, self["log_odds"][rows] - STRAIN_COST * strain**2)
        ranked = np.lexsort((-worth, ~fresh & (strain > SAME_PLACE), asked))
        return rows[ranked[np.searchsorted(asked[ranked], np.arange(len(a)))]]

    def as_they_lie(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """The scorer's `CONTACTS` for one face, with `overlap` also set where a decision forbids the join."""
        found, real = np.zeros(len(a), CONTACTS), self._real(a, b)
        first, second, poses = self.fragments[a], self.fragments[b], motions.to_poses(motion)
        found[real] = self.scorer.contacts(first[real], second[real], poses[real])
        return self._under_decisions(a, b, poses, found)

    def with_backs(self, rows: np.ndarray) -> np.ndarray:
        return np.r_[rows, rows ^ 1] if self.two_sided else rows

    def strain(self, rows: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """How many tolerances each shared edge is from its best fit, when b lies at `motion` from a."""
        ends = self["ends"][rows]
        apart = motions.move((motions.rigid(motion, ends.mean(1)) - self["motion"][rows])[:, None], ends)
        return np.maximum(np.abs(apart[:, 0]), np.abs(apart[:, 1])) / self.tolerance

    def log_odds_at(self, rows: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """Strain wears away what speaks for a contact, and leaves what speaks against it."""
        best = self["log_odds"][rows]
        return np.maximum(best - STRAIN_COST * self.strain(rows, motion) ** 2, np.minimum(best, 0))

    def _judge(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> None:
        faces = [(a, b, motion)]
        if self.two_sided:
            faces.append((self.backs[a], self.backs[b], motions.mirrored(motion)))
        fits, found, own = zip(*(self._refitted(*face) for face in faces), strict=True)
        if self.two_sided:
            telling = [np.where(face["length"] > 0, face["log_odds"], -np.inf) for face in found]
            best = np.where((telling[0] >= telling[1])[:, None], fits[0], motions.mirrored(fits[1]))
            fits = best, motions.mirrored(best)
        table = np.zeros((len(a), len(faces)), JUDGED)
        table["log_odds"] = np.sum([face["log_odds"] for face in found], 0)[:, None]
        table["own"] = np.sum(own, 0)[:, None]
        table["touching"] = np.any([face["length"] > 0 for face in found], 0)[:, None]
        table["blocked"] = np.any([face["overlap"] for face in found], 0)[:, None]
        for index, ((a, b, asked), fit) in enumerate(zip(faces, fits, strict=True)):
            face = table[:, index]
            face["a"], face["b"], face["motion"], face["side"] = a, b, fit, found[index]["side"]
            touch = face["touching"]
            face["edges"][touch], face["ends"][touch] = self._shared_edges(a[touch], b[touch], fit[touch])
            rows = range(self._count + index, self._count + table.size, len(faces))
            self._rows.update(zip(self._keys(a, b, asked).tolist(), rows, strict=True))
        self._append(table.ravel())

    def _refitted(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> Fits:
        real, best = self._real(a, b), motions.rigid(motion)
        found, own = np.zeros(len(a), CONTACTS), np.zeros(len(a))
        fits = self.scorer.refit(self.fragments[a[real]], self.fragments[b[real]], motion[real])
        best[real], found[real], own[real] = fits
        return Fits(best, self._under_decisions(a, b, motions.to_poses(best), found), own)

    def _under_decisions(
        self, a: np.ndarray, b: np.ndarray, poses: np.ndarray, found: np.ndarray
    ) -> np.ndarray:
        for row in np.flatnonzero((found["length"] > 0) & (self._decided[a] | self._decided[b])):
            first, second = self.fragments[[a[row], b[row]]].tolist()
            join = Join(first, second, Side(found["side"][row]), Pose(*poses[row]))
            found["overlap"][row] |= self.constraints.forbids(join, self.pile)
        return found

    def _shared_edges(
        self, a: np.ndarray, b: np.ndarray, motion: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `edges` and `ends` of contacts."""
        shapes, back = self.shapes, motions.inverse(motion)
        flags = np.stack([shapes.facing(a, b, back), shapes.facing(b, a, motion)], 1)
        rows, of_b, probes = np.nonzero(flags)
        points = shapes.outlines[np.where(of_b, b[rows], a[rows]), probes]
        points = np.where(of_b, points, motions.move(back[rows], points))
        counts = np.maximum(np.bincount(rows, minlength=len(a)), 1)
        middle = motions.sums(rows, points, len(a)) / counts
        # The root of the mean complex square lies along the points, and is as long as their spread.
        half = np.sqrt(3 * motions.sums(rows, (points - middle[rows]) ** 2, len(a)) / counts)
        half = np.where(np.abs(half) < 1, shapes.reach, half)
        # Neighbouring contacts share the probes at their ends, so each keeps only its middle.
        inner = flags & np.roll(flags, 1, -1) & np.roll(flags, -1, -1)
        edges = np.where(inner.any(-1), as_masks(inner), as_masks(flags))
        return edges, np.c_[middle - half, middle + half]

    def _real(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (self.fragments[a] != NO_FRAGMENT) & (self.fragments[b] != NO_FRAGMENT)

    def _keys(self, a: np.ndarray, b: np.ndarray, motion: np.ndarray) -> np.ndarray:
        """A 64-bit hash of the pair and of its pose, rounded to half the first tolerance."""
        turn, shift = np.where((a > b)[:, None], motions.inverse(motion), motion).T
        a, b = np.minimum(a, b), np.maximum(a, b)
        swing = np.angle(turn * np.exp(1j)) * self._radii[b]  # turned, so that no usual angle is at the wrap
        steps = np.rint(np.array([shift.real, shift.imag, swing]) / self._grain).astype(np.int64)
        return HASH @ np.vstack([a, b, steps])

    def _find(self, keys: np.ndarray) -> np.ndarray:
        return np.fromiter(map(self._rows.get, keys.tolist(), repeat(-1)), np.int64, len(keys))

    def _append(self, table: np.ndarray) -> None:
        end = self._count + len(table)
        for name, column in self._columns.items():
            if end > len(column):
                column = self._columns[name] = np.resize(column, (2 * end, *column.shape[1:]))
            column[self._count : end] = table[name]
        self._count = end
