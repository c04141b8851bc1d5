"""The fixed-length windows of release 0.1.0, whose stored vectors serve until they are replaced."""

import math

from vectutor.search.encoders import Encoder
from vectutor.search.passages import Passage
from vectutor.search.sentences import TOKEN_PATTERN

WINDOW_WORDS = 60
WINDOW_STRIDE = 40


def get_legacy_cache_key(encoder: Encoder) -> str:
    """Return the key under which release 0.1.0 stored the vectors of `encoder`."""
    return f"{encoder.metadata.fingerprint}-{WINDOW_WORDS}-{WINDOW_STRIDE}"


def compute_legacy_window_spans(passage: Passage) -> list[tuple[int, int]]:
    """Return the character range of each window, evenly spaced and within `WINDOW_STRIDE`."""
    offsets = [token.start() for token in TOKEN_PATTERN.finditer(passage.text)]
    last_start = max(len(offsets) - WINDOW_WORDS, 0)
    offsets += [len(passage.text)] * WINDOW_WORDS
    step_count = math.ceil(last_start / WINDOW_STRIDE)
    starts = (step * last_start // max(step_count, 1) for step in range(step_count + 1))
    return [(offsets[start], offsets[start + WINDOW_WORDS]) for start in starts]
