"""The scans and fragments of a case. They come in lots, one for `solve` and one for each later addition,
and a lot is never changed, so a fragment keeps its index and its name for good.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.case.blobs import Blobs
from engine.case.log import seal
from engine.case.store import Damaged, Store
from engine.errors import InputError
from engine.model import Fragment, Pile, Settings, Source
from engine.model.packing import OnDemand, Packed, fragment_of, json_array, pack, unpack

PICTURES_KEPT = 1024  # a few pages' worth, so that a page view never reads the file twice
FIRST_LAYOUT = "lot/0/layout"
WORDS = "words/"  # the blobs of `engine.reading.stored`
FORMAT_1_FRAGMENT = ("origin", "outline", "picture", "mask", "to_picture", "bend", "rim")


class Scan(NamedTuple):
    """An input file that the case holds. Its `batch` is 0 from `solve`, and rises with each `add`."""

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


def scan_in(row: Any) -> Scan:
    """From its stored form. Format 1 wrote the fields as a list."""
    return Scan(**row) if isinstance(row, dict) else Scan(*row)


def omission_in(row: Any) -> Omission:
    return Omission(**row) if isinstance(row, dict) else Omission(*row)


@dataclass(frozen=True, eq=False)
class Lot:
    """Fragments that came into the case together."""

    names: list[str]
    pile: Pile
    kinds: list[str]
    """The kind of paper of each batch that the case has so far."""
    batches: np.ndarray
    """(n,): the batch into which intake sorted each fragment."""
    aside: Mapping[int, str] = field(default_factory=dict)
    """What intake found is not paper to be joined, and why."""
    scans: Sequence[str] = ()
    """The hash of each fragment's scan."""

    @classmethod
    def of(
        cls,
        fragments: Sequence[Fragment],
        kinds: list[str],
        batches: np.ndarray | None = None,
        backs: np.ndarray | None = None,
        aside: Mapping[int, str] | None = None,
    ) -> "Lot":
        batches = np.zeros(len(fragments), np.int32) if batches is None else batches
        names, scans = [f.name for f in fragments], [f.sha256 for f in fragments]
        return cls(names, Pile.of(fragments, backs), kinds, batches, aside or {}, scans)


def put_lot(store: Store, number: int, lot: Lot, fragments: Iterable[Packed]) -> None:
    blobs = Blobs(store)
    blobs.put_all((f"lot/{number}/fragment/{index}", packed.data) for index, packed in enumerate(fragments))
    aside = {lot.names[index]: reason for index, reason in lot.aside.items()}
    about = json_array({"names": lot.names, "kinds": lot.kinds, "aside": aside})
    blobs.put_arrays(f"lot/{number}/pile", vars(lot.pile) | {"batches": lot.batches, "about": about})
    blobs.put_arrays(f"lot/{number}/scans", {"sha256": np.array(list(lot.scans), bytes)})
    store.put_facts(lots=number + 1)


def put_scans(store: Store, sources: Iterable[Source], skipped: Sequence[Omission], batch: int) -> list[Any]:
    """Store input files after those that the case has, and return their rows."""
    rows = []

    def listed() -> Iterator[tuple[str, bytes]]:
        for source in sources:
            rows.append(Scan(source.path, source.sha256, len(source.data), batch)._asdict())
            yield f"scan/{source.sha256}", source.data

    Blobs(store).put_all(listed())
    omitted = [file._replace(batch=batch)._asdict() for file in skipped]
    held, left_out = (store.fact("scans"), store.fact("skipped")) if batch else ([], [])
    store.put_facts(scans=held + rows, skipped=left_out + omitted)
    return rows


def lot_hash(store: Store, number: int) -> str:
    """One hash for all that a lot holds, by which the chain takes it in."""
    return seal(Blobs(store).hashes(f"lot/{number}/"))


def began_in_format_1(store: Store) -> bool:
    return store.format == 1 or store.has_fact("migration")


class Record:
    """The part of a case that decisions never change. Fragments are known by their index in `names`."""

    def __init__(self, store: Store, coming: tuple[Lot, Sequence[Packed]] | None = None) -> None:
        """With `coming`, a lot and its fragments, it is the record as it will be once that is stored."""
        self.store, self.path, self.blobs = store, store.path, Blobs(store)
        try:
            with store.reading():
                self.settings = Settings(**store.fact("settings"))
                self._old_first_lot = began_in_format_1(store)
                self.lots = [self._read_lot(n) for n in range(1 if store.format == 1 else store.fact("lots"))]
        except (LookupError, TypeError, ValueError) as error:
            raise Damaged(self.path, "its list of fragments is unreadable") from error
        self._coming = {len(self.lots): coming[1]} if coming else {}
        self.lots += [coming[0]] if coming else []
        self.starts = np.cumsum([0, *(len(lot.names) for lot in self.lots)])
        """Where each lot's fragments start, and the last one's end."""
        self.names = [name for lot in self.lots for name in lot.names]
        self.pile = Pile.joined([lot.pile for lot in self.lots])
        self.kinds = self.lots[-1].kinds
        self.batches = np.concatenate([lot.batches for lot in self.lots])
        self.aside = {
            int(start) + index: reason
            for start, lot in zip(self.starts, self.lots, strict=False)
            for index, reason in lot.aside.items()
        }
        self.scale: float = store.fact("scale") if self._old_first_lot else 1.0
        """Working pixels per unit of length in the log: 1, unless `add` rescaled a format-1 case."""
        self._cached_fragment = lru_cache(PICTURES_KEPT)(self._read_fragment)

    def _read_lot(self, number: int) -> Lot:
        if number == 0 and self._old_first_lot:
            pile = Pile(*self.blobs.npy_files("pile"))
            names = json.loads(self.blobs.read("names"))
            return Lot(names, pile, [self.settings.kind], np.zeros(len(pile), np.int32))
        arrays = self.blobs.arrays(f"lot/{number}/pile")
        about = json.loads(arrays["about"].tobytes())
        pile = Pile(*(arrays[each.name] for each in fields(Pile)))
        names, reasons = about["names"], about["aside"]
        aside = {i: reasons[name] for i, name in enumerate(names) if name in reasons} if reasons else {}
        # The hashes are ten times as long as the names and seldom wanted.
        hashes = cache(lambda: self.blobs.arrays(f"lot/{number}/scans")["sha256"])
        scans = OnDemand(lambda index: hashes()[index].decode(), len(names))
        return Lot(names, pile, about["kinds"], arrays["batches"], aside, scans)

    def fragment(self, index: int) -> Fragment:
        """One fragment with its picture."""
        return self._cached_fragment(int(index))

    def fragments(self, indices: Sequence[int] | None = None) -> Iterator[Fragment]:
        """These fragments in turn, or all, without keeping them in memory."""
        return map(self._read_fragment, range(len(self.names)) if indices is None else indices)

    def packed(self, indices: Sequence[int]) -> list[Packed]:
        """These fragments as they are stored, for a task to unpack."""
        with self.store.reading(lasting=True):
            return [self._read_packed(index) for index in indices]

    def _read_packed(self, index: int) -> Packed:
        name, blank = self.names[index], bool(self.pile.blank[index])
        index %= len(self.names)
        lot = int(np.searchsorted(self.starts, index, "right")) - 1
        if lot in self._coming:
            return self._coming[lot][index - self.starts[lot]]
        if lot == 0 and self._old_first_lot:
            arrays = dict(zip(FORMAT_1_FRAGMENT, self.blobs.npy_files(f"fragment/{index}"), strict=True))
            return pack(fragment_of(name, blank, arrays))
        return Packed(name, blank, self.blobs.read(f"lot/{lot}/fragment/{index - self.starts[lot]}"))

    def _read_fragment(self, index: int) -> Fragment:
        with self.blobs.decoding(f"the picture of {self.names[index]}"):
            return unpack(self._read_packed(index))

    def why_aside(self, index: int) -> str:
        """Intake's reason, for either face of a piece that it set aside."""
        return self.aside.get(index) or self.aside[int(self.pile.backs[index])]

    def index(self, name: str) -> int:
        """The fragment of this name."""
        if name not in self._indices:
            raise InputError(f"{self.path}: no fragment is named {name}")
        return self._indices[name]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def scan_of(self) -> np.ndarray:
        """(n,): the hash of each fragment's scan."""
        first = self.lots[0].scans or [f.sha256 for f in self.fragments(range(self.starts[1]))]
        return np.array([*first, *(sha256 for lot in self.lots[1:] for sha256 in lot.scans)])

    @cached_property
    def scans(self) -> list[Scan]:
        """The input files, without their bytes."""
        return list(map(scan_in, self.store.fact("scans")))

    def scan(self, sha256: str) -> Scan:
        return self._by_hash[sha256]

    def source(self, sha256: str) -> Source:
        """One input file, byte for byte."""
        return self._source(self.scan(sha256))

    def sources(self) -> Iterator[Source]:
        """Every input file in turn, in the order of `scans`."""
        return map(self._source, self.scans)

    def _source(self, scan: Scan) -> Source:
        data = self.blobs.read_by_hash("scan/", scan.sha256, f"scan {scan.path}")
        return Source(scan.path, scan.sha256, data)

    @cached_property
    def _by_hash(self) -> dict[str, Scan]:
        return {scan.sha256: scan for scan in reversed(self.scans)}

    @cached_property
    def skipped(self) -> list[Omission]:
        return list(map(omission_in, self.store.fact("skipped")))

    @cached_property
    def intake_notes(self) -> list[str]:
        """What intake wants the operator to know."""
        return list(self.store.fact("notes"))

    @cached_property
    def made(self) -> dict[str, Any]:
        """The `version` that solved the case, the UTC `time`, and a hash of its `working_data`."""
        return dict(self.store.fact("made"))

    @cached_property
    def identity(self) -> str:
        """The hash from which the chain starts. It tells this case, and its copies, from any other."""
        return str(self.store.fact("anchor"))
