"""Sample pages of our own making."""
