"""The least that any solver must do: import the numerical libraries, and decode the folders' files."""

import sys
from pathlib import Path

import cv2  # noqa: F401
import numpy as np
import scipy.optimize  # noqa: F401
from PIL import Image

if __name__ == "__main__":
    for folder in sys.argv[1:]:
        for path in Path(folder).iterdir():
            np.asarray(Image.open(path))
