"""From image files to fragments: reading, splitting sheets, straightening and evening."""

from engine.intake.files import Skipped
from engine.intake.read import Intake, read_scans

__all__ = ["Intake", "Skipped", "read_scans"]
