"""Intake alone, as a process: `python -m benchmarks.unsolved CASE INPUT...` makes a case with no joins."""

import sys
from pathlib import Path

from engine.case.draft import Draft
from engine.case.record import Record
from engine.model import Settings
from engine.parts.layouts import unplaced
from engine.receiving import read_into
from engine.work import silent


def main(case: Path, *inputs: Path) -> None:
    with Draft(case, "unsolved") as draft:
        read_into(draft, list(inputs), Settings("auto"), False, silent)
        pile = Record(draft.store).pile
        draft.put_layout(unplaced(len(pile)), pile)
        draft.publish()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
