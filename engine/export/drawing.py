"""Outlines and names, drawn on RGB pictures for people to check."""

import cv2
import numpy as np

Colour = tuple[int, int, int]

FONT, FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45
LABEL_HEIGHT = 16  # pixels
LONGEST_LABEL = 24  # characters; the end of a name is what tells it from its fellows


def flat(height: int, width: int, colour: Colour) -> np.ndarray:
    return np.full((1, width, 3), colour, np.uint8).repeat(height, 0)


def draw_outline(picture: np.ndarray, outline: np.ndarray, colour: Colour, thickness: int = 1) -> None:
    cv2.polylines(picture, [np.floor(outline).astype(np.int32)], True, colour, thickness)


def label(name: str, colour: Colour) -> np.ndarray:
    """A name on a white tag."""
    text = name.encode("ascii", "backslashreplace").decode()[-LONGEST_LABEL:]  # the font has no more
    tag = flat(LABEL_HEIGHT, cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0] + 4, (255, 255, 255))
    return cv2.putText(tag, text, (2, LABEL_HEIGHT - 4), FONT, FONT_SCALE, colour, 1, cv2.LINE_AA)


def draw_label(picture: np.ndarray, name: str, outline: np.ndarray, colour: Colour) -> None:
    """Write a name in the middle of an outline; upwards, if only that way it fits."""
    tag = label(name, colour)
    low, high = outline.min(0), outline.max(0)
    if high[0] - low[0] < min(tag.shape[1], high[1] - low[1]):
        tag = np.rot90(tag)
    x, y = np.maximum((low + high - tag.shape[1::-1]) / 2, 0).astype(int)
    under = picture[y : y + tag.shape[0], x : x + tag.shape[1]]
    under[:] = tag[: under.shape[0], : under.shape[1]]
