import numpy as np
import pytest

from engine.model import Fragment, Pile


@pytest.fixture
def fragment():
    """`fragment(mask)` is a white fragment of that shape."""
    return lambda mask: Fragment(
        "", "", "", 0, np.zeros((0, 2)), np.full(mask.shape, 255, np.uint8), mask, np.eye(3)[:2]
    )


@pytest.fixture
def shreds(fragment):
    """Five pieces of 40 x 200 pixels. 2 and 3 are the backs of 0 and 1, and 4 has none."""
    return Pile.of([fragment(np.ones((200, 40), bool))] * 5, np.array([2, 3, 0, 1, -1]))
