"""Training the two SVMs of `engine.baselines.richter`."""
