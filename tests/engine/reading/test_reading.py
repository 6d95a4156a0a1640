import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

import engine
from engine import reading
from engine.compose import Canvas, frame_of
from engine.compose.patches import patch_of
from engine.intake.decode import Scan
from engine.model import Pile, Pose, join_at
from engine.reading.mending import mended
from engine.reading.passes import merged
from engine.reading.recognition import words_on
from engine.reading.stored import keep
from engine.reading.tesseract import Recognised


def corner_of(case):
    return case.layout.poses[case.layout.members(0), :2].min(0) - case.pile.sizes[0] / 2


def test_words_lie_on_their_pieces(read, letter):
    assert reading.as_lines(reading.page_words(read, 0))[0] == "The transfer reached our account on Monday,"
    (hit,) = (hit for hit in reading.search(read, "September") if hit.text == "September,")
    left, _, right, _ = box = letter[1]["September,"]
    assert np.subtract(hit.box, np.tile(corner_of(read), 2)) == pytest.approx(box, abs=7)
    strips = sorted(read.layout.members(0), key=lambda index: read.layout.pose(index).x)
    assert set(hit.fragments) == set(strips[int(left + 4) // 60 : int(right - 4) // 60 + 1])


@pytest.mark.parametrize(
    ("typed", "text", "errors"),
    [
        ("MONDAY", "Monday,", 0),
        ("44171284", "4417-1234.", 1),
        ("sepdembar", "September,", 2),
        ("mandey", "Monday,", 2),
        ("audit. Please", "audit. Please", 0),
    ],
)
def test_search_forgives_a_letter_or_two(typed, text, errors, read):
    hit = reading.search(read, typed)[0]
    assert (hit.page, hit.text, hit.errors, hit.found_in) == (0, text, errors, "text")
    assert bool(reading.search(read, typed, exact=True)) == (errors == 0)


@pytest.mark.parametrize(
    "typed",
    ['"', "*", "zebra OR account", "NEAR(a b)", "pairs:x", "'; DROP TABLE log; --", "%", "\0", "\udce9"],
)
def test_what_is_typed_is_never_syntax(typed, read):
    assert reading.search(read, typed) == []


def test_of_two_readings_the_surer_stands_and_both_are_found(unread):
    def word(text, confidence, left, line=0):
        return Recognised(text, confidence, (left, 40 * line, left + 80, 40 * line + 20), 0, line)

    first = [word("Hxxbxxr", 0.2, 0), word("ledger", 0.9, 100)]
    words = merged(first, [word("Harbour", 0.8, 2), word("lodges", 0.5, 101), word("missed", 0.9, 0, line=1)])
    assert reading.as_lines(words) == ["Harbour ledger", "", "missed"]
    placed = [reading.Word(w.text, w.confidence, w.paragraph, w.line, w.box, (3,), w.other) for w in words]
    keep(unread, "eng", [({3: unread.layout.pose(3)}, placed)])
    assert [(hit.text, hit.context) for hit in reading.search(unread, "lodges")] == [
        ("lodges", "Harbour lodges")
    ]
    assert [hit.text for hit in reading.search(unread, "ledges")] == ["ledger"]
    assert reading.search(unread, "lodges", exact=True) == []


def test_notes_and_names_are_found_without_tesseract(unread):
    unread.note("Stained with coffee (50%)", 3)
    unread.name_page(0, "Harbour letter")
    assert [hit[:5] for hit in reading.search(unread, "cofee")] == [
        (0, *["Stained with coffee (50%)"] * 2, (3,), "note")
    ]
    assert len(reading.search(unread, "%)")) == 1
    assert [hit.fragments for hit in reading.search(unread, unread.names[5])] == [(5,)]
    assert [hit.text for hit in reading.search(unread, "harbor")] == ["Harbour letter"]
    with pytest.raises(engine.InputError, match="apt install tesseract-ocr"):
        reading.read_pages(unread)


def test_only_changed_pages_are_read_again(fresh_case, stand_in):
    runs = stand_in("word")
    with engine.Case.open(fresh_case("two pages")) as case:
        reading.read_pages(case)
        case.accept(join_at(case.layout.joins, 0))
        reading.read_pages(case)
        assert (runs(), reading.unread_pages(case)) == (["eng"] * 2, [])
        case.turn_page(1)
        assert reading.unread_pages(case) == [1]
        reading.read_pages(case)
        assert len(runs()) == 3
        reading.read_pages(case, language="deu")
        case.turn_page(0)
        reading.read_pages(case)
        assert runs()[3:] == ["deu"] * 3
        assert len(reading.search(case, "word")) == 2
        with pytest.raises(engine.InputError, match="no language 'fra'; it has deu, eng"):
            reading.read_pages(case, language="eng+fra")
    assert engine.verify(case.path).altered is None


@pytest.mark.parametrize(("english", "german", "chosen"), [(85, 92, "deu"), (85, 86, "eng"), (30, 50, "eng")])
def test_a_page_is_read_in_the_language_that_clearly_suits_it(
    english, german, chosen, unread, stand_in, monkeypatch
):
    def sample(grey, language, *_):
        return [Recognised("Wort", {"eng": english, "deu": german}[language] / 100, (0, 0, 9, 9), 0, 0)]

    runs = stand_in("Wort")
    monkeypatch.setattr("engine.reading.choosing.recognise", sample)
    reading.read_pages(unread)
    assert runs() == [chosen] and reading.page_languages(unread, [0]) == {0: chosen}


def test_words_follow_their_pieces_until_those_part(read):
    (before,) = (hit for hit in reading.search(read, "shipment") if hit.text == "shipment")
    was = np.reshape(before.box, (2, 2)) - corner_of(read)
    size = 60 * len(read.layout.members(0)), 1020
    read.turn_page(0)
    (turned,) = (hit for hit in reading.search(read, "shipment") if hit.text == "shipment")
    assert turned.fragments == before.fragments
    assert np.reshape(turned.box, (2, 2)) - corner_of(read) == pytest.approx(size - was[::-1], abs=4)
    read.set_aside(before.fragments[0])
    assert "shipment" not in [hit.text for hit in reading.search(read, "shipment")]
    assert "Monday," in [hit.text for hit in reading.search(read, "Monday")]


@pytest.mark.parametrize("state", ["read", "unread"])
def test_a_case_that_cannot_be_written_is_read_in_memory(state, request, stand_in):
    path = request.getfixturevalue(state).path
    before, _ = path.read_bytes(), stand_in("afresh")
    with engine.Case.open(path, read_only=True) as case:
        assert bool(reading.search(case, "Monday")) == (state == "read")
        reading.read_pages(case, language="deu")
        assert [hit.text for hit in reading.search(case, "afresh")] == ["afresh"]
    assert path.read_bytes() == before


def test_a_loose_piece_is_read_however_it_lies(tesseract, unread, letter):
    piece = letter[0][80:500]
    whole = replace(
        unread.fragment(0),
        picture=piece,
        mask=np.ones(piece.shape, bool),
        to_picture=np.eye(3)[:2],
        bend=np.zeros(0),
    )
    frame = frame_of({0: Pose(turn=math.radians(130))}, Pile.of([whole]), lambda _: whole)
    patch = patch_of(0, whole, Scan(0, piece, None, None), frame)._replace(fragment=400_000)
    _, words = words_on(Canvas(frame, [patch]), ["eng"], mend=False)
    assert {"transfer", "balance", "shipment"} <= {word.text for word in words}
    assert {word.fragments for word in words} == {(400_000,)}


def test_mending_restores_ink_that_a_blade_scraped_off_and_touches_nothing_else(letter):
    whole = 1 - cv2.GaussianBlur(
        cv2.resize(letter[0][80:501], None, None, 1.3, 1.3), (0, 0), 0.7
    ) / np.float32(255)
    ink, seams = whole.copy(), np.zeros_like(whole)
    for x in range(40, 900, 50):
        ink[:, x - 1 : x + 2], seams[:, x] = 0, 1
    result = mended(ink, seams)
    assert np.square(result - whole).sum() < 0.4 * np.square(ink - whole).sum()
    assert np.array_equal(result[:, 50:80], ink[:, 50:80].clip(0, 1))
