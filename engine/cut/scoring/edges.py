"""Turns a fragment's edges into bands of ink that start at the cut, however wavy it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.chroma import coloured
from engine.model import Fragment, Side

SMOOTHING_ROWS = 9  # a median over this many rows follows the cut but not its burrs
FAINTEST = 4  # levels of ink under which the root curve is straight, on paper without grain
GRAINS = 8  # and so many times the paper's own grain more
SHADING = 30  # levels of ink that creases and shadows give to real shreds
COLOURED = 24  # levels between channels
COLOURED_SHARE = 0.01  # of the pixels; less colour than this is not worth three channels


@dataclass(frozen=True)
class Edges:
    """The bands of a pile's nodes (see `engine.cut.lattice`)."""

    fragments: Sequence[Fragment]
    colour: bool
    trim: int
    """Pixels dropped from a long edge, where the blade and the backdrop spoil them."""
    to_ink: np.ndarray
    """uint8, (256,): the ink of each level of brightness."""
    _cuts: dict[tuple[int, Side], np.ndarray | None] = field(default_factory=dict)
    """Where the paper starts in each row of a band. Following a cut is slow, and several steps need it."""

    @classmethod
    def of(cls, fragments: Sequence[Fragment], trim: int) -> "Edges":
        pictures = [fragment.picture for fragment in fragments[:200]]
        shares = [coloured(picture, COLOURED).mean() if picture.ndim == 3 else 0.0 for picture in pictures]
        sample = [picture[::4, ::4] for picture in pictures]
        return cls(
            fragments,
            bool(np.mean(shares) > COLOURED_SHARE),
            trim,
            _worn_curve(sample) if trim else _ink_curve(sample),
        )

    @classmethod
    def plain(cls, fragments: Sequence[Fragment]) -> "Edges":
        """In grey, with ink as it is: 255 less the brightness."""
        return cls(fragments, False, 0, np.arange(255, -1, -1).astype(np.uint8))

    @property
    def worn(self) -> bool:
        """Whether the edges are those of real paper, and not exact cuts of a picture."""
        return self.trim > 0

    def band(self, node: int, side: Side) -> np.ndarray:
        """uint8 ink, (along, across, channels): rows run down or rightwards, and column 0 is at `side`."""
        if node >= len(self.fragments):
            return self.band(node - len(self.fragments), side.turned(np.pi))[::-1]
        fragment = self.fragments[node]
        ink = cv2.LUT(fragment.picture if self.colour else fragment.grey, self.to_ink)
        if (node, side) not in self._cuts:
            trim = self.trim if side in (Side.RIGHT, Side.LEFT) else 0
            self._cuts[node, side] = None if fragment.mask.all() else trim + _cut(_from(side, fragment.mask))
        starts = self._cuts[node, side]
        band = np.atleast_3d(_from(side, ink) if starts is None else _shifted(_from(side, ink), starts))
        return np.broadcast_to(band, (*band.shape[:2], 3)) if self.colour else band


def _from(side: Side, picture: np.ndarray) -> np.ndarray:
    """The picture as seen from one side, which becomes its first column."""
    picture = picture.swapaxes(0, 1) if side in (Side.BELOW, Side.ABOVE) else picture
    return picture[:, ::-1] if side in (Side.RIGHT, Side.BELOW) else picture


def are_worn(fragments: Sequence[Fragment]) -> bool:
    """Whether most have the ragged edges of real paper."""
    return not np.median([fragment.mask.all() for fragment in fragments])


def are_exact(fragments: Sequence[Fragment]) -> bool:
    """Whether the seam network can read them. Straightening loses the fractions that it needs."""
    return not are_worn(fragments) and not np.median([bool(each.to_picture[0, 1]) for each in fragments])


def _ink_curve(sample: list[np.ndarray]) -> np.ndarray:
    """A root curve, which brings out the faint tip of a stroke, as far as the paper's own grain allows."""
    levels = np.concatenate([pixels.ravel() for pixels in sample])
    toe = FAINTEST + GRAINS * (np.quantile(levels, 0.9) - np.quantile(levels, 0.35))
    curve = np.sqrt(np.arange(255, -1, -1) + toe) - np.sqrt(toe)
    return np.rint(255 * curve / curve[0]).astype(np.uint8)


def _worn_curve(sample: list[np.ndarray]) -> np.ndarray:
    """Paper's shading counts for nothing, since a real cut darkens and frays it; full ink is the pile's."""
    ink = 255 - np.concatenate([pixels.ravel() for pixels in sample])
    full = np.quantile(ink[ink > SHADING], 0.9) if (ink > SHADING).any() else 255
    curve = np.clip((np.arange(255, -1, -1) - SHADING) / max(full - SHADING, 1), 0, 1)
    return np.rint(255 * curve).astype(np.uint8)


def paper_boxes(fragments: Sequence[Fragment]) -> np.ndarray:
    """(fragments, 4): where the right, bottom, left and top edges mostly run, from each picture's centre."""
    return np.array([_paper_box(fragment) for fragment in fragments])


def _paper_box(fragment: Fragment) -> tuple[float, float, float, float]:
    width, height = fragment.size
    mask = fragment.mask
    right, bottom, left, top = (
        (0.0,) * 4 if mask.all() else map(_usual_inset, (mask[:, ::-1], mask.T[:, ::-1], mask, mask.T))
    )
    return width / 2 - right, height / 2 - bottom, left - width / 2, top - height / 2


def _usual_inset(mask: np.ndarray) -> float:
    return float(np.median(mask.argmax(1)[mask.any(1)]))


def _cut(mask: np.ndarray) -> np.ndarray:
    """int16, (rows,): the column at which the paper starts, smoothed."""
    padded = np.pad(mask.argmax(1).astype(np.int16), SMOOTHING_ROWS // 2, mode="edge")
    return np.sort(sliding_window_view(padded, SMOOTHING_ROWS))[:, SMOOTHING_ROWS // 2].copy()


def _shifted(ink: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each row moved left by its start, with no ink coming in on the right."""
    rows, columns = ink.shape[:2]
    padded = np.zeros((rows, columns + starts.max(), *ink.shape[2:]), np.uint8)
    padded[:, :columns] = ink
    channels = ink[0, 0].size
    runs = sliding_window_view(padded.ravel(), columns * channels)
    return runs[(np.arange(rows) * padded.shape[1] + starts) * channels].reshape(ink.shape)
