"""The loop that reconstructs cross-cut shreds, and what makes it a kind of paper. Read loop.py first."""
