"""Finding the scans among the files and folders that the operator names."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image

from engine.errors import InputError
from engine.intake.decode import FORMATS, is_pdf
from engine.intake.limits import MAX_FILE_BYTES, check_fragments
from engine.intake.unreadable import DAMAGE
from engine.model import Source
from engine.text import printable

SCAN_ENDINGS = {
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".dib", ".webp", ".tif", ".tiff", ".pdf"),
    *(".gif", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm", ".avif", ".heic", ".heif"),
}
MAGIC = {b"\x89PNG\r\n": "PNG", b"\xff\xd8\xff": "JPEG", b"II*\0": "TIFF", b"MM\0*": "TIFF"}
# Pictures that cannot be read. They may be evidence, so they must not pass as clutter.
FOREIGN_ENDINGS = {".jxl", ".psd", ".djvu", ".dng", ".cr2", ".cr3", ".nef", ".arw"}
ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".cab", ".iso", ".dmg"}
MANIFEST = "manifest.sha256"  # in which an export lists its files
KEPT = ".kept-"  # in the names under which it keeps the files of an earlier one
UNFINISHED = "unfinished-export"  # the folder in which it puts its files together
HOUSEKEEPING = {"__MACOSX", "@eaDir", ".AppleDouble", ".thumbnails", ".git", ".DS_Store", "Thumbs.db"}


class Skipped(NamedTuple):
    """A file, or a page of one, that gave no fragments, and why."""

    path: str
    reason: str
    category: Literal["clutter", "duplicate", "unreadable", "archive", "picture", "page", "empty"]


MAY_BE_EVIDENCE = "unreadable", "archive", "picture", "page"  # categories that are always named


@dataclass
class SkipList:
    """The files left out so far."""

    skip_unreadable: bool
    advice: str = " (--skip-unreadable leaves it out)"
    files: list[Skipped] = field(default_factory=list)

    def unreadable(self, path: str, reason: str) -> None:
        """Stop the run, unless the operator has allowed such files to be left out."""
        if not self.skip_unreadable:
            raise InputError(f"{printable(path)}: {reason}{self.advice}")
        self.files.append(Skipped(path, reason, "unreadable"))


class Listed(NamedTuple):
    """A scan that has not been read yet."""

    path: str
    size: int


def path_text(path: Path | str) -> str:
    """The path as valid Unicode; a byte that is not UTF-8 becomes, say, `\\xe9`."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def ending_of(name: str) -> str:
    """A file name's suffix, in lower case."""
    dot = name.rfind(".")
    return name[dot:].lower() if dot > 0 else ""


def is_housekeeping(name: str) -> bool:
    """Whether a file manager leaves such files or folders by itself."""
    return name.startswith("._") or name in HOUSEKEEPING


def picture_format(path: str) -> str | None:
    """By the file's content, if it is a picture. One that starts like a scan counts even if damaged."""
    # Closing a file drops this process's locks on it, and `solve` holds one on its side file.
    if not Path(path).is_file() or Path(path).match(".*.partial"):
        return None
    with suppress(*DAMAGE), open(path, "rb") as file:  # noqa: PTH123
        start = file.read(1024)
        if is_pdf(start):
            return "PDF"
        if known := next((name for magic, name in MAGIC.items() if start.startswith(magic)), None):
            return known
        with Image.open(file) as image:
            return image.format
    return None


def gather(inputs: Sequence[Path], skips: SkipList) -> Iterator[Source]:
    """Read every scan in or under `inputs`, one after another."""
    return read_files(find_scans(inputs, skips), skips)


def find_scans(inputs: Sequence[Path], skips: SkipList) -> list[Listed]:
    """Every scan in or under `inputs`, in the order given and by name within a folder."""
    paths: list[str] = []
    seen: set[tuple[int, int]] = set()
    for given in inputs:
        name = printable(path_text(given))
        if not os.path.lexists(given):
            raise InputError(f"{name}: no such file or folder")
        for path in _scans_under(str(given), given, seen, skips):
            paths.append(path)
            check_fragments(name, len(paths))
    found = [Listed(path, size) for path in paths if (size := _size(path, skips)) is not None]
    if not found and (archives := [file.path for file in skips.files if file.category == "archive"]):
        raise InputError(
            f"{printable(archives[0])}: an archive, and there are no other scans; unpack it first"
        )
    return found


def read_files(files: Iterable[Listed], skips: SkipList) -> Iterator[Source]:
    for path, _ in files:
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                data = file.read()
        except OSError as error:
            skips.unreadable(path_text(path), f"cannot be read: {error.strerror}")
        else:
            yield Source(path_text(path), hashlib.sha256(data).hexdigest(), data)


def _size(path: str, skips: SkipList) -> int | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError as error:
        skips.unreadable(path_text(path), f"cannot be read: {error.strerror}")
        return None
    if status.st_size > MAX_FILE_BYTES:
        name = printable(path_text(path))
        raise InputError(f"{name}: over the limit of {MAX_FILE_BYTES // 10**6} MB for a file")
    if not stat.S_ISREG(status.st_mode):
        skips.unreadable(path_text(path), "not an ordinary file")
        return None
    return status.st_size


def _scans_under(
    path: str, entry: Path | os.DirEntry[str], seen: set[tuple[int, int]], skips: SkipList
) -> Iterator[str]:
    """`seen` holds the folders entered, so that a link back to one is not followed round.

    Paths are strings here, since making a `Path` takes longer than listing the file.
    """
    ending = ending_of(entry.name)
    try:
        if is_housekeeping(entry.name):
            skips.files.append(Skipped(path_text(path), "left by a file manager", "clutter"))
        elif (Path(path) if entry.is_symlink() else entry).is_dir():  # a `Path` forgives a loop of links
            yield from _scans_in(Path(path), seen, skips)
        elif ending in SCAN_ENDINGS:
            yield path
        elif ending in FOREIGN_ENDINGS:
            skips.unreadable(path_text(path), f"{ending} pictures are not supported; save it as PNG or TIFF")
        elif ending in ARCHIVES:
            skips.files.append(Skipped(path_text(path), "an archive; unpack it if it holds scans", "archive"))
        elif (found := picture_format(path)) in (*FORMATS, "TIFF", "PDF", "MPO"):
            yield path
        elif found:
            reason = (
                f"a picture in the {found} format, which is not read; save it as PNG or TIFF if it is a scan"
            )
            skips.files.append(Skipped(path_text(path), reason, "picture"))
        else:
            skips.files.append(Skipped(path_text(path), "not an image", "clutter"))
    except OSError as error:
        skips.unreadable(path_text(path), f"cannot be read: {error.strerror}")


def _scans_in(folder: Path, seen: set[tuple[int, int]], skips: SkipList) -> Iterator[str]:
    status = folder.stat()
    if (status.st_dev, status.st_ino) in seen:
        skips.files.append(Skipped(path_text(folder), "this folder has been read already", "duplicate"))
        return
    seen.add((status.st_dev, status.st_ino))
    exported, prefix = _exported_into(folder), str(folder / "x")[:-1]
    for child in sorted(os.scandir(folder), key=attrgetter("name")):
        path = prefix + child.name
        if child.name in exported or child.name == UNFINISHED or (exported and KEPT in child.name):
            skips.files.append(Skipped(path_text(path), "written by an earlier export", "clutter"))
        else:
            yield from _scans_under(path, child, seen, skips)


def _exported_into(folder: Path) -> set[str]:
    """Reconstructed pages must not come back as fragments when the export lies among the scans."""
    manifest = folder / MANIFEST
    words = set(manifest.read_text("utf-8", "replace").split()) if manifest.is_file() else set()
    return words if {"layout.json", "report.html"} <= words else set()
