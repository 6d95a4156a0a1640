"""Matching edges: the score of a seam, what the machine makes likely, and the search by place."""
