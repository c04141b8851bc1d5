"""Cosine estimates from an int8 copy of the matrix, with a proven error bound.

A row is x = x̂ + r and a query is q = q̂ + e, where x̂ and q̂ are the dequantized integers.
Then q·x − q̂·x̂ = q·r + e·x̂, which by Cauchy–Schwarz is at most ‖r‖ + ‖e‖(1 + ‖r‖).
q̂·x̂ itself is a sum of integers, so it is the same on every processor.
"""

import mmap
import os
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from vectutor.vectors.arrays import Float32Array, Float64Array
from vectutor.vectors.onnx_graph import QUERIES_NAME, TABLE_NAME, build_integer_matmul_model
from vectutor.vectors.scoring import CosineEstimate

MAX_QUANTIZED_TABLE_VALUE = 127
# Queries have 7 bits: x86 without VNNI adds two products in 16 bits, which 8 would overflow.
MAX_QUANTIZED_QUERY_VALUE = 63
QUERY_ZERO_POINT = 64
MIN_COLUMN_MAGNITUDE = 0.01  # keeps the scale of an all-zero column positive
ROW_BATCH_SIZE = 2048
MAX_THREADS = 4  # memory bandwidth limits the scan beyond this


class _QuantizedMatrix(NamedTuple):
    table: NDArray[np.int8]  # transposed: one column for each word
    max_row_error: float  # the largest ‖r‖


class QuantizedScanner:
    """Multiplies queries by an int8 copy of `matrix` in onnxruntime."""

    def __init__(self, matrix: Float32Array) -> None:
        magnitudes = np.max([np.abs(block).max(axis=0) for block in _split_rows(matrix)], axis=0)
        magnitudes = np.maximum(magnitudes, MIN_COLUMN_MAGNITUDE)
        self._column_scales = magnitudes / MAX_QUANTIZED_TABLE_VALUE
        table, self._max_row_error = _quantize_matrix(matrix, self._column_scales)
        # Creating the session briefly holds three copies of the table, so release the mapped pages.
        if isinstance(matrix.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            matrix.base.madvise(mmap.MADV_DONTNEED)
        self._session = _create_session(table)

    def estimate_cosines(self, query_vectors: Float64Array) -> CosineEstimate:
        """Estimate the cosine of each of the unit `query_vectors` with every row."""
        weights = query_vectors * self._column_scales
        query_scales = np.abs(weights).max(axis=1, keepdims=True) / MAX_QUANTIZED_QUERY_VALUE
        quantized_queries = np.rint(weights / query_scales)
        residuals = query_vectors - quantized_queries * query_scales / self._column_scales
        query_errors = np.sqrt((residuals * residuals).sum(axis=1))
        error_bounds = self._max_row_error + query_errors * (1 + self._max_row_error)
        inputs = {QUERIES_NAME: (quantized_queries + QUERY_ZERO_POINT).astype(np.uint8)}
        (products,) = self._session.run(None, inputs)
        return CosineEstimate(products, query_scales[:, 0], error_bounds)


def _split_rows(matrix: Float32Array) -> list[Float32Array]:
    return np.split(matrix, range(ROW_BATCH_SIZE, len(matrix), ROW_BATCH_SIZE))


def _quantize_matrix(matrix: Float32Array, column_scales: Float32Array) -> _QuantizedMatrix:
    table = np.empty(matrix.shape[::-1], np.int8)
    max_squared_error = 0.0
    for start in range(0, len(matrix), ROW_BATCH_SIZE):
        block = matrix[start : start + ROW_BATCH_SIZE]
        quantized_block = np.rint(block / column_scales)
        table[:, start : start + ROW_BATCH_SIZE] = quantized_block.astype(np.int8).T
        residuals = block - quantized_block * column_scales
        squared_errors = np.einsum("ij,ij->i", residuals, residuals)
        max_squared_error = max(max_squared_error, float(squared_errors.max()))
    # The added margin covers this function's own float32 rounding.
    return _QuantizedMatrix(table, max_squared_error**0.5 + 1e-5)


def _create_session(table: NDArray[np.int8]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(os.cpu_count() or 1, MAX_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    initializer = onnxruntime.OrtValue.ortvalue_from_numpy(table)
    options.add_external_initializers([TABLE_NAME], [initializer])
    dimensions, row_count = table.shape
    model = build_integer_matmul_model(dimensions, row_count, QUERY_ZERO_POINT)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
