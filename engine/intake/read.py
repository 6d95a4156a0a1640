"""The intake pipeline: files in, a pile of fragments out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.intake.cutting import AS_RECTANGLE, Cut, Plan, cut_source
from engine.intake.decode import Unreadable
from engine.intake.doubts import NO_BACKDROP, false_backdrops, is_empty, missed_backdrops
from engine.intake.files import SkipList, Skipped, gather, path_text
from engine.intake.held import NOTHING_HELD, Held
from engine.intake.limits import check_fragments
from engine.intake.names import other_faces
from engine.intake.pile import Entry, File, entered, join_faces, piled, without_repeats
from engine.intake.planning import plans_for, sort_pieces
from engine.model import Fragment, Source
from engine.text import printable
from engine.work import Progress, in_tiles, silent

TILE_FILES = 32  # small files go to the cores in runs, or handing them out would cost more than reading
TILE_BYTES = 500_000


@dataclass(frozen=True, eq=False)
class Intake:
    """A pile, ready to be scored."""

    kinds: list[str]
    """Each batch's kind: those that the case held already, then the new ones, largest first."""
    sources: list[Source]
    """The files that gave fragments: those already stored, then the new ones."""
    fragments: list[Fragment]
    """In an order that depends on their pixels alone."""
    backs: np.ndarray
    """(n,): the other face of each two-sided piece, or -1."""
    skipped: list[Skipped]
    notes: list[str]
    """What the operator should know about the split, a line each."""
    batches: np.ndarray
    """(n,): each fragment's batch."""
    aside: dict[int, str]
    """The fragments that are not paper to be joined, such as a ruler, each with the reason."""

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
    stored: Sequence[Source] = (),
    held: Held = NOTHING_HELD,
    progress: Progress = silent,
) -> Intake:
    """Read the scans in `inputs` (files or folders), and cut them into fragments.

    With `held`, the fragments of a case, only what is new is returned: in the case's batches where it
    belongs there, at their scales, and under names that are free. `stored` sources, in contrast, are cut
    again with the new files and returned with them; their fragments keep their names provided that they
    come in the order they were first returned.
    """
    skips = SkipList(skip_unreadable)
    files = [File(source, stored=True) for source in stored]
    files += [File(source, stored=False) for source in gather(inputs, skips)]
    if duplex:
        for file, other in zip(files, other_faces([file.source.path for file in files]), strict=True):
            file.back = files[other]
    _cut(files, {}, skips, "Reading scans", progress)
    whole = false_backdrops(_cuts(files), held, rectangles=kind == "grid")
    _cut_again(files, dict.fromkeys(whole, AS_RECTANGLE), progress)
    _drop(files[len(stored) :], missed_backdrops(_cuts(files), held, rectangles=kind == "grid"), skips)
    files = _readable(files, skips)
    if all(file.stored for file in files):
        where = printable(", ".join(map(path_text, inputs)))
        if any(skipped.category == "empty" for skipped in skips.files):
            raise InputError(f"{where}: every sheet is empty")
        raise InputError(f"{where}: no readable images found (PNG, JPEG, BMP, WebP, TIFF or PDF)")
    cuts = _cuts(files)
    batches = sort_pieces(cuts, kind, held)
    _cut_again(files, dict(zip(cuts, plans_for(cuts, batches, held), strict=True)), progress)
    entries = entered(_cuts(files), batches, held)
    files, repeats = without_repeats(files, entries, held)
    join_faces(files, entries)
    pile = piled(files, entries, held)
    used = sorted({*range(len(held.kinds)), *(entry.batch for entry in pile)})
    position = {entry: index for index, entry in enumerate(pile)}
    return Intake(
        kinds=[batches.kinds[batch] for batch in used],
        sources=[file.source for file in files],
        fragments=[entry.fragment for entry in pile],
        backs=np.array([position[entry.back] if entry.back else -1 for entry in pile], np.int32),
        skipped=skips.files + repeats,
        notes=_notes(pile, _cuts(files), skips),
        batches=np.searchsorted(used, [entry.batch for entry in pile]).astype(np.int32),
        aside={index: entry.aside for index, entry in enumerate(pile) if entry.aside},
    )


def _cuts(files: Sequence[File]) -> list[Cut]:
    return [cut for file in files for cut in file.cuts]


def _cut_again(files: list[File], plans: Mapping[Cut, Plan], progress: Progress) -> None:
    changed = {cut: plan for cut, plan in plans.items() if plan != cut.plan}
    if changed:
        again = [file for file in files if not changed.keys().isdisjoint(file.cuts)]
        _cut(again, changed, SkipList(skip_unreadable=False), "Straightening", progress)


def _cut(
    files: list[File], plans: Mapping[Cut, Plan], skips: SkipList, step: str, progress: Progress
) -> None:
    """Cut the files that have not been, and cut again the scans that have `plans`."""

    def cut_tile(tile: list[File]) -> list[list[Cut] | str]:
        results: list[list[Cut] | str] = []
        for file in tile:
            try:
                again = {cut.frame: plans[cut] for cut in file.cuts if cut in plans}
                results.append(cut_source(file.source, again or None))
            except Unreadable as error:
                results.append(str(error))
        return results

    run = int(np.clip(TILE_BYTES * len(files) / (1 + sum(len(f.source.data) for f in files)), 1, TILE_FILES))
    tiles = [files[start : start + run] for start in range(0, len(files), run)]
    count = 0
    for results, tile in zip(in_tiles(cut_tile, tiles, step, progress), tiles, strict=True):
        for file, result in zip(tile, results, strict=True):
            if isinstance(result, str):
                skips.unreadable(file.source.path, result)
                continue
            file.cuts = list({cut.frame: cut for cut in file.cuts + result}.values())
            count += sum(len(cut.fragments) for cut in file.cuts)
            check_fragments(printable(file.source.path), count)


def _drop(files: list[File], unsplit: Sequence[Cut], skips: SkipList) -> None:
    lost = set(unsplit)
    for file in files:
        for cut in filter(lost.__contains__, file.cuts):
            page = f"page {cut.frame + 1}: " if len(file.cuts) > 1 else ""
            if is_empty(cut):
                skips.files.append(Skipped(file.source.path, f"{page}an empty sheet", "empty"))
            else:
                skips.unreadable(file.source.path, page + NO_BACKDROP)
        file.cuts = [cut for cut in file.cuts if cut not in lost]


def _readable(files: list[File], skips: SkipList) -> list[File]:
    for file in files:
        if file.back and file.cuts and not file.back.cuts:
            skips.unreadable(file.source.path, "its other face is unreadable or empty")
    return [file for file in files if file.cuts and (file.back is None or file.back.cuts)]


def _notes(pile: Sequence[Entry], cuts: Sequence[Cut], skips: SkipList) -> list[str]:
    warnings = Counter(entry.fragment.warning for entry in pile if entry.fragment.warning and not entry.aside)
    notes = [f"check {count} marked on the contact sheet: {warning}" for warning, count in warnings.items()]
    if crumbs := sum(cut.crumbs for cut in cuts):
        notes.append(f"specks too small to be pieces, and left out: {crumbs}")
    if empty := sum(skipped.category == "empty" for skipped in skips.files):
        notes.append(f"empty sheets, passed over: {empty}")
    return notes
