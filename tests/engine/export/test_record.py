import csv
import errno
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

import engine
from engine.case import StorageError
from engine.errors import InputError
from engine.export import export_case, layout_document, marks
from engine.export.report import percent
from engine.intake import read_scans
from engine.model import Pose, join_at
from tests.reports import Report


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def count_of(colour, path):
    return (np.asarray(Image.open(path).convert("RGB")) == colour).all(2).sum()


def test_the_record_tells_who_established_each_join(grid_case, tmp_path):
    case, out = grid_case(page_of=lambda row: row // 3), tmp_path / "out"
    export_case(case, out)
    assert count_of(marks.EXAMINED, out / "marked-001.png") == 0
    assert "No person has accepted any join" in Report(out / "report.html").sections["summary"]
    join = join_at(case.layout.joins, 0)
    entry = case.accept(join, confidence=0.004)
    case.accept_page(case.layout.pages[join.a])
    export_case(case, out)
    a, b, side = case.words(join)
    joins = json.loads((out / "layout.json").read_text())["joins"]
    rows = list(csv.DictReader((out / "joins.csv").read_text().splitlines()))
    assert [(j["a"], j["b"], j["confidence"]) for j in joins if j.get("review") == "examined"] == [
        (a, b, 0.004)
    ]
    assert [
        (r["a"], r["operator"], r["time"], r["confidence"]) for r in rows if r["review"] == "examined"
    ] == [(a, case.operator, entry.time, "0.004")]
    bulk, proposed = (sum(row["review"] == review for row in rows) for review in ("bulk", "none"))
    assert min(bulk, proposed) >= 26
    sections = Report(out / "report.html").sections
    for words in ("|1|examined singly", f"|{bulk}|accepted in bulk", f"|{proposed}|only proposed"):
        assert words in sections["summary"]
    assert f"|{a}|{b}|{side}|under 1% |{entry.number}|" in sections["examined"]
    assert entry.hash in sections["decisions"]
    assert all(scan.sha256 in sections["inputs"] for scan in case.scans)
    assert count_of(marks.EXAMINED, out / f"marked-00{case.layout.pages[join.a] + 1}.png") > 30


def test_no_confidence_is_printed_as_certain(grid_case, tmp_path):
    figures = [percent(confidence) for confidence in (0, 0.0099, 0.29, 0.9899, 0.99, 0.995, 1)]
    assert figures == ["under 1%", "under 1%", "29%", "98%", "99%", "over 99%", "over 99%"]
    case = grid_case()
    case.accept(join_at(case.layout.joins, 0), confidence=1.0)
    assert 0.999 < max(join["confidence"] for join in layout_document(case)["joins"]) < 1


def test_names_notes_and_details_stay_text(page, laid_out, tmp_path):
    names = ["=1+1", '@x,"y"', "<script>&amp;", "-2"]
    images = {name: page[100:270, 72 * index :][:, :72] for index, name in enumerate(names)}
    case = laid_out(images, {name: (0, Pose(72 * index)) for index, name in enumerate(names)})
    hostile = "<iframe src=x>{{7*7}}) Tj (Ж"
    case.note(hostile + "\x1b[2J\u202e")
    case.set_details(case_number=hostile, exhibit="A/7", examiner=hostile, organisation=hostile)
    case.set_details(custody=hostile)
    case.name_page(0, hostile)
    export_case(case, tmp_path)
    rows = list(csv.DictReader((tmp_path / "joins.csv").read_text().splitlines()))
    assert {row[end] for row in rows for end in "ab"} == {"'=1+1", '\'@x,"y"', "<script>&amp;", "'-2"}
    report = Report(tmp_path / "report.html")
    assert not report.tags & {"script", "iframe", "link"}
    assert [link[:16] for link in report.links] == ["data:image/jpeg;"]
    assert all(f"|{name}|" in report.sections["doubtful"] for name in names)
    assert hostile + r"\x1b[2J\u202e" in report.sections["notes"]
    assert report.sections["summary"].count(hostile) == 4
    with pdfium.PdfDocument(tmp_path / "pages.pdf") as document:
        assert document.get_metadata_value("Title") == f"Case {hostile}, Exhibit A/7: reconstructed pages"
        assert [mark.get_title() for mark in document.get_toc()] == [f"Page 1: {hostile}"]
        assert f"Case {hostile}, Exhibit A/7" in document[0].get_textpage().get_text_bounded()


def test_an_extract_shows_nothing_of_the_other_pages(grid_case, tmp_path):
    case = grid_case(page_of=lambda row: row // 2, without={"0-9"})
    case.note("about another page", case.index("0-1"))
    number = case.layout.pages[case.index("2-0")] + 1
    files = export_case(case, tmp_path / "out", pages=[number - 1])
    assert [path.name for path in files if path.suffix in (".png", ".jpg")] == [
        f"marked-00{number}.png",
        f"page-00{number}.png",
    ]
    fragments = json.loads((tmp_path / "out/layout.json").read_text())["fragments"]
    assert {(fragment["id"][0], fragment["page"]) for fragment in fragments} == {("2", number), ("3", number)}
    report = Report(tmp_path / "out/report.html")
    assert f"This extract shows only page {number}." in report.sections["summary"]
    assert len(report.links) == 1
    assert "about another page" not in "".join(report.sections.values())
    with pytest.raises(InputError, match="there is no page 4; it has 3 pages"):
        export_case(case, tmp_path / "out", pages=[3])


def test_the_report_lists_what_was_left_out(pile, tmp_path):
    scans = shutil.copytree(pile("grid") / "input", tmp_path / "scans")
    (scans / "broken.png").write_bytes(b"\x89PNG")
    with engine.solve(scans, tmp_path / "a.case", method="paper", skip_unreadable=True) as case:
        case.set_aside(case.index("003"))
        shutil.rmtree(scans)
        export_case(case, tmp_path / "out")
    sections = Report(tmp_path / "out/report.html").sections
    assert str(scans / "broken.png") in sections["left-out"]
    assert "|set aside by a person|003" in sections["pieces"]
    assert "Not examined: 1 further item" in sections["summary"]


def test_a_case_with_no_page_still_exports(page, laid_out, tmp_path):
    files = export_case(laid_out({"lone": page[:170, :72]}, {}), tmp_path / "out")
    expected = [
        "fragments-001.jpg",
        "joins.csv",
        "layout.json",
        "picks.csv",
        "report.html",
        "manifest.sha256",
    ]
    assert [path.name for path in files] == expected


def test_exporting_again_removes_our_stale_pages_and_keeps_edited_files(grid_case, tmp_path):
    case, out, told = grid_case(page_of=lambda row: row // 2), tmp_path / "out", []
    export_case(case, out)
    theirs = {"page-003.png": b"annotated", "page-009.png": b"someone else's"}
    for name, data in theirs.items():
        (out / name).write_bytes(data)
    for piece in case.layout.members(2).tolist()[1:]:
        case.set_aside(piece)
    for number in (1, 2):
        (out / "page-001.png").write_bytes(
            theirs.setdefault(f"page-001.kept-{number}.png", b"edit %d" % number)
        )
        files = export_case(case, out, notify=told.append)
    assert {name: data for name, data in contents(out).items() if out / name not in files} == theirs
    told = [line for line in told if "Tesseract" not in line]
    assert told[0] == f"{out}/page-001.png was edited since the last export; kept it as page-001.kept-1.png"
    assert len(told) == 3
    listed = dict(line.split()[::-1] for line in (out / "manifest.sha256").read_text().splitlines())
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files[:-1]}


def test_another_cases_export_is_kept_whole(grid_case, tmp_path):
    out, told = tmp_path / "out", []
    export_case(grid_case(page_of=lambda row: row // 2), out)
    before = contents(out)
    files = export_case(grid_case(), out, notify=told.append)
    kept = {
        name.replace(".kept-1", ""): data for name, data in contents(out).items() if out / name not in files
    }
    assert kept == before
    assert told[1:] == [f"{out} held an export not known to be this case's; kept its 14 files as *.kept-1.*"]


@pytest.mark.parametrize("name", ["page-001.png", "report.html", "manifest.sha256"])
def test_a_file_that_is_not_ours_is_never_overwritten(name, grid_case, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_bytes(b"theirs")
    with pytest.raises(InputError, match=f"{name}: would be overwritten"):
        export_case(grid_case(), out)
    assert contents(out) == {name: b"theirs"}


def test_an_exported_page_that_became_an_input_is_never_overwritten(pile, grid_case, tmp_path):
    out = tmp_path / "out"
    export_case(grid_case(), out)
    before = contents(out)
    case = engine.solve([pile("grid") / "input", out / "page-001.png"], tmp_path / "b.case", method="paper")
    with case, pytest.raises(InputError, match=r"page-001\.png: would be overwritten"):
        export_case(case, out)
    assert contents(out) == before


def test_a_full_disk_leaves_the_last_export_whole(grid_case, tmp_path, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    case, out = grid_case(), tmp_path / "out"
    export_case(case, out)
    before = contents(out)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(StorageError, match="No space left"):
        export_case(case, out)
    assert contents(out) == before


def test_a_file_cannot_be_the_folder(grid_case):
    case = grid_case()
    with pytest.raises(InputError, match="cannot be the export's folder"):
        export_case(case, case.path)


@pytest.mark.parametrize(("case_mode", "folder_mode"), [(0o600, 0o700), (0o660, 0o770), (0o644, 0o750)])
def test_the_export_is_as_private_as_the_case(case_mode, folder_mode, grid_case, tmp_path):
    case = grid_case()
    case.path.chmod(case_mode)
    assert {path.stat().st_mode & 0o777 for path in export_case(case, tmp_path / "out")} == {
        case_mode & 0o660
    }
    assert (tmp_path / "out").stat().st_mode & 0o777 == folder_mode


def test_an_export_among_the_scans_is_not_read_back(grid_case, tmp_path):
    case = grid_case()
    scans = Path(case.scans[0].path).parent
    files = export_case(case, scans)
    intake = read_scans([scans])
    assert (len(intake.fragments), len(intake.skipped)) == (60, len(files))
