"""Printing Markdown tables, and putting them into the docs."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "benchmarks.md"


def heading(*titles: str) -> None:
    """Start a table."""
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("|", *(f"{cell:.3f} |" if isinstance(cell, float) else f"{cell} |" for cell in cells), flush=True)


class _Echo(io.StringIO):
    """Keeps what is printed, and still shows it as it comes."""

    def __init__(self) -> None:
        super().__init__()
        self._screen = sys.stdout

    def write(self, text: str) -> int:
        print(text, end="", file=self._screen, flush=True)
        return super().write(text)


@contextmanager
def into_slot(name: str) -> Iterator[None]:
    """What the block prints replaces the text between `<!-- name -->` and `<!-- end -->`, if it finishes."""
    slot = re.compile(rf"(?<=<!-- {re.escape(name)} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    pages = PAGE, *PAGE.parent.glob("*.md")
    page = next((page for page in pages if slot.search(page.read_text(encoding="utf-8"))), None)
    if page is None:
        raise SystemExit(f"{PAGE}: has no slot named {name}, nor has any page beside it")
    with redirect_stdout(_Echo()) as printed:
        yield
    before, after = slot.split(page.read_text(encoding="utf-8"), maxsplit=1)
    page.write_text(f"{before}\n{printed.getvalue().strip()}\n\n{after}", encoding="utf-8")
