"""The contextual vectors that an encoder gives one word in several sentences."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import vectutor_data
from vectutor.errors import InvalidOptionError
from vectutor.search.encoders import Encoder
from vectutor.vectors.arrays import Float32Array, normalize_nonzero_rows

UNKNOWN_TOKENS = ("[UNK]", "<unk>")
# These scripts have no spaces, so their characters do not extend a word.
UNSPACED_CHARACTERS = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD_CHARACTER_REGEX = rf"[^\W_{UNSPACED_CHARACTERS}]"


class WordOccurrence(NamedTuple):
    """The first occurrence of a word, which is `sentence[start:end]`."""

    sentence: str
    start: int
    end: int
    is_repeated: bool
    tokens: list[str]
    vector: Float32Array
    """The mean of the last layer's vectors for `tokens`, with length 1."""


def load_context_examples() -> dict[str, dict[str, list[str]]]:
    """Return the built-in sentences by word, then by sense."""
    return dict(vectutor_data.load_toml("lab")["contexts"])


def encode_occurrences(
    encoder: Encoder, word: str, sentences: Sequence[str]
) -> list[WordOccurrence]:
    """Encode `word` in each sentence, which must contain it as a whole word, in any case."""
    word_regex = r"\s+".join(map(re.escape, _normalize_text(word).split()))
    pattern = re.compile(
        rf"(?<!{WORD_CHARACTER_REGEX}){word_regex}(?!{WORD_CHARACTER_REGEX})", re.IGNORECASE
    )
    occurrences = []
    for number, sentence in enumerate(map(_normalize_text, sentences), start=1):
        spans = [match.span() for match in pattern.finditer(sentence)]
        start, end = spans[0] if spans else (0, 0)
        tokens = encoder.tokenize_text(sentence)
        indices = [
            index for index, token in enumerate(tokens) if token.start < end and token.end > start
        ]
        if not indices:
            raise InvalidOptionError(
                f"Sentence {number}, “{sentence}”, does not contain the word “{word}”. "
                "Every sentence needs it in exactly that form."
            )
        vector = normalize_nonzero_rows(encoder.encode_tokens(sentence)[indices].mean(axis=0))
        texts = [tokens[index].text for index in indices]
        occurrences.append(WordOccurrence(sentence, start, end, len(spans) > 1, texts, vector))
    return occurrences


def compute_pair_cosines(occurrences: Sequence[WordOccurrence]) -> dict[tuple[int, int], float]:
    """Return the cosine of each pair of indices into `occurrences`, the lower index first."""
    rows = np.array([occurrence.vector for occurrence in occurrences])
    cosines = (rows @ rows.T).clip(-1, 1)
    return {
        (first, second): float(cosines[first, second])
        for first in range(len(rows))
        for second in range(first + 1, len(rows))
    }


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("’", "'")
