"""Each screen as plain text. `UPDATE_SNAPSHOTS=1 pytest` writes them again; look at any that changes."""

import os
import time
from itertools import zip_longest
from pathlib import Path

import pytest

from shredtui.dialogs.job import JobScreen

FOLDER = Path(__file__).parent / "snapshots"
BLOCKS = set(" ▀▄█")
ROUNDING = 0.01  # the share of cells in which another machine's OpenCV may round a dot the other way

TOUR = {
    "review": [],
    "help": ["?"],
    "palette": ["escape", ":"],
    "search": ["escape", "/"],
    "note": ["escape", "n"],
    "adjust": ["escape", "t", "enter", "down", "down"],
    "loose": ["escape", "l"],
    "overview": ["escape", "O"],
    "page": ["escape", "p"],
    "join": ["enter"],
    "gallery": ["x", "enter"],
    "history": ["a", "h", "k"],
    "finished": ["p", "W", "y", "Q"],
}


def differs(name, lines):
    path = FOLDER / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    rows = zip(path.read_text(encoding="utf-8").splitlines(), lines, strict=True)
    cells = [pair for row in rows for pair in zip_longest(*row, fillvalue=" ")]
    changed = [pair for pair in cells if pair[0] != pair[1]]
    return len(changed) > ROUNDING * len(cells) or not all(set(pair) <= BLOCKS for pair in changed)


@pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["80x24", "160x50"])
async def test_every_screen_looks_as_it_did(sitting, lay, monkeypatch, size):
    monkeypatch.setattr("engine.case.log.now", lambda: "2030-01-02T09:30:00.000Z")
    screens = {}
    async with sitting(lay(), size=size, colours="none") as operator:
        for name, keys in TOUR.items():
            await operator.press(*keys)
            screens[name] = operator.lines

        def job(progress):
            while True:
                progress("Drawing pages", 0, 4)
                time.sleep(0.01)

        operator.app.push_screen(JobScreen("Exporting", job))
        await operator.sees("Drawing pages")
        # Whether the screen behind it has been painted yet is a matter of timing.
        screens["job"] = [line if set(line) & set("┌│└") else "" for line in operator.lines]
        await operator.press("q")
    changed = {
        name: lines for name, lines in screens.items() if differs(f"{name}-{size[0]}x{size[1]}", lines)
    }
    assert not changed, "\n".join(line for name, lines in changed.items() for line in (name, *lines))
