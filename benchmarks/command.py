"""The command line that the cut-paper benchmarks share."""

import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.outside import Absent
from benchmarks.tables import into_slot

Section = Callable[[Bench], None]


def run(script: str, about: str | None, tables: Sequence[Section], **sizes: int) -> None:
    """Print the chosen sections. Each of `sizes` is an option with that default, found in `Bench.sizes`."""
    sections = {section.__name__: section for section in tables}
    parser = ArgumentParser(
        f"python -m benchmarks.{script}", description=about, formatter_class=RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(sections)}; default: all")
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep solved cases here, and reuse them")
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=default, metavar="N", help=f"default: {default}")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no section named {', '.join(sorted(unknown))}")
    with TemporaryDirectory() as scratch:
        chosen = {name: getattr(options, name) for name in sizes}
        bench = Bench(options.keep or Path(scratch), chosen, options.write)
        bench.folder.mkdir(parents=True, exist_ok=True)
        for name in options.sections or sections:
            try:
                with into_slot(f"{script} {name}") if options.write else nullcontext():
                    sections[name](bench)
            except Absent as reason:
                print(f"skipped {name}: {reason}", file=sys.stderr)
