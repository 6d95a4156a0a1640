"""A batch that is too large for one part."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import engine
from engine import shreds
from engine.case.working import BatchShelf, workshop_for
from engine.evaluate import measure, read_truth
from engine.model import join_at
from engine.parts import districts
from engine.parts.division import Division
from engine.parts.layouts import unplaced
from engine.parts.sketches import Sketches
from engine.parts.strangers import without_strangers
from engine.shreds import shortlisting
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import text_page
from engine.work import silent

MACHINE = Shredding(crosscut=(13, 72), stagger=0.4, pattern="alternating", damage=0.5, bend=1, turn=True)
PART = 120


class Bag(NamedTuple):
    measures: dict
    division: Division
    pairs: set
    documents: np.ndarray
    blank: np.ndarray
    gauge: dict
    sketches: np.ndarray
    path: Path

    def shortlist(self, styles, open_sides=True, asking=True):
        count = len(self.sketches)
        masks = np.broadcast_to(open_sides, (count, 4)), np.broadcast_to(asking, count)
        return shreds.shortlist(self.sketches, self.gauge, styles, *masks, silent)

    @property
    def styles(self):
        return np.float32(10 * self.documents[:, None] + np.linspace(0, 1, len(self.documents))[:, None])


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("page") for _ in range(2)]
    for seed, folder in enumerate(folders):
        page = text_page(np.random.default_rng(seed), size=(520, 740), type_size=20 + 7 * seed)
        shred_pictures([page], folder, MACHINE, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shreds, "PART", PART)
        case = engine.solve([folder / "input" for folder in folders], folders[0] / "case")
    with case:
        truth, fragments = read_truth([each / "truth.json" for each in folders], case), list(case.fragments())
        gauge = shreds.gauge(fragments[::2], case.settings)
        return Bag(
            measure(case.layout, truth),
            case.recorder.working.batch(0).division,
            {frozenset(pair[:2]) for pair in truth.pairs if pair.inked},
            np.isin(np.arange(len(fragments)), list(truth.documents[1])),
            case.record.pile.blank,
            gauge,
            shreds.sketch(fragments, gauge),
            folders[0] / "case",
        )


def pairs_in(joins):
    return set(map(frozenset, joins[["a", "b"]].tolist()))


def test_a_bag_is_solved_in_parts_and_its_pages_stay_apart(bag):
    assert len(bag.division.parts) > 1
    assert max(len(part.members) for part in bag.division.parts) <= PART
    assert bag.measures["inked"] >= 0.85
    assert bag.measures["apart"] == 1


def test_reassembling_a_bag_keeps_its_decisions(bag, tmp_path, monkeypatch):
    monkeypatch.setattr(shreds, "PART", PART)
    with engine.Case.open(shutil.copy(bag.path, tmp_path)) as case:
        accepted, rejected = (join_at(case.layout.joins, row) for row in (0, 40))
        case.accept(accepted)
        case.reject(rejected)
        case.reassemble()
        joined = pairs_in(case.layout.joins)
    assert frozenset(accepted[:2]) in joined
    assert frozenset(rejected[:2]) not in joined
    assert len(joined & bag.pairs) > 0.8 * len(bag.pairs)


def test_the_shortlist_holds_most_neighbours_and_its_likely_joins_are_mostly_true(bag, monkeypatch):
    monkeypatch.setattr(shortlisting, "CELL", 60)
    listed = bag.shortlist(bag.styles)
    assert len(listed) < 25 * len(bag.sketches)
    assert len(pairs_in(listed) & bag.pairs) > 0.6 * len(bag.pairs)
    likely = pairs_in(listed[(listed["confidence"] > 0.8) & (listed["side"] % 2 == 0)])
    assert len(likely & bag.pairs) > 0.8 * len(likely) > 20
    assert not bag.blank[np.r_[listed["a"], listed["b"]]].any()


def test_only_open_sides_are_shortlisted_and_only_for_those_who_ask(bag):
    asking = np.arange(len(bag.sketches)) % 10 == 0
    listed = bag.shortlist(bag.styles, [True, False, True, False], asking)
    assert len(listed)
    assert not (listed["side"] % 2).any()
    assert (asking[listed["a"]] | asking[listed["b"]]).all()
    assert not len(bag.shortlist(bag.styles, open_sides=False))


def test_shreds_of_one_style_are_still_shortlisted(bag):
    listed = bag.shortlist(np.zeros_like(bag.styles), asking=np.arange(len(bag.sketches)) < 20)
    assert pairs_in(listed) & bag.pairs


@pytest.fixture
def with_strays(bag):
    """The bag's sketches, its joins less those of every ninth shred, and a shortlist for the open edges."""
    with engine.Case.open(bag.path, read_only=True) as case:
        shelf = BatchShelf(case.record.store, 0, "staggered")
        sketches = Sketches.of(workshop_for(case.record, shelf, "staggered", silent), bag.division)
        joins = case.layout.joins
        held = joins[(joins["a"] % 9 > 0) & (joins["b"] % 9 > 0)]
        yield sketches, held, sketches.shortlist(sketches.open_sides(held), np.ones(len(bag.blank), bool))


@pytest.mark.parametrize("district", [1000, 90])
def test_gathering_brings_strays_back_to_their_own_page(bag, with_strays, district, monkeypatch):
    monkeypatch.setattr(districts, "DISTRICT", district)
    sketches, held, listed = with_strays
    joins = districts.gathered(sketches, held, listed)
    assert pairs_in(held) <= pairs_in(joins)
    lost = bag.pairs - pairs_in(held)
    assert len(lost & pairs_in(joins)) > (0.6 if district > len(bag.blank) else 0.3) * len(lost) > 10
    assert (bag.documents[joins["a"]] == bag.documents[joins["b"]]).mean() > 0.98


def test_gathering_needs_no_joins_to_start_from(bag, with_strays):
    sketches, held, listed = with_strays
    assert pairs_in(districts.gathered(sketches, held[:0], listed)) & bag.pairs


def test_gathering_makes_no_cluster_that_a_part_could_not_hold(with_strays, monkeypatch):
    sketches, held, listed = with_strays
    most = np.bincount(sketches.units(held)).max()
    monkeypatch.setattr(shreds, "PART", most)
    assert np.bincount(sketches.units(districts.gathered(sketches, held, listed))).max() == most


@pytest.mark.parametrize(
    ("own", "confidence", "stays"), [(True, 0.95, True), (False, 0.95, False), (False, 1, True)]
)
def test_a_doubtful_join_to_a_stranger_becomes_a_question(bag, with_strays, own, confidence, stays):
    sketches, held, _ = with_strays
    held = held[held["confidence"] > 0.99]
    units = sketches.units(held)
    core = np.flatnonzero(units == np.bincount(units).argmax())
    loose = (np.bincount(units)[units] == 1) & ((bag.documents == bag.documents[core[0]]) == own)
    # Each document gets a style of its own, so that the test does not hang on how alike the two look.
    styles = sketches.styles.copy()
    for document in False, True:
        pieces = np.flatnonzero(bag.documents == document)
        styles[pieces] = styles[pieces[styles["weight"][pieces].argmax()]]
    join = held[:1].copy()
    join["a"], join["b"], join["confidence"] = core[0], loose.argmax(), confidence
    before = replace(unplaced(len(units)), joins=np.r_[held, join])
    after = without_strangers(before, replace(sketches, styles=styles))
    assert (after.pages[loose.argmax()] == after.pages[core[0]]) == stays
    assert pairs_in(after.links) == (set() if stays else pairs_in(join))
    assert pairs_in(after.joins) | pairs_in(after.links) == pairs_in(before.joins)
