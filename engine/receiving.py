"""Taking scans into a case: a new one's first lot, or a later one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from engine.case import Case, Omission
from engine.case.draft import Draft
from engine.case.log import Detail
from engine.case.record import Lot, put_scans
from engine.case.store import Store
from engine.intake import Held, Intake, read_scans
from engine.model import Settings
from engine.model.packing import Packed, pack
from engine.work import Progress


class Delivery(NamedTuple):
    """Scans that have been cut for a case, and are not in it yet."""

    lot: Lot | None
    """None if there was nothing new."""
    fragments: Sequence[Packed]
    scans: int
    skipped: list[Omission]
    describe: Callable[[Store], Detail]
    """Stores the scans, and gives the fields of their log entry."""


def read_into(
    draft: Draft, paths: list[Path], settings: Settings, skip_unreadable: bool, progress: Progress
) -> None:
    intake = read_scans(
        paths, kind=settings.kind, duplex=settings.duplex, skip_unreadable=skip_unreadable, progress=progress
    )
    draft.put_intake(
        replace(settings, kind=intake.kind),
        intake.sources,
        intake.fragments,
        _lot(intake),
        # Our own side file is no omission, though it lies among the scans if the case does.
        skipped=[Omission(*file) for file in intake.skipped if draft.path.name not in file.path],
        notes=intake.notes,
        kind_asked=settings.kind,
    )


def read_for(case: Case, paths: list[Path], skip_unreadable: bool, progress: Progress) -> Delivery:
    intake = read_scans(
        paths,
        kind=case.store.fact("kind_asked") if case.store.has_fact("kind_asked") else "auto",
        duplex=case.settings.duplex,
        skip_unreadable=skip_unreadable,
        held=Held(list(case.fragments()), case.record.kinds, case.batch_of, source=case.source),
        progress=progress,
    )
    sources, batch = intake.sources, max(scan.batch for scan in case.scans) + 1
    skipped = [Omission(*file, batch) for file in intake.skipped]

    def describe(store: Store) -> Detail:
        store.put_facts(notes=[*case.intake_notes, *intake.notes])
        return {"files": len(sources), "scans": put_scans(store, sources, skipped, batch)}

    lot = _lot(intake) if intake.fragments else None
    return Delivery(lot, list(map(pack, intake.fragments)), len(sources), skipped, describe)


def _lot(intake: Intake) -> Lot:
    return Lot.of(intake.fragments, intake.kinds, intake.batches, intake.backs, intake.aside)
