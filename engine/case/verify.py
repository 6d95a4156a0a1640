"""Checking that a case file still holds what was written to it."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from engine.case import format1
from engine.case.blobs import Blobs
from engine.case.log import change_of, entries_after, seal
from engine.case.record import Omission, Record, Scan, began_in_format_1, fields_of, lot_hash
from engine.case.store import Damaged, Store
from engine.errors import InputError
from engine.work import Progress, silent

HASH = re.compile("[0-9a-fA-F]{64}")
PICTURE = re.compile(r"(?:lot/(\d+)/)?fragment/(\d+)")


class Verdict(NamedTuple):
    altered: str | None
    """The first thing found altered, or None if all is intact."""
    entries: int = 0
    scans: int = 0
    head: str = ""
    """The chain's last hash. Written down elsewhere, it pins the whole record up to now."""


def anchor(store: Store) -> str:
    """The hash from which the chain starts. It ties the log to the scans and settings of `solve`."""
    scans = [row for row in store.fact("scans") if _scan(row).batch == 0]
    skipped = [row for row in store.fact("skipped") if fields_of(row, Omission._fields)["batch"] == 0]
    return seal(store.fact("made"), store.fact("settings"), scans, skipped)


def _scan(row: object) -> Scan:
    return Scan(**fields_of(row, Scan._fields))


def verify(path: str | Path, *, head: str | None = None, progress: Progress = silent) -> Verdict:
    """Check the scans, the chain, and all that it seals. `head` is a hash that the chain must pass
    through.
    """
    if head is not None and not HASH.fullmatch(head):
        raise InputError(f"a head is all 64 hexadecimal digits that verify printed, not '{head}'")
    try:
        with closing(Store.open(Path(path))) as store:
            for check in (
                _scans(store, progress),
                _chain(store, head),
                _blobs(store, progress),
                _seals(store),
            ):
                for finding in check:
                    return Verdict(finding)
            count, last = store.fact("head")
            return Verdict(None, count, len(store.fact("scans")), last)
    except Damaged as error:
        return Verdict(error.cause)
    except (LookupError, TypeError, ValueError):
        return Verdict("the case's own records are unreadable")


def _scans(store: Store, progress: Progress) -> Iterator[str]:
    scans, blobs = [_scan(row) for row in store.fact("scans")], Blobs(store)
    for done, scan in enumerate(scans, 1):
        if not blobs.names(f"scan/{scan.sha256}"):
            yield f"the stored scan {scan.path} is missing, or its hash was altered"
        elif hashlib.sha256(blobs.read(f"scan/{scan.sha256}")).hexdigest() != scan.sha256:
            yield f"the stored scan {scan.path} was altered"
        progress("Checking scans", done, len(scans))


def _chain(store: Store, head: str | None) -> Iterator[str]:
    with store.reading() as db:
        rows = db.execute("SELECT * FROM log ORDER BY number").fetchall()
        hashes, (count, last) = [store.fact("anchor")], store.fact("head")
    if hashes[0] != anchor(store):
        yield "the settings, the list of scans or the list of skipped files was altered"
    added: list[object] = []
    for number, (*row, digest) in enumerate(rows, 1):
        if row[0] != number:
            yield f"log entry {number} was removed"
        if seal(hashes[-1], *row) != digest:
            yield f"log entry {number} was altered"
        hashes.append(digest)
        added += json.loads(row[5])["scans"] if row[3] == "add" else []
    if len(rows) < count:
        yield f"log entry {len(rows) + 1} was removed"
    if (len(rows), hashes[-1]) != (count, last):
        yield f"log entry {min(count + 1, len(rows))} is not the one that was written"
    if added != [row for row in store.fact("scans") if _scan(row).batch > 0]:
        yield "the list of added scans was altered"
    if head is not None and head.lower() not in hashes:
        yield f"the chain does not pass through {head}: it was rewritten, or this is another case"


def _blobs(store: Store, progress: Progress) -> Iterator[str]:
    """Pictures, layouts and working data, each against the hash stored with it."""
    tables = [Blobs(store), Blobs(store, "working")][: store.format]
    named = [(blobs, name) for blobs in tables for name in blobs.names("") if not name.startswith("scan/")]
    for done, (blobs, name) in enumerate(named, 1):
        if not blobs.intact(name):
            if picture := PICTURE.fullmatch(name):
                record = Record(store)
                name = f"picture of {record.names[record.starts[int(picture[1] or 0)] + int(picture[2])]}"
            yield f"the stored {name} was altered"
        progress("Checking pictures and layouts", done, len(named))


def _seals(store: Store) -> Iterator[str]:
    """The fragments, the first layout and each change to it, against the hashes that the chain has."""
    with store.reading():
        entries = entries_after(store, 0)
        sealed = {entry.detail.get("lot", 0): entry for entry in entries if "working_data" in entry.detail}
        hashes = {0: store.fact("made")["working_data"]} | {
            n: e.detail["working_data"] for n, e in sealed.items()
        }
        found = {lot: lot_hash(store, lot) for lot in range(1 if store.format == 1 else store.fact("lots"))}
        found |= {0: format1.working_hash(store)} if began_in_format_1(store) else {}
        migration = store.fact("migration") if store.has_fact("migration") else None
        migrated = seal(Blobs(store).hashes(format1.LAYOUT))
    if found != hashes:
        yield "some of the fragments, or the first layout, were removed or replaced"
    if migration:
        following = entries[migration["entries"] : migration["entries"] + 1]
        if migration["layout"] != migrated or any(
            e.detail.get("migration") != seal(migration) for e in following
        ):
            yield "the layout that was carried over from format 1 was altered"
    for entry in entries:
        if "change" in entry.detail:
            change_of(store, entry)
