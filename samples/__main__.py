"""Draw the sample pages."""

import numpy as np
from PIL import Image

from engine.simulate.pages import form_page, illustrated_page, text_page
from samples import PAGES

SIZE = (720, 1020)
TYPE_SIZE = 28  # large enough to read in a terminal's block characters

for name, draw, seed in (("text", text_page, 1), ("form", form_page, 2), ("picture", illustrated_page, 5)):
    page = draw(np.random.default_rng(seed), size=SIZE, type_size=TYPE_SIZE)
    Image.fromarray(page).save(PAGES[name], optimize=True)
