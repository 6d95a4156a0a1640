"""Grows rigid clusters on the lattice, most certain merge first, and then repairs them."""
