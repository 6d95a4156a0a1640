"""Checking that a case file still holds what was written to it."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from engine.case import format1, signatures
from engine.case.blobs import Blobs
from engine.case.log import Entry, change_of, entries_after, facts_seal, seal
from engine.case.record import WORDS, Record, began_in_format_1, lot_hash, omission_in, scan_in
from engine.case.signatures import Signature, signatures_in
from engine.case.store import FIRST_SEALED_FORMAT, Damaged, Store
from engine.errors import InputError
from engine.work import Progress, silent

HASH = re.compile("[0-9a-fA-F]{64}")
PICTURE = re.compile(r"(?:lot/(\d+)/)?fragment/(\d+)")
UNREADABLE = "the case's own records are unreadable"


class Verdict(NamedTuple):
    altered: str | None
    """The first thing found altered, or None if all is intact."""
    entries: int = 0
    scans: int = 0
    head: str = ""
    """The chain's last hash. Written down elsewhere, it pins the whole record up to now."""
    signatures: tuple[Signature, ...] = ()


def anchor(store: Store) -> str:
    """The hash from which the chain starts. It ties the log to the scans and settings of `solve`."""
    scans = [row for row in store.fact("scans") if scan_in(row).batch == 0]
    skipped = [row for row in store.fact("skipped") if omission_in(row).batch == 0]
    return seal(store.fact("made"), store.fact("settings"), scans, skipped)


def verify(
    path: str | Path,
    *,
    head: str | None = None,
    signers: str | Path | None = None,
    progress: Progress = silent,
) -> Verdict:
    """Check the scans, the chain, all that it seals, and its signatures.

    `head` is a hash that the chain must pass through. `signers` is an allowed_signers file whose
    principals are operators' names: the log must then be signed, and each key must be its operator's.
    """
    if head is not None and not HASH.fullmatch(head):
        raise InputError(f"a head is all 64 hexadecimal digits that verify printed, not '{head}'")
    if signers is not None and not (Path(signers).is_file() and os.access(signers, os.R_OK)):
        raise InputError(f"{signers}: not a file of allowed signers that can be read")
    try:
        with closing(Store.open(Path(path))) as store:
            entries = check_record(store, progress)
            hashes = [store.fact("anchor"), *(entry.hash for entry in entries)]
            if head is not None and head.lower() not in hashes:
                return Verdict(
                    f"the chain does not pass through {head}: it was rewritten, or this is another case"
                )
            check_signatures(store, entries, None if signers is None else Path(signers))
            for name in Blobs(store, "working").altered(progress) if store.format > 1 else ():
                return Verdict(f"the stored {name} was altered")
            return Verdict(
                None, len(entries), len(store.fact("scans")), hashes[-1], tuple(signatures_in(entries))
            )
    except Damaged as error:
        return Verdict(error.cause)


def check_record(store: Store, progress: Progress = silent) -> list[Entry]:
    """The log, once all the record is found to be as it was written. Otherwise raises `Damaged`."""
    try:
        with store.reading(lasting=True):  # so that a colleague's new scans do not stop it
            if store.fact("anchor") != anchor(store):
                raise Damaged(
                    store.path, "the settings, the list of scans or the list of skipped files was altered"
                )
            entries = entries_after(store, 0)
            named = _named_by_hash(store, entries)
            for finding in chain(
                _ends(store, entries), _facts(store, entries), _seals(store, entries), _names(store, named)
            ):
                raise Damaged(store.path, finding)
        for name in Blobs(store).altered(progress):
            raise Damaged(store.path, f"the stored {named.get(name) or _called(store, name)} was altered")
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Damaged(store.path, UNREADABLE) from error
    return entries


def check_signatures(store: Store, entries: list[Entry], signers: Path | None = None) -> None:
    """Raises `Damaged` unless each signature is of the log as it stands."""
    with store.reading(lasting=True):
        hashes, found = [store.fact("anchor"), *(entry.hash for entry in entries)], signatures_in(entries)
    if signers and not found:
        raise Damaged(store.path, "the log has no signature: it was never signed, or it was rewritten")
    for number, operator, through, key in found:
        whose = f"the signature of {operator} in log entry {number}"
        if through not in range(number):
            raise Damaged(store.path, f"{whose} is of no earlier entry")
        text = signatures.statement(hashes[0], through, hashes[through], operator)
        signature = str(entries[number - 1].detail.get("signature"))
        if not key or signatures.signing_key(text, signature) != key:
            raise Damaged(store.path, f"{whose} does not fit the log: it was rewritten")
        if signers and not signatures.is_allowed(text, signature, operator, signers):
            raise Damaged(store.path, f"{whose} is by the key {key}, which {signers} does not give them")


def _ends(store: Store, entries: list[Entry]) -> Iterator[str]:
    """The head is kept apart from the log, so that entries cut off its end are missed."""
    count, last = store.fact("head")
    if len(entries) < count:
        yield f"log entry {len(entries) + 1} was removed"
    if (len(entries), entries[-1].hash if entries else store.fact("anchor")) != (count, last):
        yield f"log entry {min(count + 1, len(entries))} is not the one that was written"


def _facts(store: Store, entries: list[Entry]) -> Iterator[str]:
    added = [row for entry in entries if entry.action == "add" for row in entry.detail["scans"]]
    if added != [row for row in store.fact("scans") if scan_in(row).batch != 0]:
        yield "the list of added scans was altered"
    seals = [each["facts"] for each in (store.fact("made"), *(e.detail for e in entries)) if "facts" in each]
    if seals or store.format >= FIRST_SEALED_FORMAT:
        now = [facts_seal(store, each["skipped"], each["notes"]) for each in seals[:-1]]
        if seals != [*now, facts_seal(store)]:
            yield "the list of skipped files, the notes from reading the scans, or the scale was altered"


def _seals(store: Store, entries: list[Entry]) -> Iterator[str]:
    """The fragments, the first layout and each change to it, against the hashes that the chain has."""
    sealed = {entry.detail.get("lot", 0): entry for entry in entries if "working_data" in entry.detail}
    hashes = {0: store.fact("made")["working_data"]} | {
        n: e.detail["working_data"] for n, e in sealed.items()
    }
    found = {lot: lot_hash(store, lot) for lot in range(1 if store.format == 1 else store.fact("lots"))}
    found |= {0: format1.working_hash(store)} if began_in_format_1(store) else {}
    if found != hashes:
        yield "some of the fragments, or the first layout, were removed or replaced"
    if store.has_fact("migration"):
        migration = store.fact("migration")
        seals = {entry.detail["migration"] for entry in entries if "migration" in entry.detail}
        expected = {seal(migration)} if len(entries) != migration["entries"] else set()
        if migration["layout"] != seal(Blobs(store).hashes(format1.LAYOUT)) or seals != expected:
            yield "the layout that was carried over from format 1 was altered"
    for entry in entries:
        if "change" in entry.detail:
            change_of(store, entry)


def _named_by_hash(store: Store, entries: list[Entry]) -> dict[str, str]:
    """The blobs of scans and of words, each with what to call it."""
    named = {f"scan/{scan.sha256}": f"scan {scan.path}" for scan in map(scan_in, store.fact("scans"))}
    for entry in entries:
        for digest in entry.detail["readings"].values() if entry.action == "read" else ():
            named[WORDS + digest] = f"text of log entry {entry.number}"
    return named


def _called(store: Store, name: str) -> str:
    if not (picture := PICTURE.fullmatch(name)):
        return name
    record = Record(store)
    return f"picture of {record.names[record.starts[int(picture[1] or 0)] + int(picture[2])]}"


def _names(store: Store, named: dict[str, str]) -> Iterator[str]:
    """The hash stored with a blob of one part must be its name. A longer one has to be read to tell."""
    blobs, parts = Blobs(store), defaultdict(list)
    for name, part, digest in (*blobs.hashes("scan/"), *blobs.hashes(WORDS)):
        parts[name].append((part, digest))
    for name, what in named.items():
        digest = name.partition("/")[2]
        if name not in parts:
            yield f"the stored {what} is missing, or its hash was altered"
        elif parts[name] != [(0, digest)] and hashlib.sha256(blobs.read(name)).hexdigest() != digest:
            yield f"the stored {what} was altered"
