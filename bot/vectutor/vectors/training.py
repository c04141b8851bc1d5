"""Tokenization of a class's text, and training and installation of a model from it."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Generator, Iterable, Iterator

from vectutor.errors import InvalidOptionError
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.vectors.importing import ImportReport, VectorBatch
from vectutor.vectors.store import ModelStore
from vectutor.vectors.subwords import SubwordVectors
from vectutor.vectors.trainer import TrainedVectors, fit_vectors

ALGORITHMS = ("skipgram", "fasttext")
MAX_DIMENSIONS = 1000
MIN_VOCABULARY_SIZE = 20
LARGE_CORPUS_TOKEN_COUNT = 1_000_000
TARGET_TRAINING_TOKEN_COUNT = 5_000_000  # a small corpus gets more epochs to approach this
MIN_EPOCHS = 5
MAX_EPOCHS = 50
MAX_SENTENCE_LENGTH = 10_000  # tokens; a longer sentence is split
MAX_NGRAMS = 200_000  # 80 MB at 100 dimensions
_SENTENCE_END_PATTERN = re.compile(r"[.!?]\s|\n\s*\n")


def train_model(
    store: ModelStore,
    name: str,
    texts: Iterable[str],
    *,
    owner: str | None,
    algorithm: str = "skipgram",
    dimensions: int = 100,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> ImportReport:
    """Train and install a model. On one machine, equal `texts` and `seed` give equal vectors."""
    if algorithm not in ALGORITHMS:
        raise InvalidOptionError(
            f'There is no algorithm "{algorithm}". Use {" or ".join(ALGORITHMS)}.'
        )
    if not 2 <= dimensions <= MAX_DIMENSIONS:
        raise InvalidOptionError(f"Choose from 2 to {MAX_DIMENSIONS} dimensions, not {dimensions}.")
    corpus = [sentence for text in texts for sentence in tokenize_sentences(text)]
    token_count = sum(map(len, corpus))
    source = f"{algorithm} on {token_count:,} words"
    subwords: SubwordVectors | None = None

    def generate_batches() -> Generator[VectorBatch]:
        """Train lazily, after the store has checked that `name` is available."""
        nonlocal subwords
        words, matrix, subwords = _fit_corpus(corpus, algorithm, dimensions, seed, progress)
        yield VectorBatch(words, matrix, range(1, len(words) + 1))

    report = store.save_model(
        name, generate_batches(), source, owner=owner, get_subwords=lambda: subwords
    )
    if token_count >= LARGE_CORPUS_TOKEN_COUNT:
        return report
    return report.add_warning(
        f"The text has {token_count:,} words. Expect rough neighbours and poor analogies "
        f"from fewer than {LARGE_CORPUS_TOKEN_COUNT:,}."
    )


def tokenize_sentences(text: str) -> Iterator[list[str]]:
    """Yield each sentence's lower-case words, in any script, with inner apostrophes and hyphens."""
    text = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    punctuation_table = {
        ord(character): " "
        for character in set(text) - set("'-")
        if unicodedata.category(character)[0] not in "LMN"
    }
    for sentence in _SENTENCE_END_PATTERN.split(text):
        tokens = sentence.replace("--", " ").translate(punctuation_table).split()
        stripped_tokens = [token.strip("'-") for token in tokens]
        words = [sys.intern(token) for token in stripped_tokens if token]
        for start in range(0, len(words), MAX_SENTENCE_LENGTH):
            yield words[start : start + MAX_SENTENCE_LENGTH]


def _fit_corpus(
    corpus: list[list[str]], algorithm: str, dimensions: int, seed: int, progress: ProgressCallback
) -> TrainedVectors:
    """Choose `min_count` and `epochs` from the size of `corpus`, and train."""
    counts = Counter(word for sentence in corpus for word in sentence)
    min_count = 5 if counts.total() >= LARGE_CORPUS_TOKEN_COUNT else 2
    vocabulary_size = sum(count >= min_count for count in counts.values())
    if vocabulary_size < MIN_VOCABULARY_SIZE:
        raise InvalidOptionError(
            f"That is too little text to train on: {vocabulary_size} different words occur "
            f"{min_count} or more times, and at least {MIN_VOCABULARY_SIZE} must. "
            "Give more or longer files."
        )
    epochs = min(max(TARGET_TRAINING_TOKEN_COUNT // counts.total(), MIN_EPOCHS), MAX_EPOCHS)
    return fit_vectors(
        corpus,
        dimensions=dimensions,
        epochs=epochs,
        min_count=min_count,
        max_ngrams=MAX_NGRAMS if algorithm == "fasttext" else 0,
        seed=seed,
        progress=progress,
    )
