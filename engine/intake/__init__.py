"""From image files to fragments: finding the pieces, sorting them into batches, and evening them."""

from engine.intake.files import Skipped
from engine.intake.held import Held
from engine.intake.read import Intake, read_scans
from engine.intake.spool import Spool

__all__ = ["Held", "Intake", "Skipped", "Spool", "read_scans"]
