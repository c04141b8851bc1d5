"""Validation and normalization of imported rows, shared by every source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from vectutor.errors import InvalidOptionError
from vectutor.vectors.arrays import Float32Array, normalize_rows

MAX_WARNING_EXAMPLES = 3
BLANK_WORD_MESSAGE = "Skipped {count} with a blank word: {examples}."
DUPLICATE_WORD_MESSAGE = "Skipped {count} repeating an earlier word: {examples}."
ZERO_VECTOR_MESSAGE = "Skipped {count} of zeros, with no direction: {examples}."
INVALID_UTF8_MESSAGE = "Kept {count} with � where the word is not UTF-8: {examples}."


class VectorBatch(NamedTuple):
    """Unvalidated rows. `position_label` and `source_positions` locate them, as in "line 4"."""

    words: list[str]
    vectors: Float32Array
    source_positions: Sequence[int]
    position_label: str = "row"


class NormalizedBatch(NamedTuple):
    """Distinct words and their unit vectors."""

    words: list[str]
    vectors: Float32Array


class VectorFormatError(Exception):
    """A source is malformed. The message is worded to follow "Cannot import FILE:"."""


@dataclass(frozen=True)
class ImportReport:
    """The shape of a newly installed model, and the warnings from its import."""

    name: str
    size: int
    dimensions: int
    warnings: tuple[str, ...] = ()

    def add_warning(self, warning: str) -> Self:
        """Return a copy with `warning` appended."""
        return replace(self, warnings=(*self.warnings, warning))


class BatchCleaner:
    """Normalizes up to `limit` valid rows, and records warnings about the others."""

    def __init__(self, limit: int | None) -> None:
        if limit is not None and limit < 1:
            raise InvalidOptionError(
                f"The limit is a number of words to keep, such as 100000, not {limit}."
            )
        self._limit = limit or np.inf
        self._seen_words: set[str] = set()
        self._warning_counts: Counter[str] = Counter()
        self._warning_examples: defaultdict[str, list[str]] = defaultdict(list)

    def clean_batches(self, batches: Iterable[VectorBatch]) -> Iterator[NormalizedBatch]:
        """Yield the valid rows of `batches`. Raise `VectorFormatError` if there are none."""
        for batch in batches:
            if self._try_accept_batch(batch):
                yield NormalizedBatch(batch.words, normalize_rows(batch.vectors))
            else:
                mask = self._select_valid_rows(batch)
                if any(mask):
                    vectors = normalize_rows(batch.vectors[np.flatnonzero(mask)])
                    yield NormalizedBatch(list(compress(batch.words, mask)), vectors)
            if len(self._seen_words) == self._limit:
                return
        if not self._seen_words:
            raise VectorFormatError(
                "it is empty of usable word vectors. Check that it is the right file."
            )

    def format_warnings(self) -> tuple[str, ...]:
        """Return one message for each kind of problem recorded so far."""
        warnings = []
        for template, count in self._warning_counts.items():
            examples = ", ".join(self._warning_examples[template])
            if count > MAX_WARNING_EXAMPLES:
                examples += ", …"
            count_text = "1 row" if count == 1 else f"{count:,} rows"
            warnings.append(template.format(count=count_text, examples=examples))
        return tuple(warnings)

    def _try_accept_batch(self, batch: VectorBatch) -> bool:
        """Accept `batch` without a Python loop if it has no row to skip or report."""
        words = set(batch.words)
        squared_norms = np.einsum("ij,ij->i", batch.vectors, batch.vectors)
        is_valid = (
            len(words) == len(batch.words) <= self._limit - len(self._seen_words)
            and all(words)
            and self._seen_words.isdisjoint(words)
            and "\ufffd" not in "".join(batch.words)
            and 0 < squared_norms.min() <= squared_norms.max() < np.inf
        )
        if is_valid:
            self._seen_words |= words
        return bool(is_valid)

    def _select_valid_rows(self, batch: VectorBatch) -> list[bool]:
        """Return whether to keep each row of `batch`. The list ends where the limit is reached."""
        mask = []
        magnitudes = np.abs(batch.vectors).max(axis=1).tolist()
        rows = zip(batch.words, magnitudes, batch.source_positions, strict=True)
        for word, magnitude, position in rows:
            if not magnitude < np.inf:  # also true of NaN
                raise VectorFormatError(
                    f"{batch.position_label} {position} ({word[:40]!r}) has the value {magnitude}, "
                    "which is not finite. Remove that row, or export the vectors again."
                )
            is_valid = bool(word and magnitude) and word not in self._seen_words
            mask.append(is_valid)
            if not is_valid or "\ufffd" in word:
                self._record_warning(word, magnitude, f"{batch.position_label} {position}")
            if is_valid:
                self._seen_words.add(word)
                if len(self._seen_words) == self._limit:
                    break
        return mask

    def _record_warning(self, word: str, magnitude: float, location: str) -> None:
        if not word:
            template = BLANK_WORD_MESSAGE
        elif word in self._seen_words:
            template = DUPLICATE_WORD_MESSAGE
        elif not magnitude:
            template = ZERO_VECTOR_MESSAGE
        else:
            template = INVALID_UTF8_MESSAGE
        self._warning_counts[template] += 1
        if self._warning_counts[template] <= MAX_WARNING_EXAMPLES:
            example = f"{word[:40]!r} on {location}" if word else location
            self._warning_examples[template].append(example)
