"""The method of Zhang et al. (2022): `--method paper` for grids, and for strips that stand one way up.

Read features.py, elm.py, buddies.py and rows.py beside the paper's section 2. The lattice on which pieces are
laid, and the way that they are shown to the editor, are those of `engine.grid`.
"""
