"""A second examiner's blind check, and signatures."""

from pathlib import Path

from engine.case import checking, signatures
from engine.case.checking import Answer, Sample
from engine.case.facade.deciding import Deciding
from engine.case.log import Entry
from engine.case.signatures import Signature
from engine.case.verify import check_signatures
from engine.errors import InputError
from engine.work import Progress, silent


class Attesting(Deciding):
    def to_check(self) -> list[Sample]:
        """The pairs that this operator has yet to judge before signing off."""
        with self._now() as view:
            return checking.unanswered(self.recorder, view.choices, self.record.identity)

    def check(self, sample: Sample, answer: Answer) -> Entry:
        """Log what this operator makes of one of `to_check`. It changes nothing on the pages."""
        return self._decide(lambda ask: ask.check(sample, answer))

    def sign_off(self) -> Entry:
        """End the check, and log what it came to."""
        self.recorder.refresh()
        with self.store.lock:
            answers = checking.round_of(self.recorder)
        if not answers:
            raise InputError(f"{self.operator} has checked nothing since their last sign-off")
        left = len(self.to_check())
        said = checking.outcome(answers) + f"; left {left} unanswered" * bool(left)
        return self.recorder.attest("sign-off", {"answers": len(answers), "unanswered": left, "said": said})

    @property
    def signatures(self) -> list[Signature]:
        """As the log has them. `verify` checks them."""
        with self.store.lock:
            return signatures.signatures_in(self._ledger.history.standing("sign"))

    def sign(self, key: str | Path | None = None, progress: Progress = silent) -> Entry:
        """Sign the log as it stands with an SSH key: from this file, or else from the agent."""
        self.recorder.check_writable(progress)
        self.recorder.refresh()
        if self._ledger.sealed_from is None:
            self.recorder.attest("seal", {})
        entries = list(self._ledger.history.entries)
        check_signatures(self.store, entries)
        head = entries[-1].hash if entries else self.record.identity
        text = signatures.statement(self.record.identity, len(entries), head, self.operator)
        used = [each.key for each in self.signatures if each.operator == self.operator]
        signed = signatures.signed(text, None if key is None else Path(key), used)
        return self.recorder.attest("sign", {"through": len(entries), **signed})
