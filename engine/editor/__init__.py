"""Edits a layout as decisions demand, moving as little as it can. It knows neither the kind nor the file.

A `Workspace` is a layout being edited. `moves` has an edit for each decision, `refill` tries the loose ends
again, and the `Change` that results is what the case stores. docs/methods.md has the table of moves.

The layouts in this package number their pages by lasting ids, which may have gaps.
"""
