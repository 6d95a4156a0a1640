"""Composing pages from the scans' own pixels. Pixels are moved, and never blended or made up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from engine.case import Case
from engine.compose.frame import Frame
from engine.intake.decode import Scan, Unreadable, decode
from engine.intake.warp import by_index, unbending
from engine.model import Fragment, Pose
from engine.work import cores

HOLE = 190  # a flat grey that passes for neither paper nor ink
RUN_PIXELS = 30_000_000  # about three pages at 300 dpi
INKED_SPREAD = 12  # grey levels; a picture that varies less could be any blank paper
SAME_PICTURE = 0.5  # the least correlation between a fragment and the part of its scan that it came from


class Canvas:
    """A page in the making. It is grey until a colour scan is laid on it."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.pixels: np.ndarray = np.full(frame.size[::-1], HOLE, np.uint8)
        self.owners = np.zeros(frame.size[::-1], np.uint16)
        """One more than the index of the fragment at each pixel, and 0 where there is no paper."""
        self.tagged_dpi: list[float] = []
        """The page's resolution according to each fragment whose scan states one."""
        self.from_working_pictures: list[int] = []
        """The fragments whose scans could not be used: see `_scans_of`."""

    @property
    def covered(self) -> np.ndarray:
        """255 where there is paper, and 0 elsewhere."""
        return (self.owners > 0) * np.uint8(255)

    def lay(self, index: int, fragment: Fragment, scan: Scan) -> None:
        to_page = self.frame.from_picture(fragment, self.frame.poses[index])
        if scan.dpi:
            area = np.linalg.det(to_page) * np.linalg.det(fragment.to_picture[:, :2])
            self.tagged_dpi.append(scan.dpi * abs(area) ** 0.5)
        corners = np.array([(x, y, 1) for x in (0, fragment.size[0]) for y in (0, fragment.size[1])])
        placed = (corners @ to_page.T)[:, :2]
        left, top = np.clip(np.rint(placed.min(0)), 0, self.frame.size).astype(int).tolist()
        right, bottom = np.clip(np.rint(placed.max(0)), 0, self.frame.size).astype(int).tolist()
        if left == right or top == bottom:
            return
        to_patch = Pose(-left, -top).matrix() @ to_page
        patch, paper = _cut_again(fragment, scan, to_patch, (right - left, bottom - top))
        if patch.ndim > self.pixels.ndim:
            self.pixels = cv2.cvtColor(self.pixels, cv2.COLOR_GRAY2RGB)
        elif patch.ndim < self.pixels.ndim:
            patch = cv2.cvtColor(patch, cv2.COLOR_GRAY2RGB)
        under, owners = self.pixels[top:bottom, left:right], self.owners[top:bottom, left:right]
        # Where ragged edges overlap the darker pixel stays, so that bare paper never hides ink.
        shown = (paper > 0) & ((owners == 0) | (lightness(patch) <= lightness(under)))
        under[:] = cv2.copyTo(patch, shown.view(np.uint8), under.copy())
        np.copyto(owners, index + 1, where=shown & (owners == 0))


def in_runs(frames: Sequence[Frame]) -> list[list[int]]:
    """The frames' positions, in runs to compose together: long, within what memory and the cores allow."""
    areas = [frame.size[0] * frame.size[1] for frame in frames]
    budget = min(RUN_PIXELS, sum(areas) / (3 * cores()))
    runs: list[list[int]] = []
    room = 0.0
    for position, area in enumerate(areas):
        if area > room:
            runs.append([])
            room = budget
        runs[-1].append(position)
        room -= area
    return runs


def compose(case: Case, frames: Sequence[Frame]) -> list[Canvas]:
    """Several pages at once, because they may draw on the same sheets, and each is decoded only once."""
    canvases = [Canvas(frame) for frame in frames]
    canvas_of = {index: canvas for canvas in canvases for index in canvas.frame.poses}
    by_file: dict[str, dict[int, Fragment]] = defaultdict(dict)
    for index in canvas_of:
        fragment = case.fragment(index)
        by_file[fragment.sha256][index] = fragment
    for sha256, fragments in by_file.items():
        for scan, indices in _scans_of(case, sha256, fragments):
            for index in indices:
                canvas_of[index].lay(index, fragments.pop(index), scan)
        for index, fragment in fragments.items():
            none = np.zeros((0, 3))
            itself = replace(fragment, to_picture=np.eye(3)[:2], bend=none[:, 0], keystone=none)
            canvas_of[index].lay(index, itself, Scan(0, fragment.picture, None, None))
            canvas_of[index].from_working_pictures.append(index)
    return canvases


def _scans_of(case: Case, sha256: str, fragments: dict[int, Fragment]) -> Iterator[tuple[Scan, list[int]]]:
    """The file's pictures, each with the fragments cut from it.

    A case outlives the decoder that it was made with. A picture that now decodes to other pixels, or is
    now refused as damaged, is left out, and its fragments' stored pictures must stand in for it.
    """
    by_frame = defaultdict(list)
    for index, fragment in fragments.items():
        by_frame[fragment.frame].append(index)
    with suppress(Unreadable):
        for scan in decode(case.source(sha256), by_frame):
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
