"""Photograph `shredtui demo` in a pseudo-terminal at the gallery, for the README.

python -m benchmarks.screenshot
"""

from pathlib import Path

import pyte
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal

SIZE = 132, 42
WIDTH, HEIGHT = 9, 18  # of a cell
NAMED = {"cyan": "4ec9d8", "green": "5fd38d", "brown": "e5c07b", "magenta": "c040c0", "black": "000000"}
INK, BACKDROP = "d8d8d8", "16181d"


def draw(screen: pyte.Screen) -> Image.Image:
    fonts = Path(get_data_path()) / "fonts" / "ttf"
    plain, bold = (ImageFont.truetype(fonts / f"DejaVuSansMono{style}.ttf", 15) for style in ("", "-Bold"))
    image = Image.new("RGB", (screen.columns * WIDTH, screen.lines * HEIGHT))
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell, x, y = screen.buffer[row][column], column * WIDTH, row * HEIGHT
            fore, back = (
                "#" + (usual if colour == "default" else NAMED.get(colour, colour))
                for colour, usual in ((cell.fg, INK), (cell.bg, BACKDROP))
            )
            fore, back = (back, fore) if cell.reverse else (fore, back)
            pen.rectangle((x, y, x + WIDTH, y + HEIGHT), back)
            if cell.data in "▀▄":  # terminals draw these themselves, edge to edge
                top = y + HEIGHT // 2 * (cell.data == "▄")
                pen.rectangle((x, top, x + WIDTH, top + HEIGHT // 2 - 1), fore)
            else:
                pen.text((x, y), cell.data, fore, bold if cell.bold else plain)
    return image


def main() -> None:
    with PseudoTerminal([SHREDTUI, "demo", "--glyphs", "half"], SIZE, LOGNAME="examiner") as terminal:
        terminal.sees("Press any key")
        for key in " axapo\r":  # the introduction's three steps, as far as the gallery
            terminal.look()
            terminal.pause(1)
            terminal.send(key)
        terminal.sees("What goes")
        terminal.pause(1)
        draw(terminal.screen).save(Path(__file__).parents[1] / "docs" / "screenshot.png", optimize=True)
        terminal.send("q")
        terminal.until(lambda: terminal.process.poll() == 0)


if __name__ == "__main__":
    main()
