"""Scores seams with ELMs that are trained on the case's own fragments."""
