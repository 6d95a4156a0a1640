"""From scans to a case: read, score, assemble. An interrupted run resumes after its last finished stage."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.case import Case, Omission
from engine.case.draft import ASSEMBLED, READ, SCORED, Draft
from engine.errors import InputError
from engine.intake import read_scans
from engine.kinds import METHODS, MODULES, kind_of_paper
from engine.model import Constraints, Fragment, Pile, Settings
from engine.recipe import recipe
from engine.work import Progress, silent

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
    progress: Progress = silent,
) -> Case:
    """Reconstruct the scans in `inputs` (files or folders) into a new case file, and return it open."""
    paths, case = _paths(inputs), Path(case)
    if kind not in ("auto", *MODULES) or method not in METHODS or seed < 0:
        raise InputError(f"cannot solve with kind {kind}, method {method} and seed {seed}")
    _check_free(case, paths, force=force)
    settings = Settings(kind, method, duplex, seed)
    with Draft(case, recipe(paths, settings, skip_unreadable), shared=shared) as draft:
        fragments = (
            _read(draft, paths, settings, skip_unreadable, progress)[0] if draft.stage < READ else None
        )
        _reconstruct(draft, fragments, progress)
        _check_free(case, paths, force=force)
        draft.publish()
    return Case.open(case, operator=operator)


def add(
    case: str | Path,
    inputs: Inputs,
    *,
    skip_unreadable: bool = False,
    operator: str | None = None,
    progress: Progress = silent,
) -> Added:
    """Bring more scans into a case and solve it again, keeping every decision. Open it afresh afterwards."""
    paths = _paths(inputs)
    with Case.open(case, operator=operator) as old:
        old.check_writable()
        edition = old.store.fact("edition")
        with Draft(
            old.path, recipe(paths, old.store.fact("anchor"), edition, skip_unreadable), shared=old.shared
        ) as draft:
            fragments = None
            if draft.stage < READ:
                fragments, skipped = _read(draft, paths, old.settings, skip_unreadable, progress, old)
                if not fragments:
                    return Added(0, 0, skipped)
            _reconstruct(draft, fragments, progress)
            new = draft.contents()
            added = Added(
                len(new.scans) - len(old.scans),
                len(new.names) - len(old.names),
                new.skipped[len(old.skipped) :],
            )
            draft.merge(old.operator, edition)
    return added


def _read(
    draft: Draft,
    paths: list[Path],
    settings: Settings,
    skip_unreadable: bool,
    progress: Progress,
    old: Case | None = None,
) -> tuple[list[Fragment], list[Omission]]:
    """Read the scans, after those of an `old` case, into the draft. No fragments means nothing was new."""
    held, batch = (old.scans, old.store.fact("edition")) if old else ([], 0)
    intake = read_scans(
        paths,
        kind=settings.kind,
        duplex=settings.duplex,
        skip_unreadable=skip_unreadable,
        stored=list(old.sources()) if old else (),
        progress=progress,
    )
    # Our own side file is no omission, though it lies among the scans if the case does.
    skipped = [Omission(*file, batch) for file in intake.skipped if draft.path.name not in file.path]
    if len(intake.sources) == len(held):
        return [], skipped
    draft.put_intake(
        replace(settings, kind=intake.kind),
        intake.sources,
        intake.fragments,
        Pile.of(intake.fragments, intake.backs),
        skipped=[*old.skipped, *skipped] if old else skipped,
        notes=intake.notes,
        held=held,
        scale=old.scale * _enlargement(old, intake.fragments) if old else 1.0,
    )
    return intake.fragments, skipped


def _reconstruct(draft: Draft, fragments: Sequence[Fragment] | None, progress: Progress) -> None:
    """Score and assemble, as far as the draft has not. `fragments` saves reading them back."""
    contents = draft.contents()
    settings, pile = contents.settings, contents.pile
    kind = kind_of_paper(settings.kind)
    if draft.stage < SCORED:
        evidence = kind.propose(fragments or list(contents.fragments()), pile, settings, progress)
        draft.put_evidence(evidence)
    else:
        evidence = contents.evidence
    if draft.stage < ASSEMBLED:
        layout = kind.assemble(pile, evidence, settings, Constraints(), np.arange(len(pile)), progress)
        draft.put_layout(layout, pile, evidence)


def _enlargement(old: Case, fragments: Sequence[Fragment]) -> float:
    """How much the working pictures grew when cut again. The log's names must mean the same pieces."""
    by_name = {fragment.name: fragment for fragment in fragments}
    growth = []
    for before in old.fragments():
        after = by_name.get(before.name)
        if after is None or (after.sha256, after.frame) != (before.sha256, before.frame):
            raise InputError(
                f"{old.path}: these scans would change how {before.name} is cut; solve a new case"
            )
        growth.append(np.linalg.norm(after.to_picture[:, :2]) / np.linalg.norm(before.to_picture[:, :2]))
    return float(np.median(growth))


def _paths(inputs: Inputs) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | Path) else [Path(path) for path in inputs]


def _check_free(case: Path, inputs: Sequence[Path], *, force: bool) -> None:
    if not os.path.lexists(case):
        return
    if case.is_dir() or (case.exists() and not case.is_file()):
        raise InputError(f"{case}: not an ordinary file, so it cannot be a case")
    if not force:
        raise InputError(f"{case}: already exists; --force replaces it, and every decision in it")
    if any(case.resolve().is_relative_to(path.resolve()) for path in inputs):
        try:
            Case.open(case).close()
        except InputError as error:
            raise InputError(f"{case}: is among the input files, which are never written to") from error
