"""True pixels, for terminals that speak sixel or kitty's graphics protocol.

A picture here is uint8, (h, w): indices into the 256-colour palette.
"""

import base64
import re
from io import BytesIO

import numpy as np
from PIL import Image
from rich.color import Color
from textual.geometry import Region

ASK_CELL_SIZE = "\x1b[16t"
ASK_FOR_SIXEL = "\x1b[c"
ASK_FOR_KITTY = "\x1b_Gi=1,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"
KITTY_CLEAR = "\x1b_Ga=d,d=A,q=2\x1b\\"
KITTY_CHUNK = 4096  # the most that the protocol allows in one sequence
SIXEL_ROWS = 6
LARGEST_SIXEL = 990  # pixels each way; xterm crops a picture at 1000

PALETTE = np.array([Color.from_ansi(index).get_truecolor() for index in range(256)], np.uint8)
_RUN = re.compile(rb"([?-~])\1{3,}")


def placed(picture: np.ndarray, region: Region, protocol: str) -> str:
    """What to send so that the picture fills this region of cells. The cursor is left where it was."""
    if protocol == "kitty":
        return _at(region.x, region.y, kitty(picture, region))
    width, height = picture.shape[1] // region.width, picture.shape[0] // region.height
    columns, rows = max(LARGEST_SIXEL // width, 1), max(LARGEST_SIXEL // height, 1)
    return "".join(
        _at(
            region.x + x,
            region.y + y,
            sixel(picture[y * height :, x * width :][: rows * height, : columns * width]),
        )
        for y in range(0, region.height, rows)
        for x in range(0, region.width, columns)
    )


def _at(column: int, row: int, body: str) -> str:
    return f"\x1b7\x1b[{row + 1};{column + 1}H{body}\x1b8"


def sixel(picture: np.ndarray) -> str:
    """Bands of six rows, each painted once for every colour in it. A character is one column of a band."""
    height, width = picture.shape
    used = np.flatnonzero(np.bincount(picture.ravel()))
    percents = np.rint(PALETTE[used] / 2.55).astype(int).tolist()
    registers = "".join(f"#{n};2;{red};{green};{blue}" for n, (red, green, blue) in enumerate(percents))
    numbered = np.searchsorted(used, np.arange(256)).astype(np.uint8)[picture]
    columns, bands = np.arange(width), []
    for top in range(0, height, SIXEL_ROWS):
        bits = np.zeros((len(used), width), np.uint8)
        for row, colours in enumerate(numbered[top : top + SIXEL_ROWS]):
            bits[colours, columns] |= 1 << row
        present = np.flatnonzero(bits.any(1)).tolist()
        bands.append(b"$".join(b"#%d%s" % (n, (bits[n] + 63).tobytes().rstrip(b"?")) for n in present))
    body = _RUN.sub(lambda run: b"!%d%s" % (len(run[0]), run[1]), b"-".join(bands))
    return f'\x1bP0;1q"1;1;{width};{height}{registers}{body.decode()}\x1b\\'


def kitty(picture: np.ndarray, region: Region) -> str:
    """A PNG, which the terminal scales to the region. It replaces the last one sent to the same corner."""
    image, file = Image.fromarray(picture), BytesIO()
    image.putpalette(PALETTE.tobytes())
    image.save(file, "PNG", compress_level=3)
    data = base64.b64encode(file.getvalue()).decode()
    number = 2 + (region.y << 12 | region.x)
    header = f"a=T,f=100,q=2,C=1,i={number},c={region.width},r={region.height},"
    return "".join(
        f"\x1b_G{'' if start else header}m={int(start + KITTY_CHUNK < len(data))};"
        f"{data[start : start + KITTY_CHUNK]}\x1b\\"
        for start in range(0, len(data), KITTY_CHUNK)
    )
