"""The parts that screens are made of. None reads markup, so names and notes stay text."""
