"""The intake pipeline: files in, a pile of fragments out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.intake.cutting import AS_RECTANGLE, ON_LID, UNFOUND, Cut
from engine.intake.doubts import NO_BACKDROP, cropped_strips, false_backdrops, is_empty, missed_backdrops
from engine.intake.files import SkipList, Skipped, find_scans, path_text
from engine.intake.held import NOTHING_HELD, Held
from engine.intake.names import other_faces
from engine.intake.pile import finished, named, second_scans, without_repeats
from engine.intake.planning import plans_for, rivals_of, sort_pieces
from engine.intake.spool import Spool
from engine.intake.spooled import File, cut_again, cut_files
from engine.intake.touching import HEAP
from engine.kinds import KINDS
from engine.model import Fragment, Pile, Source
from engine.model.packing import OnDemand, Packed, unpack
from engine.text import printable
from engine.work import Progress, silent


@dataclass(frozen=True, eq=False)
class Intake:
    """A pile, ready to be scored. Its fragments are in an order that depends on their pixels alone."""

    kinds: list[str]
    """Each batch's kind: those that the case held already, then the new ones, largest first."""
    sources: Sequence[Source]
    """The files that gave fragments. Each is read from the spool when it is asked for."""
    packed: Sequence[Packed]
    """The fragments, likewise."""
    names: list[str]
    scans: list[str]
    """The hash of each fragment's file."""
    pile: Pile
    batches: np.ndarray
    """(n,): each fragment's batch."""
    measures: np.ndarray
    """`MEASURES`, (n,)."""
    traits: np.ndarray
    """`TRAITS`, (n,)."""
    aside: dict[int, str]
    """The fragments that are not paper to be joined, such as a ruler, each with the reason."""
    skipped: list[Skipped]
    notes: list[str]
    """What the operator should know about the split, a line each."""
    rival_kinds: tuple[str, ...] = ()
    """The other kinds that a new pile of one batch could well be, if no kind was named. Seldom any."""

    @cached_property
    def fragments(self) -> list[Fragment]:
        """All the fragments with their pictures, for a pile that fits in memory."""
        return list(map(unpack, self.packed))

    @property
    def backs(self) -> np.ndarray:
        """(n,): the other face of each two-sided piece, or -1."""
        return self.pile.backs

    @property
    def kind(self) -> str:
        """The first batch's."""
        return self.kinds[0]


def read_scans(
    inputs: Sequence[Path],
    *,
    kind: str = "auto",
    duplex: bool = False,
    skip_unreadable: bool = False,
    held: Held = NOTHING_HELD,
    spool: Spool | None = None,
    progress: Progress = silent,
) -> Intake:
    """Read the scans in `inputs` (files or folders), and cut them into fragments.

    With `held`, the fragments of a case, only what is new is returned: in the case's batches where it
    belongs there, at their scales, and under names that are free. Files and pictures wait in the `spool`,
    which is in memory unless one is given.
    """
    skips, spool = SkipList(skip_unreadable), spool or Spool()
    files = _usable_files(inputs, kind, duplex, held, spool, skips, progress)
    cuts = _cuts(files)
    sorting = sort_pieces(cuts, kind, held)
    cut_again(files, dict(zip(cuts, plans_for(cuts, sorting, held), strict=True)), spool, progress)
    pieces = finished(files, _cuts(files), sorting, held, spool, progress)
    files, repeats = without_repeats(files, pieces, held)
    names = named(files, pieces, held)
    again, doubts = second_scans(names, pieces, held, spool, progress)
    aside = pieces.aside | again

    scans = {index: file.sha256 for file in files for cut in file.cuts for index in pieces.of(cut)}
    digests, backs = [*pieces.digests, b""], pieces.pile.backs.tolist()
    order = sorted(names, key=lambda index: (digests[index], digests[backs[index]], scans[index]))
    members = np.array(order, int)
    used = np.union1d(np.arange(len(held.kinds)), pieces.batches[members])
    pile, ordered = pieces.pile.subset(members), [names[index] for index in order]
    spooled = [pieces.spooled[index] for index in order]
    warnings = [pieces.warnings[index] for index in order if aside.get(index, HEAP) == HEAP]
    stored = [(file.path, file.sha256, file.spooled) for file in files]  # so that the cuts can be forgotten
    return Intake(
        kinds=[sorting.kinds[batch] for batch in used.tolist()],
        sources=OnDemand(lambda n: Source(*stored[n][:2], spool[stored[n][2]]), len(stored)),
        packed=OnDemand(lambda n: Packed(ordered[n], bool(pile.blank[n]), spool[spooled[n]]), len(order)),
        names=ordered,
        scans=[scans[index] for index in order],
        pile=pile,
        batches=np.searchsorted(used, pieces.batches[members]).astype(np.int32),
        measures=pieces.measures[members],
        traits=pieces.traits[members],
        aside={place: aside[index] for place, index in enumerate(order) if index in aside},
        skipped=skips.files + repeats,
        notes=[*_cautions(files), *_notes(warnings, _cuts(files), skips), *doubts],
        rival_kinds=rivals_of(cuts, sorting) if kind == "auto" and not held.names else (),
    )


def _usable_files(
    inputs: Sequence[Path],
    kind: str,
    duplex: bool,
    held: Held,
    spool: Spool,
    skips: SkipList,
    progress: Progress,
) -> list[File]:
    """The files that show pieces, cut, with the doubts about their backdrops settled."""
    listed = find_scans(inputs, skips)
    if duplex:
        other_faces([path_text(file.path) for file in listed])  # a misnamed file is refused before the work
    files = cut_files(listed, len(held.names), spool, skips, progress)
    if duplex:
        for file, other in zip(files, other_faces([file.path for file in files]), strict=True):
            file.back = files[other]
    rectangles = kind in KINDS and not KINDS[kind].slides
    whole = false_backdrops(_cuts(files), held, rectangles=rectangles)
    cut_again(files, dict.fromkeys(whole, AS_RECTANGLE), spool, progress)
    missed = set(missed_backdrops(_cuts(files), held, rectangles=rectangles))
    doubted = {(file, cut.frame) for file in files for cut in file.cuts if cut in missed}
    cut_again(
        files, dict.fromkeys(cropped_strips(_cuts(files), rectangles=rectangles), ON_LID), spool, progress
    )
    lost = [
        cut for file in files for cut in file.cuts if (file, cut.frame) in doubted and cut.ground == "none"
    ]
    cut_again(files, dict.fromkeys(_without_empty(files, lost, spool, skips), UNFOUND), spool, progress)
    if files := _readable(files, skips):
        return files
    where = printable(", ".join(map(path_text, inputs)))
    if any(skipped.category == "empty" for skipped in skips.files):
        raise InputError(f"{where}: every sheet is empty")
    raise InputError(f"{where}: no readable images found (PNG, JPEG, BMP, WebP, TIFF or PDF)")


def _cuts(files: Sequence[File]) -> list[Cut]:
    return [cut for file in files for cut in file.cuts]


def _without_empty(files: list[File], unsplit: Sequence[Cut], spool: Spool, skips: SkipList) -> set[Cut]:
    """Those of the scans that show something. The others are taken from their files."""
    empty = {cut for cut in unsplit if is_empty(unpack(Packed("", False, spool[cut.spooled[0]])).picture)}
    for file in files if empty else ():
        for cut in filter(empty.__contains__, file.cuts):
            page = f"page {cut.frame + 1}: " if len(file.cuts) > 1 else ""
            skips.files.append(Skipped(file.path, f"{page}an empty sheet", "empty"))
        file.cuts = [cut for cut in file.cuts if cut not in empty]
    return set(unsplit) - empty


def _readable(files: list[File], skips: SkipList) -> list[File]:
    for file in files:
        if file.back and file.cuts and not file.back.cuts:
            skips.unreadable(file.path, "its other face is unreadable or empty")
    return [file for file in files if file.cuts and (file.back is None or file.back.cuts)]


def _cautions(files: Sequence[File]) -> list[str]:
    paths = defaultdict(list)
    for file in files:
        unfound = any(cut.ground == "unknown" for cut in file.cuts)
        for caution in *file.cautions, *[NO_BACKDROP] * unfound:
            paths[caution].append(file.path)
    return [
        f"{own[0]}{f' and {len(own) - 1:,} more' * (len(own) > 1)}: {caution}"
        for caution, own in paths.items()
    ]


def _notes(warnings: Sequence[str], cuts: Sequence[Cut], skips: SkipList) -> list[str]:
    counts = Counter(filter(None, warnings))
    notes = [f"check {count} marked on the contact sheet: {warning}" for warning, count in counts.items()]
    if crumbs := sum(cut.crumbs for cut in cuts):
        notes.append(f"specks too small to be pieces, and left out: {crumbs}")
    if empty := sum(skipped.category == "empty" for skipped in skips.files):
        notes.append(f"empty sheets, passed over: {empty}")
    return notes
