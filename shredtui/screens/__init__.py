"""One screen for each kind of place. Each is made once, and entered again with a new place."""
