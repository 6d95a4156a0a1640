"""Moving between places. Escape retraces the trail, which is also kept for the operator's next sitting."""

from contextlib import suppress
from typing import Any

from textual.app import App

from engine.case import Outdated
from shredtui import places
from shredtui.places import Place
from shredtui.screens.adjust import AdjustScreen
from shredtui.screens.base import CaseScreen
from shredtui.screens.check import CheckScreen
from shredtui.screens.compare import CompareScreen
from shredtui.screens.gallery import GalleryScreen
from shredtui.screens.history import HistoryScreen
from shredtui.screens.join import JoinScreen
from shredtui.screens.loose import LooseScreen
from shredtui.screens.overview import OverviewScreen
from shredtui.screens.page import PageScreen
from shredtui.screens.queue import QueueScreen
from shredtui.screens.sheets import SheetsScreen
from shredtui.screens.slide import SlideScreen
from shredtui.screens.text import TextScreen
from shredtui.workspace import AppWorkspace, Typing

LONGEST_TRAIL = 30
SCREENS: dict[type, type[CaseScreen]] = {
    places.AtQuestion: QueueScreen,
    places.AtJoin: JoinScreen,
    places.Page: PageScreen,
    places.Gallery: GalleryScreen,
    places.Slide: SlideScreen,
    places.Adjust: AdjustScreen,
    places.Compare: CompareScreen,
    places.Overview: OverviewScreen,
    places.Loose: LooseScreen,
    places.Sheets: SheetsScreen,
    places.Text: TextScreen,
    places.InHistory: HistoryScreen,
    places.InCheck: CheckScreen,
}


class Navigator:
    """Screens stay mounted once made, since mounting costs more than drawing."""

    def __init__(self, app: App[None], workspace: AppWorkspace) -> None:
        self._app, self._workspace = app, workspace
        self._screens: dict[type, CaseScreen] = {}
        self._trail: list[Place] = []
        self._remembered: dict[str, Any] = {}
        self.screen: CaseScreen | None = None

    async def resume(self, memory: dict[str, Any]) -> None:
        """Return to where `memory` says that the operator was. One from another release may not be read."""
        if self._workspace.blind:
            await self._show(places.InCheck())
            return
        with suppress(LookupError, TypeError, ValueError):
            self._workspace.skipped.update(map(frozenset, memory["skipped"]))
            self._trail = places.from_json(memory["trail"])
        with suppress(LookupError, TypeError):
            self._workspace.drafts.update(
                {number: Typing(*draft) for number, draft in memory["drafts"].items()}
            )
        await self._show(self._trail.pop() if self._trail else places.AtQuestion())
        self._remembered = self.memory

    async def open(self, place: Place | None, *, instead: bool) -> None:
        """With no place, go back. The trail ends at the queue."""
        if place is None:
            end = self.screen.place if isinstance(self.screen, QueueScreen) else places.AtQuestion()
            place = self._trail.pop() if self._trail else end
        elif self.screen and not instead:
            self._trail = [*self._trail, self.screen.place][-LONGEST_TRAIL:]
        await self._show(place)

    async def _show(self, place: Place) -> None:
        app, kind, before = self._app, type(place), self.screen
        if kind not in self._screens:
            self._screens[kind] = SCREENS[kind](self._workspace)
            app.install_screen(self._screens[kind], f"{id(self)} {kind.__name__}")
        self.screen = screen = self._screens[kind]
        screen.arrive(place)
        screen.update()
        if screen.leaving:  # it has nothing to show there, and has asked to go back
            self.screen = before or screen
        elif screen is not before or not screen.is_current:
            await (app.switch_screen if isinstance(app.screen, CaseScreen) else app.push_screen)(screen)

    async def close(self) -> None:
        """Let go of the screens, and so of the case that they showed."""
        for screen in self._screens.values():
            if screen not in self._app.screen_stack:
                self._app.uninstall_screen(screen)
                await screen.remove()
        self._screens, self.screen = {}, None

    @property
    def memory(self) -> dict[str, Any]:
        trail = [*self._trail, self.screen.place] if self.screen else self._trail
        skipped, drafts = sorted(map(sorted, self._workspace.skipped)), dict(self._workspace.drafts)
        return {"trail": places.to_json(trail), "skipped": skipped, "drafts": drafts}

    def remember(self) -> None:
        """Keep the operator's place in the case."""
        if not self._workspace.blind and (memory := self.memory) != self._remembered:
            with suppress(Outdated):
                self._workspace.case.desk.remember(memory)
            self._remembered = memory
