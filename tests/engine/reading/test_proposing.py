"""Documents are proposed from the words of their pages."""

import json
import random

import pytest

import engine
from engine.reading import Word
from engine.reading.cues import cues_of
from engine.reading.proposing import grouped
from engine.reading.stored import keep, poses_of
from tests.reports import Report


def typed(topic, head="", foot="", *, first="The", last="end.", pitch=25, width=12, piece=0):
    """A page of made-up words, which pages of one `topic` share."""
    rng = random.Random(topic)
    terms = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(40)]
    rng.seed(f"{head}{foot}{first}{last}")
    lines = {row: rng.choices(terms, k=width) for row in range(3, 13)}
    lines[3][0], lines[12][-1] = first, last
    return [
        Word(text, 0.9, 0, row, (60 * n, pitch * row, 60 * n + 10 * len(text), pitch * row + 15), (piece,))
        for row, line in ({0: head.split()} | lines | {16: foot.split()}).items()
        for n, text in enumerate(line)
    ]


def proposed(pages):
    """The same whatever order they are given in."""
    order = random.Random(0).sample(range(len(pages)), len(pages))
    return sorted([order[n] for n in group] for group in grouped([cues_of(pages[n]) for n in order]))


@pytest.mark.parametrize(
    ("head", "foot", "number"),
    [
        ("Chapter 4: Terms 12", "", 12),
        ("12 CHAPTER 4. TERMS", "", 12),
        ("3 Terms", "- 7 -", 7),
        ("", "Page 3 of 7", 3),
        ("Guide 8 / 57", "", 8),
        ("Accounts for 2019", "", None),
    ],
)
def test_the_printed_number_is_found(head, foot, number):
    assert cues_of(typed(0, head, foot)).number == number


def test_documents_in_one_type_with_the_same_numbers_are_told_apart():
    pages = [typed(topic, foot=str(number)) for topic in ("lease", "will") for number in (4, 5, 6)]
    strangers = [typed("memo", foot="7", pitch=31, width=9), typed("note", pitch=36)]
    assert proposed([*pages, *strangers]) == [[0, 1, 2], [3, 4, 5]]


def test_a_page_whose_number_is_lost_fills_the_gap():
    assert proposed([typed(0, f"Harbour lease {number}") for number in (8, 9, "", 11)]) == [[0, 1, 2, 3]]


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
