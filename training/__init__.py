"""Training the torn-paper models on simulated tears of our own pages: `python -m training`."""
