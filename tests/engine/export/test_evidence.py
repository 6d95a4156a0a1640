"""An export leaks nothing, misstates nothing, and can be tied to its case."""

import csv
import json
import math
import re

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

import engine
import samples
from engine.errors import InputError
from engine.export import drawing, export_case
from engine.model import Join, Pose, Side, join_at
from engine.simulate import Shredding, shred_pages
from tests.reports import Report


@pytest.fixture
def case(grid_case):
    """Three pages: rows 0 and 1, 2 and 3, and 4 and 5."""
    return grid_case(page_of=lambda row: row // 2, without={"0-9"})


def test_an_extract_says_nothing_of_other_pages(case, tmp_path):
    page = int(case.layout.pages[case.index("2-0")])
    for row in range(0, len(case.layout.joins), 9):
        case.accept(join_at(case.layout.joins, row))
    case.reject(across := Join(case.index("2-9"), case.index("4-0"), Side.RIGHT, Pose(72)), 0.5)
    case.note("SECRET", across)
    case.note("SECRET")
    case.name_page(int(case.layout.pages[case.index("4-0")]), "SECRET")
    case.revert(case.note("SECRET", case.index("0-9")).number, "SECRET")
    case.note("of this page", case.index("3-3"))
    export_case(case, tmp_path / "out", pages=[page])
    report = Report(tmp_path / "out/report.html")
    texts = [report.text, *(path.read_text() for path in tmp_path.glob("out/*.[cj]s*"))]
    assert not re.search(r"SECRET|(?<![\w-])[0145]-\d\b", " ".join(texts))
    assert "20 files of scans" in report.text and "All 20 were put together into 1 page." in report.text
    assert "of this page" in report.sections["decisions"] and "accept 2-" in report.sections["decisions"]


@pytest.mark.parametrize("left", ["unfinished-export/files", ".export-k3_x9a0b"])
def test_what_a_killed_export_left_does_not_go_out_with_the_next(left, case, tmp_path):
    (tmp_path / "out" / left).mkdir(parents=True)
    (tmp_path / "out" / left / "page-003.png").write_bytes(b"another page")
    files = export_case(case, tmp_path / "out", pages=[0])
    assert sorted(tmp_path.glob("out/**/*")) == sorted(files)


def test_an_extract_does_not_share_a_folder_with_other_pages(case, tmp_path):
    export_case(case, out := tmp_path / "out")
    for name in ("page-001.png", "page-003.png"):
        (out / name).write_bytes(b"annotated")
    with pytest.raises(InputError, match=r"page-003\.png: is from an earlier export"):
        export_case(case, out, pages=[0])
    (out / "page-003.png").unlink()
    assert {path.name for path in set(export_case(case, out, pages=[0])) ^ set(out.iterdir())} == {
        "page-001.kept-1.png"
    }
    assert [entry.summary for entry in case.log] == ["export the whole case", "export an extract: page 1"]


def test_two_exports_do_not_write_one_folder_at_once(case, tmp_path):
    def meanwhile(step, done, total):
        if step == "Listing pieces" and not done:
            with pytest.raises(InputError, match="another export is being written there"):
                export_case(case, tmp_path / "out")

    assert all(path.exists() for path in export_case(case, tmp_path / "out", meanwhile))


def test_an_export_is_logged_and_tied_to_its_case(case, grid_case, run, tmp_path):
    out, note = tmp_path / "out", case.note("before")
    run("export", case.path, "--out", out, "--operator", "second")
    status, text, _ = run("verify", out, "--case", case.path)
    assert status == 0 and "export the whole case, by second" in text
    assert case.undo().detail["target"] == note.number
    assert "no export with this manifest" in run("verify", out, "--case", grid_case().path)[1]
    assert "name its case with --case" in run("verify", out)[2]
    for name, finding in (("page-009.png", "is no part of"), ("page-002.png", "was altered")):
        (out / name).write_bytes(b"forged")
        status, text, _ = run("verify", out, "--case", case.path)
        assert status == 1 and f"{name} {finding}" in text


def test_the_report_says_what_is_signed_and_quotes_only_hashes_that_commands_print(
    case, ssh_key, run, tmp_path
):
    case.note("signed")
    case.sign(ssh_key(case.operator))
    case.note("not signed")
    export_case(case, tmp_path / "out")
    section = Report(tmp_path / "out/report.html").sections["signatures"]
    assert (
        f"|{case.operator}|2|1 to 1|SHA256:" in section
        and "No signature covers entry 3 (1 decision)" in section
    )
    identity, head = re.findall("[0-9a-f]{64}", section)
    assert identity in run("status", case.path)[1] and run("verify", case.path, "--head", head)[0] == 0


def test_every_summary_says_who_set_pieces_aside(pile, run, tmp_path, monkeypatch):
    scans = pile("grid") / "input"
    monkeypatch.setattr("engine.intake.read.second_scans", lambda *_: ({0: "a second scan"}, []))
    assert (
        "1 set aside by the program;" in run("solve", scans, "--case", tmp_path / "c", "--method", "paper")[1]
    )
    with engine.Case.open(tmp_path / "c", operator="first") as case:
        for piece in case.layout.members(0)[:2].tolist():
            case.set_aside(piece)
        export_case(case, tmp_path / "out")
    summary = Report(tmp_path / "out/report.html").sections["summary"]
    assert "the program set aside 1 piece" in summary and "Set aside by first: 2 pieces" in summary
    assert "1 set aside by the program, 2 by first" in run("status", case.path)[1]
    assert json.loads(run("status", case.path, "--json")[1])["aside_by"] == [
        {"operator": None, "pieces": 1},
        {"operator": "first", "pieces": 2},
    ]


def test_no_confidence_prints_as_certain(fresh_case, run):
    with engine.Case.open(fresh_case()) as case:
        case.accept(join_at(case.layout.joins, 0), 1.0)
    printed = run("next", case.path, "--count", 99)[1] + run("log", case.path)[1]
    assert "0.999" in printed and "1.000" not in printed
    assert json.loads(run("log", case.path, "--json")[1])[0]["confidence"] == 0.9999


@pytest.mark.parametrize("lean", [0, 0.04])
def test_each_name_lies_on_its_own_strip(lean):
    picture, owners = drawing.flat(1600, 300, (0, 0, 0)), np.zeros((1600, 300, 3), np.uint8)
    for strip in range(1, 9):
        outline = np.add([[0, 0], [20, 0], [20 + lean * 1600, 1600], [lean * 1600, 1600]], [20 * strip, 0])
        before = picture.copy()
        drawing.draw_label(
            picture, f"page-05-sheet-1-0{strip}", drawing.label_place(outline, near_top=True), (9, 9, 9)
        )
        rows, columns = np.nonzero((picture != before).any(2))
        assert len(rows) > 1000 and not owners[rows, columns].any()
        assert np.mean((columns - lean * rows) // 20 == strip) > 0.95
        owners[rows, columns] = 1


def test_the_scale_bar_is_as_long_as_it_says():
    picture, millimetres = drawing.with_scale_bar(drawing.flat(90, 900, (255,) * 3), 254, assumed=False)
    assert (millimetres, int((picture[100:, :510, 0] == 0).sum(1).max())) == (50, 500)


def test_the_margin_prints_cyrillic(case, tmp_path):
    margins = []
    for exhibit in ("ЖЖЖ", "ГГГ"):
        case.set_details(exhibit=exhibit)
        export_case(case, tmp_path / "out", pages=[0])
        with pdfium.PdfDocument(tmp_path / "out/pages.pdf") as document:
            assert f"Exhibit {exhibit}" in document[0].get_textpage().get_text_bounded()
            margins.append((document[0].render(4).to_numpy()[-100:, :400] < 128).sum())
    assert margins[0] > 1.15 * margins[1]


def test_the_pick_list_says_which_piece_goes_where_and_which_way_up(tmp_path):
    Image.open(samples.PAGES["text"]).crop((60, 60, 460, 600)).save(tmp_path / "page.png")
    shred_pages([tmp_path / "page.png"], tmp_path, Shredding(1, 10, turn=True, backdrop="orange"))
    with engine.solve(tmp_path / "input", tmp_path / "a.case", method="paper") as case:
        export_case(case, out := tmp_path / "out")
    placed = {f["id"]: f for f in json.loads((out / "layout.json").read_text())["fragments"] if f["page"]}
    picks = list(csv.DictReader((out / "picks.csv").read_text().splitlines()))
    assert sorted(pick["fragment"] for pick in picks) == sorted(placed) and len(picks) > 7
    dpi, page = Image.open(out / "page-001.png").info["dpi"][0], Image.open(out / "page-001.png")
    for pick in picks:
        entry = placed[pick["fragment"]]
        assert pick["scan"] == entry["source"] and (out / pick["contact_sheet"]).exists()
        assert pick["contact_sheet"] == f"contact-{pick['fragment'].rpartition('-')[0]}.jpg"
        on_page = np.array(entry["matrix"]) @ [float(pick["scan_x"]), float(pick["scan_y"]), 1]
        assert on_page / dpi * 25.4 == pytest.approx(
            [float(pick["page_x_mm"]), float(pick["page_y_mm"])], abs=0.3
        )
        assert (math.cos(math.radians(int(pick["turn"]))) > 0) == (entry["matrix"][0][0] > 0)
    with pdfium.PdfDocument(out / "picks.pdf") as document:
        assert document[0].get_height() / 72 * 25.4 == pytest.approx(page.height / dpi * 25.4 + 10, abs=0.1)
        assert all(
            pick["fragment"] in document[1].get_textpage().get_text_bounded()
            for pick in picks
            if pick["page"] == "1"
        )
