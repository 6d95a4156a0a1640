"""Printing Markdown tables, and putting them into the page of figures."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "figures.md"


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
    """What the block prints replaces the text between `<!-- name -->` and `<!-- end -->`, if it finishes.

    Where the page has no such slot, it is only printed.
    """
    slot = re.compile(rf"(?<=<!-- {re.escape(name)} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    with redirect_stdout(_Echo()) as printed:
        yield
    tables = f"\n{printed.getvalue().strip()}\n\n"
    page, found = slot.subn(lambda _: tables, PAGE.read_text(encoding="utf-8"), count=1)
    if found:
        PAGE.write_text(page, encoding="utf-8")
    else:
        print(f"{PAGE.name} has no slot named {name}, so it was only printed", file=sys.stderr)
