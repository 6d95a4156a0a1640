"""Squares of made-up paper at about 150 dpi, in far more styles than any one pile has.

The typefaces are Debian's: see `FONT_PACKAGES`.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.simulate.pages import picture_page
from engine.simulate.pages.handwriting import handwritten_page
from engine.simulate.pages.prose import paragraph
from engine.simulate.pages.scenery import clouds

SIDE = 512
FONT_PACKAGES = (
    "fonts-dejavu fonts-liberation2 fonts-freefont-ttf fonts-urw-base35 fonts-wqy-microhei fonts-breip "
    "fonts-dkg-handwriting fonts-dancingscript fonts-kristi fonts-rufscript fonts-humor-sans "
    "fonts-kaushanscript fonts-comic-neue"
)
FAMILIES = {
    "print": "DejaVuS[ae]* Liberation* FreeS* Nimbus[RS]* C059* P052* URW*",
    "plain": "LiberationS*-Regular* NimbusRoman-Regular* NimbusSans-Regular* C059-Roman* P052-Roman*",
    "typewriter": "FreeMono.* FreeMonoBold.* NimbusMonoPS-Regular* NimbusMonoPS-Bold.* LiberationMono-Reg*",
    "hand": "dkg* [Bb]reip* Dancing* Kristi* Rufscript* Humor* Kaushan* ComicNeue-*Italic* Z003*",
    "chinese": "wqy-microhei*",
}
STYLES = {
    "print": 0.2,
    "plain": 0.17,
    "typewriter": 0.2,
    "hand": 0.22,
    "chinese": 0.03,
    "pen": 0.15,
    "picture": 0.03,
}


def tile(rng: np.random.Generator) -> np.ndarray:
    """uint8, (SIDE, SIDE): how much ink there is, from none at 0 to the pile's usual darkest at 200."""
    style = rng.choice(list(STYLES), p=list(STYLES.values()))
    if style == "picture":
        return (255 - picture_page(rng, size=(SIDE, SIDE))) // 4 * 3
    if style == "pen":
        page = handwritten_page(rng, size=(SIDE + 100, SIDE + 100), pitch=rng.uniform(34, 70))
        ink: np.ndarray = 1 - page[70 : 70 + SIDE, 50 : 50 + SIDE].astype(np.float32) / 255
    else:
        ink = _typeset(str(style), rng)
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.8))
    ink = ink / (max(np.quantile(ink[ink > 0.25], 0.8), 0.3) if ink.max() > 0.25 else 1)
    ink *= rng.uniform(0.8, 1.1) * (1 + rng.uniform(0, 0.12) * clouds(rng, (SIDE, SIDE), roughness=1))
    return np.clip(200 * ink, 0, 255).astype(np.uint8)


def _typeset(style: str, rng: np.random.Generator) -> np.ndarray:
    """Drawn at twice the size, worn as by a copier, and reduced."""
    by_hand = style == "hand"
    em = 2 * np.exp(rng.uniform(*np.log((30, 85) if by_hand else (16, 36 if rng.random() < 0.8 else 60))))
    font = ImageFont.truetype(rng.choice(_fonts(style)), round(em), layout_engine=ImageFont.Layout.BASIC)
    image = Image.new("L", (2 * SIDE, 2 * SIDE))
    draw = ImageDraw.Draw(image)
    leading = em * (rng.uniform(0.95, 1.4) if rng.random() < 0.75 else rng.uniform(1.4, 2.4))
    gaps, ruled, capitals = rng.uniform(0, 0.35), rng.random() < 0.3, rng.choice([0.05, 0.6], p=[0.75, 0.25])
    for y in np.arange(-rng.uniform(0, em), 2 * SIDE, leading):
        if rng.random() > gaps:
            start = rng.uniform(0, 1.5 * SIDE) if rng.random() < gaps else -rng.uniform(0, 3 * em)
            if style == "typewriter":
                start -= start % font.getlength("m")
            text = _line(style, rng)[
                : round(rng.uniform(3, 30) if rng.random() < gaps else 5 * SIDE / em + 8)
            ]
            draw.text((start, y), text.upper() if rng.random() < capitals else text, 255, font)
        if ruled and rng.random() < 0.3:
            ends = np.sort(rng.uniform(-SIDE, 3 * SIDE, 2))
            draw.line([(ends[0], y + em), (ends[1], y + em)], 255, int(rng.integers(2, 7)))
    for x in rng.uniform(0, 2 * SIDE, rng.integers(4) * ruled):
        draw.line([(x, 0), (x, rng.uniform(0, 4 * SIDE))], 255, int(rng.integers(2, 6)))
    ink = np.asarray(image, np.float32) / 255
    if by_hand:
        ink = _unsteady(ink, em, rng)
    if rng.random() < 0.6:
        grain = cv2.resize(rng.standard_normal((SIDE, SIDE), np.float32), ink.shape)
        smeared = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.7, 1.4)) + rng.uniform(0, 0.1) * grain
        ink = np.clip(0.5 + 5 * (smeared - rng.uniform(0.28, 0.52)), 0, 1)
    return cv2.resize(ink, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _line(style: str, rng: np.random.Generator) -> str:
    if style == "chinese":
        return "".join(map(chr, rng.integers(0x4E00, 0x9FA0, 60)))
    if rng.random() < 0.1:
        return "".join(rng.choice(list("0123456789012345    .,-$()/%"), 100))
    return (paragraph(rng) * 2)[rng.integers(40) :]


def _unsteady(ink: np.ndarray, em: float, rng: np.random.Generator) -> np.ndarray:
    """Slanted and warped, so that no letter comes twice alike."""
    y, x = np.indices(ink.shape, np.float32)
    knots = round(2 * len(ink) / em)
    across, down = (
        0.05 * em * cv2.resize(field, ink.shape, interpolation=cv2.INTER_CUBIC)
        for field in rng.standard_normal((2, knots, knots), np.float32)
    )
    across += rng.uniform(-0.05, 0.45) * (y - SIDE)
    return cv2.remap(
        ink,
        (x + across).astype(np.float32),
        (y + down).astype(np.float32),
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_WRAP,
    )


@cache
def _fonts(style: str) -> list[str]:
    found = (path for name in FAMILIES[style].split() for path in Path("/usr/share/fonts").rglob(name))
    fonts = sorted(str(path) for path in found if path.suffix in (".ttf", ".otf", ".ttc"))
    if not fonts:
        raise SystemExit(f"training needs Debian's fonts: apt-get install {FONT_PACKAGES}")
    return fonts
