"""A corpus of a few sentences, small enough to count and train on within one reply."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple, Self

import vectutor_data
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.vectors.training import tokenize_sentences

DEFAULT_WINDOW = 2
MIN_VOCABULARY_SIZE = 3
MAX_VOCABULARY_SIZE = 60
SENTENCE_SEPARATOR_PATTERN = re.compile(r"[|\n]")


class ContextWindow(NamedTuple):
    """One occurrence of a word. `centre` and `context` are vocabulary indices."""

    sentence_index: int
    position: int
    centre: int
    context: tuple[int, ...]


@dataclass(frozen=True)
class ToyCorpus:
    """Tokenized sentences, and their vocabulary in order of frequency, then of first occurrence."""

    sentences: tuple[tuple[str, ...], ...]
    words: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...] = ()
    """The sets of words that the built-in corpus uses alike. Empty for a user's text."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Tokenize `text` as `models train` does. A `|` or a line break also ends a sentence."""
        sentences = tuple(
            tuple(tokens) for part in split_sentences(text) for tokens in tokenize_sentences(part)
        )
        words = tuple(word for word, _ in Counter(chain.from_iterable(sentences)).most_common())
        if len(words) > MAX_VOCABULARY_SIZE:
            raise LimitExceededError(
                f"The text has {len(words)} different words, and the limit is "
                f"{MAX_VOCABULARY_SIZE}. Use fewer words, and repeat them across sentences."
            )
        if len(words) < MIN_VOCABULARY_SIZE or max(map(len, sentences)) < 2:
            raise InvalidOptionError(
                f"The text needs at least {MIN_VOCABULARY_SIZE} different words, and a sentence "
                "of two or more. Separate words with spaces and sentences with |, as in: "
                "the cat runs | the dog runs"
            )
        return cls(sentences, words)

    @property
    def token_count(self) -> int:
        """The number of word occurrences."""
        return sum(map(len, self.sentences))

    def list_windows(self, window: int) -> list[ContextWindow]:
        """Return each token that has a context: up to `window` tokens a side, in its sentence."""
        indices = {word: index for index, word in enumerate(self.words)}
        windows = []
        for sentence_index, sentence in enumerate(self.sentences):
            tokens = tuple(indices[word] for word in sentence)
            for position, centre in enumerate(tokens):
                preceding = tokens[max(position - window, 0) : position]
                if context := preceding + tokens[position + 1 : position + 1 + window]:
                    windows.append(ContextWindow(sentence_index, position, centre, context))
        return windows


def split_sentences(text: str) -> list[str]:
    """Return the non-blank parts of `text` between `|` characters and line breaks."""
    return [part.strip() for part in SENTENCE_SEPARATOR_PATTERN.split(text) if part.strip()]


@cache
def load_builtin_corpus() -> ToyCorpus:
    """Return the packaged corpus, which has three groups of three words."""
    stored = vectutor_data.load_toml("lab")["corpus"]
    corpus = ToyCorpus.from_text("|".join(stored["sentences"]))
    return ToyCorpus(corpus.sentences, corpus.words, tuple(map(tuple, stored["groups"])))
