"""The file format of an installed model.

In order: a header, the float32 matrix, the word list's two index arrays, its text, and JSON
metadata. The matrix comes first so that an import can stream it to disk.

Version 2 adds fastText's n-grams before the metadata, laid out like the words and aligned to
`ALIGNMENT` bytes. A model without n-grams is written as version 1.
"""

import json
import mmap
import os
import struct
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from vectutor.vectors.arrays import Float32Array
from vectutor.vectors.importing import NormalizedBatch
from vectutor.vectors.subwords import SubwordVectors
from vectutor.vectors.word_list import WordList

MAGIC = b"vectutor"
FORMAT_VERSION = 2
WORDS_ONLY_VERSION = 1
ALIGNMENT = 64
CHECKSUM_BLOCK_BYTES = 1 << 18  # part of the format: the checksum depends on it
# Magic, version, offset of the metadata, and checksum of everything after the header.
HEADER_STRUCT = struct.Struct("<8sQQQ32x")


class CorruptModelError(Exception):
    """A model file is malformed or fails its checksum."""


class UnsupportedVersionError(Exception):
    """A model file's version is above `FORMAT_VERSION`."""


@dataclass(frozen=True)
class ModelMetadata:
    """The JSON object at the end of a model file."""

    size: int
    dimensions: int
    source: str
    added_timestamp: float
    ngram_count: int = 0


class ModelContents(NamedTuple):
    """The words of a model file and its memory-mapped vectors."""

    words: WordList
    matrix: Float32Array
    subwords: SubwordVectors | None


class _Header(NamedTuple):
    magic: bytes
    version: int
    metadata_offset: int
    checksum: int


def write_model(
    path: Path,
    batches: Iterable[NormalizedBatch],
    source: str,
    get_subwords: Callable[[], SubwordVectors | None] | None = None,
) -> ModelMetadata:
    """Stream `batches` to `path`, holding only the words in memory.

    `get_subwords` is called once `batches` is exhausted.
    """
    words: list[str] = []
    dimensions = 0
    with path.open("w+b") as file:
        file.seek(HEADER_STRUCT.size)
        for batch in batches:
            words += batch.words
            dimensions = batch.vectors.shape[1]
            file.write(batch.vectors.data)
        _write_words(file, WordList.from_words(words))
        subwords = get_subwords() if get_subwords else None
        if subwords:
            file.write(bytes(-file.tell() % ALIGNMENT))
            file.write(subwords.matrix.data)
            _write_words(file, subwords.ngrams)
        ngram_count = len(subwords.ngrams) if subwords else 0
        metadata = ModelMetadata(len(words), dimensions, source, time.time(), ngram_count)
        metadata_offset = file.tell()
        file.write(_serialize_metadata(metadata))
        version = FORMAT_VERSION if subwords else WORDS_ONLY_VERSION
        checksum = _compute_checksum(file)
        file.seek(0)
        file.write(HEADER_STRUCT.pack(MAGIC, version, metadata_offset, checksum))
        file.flush()
        os.fsync(file.fileno())
    return metadata


def read_metadata(path: Path) -> ModelMetadata:
    """Read the metadata of `path`, without reading its vectors or verifying its checksum."""
    with path.open("rb") as file:
        return _read_metadata_at(file, _read_header(file).metadata_offset)


def read_model(path: Path) -> ModelContents:
    """Memory-map `path` after verifying its checksum, since corruption would go unnoticed."""
    with path.open("rb") as file:
        header = _read_header(file)
        metadata = _read_metadata_at(file, header.metadata_offset)
        if _compute_checksum(file) != header.checksum:
            raise CorruptModelError
        file.seek(HEADER_STRUCT.size)
        matrix = _map_matrix(file, metadata.size, metadata.dimensions)
        words = _read_words(file, metadata.size)
        subwords = None
        if metadata.ngram_count:
            file.seek(-file.tell() % ALIGNMENT, os.SEEK_CUR)
            ngram_matrix = _map_matrix(file, metadata.ngram_count, metadata.dimensions)
            subwords = SubwordVectors(_read_words(file, metadata.ngram_count), ngram_matrix)
        if file.tell() != header.metadata_offset:
            raise CorruptModelError
    return ModelContents(words, matrix, subwords)


def _write_words(file: BinaryIO, words: WordList) -> None:
    file.writelines([words.offsets.data, words.sorted_rows.data, words.encoded_text])


def _read_words(file: BinaryIO, word_count: int) -> WordList:
    offsets = np.frombuffer(file.read(4 * (word_count + 1)), np.uint32)
    sorted_rows = np.frombuffer(file.read(4 * word_count), np.uint32)
    return WordList(file.read(offsets[-1]), offsets, sorted_rows)


def _map_matrix(file: BinaryIO, row_count: int, dimensions: int) -> Float32Array:
    """Memory-map the matrix at the position of `file`, and seek past it."""
    buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    matrix: Float32Array = np.ndarray((row_count, dimensions), np.float32, buffer, file.tell())
    file.seek(matrix.nbytes, os.SEEK_CUR)
    return matrix


def _read_header(file: BinaryIO) -> _Header:
    try:
        header = _Header(*HEADER_STRUCT.unpack(file.read(HEADER_STRUCT.size)))
    except struct.error as error:
        raise CorruptModelError from error
    if header.magic != MAGIC:
        raise CorruptModelError
    if header.version > FORMAT_VERSION:
        raise UnsupportedVersionError
    if header.metadata_offset > os.fstat(file.fileno()).st_size:
        raise CorruptModelError
    return header


def _serialize_metadata(metadata: ModelMetadata) -> bytes:
    """Encode `metadata`. The file version fixes the keys; only version 2 has `ngram_count`."""
    stored = {
        "size": metadata.size,
        "dimensions": metadata.dimensions,
        "source": metadata.source,
        "added": metadata.added_timestamp,
    }
    if metadata.ngram_count:
        stored["ngram_count"] = metadata.ngram_count
    return json.dumps(stored).encode()


def _read_metadata_at(file: BinaryIO, offset: int) -> ModelMetadata:
    file.seek(offset)
    try:
        stored = json.loads(file.read())
        return ModelMetadata(
            size=stored["size"],
            dimensions=stored["dimensions"],
            source=stored["source"],
            added_timestamp=stored["added"],
            ngram_count=stored.get("ngram_count", 0),
        )
    except (ValueError, TypeError, KeyError) as error:
        raise CorruptModelError from error


def _compute_checksum(file: BinaryIO) -> int:
    """Sum the 64-bit words after the header.

    A CRC is several times slower, and every one-shot command computes this.
    """
    file.seek(HEADER_STRUCT.size)
    checksum = 0
    while block := file.read(CHECKSUM_BLOCK_BYTES):
        padded_block = block + bytes(-len(block) % 8)
        checksum = (3 * checksum + int(np.frombuffer(padded_block, np.uint64).sum())) % 2**64
    return checksum
