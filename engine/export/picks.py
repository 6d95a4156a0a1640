"""Pick lists, for taping the real paper together: picks.csv, and picks.pdf with each page at true size."""

import csv
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from engine.compose.size import MM_PER_INCH
from engine.export.document import cell
from engine.export.drawing import label_place
from engine.export.lettering import PRINT_FONT, print_line
from engine.export.pages import ExportedPage
from engine.export.pdf import MARGIN, Imprint, bookmark, new_pdf, start_sheet
from engine.export.snapshot import Snapshot
from engine.model import Pile

NUMBER_SIZE = 7  # points
RULE = 50  # mm: a line by which to check that the sheet was printed at true size
LIST_SIZE, LIST_STEP, LIST_MARGIN = 8, 11, 15 * mm  # points
TURN_STEP = 10  # degrees; the outline shows the rest
LIST_HEADINGS = "No.", "Piece", "Scan", "Turn"
LIST_COLUMNS = 0, 9 * mm, 37 * mm, 68 * mm, 80 * mm  # where each starts, and where the last one ends
SECOND_LIST = 100 * mm  # far enough that a turn is not read with the next list's number


class Pick(NamedTuple):
    """A row of picks.csv; docs/formats.md explains the columns."""

    page: int
    number: int
    fragment: str
    scan: str
    frame: int
    contact_sheet: str
    scan_x: int
    scan_y: int
    page_x_mm: float
    page_y_mm: float
    turn: int


def write_picks(
    folder: Path,
    snapshot: Snapshot,
    pages: Sequence[ExportedPage],
    pile: Pile,
    contact_sheets: Mapping[tuple[str, int], str],
    imprint: Imprint,
) -> None:
    """`contact_sheets` gives the file that shows a scan, by the scan's hash and frame."""
    with (folder / "picks.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(Pick._fields)
        if not pages:
            return
        with new_pdf(folder / "picks.pdf", "pick sheets", imprint) as pdf:
            for page in pages:
                outlines = {index: page.frame.outline(index, pile) for index in page.frame.poses}
                order = sorted(outlines, key=lambda index: _reading_place(outlines[index]))
                picks = [
                    _pick(snapshot, page, number, index, outlines[index], contact_sheets)
                    for number, index in enumerate(order, 1)
                ]
                writer.writerows([cell(v) if isinstance(v, str) else v for v in pick] for pick in picks)
                _draw_sheet(pdf, page, [outlines[index] for index in order], imprint)
                _draw_list(pdf, page, picks, imprint)


def _reading_place(outline: np.ndarray) -> tuple[int, float]:
    """Pieces are numbered from left to right, in bands that are as deep as a piece."""
    (left, top), (right, bottom) = outline.min(0), outline.max(0)
    depth = 2 ** round(math.log2(bottom - top + 1))
    return int((top + bottom) / 2 // depth * depth), left + right


def _pick(
    snapshot: Snapshot,
    page: ExportedPage,
    number: int,
    index: int,
    outline: np.ndarray,
    contact_sheets: Mapping[tuple[str, int], str],
) -> Pick:
    fragment = snapshot.fragments[index]
    matrix, middle = page.frame.from_source(fragment, page.frame.poses[index]), label_place(outline).middle
    scan_x, scan_y, _ = np.linalg.solve(matrix, [*middle, 1]).tolist()
    x, y = (middle / page.resolution.dpi * MM_PER_INCH).round(1).tolist()
    turn = round(math.degrees(math.atan2(matrix[1, 0], matrix[0, 0]))) % 360
    sheet = contact_sheets.get((fragment.sha256, fragment.frame), "")
    where = fragment.path, fragment.frame, sheet, round(scan_x), round(scan_y)
    return Pick(page.number, number, fragment.name, *where, x, y, turn)


def _draw_sheet(pdf: Canvas, page: ExportedPage, outlines: Sequence[np.ndarray], imprint: Imprint) -> None:
    size = "true size" if page.resolution.basis == "tagged" else "size assumed"
    points = start_sheet(pdf, page, page.pale, f"Page {page.number} ({size})", imprint)
    top = page.frame.size[1] * points + MARGIN
    pdf.setFont(PRINT_FONT.fontName, NUMBER_SIZE - 2)
    pdf.rect(MARGIN / 2, 1.6 * mm, RULE * mm, 0.6 * mm, stroke=0, fill=1)
    pdf.drawString(MARGIN / 2 + (RULE + 1) * mm, 1.3 * mm, f"{RULE} mm")
    pdf.setFont(PRINT_FONT.fontName, NUMBER_SIZE)
    for number, outline in enumerate(outlines, 1):
        corners = (outline * [points, -points] + [0, top]).round(1).tolist()
        path = pdf.beginPath()
        path.moveTo(*corners[0])
        for corner in corners[1:]:
            path.lineTo(*corner)
        path.close()
        pdf.drawPath(path)
        place = label_place(outline, near_top=True)
        pdf.saveState()
        pdf.translate(place.middle[0] * points, top - place.middle[1] * points)
        pdf.rotate(90 * (place.width * points < PRINT_FONT.stringWidth(f"{number} ", NUMBER_SIZE)))
        half = PRINT_FONT.stringWidth(str(number), NUMBER_SIZE) / 2
        pdf.setFillGray(1)
        pdf.rect(-half, -NUMBER_SIZE / 2, 2 * half, NUMBER_SIZE, stroke=0, fill=1)
        pdf.setFillGray(0)
        pdf.drawCentredString(0, -0.35 * NUMBER_SIZE, str(number))
        pdf.restoreState()
    bookmark(pdf, f"page-{page.number}", page.title)
    pdf.showPage()


def _draw_list(pdf: Canvas, page: ExportedPage, picks: Sequence[Pick], imprint: Imprint) -> None:
    """In two columns, a scan at a time, since each scan's pieces are kept together."""
    rows = [
        (
            str(pick.number),
            pick.fragment,
            Path(pick.scan).name + f", page {pick.frame + 1}" * bool(pick.frame),
            f"{round(pick.turn / TURN_STEP) * TURN_STEP % 360}\N{DEGREE SIGN}",
        )
        for pick in sorted(picks, key=lambda pick: (pick.scan, pick.frame, pick.fragment))
    ]
    top, room = A4[1] - LIST_MARGIN, A4[0] - 2 * LIST_MARGIN
    per_column = int((top - LIST_MARGIN) / LIST_STEP) - 4
    for first in range(0, len(rows), 2 * per_column):
        pdf.setPageSize(A4)
        print_line(pdf, f"{imprint.exhibit}. Pieces of {page.title}", LIST_MARGIN, top, LIST_SIZE + 3, room)
        advice = "Turn each piece clockwise from how it lies on its scan, and lay it on its number."
        print_line(pdf, advice, LIST_MARGIN, top - 1.3 * LIST_STEP, LIST_SIZE, room)
        for column in range(2):
            own = rows[first + column * per_column :][:per_column]
            for line, row in enumerate([LIST_HEADINGS, *own] if own else [], 3):
                for text, (start, end) in zip(row, pairwise(LIST_COLUMNS), strict=True):
                    x = LIST_MARGIN + column * SECOND_LIST + start
                    print_line(pdf, text, x, top - line * LIST_STEP, LIST_SIZE, end - start - mm)
        pdf.showPage()
