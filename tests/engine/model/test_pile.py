import numpy as np

from engine.model import UNPLACED, Layout, Pile, join_table


def test_outlines_are_centred_on_their_pictures(fragment):
    pile = Pile.of([fragment(np.ones((20, 10), bool)), fragment(np.tri(40, dtype=bool))])
    assert (pile.sizes.tolist(), pile.backs.tolist()) == ([[10, 20], [40, 40]], [-1, -1])
    assert pile.polygon(0).tolist() == [[-5, -10], [5, -10], [5, 10], [-5, 10]]
    assert sorted(pile.polygon(1).tolist()) == [[-19.5, -19.5], [-19.5, 19.5], [19.5, 19.5]]


def test_unplaced_fragments_are_on_no_page():
    def layout(*pages):
        return Layout(np.array(pages), np.zeros((len(pages), 3)), join_table([]), join_table([]))

    assert layout(UNPLACED, UNPLACED).page_count == 0
    assert layout(1, 0, UNPLACED, 1, 0).page_count == 2
    assert layout(1, 0, UNPLACED, 1, 0).members(1).tolist() == [0, 3]
