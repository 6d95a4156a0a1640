"""Asking what goes in a place."""

import pytest

from engine.case import Case, Filter
from engine.model import Side, join_at
from tests.laws import check_rules


@pytest.mark.parametrize("kind", ["grid", "strips", "staggered", "torn", "duplex"])
def test_what_was_split_off_heads_the_gallery_of_its_edge_and_goes_back(fresh_case, kind):
    with Case.open(fresh_case(kind)) as case:
        joins, before = case.layout.joins, case.layout
        join = join_at(joins, joins["score"].argmax())
        case.split(join)
        assert len(case.layout.joins) < len(joins)
        edges = [edge for edge in case.open_edges(join.a) if edge[:2] == (join.a, join.side)]
        heads = [offer for edge in edges for offer in case.gallery(*edge[:2], 2, near=edge.near)]
        offer = next(offer for offer in heads if offer.join.same_as(join, case.pile))
        assert (offer.lifts, offer.made, offer.alone) == (0, False, False)
        case.accept(offer.join, offer.confidence)
        check_rules(case)
        assert case.layout.page_count == before.page_count
        assert len(case.layout.members(case.layout.pages[join.a])) == len(
            before.members(before.pages[join.a])
        )
        assert 0 < offer.confidence < 1


def test_it_goes_as_deep_as_asked_and_leaves_out_what_was_rejected(case, at):
    offers = case.gallery(at[1][1], Side.RIGHT, 100)
    assert (offers[0].join.b, offers[0].made) == (at[1][2], True)
    assert len({offer.join.b for offer in offers}) == 23
    assert all(offer.lifts == 1 and offer.alone for offer in offers[1:])
    assert max(offer.confidence for offer in offers[1:]) < 0.1 < offers[0].confidence
    case.reject(offers[1].join)
    assert offers[1].join.b not in {offer.join.b for offer in case.gallery(at[1][1], Side.RIGHT, 100)}


def test_filters_narrow_it(case, at):
    def pieces(**only):
        return {offer.join.b for offer in case.gallery(at[1][1], Side.RIGHT, 100, Filter(**only))}

    assert pieces(ink=True) == pieces(same_shade=True) == pieces(batch=0) == pieces()
    assert pieces(ink=False) == pieces(batch=1) == pieces(margin_line=True) == set()
    assert at[2][2] not in pieces(page_edge=True)


def test_a_whole_page_is_open_only_round_its_rim_and_not_at_a_border(case, at):
    assert len(case.open_edges(at[0][0])) == 2 * (4 + 6)
    case.mark_border(at[0][2], Side.ABOVE)
    assert (at[0][2], Side.ABOVE) not in [edge[:2] for edge in case.open_edges(at[0][0])]
