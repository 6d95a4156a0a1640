"""Checking that a folder holds an export of a case, just as it was written."""

from pathlib import Path
from typing import NamedTuple

from engine.case import Case, Entry, Verdict, verify
from engine.errors import InputError
from engine.export.folder import entries_in, sha256_of
from engine.intake.files import KEPT, MANIFEST, is_housekeeping, path_text
from engine.work import Progress, silent


class ExportVerdict(NamedTuple):
    altered: str | None
    """The first thing found altered, in the export or in its case, or None."""
    case: Verdict
    entry: Entry | None = None
    """The entry of the case's log that records this export."""
    others: tuple[str, ...] = ()
    """Files that were set aside from an earlier export, and are no part of this one."""


def verify_export(
    folder: str | Path,
    case: str | Path,
    *,
    head: str | None = None,
    signers: str | Path | None = None,
    progress: Progress = silent,
) -> ExportVerdict:
    """Verify the case, find the folder's manifest in its log, and check every file against that."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: not an export's folder")
    verdict = verify(case, head=head, signers=signers, progress=progress)
    if verdict.altered:
        return ExportVerdict(f"its case is not intact: {verdict.altered}", verdict)
    if not (folder / MANIFEST).is_file():
        return ExportVerdict(f"{MANIFEST} is missing", verdict)
    manifest = sha256_of(folder / MANIFEST)
    with Case.open(case, read_only=True) as opened:
        entry = next((e for e in opened.audit.standing("export") if e.detail["manifest"] == manifest), None)
    if entry is None:
        cause = "it is another case's, was altered, or was made when the case could not be written"
        return ExportVerdict(f"the log of {case} has no export with this manifest: {cause}", verdict)
    listed = dict(entries_in(folder / MANIFEST))
    for done, (name, digest) in enumerate(sorted(listed.items()), 1):
        if not (folder / name).is_file():
            return ExportVerdict(f"{name} is missing", verdict, entry)
        if sha256_of(folder / name) != digest:
            return ExportVerdict(f"{name} was altered", verdict, entry)
        progress("Checking the export", done, len(listed))
    names = sorted(path.name for path in folder.iterdir() if not is_housekeeping(path.name))
    others = [path_text(name) for name in names if name not in listed and name != MANIFEST]
    added = next((f"{name} is no part of the export" for name in others if KEPT not in name), None)
    return ExportVerdict(added, verdict, entry, tuple(others))
