"""The text as it leaves a case: by `search`, in text files and in the PDF."""

import json
import shutil
import subprocess

import numpy as np
import pypdfium2 as pdfium
import pytest

import engine
from engine.reading import Word
from engine.reading.stored import keep, poses_of
from tests.reports import Report

HOSTILE = ["<img/src=x>", "\x1b[2Jwipe", ")Tj(\\", "');--drop", "碎片Жук"]


def test_search_prints_one_object_for_each_hit(read, run):
    status, out, _ = run("search", read.path, "4417-1234", "--json")
    hit = json.loads(out)[0]
    assert (status, hit["page"], hit["text"]) == (0, 1, "4417-1234.")
    assert len(hit["fragments"]) > 1 and set(hit["fragments"]) < set(read.names)
    assert run("search", read.path, "zebra", "--json")[:2] == (0, "[]\n")
    assert run("search", read.path, " ")[0] == 2


def test_selecting_a_word_in_the_pdf_marks_its_place(read, letter, run, tmp_path):
    assert run("export", read.path, "--out", tmp_path / "out", "--search", "ledger")[0] == 0
    heading, _, first, *_ = (tmp_path / "out/page-001.txt").read_text().splitlines()
    assert "Machine-read" in heading and first.startswith("The transfer reached")
    with pdfium.PdfDocument(tmp_path / "out/pages.pdf") as document:
        text, height = document[0].get_textpage(), document[0].get_height()
        for word in ("transfer", "Holdings,", "shipment"):
            start, count = text.search(word, match_case=True).get_next()
            boxes = np.array([text.get_charbox(start + n, loose=True) for n in range(count)])
            box = boxes[:, 0].min(), height - boxes[:, 3].max(), boxes[:, 2].max(), height - boxes[:, 1].min()
            assert np.multiply(box, 150 / 72) == pytest.approx(letter[1][word], abs=9)


def test_recognised_words_stay_text(unread, stand_in, run, tmp_path):
    stand_in(*HOSTILE)
    assert r"<img/src=x> \x1b[2Jwipe" in run("search", unread.path, "Жук")[1]
    assert json.loads(run("search", unread.path, "--json", "--", "--drop")[1])[0]["text"] == HOSTILE[3]
    run("export", unread.path, "--out", tmp_path / "out")
    shown = " ".join(HOSTILE).replace("\x1b", r"\x1b")
    assert shown in (tmp_path / "out/page-001.txt").read_text(encoding="utf-8")
    with pdfium.PdfDocument(tmp_path / "out/pages.pdf") as document:
        assert shown in document[0].get_textpage().get_text_bounded()


def test_without_tesseract_one_line_says_what_to_install(unread, run, tmp_path):
    status, out, err = run("export", unread.path, "--out", tmp_path / "out")
    assert (status, len(err.splitlines())) == (0, 1)
    assert "apt install tesseract-ocr" in err and "pages.pdf" in out and ".txt" not in out
    status, out, err = run("search", unread.path, unread.names[0])
    assert status == 0 and "1 page not searched" in err and unread.names[0] in out


def test_a_failure_of_tesseract_does_not_cost_the_export(unread, stand_in, run, tmp_path):
    stand_in("word", status=9)
    status, out, err = run("export", unread.path, "--out", tmp_path / "out")
    assert status == 0 and "Tesseract failed with status 9" in err and "report.html" in out


def test_solve_does_not_wait_for_tesseract(solved_letter, stand_in, run, tmp_path):
    runs = stand_in("word")
    status, _, err = run(
        "solve",
        solved_letter / "input",
        "--case",
        tmp_path / "a.case",
        "--out",
        tmp_path / "out",
        "--method",
        "paper",
    )
    assert (status, runs()) == (0, [])
    assert "shredtui export" in err


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--pages=2", "no page 2"),
        ("--pages=3-1", "not a page"),
        ("--pages=0", "no page 0"),
        ("--search=zebra", "on no page"),
    ],
)
def test_a_bad_choice_of_pages_is_named(option, cause, read, run, tmp_path):
    status, _, err = run("export", read.path, "--out", tmp_path / "out", option)
    assert status == 2 and cause in err and not (tmp_path / "out").exists()


def test_an_extract_holds_only_the_pages_with_just_those_words(fresh_case, run, tmp_path):
    with engine.Case.open(fresh_case("two pages")) as case:
        for page, account in enumerate(("4417-1234", "4417-1284")):
            members = case.layout.members(page)
            word = Word(account, 0.9, 0, 0, (0, 0, 90, 20), (int(members[0]),))
            keep(case, "deu", [(poses_of(case.layout, members), [word])])
    assert len(run("search", case.path, "4417-1234")[1].splitlines()) == 2
    assert run("export", case.path, "--out", tmp_path / "out", "--search", "4417-1234")[0] == 0
    assert [path.name for path in sorted(tmp_path.glob("out/page-*"))] == ["page-001.png", "page-001.txt"]
    assert "read as German (deu)" in (tmp_path / "out/page-001.txt").read_text()
    assert "only as German (deu)" in Report(tmp_path / "out/report.html").sections["summary"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is absent")
@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["\u200fב-2019\u200e"], "2019"),
        (["把", "碎片", "拼", "好。"], "把碎片拼好。"),
        (["می\u200cشود"], "شود"),
    ],
)
def test_text_in_other_scripts_comes_out_as_it_was_written(words, text, unread, stand_in, run, tmp_path):
    stand_in(*words)
    run("export", unread.path, "--out", tmp_path / "out")
    with pdfium.PdfDocument(tmp_path / "out/pages.pdf") as document:
        by_pdfium = document[0].get_textpage().get_text_bounded()
    by_poppler = subprocess.check_output(["pdftotext", tmp_path / "out/pages.pdf", "-"], encoding="utf-8")
    for found in (by_pdfium, by_poppler, (tmp_path / "out/page-001.txt").read_text(encoding="utf-8")):
        assert text in found and "\\u" not in found


def test_the_report_names_the_language_that_was_read(unread, stand_in, run, tmp_path):
    stand_in("Wort")
    run("export", unread.path, "--out", tmp_path / "out", "--language", "deu")
    assert "Read by machine only as German (deu)" in Report(tmp_path / "out/report.html").sections["summary"]


def test_a_case_with_an_index_that_this_sqlite_lacks_is_still_searched(unread, stand_in, run):
    """Format 3 indexed its words with FTS5, which not every SQLite has. Their language is carried over."""
    runs = stand_in("word")
    unread.store.db.executescript("""
        CREATE TABLE readings (id INTEGER PRIMARY KEY, arrangement TEXT, language TEXT);
        INSERT INTO readings VALUES (1, '', 'deu');
        PRAGMA writable_schema = ON;
        INSERT INTO sqlite_master VALUES ('table', 'paragraph_index', 'paragraph_index', 0,
            'CREATE VIRTUAL TABLE paragraph_index USING absent(pairs)');
    """)
    status, out, _ = run("search", unread.path, "word")
    assert (status, runs()) == (0, ["deu"]) and "page 1" in out
    assert run("verify", unread.path)[0] == 0
