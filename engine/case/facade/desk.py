"""An operator's sitting at a case. Nothing here is logged."""

import json
import stat
from contextlib import suppress
from typing import Any

from engine.case.facade.part import CasePart
from engine.case.store import StorageError
from engine.work import Progress, silent


class Desk(CasePart):
    def prepare(self, progress: Progress = silent) -> None:
        """Load what decisions need. It is slow only when the working data must be rebuilt."""
        self.recorder.working.prepare(progress)

    def share(self) -> None:
        """Let the file's group read and write it."""
        self.path.chmod(self.path.stat().st_mode | stat.S_IRGRP | stat.S_IWGRP)

    @property
    def colleagues(self) -> list[str]:
        """The other operators who have a question open."""
        return sorted({claim.operator for claim in self.recorder.claims.others})

    def remember(self, place: dict[str, Any]) -> None:
        """Keep this operator's place, as JSON. It is a courtesy, and is not logged."""
        if not self.store.read_only:
            with suppress(StorageError), self.store.writing() as db:
                db.execute("INSERT OR REPLACE INTO places VALUES (?, ?)", (self.operator, json.dumps(place)))

    def recall(self) -> dict[str, Any]:
        if self.store.format == 1:
            return {}
        with self.store.reading() as db:
            row = db.execute("SELECT json FROM places WHERE operator = ?", (self.operator,)).fetchone()
        return json.loads(row[0]) if row else {}
