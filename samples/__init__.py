"""Three small pages of our own making, for `shredtui demo`. `python -m samples` draws them again."""

from pathlib import Path

FOLDER = Path(__file__).parent
PAGES = {name: FOLDER / f"{name}.png" for name in ("text", "form", "picture")}
ROWS, COLUMNS = 6, 10
"""A cut that suits them: 72 x 170 pixels, about the size of the contest's pieces."""
