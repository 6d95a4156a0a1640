"""What solving stores in a case, and reading it back a piece at a time."""

import json
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engine.case.store import Damaged, Store
from engine.errors import InputError
from engine.model import Evidence, Fragment, Layout, Pile, Settings, Source

PICTURES_KEPT = 1024  # a few pages' worth, so that a page view never reads the file twice


class Scan(NamedTuple):
    """An input file that the case holds. Batch 0 came with `solve`, and each `add` makes another."""

    path: str
    sha256: str
    size: int
    batch: int


class Omission(NamedTuple):
    """An input file that was left out: clutter, a duplicate, or unreadable."""

    path: str
    reason: str
    category: str
    batch: int = 0


def arrays_of(record: Pile | Layout) -> list[np.ndarray]:
    return [getattr(record, field.name) for field in fields(record)]


def put_fragments(store: Store, fragments: Sequence[Fragment], pile: Pile) -> None:
    for index, f in enumerate(fragments):
        origin = np.frombuffer(json.dumps([f.path, f.sha256, f.frame, f.warning]).encode(), np.uint8)
        arrays = origin, f.outline, f.picture, np.packbits(f.mask), f.to_picture, f.bend, f.rim
        store.put_arrays(f"fragment/{index}", *arrays)
    store.put_arrays("pile", *arrays_of(pile))
    store.put_blob("names", json.dumps([fragment.name for fragment in fragments]).encode())


def put_evidence(store: Store, evidence: Evidence) -> None:
    store.put_arrays("candidates", evidence.candidates)
    for name, array in evidence.extras.items():
        store.put_arrays(f"extra/{name}", array)


class Extras(Mapping[str, np.ndarray]):
    """A kind's own arrays, each read when assembly first asks for it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = [name.removeprefix("extra/") for name in store.names("extra/")]
        self._read: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._names and name not in self._read:
            self._read[name] = self._store.arrays(f"extra/{name}")[0]
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Contents:
    """The part of a case that decisions never change. Fragments are known by their index in `names`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.path = store.path
        try:
            self.settings = Settings(**store.fact("settings"))
            self.names: list[str] = json.loads(store.blob("names"))
            self.pile = Pile(*store.arrays("pile"))
        except (TypeError, ValueError) as error:
            raise Damaged(self.path, "its list of fragments is unreadable") from error
        self.scale: float = store.fact("scale")
        """Working pixels per unit of length in the log. It is 1 unless `add` changed the resolution."""
        self._cached_fragment = lru_cache(PICTURES_KEPT)(self._read_fragment)

    def fragment(self, index: int) -> Fragment:
        """One fragment with its picture."""
        return self._cached_fragment(int(index))

    def fragments(self) -> Iterator[Fragment]:
        """Every fragment in turn, without keeping them in memory."""
        return map(self._read_fragment, range(len(self.names)))

    def _read_fragment(self, index: int) -> Fragment:
        origin, outline, picture, bits, to_picture, bend, rim = self.store.arrays(f"fragment/{index}")
        path, sha256, frame, warning = json.loads(origin.tobytes())
        height, width = picture.shape[:2]
        mask = np.unpackbits(bits, count=height * width).reshape(height, width).view(bool)
        name, blank = self.names[index], bool(self.pile.blank[index])
        return Fragment(
            name, path, sha256, frame, outline, picture, mask, to_picture, bend, blank, warning, rim
        )

    def index(self, name: str) -> int:
        """The fragment of this name."""
        if name not in self._indices:
            raise InputError(f"{self.path}: no fragment is named {name}")
        return self._indices[name]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def scans(self) -> list[Scan]:
        """The input files, without their bytes."""
        return [Scan(*row) for row in self.store.fact("scans")]

    def source(self, sha256: str) -> Source:
        """One input file, byte for byte."""
        return Source(self._paths[sha256], sha256, self.store.blob(f"scan/{sha256}"))

    def sources(self) -> Iterator[Source]:
        """Every input file in turn, in the order of `scans`."""
        return (Source(scan.path, scan.sha256, self.store.blob(f"scan/{scan.sha256}")) for scan in self.scans)

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {scan.sha256: scan.path for scan in reversed(self.scans)}

    @cached_property
    def skipped(self) -> list[Omission]:
        return [Omission(*row) for row in self.store.fact("skipped")]

    @cached_property
    def intake_notes(self) -> list[str]:
        """What intake wants the operator to know."""
        return list(self.store.fact("notes"))

    @cached_property
    def made(self) -> dict[str, str]:
        """The `version` that solved the case, the UTC `time`, and a hash of its `working_data`."""
        return dict(self.store.fact("made"))

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.store.arrays("candidates")[0], Extras(self.store))

    @property
    def shared(self) -> bool:
        """Whether the owner's group may read the case, and so what is exported from it."""
        return bool(self.path.stat().st_mode & stat.S_IRGRP)
