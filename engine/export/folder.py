"""The export's folder: replacing this case's last export, and losing nothing else.

The manifest lists what was written, in the format of `sha256sum`, and the report names the case. That is how
the next export knows which files are its own, and whether they have been edited since.
"""

import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from engine.case import StorageError
from engine.errors import InputError
from engine.intake.files import KEPT, MANIFEST, path_text
from engine.text import counted, printable

MANIFEST_LINE = re.compile(r"([0-9a-f]{64})  ([a-z0-9-]+\.[a-z]+)")
REPORT = "report.html"
REPORT_HEAD = 4096  # bytes, within which it names its case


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


def publish(
    scratch: Path,
    out: Path,
    *,
    identity: str,
    inputs: Container[str],
    shared: bool,
    notify: Callable[[str], None],
) -> list[Path]:
    """Move the staged files into `out`. `identity` is the case's, and `inputs` are its scans' hashes."""
    new = {path.name: _sha256(path) for path in sorted(scratch.iterdir()) if path.is_file()}
    old = _read_manifest(out / MANIFEST)
    present = {name: _sha256(out / name) for name in {name for name, _ in old} if (out / name).is_file()}
    for name in new:
        if os.path.lexists(out / name) and (name not in present or present[name] in inputs):
            raise _in_the_way(out / name)
    present = {name: digest for name, digest in present.items() if digest not in inputs}
    if old and not _is_report_of(out / REPORT, identity):
        mark = _keep(out, [*present, MANIFEST])
        files = counted(len(present) + 1, "file")
        notify(f"{path_text(out)} held an export not known to be this case's; kept its {files} as *{mark}.*")
        old, present = set(), {}
    edited = sorted(name for name, digest in present.items() if (name, digest) not in old)
    mark = _keep(out, [name for name in edited if name in new])
    for name in edited:
        kept = f"kept it as {_marked(name, mark)}" if name in new else "it is left, though no longer exported"
        notify(f"{path_text(out / name)} was edited since the last export; {kept}")

    def put(path: Path) -> None:
        path.chmod(0o660 if shared else 0o600)
        path.replace(out / path.name)

    def put_manifest(entries: set[tuple[str, str]]) -> None:
        (scratch / MANIFEST).write_text("".join(f"{digest}  {name}\n" for name, digest in sorted(entries)))
        put(scratch / MANIFEST)

    put_manifest(old | set(new.items()))  # if we die among the moves, both generations are known as ours
    for name in new:
        put(scratch / name)
    for name in present.keys() - new.keys() - set(edited):
        (out / name).unlink()
    put_manifest(set(new.items()))
    return [out / name for name in (*new, MANIFEST)]


def _is_report_of(path: Path, identity: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return identity.encode() in file.read(REPORT_HEAD)


def _keep(out: Path, names: list[str]) -> str:
    """Rename the files with one mark, the first that is free for them all, and return it."""
    marks = (f"{KEPT}{number}" for number in count(1))
    mark = next(mark for mark in marks if not any(os.path.lexists(out / _marked(n, mark)) for n in names))
    for name in names:
        (out / name).rename(out / _marked(name, mark))
    return mark


def _marked(name: str, mark: str) -> str:
    return name.replace(".", f"{mark}.", 1)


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
