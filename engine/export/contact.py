"""Contact sheets, on which the operator checks how the scans were split. All are RGB arrays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from engine.export.drawing import LABEL_HEIGHT, Colour, draw_label, draw_outline, flat, label, label_place
from engine.intake.decode import Unreadable, decode
from engine.model import Fragment, Source

SHEET_SIDE = 2400  # pixels
GAP = 8
GROUND: Colour = (70, 80, 100)
SOUND: Colour = (0, 60, 220)
SUSPECT: Colour = (220, 0, 0)


class Outlined(NamedTuple):
    """A fragment without its picture, since one PDF may hold the sheets of a whole bag."""

    name: str
    outline: np.ndarray
    warning: str


def outlined_scans(source: Source, fragments: Iterable[Fragment]) -> Iterator[tuple[int, str, np.ndarray]]:
    """Each of a file's pictures that has several of these pieces: its frame, its title, and the picture with
    every outline numbered.
    """
    frames = defaultdict(list)
    for fragment in fragments:
        frames[fragment.frame].append(Outlined(fragment.name, fragment.outline, fragment.warning))
    sheets = {frame: on for frame, on in frames.items() if not np.array_equal(on[0].outline, on[-1].outline)}
    with suppress(Unreadable):  # an older release may have let a damaged file into the case
        for scan in decode(source, sheets) if sheets else ():
            title = min((piece.name for piece in sheets[scan.frame]), key=len).rpartition("-")[0]
            yield scan.frame, title, _outlined(scan.on_white(), title, sheets[scan.frame])


def _outlined(pixels: np.ndarray, title: str, fragments: Sequence[Outlined]) -> np.ndarray:
    scale = 1 / np.ceil(max(pixels.shape) / SHEET_SIDE)
    sheet = _rgb(cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA))
    sheet = cv2.convertScaleAbs(sheet, alpha=0.6, beta=102)  # paler, so that marks show on any card
    for fragment in fragments:
        draw_outline(sheet, fragment.outline * scale, _colour(fragment), 2)
    for fragment in fragments:
        number = fragment.name.removeprefix(f"{title}-")
        place = label_place(fragment.outline * scale)
        draw_label(
            sheet, number + "!" * bool(fragment.warning), place._replace(width=np.inf), _colour(fragment)
        )
    tag = label(title, SOUND)[: len(sheet), : sheet.shape[1]]
    sheet[: len(tag), : tag.shape[1]] = tag
    return sheet


def fragment_sheets(fragments: Iterable[Fragment]) -> Iterator[np.ndarray]:
    """The working pictures in rows, named: straightened and evened, as the scorer sees them."""
    sheet = None
    x = y = foot = right = GAP
    for fragment in fragments:
        width, height = (min(side, SHEET_SIDE - 2 * GAP - LABEL_HEIGHT) for side in fragment.size)
        name = np.rot90(label(fragment.name + "!" * bool(fragment.warning), _colour(fragment)))
        tall = max(height, len(name))
        if x + LABEL_HEIGHT + width + GAP > SHEET_SIDE:
            x, y = GAP, foot
        if sheet is not None and y + tall + GAP > SHEET_SIDE:
            yield sheet[:foot, :right]
            sheet = None
            x = y = foot = right = GAP
        if sheet is None:
            sheet = flat(SHEET_SIDE, SHEET_SIDE, GROUND)
        sheet[y : y + len(name), x : x + LABEL_HEIGHT] = name
        x += LABEL_HEIGHT + 2
        under = sheet[y : y + height, x : x + width]
        picture, mask = _rgb(fragment.picture[:height, :width]), fragment.mask[:height, :width]
        under[:] = cv2.copyTo(picture, mask.view(np.uint8), under.copy())
        x += width + GAP
        foot, right = max(foot, y + tall + GAP), max(right, x)
    if sheet is not None:
        yield sheet[:foot, :right]


def _rgb(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)


def _colour(fragment: Fragment | Outlined) -> Colour:
    return SUSPECT if fragment.warning else SOUND
