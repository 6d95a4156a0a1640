"""Puts shredded and torn documents back together. docs/api.md shows these names in use."""

from importlib import import_module
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.version import VERSION as __version__

if TYPE_CHECKING:
    from engine.case import (
        Case,
        Contradiction,
        Document,
        Entry,
        Question,
        Status,
        StorageError,
        Verdict,
        verify,
    )
    from engine.export import export_case, verify_export
    from engine.solving import add, solve

__all__ = [
    "Case",
    "Contradiction",
    "Document",
    "Entry",
    "InputError",
    "Question",
    "Status",
    "StorageError",
    "Verdict",
    "__version__",
    "add",
    "export_case",
    "solve",
    "verify",
    "verify_export",
]

_HOMES = {
    "solve": "engine.solving",
    "add": "engine.solving",
    "export_case": "engine.export",
    "verify_export": "engine.export",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that a short command does not pay for libraries that it never calls."""
        if name not in __all__:
            raise AttributeError(f"module 'engine' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "engine.case")), name)
