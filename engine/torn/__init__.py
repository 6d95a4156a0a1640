"""Paper torn by hand or cut with scissors. docs/methods.md states the method; start at solver.py."""
