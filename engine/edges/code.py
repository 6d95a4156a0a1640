"""The code that the encoder gives each step of an edge. Facing codes score by their dot product.

The product has two parts. *Detail* is strokes and wiggles, and adds up along a seam. *Layout* is what any
shred from the same rows of the same page would match, such as lines of writing. Each line only repeats what
the last one said, so that part saturates.
"""

import numpy as np

CODE = 16  # dimensions
LAYOUT = 4  # the first of them; the rest are detail
SATURATION = 2.0  # nats: a layout product x above 0 counts as SATURATION * asinh(x / SATURATION)
CODE_UNIT = 1 / 48  # codes are kept as int8 multiples of this, which moves a score by under 0.1
REVERSED = np.repeat(np.array([1, -1], np.int8), CODE // 2)
"""What an edge's code is multiplied by when it is read from its other end, as its neighbour meets it."""
