"""The likeliest partners of each edge in a batch that is too large to search all against all.

The shreds are sorted into cells by their style. Each is searched for only in the cells nearest to it, which a
nearest-neighbour index finds, and the best that it meets there are scored in full from the sketches.
"""

from typing import NamedTuple

import numpy as np

from engine.model.tables import NO_JOINS
from engine.nearest import nearest
from engine.shreds import fitting
from engine.shreds.candidates import chances, distinct
from engine.shreds.machine import Machine, Seams
from engine.shreds.scorer import joins_of
from engine.shreds.search import Search, leaders, seams_in
from engine.shreds.sketches import Gauge, machine_of, model_from, outlines_of
from engine.work import Progress, in_tasks

PART = 2000  # shreds: about five pages with their blank shreds, or seven without
CELL = 250  # shreds, on average
CELLS_SEARCHED = 2, 12  # for each shred: when all of them seek partners, and at most, when few do
RAREST_STAGGER = -2.0  # log odds against the usual offsets of two sides; rarer ones are not tried
CELL_ROUNDS = 5  # of k-means
ASKING_AT_ONCE = 1200  # shreds in one task
LEAST_INK = 4.0  # samples of a side, or of a shred for its ends: blank paper has too many equals in a bag
SCORED, KEPT = 3, 4  # partners of each end and each half of a side: in one cell, and in all
HOPELESS = 1.0  # the search's own log odds, under which a partner is not scored
END_DOUBT = 1.5  # nats: a part trusts two ends for the loops that they close, and here there are none
SCOUTS = 600  # well inked shreds whose seams show the machine, before the others are searched for
CLEAR = 0.8  # the chance from which a seam is learned from


class Task(NamedTuple):
    """One cell, and some of the shreds that are searched for in it."""

    sketches: np.ndarray
    numbers: np.ndarray
    """Of those shreds in the batch."""
    asked: np.ndarray
    offered: np.ndarray
    """bool, (shreds, 4): the edges that want a partner, and those that may be one."""
    gauge: Gauge
    machine: Machine


def shortlist(
    sketches: np.ndarray,
    gauge: Gauge,
    styles: np.ndarray,
    open_sides: np.ndarray,
    asking: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """`JOINS` between `open_sides` (n, 4): the best few for each edge of the `asking` (n,) shreds."""
    ink = sketches["ink"]
    inked = np.where(np.arange(4) % 2, ink.sum(1, keepdims=True), ink) >= LEAST_INK
    usable = open_sides & inked
    offered = np.flatnonzero(usable.any(1))
    wanted = offered[asking[offered]]
    if not len(wanted):
        return NO_JOINS
    centres, cells = _cells(styles[offered])
    outlines = outlines_of(sketches, gauge)

    def searched(
        shreds: np.ndarray, machine: Machine, count: int, step: str
    ) -> tuple[Seams, np.ndarray, np.ndarray]:
        """Seams, with their log odds and their chances."""
        probes, _ = nearest(centres, styles[shreds], min(count, len(centres)))
        visitors = _grouped(np.repeat(shreds, probes.shape[1]), probes.ravel(), len(centres))
        plans = [
            (some, others)
            for guests, hosts in zip(visitors, _grouped(offered, cells, len(centres)), strict=True)
            for some in _chunks(guests, ASKING_AT_ONCE)
            for others in _chunks(hosts, 3 * CELL)
        ]

        def task(some: np.ndarray, others: np.ndarray) -> Task:
            numbers = np.union1d(some, others)
            asked, held = (usable[numbers] & np.isin(numbers, each)[:, None] for each in (some, others))
            return Task(sketches[numbers], numbers, asked, held, gauge, machine)

        tasks = (task(*plan) for plan in plans)
        long = len(shreds) > SCOUTS
        found = leaders(list(in_tasks(_search_cell, tasks, len(plans), step, progress, long=long)), KEPT)
        found = found[:, distinct(outlines, seams_in(found))]
        seams, scores = seams_in(found), found[4]
        # Its own cells hold most of a shred's neighbours, so it is only their shreds that compete.
        rivals = min(count, len(centres)) / len(centres) * usable.sum() / usable.size
        return (
            seams,
            scores,
            chances(outlines, machine, seams, scores - np.log(rivals) - END_DOUBT * (seams.e % 2)),
        )

    machine, rng = machine_of(gauge), np.random.default_rng(0)
    odds = ink[wanted].sum(1) ** 2
    scouts = np.sort(wanted[np.argsort(rng.exponential(size=len(odds)) / odds)[:SCOUTS]])
    seams, _, chance = searched(scouts, machine, 1, "Studying the machine")
    machine = fitted_machine(machine, seams.where(chance > CLEAR), sketches, gauge, rng)
    count = int(min(CELLS_SEARCHED[0] * inked.sum() / usable.sum(), CELLS_SEARCHED[1]))
    seams, scores, chance = searched(wanted, machine, count, "Shortlisting")
    table = joins_of(outlines, machine, seams)
    table["score"], table["confidence"] = scores, chance
    return table


def _search_cell(task: Task) -> np.ndarray:
    """Columns as `Search` gives them, scored in full, with the edges numbered as in the batch."""
    model, found = model_from(task.sketches, task.gauge, task.machine), []
    for ends in False, True:
        search = Search(model, ends=ends, rarest=RAREST_STAGGER)
        hosts = [search.spectra(run, facing=True) for run in search.runs(np.flatnonzero(task.offered))]
        for ours in map(search.spectra, search.runs(np.flatnonzero(task.asked))):
            found += [
                search.between(ours, theirs, SCORED) for theirs in hosts if ours.run.can_meet(theirs.run)
            ]
    best = leaders(found, SCORED)
    best = best[:, best[4] > HOPELESS]
    seams, best[4] = model.best(seams_in(best))
    best[:2], best[3] = [4 * task.numbers[each // 4] + each % 4 for each in seams[:2]], seams.slide
    return best


def fitted_machine(
    machine: Machine, seams: Seams, sketches: np.ndarray, gauge: Gauge, rng: np.random.Generator
) -> Machine:
    if not len(seams.e):
        return machine
    shreds = np.unique(np.r_[seams.e, seams.f] // 4)
    e, f = (4 * np.searchsorted(shreds, each // 4) + each % 4 for each in seams[:2])
    return fitting.with_seams(
        model_from(sketches[shreds], gauge, machine), Seams(e, f, seams.slide), rng
    ).machine


def _cells(styles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By k-means: the cells' centres, and each shred's cell."""
    centres = styles[np.random.default_rng(0).choice(len(styles), 1 + len(styles) // CELL, replace=False)]
    for _ in range(CELL_ROUNDS):
        cells = np.unique(nearest(centres, styles, 1)[0][:, 0], return_inverse=True)[1]
        centres = np.array([np.bincount(cells, trait) for trait in styles.T]).T / np.bincount(cells)[:, None]
    return centres, cells


def _grouped(shreds: np.ndarray, cells: np.ndarray, count: int) -> list[np.ndarray]:
    """The shreds of each cell. Those of cell -1 are left out."""
    order = np.argsort(cells, kind="stable")
    return np.split(shreds[order], np.searchsorted(cells[order], np.arange(count)))[1:]


def _chunks(shreds: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(shreds, -(-len(shreds) // most)) if len(shreds) else []
