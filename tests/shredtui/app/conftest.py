"""Running the real app under Pilot."""

import asyncio
from contextlib import ExitStack, asynccontextmanager

import pytest

from engine import kinds
from engine.case import Case
from shredtui.app import ReviewApp
from shredtui.dialogs.job import JobScreen
from shredtui.terminal import guard
from shredtui.terminal.capabilities import Terminal
from tests.shredtui.app import handlaid


class Operator:
    """Presses keys, and looks at the screen once it has stopped changing."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.hurried = False
        """Whether to go on without waiting for work in the background."""

    @property
    def case(self):
        return self.app.workspace.case

    @property
    def lines(self):
        strips = self.app.screen._compositor.render_strips()
        return [strip.text.rstrip() for strip in strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def heading(self):
        return self.lines[1]

    @property
    def log(self):
        return [entry.summary for entry in self.case.log]

    async def until(self, condition):
        async with asyncio.timeout(90):
            while not condition():
                if self.app.failure:
                    raise self.app.failure
                await asyncio.sleep(0.005)

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def rest(self):
        app = self.app
        await self.pilot.pause(0)
        await self.until(lambda: len(app.screen_stack) > 1 and not isinstance(app.screen, JobScreen))
        await self.until(lambda: self.hurried or not (app.background.running or app.background.news))
        await self.pilot.pause(0)
        painted = asyncio.Event()
        app.screen.call_after_refresh(painted.set)
        await self.until(painted.is_set)
        await self.pilot.pause(0)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.rest()

    async def type(self, text):
        """Enter a line into a dialog."""
        self.app.focused.insert_text_at_cursor(text)
        await self.press("enter")


@pytest.fixture(autouse=True)
def _own_preferences(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def lay(tmp_path, monkeypatch):
    """`lay()` writes the hand-laid case and returns its path."""
    monkeypatch.setitem(
        kinds.KINDS, handlaid.KIND, kinds.Kind(kinds.FOUR_SIDES, True, 4, {"best": handlaid.__name__})
    )
    return lambda names=handlaid.NAMES: handlaid.write(tmp_path / "memo.case", names)


@pytest.fixture
def sitting(tmp_path, monkeypatch):
    """`async with sitting(path) as operator`. This operator reads instantly."""
    for wait in ("GLANCE", "DOUBLE_TAKE", "KEY_REPEAT"):
        monkeypatch.setattr(guard, wait, 0)

    @asynccontextmanager
    async def sit(
        path,
        name="first",
        *,
        size=(80, 24),
        read_only=False,
        glyphs="half",
        blind=False,
        lesson=None,
        **terminal,
    ):
        with ExitStack() as cases:

            def opening(progress):
                cases.close()
                return cases.enter_context(Case.open(path, operator=name, read_only=read_only))

            app = ReviewApp(
                opening,
                title="",
                out=tmp_path / "out",
                terminal=Terminal(**terminal),
                glyphs=glyphs,
                insist=True,
                blind=blind,
                lesson=lesson,
            )
            async with app.run_test(size=size) as pilot:
                operator = Operator(pilot)
                await operator.rest()
                yield operator

    return sit
