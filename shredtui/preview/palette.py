"""Colours as integers, so that a whole picture's can be chosen and compared at once.

`DEFAULT` is the terminal's own colour, 0 to 255 index its palette, and `RGB` + 0xRRGGBB is true colour.
A `REVERSED` background swaps the terminal's own two colours.
"""

from functools import lru_cache

import numpy as np
from rich.color import Color
from rich.style import Style

from shredtui.preview.tone import grey_of

REVERSED, DEFAULT, RGB = -2, -1, 256
BLACK, RED, GREEN, YELLOW, MAGENTA, CYAN, WHITE = 0, 1, 2, 3, 5, 6, 15

GREYS_16 = np.array([0, 8, 7, 15])
GREYS_256 = np.array([16, 234, 236, 238, 240, 242, 244, 246, 248, 250, 252, 254, 231])  # more only add bytes
CUBE_STEPS = (48, 115, 155, 195, 235)  # half way between the levels of the 256-colour cube
COLOURFUL = 0.2  # spread between channels; below it lie scanner fringes, which read better as greys
RGB_LEVELS = 15  # per channel: enough to match a photograph's edges, few enough to make runs


def colour_codes(light: np.ndarray, colours: str) -> np.ndarray:
    """(...) codes for (..., 3) red, green and blue from 0 to 1, on a terminal with these `colours`."""
    greys = GREYS_16 if colours == "16" else GREYS_256
    codes = greys[np.rint(grey_of(light) * (len(greys) - 1)).astype(int)]
    if colours == "16":
        return codes
    red, green, blue = np.moveaxis(light, -1, 0)
    colourful = (
        np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue) > COLOURFUL
    )
    if not colourful.any():
        return codes
    if colours == "true":
        levels = np.rint(light[colourful] * RGB_LEVELS).astype(int) * (255 // RGB_LEVELS)
        codes[colourful] = RGB + levels @ (1 << 16, 1 << 8, 1)
    else:
        codes[colourful] = 16 + np.digitize(light[colourful] * 255, CUBE_STEPS) @ (36, 6, 1)
    return codes


@lru_cache(8192)
def style_of(foreground: int, background: int) -> Style:
    if background == REVERSED:
        return Style(reverse=True)
    return Style.from_color(_colour(foreground), _colour(background))


def _colour(code: int) -> Color | None:
    if code == DEFAULT:
        return None
    return Color.from_ansi(code) if code < RGB else Color.from_rgb(*(code - RGB).to_bytes(3))
