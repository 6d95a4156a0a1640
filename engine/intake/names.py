"""What the operator calls each fragment, and which files are the two faces of one piece."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from engine.errors import InputError
from engine.text import printable


def stem_of(path: str) -> str:
    """As `PurePath.stem`, which takes ten times as long."""
    name = path.rpartition(os.sep)[2]
    return name.rpartition(".")[0] or name


def fragment_name(path: str, frame: int, frames: int, piece: int, pieces: int) -> str:
    """The file's stem, then the page and the piece where there are several: `box-p2-07`."""
    name = printable(stem_of(path))
    if frames > 1:
        name += f"-p{frame + 1:0{len(str(frames))}}"
    if pieces > 1:
        name += f"-{piece + 1:0{max(2, len(str(pieces)))}}"
    return name


def made_unique(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Later holders of a name become `017~2`, `017~3`; so adding scans to a case renames nothing."""
    unique = dict.fromkeys(taken)
    start = len(unique)
    uses: Counter[str] = Counter()
    for name in names:
        free = name
        while free in unique:
            uses[name] += 1
            free = f"{name}~{uses[name] + 1}"
        unique[free] = None
    return list(unique)[start:]


def other_faces(paths: Sequence[str]) -> list[int]:
    """For each file NNNa, the index of the NNNb in its folder, and the other way round."""
    pieces: dict[tuple[str, str], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index, path in enumerate(paths):
        stem = stem_of(path)
        face = stem[-1].lower()
        if face not in "ab":
            raise InputError(f"{printable(path)}: --duplex needs the faces named like 017a and 017b")
        pieces[path.rpartition(os.sep)[0], stem[:-1]][face == "b"].append(index)
    others = [0] * len(paths)
    for (_, stem), (fronts, backs) in pieces.items():
        if len(fronts) != len(backs):
            lone, missing = (fronts[-1], "b") if len(fronts) > len(backs) else (backs[-1], "a")
            raise InputError(printable(f"{paths[lone]}: its other face, {stem}{missing}, is missing"))
        for front, back in zip(fronts, backs, strict=True):
            others[front], others[back] = back, front
    return others
