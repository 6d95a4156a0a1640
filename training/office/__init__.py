"""Scanned office pages of our own making, in many typefaces, for training. They need `FONT_PACKAGES`."""

from training.office.blocks import block
from training.office.pages import any_face, office_page, scanned
from training.office.typefaces import FONT_PACKAGES

__all__ = ["FONT_PACKAGES", "any_face", "block", "office_page", "scanned"]
