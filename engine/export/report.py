"""The HTML report: one file, with no scripts and nothing to fetch. Its words are in templates/."""

import base64
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import cv2
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from engine.case import DOUBTFUL_BELOW, Case, Entry, Scan, checking
from engine.case.log import EVENTS, now
from engine.case.signatures import signatures_in
from engine.export import marks
from engine.export.pages import ExportedPage, jpeg
from engine.export.review import check_of, disagreements
from engine.export.seams import ExportedJoin
from engine.export.snapshot import Snapshot
from engine.export.uncertain import HELD_FROM
from engine.intake.decode import cautions
from engine.intake.files import MAY_BE_EVIDENCE
from engine.model import Fragment
from engine.reading.tesseract import language_name
from engine.text import counted, listed_pages, percent, printable
from engine.version import VERSION

MOST_PICTURED = 400  # unplaced pieces, the largest first; the contact sheets show every piece
MOST_LISTED = 200  # doubtful joins; joins.csv has every join
THUMBNAIL_PIXELS, THUMBNAIL_SIDE = 40_000, 800
THUMBNAIL_GROUND = 205
LOST, BLANK, BY_PEOPLE = "no believable place", "blank", "set aside by a person"


class JoinCounts(NamedTuple):
    """Joins, by who established them. The doubtful ones are among `bulk` and `proposed`."""

    examined: int
    bulk: int
    proposed: int
    doubtful: int


class Unplaced(NamedTuple):
    name: str
    why: str
    aside: bool
    picture: bytes | None


class PieceCounts(NamedTuple):
    """Counts of the pieces that the export tells of. All after `placed` are of those without a place."""

    all: int
    placed: int
    lost: int
    blank: int
    aside_by_people: int
    aside_by_intake: int
    who: list[str]
    """The people who set pieces aside."""


def exhibit_of(case: Case) -> str:
    """What to call the case on paper."""
    numbers = (("Case", case.details.get("case_number")), ("Exhibit", case.details.get("exhibit")))
    return ", ".join(f"{label} {number}" for label, number in numbers if number) or case.path.name


def rate(sample: checking.Tally) -> str:
    """The share that is false, with its interval, whose ends are rounded outwards."""
    low, high = sample.interval
    ends = f"{math.floor(1000 * low) / 10:g}% to {math.ceil(1000 * high) / 10:g}%"
    return f"{sample.false / sample.judged:.1%} ({checking.COVERAGE:.0%} confidence interval: {ends})"


def write_report(
    path: Path,
    case: Case,
    snapshot: Snapshot,
    log: Sequence[Entry],
    pages: Sequence[ExportedPage],
    warned: Sequence[tuple[str, str]],
) -> None:
    """`log` has the entries that may be shown, and `warned` the names of the pieces that intake warned of,
    each with the warning.
    """
    seams, extract = snapshot.seams, snapshot.extract
    doubtful = sorted((seam for seam in seams if seam.doubtful), key=lambda seam: seam.confidence)
    hashes = set(case.record.scan_of[snapshot.shown].tolist()) if extract else None
    scans = [scan for scan in case.scans if hashes is None or scan.sha256 in hashes]
    notes, in_bulk = defaultdict(list), defaultdict(list)
    for entry in log:
        if entry.action == "note" and entry.number in snapshot.in_force:
            about = {int(snapshot.numbers[case.index(name)]) for name in entry.detail["fragments"]}
            for number in about or [None]:
                notes[number].append(entry)
    for seam in seams:
        if seam.accepted and seam.review == "bulk":
            in_bulk[seam.accepted.number].append(seam.accepted)
    signatures = signatures_in(snapshot.log)
    covered = max((signature.through for signature in signatures), default=0)
    unsigned = [entry for entry in snapshot.log[covered:] if entry.action != "sign"]
    unplaced = _unplaced(case, snapshot)
    kinds = sorted({case.record.kinds[batch] for batch in case.batch_of[snapshot.shown].tolist()})
    rates = json.loads(files("engine.export").joinpath("error_rates.json").read_bytes())
    text = (
        _templates()
        .get_template("report.html")
        .generate(
            case=case,
            exhibit=exhibit_of(case),
            version=VERSION,
            now=now(),
            extract=extract,
            # What was received
            scans=scans,
            skipped=[] if extract else case.record.skipped,
            may_be_evidence=MAY_BE_EVIDENCE,
            intake_notes=[] if extract else case.record.intake_notes,
            cautions=_cautions(case, scans),
            custody={n: own for n, own in case.custody.items() if n in {scan.batch for scan in scans}},
            kinds=kinds,
            pieces=_counted(snapshot, unplaced),
            unplaced=unplaced,
            warned=warned,
            # What was rebuilt
            pages=pages,
            documents=snapshot.documents,
            transcripts=snapshot.transcripts,
            notes=notes,
            marks=marks,
            # How sure that is
            seams=seams,
            gaps=snapshot.gaps,
            held_from=HELD_FROM,
            writing_errors=snapshot.writing_errors,
            doubtful=doubtful[:MOST_LISTED],
            doubtful_below=DOUBTFUL_BELOW,
            in_bulk=in_bulk,
            expected_errors=snapshot.expected_errors,
            open_questions=snapshot.status.doubtful,
            poor=snapshot.poor,
            rates=rates,
            unlike_the_tests=_is_harder(snapshot, [row for row in rates["rows"] if row["kind"] in kinds]),
            # Who vouches for it
            reviewers=sorted({seam.accepted.operator for seam in seams if seam.accepted}),
            seconders=sorted({entry.operator for seam in seams for entry in seam.seconded}),
            check=check_of(snapshot),
            disputes={entry.number for entry in snapshot.disputes} & {entry.number for entry in log},
            disagreements=disagreements(snapshot, log),
            log=log,
            in_force=snapshot.in_force,
            last=snapshot.log[-1] if snapshot.log else None,
            signatures=signatures,
            unsigned=unsigned,
            unsigned_decisions=sum(entry.action not in EVENTS for entry in unsigned),
        )
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(text)


def _is_harder(snapshot: Snapshot, measured: list[dict[str, Any]]) -> bool:
    """Whether the case expects many more errors than those measured rates would give it."""
    worst = max(((row["missed"][0] + row["false"][0]) / row["false"][1] for row in measured), default=0)
    return bool(snapshot.expected_errors > 2 * worst * len(snapshot.seams) + 3)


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
        rate=rate,
        listed_pages=listed_pages,
        language=language_name,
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


def _tally(seams: Iterable[ExportedJoin]) -> JoinCounts:
    seams = list(seams)
    reviews = Counter(seam.review for seam in seams)
    return JoinCounts(
        reviews["examined"], reviews["bulk"], reviews["none"], sum(seam.doubtful for seam in seams)
    )


def _unplaced(case: Case, snapshot: Snapshot) -> list[Unplaced]:
    loose = snapshot.unplaced
    inked = [index for index in loose if not case.pile.blank[index]]
    pictured = set(
        sorted(inked, key=lambda index: -math.prod(case.pile.sizes[index].tolist()))[:MOST_PICTURED]
    )
    rows = []
    for index in loose:
        why = BLANK if case.pile.blank[index] else LOST
        if index in snapshot.aside:
            why = (
                BY_PEOPLE
                if snapshot.aside[index]
                else f"set aside by the program: {case.record.why_aside(index)}"
            )
        picture = _thumbnail(case.fragment(index)) if index in pictured else None
        rows.append(Unplaced(case.names[index], why, index in snapshot.aside, picture))
    return sorted(rows, key=lambda row: row.name)


def _counted(snapshot: Snapshot, unplaced: Sequence[Unplaced]) -> PieceCounts:
    whys, count = Counter(row.why for row in unplaced), len(snapshot.shown)
    by_intake = sum(row.aside for row in unplaced) - whys[BY_PEOPLE]
    who = sorted({snapshot.aside.get(index, "") for index in snapshot.shown} - {""})
    return PieceCounts(count, count - len(unplaced), whys[LOST], whys[BLANK], whys[BY_PEOPLE], by_intake, who)


def _cautions(case: Case, scans: Sequence[Scan]) -> dict[str, list[str]]:
    """What a reader must know about how the scans were saved, each with the files that it is true of."""
    found = defaultdict(list)
    for scan in scans:
        for caution in cautions(case.source(scan.sha256)):
            found[caution].append(scan.path)
    return found


def _thumbnail(fragment: Fragment) -> bytes:
    picture = fragment.picture.copy()
    picture[~fragment.mask] = THUMBNAIL_GROUND
    scale = min(1, math.sqrt(THUMBNAIL_PIXELS / fragment.mask.size), THUMBNAIL_SIDE / max(fragment.size))
    size = [max(1, round(side * scale)) for side in fragment.size]
    return jpeg(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
