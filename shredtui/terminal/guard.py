"""Refusing a deciding key that was pressed before the operator could see what it would decide.

Over a slow link a key can be on its way in while a new question is still on its way out. So after painting
one, the app asks the terminal for a receipt. The reply queues up with the keys, and any key ahead of it
was pressed before the question appeared. If a terminal never replies, the time of painting serves.
"""

import math
from collections import deque
from time import monotonic

ASK_FOR_RECEIPT = "\x1b[6n"  # where is the cursor?
GLANCE = 0.1  # seconds; nobody reads and answers faster, but a bouncing or held key does
DOUBLE_TAKE = 0.8  # seconds to notice a change that one did not ask for, and hold back a key
KEY_REPEAT = 0.06  # seconds; a key that follows a refused one this closely is being held down
RECEIPT_LOST = 5.0  # seconds


class StaleKeyGuard:
    """The subject is any value that stands for what a deciding key would now be about."""

    def __init__(self) -> None:
        self.key_at = 0.0
        """When the key now being handled arrived."""
        self.unprompted = False
        """Whether a colleague's decision brought the subject, and not the operator's own key."""
        self._subject: object = None
        self._seen_at = math.inf
        self._refused_at = -math.inf
        self._asked: deque[float] = deque()
        self._terminal_replies = False

    def showing(self, subject: object) -> bool:
        """Name the subject. True if it has yet to be painted."""
        if subject != self._subject:
            self._subject, self._seen_at, self.unprompted = subject, math.inf, False
        return self._seen_at == math.inf

    def painted(self, subject: object) -> None:
        """The subject has gone out to the terminal."""
        if subject == self._subject:
            self._seen_at = monotonic()

    def asked(self) -> None:
        """A request for a receipt has gone out to the terminal."""
        self._asked.append(monotonic())

    def receipt(self, time: float) -> None:
        self._terminal_replies = True
        if self._asked:
            self._asked.popleft()
            self._seen_at = max(self._seen_at, time)

    @property
    def awaiting_receipt(self) -> bool:
        while self._asked and self._asked[0] < monotonic() - RECEIPT_LOST:
            self._asked.popleft()
        return self._terminal_replies and bool(self._asked)

    def saw(self, subject: object) -> bool:
        """Whether the key now being handled was pressed with this subject on the operator's screen."""
        look = DOUBLE_TAKE if self.unprompted else GLANCE
        in_time = self.key_at >= max(self._seen_at + look, self._refused_at + KEY_REPEAT)
        if subject == self._subject and in_time and not self.awaiting_receipt:
            return True
        self._refused_at = self.key_at
        return False
