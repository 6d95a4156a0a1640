"""Signing the head of the log with an operator's SSH key, and checking such signatures.

OpenSSH's `ssh-keygen -Y` does the cryptography. A signature is an entry of the log. It covers the entries up
to the head that was signed and, through the chain, the scans and the layout.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from engine.case.log import Detail, Entry
from engine.errors import InputError, NotInstalled
from engine.text import printable

NAMESPACE = "shredtui"  # keeps these signatures from passing for any other kind that the key makes
FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")


class Signature(NamedTuple):
    entry: int
    """The number of the log entry that holds it."""
    operator: str
    through: int
    """It covers the entries up to this one."""
    key: str
    """The key's fingerprint, as `ssh-keygen -l` prints it."""


def signatures_in(entries: Sequence[Entry]) -> list[Signature]:
    return [
        Signature(entry.number, entry.operator, entry.detail["through"], entry.detail["key"])
        for entry in entries
        if entry.action == "sign"
    ]


def statement(identity: str, through: int, head: str, operator: str) -> str:
    """The text that is signed."""
    return f"shredtui log\ncase {identity}\nentries {through}\nhead {head}\noperator {operator}\n"


def agent_keys() -> list[str]:
    """The public keys that the SSH agent holds, a line each. None if there is no agent."""
    if not shutil.which("ssh-add"):
        return []
    listed = subprocess.run(["ssh-add", "-L"], capture_output=True, text=True, errors="replace")
    return [] if listed.returncode else listed.stdout.splitlines()


def fingerprint(public_key: str) -> str:
    return _fingerprint_in(_keygen("-l", "-f", "-", given=public_key))


def signed(text: str, key: Path | None, used_before: Sequence[str] = ()) -> Detail:
    """The `signature` of a text, and the fingerprint of its `key`.

    Without a key file, the agent signs: with a key whose fingerprint is in `used_before`, or else its first.
    """
    with tempfile.TemporaryDirectory(prefix="shredtui-sign-") as folder:
        if key is None:
            if not (offered := agent_keys()):
                raise InputError(
                    "no SSH agent offers a key; connect with ssh -A, or name a key file with --key"
                )
            key = Path(folder, "agent.pub")
            key.write_text(min(offered, key=lambda line: fingerprint(line) not in used_before) + "\n")
        # From a file, so that standard input stays the terminal, where a passphrase may be asked for.
        Path(folder, "statement").write_text(text, encoding="utf-8")
        done = _keygen("-Y", "sign", "-n", NAMESPACE, "-f", key, Path(folder, "statement"))
        if done.returncode:
            raise InputError(f"{key}: cannot sign with this key: {_complaint(done)}")
        signature = Path(folder, "statement.sig").read_text()
    return {"key": signing_key(text, signature), "signature": signature}


def signing_key(text: str, signature: str) -> str:
    """The fingerprint of the key that made this signature of this text. Empty if it is no such thing."""
    return _fingerprint_in(_checked(text, signature, "check-novalidate"))


def is_allowed(text: str, signature: str, operator: str, signers: Path) -> bool:
    """Whether the file of allowed signers gives the signature's key to this operator."""
    return not _checked(text, signature, "verify", "-f", signers, "-I", operator).returncode


def _checked(text: str, signature: str, *how: str | Path) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", prefix="shredtui-signature-") as file:
        file.write(signature)
        file.flush()
        return _keygen("-Y", *how, "-n", NAMESPACE, "-s", file.name, given=text)


def _keygen(*arguments: str | Path, given: str | None = None) -> subprocess.CompletedProcess[str]:
    if not shutil.which("ssh-keygen"):
        raise NotInstalled("signatures need ssh-keygen; install it with: apt install openssh-client")
    return subprocess.run(
        ["ssh-keygen", *arguments], input=given, capture_output=True, encoding="utf-8", errors="replace"
    )


def _fingerprint_in(done: subprocess.CompletedProcess[str]) -> str:
    found = FINGERPRINT.search(done.stdout)
    return found[0] if found and not done.returncode else ""


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    return printable(done.stderr.strip().rpartition("\n")[2])
