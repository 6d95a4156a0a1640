"""Documents are proposed from the words of their pages."""

import json
import random
import re

import numpy as np
import pytest

import engine
from engine.reading import Word
from engine.reading.cues import cues_of
from engine.reading.ordering import grouped
from engine.reading.stored import keep, poses_of
from engine.reading.words import BREAK
from tests.reports import Report


def typed(
    topic, head="", foot="", *, first="The", last="end.", pitch=25, width=12, piece=0, letters="abcdefghij"
):
    """A page of made-up words, which pages of one `topic` share. What follows a tab is set flush right."""
    rng = random.Random(topic)
    terms = ["".join(rng.choices(letters, k=5)) for _ in range(40)]
    rng.seed(f"{head}{foot}{first}{last}")
    lines = {row: rng.choices(terms, k=width) for row in range(3, 13)}
    lines[3][0], lines[12][-1] = first, last
    words = []
    for row, line in ({0: head} | {row: " ".join(line) for row, line in lines.items()} | {16: foot}).items():
        left, _, right = line.partition("\t")
        for found in re.finditer(r"\S+", left + right.rjust(6 * width - 1 - len(left))):
            box = 10 * found.start(), pitch * row, 10 * found.end(), pitch * row + 15
            words.append(Word(found[0], 0.9, 0, row, box, (piece,)))
    return words


def proposed(pages):
    """The same whatever order they are given in."""
    order = random.Random(0).sample(range(len(pages)), len(pages))
    return sorted([order[n] for n in group] for group in grouped([cues_of(pages[n]) for n in order]))


NUMBERED = {  # by head and foot
    ("Chapter 4: Terms\t12", ""): 12,
    ("12\tCHAPTER 4. TERMS", ""): 12,
    ("3 Terms", "- 7 -"): 7,
    ("", "Page 3 of 7"): 3,
    ("2 Parties", "Harbour lease, page 5"): 5,
    ("Guide 8 / 57", ""): 8,
    ("Guide\t54 /", ""): 54,
    ("Guide\t5l", ""): 51,
    ("Accounts for 2019", ""): None,
}


def number_on(words):
    return next((folio.number for folio in cues_of(words).folios), None)


def test_the_printed_number_is_found():
    assert {margins: number_on(typed(0, *margins)) for margins in NUMBERED} == NUMBERED


def test_a_second_reading_of_a_cut_number_counts():
    *words, number = typed(0, foot="\t11")
    assert number_on([*words, number._replace(text="ia", other="11", confidence=0.2)]) == 11


def test_a_figure_beside_a_hole_may_have_lost_a_digit():
    *words, number = typed(0, foot="\t5")
    _, top, right, bottom = number.box
    holes = [number._replace(text=BREAK, box=(x, top, x + 24, bottom)) for x in (right + 1, right + 20)]
    assert [cues_of([*words, number, hole]).folios[0].cut for hole in holes] == [True, False]


def test_a_page_that_was_fed_aslant_has_the_same_cues():
    level = typed(0, "Harbour lease\t12", width=20)
    aslant = [
        word._replace(box=tuple(np.add(word.box, np.array([0, 1, 0, 1]) * word.box[0] / 40)))
        for word in level
    ]
    assert number_on(aslant) == 12 and cues_of(aslant).heads == ["Harbour lease"]
    assert cues_of(aslant).measures[:4] == pytest.approx(cues_of(level).measures[:4], rel=0.01)


def test_headings_order_pages_whose_numbers_are_lost():
    numbers = "", "", 6, 7, ""
    pages = [typed(0, f"Harbour lease\t{n}", first=f"2.{at + 1} Terms") for at, n in enumerate(numbers)]
    assert proposed(pages) == [[0, 1, 2, 3, 4]]


def test_documents_in_one_type_with_the_same_numbers_are_told_apart():
    pages = [typed(topic, foot=str(number)) for topic in ("lease", "will") for number in (4, 5, 6)]
    strangers = [typed("memo", foot="7", pitch=31, width=9), typed("note", pitch=36)]
    assert proposed([*pages, *strangers]) == [[0, 1, 2], [3, 4, 5]]


def test_a_page_whose_number_is_lost_fills_the_gap():
    assert proposed([typed(0, f"Harbour lease {number}") for number in (8, 9, "", 11)]) == [[0, 1, 2, 3]]


@pytest.mark.parametrize("read", [(83, 34, 85, 36), (33, 34, 35, 6), ("", 34, "", 36, 37)])
def test_misread_numbers_are_outvoted(read):
    pages = [
        typed(0, "Harbour lease", f"\t{number}", first=f"2.{n + 1} Terms") for n, number in enumerate(read)
    ]
    assert proposed(pages) == [list(range(len(read)))]


def test_a_stranger_with_the_next_number_is_left_out():
    pages = [typed("lease", f"Harbour lease\t{number}") for number in (4, 5, 6)]
    assert proposed([*pages, typed("will", foot="\t7", width=10)]) == [[0, 1, 2]]


def test_excerpts_that_lie_far_apart_are_two_documents_and_a_lost_page_parts_none():
    pages = [typed(0, f"Harbour lease\t{number}") for number in (4, 5, 7, 8, 61, 62, 63)]
    assert proposed(pages) == [[0, 1, 2, 3], [4, 5, 6]]


def test_numbered_letters_on_one_letterhead_stay_apart():
    pages = [typed(topic, "Harbour Holdings", f"Page {number}") for topic in "abc" for number in (1, 2)]
    assert proposed(pages) == [[0, 1], [2, 3], [4, 5]]


def test_front_matter_comes_first():
    pages = [typed(0, f"Harbour lease\t{number}") for number in ("ii", "iii", 1, 2)]
    assert proposed(pages) == [[0, 1, 2, 3]]


def test_writing_without_spaces_is_grouped_too():
    han = [chr(0x4E00 + n) for n in range(500)]
    pages = [typed(topic, foot=str(number), letters=han) for topic in "ab" for number in (4, 5)]
    assert proposed(pages) == [[0, 1], [2, 3]]


def test_sentences_that_run_on_order_pages_without_numbers():
    ends = [("Dear", "and"), ("then", "faithfully.")]
    assert proposed([typed(0, "Harbour Holdings", first=a, last=b) for a, b in ends]) == [[0, 1]]


def test_whole_letters_on_one_letterhead_stay_apart():
    assert proposed([typed(0, "Harbour Holdings", first=name) for name in ("Sir", "Madam", "All")]) == []


def test_a_scrap_is_no_page():
    assert cues_of(typed(0, foot="3")[:10]) is None


def test_a_proposal_is_marked_until_a_person_accepts_it(fresh_case, run, tmp_path):
    with engine.Case.open(fresh_case("two pages")) as case:
        members = [case.layout.members(page) for page in (0, 1)]
        read = [typed(0, f"Lease {9 - page}", piece=int(members[page][0])) for page in (0, 1)]
        keep(
            case,
            "eng",
            [(poses_of(case.layout, own), words) for own, words in zip(members, read, strict=True)],
        )

    def exported(*options):
        run("export", case.path, "--out", out := tmp_path / f"out-{len(list(tmp_path.iterdir()))}", *options)
        return json.loads((out / "layout.json").read_text())["documents"], Report(out / "report.html").text

    document = {"name": "Lease (from page 2)", "pages": [2, 1], "tags": []}
    listed, report = exported()
    assert (
        listed == [document | {"proposed": True}]
        and "Proposed: Lease" in report
        and "A person put" not in report
    )
    assert exported("--pages", 1)[0] == [] and run("document", case.path)[1] == ""
    assert run("document", case.path, "--propose")[1] == "Proposed: Lease (from page 2): pages 2, 1\n"
    assert run("document", case.path, "--accept", "--propose")[1] == "Lease (from page 2): pages 2, 1\n"
    assert "as the program proposed" in run("log", case.path)[1]
