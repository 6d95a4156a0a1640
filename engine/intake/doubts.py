"""What one scan cannot settle about itself, and the rest of the pile can."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from engine.intake.cutting import Cut
from engine.intake.held import Held
from engine.intake.lid import is_slim
from engine.intake.split import is_sheet_sized

NO_BACKDROP = (
    "no pieces stand out from the backdrop, as with white paper on a white lid. Mark them on the review's"
    " sheets screen, or lay them on coloured card and scan in colour (if each file is one whole rectangular"
    " piece, pass --kind grid)"
)
SIZE_SLACK = 1  # pixels by which the rectangles of one digital cut may differ
SHARED_SIZE = 0.6  # of a pile of rectangles are of one size
FEW = 4  # no grid has fewer pieces
FRAME_CROSSINGS = 5  # light-dark changes that a scanner's frame may make round the edge of a sheet
CROPPED_CROSSINGS = 12  # likewise, round a slim file that holds one strip
LID = 0.08  # of a scan's width or height, at each side, where the lid or a table may show
EMPTY_SIDE = 300  # pixels; at this size dust fades, and a line of print does not
MARK = 14  # levels from those round it, from which a pixel is marked
DUST = 0.001  # of an empty sheet's pixels may be marked
STROKE = 3  # pixels across a fine stroke, at that size
SHADOW = 140  # the level of the darkest shadow on a white lid
BARE_SHARE = 0.75  # if so many of the inked scans are bare all round, their edges are not the paper's


def false_backdrops(cuts: Sequence[Cut], held: Held, *, rectangles: bool) -> list[Cut]:
    """Rectangles that merely look like a piece on a backdrop, as a cloud in a blue sky does.

    They give themselves away by having the very size of many others that show no backdrop.
    With `rectangles`, the operator has said that this is a grid.
    """
    whole = Counter(cut.measured.size for cut in cuts if cut.ground == "none")
    whole.update(held.boxes)
    backed = Counter(cut.measured.size for cut in cuts if cut.ground != "none")

    def outvoted(size: tuple[int, int]) -> bool:
        if rectangles:
            return whole[size] > 0
        # Sheets share a size as well, and one good sheet among white ones is not an illusion.
        return whole[size] >= max(3, backed[size] * (3 if is_sheet_sized(size) else 0.5))

    return [cut for cut in cuts if cut.ground != "none" and outvoted(cut.measured.size)]


def missed_backdrops(cuts: Sequence[Cut], held: Held, *, rectangles: bool) -> list[Cut]:
    """Scans that were taken for one rectangle of paper, but must be pieces on a backdrop too like them.

    With `rectangles`, the operator has said that there are none.
    """
    if rectangles:
        return []
    whole = [cut for cut in cuts if cut.ground == "none" and cut.measured.size not in held.boxes]
    large = [cut for cut in whole if is_sheet_sized(cut.measured.size)]
    outlined = sum(len(cut.leans) for cut in cuts if cut.ground != "none")
    outlined += len(held.names) - held.boxes.total()
    if outlined >= len(whole) or len(whole) == 1:
        return large
    if len(whole) < FEW:
        return large if len(large) == len(whole) else []
    sizes = np.array([cut.measured.size for cut in whole])
    alike = (np.abs(sizes - np.median(sizes, axis=0)) <= SIZE_SLACK).all(1).mean()
    if alike >= SHARED_SIZE and len(large) < len(whole):
        return []
    allowed = FRAME_CROSSINGS if len(large) == len(whole) else 0
    # A cut through a page passes in and out of ink.
    bare = [cut.crossings <= allowed for cut in whole if cut.crossings is not None]
    return whole if bare and np.mean(bare) >= BARE_SHARE else []


def cropped_strips(cuts: Sequence[Cut], *, rectangles: bool) -> list[Cut]:
    """Slim files that were taken for all paper, but may each be a strip with a little of the lid round it."""
    slim = [cut for cut in cuts if cut.ground == "none" and is_slim(cut.measured.size)]
    # A strip that was cropped closely touches the rim at a few places; a digital cut crosses every line.
    bare = [cut.crossings <= CROPPED_CROSSINGS for cut in slim if cut.crossings is not None]
    if rectangles or not bare or np.mean(bare) < BARE_SHARE:
        return []
    widths = np.array([min(cut.measured.size) for cut in slim])
    alike = np.mean(np.abs(widths - np.median(widths)) <= SIZE_SLACK) >= SHARED_SIZE
    return [] if alike and any(cut.crossings for cut in slim) else slim


def is_empty(picture: np.ndarray) -> bool:
    """Whether a scan on which no pieces were found shows nothing but card, lid, dust and blank strips."""
    top, left = (round(LID * side) for side in picture.shape[:2])
    inner = picture[top : len(picture) - top, left : picture.shape[1] - left]
    small = cv2.resize(inner, (EMPTY_SIDE, EMPTY_SIDE), interpolation=cv2.INTER_AREA)
    marks = np.atleast_3d(cv2.absdiff(small, cv2.medianBlur(small, 21))).max(2) > MARK
    # Ink is darker than what lies round it both ways. A strip, or its shadow, runs on in one.
    lines = np.ones((1, STROKE), np.uint8), np.ones((STROKE, 1), np.uint8)
    ink = np.minimum(*(cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, line) for line in lines))
    return bool(marks.mean() < DUST or (ink.max() <= MARK and small.min() > SHADOW))
