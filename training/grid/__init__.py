"""Fitting the grid solver's judgement of merges and joins. `__main__` says how to run it."""
