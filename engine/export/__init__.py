"""What leaves a case: the pages, layout.json, and the record of how they came to be."""

from engine.export.bundle import export_case
from engine.export.document import layout_document
from engine.export.verifying import verify_export

__all__ = ["export_case", "layout_document", "verify_export"]
