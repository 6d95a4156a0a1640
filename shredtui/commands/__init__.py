"""The commands that several screens share. Each screen has one group of each kind."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shredtui.screens.base import CaseScreen


class Commands:
    def __init__(self, screen: "CaseScreen") -> None:
        self._screen, self._workspace, self._case = screen, screen.workspace, screen.case
