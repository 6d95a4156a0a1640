"""Claims keep two operators off the same question. They are courtesy, not evidence, and are not logged."""

import os
import socket
import time
import uuid
from typing import NamedTuple

from engine.case.store import Store

CLAIM_SECONDS = 600  # longer than anyone studies one join, so a claim needs no renewing


class Claim(NamedTuple):
    session: str
    operator: str
    host: str
    process: int
    a: int
    b: int
    expires: float

    def is_live(self) -> bool:
        """A dropped connection leaves its claim behind; on this machine we can see that it is dead."""
        if self.expires < time.time():
            return False
        try:
            if self.host == socket.gethostname():
                os.kill(self.process, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True


class QuestionClaims:
    """This session's one claim, and everybody else's."""

    def __init__(self, store: Store, operator: str) -> None:
        self._store, self._operator = store, operator
        self._session = uuid.uuid4().hex
        self._reviewing = False
        self._own: Claim | None = None
        self.others: list[Claim] = []

    def read(self) -> None:
        """An operator's own open app is a rival to a second app of theirs, but not to their commands."""
        with self._store.reading() as db:
            rows = db.execute("SELECT * FROM claims WHERE session != ? ORDER BY session", (self._session,))
            claims = [Claim(*row) for row in rows]
        self.others = [c for c in claims if (self._reviewing or c.operator != self._operator) and c.is_live()]

    def holder(self, a: int, b: int) -> str | None:
        """The colleague who is looking at this pair."""
        return next((claim.operator for claim in self.others if {claim.a, claim.b} == {a, b}), None)

    def take(self, a: int, b: int) -> bool:
        self._reviewing = True
        own, now = self._own, time.time()
        if own and {own.a, own.b} == {a, b} and own.expires > now + CLAIM_SECONDS / 2:
            return True
        claim = Claim(
            self._session, self._operator, socket.gethostname(), os.getpid(), a, b, now + CLAIM_SECONDS
        )
        with self._store.writing() as db:
            self.read()
            if self.holder(a, b):
                return False
            db.execute("DELETE FROM claims WHERE expires < ?", (now,))
            db.execute("INSERT OR REPLACE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?)", claim)
        self._own = claim
        return True

    def release(self) -> None:
        if self._own:
            self._own = None
            with self._store.writing() as db:
                db.execute("DELETE FROM claims WHERE session = ?", (self._session,))
