"""Debian's typefaces, by the sort of writing that each stands for, and words to set in them."""

import re
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONT_PACKAGES = (
    "fonts-urw-base35 fonts-liberation fonts-dejavu fonts-crosextra-carlito fonts-crosextra-caladea "
    "fonts-ebgaramond fonts-cmu fonts-oldstandard fonts-gnutypewriter fonts-tlwg-typewriter-ttf "
    "fonts-league-spartan fonts-ecolier-court fonts-femkeklaver fonts-humor-sans fonts-kaushanscript "
    "fonts-kristi fonts-rufscript fonts-sjfonts fonts-dancingscript fonts-breip fonts-dkg-handwriting "
    "fonts-bwht fonts-comic-neue fonts-tomsontalks fonts-wqy-microhei fonts-arphic-gbsn00lp"
)
FONTS = Path("/usr/share/fonts")
FILES = {
    "print": (
        "urw-base35/[CNPU]*", "urw-base35/NimbusRoman-Regular*", "liberation/LiberationS*", "crosextra/*",
        "dejavu/DejaVuS*", "ebgaramond/EBGaramond[01]*", "cmu/cmun[rbs][mxi].*", "fonts-oldstandard/*",
        "league-spartan/*", "liberation/LiberationSerif-Regular*", "liberation/LiberationSans-Regular*",
    ),
    "typing": (
        "urw-base35/NimbusMonoPS-Regular*", "urw-base35/NimbusMonoPS-Bold.*", "gnutypewriter/*",
        "liberation/LiberationMono-Regular*", "tlwg/TlwgTypewriter.*", "cmu/cmuntt.*", "cmu/cmunbtl.*",
        "dejavu/DejaVuSansMono.*",
    ),
    "hand": (
        "bwht/*", "comic-neue/*Light*", "dancingscript/*", "kaushanscript/*", "breip/*", "ecolier-court/*",
        "femkeklaver/*", "fifthhorseman/*", "humor-sans/*", "kristi/*", "rufscript/*", "sjfonts/*",
        "tomsontalks/*", "urw-base35/Z003*",
    ),
    "cyrillic": ("liberation/*", "dejavu/DejaVuS*"),
    "chinese": ("wqy/*", "arphic-gbsn00lp/*"),
}  # fmt: skip
SHARES = {"print": 0.4, "typing": 0.23, "hand": 0.27, "cyrillic": 0.04, "chinese": 0.06}
TO_CYRILLIC = str.maketrans(
    "etaoinsrhldcumfpgwybvkxjqzETAOINSRHLDCUMFPGWYBVKXJQZ",
    "".join(chr(base + code) for base in (0x430, 0x410) for code in
            (14, 18, 0, 5, 8, 13, 17, 16, 2, 11, 4, 10, 19, 12, 31, 15, 3, 27, 28, 1, 7, 23, 9, 21, 6, 24)),
)  # fmt: skip
HANZI = 400  # different characters in one typeface at one size, which keeps its cache small


class Typeface:
    """One font file at one size, which draws each glyph only once."""

    def __init__(self, rng: np.random.Generator, sort: str, size: int) -> None:
        found = _files(FILES[sort][rng.integers(len(FILES[sort]))])
        self.sort, self.size = sort, size
        self._font = ImageFont.truetype(
            found[rng.integers(len(found))], size, layout_engine=ImageFont.Layout.BASIC
        )
        self._glyphs: dict[str, tuple[np.ndarray, int, int, float]] = {}
        codes = rng.integers((0xB0, 0xA1), (0xD7, 0xFF), (HANZI, 2), np.uint8)  # the common ones of GB 2312
        self._hanzi = list(codes.tobytes().decode("gb2312"))

    def glyph(self, letter: str) -> tuple[np.ndarray, int, int, float]:
        """Its ink, where that starts (x, y) from the pen on the baseline, and how far the pen moves."""
        if letter not in self._glyphs:
            left, top, right, bottom = map(int, self._font.getbbox(letter, anchor="ls"))
            image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
            ImageDraw.Draw(image).text((-left, -top), letter, 255, self._font, anchor="ls")
            self._glyphs[letter] = np.asarray(image), left, top, self._font.getlength(letter)
        return self._glyphs[letter]

    def width(self, text: str) -> float:
        return sum(self.glyph(letter)[3] for letter in text)

    def words(self, rng: np.random.Generator, count: int) -> list[str]:
        if self.sort == "chinese":
            return [self._hanzi[index] for index in rng.integers(HANZI, size=count)]
        start = rng.integers(len(_prose()) - count)
        words = _prose()[start : start + count]
        return [word.translate(TO_CYRILLIC) for word in words] if self.sort == "cyrillic" else words


def any_sort(rng: np.random.Generator) -> str:
    return str(rng.choice(list(SHARES), p=list(SHARES.values())))


@cache
def _files(pattern: str) -> list[Path]:
    if not (found := sorted(FONTS.glob(f"*type/{pattern}"))):
        raise SystemExit(f"no font matches {pattern}; install them all with: apt-get install {FONT_PACKAGES}")
    return found


@cache
def _prose() -> list[str]:
    """English with its real letter frequencies: the words of Python's own language reference."""
    return re.findall(r"(?<!\S)[A-Za-z]{1,14}[,.]?(?!\S)", " ".join(topics[name] for name in sorted(topics)))
