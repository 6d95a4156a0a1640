"""Fitting the weights by which pages are grouped into documents, on manuals of our own making."""
