"""Commands that read scans: solve and add."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

import engine
from engine.case import Case, Omission
from engine.text import counted
from shredtui.cli import options
from shredtui.cli.console import Meter, result, say
from shredtui.cli.report import check_folder, export_to, summary

DUPLICATES_NAMED = 10  # a folder added twice holds hundreds, and the report lists them all


def solve(
    inputs: options.Inputs,
    case: Annotated[Path, Option(metavar="FILE", help="The case file to make.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Also export to this folder.")] = None,
    kind: options.Kind = "auto",
    method: options.Method = "best",
    duplex: options.Duplex = False,
    seed: options.Seed = 0,
    force: options.Force = False,
    shared: options.Shared = False,
    skip_unreadable: options.SkipUnreadable = False,
) -> None:
    """Reconstruct scans into a new case."""
    if out:
        check_folder(out)
    with Meter() as progress:
        solved = engine.solve(
            inputs,
            case,
            kind=kind,
            method=method,
            duplex=duplex,
            seed=seed,
            force=force,
            shared=shared,
            skip_unreadable=skip_unreadable,
            progress=progress,
        )
    with solved:
        _tell_of(solved.skipped, solved.intake_notes)
        if out:
            export_to(solved, out)
        result(summary(solved))


def add(
    case: options.CaseFile,
    inputs: options.Inputs,
    skip_unreadable: options.SkipUnreadable = False,
    operator: options.Operator = None,
) -> None:
    """Bring more scans into a case, keeping every decision."""
    with Meter() as progress:
        added = engine.add(
            case, inputs, skip_unreadable=skip_unreadable, operator=operator, progress=progress
        )
    with Case.open(case) as grown:
        _tell_of(added.skipped, grown.intake_notes if added.scans else [])
        with Meter() as progress:
            grown.settle(progress)
        result(f"added {counted(added.scans, 'scan')} with {counted(added.fragments, 'fragment')}")
        result(summary(grown))


def _tell_of(skipped: Sequence[Omission], notes: Sequence[str]) -> None:
    """Name what may be evidence, and count the rest."""
    duplicates = [file for file in skipped if file.category == "duplicate"]
    for file in (
        *(file for file in skipped if file.category == "unreadable"),
        *duplicates[:DUPLICATES_NAMED],
    ):
        say(f"skipped {file.path}: {file.reason}")
    if skipped:
        counts = Counter(file.category for file in skipped)
        say(
            f"skipped {counted(len(skipped), 'file')}: "
            + ", ".join(f"{n} {why}" for why, n in counts.items())
        )
    for note in notes:
        say(note)
