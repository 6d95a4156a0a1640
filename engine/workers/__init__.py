"""Where tasks run: on threads, on this machine's processes, or on a Dask cluster. See docs/cluster.md."""
