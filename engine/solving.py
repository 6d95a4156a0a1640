"""From scans to a case: read, score, assemble. An interrupted run resumes after its last finished stage."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.case import Case, Omission
from engine.case.draft import ASSEMBLED, READ, SCORED, Draft
from engine.case.log import seal
from engine.errors import InputError
from engine.intake import Intake, read_scans
from engine.intake.files import SCAN_ENDINGS
from engine.kinds import METHODS, MODULES, kind_of_paper
from engine.model import Constraints, Fragment, Pile, Settings
from engine.version import VERSION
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
    with Draft(case, _recipe(paths, kind, method, duplex, seed, skip_unreadable), shared=shared) as draft:
        fragments = None
        if draft.stage < READ:
            intake = read_scans(
                paths, kind=kind, duplex=duplex, skip_unreadable=skip_unreadable, progress=progress
            )
            fragments, pile = intake.fragments, Pile.of(intake.fragments, intake.backs)
            settings = Settings(intake.kind, method, duplex, seed)
            draft.put_intake(
                settings,
                intake.sources,
                fragments,
                pile,
                skipped=_omitted(intake, draft, 0),
                notes=intake.notes,
            )
            del intake  # the scans' bytes are as large as everything else together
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
        edition, settings, held = old.store.fact("edition"), old.settings, old.scans
        recipe = _recipe(paths, old.store.fact("anchor"), edition, skip_unreadable)
        with Draft(old.path, recipe, shared=old.shared) as draft:
            fragments = None
            if draft.stage < READ:
                intake = read_scans(
                    paths,
                    kind=settings.kind,
                    duplex=settings.duplex,
                    skip_unreadable=skip_unreadable,
                    stored=list(old.sources()),
                    progress=progress,
                )
                skipped = _omitted(intake, draft, edition)
                if len(intake.sources) == len(held):
                    return Added(0, 0, skipped)
                fragments = intake.fragments
                draft.put_intake(
                    settings,
                    intake.sources,
                    fragments,
                    Pile.of(fragments, intake.backs),
                    skipped=[*old.skipped, *skipped],
                    notes=intake.notes,
                    held=held,
                    scale=old.scale * _enlargement(old, fragments),
                )
                del intake
            _reconstruct(draft, fragments, progress)
            new = draft.contents()
            added = Added(
                len(new.scans) - len(held), len(new.names) - len(old.names), new.skipped[len(old.skipped) :]
            )
            draft.merge(old.operator, edition)
    return added


def case_for(inputs: Sequence[Path], case: Path | None, *options: object) -> tuple[Path, bool]:
    """Where `review` keeps the case of these inputs, and whether it has solved them already.

    `options` are kind, method, duplex, seed and skip_unreadable. Without a `case`, it is the first of
    NAME.case, NAME-2.case, ... that is free or was made from the same files in the same way.
    """
    stem = inputs[0].resolve().stem or "scans"
    for number in count(1):
        path = case or Path(f"{stem}{f'-{number}' if number > 1 else ''}.case")
        with suppress(InputError), Case.open(path) as there:
            if there.store.fact("recipe") == _recipe(inputs, *options):
                return path, True
        if case or not os.path.lexists(path):
            break
    return path, False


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


def _omitted(intake: Intake, draft: Draft, batch: int) -> list[Omission]:
    """The skipped files, less our own side file and its journal, if the case is kept among the scans."""
    return [Omission(*file, batch) for file in intake.skipped if draft.path.name not in file.path]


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


def _recipe(inputs: Sequence[Path], *options: object) -> str:
    """Differs whenever the options or any input file do."""
    return seal(VERSION, options, list(map(str, inputs)), sorted(_stamps(inputs)))


def _stamps(inputs: Iterable[Path]) -> Iterator[tuple[str, int, int]]:
    entered = set()
    for given in inputs:
        files = [str(given)]
        for folder, folders, names in os.walk(given, followlinks=True):
            if (real := os.path.realpath(folder)) in entered:
                folders.clear()
            entered.add(real)
            files += [f"{folder}/{name}" for name in names if Path(name).suffix.lower() in SCAN_ENDINGS]
        for file in filter(os.path.isfile, files):
            status = Path(file).stat()
            yield file, status.st_size, status.st_mtime_ns
