"""Recognising work already done: a recipe is a hash of the input files' stamps and the options."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from engine.case import Case
from engine.case.log import seal
from engine.errors import InputError
from engine.intake.files import SCAN_ENDINGS
from engine.model import Settings

FIRST_RELEASE = "0.1.0"  # stays in the hash, so that `review` still finds the cases that it made


def recipe(inputs: Sequence[Path], *options: object) -> str:
    """Differs whenever the options or any input file do."""
    return seal(FIRST_RELEASE, options, list(map(str, inputs)), sorted(_stamps(inputs)))


def _stamps(inputs: Iterable[Path]) -> Iterator[tuple[str, int, int]]:
    entered = set()
    for given in inputs:
        files = [str(given)]
        for folder, folders, names in os.walk(given, followlinks=True):
            if (real := os.path.realpath(folder)) in entered:
                folders.clear()
            entered.add(real)
            files += [f"{folder}/{name}" for name in names if Path(name).suffix.lower() in SCAN_ENDINGS]
        for file in filter(os.path.isfile, files):
            status = Path(file).stat()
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
