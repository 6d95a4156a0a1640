"""`--method best` for strips: chains them side by side, either way up."""
