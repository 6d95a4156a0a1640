"""Draw a scene as a small array of dots."""

import math

import cv2
import numpy as np

from engine.model import Pile
from shredtui.preview.camera import Camera
from shredtui.preview.pictures import Pictures
from shredtui.preview.scene import Placed, ScanScene, Scene

SAMPLES = 4  # across a cell, at least: each dot averages several, or thin strokes would flicker in and out
CUT_WIDTH = 5  # working pixels; so narrow a gap is drawn as paper, since a dark line would read as a stroke
VEILED = 0.8  # the surroundings let some backdrop through, so that the subject stands out
OUTLINE, CHOSEN_OUTLINE = (255, 200, 0, 255), (0, 255, 60, 255)  # blue and magenta, as ink on paper


def compose(
    scene: Scene | ScanScene, camera: Camera, pile: Pile, pictures: Pictures, dots: tuple[int, int]
) -> np.ndarray:
    """float32, (rows * down, columns * across, 4), with `dots` across and down in each cell.

    The channels are red, green and blue ink and then paper, each from 0 to 1.
    """
    size = camera.size[0] * dots[0], camera.size[1] * dots[1]
    zoom = max(SAMPLES, dots[0]) / camera.scale

    def reduced(canvas: np.ndarray) -> np.ndarray:
        return cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)

    if isinstance(scene, ScanScene):
        return reduced(_draw_scan(scene, camera, zoom)) * np.float32(1 / 255)
    canvas = reduced(_draw(scene.subject, camera, zoom, pile, pictures))
    if len(scene.surroundings):
        around = reduced(_draw(scene.surroundings, camera, zoom, pile, pictures))
        room = cv2.merge([255 - canvas[..., 3]] * 4)
        canvas = cv2.add(canvas, cv2.multiply(cv2.min(around, room), np.array([1, 1, 1, VEILED])))
    if (gap := round(CUT_WIDTH * dots[0] / camera.scale / 2)) > 0:
        kernel = np.ones((2 * gap + 1,) * 2, np.uint8)
        canvas[..., 3] = cv2.morphologyEx(canvas[..., 3], cv2.MORPH_CLOSE, kernel)
    return canvas * np.float32(1 / 255)


def _draw(placed: Placed, camera: Camera, zoom: float, pile: Pile, pictures: Pictures) -> np.ndarray:
    """Layers are added, so that edges that meet leave no line and an overlap hides no ink."""
    limit = np.round(camera.span * zoom).astype(int)
    canvas = np.zeros((limit[1], limit[0], 4), np.uint8)
    margin = np.array([[-1], [1]]) * (zoom + 2)
    boxes = np.clip((placed.boxes(pile) - camera.corner) * zoom + margin, 0, limit).astype(int)
    in_view = (boxes[:, 1] > boxes[:, 0]).all(1)
    placed, boxes = placed[in_view], boxes[in_view]
    centres = (placed.poses[:, :2] - camera.corner) * zoom - boxes[:, 0]
    shrink = 2 ** max(0, math.floor(math.log2(1 / zoom)))
    columns = placed.fragments, placed.poses[:, 2], pile.sizes[placed.fragments], centres, boxes
    for fragment, turn, size, (x, y), (low, high) in zip(*(c.tolist() for c in columns), strict=True):
        layer = pictures.layer(fragment, shrink)
        height, width = layer.shape[:2]
        across, down = zoom * size[0] / width, zoom * size[1] / height
        cos, sin = math.cos(turn), math.sin(turn)
        # OpenCV puts a pixel's centre on its index, half a pixel from where the engine has it.
        left, top = across * (1 - width) / 2, down * (1 - height) / 2
        matrix = [
            [cos * across, -sin * down, x + cos * left - sin * top - 0.5],
            [sin * across, cos * down, y + sin * left + cos * top - 0.5],
        ]
        patch = canvas[low[1] : high[1], low[0] : high[0]]
        cv2.add(patch, cv2.warpAffine(layer, np.array(matrix), patch.shape[1::-1]), dst=patch)
    return canvas


def _draw_scan(scene: ScanScene, camera: Camera, zoom: float) -> np.ndarray:
    layer = scene.layer
    while zoom * scene.size[0] / layer.shape[1] < 0.5 and min(layer.shape[:2]) > 1:
        layer = cv2.pyrDown(layer)
    factors = zoom * np.divide(scene.size, layer.shape[1::-1])
    matrix = np.column_stack([np.diag(factors), factors / 2 - 0.5 - camera.corner * zoom])
    canvas = cv2.warpAffine(layer, matrix, np.round(camera.span * zoom).astype(int).tolist())
    for outlines, ink, width in ((scene.outlines, OUTLINE, 2), (scene.chosen, CHOSEN_OUTLINE, 4)):
        polygons = [np.rint((outline - camera.corner) * zoom).astype(np.int32) for outline in outlines]
        cv2.polylines(canvas, polygons, True, ink, width)
    return canvas
