"""Recognising work already done: a recipe is a hash of the input files' stamps and the options."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from engine.case import Case
from engine.case.log import seal
from engine.errors import InputError
from engine.intake.files import SCAN_ENDINGS, SkipList, ending_of, find_scans, picture_format
from engine.intake.limits import MAX_FRAGMENTS
from engine.model import Settings

FIRST_RELEASE = "0.1.0"  # stays in the hash, so that `review` still finds the cases that it made


def recipe(inputs: Sequence[Path], *options: object) -> str:
    """Differs whenever the options or any input file do."""
    return seal(FIRST_RELEASE, options, list(map(str, inputs)), sorted(_stamps(inputs)))


def _stamps(inputs: Sequence[Path]) -> Iterator[tuple[str, int, int]]:
    entered, files = set(), []
    for given in inputs:
        files.append(str(given))
        for folder, folders, names in os.walk(given, followlinks=True):
            if (real := os.path.realpath(folder)) in entered:
                folders.clear()
            entered.add(real)
            paths = (f"{folder}/{name}" for name in names)
            files += [path for path in paths if ending_of(path) in SCAN_ENDINGS or picture_format(path)]
    if len(files) > MAX_FRAGMENTS:  # intake's own count refuses too many, before each file is looked at
        find_scans(inputs, SkipList(skip_unreadable=True))
    for file in files:
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(file)).st_mode):  # noqa: PTH116
                yield file, status.st_size, status.st_mtime_ns


def case_for(
    inputs: Sequence[Path], case: Path | None, settings: Settings, skip_unreadable: bool
) -> tuple[Path, bool]:
    """Where `review` keeps the case of these inputs, and whether it has solved them already.

    Without a `case`, it is the first of NAME.case, NAME-2.case, ... that is free or has the same recipe.
    """
    stem, wanted = inputs[0].resolve().stem or "scans", recipe(inputs, settings, skip_unreadable)
    for number in count(1):
        path = case or Path(f"{stem}.case" if number == 1 else f"{stem}-{number}.case")
        with suppress(InputError), Case.open(path, read_only=True) as there:
            if there.store.fact("recipe") == wanted:
                return path, True
        if case or not os.path.lexists(path):
            break
    return path, False
