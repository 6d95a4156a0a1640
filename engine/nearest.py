"""The nearest of many vectors, without comparing all pairs: faiss's inverted-file index."""

from typing import Any

import numpy as np

ALL_PAIRS = 30_000_000  # comparing so many pairs outright is quicker than building an index
CELLS_SEARCHED = 24
TRAINING_POINTS, TRAINING_ROUNDS = 40, 6  # for each cell; finer cells would not be worth their time


def nearest(
    keys: np.ndarray, queries: np.ndarray, count: int, *, cells_searched: int = CELLS_SEARCHED
) -> tuple[np.ndarray, np.ndarray]:
    """(queries, count) twice: the rows of the keys nearest to each query, and their squared distances.

    Rows are -1 where too few were found. The keys are sorted into about 2 sqrt(n) cells by k-means, whose
    seed is fixed, and each query looks only in the cells nearest to it.
    """
    import faiss  # only a large pile pays for loading it

    keys, queries = (np.ascontiguousarray(vectors, np.float32) for vectors in (keys, queries))
    cells = int(2 * np.sqrt(len(keys)))
    index: Any = faiss.IndexFlatL2(keys.shape[1])
    if len(keys) * len(queries) > ALL_PAIRS and len(queries) > cells * TRAINING_ROUNDS > 6 * cells_searched:
        index = faiss.IndexIVFFlat(index, keys.shape[1], cells)
        index.cp.niter, index.nprobe = TRAINING_ROUNDS, cells_searched
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, TRAINING_POINTS
        index.train(keys)
    index.add(keys)
    distances, rows = index.search(queries, count)
    return rows, distances
