"""The text format of GloVe, word2vec and fastText. A line is a word followed by its values."""

import re
from collections.abc import Iterable, Iterator
from statistics import mode
from typing import NamedTuple

import numpy as np

from vectutor.vectors.importing import VectorBatch, VectorFormatError

MAX_LINE_BYTES = 1 << 20
SAMPLE_LINE_COUNT = 20
LINE_FORMAT_MESSAGE = (
    "Each line should be a word and its numbers, separated by spaces, like `dog 0.11 -0.38`."
)
_NUMBER_PATTERN = re.compile(
    rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I
)
# Whole numbers are valid words, such as the node ids of a graph embedding.
_STARTS_WITH_DECIMAL_PATTERN = re.compile(
    rb"[ \[]*(?:[-+]?(?:\d*\.\d+|\d+\.|\d+(?=e))(?:e[-+]?\d+)?|-\d+)[\s,;]", re.I
)
_TAB_THEN_NUMBER_PATTERN = re.compile(rb"[^ \t]+\t[-+.\d]")


class _LineBatch(NamedTuple):
    line_numbers: list[int]
    lines: list[bytes]


class _SplitLine(NamedTuple):
    word: bytes
    values: bytes


def read_text_vectors(
    chunks: Iterable[bytes], first_line_number: int, dimensions: int | None
) -> Iterator[VectorBatch]:
    """Parse the lines in `chunks`, inferring `dimensions` from the first lines if it is None."""
    for batch in _iter_line_batches(chunks, first_line_number):
        dimensions = dimensions or _infer_dimensions(batch)
        try:
            vector_batch = _parse_regular_lines(batch, dimensions)
        except ValueError:
            vector_batch = _parse_irregular_lines(batch, dimensions)
        yield vector_batch


def _iter_line_batches(chunks: Iterable[bytes], first_line_number: int) -> Iterator[_LineBatch]:
    """Yield the non-blank lines of each chunk, with their line numbers."""
    for raw_lines in _iter_complete_lines(chunks):
        lines = [line.rstrip(b" \r") for line in raw_lines]
        line_numbers = [number for number, line in enumerate(lines, first_line_number) if line]
        if line_numbers:
            yield _LineBatch(line_numbers, list(filter(None, lines)))
        first_line_number += len(lines)


def _iter_complete_lines(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    partial_line = b""
    for chunk in chunks:
        *lines, partial_line = (partial_line + chunk).split(b"\n")
        if len(partial_line) > MAX_LINE_BYTES:
            raise VectorFormatError(
                f"it has a line of over {MAX_LINE_BYTES:,} bytes. {LINE_FORMAT_MESSAGE}"
            )
        yield lines
    yield [partial_line]


def _infer_dimensions(batch: _LineBatch) -> int:
    """Return the first lines' commonest value count, so that a faulty first line is reported."""
    sample = batch.lines[:SAMPLE_LINE_COUNT]
    line_number = batch.line_numbers[0]
    if sum(bool(_STARTS_WITH_DECIMAL_PATTERN.match(line)) for line in sample) > len(sample) / 2:
        raise VectorFormatError(
            f"it is a matrix with no words: its lines start with a number. {LINE_FORMAT_MESSAGE}"
        )
    counts = [_count_trailing_numbers(_split_fields(line)[1:]) for line in sample]
    if not any(counts):
        raise _build_missing_numbers_error(sample[0], line_number)
    if all(_TAB_THEN_NUMBER_PATTERN.match(line) for line in sample):
        raise VectorFormatError(
            f"line {line_number} and those after it have a tab after the word. "
            f"{LINE_FORMAT_MESSAGE}"
        )
    return mode(filter(None, counts))


def _parse_regular_lines(batch: _LineBatch, dimensions: int) -> VectorBatch:
    """Parse in numpy. Raises ValueError unless lines are UTF-8 with single-spaced fields."""
    dtype = np.dtype([("word", object), ("vector", np.float32, (dimensions,))])
    rows = np.loadtxt(batch.lines, dtype, delimiter=" ", comments=None, ndmin=1, encoding="utf-8")
    return VectorBatch(rows["word"].tolist(), rows["vector"], batch.line_numbers, "line")


def _parse_irregular_lines(batch: _LineBatch, dimensions: int) -> VectorBatch:
    """Parse line by line, allowing extra spaces, phrases and invalid UTF-8."""
    rows = [
        _split_line(line, line_number, dimensions)
        for line_number, line in zip(batch.line_numbers, batch.lines, strict=True)
    ]
    words = [row.word.decode(errors="replace") for row in rows]
    vectors = np.loadtxt([row.values for row in rows], np.float32, ndmin=2)
    return VectorBatch(words, vectors, batch.line_numbers, "line")


def _split_line(line: bytes, line_number: int, dimensions: int) -> _SplitLine:
    """Split `line` into its word and `dimensions` values, or raise `VectorFormatError`."""
    fields = _split_fields(line)
    if line.startswith(b" ") and len(fields) == dimensions == _count_trailing_numbers(fields):
        return _SplitLine(b"", b" ".join(fields))
    word_fields = fields[:-dimensions]
    word = b" ".join(word_fields)
    numbers_in_word = list(filter(_NUMBER_PATTERN.fullmatch, word.split()[1:]))
    if len(numbers_in_word) > max(dimensions - 1, 1):
        raise VectorFormatError(
            f"line {line_number} ({_format_excerpt(fields[0])}) seems to hold several rows, as it "
            f"has many more numbers than the {dimensions} expected. End each row with a line feed."
        )
    # After a space, "nan" and "inf" may end a phrase, but digits are one value too many.
    has_extra_value = (
        len(word_fields) > 1
        and _NUMBER_PATTERN.fullmatch(word_fields[-1])
        and not word_fields[-1].isalpha()
    )
    value_count = _count_trailing_numbers(fields[1:])
    if value_count >= dimensions and not has_extra_value:
        return _SplitLine(word, b" ".join(fields[-dimensions:]))
    if not value_count and len(fields) <= dimensions:
        raise _build_missing_numbers_error(line, line_number, f" where {dimensions} are expected")
    if value_count < dimensions < len(fields):
        invalid_field = _format_excerpt(fields[-value_count - 1])
        raise VectorFormatError(
            f"line {line_number} has {invalid_field} among the {dimensions} fields that should be "
            f"numbers, and {value_count} numbers after it. {LINE_FORMAT_MESSAGE}"
        )
    raise VectorFormatError(
        f"line {line_number} ({_format_excerpt(fields[0])}) has {value_count} numbers where "
        f"{dimensions} are expected. Correct that line, or download the file again."
    )


def _split_fields(line: bytes) -> list[bytes]:
    return list(filter(None, line.split(b" ")))


def _count_trailing_numbers(fields: list[bytes]) -> int:
    for count, field in enumerate(reversed(fields)):
        if not _NUMBER_PATTERN.fullmatch(field):
            return count
    return len(fields)


def _build_missing_numbers_error(
    line: bytes, line_number: int, detail: str = ""
) -> VectorFormatError:
    return VectorFormatError(
        f"line {line_number} ({_format_excerpt(line)}) ends in 0 numbers{detail}. "
        f"{LINE_FORMAT_MESSAGE}"
    )


def _format_excerpt(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace"))
