"""The words that a case keeps. They are working data: unsealed, and read again when out of date.

A *reading* is what Tesseract made of one arrangement of fragments. A fragment belongs to at most one.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from engine.case import Case
from engine.model import Layout, Pose
from engine.reading.matching import letter_pairs, tokens_of
from engine.reading.words import Word, followed, spellings

READING_VERSION = 3  # raise it when pages would be read better, and so should be read again
# Pixels, and a turn's cosine and sine. They are odd, so that exact cuts never fall half way between steps.
POSE_STEPS = 0.317, 0.317, 0.00173, 0.00173
TABLES = (
    """CREATE TABLE IF NOT EXISTS {schema}.readings (id INTEGER PRIMARY KEY, arrangement TEXT NOT NULL,
        language TEXT NOT NULL)""",
    """CREATE TABLE IF NOT EXISTS {schema}.read_poses (fragment INTEGER PRIMARY KEY, reading INTEGER NOT NULL,
        x REAL NOT NULL, y REAL NOT NULL, turn REAL NOT NULL)""",
    """CREATE TABLE IF NOT EXISTS {schema}.paragraphs (id INTEGER PRIMARY KEY, reading INTEGER NOT NULL,
        tokens TEXT NOT NULL, words TEXT NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS {schema}.paragraphs_by_reading ON paragraphs (reading)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS {schema}.paragraph_index USING fts5(pairs, tokenize = 'ascii')",
)
AMONG = "IN (SELECT value FROM json_each(?))"


def poses_of(layout: Layout, members: np.ndarray) -> dict[int, Pose]:
    return {index: layout.pose(index) for index in members.tolist()}


def arrangement_of(poses: Mapping[int, Pose]) -> str:
    """A hash that changes when the page's picture does, but not when the whole page is shifted."""
    members = sorted(poses)
    x, y, turn = np.array([poses[index] for index in members]).T
    steps = np.rint(np.array([x - x[0], y - y[0], np.cos(turn), np.sin(turn)]).T / POSE_STEPS)
    return hashlib.sha256(repr((READING_VERSION, members, steps.astype(int).tolist())).encode()).hexdigest()


class StoredWords:
    def __init__(self, case: Case) -> None:
        self._case, self._store = case, case.store
        self._store.working_tables(*TABLES)

    def languages(self) -> dict[str, str]:
        """The language of each arrangement that has been read, oldest first."""
        with self._store.reading() as db:
            return dict(db.execute("SELECT arrangement, language FROM readings ORDER BY id"))

    def put(self, poses: Mapping[int, Pose], language: str, words: Sequence[Word]) -> None:
        """Keep a reading, in place of all that shared a fragment with it."""
        with self._store.writing() as db:
            if self._case.read_only:
                self._work_on_a_copy()
            old = [json.dumps(self._readings_of(poses))]
            outdated = f"SELECT id FROM paragraphs WHERE reading {AMONG}"
            db.execute(f"DELETE FROM paragraph_index WHERE rowid IN ({outdated})", old)
            db.execute(f"DELETE FROM paragraphs WHERE reading {AMONG}", old)
            db.execute(f"DELETE FROM read_poses WHERE reading {AMONG}", old)
            db.execute(f"DELETE FROM readings WHERE id {AMONG}", old)
            row = arrangement_of(poses), language
            reading = db.execute("INSERT INTO readings VALUES (NULL, ?, ?)", row).lastrowid
            rows = [(index, reading, *pose) for index, pose in poses.items()]
            db.executemany("INSERT INTO read_poses VALUES (?, ?, ?, ?, ?)", rows)
            for _, group in groupby(words, lambda word: word.paragraph):
                paragraph = list(group)
                spelled = [
                    [t for word in words for t in tokens_of(word.text)] for words in spellings(paragraph)
                ]
                cells = reading, "\n".join(map(" ".join, spelled)), json.dumps(paragraph)
                number = db.execute("INSERT INTO paragraphs VALUES (NULL, ?, ?, ?)", cells).lastrowid
                pairs = " ".join(letter_pairs("".join(tokens)) for tokens in spelled)
                db.execute("INSERT INTO paragraph_index (rowid, pairs) VALUES (?, ?)", (number, pairs))

    def _work_on_a_copy(self) -> None:
        """Temporary tables hide the file's own, so a read-only case can be read afresh."""
        with self._store.writing() as db:
            if not db.execute("SELECT 1 FROM sqlite_temp_master WHERE name = 'readings'").fetchone():
                self._store.working_tables(*TABLES, schema="temp")
                for table in ("readings", "read_poses", "paragraphs"):
                    db.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
                db.execute(
                    "INSERT INTO temp.paragraph_index (rowid, pairs)"
                    " SELECT rowid, pairs FROM main.paragraph_index"
                )

    def on(self, fragments: Iterable[int]) -> list[Word]:
        """The words that still lie whole on these fragments."""
        wanted, layout = set(fragments), self._case.layout
        with self._store.reading() as db:
            query = f"SELECT id FROM paragraphs WHERE reading {AMONG} ORDER BY id"
            numbers = db.execute(query, [json.dumps(self._readings_of(wanted))]).fetchall()
            words = [word for (number,) in numbers for word in self.paragraph(number)]
            then = self.poses_when_read(words)
        moved = (followed(word, then, layout) for word in words if word.fragments[0] in wanted)
        return [word for word in moved if word]

    def candidates(self, index_query: str) -> list[tuple[int, list[list[str]]]]:
        """The paragraphs that the index offers, each with the tokens of its `spellings`."""
        with self._store.reading() as db:
            rows = db.execute(
                "SELECT id, tokens FROM paragraphs WHERE id IN"
                " (SELECT rowid FROM paragraph_index WHERE paragraph_index MATCH ?) ORDER BY id",
                [index_query],
            )
            return [(number, [line.split() for line in tokens.split("\n")]) for number, tokens in rows]

    def paragraph(self, number: int) -> list[Word]:
        """Its words, where they lay when they were read."""
        with self._store.reading() as db:
            (words,) = db.execute("SELECT words FROM paragraphs WHERE id = ?", [number]).fetchone()
        return [
            Word(text, confidence, number, line, tuple(box), tuple(fragments), *other)
            for text, confidence, _, line, box, fragments, *other in json.loads(words)
        ]

    def poses_when_read(self, words: Iterable[Word]) -> dict[int, Pose]:
        fragments = json.dumps(list({index for word in words for index in word.fragments}))
        with self._store.reading() as db:
            rows = db.execute(
                f"SELECT fragment, x, y, turn FROM read_poses WHERE fragment {AMONG}", [fragments]
            )
            return {index: Pose(*pose) for index, *pose in rows}

    def _readings_of(self, fragments: Iterable[int]) -> list[int]:
        with self._store.reading() as db:
            query = f"SELECT DISTINCT reading FROM read_poses WHERE fragment {AMONG}"
            return [reading for (reading,) in db.execute(query, [json.dumps(list(fragments))])]
