"""The intake pipeline: files in, a pile of fragments out."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import numpy as np

from engine.errors import InputError
from engine.intake.blank import is_blank
from engine.intake.cutting import Cut, Plan, cut_source, plans_for
from engine.intake.decode import Unreadable
from engine.intake.even import evened
from engine.intake.files import SkipList, Skipped, gather, path_text, printable
from engine.intake.limits import check_fragments
from engine.intake.names import fragment_name, made_unique, other_faces
from engine.intake.recognise import kind_of_rectangles, kind_of_shreds
from engine.intake.scale import SHEET_PIECES
from engine.model import Fragment, Source
from engine.work import Progress, in_tiles, silent

TILE_FILES = 32  # small files go to the cores in runs, or handing them out would cost more than reading
TILE_BYTES = 500_000


@dataclass(frozen=True, eq=False)
class Intake:
    """A pile, ready to be scored."""

    kind: str
    sources: list[Source]
    """The files that gave fragments: those already stored, then the new ones."""
    fragments: list[Fragment]
    """In an order that depends on their pixels alone."""
    backs: np.ndarray
    """(n,): the other face of each two-sided piece, or -1."""
    skipped: list[Skipped]
    notes: list[str]
    """What the operator should know about the split, a line each."""


@dataclass(eq=False)
class _File:
    """A source on its way through the pipeline."""

    source: Source
    stored: bool
    cuts: list[Cut]
    back: "_File | None" = None

    @property
    def fragments(self) -> list[Fragment]:
        return [fragment for cut in self.cuts for fragment in cut.fragments]


def read_scans(
    inputs: Sequence[Path],
    *,
    kind: str = "auto",
    duplex: bool = False,
    skip_unreadable: bool = False,
    stored: Sequence[Source] = (),
    progress: Progress = silent,
) -> Intake:
    """Read the scans in `inputs` (files or folders), and cut them into fragments.

    `stored` are the sources that a case already holds. They are cut again with the new files, and
    their fragments keep their names provided that they come in the order they were first returned.
    """
    skips = SkipList(skip_unreadable)
    files = [_File(source, True, []) for source in stored]
    files += [_File(source, False, []) for source in gather(inputs, skips)]
    if duplex:
        for file, other in zip(files, other_faces([file.source.path for file in files]), strict=True):
            file.back = files[other]
    _cut(files, {}, skips, "Reading scans", progress)
    files = _readable(files, skips)
    if not any(not file.stored for file in files):
        where = printable(", ".join(map(path_text, inputs)))
        raise InputError(f"{where}: no readable images found (PNG, JPEG, BMP, WebP, TIFF or PDF)")
    cuts = [cut for file in files for cut in file.cuts]
    if kind == "auto":
        kind = _kind(cuts)
    plans = {cut: plan for cut, plan in zip(cuts, plans_for(kind, cuts), strict=True) if plan != cut.plan}
    if plans:
        _cut(
            [f for f in files if not plans.keys().isdisjoint(f.cuts)], plans, skips, "Straightening", progress
        )
    _finish(kind, files)
    files = _without_repeats(files, skips)
    fragments, backs = _pile(files)
    return Intake(kind, [file.source for file in files], fragments, backs, skips.files, _notes(fragments))


def _cut(
    files: list[_File], plans: Mapping[Cut, Plan], skips: SkipList, step: str, progress: Progress
) -> None:
    """Cut the files that have not been, and cut again the scans that have `plans`."""

    def cut_tile(tile: list[_File]) -> list[list[Cut] | str]:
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
            count += len(file.fragments)
            check_fragments(printable(file.source.path), count)


def _readable(files: list[_File], skips: SkipList) -> list[_File]:
    for file in files:
        if file.back and len(file.fragments) > 1:
            raise InputError(f"{printable(file.source.path)}: --duplex needs one face of one piece per file")
        if file.back and file.cuts and not file.back.cuts:
            skips.unreadable(file.source.path, "its other face is unreadable")
    return [file for file in files if file.cuts and (file.back is None or file.back.cuts)]


def _kind(cuts: Sequence[Cut]) -> str:
    shreds = [shape for cut in cuts if cut.ground != "none" for shape in cut.measured.shapes]
    rectangles = [cut.measured.size for cut in cuts if cut.ground == "none"]
    return (
        kind_of_shreds(shreds) if len(shreds) >= len(rectangles) else kind_of_rectangles(np.array(rectangles))
    )


def _finish(kind: str, files: Sequence[_File]) -> None:
    """Even the pictures and mark the blank ones. Each sheet is an exposure; so are all the single pieces."""
    cuts = [cut for file in files for cut in file.cuts]
    batches = [[cut] for cut in cuts if len(cut.fragments) >= SHEET_PIECES]
    if singles := [cut for cut in cuts if len(cut.fragments) < SHEET_PIECES]:
        batches.append(singles)
    pictures = evened([[fragment for cut in batch for fragment in cut.fragments] for batch in batches])
    for batch, fragments in zip(batches, pictures, strict=True):
        # A torn piece without ink still has an outline to be placed by, so it is never set aside.
        marked = (replace(f, blank=kind != "torn" and is_blank(f.grey, f.mask)) for f in fragments)
        for cut in batch:
            cut.fragments[:] = [next(marked) for _ in cut.fragments]


def _without_repeats(files: Sequence[_File], skips: SkipList) -> list[_File]:
    """Blank pieces are alike without being copies, so those are repeats only under the same name."""
    first: dict[object, _File] = {}
    kept = []
    for file in files:
        faces = [file, file.back] if file.back else [file]
        content = frozenset(face.source.sha256 for face in faces), file.source.sha256
        blank = all(fragment.blank for face in faces for fragment in face.fragments)
        name = PurePath(file.source.path).name
        keys = [(content, file.source.path), (content, name, "stored")] if blank else [content]
        earlier = next((first[key] for key in keys if key in first), None)
        if earlier is None or earlier is file.back or file.stored:
            kept.append(file)
            first.update(dict.fromkeys(keys if file.stored else keys[:1], file))
        else:
            reason = "already in the case as" if earlier.stored else "the same file as"
            skips.files.append(Skipped(file.source.path, f"{reason} {earlier.source.path}", "duplicate"))
    return kept


def _pile(files: Sequence[_File]) -> tuple[list[Fragment], np.ndarray]:
    """Name the fragments, put them in the order of their pixels' hashes, and pair the faces."""
    names = made_unique(
        fragment_name(file.source.path, cut.frame, file.cuts[-1].frame + 1, piece, len(cut.fragments))
        for file in files
        for cut in file.cuts
        for piece in range(len(cut.fragments))
    )
    unnamed = [fragment for file in files for fragment in file.fragments]
    digests = [hashlib.sha256(b"%d %d " % f.size + f.picture.tobytes()).digest() for f in unnamed]
    position = {file: index for index, file in enumerate(files)}
    backs = np.array([position[file.back] if file.back else -1 for file in files for _ in file.fragments])
    order = sorted(range(len(names)), key=lambda i: (digests[i], digests[backs[i]] if backs[i] >= 0 else b""))
    rank = np.argsort(order)
    fragments = [replace(unnamed[index], name=names[index]) for index in order]
    return fragments, np.where(backs < 0, -1, rank[backs])[order].astype(np.int32)


def _notes(fragments: Sequence[Fragment]) -> list[str]:
    warnings = Counter(fragment.warning for fragment in fragments if fragment.warning)
    return [f"{count} to check on the contact sheet: {warning}" for warning, count in warnings.items()]
