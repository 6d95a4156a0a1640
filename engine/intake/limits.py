"""The most that a case may hold. Each limit is checked before the memory for it is taken."""

from engine.errors import InputError

MAX_PIXELS = 200_000_000  # A4 at 1200 dpi is 139 million, and US Legal 171
MAX_SIDE = 32_000  # pixels; OpenCV addresses a warp's source with 16-bit numbers
MAX_FILE_BYTES = 950_000_000  # uncompressed 48-bit colour A4 at 1200 dpi is 835 million
MAX_FRAGMENTS = 500_000  # about 1,250 cross-cut pages
MAX_ON_SCAN = 25_000  # more shapes than this on one scan are a pattern, not pieces


def check_pixels(path: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            f"{path}: {width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
            f" and {MAX_SIDE:,} a side; scan at 300 dpi"
        )


def check_fragments(path: str, count: int) -> None:
    if count > MAX_FRAGMENTS:
        raise InputError(f"{path}: over the limit of {MAX_FRAGMENTS:,} fragments in a case; divide the pile")
