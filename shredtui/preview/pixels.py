"""Turn dots into true pixels, with the marks drawn in."""

from collections.abc import Iterable

import cv2
import numpy as np

from shredtui.preview.camera import Camera
from shredtui.preview.cells import on_backdrop
from shredtui.preview.look import Look
from shredtui.preview.marks import Badge
from shredtui.preview.palette import colour_codes
from shredtui.preview.seam import Contour
from shredtui.preview.tone import stretch

SEAM_COLOUR = 201  # magenta
BRIGHT = 8  # added to one of the first eight colours, gives its bright form
DASH = 4  # pixels


def to_pixels(dots: np.ndarray, look: Look, scale: float) -> np.ndarray:
    """uint8, (h, w): indices into the 256-colour palette."""
    ink = stretch(dots, look.contrast, scale / look.cell[0])
    return colour_codes(1 - on_backdrop(ink, dots[..., 3:], look), "256").astype(np.uint8)


def with_marks(
    pixels: np.ndarray, camera: Camera, seams: Iterable[Contour], badges: Iterable[tuple[Badge, np.ndarray]]
) -> np.ndarray:
    """Seams are dotted, so that they hide little and cannot be taken for a stroke."""
    pixels = pixels.copy()
    size = np.array(pixels.shape[::-1])
    width, height = (size // camera.size).tolist()

    def in_view(points: np.ndarray) -> np.ndarray:
        spots = np.floor((points - camera.corner) / camera.span * size).astype(int)
        return spots[((spots >= 0) & (spots < size)).all(1)]

    for seam in seams:
        spots = in_view(seam.points)
        for x, y in spots[np.unique(spots // DASH, axis=0, return_index=True)[1]].tolist():
            pixels[y : y + 2, x : x + 1] = SEAM_COLOUR
    for badge, points in badges:
        if len(spots := in_view(points)):
            left, top = np.maximum(spots[len(spots) // 2] - (width // 2 + 1, height // 2), 0).tolist()
            tile = np.zeros((height, width + 2), np.uint8)
            cv2.putText(tile, badge.character, (1, height * 3 // 4), cv2.FONT_HERSHEY_PLAIN, height / 18, 255)
            patch = pixels[top : top + height, left : left + width + 2]
            lettered = tile[: patch.shape[0], : patch.shape[1]] > 100
            patch[:] = np.where(lettered, badge.foreground, badge.background + BRIGHT)
    return pixels
