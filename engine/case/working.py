"""Working data: each batch's evidence, and the fragments' traits. It is rebuilt when missing or outdated."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from engine.batches import ScoredBatch
from engine.case.blobs import Blobs
from engine.case.ledger import Ledger
from engine.case.record import Record
from engine.case.store import Damaged, StorageError, Store
from engine.kinds import solver_for
from engine.model import Evidence, Pile, Settings, Side, join_table
from engine.model.packing import Packed
from engine.model.tables import stacked, touching
from engine.parts.division import Division, Part
from engine.parts.part import NO_ANSWERS, Answers, unpack_evidence
from engine.parts.workshop import Workshop, version_of
from engine.traits import TRAITS, SeamInk, traits_of
from engine.work import Progress, silent

LESSONS = 300  # decisions that the scorers learn from at once; `reassemble` learns from them all
TRAITS_NAME = "traits/2/{lot}"  # raise the 2 when their meaning changes


def put_traits(store: Store, lot: int, traits: np.ndarray) -> None:
    Blobs(store, "working").put_arrays(TRAITS_NAME.format(lot=lot), {"traits": traits})


def _has(store: Store, name: str) -> bool:
    return store.format > 1 and name in Blobs(store, "working").names(name)


def _tried(store: Store, put: Callable[[], None]) -> bool:
    """Whether it could be written. Inside a decision's transaction, half a write could be kept."""
    with store.lock:
        if not store.read_only and not store.db.in_transaction:
            with suppress(StorageError):
                with store.writing():
                    put()
                return True
    return False


class BatchShelf:
    """One batch's working data in the case file (see `engine.parts.division.Shelf`)."""

    def __init__(self, store: Store, number: int, settings: Settings, *, optional: bool = False) -> None:
        """If writing is `optional`, what cannot be written is kept in memory."""
        self._store, self._blobs, self._folder = store, Blobs(store, "working"), f"batch/{number}/"
        self.settings, self._optional = settings, optional
        self._unwritten: dict[str, bytes] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._unwritten or (bool(key) and _has(self._store, self._folder + key))

    def __getitem__(self, key: str) -> bytes:
        return self._unwritten.get(key) or self._blobs.read(self._folder + key)

    def __setitem__(self, key: str, data: bytes) -> None:
        if not self._optional:
            with self._store.writing():
                self._blobs.put(self._folder + key, data)
        elif not _tried(self._store, lambda: self._blobs.put(self._folder + key, data)):
            self._unwritten[key] = data

    def division(self) -> Division | None:
        """None if there is none that this release made."""
        with self._store.reading(), self._blobs.decoding("the working data"):
            if "version" in self and self["version"] == version_of(self.settings).encode():
                return Division.unpacked(self["division"])
        return None

    def copy(self, other: "BatchShelf") -> None:
        for name in other._blobs.names(other._folder):
            key = name.removeprefix(other._folder)
            self[key] = other[key]

    def settle(self, division: Division) -> None:
        """Inside a transaction: make this the batch's division, and clear away what it does not use."""
        kept = {self._folder + key for key in division.shelved}
        for name in set(self._blobs.names(self._folder)) - kept:
            self._blobs.remove(name)
        self._blobs.put(self._folder + "version", version_of(self.settings).encode())
        self._blobs.put(self._folder + "division", division.packed())


def workshop_for(
    record: Record,
    shelf: BatchShelf,
    progress: Progress,
    coming: tuple[Pile, Sequence[Packed], str] | None = None,
) -> Workshop:
    """`coming` is for a lot that is not in the record yet: the pile with it, its fragments and its hash."""
    settings, count = shelf.settings, len(record.pile)
    if coming is None:
        return Workshop(record.pile, record.packed, settings, shelf, progress)
    pile, fragments, delivery = coming

    def packed(indices: list[int]) -> list[Packed]:
        held = [index for index in indices if index < count]
        return [*record.packed(held), *(fragments[index - count] for index in indices[len(held) :])]

    return Workshop(pile, packed, settings, shelf, progress, delivery)


class WorkingData:
    """What a read-only case has to rebuild is kept in memory."""

    def __init__(self, record: Record, ledger: Ledger) -> None:
        self._record, self._store, self._ledger = record, record.store, ledger
        self._blobs = Blobs(record.store, "working")
        self._batches: dict[int, ScoredBatch] = {}
        self._answers = NO_ANSWERS
        self._traits: np.ndarray | None = None
        self.coming: dict[int, Division] = {}
        """By batch: divisions to use in place of the stored ones, for a lot that is not stored yet."""

    def forget(self) -> None:
        """Call this when the batches' members or their stored evidence may have changed."""
        self._batches = {}

    def batch(self, number: int, progress: Progress = silent) -> ScoredBatch:
        """Slow only if some of the batch must be scored again."""
        if number not in self._batches:
            record, members = self._record, self._ledger.members(number)
            shelf = BatchShelf(
                self._store, number, record.settings.for_kind(record.kinds[number]), optional=True
            )
            workshop = workshop_for(record, shelf, progress)
            division = self.coming.get(number) or shelf.division()
            if division is None or not np.isin(members, division.members).all():
                from engine.parts.solver import extend  # it loads libraries that few commands need

                division = fresh = extend(workshop, members, self._ledger.stored, division).division
                if not self.coming:
                    _tried(self._store, lambda: shelf.settle(fresh))
            quiet = workshop_for(record, shelf, silent)

            def evidence_of(part: Part) -> Evidence:
                with self._blobs.decoding("the working data"):
                    return unpack_evidence(quiet.evidence(part))

            self._batches[number] = ScoredBatch(record.pile, division, quiet.settings, evidence_of)
        self._batches[number].answers = self._answers
        return self._batches[number]

    def prepare(self, progress: Progress = silent) -> None:
        for number in range(len(self._record.kinds)):
            self.batch(number, progress).warm_up()

    @property
    def evidence(self) -> Evidence:
        """The candidates of all the batches, with the first batch's other arrays."""
        each = [self.batch(number).evidence for number in range(len(self._record.kinds))]
        return Evidence(stacked(*(own.candidates for own in each)), each[0].extras)

    def heed(self) -> None:
        """Call this when the decisions in force have changed. The scorers learn from the latest of them."""
        decisions = self._ledger.rules.decisions
        latest = [decisions[number] for number in sorted(decisions)[-LESSONS:]]
        accepted = [join for each in latest for join in each.accepted][-LESSONS:]
        rejected = [join for each in latest for join in each.rejected][-LESSONS:]
        self._answers = Answers(
            *(touching(join_table((join, 0, 1, 1) for join in own)) for own in (accepted, rejected))
        )

    def gains(self, joins: np.ndarray) -> np.ndarray:
        """How far the decisions have raised the log odds of these `JOINS`, by teaching the scorers."""
        gains, batch_of = np.zeros(len(joins)), self._ledger.batch_of
        for number in np.unique(batch_of[stacked(*self._answers)["a"]]).tolist():
            if solver_for(self._record.settings.for_kind(self._record.kinds[number])).LEARNS:
                own = (batch_of[joins["a"]] == number) & (joins["side"] != Side.GAP)
                gains[own] = self.batch(number).gains(joins[own])
        return gains

    @property
    def traits(self) -> np.ndarray:
        """`TRAITS`, for every fragment."""
        if self._traits is None:
            self._traits = np.concatenate([self._traits_of(lot) for lot in range(len(self._record.lots))])
        return self._traits

    @cached_property
    def seam_ink(self) -> SeamInk:
        return SeamInk(self.traits, self._record.pile.sizes)

    def _traits_of(self, lot: int) -> np.ndarray:
        if _has(self._store, name := TRAITS_NAME.format(lot=lot)):
            with suppress(Damaged):
                return self._blobs.arrays(name)["traits"].astype(TRAITS)
        traits = traits_of(self._record.fragments(range(*self._record.starts[lot : lot + 2])))
        _tried(self._store, lambda: put_traits(self._store, lot, traits))
        return traits
