"""Pages' numbers, transcripts and documents."""

import json

import pypdfium2 as pdfium
import pytest

import engine
from engine import reading
from engine.case import Case
from tests.reports import Report


@pytest.fixture
def case(fresh_case):
    with Case.open(fresh_case("two pages"), operator="first") as opened:
        yield opened


def test_a_page_keeps_its_number_for_good(case, run, tmp_path):
    witness = int(case.layout.members(1)[0])
    for piece in case.layout.members(0).tolist()[1:]:
        case.set_aside(piece)
    assert case.page_numbers == [2]
    with Case.open(case.path) as reopened:
        assert reopened.page_numbers == [2]
    assert (
        "there is no page 1; its pieces have gone"
        in run("export", case.path, "--out", tmp_path, "--pages", 1)[2]
    )
    assert "page-002.png" in run("export", case.path, "--out", tmp_path / "out", "--pages", 2)[1]
    assert json.loads(run("search", case.path, case.names[witness], "--json")[1])[0]["page"] == 2
    for _ in case.audit.standing("aside"):
        case.undo()
    assert case.page_numbers == [1, 2]


def test_a_transcript_is_a_persons_reading_apart_from_the_machines(case, run, tmp_path):
    (tmp_path / "typed.txt").write_text("Meet at the har[b]our\r\nat nine\x1b[2J", encoding="utf-16")
    assert run("transcript", case.path, 2, "--file", tmp_path / "typed.txt", "--operator", "second")[0] == 0
    assert run("transcript", case.path, 2)[1] == "Meet at the har[b]our\nat nine\\x1b[2J\n"
    case.refresh()
    (hit,) = reading.search(case, "harbour", exact=True)
    assert (hit.page, hit.found_in, hit.text) == (1, "transcript", "har[b]our")
    engine.export_case(case, tmp_path / "out")
    text = (tmp_path / "out/transcript-002.txt").read_text()
    assert text.startswith("[A person's reading of reconstructed page 2, by second") and "har[b]our" in text
    assert "har[b]our" in Report(tmp_path / "out/report.html").sections["page-2"]

    case.set_aside(int(case.layout.members(1)[-1]))
    assert case.transcripts(1)[0].lost_pieces
    engine.export_case(case, tmp_path / "extract", pages=[1])
    assert not any(b"har[b]our" in path.read_bytes() for path in (tmp_path / "extract").iterdir())
    case.transcribe(1, "")
    assert case.transcripts(1) == []


def test_documents_order_and_choose_what_is_exported(case, run, tmp_path):
    assert (
        run("document", case.path, "Letter", "--pages", "2,1", "--tags", "Relevant")[1]
        == "Letter: pages 2, 1; relevant\n"
    )
    run("export", case.path, "--out", tmp_path / "all")
    documents = json.loads((tmp_path / "all/layout.json").read_text())["documents"]
    assert documents == [{"name": "Letter", "pages": [2, 1], "tags": ["relevant"]}]
    with pdfium.PdfDocument(tmp_path / "all/pages.pdf") as pdf:
        assert [mark.get_title() for mark in pdf.get_toc()] == ["Letter", "Page 2", "Page 1"]

    run("document", case.path, "Advice", "--pages", "1", "--tags", "privileged", "--assign", "second")
    listed = run("document", case.path, "Letter", "--rename", "Note")[1]
    assert listed == "Note: page 2; relevant\nAdvice: page 1; privileged; for second\n"
    assert "already named" in run("document", case.path, "Note", "--rename", "Advice")[2]
    assert run("export", case.path, "--out", tmp_path / "some", "--tag", "relevant")[0] == 0
    assert [path.name for path in tmp_path.glob("some/page-*")] == ["page-002.png"]
    report = Report(tmp_path / "some/report.html")
    assert "|Note |2 |relevant" in report.sections["documents"] and "Advice" not in report.text
    run("undo", case.path), run("undo", case.path)
    assert run("document", case.path)[1] == "Letter: pages 2, 1; relevant\n"
