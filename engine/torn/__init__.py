"""Paper torn by hand or cut with scissors. docs/torn.md states the method; start from solver.py."""
