"""A case of every format ever released still opens whole. tests/fixtures/make_case.py makes them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import engine
from engine.case import format1
from engine.case.store import FORMAT
from tests.fixtures import make_case
from tests.laws import check_rules, same

FIXTURES = sorted(Path(make_case.__file__).parent.glob("format-*.case"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def kept(request, tmp_path):
    """A copy of the case, and what it gave when it was made."""
    stored = json.loads(request.param.with_suffix(".json").read_text())
    return shutil.copy(request.param, tmp_path), stored


def assert_holds(found, stored):
    """A later release may add fields, and round differently."""
    if isinstance(stored, dict):
        for name, value in stored.items():
            assert_holds(found[name], value)
    elif isinstance(stored, list):
        for pair in zip(found, stored, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(stored, abs=0.01) if isinstance(stored, float) else stored)


def comparable(readings):
    """The joins' order means nothing, and how a page is drawn is the export's own affair."""
    joins = sorted(readings["layout"]["joins"], key=lambda join: (join["a"], join["b"]))
    return readings | {"layout": readings["layout"] | {"joins": joins}, "pages": len(readings["pages"])}


def format_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def test_the_present_format_has_a_fixture():
    assert FORMAT in [format_of(path) for path in FIXTURES]


@pytest.mark.parametrize("upgraded", [False, True])
def test_it_opens_as_it_was_left_without_scoring_or_assembly(kept, tmp_path, monkeypatch, upgraded):
    path, stored = kept
    monkeypatch.setattr("engine.parts.workshop.solver_for", lambda _: pytest.fail("solved again"))
    if upgraded:
        engine.Case.open(path).close()
        assert format_of(path) == max(
            3, format_of(FIXTURES[0].with_name(Path(path).name))
        )  # until its next entry
    before, found = Path(path).read_bytes(), make_case.readings(path, tmp_path / "out")
    assert Path(path).read_bytes() == before
    assert stored["verify"]["altered"] is None
    if "cold" in path:
        assert_holds(found, {name: stored[name] for name in ("verify", "settings", "log")})
    else:
        assert_holds(comparable(found), comparable(stored))


def test_it_takes_more_decisions_and_gives_them_back(kept):
    path, stored = kept
    with engine.Case.open(path, operator="desk-1") as case:
        assert ["applied as edits" in notice for notice in case.notices] == [True] * ("cold" in path)
        start = case.layout
        check_rules(case)
        assert case.reject(case.questions(1)[0].join).number == len(stored["log"]) + 1
        case.reassemble()
        check_rules(case)
        case.undo(), case.undo()
        assert same(case.layout, start)
        for entry in reversed(case.audit.standing("turn-page", "nudge", "border", "reject", "accept", "add")):
            case.revert(entry.number)
            check_rules(case)
        assert case.status().aside == len(case.retired) > 0
    assert engine.verify(path, head=stored["verify"]["head"]).altered is None


def test_it_can_be_signed_and_keeps_its_head_and_its_pages_numbers(kept, ssh_key, tmp_path):
    path, stored = kept
    with engine.Case.open(path, operator="desk-1") as case:
        numbers = case.page_numbers
        assert numbers == list(range(1, case.layout.page_count + 1))
        signed = case.sign(ssh_key("desk-1"))
        assert case.recorder.ledger.sealed_from <= signed.detail["through"] == signed.number - 1
    with engine.Case.open(path) as case:
        assert (case.page_numbers, format_of(path)) == (numbers, FORMAT)
        assert (
            engine.verify(path, head=stored["verify"]["head"], signers=tmp_path / "signers").altered is None
        )
        case.store.db.execute("""UPDATE facts SET json = '["planted"]' WHERE name = 'notes'""")
    assert "notes" in engine.verify(path).altered


def test_format_2_is_refused_by_name(tmp_path):
    with closing(sqlite3.connect(path := shutil.copy(FIXTURES[-1], tmp_path))) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(engine.InputError, match="format 2 was never released"):
        engine.Case.open(path)


def test_a_migration_that_is_cut_short_leaves_format_1(tmp_path, monkeypatch):
    path = shutil.copy(FIXTURES[0], tmp_path)
    monkeypatch.setattr(format1, "now", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        engine.Case.open(path)
    assert Path(path).read_bytes() == FIXTURES[0].read_bytes()


def test_verify_covers_the_layout_that_was_carried_over(tmp_path):
    path = shutil.copy(FIXTURES[0], tmp_path)
    with engine.Case.open(path) as case:
        case.note("the first entry since")
        case.store.db.execute("UPDATE facts SET json = replace(json, 'edits', 'x') WHERE name = 'migration'")
    assert "carried over" in engine.verify(path).altered
