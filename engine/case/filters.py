"""Narrowing a gallery to the pieces that have some trait."""

from dataclasses import dataclass

import numpy as np

from engine.kinds import Kind

SHADE_TOLERANCE = 6  # levels of any colour within which two papers look alike
WRITING = 30  # inked pixels: about one small letter
MOSTLY_PALE = 0.2  # of the pieces that are not blank: if fewer have dark ink, the writing is pale
BARE_EDGE = 0.5  # of a piece, between an edge and its ink, from which that edge may be the page's
STRAIGHT_BORDER = 0.5  # of a torn piece's width: no tear runs straight for so long


@dataclass(frozen=True)
class Filter:
    ink: bool | None = None
    """True for pieces with ink, False for blank ones."""
    page_edge: bool = False
    margin_line: bool = False
    same_shade: bool = False
    """Paper of the same shade as the fragment whose edge it is."""
    batch: int | None = None
    elsewhere: bool = False
    """Pieces that are not on that fragment's page. `allows` knows no pages, and leaves this to its caller."""

    def allows(
        self, fragment: int, traits: np.ndarray, blank: np.ndarray, batch_of: np.ndarray, kind: Kind
    ) -> np.ndarray:
        """bool, (n,). `kind` is that of the fragment's batch."""
        allowed = np.ones(len(traits), bool)
        if self.ink is not None:
            allowed &= _written_on(traits, blank, batch_of == batch_of[fragment]) == self.ink
        if self.page_edge:
            allowed &= _at_page_edge(traits, blank, batch_of == batch_of[fragment], kind)
        if self.margin_line:
            allowed &= traits["margin_line"]
        if self.same_shade:
            shades = traits["shade"].astype(int)
            allowed &= np.abs(shades - shades[fragment]).max(1) <= SHADE_TOLERANCE
        if self.batch is not None:
            allowed &= batch_of == self.batch
        return allowed


def _written_on(traits: np.ndarray, blank: np.ndarray, in_batch: np.ndarray) -> np.ndarray:
    """Ruled or tinted paper is never blank, so dark ink has to tell; unless the writing is all pale."""
    dark = (traits["ink"] >= WRITING) & ~blank
    return dark if dark[in_batch].sum() > MOSTLY_PALE * (~blank[in_batch]).sum() else ~blank


def _at_page_edge(traits: np.ndarray, blank: np.ndarray, in_batch: np.ndarray, kind: Kind) -> np.ndarray:
    """A flat end tells only where the machine leaves pointed ones. Otherwise a wide margin has to."""
    if kind.torn:
        return traits["straight_run"] > STRAIGHT_BORDER
    if traits["flat_end"][in_batch].mean() < 0.5:
        return traits["flat_end"]
    return blank | (traits["bare_depth"] > BARE_EDGE)
