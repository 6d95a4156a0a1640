"""What the report says of the second examiner's check, and of where the examiners differ."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.case import Entry
from engine.case.checking import Tally, pair_of, tally
from engine.case.decisions import ACCEPTING
from engine.case.log import SWITCHES
from engine.export.snapshot import Snapshot


class BlindCheck(NamedTuple):
    examiners: list[str]
    accepted: Tally
    sure: Tally
    decoys: Tally
    sign_offs: list[Entry]
    unfinished: list[str]
    """The examiners whose last answer is not signed off."""


class Disagreement(NamedTuple):
    entry: Entry
    against: Entry | None
    """None if only the engine had made the join."""
    standing: str


def check_of(snapshot: Snapshot) -> BlindCheck:
    answers = snapshot.standing("check")
    last = {entry.operator: entry.action for entry in snapshot.standing("check", "sign-off")}
    return BlindCheck(
        sorted({entry.operator for entry in answers}),
        tally(answers, "accepted", "bulk"),
        tally(answers, "sure"),
        tally(answers, "decoy"),
        snapshot.standing("sign-off"),
        sorted(operator for operator, action in last.items() if action == "check"),
    )


def disagreements(snapshot: Snapshot, shown: Sequence[Entry]) -> list[Disagreement]:
    """Among those `shown`: refused answers, joins that a check called false, and colleagues' reverts."""
    found, log, still_open = [], snapshot.log, {entry.number for entry in snapshot.disputes}
    switched: dict[int, Entry] = {}
    for entry in shown:
        detail, standing = entry.detail, "open" if entry.number in still_open else "settled"
        if entry.action in SWITCHES:
            before = switched.get(detail["target"], log[detail["target"] - 1])
            switched[detail["target"]] = entry
            if before.operator != entry.operator:
                found.append(Disagreement(entry, before, "overruled"))
        elif entry.number not in snapshot.in_force:
            continue
        elif entry.action == "dispute":
            found.append(Disagreement(entry, log[detail["target"] - 1], standing))
        elif entry.action == "check" and detail["answer"] == "false" and detail["drawn"] != "decoy":
            found.append(Disagreement(entry, _accept_of(entry, log), standing))
    return found


def _accept_of(check: Entry, log: Sequence[Entry]) -> Entry | None:
    """The last entry before a check that accepted its pair."""
    for entry in reversed(log[: check.number]):
        accepted = entry.detail["joins"] if entry.action in ACCEPTING else ()
        if any(frozenset(join[:2]) == pair_of(check) for join in accepted):
            return entry
    return None
