"""`--method best` for grids: grows rigid clusters on the lattice, and repairs them."""
