"""A heap of simulated pieces, and writing it as `input/` and `truth.json`."""

import hashlib
import json
import math
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from engine.errors import InputError
from engine.intake.files import path_text
from engine.simulate.sheets import lay_out, lay_out_two_sided
from engine.text import printable

SHEET_QUALITY = 92  # of JPEG, as scanners default to


@dataclass(eq=False)
class Face:
    """One side of one piece."""

    image: np.ndarray
    blank: bool
    to_page: np.ndarray | None = None
    """(3, 3), for a torn piece."""


class TruePair(NamedTuple):
    a: Face
    b: Face
    facts: dict[str, Any]
    """The rest of the pair's entry in truth.json. A tear's points are in the faces' own images."""


@dataclass
class Heap:
    kind: str
    page_size: tuple[int, int]
    pieces: list[tuple[Face, ...]] = field(default_factory=list)
    pairs: list[TruePair] = field(default_factory=list)
    tolerance: float = 0.0
    corners: list[TruePair] = field(default_factory=list)
    """Neighbours that barely touch, and so are neither asked for nor false."""


class _Filed(NamedTuple):
    """Where a face went."""

    name: str
    file: str
    to_file: np.ndarray = np.eye(3)
    inside: tuple[int, int] | None = None


def write_heap(heap: Heap, out: Path, backdrop: str | None, rng: np.random.Generator) -> list[Path]:
    """One file for each face, numbered in the heap's order; or sheets, if there is a `backdrop`."""
    files, filed = _on_sheets(heap, backdrop, rng) if backdrop else _one_to_a_file(heap, rng)
    try:
        _clear_earlier_run(out)
        (out / "input").mkdir(parents=True, exist_ok=True)
        (out / "truth.json").write_text(json.dumps(_truth(heap, files, filed), indent=1), encoding="utf-8")
        for name, data in files.items():
            (out / "input" / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"{printable(path_text(out))}: cannot be written: {error.strerror}") from None
    return [out / "input" / name for name in files]


def _one_to_a_file(heap: Heap, rng: np.random.Generator) -> tuple[dict[str, bytes], dict[Face, _Filed]]:
    files, filed = {}, {}
    digits = max(3, len(str(len(heap.pieces) - 1)))
    for number, faces in enumerate(heap.pieces):
        for face, letter in zip(faces, rng.permutation(["a", "b"]) if faces[1:] else [""], strict=True):
            name = f"{number:0{digits}}{letter}.png"
            title = PngInfo()  # two pieces may look alike, but no two real scans are the same file
            title.add_text("Title", name)
            files[name], filed[face] = _encoded(face.image, "PNG", pnginfo=title), _Filed(name, name)
    return files, filed


def _on_sheets(
    heap: Heap, backdrop: str, rng: np.random.Generator
) -> tuple[dict[str, bytes], dict[Face, _Filed]]:
    files, filed = {}, {}
    if len(heap.pieces[0]) == 2:
        images = [[face.image for face in piece] for piece in heap.pieces]
        for stem, sheet, faces in lay_out_two_sided(images, heap.page_size, backdrop, rng):
            name = f"{stem}.jpg"
            files[name] = _encoded(sheet, "JPEG", quality=SHEET_QUALITY)
            for side, (piece, to_sheet, inside) in faces:
                filed[heap.pieces[piece][side]] = _Filed(f"piece-{piece}{'ab'[side]}", name, to_sheet, inside)
        return files, filed
    sheets = lay_out([face.image for (face,) in heap.pieces], heap.page_size, backdrop, rng)
    for number, (sheet, laid) in enumerate(sheets, 1):
        name = f"sheet-{number}.jpg"
        files[name] = _encoded(sheet, "JPEG", quality=SHEET_QUALITY)
        for piece, to_sheet, inside in laid:
            filed[heap.pieces[piece][0]] = _Filed(f"piece-{piece}", name, to_sheet, inside)
    return files, filed


def _encoded(image: np.ndarray, form: str, **settings: Any) -> bytes:
    buffer = BytesIO()
    Image.fromarray(image).save(buffer, form, **settings)
    return buffer.getvalue()


def _truth(heap: Heap, files: dict[str, bytes], filed: dict[Face, _Filed]) -> dict[str, Any]:
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    pieces = {}
    for face, place in filed.items():
        piece: dict[str, Any] = {"sha256": hashes[place.file], "blank": face.blank}
        if place.inside:
            piece["at"] = place.inside
        if face.to_page is not None:
            piece["matrix"] = (face.to_page @ np.linalg.inv(place.to_file))[:2].tolist()
        pieces[place.name] = piece
    pairs = [
        _pair_entry(filed[a], filed[b], facts)
        for a, b, facts in heap.pairs
        if a in filed and b in filed and not (a.blank or b.blank)
    ]
    tolerance = {"tolerance": heap.tolerance} if heap.tolerance else {}
    touching = [[filed[a].name, filed[b].name] for a, b, _ in heap.corners if a in filed and b in filed]
    corners = {"corners": touching} if touching else {}
    return {"kind": heap.kind, "pieces": pieces, "pairs": pairs, **tolerance, **corners}


def _pair_entry(a: _Filed, b: _Filed, facts: dict[str, Any]) -> dict[str, Any]:
    entry = {"a": a.name, "b": b.name, **facts}
    if facts["side"] == "tear":
        for key, sign, place in (("point_a", 1, a), ("point_b", -1, b)):
            entry[key] = (place.to_file @ [*facts[key], 1])[:2].tolist()
            entry["turn"] += sign * math.degrees(math.atan2(place.to_file[1, 0], place.to_file[0, 0]))
    return entry


def _clear_earlier_run(out: Path) -> None:
    """Old pieces would spoil the new pile, but only those that the old truth vouches for are ours."""
    truth = out / "truth.json"
    old = list((out / "input").glob("*"))
    listed = truth.read_bytes() if truth.is_file() else b""
    for path in old:
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest().encode() not in listed:
            raise InputError(f"{printable(path_text(path))}: is in the way; choose an empty folder for --out")
    for path in old:
        path.unlink()
