"""The method of Zhang et al. (2022) for cross-cut shreds, kept as the baseline: `--method paper`."""
