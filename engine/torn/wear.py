"""How far a pile's true seams are from a perfect fit. Every tolerance follows from that."""

from typing import NamedTuple


class Wear(NamedTuple):
    fray: float
    """The usual distance, in units, by which the two edges of a seam differ."""
    zoom: float
    """The spread of the logarithm of two neighbours' scale, which a photograph leaves unequal."""
    cut: float
    """The share of the likeliest seams that are not tears. With none, a straight edge is a border."""
    loss: float = 0.0
    """The units of paper that each seam has lost. Its edges are judged closed up, and laid so far apart."""

    @property
    def tolerance(self) -> float:
        """Units by which a seam may lie from its best fit, once rigid pieces are laid as a page."""
        return LEAST_TOLERANCE + self.fray + self.loss + LEVER * self.zoom

    @property
    def most_loss(self) -> float:
        """Paper that is lost leaves a ragged edge, so crisp edges have lost none."""
        return LOSS_PER_FRAY * (self.fray - LEAST.fray)

    @property
    def allowance(self) -> float:
        """The share of a weak contact's shortfall that is put down to the photograph.

        Real shadows, curl and blur leave true contacts weaker than the simulator's.
        """
        return ALLOWANCE_PER_ZOOM * self.zoom

    @property
    def misfits(self) -> float:
        """The share of true contacts that a merge of rigid clusters leaves too far off to be fitted."""
        return (self.zoom / HOPELESS_ZOOM) ** 2


LEAST_TOLERANCE = 8.0  # units, as small errors add up across a page
LEVER = 300.0  # units from one piece's middle to the next, over which an error of scale grows
LOSS_PER_FRAY = 7.0  # at most; it keeps the chance misfits of a few loops from opening neat seams
ALLOWANCE_PER_ZOOM = 6.0  # from the contacts of a real photograph, which fell short by about a sixth
HOPELESS_ZOOM = 0.06  # the spread of scales at which no two clusters would fit all along
UNKNOWN = Wear(1.3, 0.025, 0.5)  # loose enough to find the seams of any pile, which then tell its wear
LEAST, MOST = Wear(0.5, 0.003, 0), Wear(3.0, 0.035, 1)  # from the pixel grid's error to where shape fails
