"""Commands that run the assembler or change what it works on: solve, add, reassemble, batch and share."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import engine
from engine.case import Case, Omission
from engine.text import counted
from shredtui.cli import options
from shredtui.cli.console import Meter, logged, long_work, open_case, result, say
from shredtui.cli.export import export_to
from shredtui.cli.report import advice, check_folder, summary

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
    operator: options.Operator = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Reconstruct scans into a new case."""
    if out:
        check_folder(out)
    with long_work(case, "solve", operator) as progress:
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
            operator=operator,
            scheduler=scheduler,
            progress=progress,
        )
    with solved:
        _tell_of(solved.record.skipped, solved.record.intake_notes)
        if out:
            export_to(solved, out, read=False)
        result(summary(solved))
        for line in advice(solved):
            say(line)


def add(
    case: options.CaseFile,
    inputs: options.Inputs,
    skip_unreadable: options.SkipUnreadable = False,
    operator: options.Operator = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Bring more scans into a case, and fit them to its pages."""
    with open_case(case, operator) as old:
        told = len(old.record.intake_notes)
    with long_work(case, "add", operator) as progress:
        added = engine.add(
            case,
            inputs,
            skip_unreadable=skip_unreadable,
            operator=operator,
            scheduler=scheduler,
            progress=progress,
        )
    with Case.open(case) as grown:
        _tell_of(added.skipped, grown.record.intake_notes[told:])
        result(f"added {counted(added.scans, 'scan')} with {counted(added.fragments, 'fragment')}")
        result(summary(grown))


def reassemble(
    case: options.CaseFile, operator: options.Operator = None, scheduler: options.Scheduler = None
) -> None:
    """Solve again all that is not accepted. It can be undone."""
    with open_case(case, operator) as opened:
        with long_work(case, "reassemble", operator) as progress:
            entry = opened.reassemble(progress, scheduler=scheduler)
        moved = counted(len(opened.audit.moved_by(entry)), "fragment")
        result(f"{entry.number}: reassemble, which moved {moved}")
        result(summary(opened))


def batch(
    case: options.CaseFile,
    fragment: Annotated[str, Argument(metavar="FRAGMENT")],
    number: Annotated[int, Argument(metavar="N", help="The batch's number in status.")],
    operator: options.Operator = None,
) -> None:
    """Move a piece to another batch."""
    with open_case(case, operator) as opened, Meter() as progress:
        logged(opened.move_to_batch(opened.index(fragment), number - 1, progress))


def share(case: options.CaseFile) -> None:
    """Let the file's group read and write a case."""
    with open_case(case) as opened:
        opened.desk.share()
        result(f"{case}: its group can now read and write it")


def _tell_of(skipped: Sequence[Omission], notes: Sequence[str]) -> None:
    """Name what may be evidence, and count the rest."""
    from engine.intake.files import MAY_BE_EVIDENCE  # here, since most commands never need intake

    duplicates = [file for file in skipped if file.category == "duplicate"]
    for file in (
        *(file for file in skipped if file.category in MAY_BE_EVIDENCE),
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
