"""Training for cross-cut shreds, on pages of our own making."""
