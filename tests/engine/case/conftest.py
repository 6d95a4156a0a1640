import numpy as np
import pytest

from engine import cut
from engine.case import Case, zones
from engine.evaluate import read_truth
from engine.model import Constraints, Layout
from engine.work import silent
from tests.handmade import write_case


@pytest.fixture
def case(fresh_case):
    with Case.open(fresh_case(), operator="first") as opened:
        yield opened


@pytest.fixture
def colleague(case):
    with Case.open(case.path, operator="second") as opened:
        yield opened


@pytest.fixture
def at(case):
    """The grid's fragments by row and column, as first solved."""
    assert case.status().placed == 24
    poses = case.layout.poses
    return np.lexsort((poses[:, 0], poses[:, 1].round())).reshape(4, 6).tolist()


@pytest.fixture
def two_zones(pile, tmp_path, monkeypatch):
    """Two small pages, each assembled apart and a zone of its own, as in a large case."""
    monkeypatch.setattr(zones, "ONE_ZONE_UP_TO", 30)
    monkeypatch.setattr(zones, "ZONE_SIZE", 30)
    with Case.open(pile("two pages") / "solved.case") as case:
        pages = zones.Unions(48)
        for pair in read_truth([pile("two pages") / "truth.json"], case).pairs:
            pages.unite(pair.a, pair.b)
        second = pages.labels() > 0
        one, other = (
            cut.assemble(case.pile, case.evidence, case.settings, Constraints(), np.flatnonzero(half), silent)
            for half in (~second, second)
        )
        layout = Layout(
            np.where(other.pages < 0, one.pages, other.pages + one.page_count),
            np.where(second[:, None], other.poses, one.poses),
            np.concatenate([one.joins, other.joins]),
            np.concatenate([one.links, other.links]),
        )
        assert layout.page_count == 2
        return write_case(
            tmp_path / "z.case", list(case.fragments()), case.evidence, case.settings, layout=layout
        )
