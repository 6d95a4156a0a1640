"""Edges of paper: unrolled from the scan's pixels, and given a code for each step along them."""
