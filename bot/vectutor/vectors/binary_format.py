"""word2vec's binary format. A row is a word, a space, float32 values and an optional line feed."""

from collections.abc import Iterable, Iterator

import numpy as np

from vectutor.vectors.importing import VectorBatch, VectorFormatError

MAX_WORD_BYTES = 10_000


def read_binary_vectors(
    chunks: Iterable[bytes], expected_row_count: int, dimensions: int
) -> Iterator[VectorBatch]:
    """Parse the rows that follow the header, yielding at most one batch for each of `chunks`."""
    vector_byte_count = 4 * dimensions
    buffer = b""
    row_count = 0
    for chunk in chunks:
        buffer += chunk
        words: list[str] = []
        packed_vectors = []
        start = 0
        # A row is complete if its space is followed by a whole vector.
        search_stop = max(0, len(buffer) - vector_byte_count)
        while (space_index := buffer.find(b" ", start, search_stop)) >= 0:
            word = buffer[start:space_index].lstrip(b"\n")
            if b"\n" in word or b"\0" in word:
                raise _build_misaligned_row_error(row_count + len(words) + 1, dimensions)
            start = space_index + 1 + vector_byte_count
            words.append(word.decode(errors="replace"))
            packed_vectors.append(buffer[space_index + 1 : start])
        if words:
            vectors = np.frombuffer(b"".join(packed_vectors), "<f4").reshape(-1, dimensions)
            yield VectorBatch(words, vectors, range(row_count + 1, row_count + 1 + len(words)))
        row_count += len(words)
        buffer = buffer[start:]
        if len(buffer) > vector_byte_count + MAX_WORD_BYTES:
            raise _build_misaligned_row_error(row_count + 1, dimensions)
    if buffer.strip():
        raise VectorFormatError(
            f"it is incomplete: the header declares {expected_row_count:,} rows, and the file ends "
            f"inside a row after {row_count:,}. Download it again."
        )


def _build_misaligned_row_error(row_number: int, dimensions: int) -> VectorFormatError:
    return VectorFormatError(
        f"row {row_number} is not a word and {dimensions} float32 values, as the header declares. "
        "Download it again, or export the vectors as text."
    )
