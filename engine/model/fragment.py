"""Scans, the fragments cut from them, and the pile that assembly works on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

OUTLINE_TOLERANCE = 1.0  # pixels; outlines serve overlap checks and drawing, not matching


@dataclass(frozen=True)
class Source:
    """One input file, byte for byte."""

    path: str
    sha256: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, eq=False)
class Fragment:
    """One piece of paper: its working picture, and where on which scan it lies."""

    name: str
    """What the operator calls it. Unique in a case, and never evidence."""
    path: str
    sha256: str
    """Of the source file's bytes."""
    frame: int
    """The page of a multi-page source, from 0."""
    outline: np.ndarray
    """(n, 2): the polygon on the source image."""
    picture: np.ndarray
    """uint8, (h, w) or (h, w, 3): straightened, paper evened to white, and white outside the mask."""
    mask: np.ndarray
    """bool, (h, w): where there is paper."""
    to_picture: np.ndarray
    """(2, 3): the affine map from source pixels to picture pixels, before unbending."""
    bend: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    """(h,), or empty if straight: picture point (x, y) shows what `to_picture` put at (x + bend[y], y)."""
    blank: bool = False
    warning: str = ""
    """What the operator should check, such as pieces that touch on the sheet."""
    rim: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    """(h, 2), or empty unless it is a shred: the x of its left and right edges, to a fraction of a pixel."""
    ends: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    """(w, 2), or empty unless it is a shred: the y of its top and bottom ends, likewise."""
    keystone: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    """(3, 3), or empty unless the source is a photograph taken aslant: the homography that source pixels go
    through before `to_picture`. It moves nothing at the piece's centre, so `to_picture` is nearly right."""
    close_up: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 2), np.uint8))
    """uint8, (2h, 2w, 2), or empty unless it is a cross-cut shred whose scan is finer than its picture: the
    scan's grey, not evened, and how much of each pixel is paper. The edge encoder reads it."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the picture."""
        return self.mask.shape[1], self.mask.shape[0]

    @property
    def grey(self) -> np.ndarray:
        return self.picture if self.picture.ndim == 2 else cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY)

    def polygon(self) -> np.ndarray:
        """(n, 2): the mask's outline in the fragment's own frame."""
        half = np.array(self.size, np.float32) / 2
        if self.mask.all():
            return half * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32)
        contours, _ = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), OUTLINE_TOLERANCE, closed=True)
        return corners[:, 0].astype(np.float32) + 0.5 - half


@dataclass(frozen=True, eq=False)
class Pile:
    """The shapes of a case's fragments, without pixels or names. Every field is a plain array."""

    sizes: np.ndarray
    """(n, 2): width and height of each picture."""
    blank: np.ndarray
    """bool, (n,)."""
    backs: np.ndarray
    """(n,): the other face of each two-sided piece, or -1."""
    corners: np.ndarray
    """(m, 2): all the polygons, end to end."""
    starts: np.ndarray
    """(n + 1,): where each fragment's polygon starts in `corners`."""

    @classmethod
    def of(cls, fragments: Sequence[Fragment], backs: np.ndarray | None = None) -> "Pile":
        polygons = [fragment.polygon() for fragment in fragments]
        return cls(
            sizes=np.array([fragment.size for fragment in fragments], np.int32).reshape(-1, 2),
            blank=np.array([fragment.blank for fragment in fragments], bool),
            backs=np.full(len(fragments), -1, np.int32) if backs is None else backs,
            corners=np.concatenate(polygons or [np.zeros((0, 2), np.float32)]),
            starts=np.cumsum([0, *map(len, polygons)]),
        )

    @classmethod
    def joined(cls, piles: Sequence["Pile"]) -> "Pile":
        """The piles end to end."""
        firsts = np.cumsum([0, *map(len, piles[:-1])]).tolist()
        return cls(
            sizes=np.concatenate([pile.sizes for pile in piles]),
            blank=np.concatenate([pile.blank for pile in piles]),
            backs=np.concatenate([p.backs + n * (p.backs >= 0) for p, n in zip(piles, firsts, strict=True)]),
            corners=np.concatenate([pile.corners for pile in piles]),
            starts=np.cumsum(np.concatenate([[0], *(np.diff(pile.starts) for pile in piles)])),
        )

    def subset(self, members: np.ndarray) -> "Pile":
        """These fragments, numbered from 0. A back that is not among them is left out."""
        numbers, counts = np.full(len(self) + 1, -1, np.int32), np.diff(self.starts)[members]
        numbers[members] = np.arange(len(members))
        starts = np.cumsum(np.r_[0, counts])
        corners = self.corners[np.repeat(self.starts[members] - starts[:-1], counts) + np.arange(starts[-1])]
        return Pile(self.sizes[members], self.blank[members], numbers[self.backs[members]], corners, starts)

    def __len__(self) -> int:
        return len(self.sizes)

    def polygon(self, fragment: int) -> np.ndarray:
        """(n, 2): one fragment's outline in its own frame."""
        return self.corners[self.starts[fragment] : self.starts[fragment + 1]]
