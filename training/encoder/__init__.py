"""Training the edge encoder on simulated cuts: `python -m training.encoder`."""
