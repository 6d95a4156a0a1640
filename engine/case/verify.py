"""Checking that a case file still holds what was written to it."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from engine.case.contents import Omission, Scan
from engine.case.log import seal
from engine.case.store import Damaged, Store
from engine.errors import InputError
from engine.work import Progress, silent

HASH = re.compile("[0-9a-fA-F]{64}")


class Verdict(NamedTuple):
    altered: str | None
    """The first thing found altered, or None if all is intact."""
    entries: int = 0
    scans: int = 0
    head: str = ""
    """The chain's last hash. Written down elsewhere, it pins the whole record up to now."""


def anchor(store: Store) -> str:
    """The hash from which the chain starts. It ties the log to the scans and settings of `solve`."""
    scans = [scan for scan in store.fact("scans") if Scan(*scan).batch == 0]
    skipped = [file for file in store.fact("skipped") if Omission(*file).batch == 0]
    return seal(store.fact("made"), store.fact("settings"), scans, skipped)


def working_hash(store: Store) -> str:
    """One hash for the pictures, the evidence and the first layout, by which the chain takes them in."""
    with store.reading() as db:
        query = "SELECT name, part, sha256 FROM blobs WHERE name NOT GLOB 'scan/*' AND name NOT GLOB 'zone/*'"
        return seal(store.fact("scale"), sorted(db.execute(query)))


def verify(path: str | Path, *, head: str | None = None, progress: Progress = silent) -> Verdict:
    """Check the scans, the chain and the working data. `head` is a hash that the chain must pass through."""
    if head is not None and not HASH.fullmatch(head):
        raise InputError(f"a head is all 64 hexadecimal digits that verify printed, not '{head}'")
    try:
        with closing(Store.open(Path(path))) as store:
            for check in (_scans(store, progress), _chain(store, head), _working_data(store, progress)):
                for finding in check:
                    return Verdict(finding)
            count, last = store.fact("head")
            return Verdict(None, count, len(store.fact("scans")), last)
    except Damaged as error:
        return Verdict(error.cause)
    except (LookupError, TypeError, ValueError):
        return Verdict("the case's own records are unreadable")


def _scans(store: Store, progress: Progress) -> Iterator[str]:
    scans = [Scan(*row) for row in store.fact("scans")]
    for done, scan in enumerate(scans, 1):
        if not store.names(f"scan/{scan.sha256}"):
            yield f"the stored scan {scan.path} is missing, or its hash was altered"
        elif hashlib.sha256(store.blob(f"scan/{scan.sha256}")).hexdigest() != scan.sha256:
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
    if added != [scan for scan in store.fact("scans") if Scan(*scan).batch > 0]:
        yield "the list of added scans was altered"
    if head is not None and head.lower() not in hashes:
        yield f"the chain does not pass through {head}: it was rewritten, or this is another case"


def _working_data(store: Store, progress: Progress) -> Iterator[str]:
    """Pictures, candidates and layouts, each against the hash stored with it."""
    names = [name for name in store.names("") if not name.startswith("scan/")]
    for done, name in enumerate(names, 1):
        with store.reading() as db:
            query = "SELECT sha256, CAST(data AS BLOB) FROM blobs WHERE name = ?"
            intact = all(
                hashlib.sha256(data).hexdigest() == digest for digest, data in db.execute(query, (name,))
            )
        if not intact:
            folder, _, index = name.partition("/")
            what = f"data {name}"
            if folder == "fragment":
                what = f"picture of {json.loads(store.blob('names'))[int(index)]}"
            yield f"the working {what} was altered"
        progress("Checking working data", done, len(names))
    with store.reading() as db:
        adds = db.execute("SELECT detail FROM log WHERE action = 'add' ORDER BY number").fetchall()
        sealed = json.loads(adds[-1][0]) if adds else store.fact("made")
        intact = sealed["working_data"] == working_hash(store)
    if not intact:
        yield "some of the working data was removed or replaced"
