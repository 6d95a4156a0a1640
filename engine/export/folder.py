"""The export's folder: replacing an earlier export, and touching nothing else.

The manifest lists what was written, in the format of `sha256sum`. It is how the next export knows
which files are its own.
"""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.case import StorageError
from engine.errors import InputError
from engine.intake.files import MANIFEST, path_text
from engine.text import printable

MANIFEST_LINE = re.compile(r"([0-9a-f]{64})  ([a-z0-9-]+\.[a-z]+)")


@contextmanager
def staging(out: Path, *, shared: bool) -> Iterator[Path]:
    """A scratch folder inside `out`, so that a failed export leaves the last one whole."""
    where = printable(path_text(out))
    try:
        if not out.is_dir():
            out.mkdir(parents=True)
            out.chmod(0o770 | out.stat().st_mode & stat.S_ISGID if shared else 0o700)
        scratch = tempfile.TemporaryDirectory(prefix=".export-", dir=out)
    except OSError as error:
        raise InputError(f"{where}: cannot be the export's folder: {error.strerror}") from None
    try:
        with scratch:
            yield Path(scratch.name)
    except StorageError:
        raise
    except OSError as error:
        raise StorageError(f"{where}: the export could not be written: {error.strerror}") from error


def publish(scratch: Path, out: Path, *, inputs: Container[str], shared: bool) -> list[Path]:
    """Move the staged files into `out`. `inputs` are the hashes of the case's scans."""
    new = {path.name: _sha256(path) for path in sorted(scratch.iterdir())}
    old = _read_manifest(out / MANIFEST)
    ours = {name for name, _ in old}
    for path in (out / name for name in new):
        if os.path.lexists(path) and (path.name not in ours or not path.is_file() or _sha256(path) in inputs):
            raise _in_the_way(path)

    def put(path: Path) -> None:
        path.chmod(0o660 if shared else 0o600)
        path.replace(out / path.name)

    def put_manifest(entries: set[tuple[str, str]]) -> None:
        (scratch / MANIFEST).write_text("".join(f"{digest}  {name}\n" for name, digest in sorted(entries)))
        put(scratch / MANIFEST)

    put_manifest(old | set(new.items()))  # if we die among the moves, both generations are known as ours
    for name in new:
        put(scratch / name)
    for name, digest in old:
        stale = out / name
        if name not in new and stale.is_file() and _sha256(stale) == digest and digest not in inputs:
            stale.unlink()
    put_manifest(set(new.items()))
    return [out / name for name in (*new, MANIFEST)]


def _read_manifest(path: Path) -> set[tuple[str, str]]:
    if not os.path.lexists(path):
        return set()
    lines = path.read_text("ascii", "replace").splitlines() if path.is_file() else []
    entries = {(match[2], match[1]) for line in lines if (match := MANIFEST_LINE.fullmatch(line))}
    if len(entries) != len(lines) or not any(name == "layout.json" for name, _ in entries):
        raise _in_the_way(path)
    return entries


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{printable(path_text(path))}: would be overwritten, and is not from an earlier export;"
        " move it or choose another folder"
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
