"""Finding the scans among the files and folders that the operator names."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from engine.errors import InputError
from engine.intake.decode import Unreadable, is_pdf
from engine.intake.limits import MAX_FILE_BYTES, check_fragments
from engine.model import Source
from engine.text import printable

SCAN_ENDINGS = {
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".dib", ".webp", ".tif", ".tiff", ".pdf"),
    *(".gif", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm", ".avif"),
}
# Pictures that cannot be read. They may be evidence, so they must not pass as clutter.
FOREIGN_ENDINGS = {".heic", ".heif", ".jxl", ".psd", ".djvu", ".dng", ".cr2", ".cr3", ".nef", ".arw"}
ARCHIVE_ENDINGS = {
    ".zip",
    ".7z",
    ".rar",
    ".tar",
    ".tgz",
    ".gz",
    ".bz2",
    ".xz",
    ".zst",
    ".cab",
    ".iso",
    ".dmg",
}
MANIFEST = "manifest.sha256"  # in which an export lists its files
KEPT = ".kept-"  # in the names under which it keeps the files of an earlier one
HOUSEKEEPING_FOLDERS = {"__MACOSX", "@eaDir", ".AppleDouble", ".thumbnails", ".git"}


class Skipped(NamedTuple):
    """A file, or a page of one, that gave no fragments, and why."""

    path: str
    reason: str
    category: Literal["clutter", "duplicate", "unreadable", "archive", "page", "empty"]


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


def path_text(path: Path) -> str:
    """The path as valid Unicode; a byte that is not UTF-8 becomes, say, `\\xe9`."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def gather(inputs: Sequence[Path], skips: SkipList) -> list[Source]:
    """Read every scan in or under `inputs`, in the order given and by name within a folder."""
    paths: list[Path] = []
    seen: set[tuple[int, int]] = set()
    for given in inputs:
        if not os.path.lexists(given):
            raise InputError(f"{printable(path_text(given))}: no such file or folder")
        for path in _scans_under(given, seen, skips):
            paths.append(path)
            check_fragments(printable(path_text(given)), len(paths))
    sources = []
    for path in paths:
        try:
            data = path.read_bytes()
        except OSError as error:
            skips.unreadable(path_text(path), f"cannot be read: {error.strerror}")
        else:
            sources.append(Source(path_text(path), hashlib.sha256(data).hexdigest(), data))
            if is_pdf(data):
                skips.files += _pages_passed_over(sources[-1])
    if not sources and (archives := [file.path for file in skips.files if file.category == "archive"]):
        raise InputError(
            f"{printable(archives[0])}: an archive, and there are no other scans; unpack it first"
        )
    return sources


def _pages_passed_over(pdf: Source) -> list[Skipped]:
    from engine.intake.pdf import pages_without_scans  # its libraries take a while to load

    try:
        frames = pages_without_scans(pdf.data, printable(pdf.path))
    except Unreadable:  # it is named when it is decoded
        return []
    return [Skipped(pdf.path, f"page {frame + 1} holds no scanned picture", "page") for frame in frames]


def _scans_under(path: Path, seen: set[tuple[int, int]], skips: SkipList) -> Iterator[Path]:
    """`seen` holds the folders entered, so that a link back to one is not followed round."""
    text, ending = path_text(path), path.suffix.lower()
    try:
        if path.name.startswith("._") or path.name in HOUSEKEEPING_FOLDERS:
            skips.files.append(Skipped(text, "left by a file manager", "clutter"))
        elif path.is_dir():
            status = path.stat()
            if (status.st_dev, status.st_ino) in seen:
                skips.files.append(Skipped(text, "this folder has been read already", "duplicate"))
                return
            seen.add((status.st_dev, status.st_ino))
            exported = _exported_into(path)
            for child in sorted(path.iterdir()):
                if child.name in exported or (exported and KEPT in child.name):
                    skips.files.append(Skipped(path_text(child), "written by an earlier export", "clutter"))
                else:
                    yield from _scans_under(child, seen, skips)
        elif ending in FOREIGN_ENDINGS:
            skips.unreadable(text, f"{ending} pictures are not supported; save it as PNG or TIFF")
        elif ending in ARCHIVE_ENDINGS:
            skips.files.append(Skipped(text, "an archive; unpack it if it holds scans", "archive"))
        elif ending not in SCAN_ENDINGS:
            skips.files.append(Skipped(text, "not an image", "clutter"))
        elif path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{printable(text)}: over the limit of {MAX_FILE_BYTES // 10**6} MB for a file")
        elif path.is_file():
            yield path
        else:
            skips.unreadable(text, "not an ordinary file")
    except OSError as error:
        skips.unreadable(text, f"cannot be read: {error.strerror}")


def _exported_into(folder: Path) -> set[str]:
    """Reconstructed pages must not come back as fragments when the export lies among the scans."""
    manifest = folder / MANIFEST
    words = set(manifest.read_text("ascii", "replace").split()) if manifest.is_file() else set()
    return words if {"layout.json", "report.html"} <= words else set()
