"""`--method paper`: the published methods, each readable beside its paper."""
