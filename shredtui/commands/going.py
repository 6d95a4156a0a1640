"""Commands that go to another screen, starting from whatever is in view."""

import numpy as np

from engine.model import UNPLACED
from shredtui.cluster import Cluster
from shredtui.commands.host import Host
from shredtui.places import Gallery, History, Loose, Overview, Page, Place, Queue, Sheets, point_of


class Going:
    def __init__(self, host: Host) -> None:
        self._host, self._workspace, self._case = host, host.workspace, host.workspace.case

    @property
    def _fragment(self) -> int | None:
        """A piece in view, on the largest page that any of them is on."""
        pages = self._case.layout.pages

        def size(fragment: int) -> int:
            return 0 if pages[fragment] == UNPLACED else int(np.count_nonzero(pages == pages[fragment]))

        return max(self._host.fragments_in_view, key=size, default=None)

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
        if type(self._host.place) is type(place):
            self._host.back()
        else:
            self._host.open(place)

    def page(self) -> None:
        if (fragment := self.placed_fragment) is not None:
            join = self._host.join_in_view
            join = join if join and fragment in join[:2] else None
            self.toggle(Page(fragment, point_of(self._workspace.shapes.landmark(fragment, join))))

    def queue(self) -> None:
        self.toggle(Queue())

    def overview(self) -> None:
        self.toggle(Overview(self._fragment))

    def loose(self) -> None:
        self.toggle(Loose())

    def sheets(self) -> None:
        self.toggle(Sheets(self._fragment))

    def history(self) -> None:
        self.toggle(History())

    def grow(self) -> None:
        fragment = self._fragment if self._host.fragments_in_view else self.placed_fragment
        if fragment is not None:
            self.best_edge(fragment, growing=True)

    def best_edge(self, fragment: int, *, growing: bool) -> None:
        """Open the gallery on the most promising open edge of the fragment's cluster."""
        cluster = Cluster(self._workspace, fragment)
        plausible = next(cluster.plausible(cluster.promising_edges()), None) if growing else None
        if edge := plausible or next(cluster.promising_edges(), None):
            self._host.open(Gallery(edge.fragment, edge.side, point_of(edge.point), growing))
        else:
            self._workspace.warn("This cluster has no open edge.")
