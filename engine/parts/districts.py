"""Gathering a batch: a rough assembly of all its clusters from their sketches, one district at a time."""

from typing import NamedTuple

import numpy as np

from engine.kinds import kind_of_paper
from engine.model import Pile
from engine.model.tables import once_per_pair, stacked
from engine.parts.grouping import members_of
from engine.parts.part import joins_within, outward
from engine.parts.sketches import Sketches
from engine.work import in_tasks, repeatable

DISTRICT = 15_000  # inked pieces, about 55 pages of shreds, which bounds a task's memory


class Gathering(NamedTuple):
    """A pure task: the kind of paper, and the arguments of its `gather`."""

    kind: str
    sketches: np.ndarray
    gauge: dict[str, np.ndarray]
    pile: Pile
    held: np.ndarray
    listed: np.ndarray
    open_sides: np.ndarray


def gathered(sketches: Sketches, held: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """`JOINS`: the `held` ones, and those that follow from the `listed` candidates.

    A cluster that would outgrow a part gets no new joins.
    """
    if not len(listed):
        return held
    workshop, districts = sketches.workshop, _districts(sketches, held)
    room = sketches.open_sides(held)
    tasks = (
        Gathering(
            workshop.settings.kind,
            sketches.rows[district],
            sketches.gauge,
            workshop.pile.subset(sketches.members[district]),
            joins_within(held, district),
            joins_within(listed, district),
            room[district],
        )
        for district in districts
    )
    results = in_tasks(_gather, tasks, len(districts), "Gathering clusters", workshop.progress, long=True)
    found = stacked(held, *(outward(joins, own) for joins, own in zip(results, districts, strict=True)))
    units = sketches.units(found)
    return once_per_pair(stacked(held, found[np.bincount(units)[units[found["a"]]] <= sketches.largest_part]))


def _gather(task: Gathering) -> np.ndarray:
    return kind_of_paper(task.kind).gather(*task[1:])


@repeatable()
def _districts(sketches: Sketches, held: np.ndarray) -> list[np.ndarray]:
    """Equal runs of whole clusters, in the order of the trait in which their styles differ most."""
    inked = ~sketches.workshop.pile.blank[sketches.members]
    units, places = sketches.units(held), sketches.metric.places(sketches.styles)
    trait = places[:, places[inked].var(0).argmax()]
    sizes = np.bincount(units, inked)
    order = np.argsort(np.bincount(units, trait * inked) / np.maximum(sizes, 1), kind="stable")
    runs = np.zeros(len(sizes), int)
    runs[order] = (sizes[order].cumsum() - 1).clip(0) * -(-inked.sum() // DISTRICT) // inked.sum()
    return [np.flatnonzero(inked)[run] for run in members_of(runs[units[inked]])]
