"""Commands that leave a case as it is: status, stop and log."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument

from engine.case import Case, Status
from engine.errors import InputError
from engine.text import chance, counted, set_aside_by
from shredtui import longwork
from shredtui.cli import options
from shredtui.cli.console import open_case, result, result_json


def check_folder(out: Path) -> None:
    """Refuse before any work is done, if the folder could not be written afterwards."""
    nearest = next(folder for folder in (out, *out.absolute().parents) if os.path.lexists(folder))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{out}: not a folder that can be written to")


def gaps_in(status: Status) -> list[str]:
    return [
        *[f"paper is probably missing at {counted(status.gaps, 'gap')}"] * bool(status.gaps),
        *[f"{counted(status.by_context, 'part')} placed by context"] * bool(status.by_context),
    ]


def summary(case: Case) -> str:
    now = case.status()
    fragments, pages = counted(now.fragments - len(case.retired), "fragment"), counted(now.pages, "page")
    batches = case.batches
    kinds = case.settings.kind if len(batches) == 1 else ", ".join(f"{b.size:,} {b.kind}" for b in batches)
    errors = f"about {now.writing_errors:,.1f} errors remain in writing, {now.expected_errors:,.1f} in all"
    outlook = "; ".join([errors if now.joins else "nothing could be joined", *gaps_in(now)])
    loose = f"{now.unplaced:,} unplaced, {now.blank:,} blank"
    loose += f", {set_aside_by(case.aside.values())}" * bool(case.aside)
    return f"{case.path}: {fragments} ({kinds}) on {pages}, {loose}; {outlook}"


def advice(case: Case) -> list[str]:
    """What to try, if the result is poor."""
    if (now := case.status()).fragments - now.aside <= 1 + case.settings.duplex:
        return [
            "only one piece was found, so nothing could be joined",
            "check that the pieces lie apart, on a backdrop of another colour than the paper, and that every "
            "scan was given; the sheets in the app show how each scan was cut",
        ]
    if not case.remaining.poor:
        return []
    return [
        "this result is poor: much of the paper is unplaced, or in scraps that may be wrongly joined",
        "check on the sheets in the app that each piece was found once, and that the kind is right (--kind); "
        "add any scans that are missing; then grow the best clusters with the gallery, and reassemble",
    ]


def status(case: options.CaseFile, json: options.Json = False) -> None:
    """Show progress, and the errors that probably remain."""
    work = longwork.work_on(case)
    if work and not case.exists():
        raise InputError(f"{case}: not made yet; {work[0]}")
    with open_case(case) as opened:
        now = opened.status()
        facts = vars(opened.settings) | {"scans": len(opened.scans), "skipped": len(opened.record.skipped)}
        facts |= now._asdict() | {
            "expected_errors": round(now.expected_errors, 2),
            "writing_errors": round(now.writing_errors, 2),
            "identity": opened.record.identity,
        }
        if json:
            aside_by = Counter(sorted(opened.aside.values()))
            batches = [batch._asdict() for batch in opened.batches]
            facts["aside_by"] = [{"operator": who or None, "pieces": n} for who, n in aside_by.items()]
            facts["work"] = [each._asdict() for each in work]
            result_json(
                facts | {"batches": batches, "poor": opened.remaining.poor, "notices": opened.notices}
            )
            return
        facts["aside"] = set_aside_by(opened.aside.values()) or 0
        for name, value in facts.items():
            result(f"{name.replace('_', ' '):16}{value}")
        for number, batch in enumerate(opened.batches, 1):
            result(f"{f'batch {number}':16}{counted(batch.size, 'fragment')}, {batch.kind}")
        for notice in (*opened.notices, *gaps_in(now), *advice(opened), *map(str, work)):
            result(notice)
        for entry in opened.disputes:
            result(f"{entry.operator}: {entry.summary}")


def stop(
    case: options.CaseFile,
    kind: Annotated[
        longwork.Kind | None, Argument(metavar="[KIND]", help="Such as export; by default, all.")
    ] = None,
) -> None:
    """Stop the long work that status shows, or forget work that was cut short."""
    if not (chosen := [work for work in longwork.work_on(case) if kind in (None, work.kind)]):
        raise InputError(f"{case}: no {kind or 'long work'} is going on")
    for work in chosen:
        longwork.stop(case, work.kind)
        result(f"{'stopping' if work.running else 'forgot'} the {work.kind} by {work.operator}")


def log(case: options.CaseFile, json: options.Json = False) -> None:
    """List every decision, oldest first."""
    with open_case(case) as opened:
        if json:
            result_json([entry.document() | {"in_force": opened.in_force(entry)} for entry in opened.log])
            return
        undone = {entry.detail.get("target") for entry in opened.log}
        for entry in opened.log:
            shown = "" if entry.confidence is None else f" (confidence {chance(entry.confidence)})"
            lapsed = " [not in force]" if entry.number in undone and not opened.in_force(entry) else ""
            result(f"{entry.number:>4}  {entry.time}  {entry.operator}  {entry.summary}{shown}{lapsed}")
