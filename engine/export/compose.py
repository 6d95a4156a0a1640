"""Composing pages from the scans' own pixels. Pixels are moved, and never blended or made up."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from engine.case import Case
from engine.export.frame import Frame
from engine.export.snapshot import Snapshot
from engine.intake.decode import Scan, decode
from engine.intake.warp import by_index, unbending
from engine.model import Fragment, Pose

HOLE = 190  # a flat grey that passes for neither paper nor ink


class Canvas:
    """A page in the making. It is grey until a colour scan is laid on it."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.pixels: np.ndarray = np.full(frame.size[::-1], HOLE, np.uint8)
        self.covered = np.zeros(frame.size[::-1], np.uint8)
        """255 where there is paper, 0 in the holes."""

    def lay(self, fragment: Fragment, pose: Pose, scan: Scan) -> None:
        to_page = self.frame.from_picture(fragment, pose)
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
        under, covered = self.pixels[top:bottom, left:right], self.covered[top:bottom, left:right]
        # Where ragged edges overlap the darker pixel stays, so that bare paper never hides ink.
        hidden = covered & cv2.compare(_lightness(patch), _lightness(under), cv2.CMP_GT)
        under[:] = cv2.copyTo(patch, paper & ~hidden, under.copy())
        covered |= paper


def compose(case: Case, snapshot: Snapshot, frames: Sequence[Frame]) -> list[Canvas]:
    """Several pages at once, because they may draw on the same sheets, and each is decoded only once."""
    canvases = [Canvas(frame) for frame in frames]
    wanted: dict[str, dict[int, list[tuple[Canvas, int]]]] = defaultdict(lambda: defaultdict(list))
    for canvas in canvases:
        for index in canvas.frame.members:
            fragment = snapshot.fragments[index]
            wanted[fragment.sha256][fragment.frame].append((canvas, index))
    for sha256, by_frame in wanted.items():
        for scan in decode(case.source(sha256), by_frame):
            for canvas, index in by_frame[scan.frame]:
                canvas.lay(case.fragment(index), snapshot.layout.pose(index), scan)
    return canvases


def _cut_again(
    fragment: Fragment, scan: Scan, to_patch: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The fragment's source pixels as they lie on the page, and where they are paper (255)."""
    whole = fragment.mask.all()
    layers = [scan.on_white()] if whole or scan.opaque is None else [scan.pixels, scan.opaque]
    to_picture = np.vstack([fragment.to_picture, [0, 0, 1]])
    if len(fragment.bend):
        zoom = 1 / float(np.linalg.norm(to_picture[0, :2]))
        width, height = (round(side * zoom) for side in fragment.size)
        rows = (np.arange(height) + 0.5) / zoom - 0.5
        bend = zoom * np.interp(rows, np.arange(len(fragment.bend)), fragment.bend)
        x, y = unbending(np.diag([zoom, zoom, 1]) @ to_picture, bend, width)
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


def _lightness(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
