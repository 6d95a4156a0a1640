import csv
import errno
import hashlib
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import engine
from engine.case import Case, StorageError
from engine.errors import InputError
from engine.export import export_case, marks
from engine.intake import read_scans
from engine.model import Pose, join_at


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.sections, self.heading = set(), [], {}, ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        if self.lasttag == "h2" and data.strip():
            self.heading = data
        elif data.strip():
            self.sections.setdefault(self.heading, []).append(data)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def count_of(colour, path):
    return (np.asarray(Image.open(path)) == colour).all(2).sum()


def test_the_record_tells_confirmed_joins_from_proposed_ones(fresh_case, tmp_path):
    with Case.open(fresh_case(), operator="examiner") as case:
        export_case(case, tmp_path)
        assert count_of(marks.ACCEPTED, tmp_path / "marked-001.png") == 0
        join = join_at(case.layout.joins, 0)
        entry = case.accept(join)
        export_case(case, tmp_path)
        a, b, side = case.words(join)
        scans = case.scans
    joins = json.loads((tmp_path / "layout.json").read_text())["joins"]
    assert [(j["a"], j["b"], j["side"]) for j in joins if j["status"] == "accepted"] == [(a, b, side)]
    rows = list(csv.DictReader((tmp_path / "joins.csv").read_text().splitlines()))
    assert len(rows) == len(joins)
    assert [(r["a"], r["operator"], r["time"]) for r in rows if r["decision"]] == [
        (a, "examiner", entry.time)
    ]
    sections = Report(tmp_path / "report.html").sections
    assert sections["Joins confirmed by a person"][8:12] == ["1", a, b, side]
    assert entry.hash in sections["Decisions"]
    assert all(scan.sha256 in sections["Inputs"] for scan in scans)
    assert count_of(marks.ACCEPTED, tmp_path / "marked-001.png") > 30


def test_names_and_notes_stay_text(page, laid_out, tmp_path):
    names = ["=1+1", '@x,"y"', "<script>&amp;", "-2"]
    images = {name: page[100:270, 72 * index :][:, :72] for index, name in enumerate(names)}
    case = laid_out(images, {name: (0, Pose(72 * index)) for index, name in enumerate(names)})
    case.note("<iframe src=x>\x1b[2J")
    export_case(case, tmp_path)
    rows = list(csv.DictReader((tmp_path / "joins.csv").read_text().splitlines()))
    assert {row[end] for row in rows for end in "ab"} == {"'=1+1", '\'@x,"y"', "<script>&amp;", "'-2"}
    report = Report(tmp_path / "report.html")
    assert not report.tags & {"script", "iframe", "link"}
    assert [link[:16] for link in report.links] == ["data:image/jpeg;"]
    assert set(names) <= set(report.sections["Joins only proposed by the engine, least certain first"])
    assert r"note on the case: <iframe src=x>\x1b[2J" in report.sections["Decisions"]


def test_the_report_lists_what_was_left_out(pile, tmp_path):
    scans = shutil.copytree(pile("grid") / "input", tmp_path / "scans")
    (scans / "broken.png").write_bytes(b"\x89PNG")
    with engine.solve(scans, tmp_path / "a.case", skip_unreadable=True) as case:
        case.set_aside(case.index("003"))
        shutil.rmtree(scans)
        export_case(case, tmp_path / "out")
    sections = Report(tmp_path / "out/report.html").sections
    assert str(scans / "broken.png") in sections["Files left out"]
    assert sections["Unplaced fragments"][3:5] == ["003", "set aside"]


def test_a_case_with_no_page_still_exports(page, laid_out, tmp_path):
    files = export_case(laid_out({"lone": page[:170, :72]}, {}), tmp_path / "out")
    expected = ["fragments-001.jpg", "joins.csv", "layout.json", "report.html", "manifest.sha256"]
    assert [path.name for path in files] == expected


def test_exporting_again_removes_our_stale_pages_and_nothing_else(grid_case, tmp_path):
    out = tmp_path / "out"
    export_case(grid_case(page_of=lambda row: row // 2), out)
    (out / "page-003.png").write_bytes(b"annotated since")
    (out / "page-009.png").write_bytes(b"someone else's")
    files = export_case(grid_case(), out)
    assert contents(out).keys() - {path.name for path in files} == {"page-003.png", "page-009.png"}
    listed = dict(line.split()[::-1] for line in (out / "manifest.sha256").read_text().splitlines())
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files[:-1]}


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
    case = engine.solve([pile("grid") / "input", out / "page-001.png"], tmp_path / "b.case")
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


@pytest.mark.parametrize(("case_mode", "folder_mode"), [(0o600, 0o700), (0o660, 0o770)])
def test_the_export_is_as_private_as_the_case(case_mode, folder_mode, grid_case, tmp_path):
    case = grid_case()
    case.path.chmod(case_mode)
    assert {path.stat().st_mode & 0o777 for path in export_case(case, tmp_path / "out")} == {case_mode}
    assert (tmp_path / "out").stat().st_mode & 0o777 == folder_mode


def test_an_export_among_the_scans_is_not_read_back(grid_case, tmp_path):
    case = grid_case()
    scans = Path(case.scans[0].path).parent
    files = export_case(case, scans)
    intake = read_scans([scans])
    assert (len(intake.fragments), len(intake.skipped)) == (60, len(files))
