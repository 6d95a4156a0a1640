"""layout.json and joins.csv: the reconstruction for other programs."""

import csv
import io
from typing import Any

import numpy as np

from engine.case import Case
from engine.export.snapshot import Snapshot, take_snapshot
from engine.model import UNPLACED
from engine.text import printable

FORMAT = 1
FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet runs a cell that starts so
CSV_COLUMNS = ("page", "a", "b", "side", "confidence", "status", "operator", "time", "decision", "review")


def layout_document(case: Case) -> dict[str, Any]:
    """What layout.json holds."""
    return document_of(take_snapshot(case))


def document_of(snapshot: Snapshot) -> dict[str, Any]:
    fragments = [_fragment_entry(snapshot, index) for index in snapshot.shown]
    joins = [
        {"a": seam.a, "b": seam.b, "side": seam.side, "confidence": seam.confidence, "status": seam.status}
        | ({"review": seam.review} if seam.accepted else {})
        for seam in snapshot.seams
    ]
    return {"format": FORMAT, "fragments": sorted(fragments, key=lambda entry: entry["id"]), "joins": joins}


def joins_csv(snapshot: Snapshot) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_COLUMNS)
    for seam in snapshot.seams:
        entry = seam.accepted
        by = (_cell(entry.operator), _cell(entry.time), entry.number) if entry else ("", "", "")
        join = seam.page, _cell(seam.a), _cell(seam.b), seam.side
        writer.writerow((*join, seam.confidence, seam.status, *by, seam.review))
    return text.getvalue().encode()


def _cell(text: str) -> str:
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _fragment_entry(snapshot: Snapshot, index: int) -> dict[str, Any]:
    fragment, page = snapshot.fragments[index], int(snapshot.layout.pages[index])
    entry = {
        "id": fragment.name,
        "source": fragment.path,
        "sha256": fragment.sha256,
        "frame": fragment.frame,
        "outline": _numbers(fragment.outline, 2),
        "page": None,
        "matrix": None,
    }
    if page != UNPLACED:
        matrix = snapshot.frames[page + 1].from_source(fragment, snapshot.layout.pose(index))
        matrix[:, 2] = matrix[:, 2].round(3)  # poses are no finer
        entry |= {"page": page + 1, "matrix": _numbers(matrix[:2], 6)}
    return entry


def _numbers(table: np.ndarray, decimals: int) -> list[list[float]]:
    """Whole numbers are written without a decimal point."""
    return [
        [int(x) if x.is_integer() else x for x in row] for row in table.astype(float).round(decimals).tolist()
    ]
