"""Turning the cut files into a pile: finished, without repeats, named, and in order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.intake.cutting import Cut
from engine.intake.exposures import key_of, measure_tones
from engine.intake.files import Skipped
from engine.intake.finish import Leaf, Rough, RoughScan, finish
from engine.intake.held import Held
from engine.intake.names import fragment_name, made_unique, stem_of
from engine.intake.planning import Sorted
from engine.intake.runs import in_runs
from engine.intake.spool import Spool
from engine.intake.spooled import File
from engine.intake.twins import twins
from engine.kinds import KINDS
from engine.model import Pile
from engine.model.packing import Packed
from engine.text import counted
from engine.work import Progress, in_tasks

DOUBTS_NAMED = 3  # enough to show which scans they are on


@dataclass(frozen=True, eq=False)
class Evened:
    """Finished fragments, without their pictures. All but `firsts` and `aside` run over the fragments."""

    firsts: Mapping[Cut, int]
    """Where each scan's fragments start."""
    spooled: list[int]
    pile: Pile
    batches: np.ndarray
    warnings: list[str]
    digests: list[bytes]
    measures: np.ndarray
    traits: np.ndarray
    aside: dict[int, str]

    def of(self, cut: Cut) -> range:
        return range(self.firsts[cut], self.firsts[cut] + len(cut.leans))


def finished(
    files: Sequence[File], cuts: Sequence[Cut], pile: Sorted, held: Held, spool: Spool, progress: Progress
) -> Evened:
    """The lists in `pile` run over `cuts`, which are those of the `files`."""
    tones, numbers = measure_tones(cuts, pile, spool, progress), {cut: n for n, cut in enumerate(cuts)}
    colours = {batch: own.colour for (batch, _), own in tones.items()}
    colours |= dict(
        zip(held.batches[held.sample].tolist(), held.measures["colour"][held.sample].tolist(), strict=True)
    )

    def side(cut: Cut) -> RoughScan:
        pieces, litter = [], pile.aside[numbers[cut]]
        for index, batch in enumerate(pile.batches[numbers[cut]]):
            data, own = spool[cut.spooled[index]], None if index in litter else tones[key_of(cut, batch)]
            pieces.append(Rough(data, batch, KINDS[pile.kinds[batch]], own, colours.get(batch, True)))
        return RoughScan(pieces, cut.measured.size, cut.ground != "none")

    leaves, duplex = list(_leaves(files)), files[0].back is not None
    runs, long = in_runs(sum(spool.size(n) for cut in leaf for n in cut.spooled) for leaf in leaves)
    tasks = ([Leaf(list(map(side, leaf)), duplex) for leaf in leaves[run]] for run in runs)
    parts, spooled = [], list[int]()
    for part in in_tasks(finish, tasks, len(runs), "Evening", progress, long=long):
        spooled += spool.put(part.data)
        parts.append(part._replace(data=[]))
    firsts, aside, count = {}, dict[int, str](), 0
    for cut in (cut for leaf in leaves for cut in leaf):
        aside |= {count + index: reason for index, reason in pile.aside[numbers[cut]].items()}
        firsts[cut], count = count, count + len(cut.leans)
    return Evened(
        firsts,
        spooled,
        Pile.joined([part.pile for part in parts]),
        np.concatenate([part.batches for part in parts]),
        [warning for part in parts for warning in part.warnings],
        [digest for part in parts for digest in part.digests],
        np.concatenate([part.measures for part in parts]),
        np.concatenate([part.traits for part in parts]),
        aside,
    )


def _leaves(files: Sequence[File]) -> Iterator[list[Cut]]:
    """Each scan by itself, or a front with its back."""
    for file in files:
        if file.back is None:
            yield from ([cut] for cut in file.cuts)
        elif stem_of(file.path).lower().endswith("a"):
            sides = [{cut.frame: cut for cut in face.cuts} for face in (file, file.back)]
            for frame in sorted(sides[0] | sides[1]):
                yield [side[frame] for side in sides if frame in side]


def without_repeats(files: Sequence[File], pieces: Evened, held: Held) -> tuple[list[File], list[Skipped]]:
    """Blank pieces are alike without being copies, so those are repeats only under the same name."""
    hashes, is_blank = {file.sha256 for file in files}, pieces.pile.blank.tolist()
    in_case = {(sha256, stem_of(path).lower()): path for path, sha256 in held.files if sha256 in hashes}
    anywhere = {sha256: path for (sha256, _), path in in_case.items()}
    first: dict[object, File] = {}
    kept, repeats = [], []
    for file in files:
        faces = [file, file.back] if file.back else [file]
        content = tuple(face.sha256 for face in faces)
        blank = all(is_blank[index] for face in faces for cut in face.cuts for index in pieces.of(cut))
        earlier = first.setdefault((content, file.path) if blank else content, file)
        known = in_case.get((file.sha256, stem_of(file.path).lower())) if blank else anywhere.get(file.sha256)
        if known and all(sha256 in anywhere for sha256 in content):
            repeats.append(Skipped(file.path, f"already in the case as {known}", "duplicate"))
        elif earlier is file or earlier is file.back:
            kept.append(file)
        else:
            repeats.append(Skipped(file.path, f"the same file as {earlier.path}", "duplicate"))
    return kept, repeats


def named(files: Sequence[File], pieces: Evened, held: Held) -> dict[int, str]:
    """The name of each of these files' pieces, in the files' order."""
    wanted = {
        index: fragment_name(file.path, cut.frame, file.cuts[-1].frame + 1, piece, len(cut.leans))
        for file in files
        for cut in file.cuts
        for piece, index in enumerate(pieces.of(cut))
    }
    return dict(zip(wanted, made_unique(wanted.values(), held.names), strict=True))


def second_scans(
    names: Mapping[int, str], pieces: Evened, held: Held, spool: Spool, progress: Progress
) -> tuple[dict[int, str], list[str]]:
    """Those of the named pieces that are second scans, with the reasons; and a note on those that may be."""
    paper, start = [index for index in names if index not in pieces.aside], len(held.names)
    if not pieces.measures["signature"].any():
        return {}, []

    def name_of(number: int) -> str:
        return held.names[number] if number < start else names[paper[number - start]]

    def packed(number: int) -> Packed:
        if number < start:
            return held.packed[number]
        return Packed("", False, spool[pieces.spooled[paper[number - start]]])

    found = twins(np.concatenate([held.measures, pieces.measures[paper]]), start, packed, progress)
    firsts = {paper[later - start]: first for later, first in found.same.items()}
    aside: dict[int, str] = {}
    for index, first in firsts.items():
        back = int(pieces.pile.backs[index])
        # Two copies of a form differ on the other face.
        if back < 0 or back in firsts or pieces.pile.blank[back]:
            name = name_of(first)
            aside[index] = f"a second scan of {name}"
            if back >= 0:
                aside.setdefault(back, f"the back of a second scan of {name}")
    doubted = [f"{name_of(later)} like {name_of(first)}" for later, first in found.doubted.items()]
    note = (
        f"kept {counted(len(doubted), 'piece')} with the same print as another, as two copies of a page have;"
        f" if the same paper was scanned twice, set one aside: {', '.join(sorted(doubted)[:DOUBTS_NAMED])}"
    )
    return aside, [note + ", ..." * (len(doubted) > DOUBTS_NAMED)] if doubted else []
