"""The HTML report: one file, with no scripts and nothing to fetch."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

from engine.case import Case
from engine.case.log import now
from engine.export.marks import LEGEND
from engine.export.snapshot import Snapshot
from engine.model import UNPLACED
from engine.text import printable
from engine.version import VERSION

HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 15px/1.4 sans-serif; margin: 2em auto; max-width: 70em; padding: 0 1em }}
table {{ border-collapse: collapse }}
th, td {{ border: 1px solid #bbb; padding: 2px 8px; text-align: left; overflow-wrap: anywhere }}
figure {{ margin: 1em 0 }}
img {{ max-width: 100%; border: 1px solid #bbb }}
</style></head><body>
<h1>{title}</h1>
"""


def report_html(case: Case, snapshot: Snapshot, previews: Sequence[bytes]) -> bytes:
    """`previews` are the marked pages as JPEG."""
    confirmed = [
        (*seam[1:6], by.operator, by.time, by.number) for seam in snapshot.seams if (by := seam.accepted)
    ]
    proposed = sorted((seam[1:6] for seam in snapshot.seams if not seam.accepted), key=lambda row: row[-1])
    join_columns = ("Page", "A", "B", "Side", "Confidence")
    parts = [
        HEAD.format(title=_text(f"Reconstruction report: {case.path.name}")),
        _table("Summary", (), _summary(case, snapshot)),
        f"<h2>Pages</h2>\n<p>{_text(LEGEND)} In the page files a hole is flat grey.</p>",
        *(_figure(number, preview) for number, preview in enumerate(previews, 1)),
        _table(
            "Joins confirmed by a person", (*join_columns, "Operator", "Time (UTC)", "Decision"), confirmed
        ),
        _table("Joins only proposed by the engine, least certain first", join_columns, proposed),
        _table("Unplaced fragments", ("Fragment", "Why", "Source"), _unplaced(snapshot)),
        _table(
            "Fragments to check on the contact sheet",
            ("Fragment", "Why"),
            sorted((f.name, f.warning) for f in snapshot.fragments if f.warning),
        ),
        _table(
            "Decisions",
            ("Number", "Time (UTC)", "Operator", "What", "Confidence shown", "In force", "Hash"),
            [
                (e.number, e.time, e.operator, e.summary, e.confidence, "yes" if holds else "no", e.hash)
                for e, holds in snapshot.log
            ],
        ),
        _table("Inputs", ("File", "SHA-256", "Bytes", "Batch"), case.scans),
        _table("Files left out", ("File", "Why", "Category", "Batch"), case.skipped),
        "</body></html>\n",
    ]
    return "\n".join(parts).encode()


def _summary(case: Case, snapshot: Snapshot) -> list[tuple[str, object]]:
    settings, status = case.settings, snapshot.status
    confirmed = sum(bool(seam.accepted) for seam in snapshot.seams)
    return [
        ("Exported", f"{now()} by {case.operator}, with shredtui {VERSION}"),
        ("Solved", f"{case.made['time']} with shredtui {case.made['version']}"),
        ("Settings", ", ".join(f"{name} {value}" for name, value in vars(settings).items())),
        ("Pages", status.pages),
        (
            "Fragments",
            f"{status.fragments}: {status.placed} placed, {status.unplaced} unplaced,"
            f" {status.blank} blank, {status.aside} set aside",
        ),
        ("Joins", f"{status.joins}: {confirmed} confirmed, {status.joins - confirmed} only proposed"),
        ("Errors that probably remain", f"{status.expected_errors:.1f}"),
        ("Open disputes", status.disputes),
        ("Last hash of the log", snapshot.log[-1][0].hash if snapshot.log else "no decisions yet"),
        *(("Intake", note) for note in case.intake_notes),
    ]


def _unplaced(snapshot: Snapshot) -> list[tuple[str, str, str]]:
    rows = []
    for index, fragment in enumerate(snapshot.fragments):
        if snapshot.layout.pages[index] == UNPLACED:
            why = "blank" if fragment.blank else "no believable place"
            rows.append((fragment.name, "set aside" if index in snapshot.aside else why, fragment.path))
    return sorted(rows)


def _figure(number: int, jpeg: bytes) -> str:
    return (
        f"<figure><figcaption>Page {number}</figcaption>"
        f'<img alt="Page {number}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"></figure>'
    )


def _table(title: str, columns: Sequence[str], rows: Sequence[Iterable[object]]) -> str:
    if not rows:
        return f"<h2>{title}</h2>\n<p>None.</p>"
    head = [_row("th", columns)] if columns else []
    return "\n".join([f"<h2>{title}</h2>", "<table>", *head, *(_row("td", row) for row in rows), "</table>"])


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _text(value: object) -> str:
    return "" if value is None else escape(printable(str(value)))
