"""A case that was altered is found out, exports nothing and takes no entry."""

import hashlib
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

import engine
import samples
from engine.case.log import seal
from engine.case.store import Damaged
from engine.reading import Word
from engine.reading.stored import keep, poses_of
from engine.simulate import Shredding, shred_pages


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """A tiny case with something in every table and fact."""
    folder = tmp_path_factory.mktemp("worked")
    Image.open(samples.PAGES["text"]).crop((60, 60, 276, 240)).save(folder / "page.png")
    files = sorted(shred_pages([folder / "page.png"], folder, Shredding(2, 3)))
    for name in ("first.zip", "second.zip"):
        (folder / name).touch()
    engine.solve([*files[:-1], folder / "first.zip"], folder / "a.case").close()
    engine.add(folder / "a.case", [files[-1], folder / "second.zip"])
    with engine.Case.open(folder / "a.case", operator="first") as case:
        case.accept(next(question.join for question in case.questions() if question.made))
        case.turn_page(0)
        members = case.layout.members(0)
        word = Word("4417-1234", 0.9, 0, 0, (0, 0, 90, 20), (int(members[0]),))
        keep(case, "eng", [(poses_of(case.layout, members), [word])])
        case.desk.remember({"trail": []})
        case.store.db.execute("INSERT INTO claims VALUES ('session', 'other', 'host', 1, 0, 1, 0)")
    return folder / "a.case"


def altered(source, target, *statements):
    with closing(sqlite3.connect(shutil.copy(source, target))) as db, db:
        db.create_function("sha256", 1, lambda data: hashlib.sha256(data).hexdigest())
        for statement in statements:
            db.execute(*statement)
    return target


def other_values(value):
    """The value with one thing in it changed, in every way that keeps its shape."""
    if isinstance(value, dict):
        yield from (value | {key: other} for key in value for other in other_values(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:-1], other] for last in value[-1:] for other in other_values(last))
        yield from [value[:-1], value + value[-1:]] if value else [["planted"]]
    else:
        yield (
            value + "1"
            if isinstance(value, str)
            else not value
            if isinstance(value, bool)
            else (value or 0) + 1
        )


def alterations(path):
    """Of each fact, and of each column of every kind of row. A forger also mends the hash beside a blob."""
    with closing(sqlite3.connect(path)) as db:
        for name, text in db.execute("SELECT * FROM facts").fetchall():
            yield [("DELETE FROM facts WHERE name = ?", [name])]
            for other in other_values(json.loads(text)):
                yield [("UPDATE facts SET json = ? WHERE name = ?", [json.dumps(other), name])]
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'facts'")
        for (table,) in tables.fetchall():
            rows = db.execute(f"SELECT rowid, * FROM {table}")
            columns = [column[0] for column in rows.description[1:]]
            kinds = {re.sub("[0-9a-f]{6,}|[0-9]+$", "", str(row[1])): row for row in rows}
            assert kinds, f"nothing in {table} to alter"
            for rowid, *row in kinds.values():
                where = f"WHERE rowid = {rowid}"
                yield [(f"DELETE FROM {table} {where}",)]
                for column, value in zip(columns, row, strict=True):
                    other = (
                        value[:-1] + bytes([value[-1] ^ 1])
                        if isinstance(value, bytes)
                        else next(other_values(value))
                    )
                    yield [change := (f"UPDATE {table} SET {column} = ? {where}", [other])]
                    if column == "data":
                        yield [change, (f"UPDATE {table} SET sha256 = sha256(data) {where}",)]


def shown(path, out):
    with engine.Case.open(path, read_only=True) as case:
        return {file.name: file.read_bytes() for file in engine.export_case(case, out)}


def test_either_verify_fails_or_the_export_is_the_same(worked, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.export.report.now", lambda: "2030-01-01T00:00:00")
    monkeypatch.setattr("reportlab.rl_config.invariant", True)
    head, expected = engine.verify(worked).head, shown(worked, tmp_path / "out")
    assert b"4417-1234" in expected["page-001.txt"] and b"second.zip" in expected["report.html"]
    caught = harmless = 0
    for statements in alterations(worked):
        path = altered(worked, tmp_path / worked.name, *statements)
        if engine.verify(path, head=head).altered:
            caught += 1
        else:
            harmless += 1
            assert shown(path, tmp_path / "out") == expected, statements
    assert caught > 80 and harmless > 20


@pytest.mark.parametrize("mended", [False, True])
def test_a_case_with_an_altered_scan_exports_nothing_and_takes_no_entry(mended, worked, tmp_path):
    with engine.Case.open(worked, read_only=True) as case:
        scan, other = case.scans[:2]
        forged = case.source(other.sha256).data
    changes = [("UPDATE blobs SET data = ? WHERE name = ?", [forged, f"scan/{scan.sha256}"])]
    changes += [("UPDATE blobs SET sha256 = sha256(data)",)] * mended
    with engine.Case.open(altered(worked, tmp_path / "a.case", *changes)) as case:
        entries = case.log
        for use in (
            lambda: engine.export_case(case, tmp_path / "out"),
            lambda: case.note("more"),
            case.undo,
            lambda: case.source(scan.sha256),
        ):
            with pytest.raises(Damaged, match=f"the stored scan {scan.path} was altered"):
                use()
        assert case.log == entries and not (tmp_path / "out").exists()


def test_an_altered_entry_is_never_shown(worked, tmp_path):
    with pytest.raises(Damaged, match="log entry 2 was altered"):
        engine.Case.open(
            altered(worked, tmp_path / "a.case", ("UPDATE log SET operator = 'x' WHERE number = 2",))
        )


def rewritten(path, script):
    """Change the log, and work out every hash afresh."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(script)
        head, count = json.loads(db.execute("SELECT json FROM facts WHERE name = 'anchor'").fetchone()[0]), 0
        for count, *row, _ in db.execute("SELECT * FROM log").fetchall():
            head = seal(head, count, *row)
            db.execute("UPDATE log SET hash = ? WHERE number = ?", (head, count))
        db.execute("UPDATE facts SET json = ? WHERE name = 'head'", [json.dumps([count, head])])


@pytest.fixture
def signed(worked, ssh_key, run, tmp_path):
    path = shutil.copy(worked, tmp_path)
    assert run("sign", path, "--key", ssh_key("first desk"), "--operator", "first desk")[0] == 0
    return path


def test_verify_says_what_each_signature_covers(signed, run, tmp_path):
    run("note", signed, "later")
    status, out, _ = run("verify", signed, "--signers", tmp_path / "signers")
    assert (
        status == 0 and "signed by first desk up to entry 4" in out and "no signature covers entry 6" in out
    )
    assert out.split()[-1] == engine.verify(signed).head
    assert "log entry 5 is not a decision" in run("revert", signed, 5)[2]


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("UPDATE log SET operator = 'other' WHERE number = 2", "does not fit the log"),
        ("UPDATE log SET operator = 'other' WHERE number = 5", "does not fit the log"),
        (
            "UPDATE log SET operator = 'other' WHERE number = 2; DELETE FROM log WHERE number = 5",
            "no signature",
        ),
    ],
)
def test_a_log_rewritten_with_fresh_hashes_fails_its_signers(script, finding, signed, run, tmp_path):
    rewritten(signed, script)
    status, out, _ = run("verify", signed, "--signers", tmp_path / "signers")
    assert status == 1 and finding in out


def test_a_colleagues_key_does_not_sign_for_another(signed, ssh_key, run, tmp_path):
    run("sign", signed, "--key", ssh_key("second"), "--operator", "first desk")
    assert run("verify", signed)[0] == 0
    status, out, _ = run("verify", signed, "--signers", tmp_path / "signers")
    assert status == 1 and "the signature of first desk in log entry 6" in out and "does not give them" in out


def test_signing_without_a_usable_key_logs_nothing(signed, run, tmp_path):
    assert "ssh -A" in run("sign", signed)[2]
    assert "cannot sign with this key" in run("sign", signed, "--key", tmp_path / "signers")[2]
    assert run("verify", signed, "--signers", tmp_path / "absent")[0] == 2
    assert engine.verify(signed).entries == 5
