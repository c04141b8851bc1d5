"""fastText's character n-grams, which give a vector to a word outside the vocabulary."""

from dataclasses import dataclass

from vectutor.vectors.arrays import Float32Array, normalize_rows
from vectutor.vectors.word_list import WordList

NGRAM_LENGTHS = range(3, 7)  # fixed by model file version 2
MAX_WORD_LENGTH = 100


def list_ngrams(word: str) -> list[str]:
    """Return the n-grams of `<word>`, or none for a phrase or a word over `MAX_WORD_LENGTH`."""
    if len(word) > MAX_WORD_LENGTH or " " in word:
        return []
    marked_word = f"<{word}>"
    return [
        marked_word[start : start + length]
        for length in NGRAM_LENGTHS
        for start in range(len(marked_word) - length + 1)
    ]


@dataclass(frozen=True, eq=False)
class SubwordVectors:
    """One row of `matrix` for each of `ngrams`. The rows are not normalized."""

    ngrams: WordList
    matrix: Float32Array

    def find_rows(self, word: str) -> list[int]:
        """Return the rows of those n-grams of `word` that were trained."""
        rows = (self.ngrams.find_variants(ngram).get(ngram) for ngram in list_ngrams(word.lower()))
        return [row for row in rows if row is not None]

    def build_vector(self, word: str) -> Float32Array:
        """Return the normalized mean of the n-gram vectors of `word`, which must have some."""
        mean = self.matrix[self.find_rows(word)].mean(axis=0)
        vector: Float32Array = normalize_rows([mean])[0]
        return vector
