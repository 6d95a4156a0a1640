"""Search by place: the neighbours of a place add up to one query, which is tried against the whole batch.

A score is a sum over facing codes, so many places and many shreds are one matrix product. The codes are
made coarser for it, and what it finds is then judged in full.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.edges.code import CODE, CODE_UNIT, LAYOUT
from engine.matching.places import WINDOW, Places
from engine.matching.products import add_to_cells
from engine.matching.views import Views
from engine.model import Side
from engine.model.seams import NO_SEAMS, joined
from engine.work import Progress, in_tasks, silent

FINE, COARSE = (2, 12), (4, 8)  # steps that are pooled into one cell, and the code's dimensions that are kept
MANY_STRIPS = 600  # from which the search is coarse. Their edges are so long that true partners still lead
LAYOUT_WEIGHT = 0.75  # a plain product cannot saturate, so the layout's is only weighed down
MARGIN = 8  # steps by which a shred may be longer than usual at each end
AT_ONCE = 96  # places in one product
BLOCK = 2048  # views in one product, at most
PER_TASK = 2048  # places, at most
SAMPLE = 400  # views, from which the dimensions are chosen


class _Task(NamedTuple):
    queries: list[np.ndarray]
    """By the ghost's `Side`: (places, cells, rank). Those for its sides are longer, by the shifts."""
    pool: list[np.ndarray]
    """By `Side`: (views, cells * rank). A whole bag's is large, so it is kept as float16."""
    wanted: int
    shifts: int


class Search:
    def __init__(self, views: Views) -> None:
        self.views, self._members = views, np.flatnonzero(views.encoded)
        many_strips = not views.pieces.chopped and len(views.pieces) >= MANY_STRIPS
        self._cell, rank = COARSE if many_strips else FINE
        self._shifts = WINDOW // self._cell | 1  # an odd number, so that one is level
        width = float(np.median(views.widths[:, self._members]))
        self._cells = (
            int((views.pieces.length + 2 * MARGIN) / self._cell),
            (int(1.3 * width / self._cell) + 2) * views.pieces.chopped,
        )
        sample = self._members[:: -(-len(self._members) // SAMPLE)]
        weights = np.diag(np.where(np.arange(CODE) < LAYOUT, LAYOUT_WEIGHT**0.5, 1)).astype(np.float32)
        self._bases = [weights] * 4
        spread = [self._of_pool(sample, side).reshape(-1, CODE) for side in range(4)]
        for side in (Side.RIGHT, Side.BELOW)[: 1 + views.pieces.chopped]:
            these, those = _bases(spread[side], spread[side + 2], rank)
            self._bases[side], self._bases[side + 2] = weights @ these, weights @ those
        runs = np.array_split(self._members, -(-len(self._members) // PER_TASK))
        self._pool = [
            np.concatenate([self._of_pool(run, side).astype(np.float16) for run in runs]) for side in range(4)
        ]

    def best_for(
        self, places: Places, room: np.ndarray, count: int, progress: Progress = silent
    ) -> np.ndarray:
        """`SEAMS`: each place's anchor with its `count` best shreds, of those whose slot there has `room`.

        Their scores are rough, and count all the place's contacts.
        """
        ghost, anchors = len(self.views), places.anchors
        slots = self.views.pieces.slots_of(anchors).max(0, initial=0) % 6
        plans = []
        for slot in np.unique(slots).tolist():
            sample = anchors[slots == slot][:1].repeat(len(self._members))
            end = "b" if sample["b"][0] == ghost else "a"
            sample[end] = self._members
            pool = np.flatnonzero(room[self.views.pieces.slots_of(sample)["ab".index(end)]])
            rows = np.flatnonzero(slots == slot)
            if len(pool):
                rows = rows[np.lexsort((anchors["drop"][rows], np.bincount(places.place)[rows].clip(0, 3)))]
                plans += [(run, end, pool) for run in np.array_split(rows, -(-len(rows) // PER_TASK))]

        def tasks() -> Iterator[_Task]:
            last, matrices = None, self._pool
            for rows, _, pool in plans:
                if pool is not last:
                    last, matrices = pool, [side[pool] for side in self._pool]
                yield _Task(self._queries(places, rows), matrices, min(count, len(pool)), self._shifts)

        found = [NO_SEAMS]
        results = in_tasks(_best, tasks(), len(plans), "Searching", progress)
        for (best, shifts, scores), (rows, end, pool) in zip(results, plans, strict=True):
            seams, views = anchors[rows].repeat(best.shape[1]), self._members[pool[best.ravel()]]
            shifted = self._cell * (shifts.ravel() - self._shifts // 2)
            lower = shifted - self.views.pieces.length / 2 - self.views.chops[views]
            seams[end], seams["score"] = views, scores.ravel()
            seams["drop"] += lower if end == "b" else -lower
            gap = np.abs(anchors["drop"][rows]).repeat(best.shape[1]) - self.views.pieces.length / 2
            at_end = gap + (-self.views.tops[views] if end == "b" else self.views.bottoms[views])
            seams["drop"] = np.where(seams["end"], at_end, seams["drop"])
            found.append(seams[seams["a"] >> 2 != seams["b"] >> 2])
        return joined(*found)

    def _of_pool(self, views: np.ndarray, side: int) -> np.ndarray:
        """(views, cells * rank): one edge of each view, measured from its chop."""
        cells = self._in_cells(views, side, np.arange(len(views)), len(views), -self.views.chops[views], 0)
        return cells.reshape(len(views), -1)

    def _queries(self, places: Places, rows: np.ndarray) -> list[np.ndarray]:
        number = np.full(len(places.anchors), -1)
        number[rows] = np.arange(len(rows))
        own = number[places.place] >= 0
        contacts, place = places.contacts[own], number[places.place[own]]
        queries = []
        for side in range(4):
            ghost, other, down = ("a", "b", 1) if side < Side.LEFT else ("b", "a", -1)
            chosen = (contacts[ghost] == len(self.views)) & (contacts["end"] == side % 2)
            below_chop = down * contacts["drop"][chosen] + self.views.pieces.length / 2
            spare = 0 if side % 2 else self._shifts // 2
            queries.append(
                self._in_cells(
                    contacts[other][chosen], (side + 2) % 4, place[chosen], len(rows), below_chop, spare
                )
            )
        return queries

    def _in_cells(
        self, views: np.ndarray, side: int, rows: np.ndarray, count: int, centres: np.ndarray, spare: int
    ) -> np.ndarray:
        """(count, cells + 2 spare, rank): edges added to `rows`, with `centres` so far below the chop."""
        shreds, edges, cells = self.views.shreds, self.views.edges(views, side), self._cells[side % 2]
        origins = shreds.origins.ravel()[edges].astype(float) / self._cell
        offsets = origins + ((cells - 1) / 2 if side % 2 else (centres + MARGIN) / self._cell + spare)
        spans = np.column_stack(
            [shreds.starts[edges], shreds.lengths.ravel()[edges] * self.views.exists[views], rows]
        )
        pooled = np.zeros((count, cells + 2 * spare, CODE), np.float32)
        add_to_cells(shreds.codes, spans, offsets, 1 / self._cell, pooled)
        reduced = pooled.reshape(-1, CODE) @ (self._bases[side] * np.float32(CODE_UNIT / self._cell**0.5))
        return reduced.reshape(*pooled.shape[:2], reduced.shape[1])


def _bases(these: np.ndarray, those: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The projections of two sets of codes that keep their dot products best."""
    roots = [
        np.linalg.cholesky(codes.T.astype(float) @ codes + 1e-3 * np.eye(CODE)) for codes in (these, those)
    ]
    left, strengths, right = np.linalg.svd(roots[0].T @ roots[1])
    return (
        (np.linalg.solve(roots[0].T, left[:, :rank]) * np.sqrt(strengths[:rank])).astype(np.float32),
        (np.linalg.solve(roots[1].T, right[:rank].T) * np.sqrt(strengths[:rank])).astype(np.float32),
    )


def _best(task: _Task) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(places, count) each: the best views of the pool, their shifts and their scores."""
    size, found = len(task.pool[0]), []
    for block in np.array_split(np.arange(size), -(-size // BLOCK)):
        pool = [side[block].astype(np.float32) for side in task.pool]
        best, shifts, scores = _best_of_block(task._replace(pool=pool, wanted=min(task.wanted, len(block))))
        found.append((block[best], shifts, scores))
    best, shifts, scores = map(np.hstack, zip(*found, strict=True))
    kept = np.arange(len(best))[:, None], np.sort(np.argpartition(scores, -task.wanted)[:, -task.wanted :])
    return best[kept], shifts[kept], scores[kept]


def _best_of_block(task: _Task) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    queries, pool, count, shifts = task
    rank = queries[0].shape[2]
    found = []
    for start in range(0, len(queries[0]), AT_ONCE):
        own = [query[start : start + AT_ONCE] for query in queries]
        sides = np.zeros((shifts, len(own[0]), len(pool[0])), np.float32)
        for side in Side.RIGHT, Side.LEFT:
            # Most places have neighbours along only a part of one side, and the rest need not be multiplied.
            if len(used := np.flatnonzero(own[side].any((0, 2)))):
                cells = own[side].shape[1] - shifts + 1
                low, high = max(used[0] - shifts + 1, 0), min(used[-1] + 1, cells)
                shifted = sliding_window_view(own[side], cells, axis=1)[..., low:high].transpose(1, 0, 3, 2)
                products = (
                    shifted.reshape(shifts * len(own[0]), -1) @ pool[side][:, rank * low : rank * high].T
                )
                sides += products.reshape(sides.shape)
        scores = sides.max(0)
        for side in Side.BELOW, Side.ABOVE:
            if own[side].any():
                scores += own[side].reshape(len(scores), -1) @ pool[side].T
        best, places = np.argpartition(scores, -count)[:, -count:], np.arange(len(scores))[:, None]
        best.sort()
        found.append((best, sides[:, places, best].argmax(0), scores[places, best]))
    best, shift, scores = map(np.concatenate, zip(*found, strict=True))
    return best, shift, scores
