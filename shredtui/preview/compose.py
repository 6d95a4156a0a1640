"""Draw a scene as a small array of dots."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from engine.model import Pile
from shredtui.preview.camera import Camera
from shredtui.preview.pictures import Pictures
from shredtui.preview.scene import Placed, Scene

SAMPLES = 4  # across a cell: each dot averages several, or thin strokes would flicker in and out
VEILED = 0.8  # the surroundings let some backdrop through, so that the subject stands out


def compose(
    scene: Scene, camera: Camera, pile: Pile, pictures: Pictures, dots: tuple[int, int]
) -> np.ndarray:
    """float32, (rows * down, columns * across, 4), with `dots` across and down in each cell.

    The channels are red, green and blue ink and then paper, each from 0 to 1.
    """
    canvas = _draw(scene.subject, camera, pile, pictures)
    if scene.surroundings:
        around = cv2.multiply(_draw(scene.surroundings, camera, pile, pictures), np.array([1, 1, 1, VEILED]))
        canvas = cv2.add(canvas, cv2.min(around, cv2.merge([255 - canvas[..., 3]] * 4)))
    size = camera.size[0] * dots[0], camera.size[1] * dots[1]
    return cv2.resize(canvas, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _draw(placed: Sequence[Placed], camera: Camera, pile: Pile, pictures: Pictures) -> np.ndarray:
    """Layers are added, so that edges that meet leave no line and an overlap hides no ink."""
    zoom = SAMPLES / camera.scale
    limit = np.round(camera.span * zoom).astype(int)
    canvas = np.zeros((limit[1], limit[0], 4), np.uint8)
    if not placed:
        return canvas
    sizes = pile.sizes[[fragment for fragment, _ in placed]]
    poses = np.array([pose for _, pose in placed])
    centres = (poses[:, :2] - camera.corner) * zoom
    cos, sin = np.abs(np.cos(poses[:, 2:])), np.abs(np.sin(poses[:, 2:]))
    reaches = (sizes * cos + sizes[:, ::-1] * sin + 2) / 2 * zoom + 2
    lows, highs = (np.clip(centres + sign * reaches, 0, limit).astype(int) for sign in (-1, 1))
    shrink = 2 ** max(0, math.floor(math.log2(1 / zoom)))
    for n in np.flatnonzero((highs > lows).all(1)).tolist():
        fragment, pose = placed[n]
        layer = pictures.layer(fragment, shrink)
        size = np.array(layer.shape[1::-1])
        linear = pose.matrix()[:2, :2] * (sizes[n] / size) * zoom
        # OpenCV puts a pixel's centre on its index, half a pixel from where the engine has it.
        shift = centres[n] - lows[n] + linear @ (0.5 - size / 2) - 0.5
        patch = canvas[lows[n, 1] : highs[n, 1], lows[n, 0] : highs[n, 0]]
        patch[:] = cv2.add(patch, cv2.warpAffine(layer, np.column_stack([linear, shift]), patch.shape[1::-1]))
    return canvas
