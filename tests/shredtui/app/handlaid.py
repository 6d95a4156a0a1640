"""A tiny case laid out by hand, and a kind of paper that knows the true joins.

Nothing here comes from the engine's scoring, so screens made from it hold still while that is tuned.
The page is two rows of four. Piece 9 is a stray that lies where 3 belongs, and 10 is blank.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.batches import OutlineScorer
from engine.model import UNPLACED, Evidence, Fragment, Join, Layout, Pose, Settings, Side, join_table
from tests.handmade import write_case

KIND = "laid by hand"
WORKING_VERSION, SHARES_OUT, LEARNS, DIVIDER = 1, False, False, None
WIDTH, HEIGHT, COLUMNS = 66, 90, 4
LINES = ["Send the crates", "by the night", "boat and burn", "the old ledger"]
NAMES = [f"{number:02}" for number in range(1, 11)]
STRAY, BLANK = 8, 9
FIRST_SLOTS = {0: (0, 0), 1: (1, 0), STRAY: (2, 0), 3: (3, 0), 4: (0, 1), 5: (1, 1), 6: (2, 1), 7: (3, 1)}
STEPS = {Side.RIGHT: (1, 0), Side.BELOW: (0, 1), Side.LEFT: (-1, 0), Side.ABOVE: (0, -1)}


def join(a, b, side=Side.RIGHT):
    return Join(a, b, side, Pose(float(STEPS[side][0] * WIDTH), float(STEPS[side][1] * HEIGHT)))


TRUE_SLOTS = {fragment: (fragment % COLUMNS, fragment // COLUMNS) for fragment in range(8)}
CONFIDENCES = {
    join(1, STRAY): 0.45,
    join(1, 2): 0.4,
    join(1, 6): 0.02,
    join(STRAY, 3): 0.7,
    join(STRAY, 6, Side.BELOW): 0.8,
    join(4, 5): 0.97,
}


def _rows(joins):
    return join_table((j, 10 * (c := CONFIDENCES.get(j, 1.0)), c, 1.0) for j in joins)


def _written(lines):
    """Pillow's own bitmap font, three times enlarged, is the same on every machine."""
    page = Image.new("L", (COLUMNS * WIDTH // 3, 2 * HEIGHT // 3), 255)
    for row, text in enumerate(lines):
        ImageDraw.Draw(page).text((1, 15 * row + 2), text, 0, ImageFont.load_default_imagefont())
    return np.array(page).repeat(3, 0).repeat(3, 1)


def fragments(names=NAMES):
    page = _written(LINES)
    pictures = [piece for row in np.vsplit(page, 2) for piece in np.hsplit(row, COLUMNS)]
    pictures += [_written(["#4471", "PAID"])[:HEIGHT, :WIDTH], np.full((HEIGHT, WIDTH), 255, np.uint8)]
    outline = np.array([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]], float)
    mask = np.ones((HEIGHT, WIDTH), bool)
    return [
        Fragment(name, f"scans/{name}.png", "", 0, outline, p.copy(), mask, np.eye(3)[:2], blank=n == BLANK)
        for n, (name, p) in enumerate(zip(names, pictures, strict=True))
    ]


def _touching(slots):
    at = {slot: fragment for fragment, slot in slots.items()}
    return [
        join(a, at[beside], side)
        for a, (x, y) in sorted(slots.items())
        for side in (Side.RIGHT, Side.BELOW)
        if (beside := (x + STEPS[side][0], y + STEPS[side][1])) in at
    ]


def _layout(slots, links):
    pages, poses = np.full(len(NAMES), UNPLACED, np.int32), np.zeros((len(NAMES), 3))
    for fragment, (x, y) in slots.items():
        pages[fragment], poses[fragment] = 0, (x * WIDTH, y * HEIGHT, 0)
    return Layout(pages, poses, _rows(_touching(slots)), _rows(links))


def assemble(pile, evidence, settings, constraints, members, progress):
    """A second attempt gets it right."""
    progress("Assembling", 0, 1)
    return _layout(TRUE_SLOTS, [])


class Scorer(OutlineScorer):
    """It offers every other piece for an edge, and is too unsure of any to place it by itself."""

    def partners(self, fragment, side, count, around=None):
        rows = [join(fragment, other, side) for other in range(len(NAMES)) if other != fragment]
        rows.sort(key=lambda row: -self._log_odds(*row[:3]))
        return join_table((row, self._log_odds(*row[:3]), 0.01, 1.0) for row in rows[:count])

    def contacts(self, a, b, poses):
        found = super().contacts(a, b, poses)
        odds = [
            self._log_odds(*row) for row in zip(a.tolist(), b.tolist(), found["side"].tolist(), strict=True)
        ]
        found["log_odds"] = np.where(found["length"] > 0, odds, 0)
        return found

    def align(self, a, b, side):
        """Square on, a third of the way along, and upside down."""
        square = join(a, b, side)
        x, y, _ = square.pose
        return [
            square,
            square._replace(pose=Pose(x, y + (y == 0) * HEIGHT / 3)),
            square._replace(pose=Pose(x, y, np.pi)),
        ]

    def _log_odds(self, a, b, side):
        if a not in TRUE_SLOTS or b not in TRUE_SLOTS:
            return -1.0
        return 1.0 if tuple(np.subtract(TRUE_SLOTS[b], TRUE_SLOTS[a])) == STEPS[side] else -1.0


def scorer(pile, evidence, settings):
    return Scorer(pile, torn=False)


def write(path, names=NAMES):
    layout = _layout(FIRST_SLOTS, [join(1, 2)])
    return write_case(path, fragments(names), Evidence(_rows(CONFIDENCES), {}), Settings(KIND), layout=layout)
