"""Commands that go to another screen, starting from whatever is in view."""

import numpy as np

from engine.model import UNPLACED
from shredtui.cluster import ShownCluster
from shredtui.commands import Commands
from shredtui.places import (
    AtQuestion,
    Gallery,
    InHistory,
    Loose,
    Overview,
    Page,
    Place,
    Point,
    Sheets,
    point_of,
)


class Going(Commands):
    @property
    def _fragment(self) -> int | None:
        """A piece in view, on the largest page that any of them is on."""
        pages = self._case.layout.pages

        def size(fragment: int) -> int:
            return 0 if pages[fragment] == UNPLACED else int(np.count_nonzero(pages == pages[fragment]))

        return max(self._screen.fragments_in_view, key=size, default=None)

    @property
    def placed_fragment(self) -> int | None:
        """That piece if it is on a page, or else one on the first page."""
        fragment, layout = self._fragment, self._case.layout
        if fragment is not None and layout.pages[fragment] != UNPLACED:
            return fragment
        if layout.page_count:
            return int(layout.members(0)[0])
        self._workspace.warn("No two pieces are joined yet, so there is no page. l shows the pieces.")
        return None

    def toggle(self, place: Place) -> None:
        """The key that opens a screen also leaves it."""
        if type(self._screen.place) is type(place):
            self._screen.back()
        else:
            self._screen.open(place)

    def page(self) -> None:
        if (fragment := self.placed_fragment) is not None:
            self.toggle(Page(fragment, self.landmark(fragment)))

    def landmark(self, fragment: int) -> Point:
        """Where to look first on a piece: at the seam that is in view, if it has it, or else its middle."""
        if (join := self._screen.join_in_view) and fragment in join[:2]:
            return point_of(self._workspace.shapes.landmark(join.seen_from(fragment)))
        return 0, 0

    def queue(self) -> None:
        self.toggle(AtQuestion())

    def overview(self) -> None:
        self.toggle(Overview(self._fragment))

    def loose(self) -> None:
        self.toggle(Loose())

    def sheets(self) -> None:
        self.toggle(Sheets(self._fragment))

    def history(self) -> None:
        self.toggle(InHistory())

    def grow(self) -> None:
        fragment = self._fragment if self._screen.fragments_in_view else self.placed_fragment
        if fragment is not None:
            self.best_edge(fragment, growing=True)

    def best_edge(self, fragment: int, *, growing: bool) -> None:
        """Open the gallery on the most promising open edge of the fragment's cluster."""
        cluster = ShownCluster(self._workspace, fragment)
        plausible = next(cluster.plausible(cluster.promising_edges()), None) if growing else None
        if edge := plausible or next(cluster.promising_edges(), None):
            self._screen.open(Gallery(edge.fragment, edge.side, point_of(edge.point), growing))
        else:
            self._workspace.warn("This cluster has no open edge.")
