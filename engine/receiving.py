"""Taking scans into a case: a new one's first lot, or a later one."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.case import Case, Omission
from engine.case.blobs import Blobs
from engine.case.draft import Draft
from engine.case.log import Detail
from engine.case.record import Lot, Record, put_scans
from engine.case.store import Store
from engine.case.working import put_traits
from engine.intake import Held, Intake, Spool, read_scans
from engine.intake.measures import measures_of
from engine.intake.runs import in_runs
from engine.model import Settings
from engine.model.packing import OnDemand, Packed, unpack
from engine.trying import best_explained
from engine.work import Progress, in_tasks

MEASURES_NAME = "measures/1/{lot}"  # raise the 1 when their meaning changes


class Delivery(NamedTuple):
    """Scans that have been cut for a case, and are not in it yet."""

    lot: Lot | None
    """None if there was nothing new."""
    fragments: Sequence[Packed]
    """Each is read from a spool beside the case when it is asked for."""
    scans: int
    skipped: list[Omission]
    describe: Callable[[Store], Detail]
    """To be called once the lot is stored. Stores its scans and traits, and gives its log entry's fields."""


def read_into(
    draft: Draft, paths: list[Path], settings: Settings, skip_unreadable: bool, progress: Progress
) -> None:
    with closing(Spool(draft.case)) as spool:
        read = partial(
            read_scans, paths, duplex=settings.duplex, skip_unreadable=skip_unreadable, progress=progress
        )
        intake = read(kind=settings.kind, spool=spool)
        intake = best_explained(intake, lambda kind: read(kind=kind), settings, progress)
        draft.put_intake(
            replace(settings, kind=intake.kind),
            intake.sources,
            intake.packed,
            _lot(intake),
            # Our own side files are no omissions, though they lie among the scans if the case does.
            skipped=[Omission(*file) for file in intake.skipped if f".{draft.case.name}." not in file.path],
            notes=intake.notes,
            kind_asked=settings.kind,
            more=lambda store: _put_working_data(store, 0, intake),
        )


def read_for(case: Case, paths: list[Path], skip_unreadable: bool, progress: Progress) -> Delivery:
    record = case.record
    measures, rebuilt = _measures(record, progress)
    held = Held(
        record.names,
        measures,
        OnDemand(lambda index: record.packed([index])[0], len(record.names)),
        [(scan.path, scan.sha256) for scan in record.scans],
        record.kinds,
        np.where(np.isin(range(len(record.names)), [*case.retired, *record.aside]), -1, case.batch_of),
        record.source,
    )
    intake = read_scans(
        paths,
        kind=case.store.fact("kind_asked") if case.store.has_fact("kind_asked") else "auto",
        duplex=case.settings.duplex,
        skip_unreadable=skip_unreadable,
        held=held,
        spool=Spool(record.path),
        progress=progress,
    )
    sources, batch = intake.sources, max(scan.batch for scan in record.scans) + 1
    skipped = [Omission(*file, batch) for file in intake.skipped]

    def describe(store: Store) -> Detail:
        for lot, own in rebuilt.items():
            _put_measures(store, lot, own)
        _put_working_data(store, len(record.lots), intake)
        store.put_facts(notes=[*case.record.intake_notes, *intake.notes])
        return {"files": len(sources), "scans": put_scans(store, sources, skipped, batch)}

    return Delivery(_lot(intake) if intake.names else None, intake.packed, len(sources), skipped, describe)


def _lot(intake: Intake) -> Lot:
    return Lot(intake.names, intake.pile, intake.kinds, intake.batches, intake.aside, intake.scans)


def _put_working_data(store: Store, lot: int, intake: Intake) -> None:
    put_traits(store, lot, intake.traits)
    _put_measures(store, lot, intake.measures)


def _put_measures(store: Store, lot: int, measures: np.ndarray) -> None:
    Blobs(store, "working").put_arrays(MEASURES_NAME.format(lot=lot), {"measures": measures})


def _measures(record: Record, progress: Progress) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """The `MEASURES` of all the case's fragments; and by lot, those that it lacked."""
    blobs, lots, rebuilt = Blobs(record.store, "working"), [], {}
    stored = set(blobs.names(MEASURES_NAME.format(lot="")))
    for number, lot in enumerate(record.lots):
        if (name := MEASURES_NAME.format(lot=number)) in stored:
            lots.append(blobs.arrays(name)["measures"])
            continue
        members = range(*record.starts[number : number + 2])
        runs, long = in_runs(lot.pile.sizes.prod(1).tolist())
        tasks = (record.packed(members[run]) for run in runs)
        with blobs.decoding("a picture"):
            parts = list(in_tasks(_measured, tasks, len(runs), "Measuring the case", progress, long=long))
        rebuilt[number] = np.concatenate([measures_of([]), *parts])
        lots.append(rebuilt[number])
    return np.concatenate(lots), rebuilt


def _measured(fragments: list[Packed]) -> np.ndarray:
    return measures_of(list(map(unpack, fragments)))
