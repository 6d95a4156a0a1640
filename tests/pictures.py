"""Picture files, written and read in memory."""

from io import BytesIO

import numpy as np
from PIL import Image

from engine.intake.decode import decode
from engine.model import Source


def encoded(picture, form, **settings):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(buffer := BytesIO(), form, **settings)
    return buffer.getvalue()


def scans(data):
    return list(decode(Source("scan", "", data)))
