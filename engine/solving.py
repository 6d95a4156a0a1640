"""From scans to a case: read, score, assemble. An interrupted run resumes where it was."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.case import Case, Omission, Outdated
from engine.case.draft import ASSEMBLED, READ, Draft
from engine.case.reassembly import bring_in
from engine.case.record import Record
from engine.case.store import Damaged, Store
from engine.case.working import BatchShelf, workshop_for
from engine.errors import InputError
from engine.kinds import KINDS, METHODS
from engine.model import Settings
from engine.parts import solver
from engine.parts.layouts import side_by_side
from engine.receiving import read_for, read_into
from engine.recipe import recipe
from engine.work import Progress, on_scheduler, silent

Inputs = str | Path | Sequence[str | Path]


class Added(NamedTuple):
    """What `add` brought in, and what it left out."""

    scans: int
    fragments: int
    skipped: list[Omission]


def solve(
    inputs: Inputs,
    case: str | Path,
    *,
    kind: str = "auto",
    method: str = "best",
    duplex: bool = False,
    seed: int = 0,
    force: bool = False,
    shared: bool = False,
    skip_unreadable: bool = False,
    operator: str | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Case:
    """Reconstruct the scans in `inputs` (files or folders) into a new case file, and return it open.

    `scheduler` is the address of a Dask scheduler, whose workers then do the work in place of this machine.
    """
    paths, case = _paths(inputs), Path(case)
    if kind not in ("auto", *KINDS) or method not in METHODS or seed < 0:
        raise InputError(f"cannot solve with kind {kind}, method {method} and seed {seed}")
    _check_free(case, force=force)
    settings = Settings(kind, method, duplex, seed)
    with (
        on_scheduler(scheduler),
        Draft(case, recipe(paths, settings, skip_unreadable), shared=shared) as draft,
    ):
        if draft.stage < READ:
            read_into(draft, paths, settings, skip_unreadable, progress)
        if draft.stage < ASSEMBLED:
            _reconstruct(draft, progress)
        _check_free(case, force=force)
        draft.publish()
    return Case.open(case, operator=operator)


def add(
    case: str | Path,
    inputs: Inputs,
    *,
    skip_unreadable: bool = False,
    operator: str | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Added:
    """Bring more scans into a case, and fit their pieces to its pages. Open it afresh afterwards."""
    with on_scheduler(scheduler):
        while True:  # if a colleague's scans get in first, ours are fitted to the case as it is then
            with suppress(Outdated), Case.open(case, operator=operator) as old:
                return _add(old, _paths(inputs), skip_unreadable, progress)


def _add(case: Case, paths: list[Path], skip_unreadable: bool, progress: Progress) -> Added:
    case.recorder.check_writable()
    delivery = read_for(case, paths, skip_unreadable, progress)
    if delivery.lot is None:
        return Added(0, 0, delivery.skipped)
    bring_in(case.recorder, delivery.lot, delivery.fragments, "add", delivery.describe, progress)
    return Added(delivery.scans, len(delivery.lot.names), delivery.skipped)


def _reconstruct(draft: Draft, progress: Progress) -> None:
    record, layouts = Record(draft.store), []
    settings = (record.settings.for_kind(kind) for kind in record.kinds)
    shelves, divisions = [BatchShelf(draft.store, *batch) for batch in enumerate(settings)], []
    for number, shelf in enumerate(shelves):
        members = np.setdiff1d(np.flatnonzero(record.batches == number), list(record.aside)).astype(int)
        division, layout = solver.solve(workshop_for(record, shelf, progress), members)
        divisions.append(division)
        layouts.append(layout)
    with draft.store.writing():
        for shelf, division in zip(shelves, divisions, strict=True):
            shelf.settle(division)
        draft.put_layout(side_by_side(layouts), record.pile)


def _paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]


def _check_free(case: Path, *, force: bool) -> None:
    if not os.path.lexists(case):
        return
    if case.is_dir() or (case.exists() and not case.is_file()):
        raise InputError(f"{case}: not an ordinary file, so it cannot be a case")
    try:
        Store.open(case, read_only=True).close()
    except Damaged:
        pass
    except InputError as error:
        cause = str(error).removeprefix(f"{case}: ")
        raise InputError(
            f"{case}: already exists, and is never written to, even with --force: {cause}"
        ) from error
    if not force:
        raise InputError(f"{case}: already exists; --force replaces it, and every decision in it")
