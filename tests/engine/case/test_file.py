"""The case file: what it holds, what it refuses, and what verify finds."""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from engine.case import Case, blobs, verify
from engine.case.log import seal
from engine.errors import InputError
from engine.intake import read_scans


def alter(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.fixture
def worked(case):
    for question in case.questions(3):
        case.reject(question.join)
    case.close()
    return case.path


def test_it_holds_the_scans_and_fragments_exactly(pile):
    intake = read_scans([pile("strips") / "input"])
    with Case.open(pile("strips") / "solved.case", read_only=True) as case:
        assert list(case.record.sources()) == list(intake.sources)
        for stored, cut in zip(case.fragments(), intake.fragments, strict=True):
            assert all(np.array_equal(value, vars(stored)[field]) for field, value in vars(cut).items())


@pytest.mark.parametrize("length", [0, 9, 10, 20, 25])
def test_a_long_blob_is_stored_in_parts(case, monkeypatch, length):
    monkeypatch.setattr(blobs, "PART_BYTES", 10)
    with case.store.writing():
        case.record.blobs.put("long", bytes(range(length)))
    assert case.record.blobs.read("long") == bytes(range(length))


def test_it_uses_the_rollback_journal(case):
    assert case.store.db.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_newer_format_is_refused_by_name(worked):
    alter(worked, "PRAGMA user_version = 7")
    with pytest.raises(InputError, match=r"grid\.case: case format 7 is newer"):
        Case.open(worked)


def test_other_files_are_refused_and_left_alone(tmp_path, worked):
    alter(tmp_path / "other.db", "CREATE TABLE facts (name)")
    (tmp_path / "empty").touch()
    (tmp_path / "notes.txt").write_text("not a case " * 50)
    (tmp_path / "cut.case").write_bytes(worked.read_bytes()[:100_000])
    causes = dict.fromkeys(["other.db", "empty", "notes.txt"], "not a case file") | {"cut.case": "damaged"}
    for name, cause in causes.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            Case.open(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_an_untouched_case_is_intact(worked):
    with Case.open(worked) as case:
        assert verify(worked) == (None, 3, 24, case.log[-1].hash, ())


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("UPDATE log SET operator = 'other' WHERE number >= 2", "log entry 2 was altered"),
        ("UPDATE log SET action = 'accept' WHERE number = 1", "log entry 1 was altered"),
        ("UPDATE log SET time = '2001' WHERE number = 3", "log entry 3 was altered"),
        ("UPDATE log SET confidence = 0.123 WHERE number = 2", "log entry 2 was altered"),
        ("UPDATE log SET detail = x'ff' WHERE number = 2", "log entry 2 was altered"),
        ("UPDATE log SET operator = CAST(x'ff' AS TEXT) WHERE number = 2", "log entry 2 was altered"),
        ("DELETE FROM log WHERE number = 2", "log entry 2 was removed"),
        ("DELETE FROM log WHERE number = 3", "log entry 3 was removed"),
        ("DELETE FROM log", "log entry 1 was removed"),
        ("UPDATE blobs SET data = x'00' WHERE rowid = 3", "the stored scan .*png was altered"),
        ("DELETE FROM blobs WHERE rowid = 3", "the stored scan .*png is missing"),
        ("UPDATE blobs SET data = x'00' WHERE name = 'lot/0/fragment/4'", "picture of .* was altered"),
        ("UPDATE blobs SET data = x'00' WHERE name = 'lot/0/pile'", "pile was altered"),
        ("UPDATE working SET data = x'00' WHERE name = 'batch/0/division'", "division was altered"),
        ("DELETE FROM blobs WHERE name = 'lot/0/layout'", "removed or replaced"),
        ("UPDATE changes SET json = json || ' ' WHERE number = 1", "layout of log entry 1 was altered"),
        ("DELETE FROM changes", "layout of log entry 1 was altered"),
        ("UPDATE facts SET json = replace(json, 'input', 'other') WHERE name = 'scans'", "list of scans"),
        ("UPDATE facts SET json = '[[1, 2, 3, 0]]' WHERE name = 'skipped'", "list of scans"),
        ("DROP TABLE log", "no such table"),
    ],
)
def test_verify_names_the_first_thing_altered(worked, script, finding):
    alter(worked, script)
    assert re.search(finding, verify(worked).altered)


def test_only_a_head_noted_elsewhere_shows_a_chain_rewritten_with_care(worked):
    noted = verify(worked).head
    with closing(sqlite3.connect(worked)) as db, db:
        (*_, previous), (*row, _) = db.execute("SELECT * FROM log WHERE number >= 2").fetchall()
        row[2] = "other"
        forged = seal(previous, *row)
        db.execute("UPDATE log SET operator = 'other', hash = ? WHERE number = 3", (forged,))
        db.execute("UPDATE facts SET json = ? WHERE name = 'head'", (f'[3, "{forged}"]',))
    assert verify(worked).altered is None
    assert "does not pass through" in verify(worked, head=noted).altered
    assert verify(worked, head=previous).altered is None
