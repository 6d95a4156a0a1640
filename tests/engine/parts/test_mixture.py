import numpy as np

from engine.model import JOINS
from engine.parts.grouping import Graph
from engine.parts.mixture import by_style

PAGES, EACH = 4, 80
PAGE_OF = np.arange(PAGES * EACH) // EACH
SINGLES, EVERYONE = np.arange(len(PAGE_OF)), np.ones(len(PAGE_OF), bool)


def graph(spread, unstyled=()):
    """Each piece has weak joins with a few others of its page."""
    rng = np.random.default_rng(0)
    places = spread * rng.normal(size=(PAGES, 8))[PAGE_OF] + rng.normal(size=(len(PAGE_OF), 8))
    joins = np.zeros(3 * len(PAGE_OF), JOINS)
    joins["a"], joins["confidence"] = np.tile(SINGLES, 3), 0.3
    joins["b"] = EACH * PAGE_OF[joins["a"]] + rng.integers(EACH, size=len(joins))
    weights = np.float32(~np.isin(SINGLES, unstyled))
    return Graph(joins, np.full(len(PAGE_OF), 2 / EACH), np.float32(places) * weights[:, None], weights, None)


def test_pages_are_told_apart_and_a_piece_with_no_style_follows_its_joins():
    labels = by_style(graph(4, unstyled=[5, 100]), SINGLES, EVERYONE, 1000)
    assert len(set(zip(labels.tolist(), PAGE_OF.tolist(), strict=True))) == len(set(labels)) == PAGES


def test_clusters_take_in_their_strays():
    units = np.where(SINGLES % EACH < 50, PAGE_OF, PAGES + SINGLES)
    labels = by_style(graph(4), units, ~EVERYONE, 1000)
    assert len(set(zip(labels.tolist(), PAGE_OF.tolist(), strict=True))) == len(set(labels)) == PAGES


def test_no_group_is_too_large_and_no_unit_is_parted_when_all_look_alike():
    labels = by_style(graph(0), SINGLES // 2, EVERYONE, 25)
    assert np.bincount(labels).max() <= 25
    assert (labels[::2] == labels[1::2]).all()


def test_blank_pieces_stay_alone():
    assert len(set(by_style(graph(4, unstyled=SINGLES), SINGLES, EVERYONE, 1000))) == len(SINGLES)
