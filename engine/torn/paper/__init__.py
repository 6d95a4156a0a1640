"""`--method paper`: the published method, a module for each stage."""
