"""No guess is shown as more than it is: a join's one probability, exchanges, and worse reassembly."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import engine
from engine.case import Case
from engine.editor.chances import LONG_SHOT
from engine.export import layout_document
from engine.export.uncertain import TINT, bracketed
from engine.model import UNPLACED, Side, join_at
from engine.reading import Word, as_lines
from tests.handmade import two_readings
from tests.laws import check_rules, same, unmoved


@pytest.fixture
def twins(pile, tmp_path):
    with Case.open(pile("two pages") / "solved.case", read_only=True) as solved:
        path, at = two_readings(solved, tmp_path / "twins.case")
    with Case.open(path) as case:
        yield case, at


def exchanges(case):
    return [found for question in case.questions(40) if (found := case.exchange(question.join))]


def test_an_exchange_is_one_question_and_accepting_it_makes_both_pages(twins):
    case, (one, other) = twins
    before, (exchange,) = case.layout, exchanges(case)
    assert case.exchange(exchange.made)[:2] == case.exchange(exchange.other)[:2]
    case.accept(exchange.other)
    check_rules(case)
    for left, right in (one, other), (other, one):
        page = case.layout.members(case.layout.pages[left[0, 0]])
        assert set(page) == {*left[:, :4].ravel(), *right[:, 4:].ravel()}
    assert not exchanges(case) and case.page_numbers == [1, 2]
    case.undo()
    assert same(case.layout, before)


@pytest.mark.parametrize("answer", ["accept the pages", "reject the exchange"])
def test_keeping_the_pages_settles_both_of_them(twins, answer):
    case, _ = twins
    before, (exchange,) = case.layout, exchanges(case)
    case.accept(exchange.made) if answer == "accept the pages" else case.reject(exchange.other)
    assert unmoved(case.layout, before) and not exchanges(case)
    assert not [piece for piece in layout_document(case)["fragments"] if piece.get("uncertain")]


def test_the_export_marks_the_parts_whose_page_is_uncertain(twins, tmp_path):
    case, at = twins
    engine.export_case(case, tmp_path / "out", read=False)
    marked = {case.index(f["id"]) for f in layout_document(case)["fragments"] if f.get("uncertain")}
    assert marked == {piece for page in at for piece in page[:, 4:].ravel() if not case.pile.blank[piece]}
    picture = np.array(Image.open(tmp_path / "out" / "page-001.png"))
    amber = (picture[..., 2] <= TINT[2]) & (picture[..., 0] > 240)
    left, right = np.split(amber, [amber.shape[1] * 2 // 3], axis=1)
    assert right.mean() > 0.3 > 10 * left.mean()
    assert Image.open(tmp_path / "out" / "plain-001.png").size == picture.shape[1::-1]
    assert "may belong to another page" in (tmp_path / "out" / "report.html").read_text()


def test_words_on_such_parts_are_bracketed():
    words = [Word(text, 1, 0, 0, (0, 0, 1, 1), (n,)) for n, text in enumerate(["pay", "GBP", "98", "now"])]
    assert as_lines(bracketed(words, {1, 2})) == ["pay [?GBP 98?] now"]


@pytest.mark.parametrize("kind", ["noisy", "staggered", "torn"])
def test_a_join_has_one_probability(fresh_case, kind):
    with Case.open(fresh_case(kind)) as case:
        joins = case.layout.joins
        join = join_at(joins, joins["score"].argmax())
        case.split(join)
        offers = case.gallery(join.a, join.side, 6)
        assert offers
        for offer in offers:
            listed = next(q for q in case.alternatives(offer.join) if q.join == offer.join)
            figures = listed.confidence, case.advice.rate(offer.join.swapped()).confidence
            assert figures == pytest.approx((offer.confidence,) * 2, abs=1e-3)
        assert case.accept(offers[0].join).confidence == pytest.approx(offers[0].confidence, abs=1e-3)


def test_being_the_best_left_is_no_evidence(case, at):
    piece, true = at[1][1], at[1][2]
    case.reject(case.find(case.names[piece], case.names[true], "right"))
    for _ in range(3):
        best = case.gallery(piece, Side.RIGHT, 1)[0]
        assert best.confidence <= LONG_SHOT and not best.made
        case.reject(best.join)


def test_reassembly_keeps_the_pages_that_it_would_make_worse(fresh_case, monkeypatch):
    with Case.open(fresh_case("two pages")) as case:
        whole = case.layout
        mended, spoilt = whole.members(0), whole.members(1)[:5]
        joins = whole.joins[np.isin(whole.joins["a"], mended)]
        case.split(join_at(joins, joins["score"].argmax()))
        pages = np.where(np.isin(np.arange(len(whole.pages)), spoilt), UNPLACED, whole.pages)
        joins = whole.joins[~np.isin(whole.joins["a"], spoilt) & ~np.isin(whole.joins["b"], spoilt)]
        result = replace(whole, pages=pages, joins=joins)
        monkeypatch.setattr("engine.case.reassembly.side_by_side", lambda _: result)
        case.reassemble()
        check_rules(case)
        assert np.bincount(case.layout.pages + 1).tolist() == np.bincount(whole.pages + 1).tolist()
        assert len(case.layout.joins) == len(whole.joins)


def test_a_page_that_loses_a_strip_is_not_joined_again_by_its_margins(fresh_case):
    with Case.open(fresh_case("strips")) as case:
        case.set_aside(int(np.argsort(case.layout.poses[:, 0])[7]))
        assert case.layout.page_count == 2
