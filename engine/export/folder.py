"""The export's folder: replacing this case's last export, and losing nothing else.

The manifest lists what was written, in the format of `sha256sum`, and the report names the case. That is how
the next export knows which files are its own, and whether they have been edited since.
"""

import fcntl
import hashlib
import os
import re
import shutil
import stat
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from engine.case import StorageError
from engine.errors import InputError
from engine.intake.files import KEPT, MANIFEST, UNFINISHED, path_text
from engine.text import counted, printable

MANIFEST_LINE = re.compile(r"([0-9a-f]{64})  ([\w-]+\.[a-z]+)")
PAGE_FILE = re.compile(r"(page|plain|marked|transcript)-\d+\.[a-z]+")
REPORT = "report.html"
REPORT_HEAD = 4096  # bytes, within which it names its case
HIDDEN_SCRATCH = ".export-" + "[a-z0-9_]" * 8  # in which release 0.2 put an export together


@contextmanager
def staging(out: Path, case: Path) -> Iterator[Path]:
    """A scratch folder inside `out`, so that a failed export leaves the last one whole.

    What a killed export left there is cleared away first, since it may hold pages that this one must not.
    """
    where, holder = printable(path_text(out)), out / UNFINISHED
    try:
        for folder in (out, holder):
            if not folder.is_dir():
                folder.mkdir(0o700, parents=True)
                _as_private_as(case, folder)
        lock = (holder / "lock").open("w")
    except OSError as error:
        raise InputError(f"{where}: cannot be the export's folder: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{where}: another export is being written there") from None
        scratch = holder / "files"
        try:
            for left in filter(Path.is_dir, (scratch, *out.glob(HIDDEN_SCRATCH))):
                shutil.rmtree(left)
            scratch.mkdir(0o700)
            yield scratch
        except StorageError:
            raise
        except OSError as error:
            raise StorageError(f"{where}: the export could not be written: {error.strerror}") from error
        finally:
            shutil.rmtree(holder, ignore_errors=True)


def _as_private_as(case: Path, path: Path) -> None:
    """The case's own group may read or write what comes from it, just as far as it may the case."""
    status, own = case.stat(), path.stat()
    group = status.st_mode & (stat.S_IRGRP | stat.S_IWGRP) if status.st_mode & stat.S_IRGRP else 0
    if group and own.st_gid != status.st_gid:
        try:
            os.chown(path, -1, status.st_gid)
        except PermissionError:
            group = 0
    if path.is_dir():
        path.chmod(0o700 | (group and group | stat.S_IXGRP | own.st_mode & stat.S_ISGID))
    else:
        path.chmod(0o600 | group)


def publish(
    scratch: Path,
    out: Path,
    *,
    case: Path,
    identity: str,
    inputs: Container[str],
    extract: bool,
    log: Callable[[str], object],
    notify: Callable[[str], None],
) -> list[Path]:
    """Move the staged files into `out`. `identity` is the case's, and `inputs` are its scans' hashes.

    `log` is called with the hash of the manifest, once nothing is in the way and before any file is moved.
    """
    new = {path.name: sha256_of(path) for path in sorted(scratch.iterdir()) if path.is_file()}
    old = entries_in(out / MANIFEST)
    present = {name: sha256_of(out / name) for name in {name for name, _ in old} if (out / name).is_file()}
    for name in new:
        if os.path.lexists(out / name) and (name not in present or present[name] in inputs):
            raise _in_the_way(out / name)
    present = {name: digest for name, digest in present.items() if digest not in inputs}
    foreign = bool(present) and not _is_report_of(out / REPORT, identity)
    edited = sorted(name for name, digest in present.items() if foreign or (name, digest) not in old)
    if extract:
        _check_nothing_else_stays(out, edited, () if foreign else new)
    log(hashlib.sha256(_manifest(set(new.items()))).hexdigest())
    if foreign:
        mark = _keep(out, [*present, MANIFEST])
        files = counted(len(present) + 1, "file")
        notify(f"{path_text(out)} held an export not known to be this case's; kept its {files} as *{mark}.*")
        old, present, edited = set(), {}, []
    mark = _keep(out, [name for name in edited if name in new])
    for name in edited:
        kept = f"kept it as {_marked(name, mark)}" if name in new else "it is left, though no longer exported"
        notify(f"{path_text(out / name)} was edited since the last export; {kept}")

    def put(path: Path) -> None:
        _as_private_as(case, path)
        path.replace(out / path.name)

    def put_manifest(entries: set[tuple[str, str]]) -> None:
        (scratch / MANIFEST).write_bytes(_manifest(entries))
        put(scratch / MANIFEST)

    # If we die among the moves, the manifest and the report show that both generations are ours.
    put_manifest(old | set(new.items()))
    for name in sorted(new, key=lambda name: name != REPORT):
        put(scratch / name)
    for name in present.keys() - new.keys() - set(edited):
        (out / name).unlink()
    put_manifest(set(new.items()))
    return [out / name for name in (*new, MANIFEST)]


def _check_nothing_else_stays(out: Path, edited: list[str], own: Container[str]) -> None:
    """An extract is handed over as a folder. Only edited copies of its `own` pages may stay beside it."""
    for name in (*edited, *sorted(path.name for path in out.glob(f"*{KEPT}*"))):
        original = re.sub(rf"{re.escape(KEPT)}\d+", "", name)
        if original not in own or not PAGE_FILE.fullmatch(original):
            raise InputError(
                f"{printable(path_text(out / name))}: is from an earlier export, and would go out with this"
                " extract; move it or choose another folder"
            )


def _manifest(entries: set[tuple[str, str]]) -> bytes:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(entries)).encode()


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


def entries_in(manifest: Path) -> set[tuple[str, str]]:
    """The name and hash of each file that a manifest lists."""
    if not os.path.lexists(manifest):
        return set()
    lines = manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
    entries = {(match[2], match[1]) for line in lines if (match := MANIFEST_LINE.fullmatch(line))}
    if len(entries) != len(lines) or not any(name == "layout.json" for name, _ in entries):
        raise _in_the_way(manifest)
    return entries


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{printable(path_text(path))}: would be overwritten, and is not from an earlier export;"
        " move it or choose another folder"
    )


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
