"""A fragment as the encoder sees it: a shred at about 300 dpi, and a strip at about 150."""

import cv2
import numpy as np

from engine.edges.unroll import Surface
from engine.edges.way_up import stroke_width
from engine.model import Fragment

WHITE = 252  # the tone that intake evens paper to
FINE_WIDTH = 36  # working pixels: shreds so wide that have no close-up were scanned finely enough as they are
WIDEST, BROADEST_STROKE = 100, 10  # pixels that the encoder knows; strips that are broader in both are shrunk


def zoom_for_shreds(sample: list[Fragment]) -> float:
    """How many pixels of a surface there are to a working pixel, for a batch like this."""
    if any(fragment.close_up.size for fragment in sample):
        return 2
    width, length = np.median([fragment.size for fragment in sample], axis=0)
    return 1 if width >= FINE_WIDTH and length > 8 * FINE_WIDTH else 2


def zoom_for_strips(sample: list[Fragment]) -> float:
    """They are read as they are, unless scissors and a camera have made them broad."""
    width = np.median([fragment.size[0] for fragment in sample])
    if width <= WIDEST:
        return 1
    stroke = np.median([stroke_width(fragment.grey) for fragment in sample])
    return float(np.clip(BROADEST_STROKE / stroke, WIDEST / width, 1))


def surface_of(fragment: Fragment, zoom: float) -> Surface:
    width, height = fragment.size
    size, evened = (round(zoom * width), round(zoom * height)), fragment.grey
    grey: np.ndarray
    cover: np.ndarray
    if zoom == 2 and fragment.close_up.size:
        grey, cover = (layer.astype(np.float32) for layer in cv2.split(fragment.close_up))
        cover /= 255
        # The close-up is not evened, so its paper is brought to the tone that the picture's has.
        raw = grey[::2, ::2][fragment.mask]
        grey *= np.percentile(evened[fragment.mask][::5], 75) / max(np.percentile(raw[::5], 75), 1)
    else:
        paper = fragment.mask.astype(np.float32)
        carried = cv2.blur(evened * paper, (3, 3)) / (cv2.blur(paper, (3, 3)) + 1e-3)
        smooth, plain = (cv2.INTER_CUBIC, cv2.INTER_LINEAR) if zoom > 1 else (cv2.INTER_AREA, cv2.INTER_AREA)
        grey = cv2.resize(np.where(fragment.mask, evened, carried), size, interpolation=smooth)
        cover = cv2.resize(_cover_of(fragment), size, interpolation=plain)
    bend = fragment.bend if len(fragment.bend) else np.zeros(height, np.float32)
    return Surface(1 - grey / WHITE, cover, zoom * cv2.resize(bend[None], (size[1], 1))[0])


def _cover_of(fragment: Fragment) -> np.ndarray:
    """The mask, with its long edges to a fraction of a pixel where intake measured them."""
    cover = fragment.mask.astype(np.float32)
    if not len(fragment.rim):
        return cover
    x = np.arange(cover.shape[1], dtype=np.float32)
    fine = np.minimum(x + 1 - fragment.rim[:, :1], fragment.rim[:, 1:] - x).clip(0, 1)
    whole = np.abs(fine.sum(1) - cover.sum(1)) < 1.5  # the measure fails in a row that a notch forks
    return np.where(whole[:, None] & (np.abs(fine - cover).sum(1) < 2)[:, None], fine, cover)
