"""The simulator's pipeline: pages in, a shuffled heap of pieces and their truth out."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from engine.errors import InputError
from engine.intake.decode import Unreadable, decode
from engine.intake.files import SkipList, gather, path_text
from engine.intake.limits import check_fragments
from engine.simulate.crosscut import PAGE_LENGTH, crosscut
from engine.simulate.cut import Box, boxes, has_ink, neighbours
from engine.simulate.heap import Face, Heap, TruePair, write_heap
from engine.simulate.options import Shredding
from engine.simulate.sheets import reverse_of
from engine.simulate.tear import TornPage, tear_page
from engine.simulate.wear import blade_path, noisy, worn
from engine.text import printable

LEAST_CUT_SIDE = 8  # pixels


def shred_pages(pages: Sequence[Path], out: Path, options: Shredding, seed: int = 0) -> list[Path]:
    """Write the pieces to `out/input` and the answer to `out/truth.json`, and return the pieces' files."""
    pictures = []
    for source in gather(pages, SkipList(skip_unreadable=False, advice="")):
        try:
            for scan in decode(source):
                _check_fits(printable(source.path), scan.pixels, options)
                pictures.append(scan.on_white())
        except Unreadable as error:
            raise InputError(f"{printable(source.path)}: {error}") from None
    where = printable(", ".join(map(path_text, pages)))
    if not pictures:
        raise InputError(f"{where}: no page images found")
    if options.duplex and [p.shape[:2] for p in pictures[::2]] != [p.shape[:2] for p in pictures[1::2]]:
        raise InputError(f"{where}: --duplex needs pages in pairs of one size, each front and then its back")
    check_fragments(where, sum(options.tear or math.prod(_counts(page, options)) for page in pictures))
    return shred_pictures(pictures, out, options, seed)


def shred_pictures(pages: Sequence[np.ndarray], out: Path, options: Shredding, seed: int = 0) -> list[Path]:
    """`shred_pages` for pages that are already grey or RGB arrays."""
    rng = np.random.default_rng(seed)
    heap = Heap(options.kind, (pages[0].shape[1], pages[0].shape[0]))
    sides = 2 if options.duplex else 1
    for first in range(0, len(pages), sides):
        if options.tear:
            add_torn(heap, tear_page(pages[first], options.tear, rng), pages[first + 1 : first + sides])
        elif options.crosscut:
            crosscut(heap, pages[first : first + sides], options, rng)
        else:
            cut_into(heap, pages[first : first + sides], options, rng)
    kept = max(1, round(len(heap.pieces) * (1 - options.missing)))
    heap.pieces = [heap.pieces[index] for index in rng.permutation(len(heap.pieces))[:kept]]
    if options.noise:
        for face in (face for piece in heap.pieces for face in piece):
            face.image = noisy(face.image, rng, variance=options.noise)
    return write_heap(heap, out, options.backdrop, rng)


def _check_fits(name: str, page: np.ndarray, options: Shredding) -> None:
    height, width = page.shape[:2]
    rows, columns = _counts(page, options)
    if not options.tear and min(width // columns, height // rows) < LEAST_CUT_SIDE:
        raise InputError(f"{name}: {width} x {height} pixels is too small for so many pieces")


def _counts(page: np.ndarray, options: Shredding) -> tuple[int, int]:
    """About how many rows and columns the page is cut into."""
    if not options.crosscut:
        return options.rows, options.columns
    height, width = (PAGE_LENGTH * side / max(page.shape[:2]) for side in page.shape[:2])
    return math.ceil(height / options.crosscut[1]), math.ceil(width / options.crosscut[0])


def cut_into(heap: Heap, sides: Sequence[np.ndarray], options: Shredding, rng: np.random.Generator) -> None:
    height, width = sides[0].shape[:2]
    front = boxes(width, height, options)
    turned = options.turn & (rng.random(len(front)) < 0.5)
    faces = []
    wear = copy.deepcopy(rng)  # the back is worn as the front was, seen in a mirror
    for page, places in zip(sides, (front, [box.mirrored(width) for box in front]), strict=False):
        grey = page if page.ndim == 2 else cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
        if places is front:
            images = _images(page, front, turned, options, rng)
        else:
            images = (image[:, ::-1] for image in _images(page[:, ::-1], front, turned, options, wear))
        side = [Face(image, not has_ink(box.of(grey))) for image, box in zip(images, places, strict=True)]
        heap.pairs += [
            TruePair(side[a], side[b], {"side": where, "inked": inked})
            for a, b, where, inked in neighbours(places, grey)
        ]
        faces.append(side)
    heap.pieces += zip(*faces, strict=True)


def _images(
    page: np.ndarray, places: Sequence[Box], turned: np.ndarray, options: Shredding, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    blades: dict[int, np.ndarray] = defaultdict(lambda: blade_path(rng, len(page)))
    for box, upside_down in zip(places, turned, strict=True):
        image = box.of(page)
        if options.damage or options.bend:
            left, right = (blades[x][box.top : box.bottom] for x in (box.left, box.right))
            image = worn(image, rng, damage=options.damage, bend=options.bend, paths=(left, right))
        yield image[::-1, ::-1] if upside_down else image


def add_torn(heap: Heap, torn: TornPage, backs: Sequence[np.ndarray] = ()) -> None:
    placed = [(piece.image, np.vstack([piece.matrix, [0, 0, 1]])) for piece in torn.pieces]
    both = [placed, *([reverse_of(*front, back) for front in placed] for back in backs)]
    faces = [[Face(image, False, to_page) for image, to_page in side] for side in both]
    heap.pieces += zip(*faces, strict=True)
    heap.tolerance = max(heap.tolerance, float(torn.tolerance))
    for (back, side), pair in product(enumerate(faces), torn.pairs):
        a, b = side[pair.a], side[pair.b]
        facts = {"side": "tear", "inked": True, "turn": -pair.turn if back else pair.turn}
        for key, face, (x, y) in ("point_a", a, pair.point_a), ("point_b", b, pair.point_b):
            facts[key] = face.image.shape[1] - x if back else x, y
        heap.pairs.append(TruePair(a, b, facts))
