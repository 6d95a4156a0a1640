"""The files of a case once they are cut, and turning them into a pile of named fragments."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import cv2

from engine.intake.blank import is_blank, noise_of
from engine.intake.cutting import Cut
from engine.intake.even import evened
from engine.intake.faces import NO_OTHER_FACE, pair_faces
from engine.intake.files import Skipped
from engine.intake.held import Held
from engine.intake.names import fragment_name, made_unique
from engine.intake.piece import SHEET_PIECES
from engine.intake.planning import Sorted
from engine.intake.twins import twins
from engine.model import Fragment, Source


@dataclass(eq=False)
class Entry:
    """A fragment on its way into the pile."""

    fragment: Fragment
    batch: int
    aside: str = ""
    """Why it is not paper to be joined, if it is not."""
    back: "Entry | None" = None


@dataclass(eq=False)
class File:
    """A source on its way through intake."""

    source: Source
    stored: bool
    """Whether the case holds it already."""
    cuts: list[Cut] = field(default_factory=list)
    back: "File | None" = None


Entries = Mapping[Cut, list[Entry]]


def entered(cuts: Sequence[Cut], pile: Sorted, held: Held) -> Entries:
    """Each scan's fragments, evened, with the blank ones marked.

    A batch is evened by itself. Each of its sheets is an exposure; so are all its single pieces together.
    """
    entries = {
        cut: [Entry(f, int(batches[i]), aside.get(i, "")) for i, f in enumerate(cut.fragments)]
        for cut, batches, aside in zip(cuts, pile.batches, pile.aside, strict=True)
    }
    exposures: dict[int, dict[Cut | None, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for cut, own in entries.items():
        cut.fragments.clear()  # or a bag's colour pictures would be held beside its grey ones
        for entry in own:
            if not entry.aside:
                exposures[entry.batch][cut if len(own) >= SHEET_PIECES else None].append(entry)
    dimensions = {int(batch): f.picture.ndim for f, batch in zip(held.fragments, held.batches, strict=True)}
    for batch, groups in exposures.items():
        pictures = evened([[entry.fragment for entry in group] for group in groups.values()])
        colour = dimensions.setdefault(batch, pictures[0][0].picture.ndim) == 3
        for group, fragments in zip(groups.values(), pictures, strict=True):
            for entry, fragment in zip(group, marked_blank(fragments, pile.kinds[batch]), strict=True):
                entry.fragment = in_colour(fragment, colour)
    for entry in (entry for own in entries.values() for entry in own if entry.aside):
        entry.fragment.picture[~entry.fragment.mask] = 255
        entry.fragment = in_colour(entry.fragment, dimensions.get(entry.batch, 3) == 3)
    return entries


def marked_blank(fragments: Sequence[Fragment], kind: str) -> list[Fragment]:
    """Evened fragments of one exposure. A torn piece is never blank: its outline can still place it."""
    if kind == "torn":
        return list(fragments)
    noise = noise_of((f.grey, f.mask) for f in fragments)
    return [replace(f, blank=is_blank(f.grey, f.mask, noise=noise)) for f in fragments]


def in_colour(fragment: Fragment, colour: bool) -> Fragment:
    """The fragment with an RGB picture, or else with a grey one."""
    if colour == (fragment.picture.ndim == 3):
        return fragment
    return replace(
        fragment, picture=cv2.cvtColor(fragment.grey, cv2.COLOR_GRAY2RGB) if colour else fragment.grey
    )


def without_repeats(files: Sequence[File], entries: Entries, held: Held) -> tuple[list[File], list[Skipped]]:
    """Blank pieces are alike without being copies, so those are repeats only under the same name."""
    in_case = {(f.sha256, _stem(f.path)): f.path for f in held.fragments}
    in_case |= {(f.source.sha256, _stem(f.source.path)): f.source.path for f in files if f.stored}
    anywhere = {sha256: path for (sha256, _), path in in_case.items()}
    first: dict[object, File] = {}
    kept, repeats = [], []
    for file in files:
        faces = [file, file.back] if file.back else [file]
        content = tuple(face.source.sha256 for face in faces)
        blank = all(entry.fragment.blank for face in faces for cut in face.cuts for entry in entries[cut])
        earlier = first.setdefault((content, file.source.path) if blank else content, file)
        known = in_case.get((content[0], _stem(file.source.path))) if blank else anywhere.get(content[0])
        if file.stored:
            kept.append(file)
        elif known and all(sha256 in anywhere for sha256 in content):
            repeats.append(Skipped(file.source.path, f"already in the case as {known}", "duplicate"))
        elif earlier is file or earlier is file.back:
            kept.append(file)
        else:
            repeats.append(Skipped(file.source.path, f"the same file as {earlier.source.path}", "duplicate"))
    return kept, repeats


def _stem(path: str) -> str:
    return PurePath(path).stem.lower()


def join_faces(files: Sequence[File], entries: Entries) -> None:
    """Tell each face of two-sided paper its other face, and make their frames mirror images."""
    for file in files:
        if file.back is None or _stem(file.source.path).endswith("b"):
            continue
        sides = [{cut.frame: cut for cut in face.cuts} for face in (file, file.back)]
        for frame in sides[0].keys() | sides[1].keys():
            fronts, backs = (
                [e for e in entries[s[frame]] if not e.aside] if frame in s else [] for s in sides
            )
            if len(fronts) == len(backs) == 1:
                backs[0].batch = fronts[0].batch
                fronts[0].back, backs[0].back = backs[0], fronts[0]
                if "none" in (sides[0][frame].ground, sides[1][frame].ground):
                    continue
            for batch in {entry.batch for entry in fronts + backs}:
                these, those = ([e for e in side if e.batch == batch] for side in (fronts, backs))
                if these and those:
                    _pair(these, those, sides[1][frame].measured.size)
                    continue
                for entry in these + those:
                    entry.fragment = replace(entry.fragment, warning=NO_OTHER_FACE)


def _pair(fronts: list[Entry], backs: list[Entry], size: tuple[int, int]) -> None:
    these, those, pairs = pair_faces([e.fragment for e in fronts], [e.fragment for e in backs], size)
    for entry, fragment in zip(fronts + backs, these + those, strict=True):
        entry.fragment = fragment
    for front, back in pairs:
        fronts[front].back, backs[back].back = backs[back], fronts[front]


def piled(files: Sequence[File], entries: Entries, held: Held) -> list[Entry]:
    """The entries, named and in the order of their pixels' hashes, with second scans set aside."""
    pile = [entry for file in files for cut in file.cuts for entry in entries[cut]]
    names = (
        fragment_name(file.source.path, cut.frame, file.cuts[-1].frame + 1, piece, len(entries[cut]))
        for file in files
        for cut in file.cuts
        for piece in range(len(entries[cut]))
    )
    for entry, name in zip(pile, made_unique(names, (f.name for f in held.fragments)), strict=True):
        entry.fragment = replace(entry.fragment, name=name)
    _set_twins_aside([entry for entry in pile if not entry.aside], held)
    digests = {
        e: hashlib.sha256(b"%d %d " % e.fragment.size + e.fragment.picture.tobytes()).digest() for e in pile
    }
    return sorted(pile, key=lambda e: (digests[e], digests[e.back] if e.back else b"", e.fragment.sha256))


def _set_twins_aside(pile: list[Entry], held: Held) -> None:
    fragments, start = [*held.fragments, *(entry.fragment for entry in pile)], len(held.fragments)
    firsts = {pile[later - start]: fragments[first] for later, first in twins(fragments, start).items()}
    for entry, first in firsts.items():
        # Two copies of a form differ on the other face.
        if (
            entry.back is None
            or entry.back in firsts
            or (entry.back.fragment.blank and first is not entry.back.fragment)
        ):
            entry.aside = f"a second scan of {first.name}"
            if entry.back and not entry.back.aside:
                entry.back.aside = f"the back of a second scan of {first.name}"
