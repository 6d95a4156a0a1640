"""A case of every format ever released still opens whole. tests/fixtures/make_case.py makes them."""

import json
import shutil
from pathlib import Path

import pytest

import engine
from engine.case.store import FORMAT
from engine.model import join_at
from tests.fixtures import make_case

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


def test_the_present_format_has_a_fixture():
    assert f"format-{FORMAT}" in [path.stem for path in FIXTURES]


def test_it_opens_as_it_was_left_without_reassembly(kept, tmp_path, monkeypatch):
    path, stored = kept
    monkeypatch.setattr("engine.case.arrange.kind_of_paper", lambda _: pytest.fail("reassembled"))
    assert stored["verify"]["altered"] is None
    assert_holds(make_case.readings(path, tmp_path / "out"), stored)


def test_it_takes_one_more_decision(kept):
    path, stored = kept
    joins = stored["layout"]["joins"]
    accepted = {frozenset((join["a"], join["b"])) for join in joins if join["status"] == "accepted"}
    with engine.Case.open(path, operator="desk-3") as case:
        rejected = next(question.join for question in case.questions() if question.made)
        assert case.reject(rejected).number == len(stored["log"]) + 1
        table = case.settle().joins
        made = [join_at(table, row) for row in range(len(table))]
        assert not any(case.constraints.forbids(join, case.pile) for join in made)
        assert set() < accepted < {frozenset(case.words(join)[:2]) for join in made}
    assert engine.verify(path, head=stored["verify"]["head"]).altered is None
