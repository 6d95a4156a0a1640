"""The words that a case keeps.

A *reading* is what Tesseract made of one arrangement of fragments. Exports show it, so it is part of the
record: a blob that is named by its hash, and that a `read` entry of the log takes into the chain.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from engine.case import Case
from engine.case.record import WORDS
from engine.model import Layout, Pose
from engine.model.packing import json_array, pack_arrays, unpack_arrays
from engine.reading.words import Word, spellings
from engine.text import counted

READING_VERSION = 4  # raise it when pages would be read better, and so should be read again
# Pixels, and a turn's cosine and sine. They are odd, so that exact cuts never fall half way between steps.
POSE_STEPS = 0.317, 0.317, 0.00173, 0.00173

_UNWRITTEN: WeakKeyDictionary[Case, list[tuple[str, str, bytes]]] = WeakKeyDictionary()
"""For each case that is open read-only: the arrangement, language and bytes of the readings made since."""


def poses_of(layout: Layout, members: np.ndarray) -> dict[int, Pose]:
    return {index: layout.pose(index) for index in members.tolist()}


def arrangement_of(poses: Mapping[int, Pose]) -> str:
    """A hash that changes when the page's picture does, but not when the whole page is shifted."""
    members = sorted(poses)
    x, y, turn = np.array([poses[index] for index in members]).T
    steps = np.rint(np.array([x - x[0], y - y[0], np.cos(turn), np.sin(turn)]).T / POSE_STEPS)
    return hashlib.sha256(repr((READING_VERSION, members, steps.astype(int).tolist())).encode()).hexdigest()


class StoredReading:
    """It is decoded only as far as it is used, since a search looks at every one."""

    def __init__(self, data: bytes) -> None:
        self._arrays = unpack_arrays(data)
        self.fragments: list[int] = self._arrays["fragments"].tolist()

    @staticmethod
    def packed(poses: Mapping[int, Pose], words: Sequence[Word]) -> bytes:
        paragraphs = [list(group) for _, group in groupby(words, lambda word: word.paragraph)]
        texts = [[" ".join(word.text for word in each) for each in spellings(own)] for own in paragraphs]
        arrays = {"fragments": np.array(list(poses)), "poses": np.array(list(poses.values()), float)}
        return pack_arrays(arrays | {"texts": json_array(texts), "words": json_array(paragraphs)})

    @cached_property
    def poses(self) -> dict[int, Pose]:
        """Where the fragments lay when they were read."""
        return dict(
            zip(self.fragments, (Pose(*pose) for pose in self._arrays["poses"].tolist()), strict=True)
        )

    @property
    def texts(self) -> list[list[str]]:
        """Each paragraph as plain text, in each of its `spellings`."""
        return list(json.loads(self._arrays["texts"].tobytes()))

    @cached_property
    def paragraphs(self) -> list[list[Word]]:
        return [
            [
                Word(*row)._replace(paragraph=number, box=tuple(row[4]), fragments=tuple(row[5]))
                for row in rows
            ]
            for number, rows in enumerate(json.loads(self._arrays["words"].tobytes()))
        ]


class StoredWords:
    """The readings that a case had when this was made."""

    def __init__(self, case: Case) -> None:
        self._case = case
        made: list[tuple[str, str, str | bytes]] = [
            (arrangement, entry.detail["language"], digest)
            for entry in case.audit.standing("read")
            for arrangement, digest in entry.detail["readings"].items()
        ]
        self._latest: dict[str, tuple[str, str | bytes]] = {}
        """By arrangement, newest first: the language, and the reading's bytes or else their hash."""
        for arrangement, language, kept in reversed([*made, *_UNWRITTEN.get(case, ())]):
            self._latest.setdefault(arrangement, (language, kept))

    def __bool__(self) -> bool:
        return bool(self._latest)

    def language_of(self, arrangement: str) -> str | None:
        """None if it has not been read."""
        return self._latest[arrangement][0] if arrangement in self._latest else None

    def last_language(self) -> str | None:
        """Format 3 kept its words outside the record. Only their language is carried over."""
        if self._latest:
            return next(iter(self._latest.values()))[0]
        with self._case.store.reading() as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'readings'").fetchone():
                return None
            return (db.execute("SELECT language FROM readings ORDER BY id DESC").fetchone() or [None])[0]

    def reading(self, arrangement: str) -> StoredReading:
        _, kept = self._latest[arrangement]
        return StoredReading(
            kept if isinstance(kept, bytes) else self._case.record.blobs.read_by_hash(WORDS, kept)
        )

    def current(self) -> Iterator[StoredReading]:
        """The readings of the pages as they are; then the newest of those that cover other fragments."""
        if not self._latest:
            return
        layout, covered = self._case.layout, set[int]()
        now = {arrangement_of(poses_of(layout, layout.members(page))) for page in range(layout.page_count)}
        for arrangement in sorted(self._latest, key=lambda arrangement: arrangement not in now):
            reading = self.reading(arrangement)
            if covered.isdisjoint(reading.fragments):
                covered.update(reading.fragments)
                yield reading


def keep(case: Case, language: str, read: Sequence[tuple[Mapping[int, Pose], Sequence[Word]]]) -> None:
    """Log the words of some arrangements as one entry. A read-only case keeps them in memory."""
    packed = {arrangement_of(poses): StoredReading.packed(poses, words) for poses, words in read}
    if case.read_only:
        _UNWRITTEN.setdefault(case, []).extend((key, language, data) for key, data in packed.items())
    elif packed:
        digests = {key: hashlib.sha256(data).hexdigest() for key, data in packed.items()}
        detail = {"what": counted(len(packed), "page"), "language": language, "readings": digests}
        case.recorder.attest("read", detail, {WORDS + digests[key]: data for key, data in packed.items()})
