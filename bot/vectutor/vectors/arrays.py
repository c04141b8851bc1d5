"""Array type aliases and row normalization."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

BoolArray = NDArray[np.bool_]
Float32Array = NDArray[np.float32]
Float64Array = NDArray[np.float64]
IndexArray = NDArray[np.intp]
Int32Array = NDArray[np.int32]
UInt32Array = NDArray[np.uint32]


def normalize_nonzero_rows[T: np.floating](rows: NDArray[T]) -> NDArray[T]:
    """Scale `rows` to unit norm in their own dtype, leaving zero rows unchanged."""
    norms = np.linalg.norm(rows, axis=-1, keepdims=True)
    normalized: NDArray[T] = rows / norms.clip(min=1e-12)
    return normalized


def normalize_rows(vectors: ArrayLike) -> Float32Array:
    """Scale each row to unit norm. Computes in float64, so no float32 value over- or underflows."""
    rows = np.array(vectors, dtype=np.float64, order="C")
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows.astype(np.float32)
