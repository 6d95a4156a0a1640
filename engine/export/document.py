"""layout.json and joins.csv: the reconstruction for other programs."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from engine.case import Case
from engine.export.snapshot import Snapshot, take_snapshot
from engine.text import printable

FORMAT = 1
FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet runs a cell that starts so
CSV_COLUMNS = (
    "page",
    "a",
    "b",
    "side",
    "confidence",
    "status",
    "operator",
    "time",
    "decision",
    "review",
    "also_by",
)


def layout_document(case: Case) -> dict[str, Any]:
    """What layout.json holds."""
    case.refresh()
    return {"format": FORMAT} | {name: list(entries) for name, entries in _lists(take_snapshot(case)).items()}


def write_layout(path: Path, snapshot: Snapshot) -> None:
    """An entry at a time, since the whole document of a large case would take hundreds of MB."""
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"format": {FORMAT}')
        for name, entries in _lists(snapshot).items():
            file.write(f', "{name}": [')
            file.writelines(", " * (place > 0) + json.dumps(entry) for place, entry in enumerate(entries))
            file.write("]")
        file.write("}\n")


def _lists(snapshot: Snapshot) -> dict[str, Iterator[dict[str, Any]]]:
    joins = (
        {"a": seam.a, "b": seam.b, "side": seam.side, "confidence": seam.confidence, "status": seam.status}
        | ({"review": seam.review} if seam.accepted else {})
        for seam in snapshot.seams
    )
    gaps = (
        {"a": gap.a, "b": gap.b, "page": gap.page, "status": gap.status}
        | {"confidence": gap.confidence or None}
        for gap in snapshot.gaps
    )
    numbers = {page: number for number, page in snapshot.pages.items()}
    documents = (
        {"name": each.name, "pages": [numbers[page] for page in each.pages], "tags": list(each.tags)}
        | ({"proposed": True} if each.proposed else {})
        for each in snapshot.documents
    )
    fragments = (_fragment_entry(snapshot, index) for index in snapshot.shown)
    return {"fragments": fragments, "joins": joins, "gaps": gaps, "documents": documents}


def write_joins(path: Path, snapshot: Snapshot) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(CSV_COLUMNS)
        for seam in snapshot.seams:
            entry = seam.accepted
            by = (cell(entry.operator), cell(entry.time), entry.number) if entry else ("", "", "")
            join = seam.page, cell(seam.a), cell(seam.b), seam.side
            others = cell("; ".join(other.operator for other in seam.seconded))
            writer.writerow((*join, seam.confidence, seam.status, *by, seam.review, others))


def cell(text: str) -> str:
    """Text that a spreadsheet will show, and not run."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _fragment_entry(snapshot: Snapshot, index: int) -> dict[str, Any]:
    fragment, page = snapshot.fragments[index], int(snapshot.numbers[index])
    entry = {
        "id": fragment.name,
        "source": fragment.path,
        "sha256": fragment.sha256,
        "frame": fragment.frame,
        "outline": _numbers(fragment.outline, 2),
        "page": None,
        "matrix": None,
    }
    if page:
        matrix = snapshot.frames[page].from_source(fragment, snapshot.layout.pose(index))
        matrix[:, 2] = matrix[:, 2].round(3)  # poses are no finer
        entry |= {"page": page, "matrix": _numbers(matrix[:2], 6)}
    return entry | ({"uncertain": True} if index in snapshot.uncertain else {})


def _numbers(table: np.ndarray, decimals: int) -> list[list[float]]:
    """Whole numbers are written without a decimal point."""
    return [
        [int(x) if x.is_integer() else x for x in row] for row in table.astype(float).round(decimals).tolist()
    ]
