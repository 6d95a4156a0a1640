"""Working data: each batch's evidence, and the fragments' traits. It is rebuilt when missing or outdated."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from engine.batches import ScoredBatch, settings_of
from engine.case.blobs import Blobs
from engine.case.record import Record
from engine.case.store import StorageError, Store
from engine.kinds import kind_of_paper
from engine.model import Evidence, Join
from engine.traits import TRAITS, traits_of
from engine.work import Progress, silent

TRAITS_NAME = "traits/2/{lot}"  # raise the 2 when their meaning changes


def put_batch(store: Store, number: int, batch: ScoredBatch) -> None:
    blobs, folder = Blobs(store, "working"), f"batch/{number}/"
    blobs.remove(folder)
    blobs.put(folder + "version", _version(batch.settings.kind))
    blobs.put_arrays(folder + "scored", {"members": batch.members, "candidates": batch.evidence.candidates})
    for name, array in batch.evidence.extras.items():
        blobs.put_arrays(f"{folder}extra/{name}", {"array": array})


def put_traits(store: Store, lot: int, traits: np.ndarray) -> None:
    Blobs(store, "working").put_arrays(TRAITS_NAME.format(lot=lot), {"traits": traits})


def _version(kind: str) -> bytes:
    module = kind_of_paper(kind)
    return json.dumps(
        {"scorer": getattr(module, "__name__", kind), "version": module.WORKING_VERSION}
    ).encode()


class Extras(Mapping[str, np.ndarray]):
    """A kind's own arrays, each read when it is first asked for."""

    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._blobs, self._folder = blobs, folder
        self._names = [name.removeprefix(folder) for name in blobs.names(folder)]
        self._read: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._names and name not in self._read:
            self._read[name] = self._blobs.arrays(self._folder + name)["array"]
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class WorkingData:
    """What a read-only case has to rebuild is kept in memory."""

    def __init__(self, record: Record, members: Callable[[int], np.ndarray]) -> None:
        """`members` gives the fragments that now take part in a batch."""
        self._record, self._store, self._members = record, record.store, members
        self._blobs = Blobs(record.store, "working")
        self._batches: dict[int, ScoredBatch] = {}
        self._traits: np.ndarray | None = None

    def forget(self) -> None:
        """Call this when the batches' members or their stored evidence may have changed."""
        self._batches = {}

    def _has(self, name: str) -> bool:
        return self._store.format > 1 and name in self._blobs.names(name)

    def batch(self, number: int, progress: Progress = silent) -> ScoredBatch:
        """Slow only if the batch must be scored again."""
        if (batch := self._batches.get(number)) is None:
            if (batch := self._stored(number)) is None:
                batch = self.scored_afresh(number, progress)
                self._keep(lambda: put_batch(self._store, number, batch))
            self._batches[number] = batch
        return batch

    def _stored(self, number: int) -> ScoredBatch | None:
        folder, record = f"batch/{number}/", self._record
        with self._store.reading():
            kind = record.kinds[number]
            if not self._has(folder + "version") or self._blobs.read(folder + "version") != _version(kind):
                return None
            scored = self._blobs.arrays(folder + "scored")
            evidence = Evidence(scored["candidates"], Extras(self._blobs, folder + "extra/"))
        if not np.isin(self._members(number), scored["members"]).all():
            return None
        return ScoredBatch(record.pile, scored["members"], settings_of(record.settings, kind), evidence)

    def scored_afresh(self, number: int, progress: Progress, accepted: Sequence[Join] = ()) -> ScoredBatch:
        record, members = self._record, self._members(number)
        batch = ScoredBatch(record.pile, members, settings_of(record.settings, record.kinds[number]))
        batch.score(list(record.fragments(members.tolist())), progress, accepted)
        return batch

    @property
    def traits(self) -> np.ndarray:
        """`TRAITS`, for every fragment."""
        if self._traits is None:
            self._traits = np.concatenate([self._traits_of(lot) for lot in range(len(self._record.lots))])
        return self._traits

    def _traits_of(self, lot: int) -> np.ndarray:
        if self._has(name := TRAITS_NAME.format(lot=lot)):
            return self._blobs.arrays(name)["traits"].astype(TRAITS)
        traits = traits_of(self._record.fragments(range(*self._record.starts[lot : lot + 2])))
        self._keep(lambda: put_traits(self._store, lot, traits))
        return traits

    def _keep(self, put: Callable[[], None]) -> None:
        """A full disk costs only time here. Inside a decision's transaction, half a write could be kept."""
        with self._store.lock:
            if not self._store.read_only and not self._store.db.in_transaction:
                with suppress(StorageError), self._store.writing():
                    put()
