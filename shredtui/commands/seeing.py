"""Commands that change how pictures are drawn."""

from collections.abc import Sequence
from dataclasses import replace

from shredtui.commands import Commands
from shredtui.preferences import remember_glyphs
from shredtui.preview.tone import CONTRASTS
from shredtui.terminal.capabilities import GLYPHS, GRAPHICS


class Seeing(Commands):
    def zoom(self, steps: int) -> None:
        if view := self._screen.view:
            view.zoom(steps)

    def pan(self, across: int, down: int) -> None:
        if view := self._screen.view:
            view.pan(across, down)

    def reset(self) -> None:
        if view := self._screen.view:
            view.reset()

    def contrast(self) -> None:
        workspace = self._workspace
        workspace.look = replace(workspace.look, contrast=after(workspace.look.contrast, list(CONTRASTS)))
        workspace.say(f"Contrast: {workspace.look.contrast}")

    def toggle(self, setting: str) -> None:
        workspace = self._workspace
        on = not getattr(workspace.look, setting)
        workspace.look = replace(workspace.look, **{setting: on})  # type: ignore[arg-type]
        workspace.say(f"{setting.capitalize()}: {'on' if on else 'off'}")

    def glyphs(self) -> None:
        """True pixels are among the choices only if the terminal has said that it can show them."""
        workspace, look = self._workspace, self._workspace.look
        choices = [*(GLYPHS if workspace.terminal.unicode else ["ascii"]), *workspace.protocols]
        if len(choices) == 1:
            workspace.warn(
                "This terminal is not set to UTF-8, so pictures are in ASCII. --glyphs overrides that."
            )
            return
        chosen = after(look.graphics or look.glyphs, choices)
        pixels = chosen in GRAPHICS
        workspace.look = replace(
            look, glyphs=choices[0] if pixels else chosen, graphics=chosen if pixels else ""
        )
        workspace.say(f"True pixels: {chosen}" if pixels else f"Glyphs: {chosen}")
        remember_glyphs(chosen)


def after(current: str, cycle: Sequence[str]) -> str:
    return cycle[(cycle.index(current) + 1) % len(cycle)]
