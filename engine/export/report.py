"""The HTML report: one file, with no scripts and nothing to fetch. Its words are in templates/."""

import base64
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from engine.case import DOUBTFUL_BELOW, Case
from engine.case.log import now
from engine.export import marks
from engine.export.pages import ExportedPage, jpeg
from engine.export.snapshot import Seam, Snapshot
from engine.model import Fragment
from engine.text import counted, printable
from engine.version import VERSION

MOST_PICTURED = 400  # unplaced pieces, the largest first; the contact sheets show every piece
MOST_LISTED = 200  # doubtful joins; joins.csv has every join
THUMBNAIL_PIXELS, THUMBNAIL_SIDE = 40_000, 800
THUMBNAIL_GROUND = 205


class Tally(NamedTuple):
    """Joins, by who established them. The doubtful ones are among `bulk` and `proposed`."""

    examined: int
    bulk: int
    proposed: int
    doubtful: int


class Unplaced(NamedTuple):
    name: str
    why: str
    picture: bytes | None


def exhibit_of(case: Case) -> str:
    """What to call the case on paper."""
    numbers = (("Case", case.details.get("case_number")), ("Exhibit", case.details.get("exhibit")))
    return ", ".join(f"{label} {number}" for label, number in numbers if number) or case.path.name


def percent(confidence: float) -> str:
    """Never 100% or 0%, and never rounded up."""
    whole = math.floor(100 * confidence + 1e-6)
    return "under 1%" if whole < 1 else "over 99%" if confidence > 0.99 else f"{whole}%"


def write_report(
    path: Path,
    case: Case,
    snapshot: Snapshot,
    pages: Sequence[ExportedPage],
    warned: Sequence[tuple[str, str]],
) -> None:
    """`warned` are the names of the pieces that intake warned of, each with the warning."""
    doubtful = sorted((seam for seam in snapshot.seams if seam.doubtful), key=lambda seam: seam.confidence)
    hashes = set(case.record.scan_of[snapshot.shown].tolist()) if snapshot.extract else None
    notes = defaultdict(list)
    for entry, in_force in snapshot.log:
        if in_force and entry.action == "note":
            about = [snapshot.layout.pages[case.index(name)] + 1 for name in entry.detail["fragments"]]
            for number in set(about) or {None}:
                notes[number].append(entry)
    kinds = {batch.kind for batch in case.batches if batch.size}
    rates = json.loads(files("engine.export").joinpath("error_rates.json").read_bytes())
    template = _templates().get_template("report.html")
    text = template.generate(
        case=case,
        exhibit=exhibit_of(case),
        version=VERSION,
        now=now(),
        status=snapshot.status,
        poor=snapshot.poor,
        extract=snapshot.extract,
        pages=pages,
        seams=snapshot.seams,
        notes=notes,
        doubtful=doubtful[:MOST_LISTED],
        doubtful_below=DOUBTFUL_BELOW,
        in_bulk=Counter(
            seam.accepted.number for seam in snapshot.seams if seam.review == "bulk" and seam.accepted
        ),
        reviewers=sorted({seam.accepted.operator for seam in snapshot.seams if seam.accepted}),
        unplaced=_unplaced(case, snapshot),
        warned=warned,
        log=snapshot.log,
        scans=[scan for scan in case.scans if hashes is None or scan.sha256 in hashes],
        kinds=sorted(kinds),
        rates=rates,
        marks=marks,
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(text)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("engine.export"),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
    )
    environment.filters.update(
        counted=counted,
        percent=percent,
        tally=_tally,
        thousands="{:,}".format,
        base64=lambda data: Markup(base64.b64encode(data).decode()),
        moment=lambda time: time[:19].replace("T", " "),
    )
    return environment


def _as_text(value: object) -> object:
    """Beyond HTML's escaping: characters that hide or reorder text are spelled out."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, value.split("\n")))
    return "" if value is None else value


def _tally(seams: Iterable[Seam]) -> Tally:
    seams = list(seams)
    reviews = Counter(seam.review for seam in seams)
    return Tally(reviews["examined"], reviews["bulk"], reviews["none"], sum(seam.doubtful for seam in seams))


def _unplaced(case: Case, snapshot: Snapshot) -> list[Unplaced]:
    loose = snapshot.unplaced
    inked = [index for index in loose if not case.pile.blank[index]]
    pictured = set(
        sorted(inked, key=lambda index: -math.prod(case.pile.sizes[index].tolist()))[:MOST_PICTURED]
    )
    rows = []
    for index in loose:
        blank = case.pile.blank[index]
        why = "set aside" if index in snapshot.aside else "blank" if blank else "no believable place"
        picture = _thumbnail(case.fragment(index)) if index in pictured else None
        rows.append(Unplaced(case.names[index], why, picture))
    return sorted(rows, key=lambda row: row.name)


def _thumbnail(fragment: Fragment) -> bytes:
    picture = fragment.picture.copy()
    picture[~fragment.mask] = THUMBNAIL_GROUND
    scale = min(1, math.sqrt(THUMBNAIL_PIXELS / fragment.mask.size), THUMBNAIL_SIDE / max(fragment.size))
    size = [max(1, round(side * scale)) for side in fragment.size]
    return jpeg(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
