import base64
import re
from io import BytesIO

import numpy as np
from PIL import Image
from textual.geometry import Region

from shredtui.terminal import graphics
from shredtui.terminal.guard import StaleKeyGuard
from shredtui.terminal.link import Link


def picture(height, width):
    return np.random.default_rng(0).choice(np.uint8([16, 231, 231, 231, 231, 244, 196]), (height, width))


def from_sixel(text):
    """Red, green and blue, in percent."""
    width, height, body = re.fullmatch(r'\x1bP0;1q"1;1;(\d+);(\d+)(.*)\x1b\\', text).groups()
    colours = {n: rgb for n, *rgb in re.findall(r"#(\d+);2;(\d+);(\d+);(\d+)", body)}
    body = re.sub(r"!(\d+)(.)", lambda run: run[2] * int(run[1]), re.sub(r"#\d+;2;\d+;\d+;\d+", "", body))
    pixels = np.full((int(height), int(width), 3), -1)
    for band, passes in enumerate(body.split("-")):
        for number, columns in re.findall(r"#(\d+)([?-~]*)", passes):
            for x, character in enumerate(columns):
                rows = [6 * band + bit for bit in range(6) if ord(character) - 63 >> bit & 1]
                pixels[rows, x] = list(map(int, colours[number]))
    return pixels


def test_sixel_holds_every_pixel():
    pixels = picture(20, 50)
    assert (from_sixel(graphics.sixel(pixels)) == np.rint(graphics.PALETTE[pixels] / 2.55)).all()


def test_a_wide_sixel_picture_is_sent_in_parts_that_xterm_will_not_crop():
    sent = graphics.placed(picture(20, 1200), Region(2, 3, 120, 1), "sixel")
    assert re.findall(r'\x1b\[(\d+;\d+)H\x1bP0;1q"1;1;(\d+)', sent) == [("4;3", "990"), ("4;102", "210")]


def test_kitty_holds_every_pixel_in_short_chunks():
    pixels = picture(200, 200)
    chunks = re.findall(r"m=([01]);([^\x1b]*)", graphics.kitty(pixels, Region(1, 1, 20, 10)))
    assert [more for more, _ in chunks] == ["1"] * (len(chunks) - 1) + ["0"] and len(chunks) > 1
    image = Image.open(BytesIO(base64.b64decode("".join(data for _, data in chunks))))
    assert (np.array(image.convert("RGB")) == graphics.PALETTE[pixels]).all()


def test_pictures_are_sent_only_when_overwritten_and_kittys_are_taken_down():
    sent, region = [], Region(1, 1, 2, 1)
    link, sprites = Link(sent.append, StaleKeyGuard()), [(region, picture(16, 16))]
    link.paint(sprites, [region], "kitty")
    link.paint(sprites, [Region(0, 9, 80, 1)], "kitty")
    assert len(sent) == 1
    link.paint([], [], "kitty")
    assert sent[1:] == [graphics.KITTY_CLEAR]
