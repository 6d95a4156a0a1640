"""Telling the kind of paper from the shapes of its pieces."""

from collections.abc import Sequence

import numpy as np

from engine.intake.piece import Shape, typical

STRIP_ASPECT = 14  # a 20 mm strip of A4; most cross-cut shreds stop at 12 (4 x 50 mm)
FINE_SHRED_ASPECT = 28  # the finest stop at 25 (2 x 50 mm)
WIDE_STRIP_ASPECT = 6  # a digital cut this slim is a strip if it is also as long as a page
PAGE_LENGTH = 1200  # pixels: the least that a page measures, at about 110 dpi
SHRED_ASPECT, SHRED_FILL = 2.5, 0.8  # slimmer and boxier than hands tear
MACHINE_ASPECT, BLADE_GAP, MANY = 4, 0.15, 12  # no hand tears so many so slim and so nearly of one width
BOX_ASPECT, BOX_FILL = 3.2, 0.95  # a guillotine's rectangles, laid on card
HAND_CUT_ASPECT = 2.2  # a page cut in three
SAME_LENGTH = 0.1  # one page's strips differ by less, even in a photograph
HAND_CUT_ROW = 3.2  # strip lengths that a few pages' strips span side by side; one page's shreds span 25
SAME_SIZE = 0.04  # two cuts of one machine differ by less than this
STUB_SHARE = 0.1  # out-of-step cuts leave a short piece at each end of most strips
SMALL_PILE = 60  # pieces; more show their kind plainly, and would take long to solve twice
FEW_PAGES = 1000  # rectangles, which are still worth solving twice
NEARLY = 1.15  # a pile whose kind changes if its pieces are so much slimmer or squatter is unclear


def kind_of_shreds(shapes: Sequence[Shape]) -> str:
    """For pieces that a mask or a backdrop outlines."""
    usual = typical(shapes)
    aspect = usual.length / usual.width
    if STRIP_ASPECT <= aspect < FINE_SHRED_ASPECT and _finely_chopped(shapes, usual):
        return "staggered"
    if aspect >= STRIP_ASPECT or (aspect >= SHRED_ASPECT and _one_row(usual, len(shapes))):
        return "strips"
    sizes = np.array(shapes)[:, :2]
    if aspect >= HAND_CUT_ASPECT and usual.fill >= SHRED_FILL and _hand_cut(sizes, usual):
        return "strips"
    alike = (np.abs(sizes / usual[:2] - 1) < SAME_SIZE).all(1).mean()
    if aspect < BOX_ASPECT and usual.fill >= BOX_FILL and alike > 1 - STUB_SHARE and len(shapes) > 4:
        return "grid"
    slim = aspect >= SHRED_ASPECT and usual.fill >= SHRED_FILL
    one_width = np.mean(np.abs(sizes[:, 0] / usual.width - 1) < BLADE_GAP) > 0.6
    slim |= bool(aspect >= MACHINE_ASPECT and one_width and len(shapes) >= MANY)  # however curled or ragged
    return "staggered" if slim or (aspect >= 2 and usual.fill >= BOX_FILL) else "torn"


def kind_of_rectangles(sizes: np.ndarray) -> str:
    """For files that are all paper. `sizes` is (n, 2): widths and heights."""
    short, long = np.median(np.sort(sizes, axis=1), axis=0)
    width, height = np.median(sizes, axis=0)
    if long >= STRIP_ASPECT * short or (height >= WIDE_STRIP_ASPECT * width and height >= PAGE_LENGTH):
        return "strips"
    if _one_row(Shape(width, height, 1), len(sizes)):
        return "strips"
    heights = sizes[np.abs(sizes[:, 0] - width) <= 1, 1]
    stubs = np.mean(heights < (1 - 2 * SAME_SIZE) * height) if len(heights) else 0
    return "staggered" if stubs >= STUB_SHARE and height > 2 * width else "grid"


def rival_kinds(kind: str, outlined: Sequence[Shape], boxes: Sequence[tuple[int, int]]) -> tuple[str, ...]:
    """What else a small pile of this kind may be. `boxes` are the sizes of files that are all paper."""
    # Real rectangles lose paper and lie either way up, as shreds do.
    found = ["staggered"] * (kind == "grid" and len(boxes) < len(outlined) <= FEW_PAGES)
    if not 2 < len(outlined) + len(boxes) <= SMALL_PILE:
        return tuple(found)
    if len(boxes) > len(outlined):
        found += [kind_of_rectangles(np.multiply(boxes, (1, by))) for by in (1 / NEARLY, NEARLY)]
    else:
        found += [
            kind_of_shreds([shape._replace(length=by * shape.length) for shape in outlined])
            for by in (1 / NEARLY, NEARLY)
        ]
        usual = typical(outlined)
        if usual.length < MACHINE_ASPECT * usual.width or len(outlined) < MANY:
            found += ["torn"] * (usual.length < STRIP_ASPECT * usual.width)  # hands may have made these
    return tuple(other for other in dict.fromkeys(found) if other != kind)


def _one_row(usual: Shape, count: int) -> bool:
    """Whether all the pieces side by side would make no more than one upright page."""
    return count > 2 and count * usual.width <= usual.length


def _finely_chopped(shapes: Sequence[Shape], usual: Shape) -> bool:
    """Whether these slim pieces are too many, and too short, to run the length of a page."""
    stubs = np.mean([shape.length < (1 - SAME_LENGTH) * usual.length for shape in shapes])
    many = len(shapes) * usual.width > 2 * usual.length
    return many and bool(usual.length < PAGE_LENGTH / 2 or stubs >= STUB_SHARE * 0.8)


def _hand_cut(sizes: np.ndarray, usual: Shape) -> bool:
    """Whether these few pieces all run the length of a page."""
    whole = np.abs(sizes[:, 1] / usual.length - 1) < SAME_LENGTH
    return len(sizes) > 2 and whole.all() and sizes[:, 0].sum() <= HAND_CUT_ROW * usual.length
