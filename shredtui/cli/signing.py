"""Vouching for a case and checking it: sign and verify."""

import shlex
import sys
import termios
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import engine
from engine.case import Case, Verdict
from engine.case.log import EVENTS
from engine.case.signatures import agent_keys
from engine.errors import InputError
from engine.text import counted
from shredtui.cli import options
from shredtui.cli.console import Meter, ask, logged, open_case, result, say


def sign(
    case: options.CaseFile,
    key: Annotated[
        Path | None, Option(metavar="FILE", help="An SSH key file; by default, the agent's key.")
    ] = None,
    operator: options.Operator = None,
) -> None:
    """Sign the log as it stands with your SSH key."""
    with open_case(case, operator) as opened:
        _sign(opened, key)


def _sign(case: Case, key: Path | None) -> None:
    with Meter() as progress:
        case.recorder.check_writable(progress)
    logged(case.sign(key))


def offer_to_sign(path: Path, operator: str) -> None:
    """After the app has closed, if the operator leaves work that they have not signed."""
    with Case.open(path, operator=operator) as case:
        signed = max((each.through for each in case.signatures if each.operator == operator), default=0)
        own = [entry for entry in case.log[signed:] if entry.operator == operator]
        count = sum(entry.action not in EVENTS or entry.action == "sign-off" for entry in own)
        if case.read_only or not count:
            return
        say(f"The log has {counted(count, 'step')} of yours that you have not signed.")
        command = shlex.join(["shredtui", "sign", str(path), "--operator", operator])
        if not agent_keys():
            say(f"To sign, connect with ssh -A, or run: {command} --key FILE")
            return
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a key that was meant for the app is no answer
        if ask(f"Sign the log now as {operator}, with your SSH agent's key? [y/N]").lower() in ("y", "yes"):
            _sign(case, None)
        else:
            say(f"To sign later: {command}")


def verify(
    path: Annotated[
        Path, Argument(metavar="CASE|EXPORT_DIR", help="A case file, or an export's folder.", readable=False)
    ],
    case: Annotated[Path | None, Option(metavar="CASE", help="The case that EXPORT_DIR came from.")] = None,
    head: Annotated[
        str | None, Option(metavar="HASH", help="A head noted earlier, to find in the chain.")
    ] = None,
    signers: Annotated[
        Path | None, Option(metavar="FILE", help="An allowed_signers file, with each operator's key.")
    ] = None,
) -> None:
    """Check a case's scans, log and signatures; or check an export against its case."""
    if case is None:
        if path.is_dir():
            raise InputError(f"{path}: not a case file; to check an export, name its case with --case")
        with Meter() as progress:
            verdict = engine.verify(path, head=head, signers=signers, progress=progress)
        _end_if_altered(path, verdict.altered)
    else:
        with Meter() as progress:
            altered, verdict, entry, others = engine.verify_export(
                path, case, head=head, signers=signers, progress=progress
            )
        _end_if_altered(path, altered)
        assert entry
        result(f"{path}: intact ({entry.summary}, by {entry.operator} at {entry.time}: entry {entry.number})")
        for name in others:
            result(f"{name} was kept from an earlier export, and is no part of this one")
    result(f"{case or path}: intact (scans: {verdict.scans}, log entries: {verdict.entries})")
    for line in _coverage(verdict, trusted=signers is not None):
        result(line)
    result(f"head {verdict.head}")


def _end_if_altered(path: Path, altered: str | None) -> None:
    if altered:
        result(f"{path}: NOT INTACT: {altered}")
        raise Exit(1)


def _coverage(verdict: Verdict, *, trusted: bool) -> list[str]:
    """Each operator's last signature, and what none covers."""
    latest = {signature.operator: signature for signature in verdict.signatures}
    whose = "which is theirs" if trusted else "which --signers can check is theirs"
    lines = [
        f"signed by {s.operator} up to entry {s.through}, with {s.key}, {whose}" for s in latest.values()
    ]
    signing = {signature.entry for signature in verdict.signatures}
    covered = max((signature.through for signature in verdict.signatures), default=verdict.entries)
    if bare := [number for number in range(covered + 1, verdict.entries + 1) if number not in signing]:
        span = f"entry {bare[0]}" if len(bare) == 1 else f"entries {bare[0]} to {bare[-1]}"
        lines.append(f"no signature covers {span}")
    return lines
