"""Many pages of real sheets from few: each copy is bent along its strips, and every other one is mirrored.

The bending keeps a copy from being set aside as a second scan. The copies cost what real sheets cost, but
their print is the same, so they say nothing of accuracy.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin

SLOPE = 0.08  # the most by which a copy is stretched or squeezed at any place


def altered_copies(home: Path, folders: Sequence[Path], copies: int) -> Path:
    """A folder with so many versions of the JPEG sheets in `folders`, whose strips run down the sheet."""
    pile = home / f"copies-{len(folders) * copies}"
    if not pile.exists():
        with TemporaryDirectory(dir=home) as scratch:  # an interrupted run must leave no half pile
            (made := Path(scratch, "pile")).mkdir()
            for path in (path for folder in folders for path in folder.iterdir()):
                with JpegImagePlugin.JpegImageFile(path) as sheet:
                    tables, sampling = sheet.quantization, JpegImagePlugin.get_sampling(sheet)
                    for copy in range(copies):
                        altered = Image.fromarray(_altered(np.asarray(sheet), copy))
                        altered.save(
                            made / f"copy-{copy}-{path.name}",
                            dpi=sheet.info["dpi"],
                            qtables=tables,
                            subsampling=sampling,
                        )
            made.rename(pile)
    return pile


def _altered(pixels: np.ndarray, copy: int) -> np.ndarray:
    """The bend is symmetrical about the middle, so that a strip that lies upside down still fits."""
    bend, mirrored = divmod(copy, 2)
    waves, sign = (bend + 1) // 2, (-1) ** bend
    rows = np.arange(len(pixels))
    if waves:
        pace = 2 * np.pi * waves / len(rows)
        # Whole rows are repeated or dropped, since interpolating would smooth the grain and shrink the files.
        rows = np.rint(rows + sign * SLOPE / pace * np.sin(pace * rows)).astype(int).clip(0, len(rows) - 1)
    return cv2.flip(pixels[rows], 1) if mirrored else pixels[rows]
