"""The log: entries that are only ever appended, each sealed with the hash of the one before."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from engine.case.store import FIRST_SEALED_FORMAT, FORMAT, Damaged, Store

Detail = dict[str, Any]

WORDING = {
    "accept": "accept {a} {b} {side}",
    "reject": "reject {a} {b} {side}",
    "accept-page": "accept the page of {fragment}",
    "border": "mark the {edge} edge of {fragment} as the page's border",
    "aside": "set {fragment} aside",
    "nudge": "nudge {fragment}",
    "turn-page": "turn the page of {fragment}",
    "note": "note on {about}: {text}",
    "dispute": "dispute decision {target}: would {wanted}",
    "undo": "undo decision {target}",
    "redo": "redo decision {target}",
    "revert": "revert decision {target}",
    "restore": "restore decision {target}",
    "add": "add scans ({files})",
    "reassemble": "reassemble",
    "split": "part {a} from {b}",
    "lock": "lock {pieces} pieces round {fragment}",
    "name-page": "name the page of {fragment}: {name}",
    "page-done": "mark the page of {fragment} as {state}",
    "move-batch": "move {fragment} to batch {batch}",
    "recut": "cut {replaced} again, as {made}",
    "details": "set the case's details: {said}",
    "check": "check {a} {b} {side}: {answer}",
    "transcribe": "transcribe the page of {fragment}",
    "document": "set the document {name}: {said}",
    "sign-off": "sign off a blind check: {said}",
    "read": "read {what} by machine, in {language}",
    "export": "export {what}",
    "seal": "seal the facts that an earlier release left out of the chain",
    "sign": "sign the log up to entry {through}, with the key {key}",
}
GAP_WORDING = {
    "accept": "place {a} and {b} by context, without contact",
    "reject": "reject the gap between {a} and {b}",
}
SWITCHES = ("undo", "redo", "revert", "restore")
"""Actions that put their `target` out of force, or back in force."""
EVENTS = ("sign-off", "read", "export", "seal", "sign")
"""Actions that record something done, and decide nothing. They cannot be undone."""


@dataclass(frozen=True)
class Entry:
    """One line of the log. Fragments go by name in `detail`."""

    number: int
    """From 1."""
    time: str
    """UTC, in ISO 8601."""
    operator: str
    action: str
    """A key of `WORDING`."""
    confidence: float | None
    """What was on screen, if the entry answers a question."""
    detail: Detail
    hash: str

    @property
    def summary(self) -> str:
        """What was done, in words. It holds users' text as they gave it."""
        reason = f" (reason: {self.detail['reason']})" if self.detail.get("reason") else ""
        return worded(self.action, self.detail) + reason

    @property
    def citation(self) -> str:
        return f"decision {self.number} ({self.summary}, by {self.operator})"

    def document(self) -> dict[str, Any]:
        """The entry as one flat JSON object."""
        fields = {name: value for name, value in vars(self).items() if name not in ("detail", "hash")}
        return fields | self.detail | {"hash": self.hash}


def worded(action: str, detail: Detail) -> str:
    wording = WORDING | GAP_WORDING if detail.get("side") == "gap" else WORDING
    return wording[action].format_map(detail)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seal(*values: object) -> str:
    """The SHA-256 of the values as a JSON list."""
    return hashlib.sha256(json.dumps(values, default=repr).encode()).hexdigest()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def facts_seal(store: Store, skipped: int | None = None, notes: int | None = None) -> Detail:
    """What takes the skipped files and intake's notes into the chain: the first so many, or by default all.

    Those lists grow, so `solve` seals them and each `add` seals them again. A case from before
    `FIRST_SEALED_FORMAT` has them sealed by the next entry that it gains.
    """
    omissions, lines = store.fact("skipped")[:skipped], store.fact("notes")[:notes]
    return {
        "skipped": len(omissions),
        "notes": len(lines),
        "hash": seal(omissions, lines, store.fact("scale")),
    }


def append(
    store: Store,
    operator: str,
    action: str,
    detail: Detail,
    confidence: float | None = None,
    change: str = "",
) -> int:
    """Add an entry and its `change` to the layout, inside the caller's transaction, and return its number.

    The head of the chain is kept apart from the log, so that entries cut off its end are missed.
    """
    count, previous = store.fact("head")
    if change:
        detail = detail | {"change": digest(change)}
        store.db.execute("INSERT INTO changes VALUES (?, ?)", (count + 1, change))
    if store.has_fact("migration") and (migration := store.fact("migration"))["entries"] == count:
        detail = detail | {"migration": seal(migration)}  # the first entry since then takes it into the chain
    if action == "add" or store.db.execute("PRAGMA user_version").fetchone()[0] < FIRST_SEALED_FORMAT:
        detail = detail | {"facts": facts_seal(store)}
        store.db.execute(f"PRAGMA user_version = {FORMAT}")
    row = count + 1, now(), operator, action, confidence, json.dumps(detail)
    head = seal(previous, *row)
    store.db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, head))
    store.put_facts(head=[count + 1, head])
    return count + 1


def entries_after(store: Store, count: int) -> list[Entry]:
    """The entries that follow the first `count`, each checked against its hash."""
    with store.reading() as db:
        rows = db.execute("SELECT * FROM log WHERE number > ? ORDER BY number", (count,)).fetchall()
        if not rows:
            return []
        before = db.execute("SELECT hash FROM log WHERE number = ?", (count,)).fetchone()
        previous = before[0] if before else store.fact("anchor")
    entries = []
    for expected, (*row, sealed) in enumerate(rows, count + 1):
        number, time, operator, action, confidence, detail = row
        if number != expected:
            raise Damaged(store.path, f"log entry {expected} was removed")
        if seal(previous, *row) != sealed:
            raise Damaged(store.path, f"log entry {number} was altered")
        try:
            entry = Entry(number, time, operator, action, confidence, json.loads(detail), sealed)
            _ = entry.summary
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise Damaged(store.path, f"log entry {number} is unreadable") from error
        entries.append(entry)
        previous = sealed
    return entries


def change_of(store: Store, entry: Entry) -> str:
    """The stored change of an entry that has one."""
    with store.reading() as db:
        row = db.execute(
            "SELECT CAST(json AS TEXT) FROM changes WHERE number = ?", (entry.number,)
        ).fetchone()
    if row is None or digest(row[0]) != entry.detail["change"]:
        raise Damaged(store.path, f"the change to the layout of log entry {entry.number} was altered")
    return row[0]
