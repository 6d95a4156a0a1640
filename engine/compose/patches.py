"""Cutting fragments out of their scans again, at the size and turn that they have on their pages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.compose.frame import Frame
from engine.intake.decode import Scan, Unreadable, decode
from engine.intake.warp import by_index, unbending
from engine.model import Fragment, Pose, Source
from engine.model.packing import Packed, pack_arrays, unpack

INKED_SPREAD = 12  # grey levels; a picture that varies less could be any blank paper
SAME_PICTURE = 0.5  # the least correlation between a fragment and the part of its scan that it came from


class Patch(NamedTuple):
    """One fragment's pixels, ready to be laid on its page."""

    fragment: int
    left: int
    top: int
    data: bytes
    """Packed arrays: the `pixels`, and where they are `paper`."""
    dpi: float | None
    """The page's resolution, if the scan states one."""
    clean_cut: bool
    """Whether the fragment is an exact rectangle."""
    from_working_picture: bool = False


class Order(NamedTuple):
    """An input file, and the fragments to cut from it, each with a frame that has its pose."""

    source: Source
    fragments: Mapping[int, tuple[Packed, Frame]]


def patches_for(orders: Sequence[Order]) -> list[Patch]:
    """A pure task."""
    return [patch for order in orders for patch in _filled(order) if patch]


def _filled(order: Order) -> Iterator[Patch | None]:
    fragments = {index: unpack(packed) for index, (packed, _) in order.fragments.items()}
    frames = {index: frame for index, (_, frame) in order.fragments.items()}
    for scan, indices in _scans_of(order.source, fragments):
        for index in indices:
            yield patch_of(index, fragments.pop(index), scan, frames[index])
    for index, fragment in fragments.items():
        none = np.zeros((0, 3))
        itself = replace(fragment, to_picture=np.eye(3)[:2], bend=none[:, 0], keystone=none)
        patch = patch_of(index, itself, Scan(0, fragment.picture, None, None), frames[index])
        yield patch and patch._replace(from_working_picture=True)


def patch_of(index: int, fragment: Fragment, scan: Scan, frame: Frame) -> Patch | None:
    """None if the fragment covers no pixel of the page."""
    to_page = frame.from_picture(fragment, frame.poses[index])
    corners = np.array([(x, y, 1) for x in (0, fragment.size[0]) for y in (0, fragment.size[1])])
    placed = (corners @ to_page.T)[:, :2]
    left, top = np.clip(np.rint(placed.min(0)), 0, frame.size).astype(int).tolist()
    right, bottom = np.clip(np.rint(placed.max(0)), 0, frame.size).astype(int).tolist()
    if left == right or top == bottom:
        return None
    to_patch = Pose(-left, -top).matrix() @ to_page
    pixels, paper = _cut_again(fragment, scan, to_patch, (right - left, bottom - top))
    data = pack_arrays({"pixels": cv2.copyTo(pixels, paper), "paper": paper})
    zoom = abs(np.linalg.det(to_page) * np.linalg.det(fragment.to_picture[:, :2])) ** 0.5
    return Patch(index, left, top, data, scan.dpi and scan.dpi * zoom, bool(fragment.mask.all()))


def _scans_of(source: Source, fragments: dict[int, Fragment]) -> Iterator[tuple[Scan, list[int]]]:
    """The file's pictures, each with the fragments cut from it.

    A case outlives the decoder that it was made with. A picture that now decodes to other pixels, or is
    now refused as damaged, is left out, and its fragments' stored pictures must stand in for it.
    """
    by_frame = defaultdict(list)
    for index, fragment in fragments.items():
        by_frame[fragment.frame].append(index)
    with suppress(Unreadable):
        for scan in decode(source, by_frame):
            indices = by_frame[scan.frame]
            if _came_from(min((fragments[index] for index in indices), key=lambda f: f.picture.mean()), scan):
                yield scan, indices


def _came_from(fragment: Fragment, scan: Scan) -> bool:
    patch, paper = _cut_again(fragment, scan, np.eye(3), fragment.size)
    inner = cv2.erode(paper, np.ones((5, 5), np.uint8))[::2, ::2] > 0
    then, now = (cv2.blur(grey, (5, 5))[::2, ::2][inner] for grey in (fragment.grey, lightness(patch)))
    if not inner.any() or then.std() < INKED_SPREAD:
        return True
    return bool(now.std() > 0 and np.corrcoef(then, now)[0, 1] > SAME_PICTURE)


def _cut_again(
    fragment: Fragment, scan: Scan, to_patch: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The fragment's source pixels as they lie on the page, and where they are paper (255)."""
    whole = fragment.mask.all()
    layers = [scan.on_white()] if whole or scan.opaque is None else [scan.pixels, scan.opaque]
    to_picture = np.vstack([fragment.to_picture, [0, 0, 1]])
    if len(fragment.bend) or len(fragment.keystone):
        zoom = 1 / float(np.linalg.norm(to_picture[0, :2]))
        width, height = (round(side * zoom) for side in fragment.size)
        bend = np.zeros(height)
        if len(fragment.bend):
            rows = (np.arange(height) + 0.5) / zoom - 0.5
            bend = zoom * np.interp(rows, np.arange(len(fragment.bend)), fragment.bend)
        x, y = unbending(np.diag([zoom, zoom, 1]) @ to_picture, bend, width)
        if len(fragment.keystone):
            points = cv2.perspectiveTransform(np.dstack([x, y]) + 0.5, np.linalg.inv(fragment.keystone))
            x, y = cv2.split(points - 0.5)
        layers = [cv2.remap(layer, x, y, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE) for layer in layers]
        to_picture = np.diag([1 / zoom, 1 / zoom, 1])
    move = by_index(to_patch @ to_picture)
    patch, *alpha = (
        cv2.warpAffine(layer, move, size, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE) for layer in layers
    )
    # An enlarged mask is smoothed; one at the scan's own size is sampled as the pixels are, to fit them.
    smoothing = cv2.INTER_LINEAR if np.linalg.det(to_patch) > 1.01 else cv2.INTER_NEAREST
    cover = cv2.warpAffine(fragment.mask * np.uint8(255), by_index(to_patch), size, None, smoothing)
    # At a rectangle's very corner, an enlarged mask falls to a quarter.
    paper = cv2.threshold(cover, 63 if whole else 127, 255, cv2.THRESH_BINARY)[1]
    return patch, cv2.bitwise_and(paper, alpha[0]) if alpha else paper


def lightness(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
