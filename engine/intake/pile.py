"""The files of a case once they are cut, and turning them into a pile of named fragments."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np

from engine.intake.blank import is_blank, noise_of
from engine.intake.cutting import Cut
from engine.intake.even import evened
from engine.intake.files import Skipped
from engine.intake.names import fragment_name, made_unique
from engine.intake.piece import SHEET_PIECES
from engine.model import Fragment, Source


@dataclass(eq=False)
class File:
    """A source on its way through intake."""

    source: Source
    stored: bool
    """Whether the case holds it already."""
    cuts: list[Cut] = field(default_factory=list)
    back: "File | None" = None

    @property
    def fragments(self) -> list[Fragment]:
        return [fragment for cut in self.cuts for fragment in cut.fragments]


def finish(kind: str, cuts: Sequence[Cut]) -> None:
    """Even the pictures and mark the blank ones. Each sheet is an exposure; so are all the single pieces."""
    batches = [[cut] for cut in cuts if len(cut.fragments) >= SHEET_PIECES]
    if singles := [cut for cut in cuts if len(cut.fragments) < SHEET_PIECES]:
        batches.append(singles)
    pictures = evened([[fragment for cut in batch for fragment in cut.fragments] for batch in batches])
    for batch, fragments in zip(batches, pictures, strict=True):
        noise = noise_of((f.grey, f.mask) for f in fragments)
        # A torn piece without ink still has an outline to be placed by, so it is never set aside.
        marked = (
            replace(f, blank=kind != "torn" and is_blank(f.grey, f.mask, noise=noise)) for f in fragments
        )
        for cut in batch:
            cut.fragments[:] = [next(marked) for _ in cut.fragments]


def without_repeats(files: Sequence[File]) -> tuple[list[File], list[Skipped]]:
    """Blank pieces are alike without being copies, so those are repeats only under the same name."""
    first: dict[object, File] = {}
    kept, repeats = [], []
    for file in files:
        faces = [file, file.back] if file.back else [file]
        content = tuple(face.source.sha256 for face in faces)
        blank = all(fragment.blank for face in faces for fragment in face.fragments)
        name = PurePath(file.source.path).stem.lower()
        keys = [(content, file.source.path), (content, name, "stored")] if blank else [content]
        earlier = next((first[key] for key in keys if key in first), None)
        if earlier is None or earlier is file.back or file.stored:
            kept.append(file)
            first.update(dict.fromkeys(keys if file.stored else keys[:1], file))
        else:
            reason = "already in the case as" if earlier.stored else "the same file as"
            repeats.append(Skipped(file.source.path, f"{reason} {earlier.source.path}", "duplicate"))
    return kept, repeats


def piled(files: Sequence[File]) -> tuple[list[Fragment], np.ndarray]:
    """The fragments, named and in the order of their pixels' hashes, and the index of each one's back."""
    names = made_unique(
        fragment_name(file.source.path, cut.frame, file.cuts[-1].frame + 1, piece, len(cut.fragments))
        for file in files
        for cut in file.cuts
        for piece in range(len(cut.fragments))
    )
    unnamed = [fragment for file in files for fragment in file.fragments]
    digests = [hashlib.sha256(b"%d %d " % f.size + f.picture.tobytes()).digest() for f in unnamed]
    position = {file: index for index, file in enumerate(files)}
    backs = [position[file.back] if file.back else -1 for file in files for _ in file.fragments]
    order = sorted(
        range(len(names)),
        key=lambda i: (digests[i], digests[backs[i]] if backs[i] >= 0 else b"", unnamed[i].sha256),
    )
    rank = np.append(np.argsort(order), -1).astype(np.int32)
    return [replace(unnamed[index], name=names[index]) for index in order], rank[backs][order]
