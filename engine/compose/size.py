"""The true size of the paper."""

import math
from statistics import median
from typing import Literal, NamedTuple

from engine.compose.canvas import Canvas

WORKING_DPI = 150  # only roughly so
SCANNER_DPI = (100, 150, 200, 240, 300, 400, 600, 1200)
PAGE_INCHES = 11.35  # between the lengths of US Letter and A4
PAGE_SLACK = 0.07  # in log units: either paper, with ragged ends
PAGE_WIDTHS = 0.45, 0.85  # of the length; a page may have lost its blank margins
MM_PER_INCH = 25.4


class Resolution(NamedTuple):
    dpi: float
    basis: Literal["tagged", "page", "assumed"]
    """The scans state it; or it makes the paper an A4 or Letter page; or it is the engine's working guess."""

    def millimetres(self, pixels: int) -> int:
        return round(pixels / self.dpi * MM_PER_INCH)


def resolution_of(canvas: Canvas) -> Resolution:
    if canvas.tagged_dpi:
        return Resolution(round(median(canvas.tagged_dpi), 1), "tagged")
    width, length = sorted(canvas.frame.size)
    if PAGE_WIDTHS[0] < width / length < PAGE_WIDTHS[1]:
        for dpi in SCANNER_DPI:
            if abs(math.log(length / dpi / PAGE_INCHES)) < PAGE_SLACK:
                return Resolution(dpi, "page")
    return Resolution(round(WORKING_DPI * float(canvas.frame.zoom.mean())), "assumed")
