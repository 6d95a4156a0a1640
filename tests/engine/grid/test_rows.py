import numpy as np

from engine.grid.rows import bridges, describe, row_fields
from engine.model import JOINS, Fragment, Side
from engine.simulate.pages import text_page

ROWS, COLUMNS, HEIGHT, WIDTH = 6, 12, 180, 72


def pieces_of(number):
    page = text_page(np.random.default_rng(number), size=(COLUMNS * WIDTH, ROWS * HEIGHT))
    pictures = page.reshape(ROWS, HEIGHT, COLUMNS, WIDTH).swapaxes(1, 2).reshape(-1, HEIGHT, WIDTH)
    mask = np.ones((HEIGHT, WIDTH), bool)
    return [Fragment("", "", "", 0, np.zeros((0, 2)), each, mask, np.eye(2, 3)) for each in pictures]


def test_a_heading_row_is_bridged_to_its_own_page():
    pieces = [piece for number in range(10) for piece in pieces_of(number)]
    sketches = np.zeros(len(pieces), row_fields(HEIGHT))
    describe(sketches, pieces)
    page, row, column = np.unravel_index(np.arange(len(pieces)), (10, ROWS, COLUMNS))
    open_sides = np.c_[column == COLUMNS - 1, (row == 0) | (row == ROWS - 1), column == 0, row <= 1]
    a, side = np.nonzero(~open_sides[:, :2])
    joins = np.zeros(len(a), JOINS)
    joins["a"], joins["b"], joins["side"] = a, a + np.where(side == Side.RIGHT, 1, COLUMNS), side

    own, other = bridges(sketches, joins, open_sides)
    headings = row[own] == 0
    assert len(np.unique(page[own[headings & (page[own] == page[other])]])) >= 6
    assert (page[own] == page[other])[headings].mean() >= 0.7
