"""Candidates for a secret, and the ranks, hints and shared neighbours that follow from one."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

import vectutor_data
from vectutor.core.word_filter import WordFilter
from vectutor.errors import InvalidStateError
from vectutor.features.games.models import SECRET_RANK, Board, Guess
from vectutor.vectors.arrays import Float32Array
from vectutor.vectors.lean import filter_known_words
from vectutor.vectors.table import WordVectors
from vectutor.vectors.vocabulary import COMMON_WORD_COUNT
from vectutor.vectors.word_list import normalize_word

EXCLUDED_TOPICS = ("time", "movement")  # Their words occur in the text of replies.
MIN_CANDIDATE_COUNT = 20
NEIGHBOUR_COUNT = 300
MAX_HINT_INDEX = 40
MIN_WORD_LENGTH = 3
STEM_LENGTH = 4
MAX_CACHED_BYTES = 32 * 2**20


def list_secret_candidates(vectors: WordVectors, word_filter: WordFilter) -> list[str]:
    """Return the everyday words that are in `vectors` and pass `word_filter`."""
    topics = vectutor_data.load_toml("words/everyday")["topics"]
    words = " ".join(line for name, line in topics.items() if name not in EXCLUDED_TOPICS).split()
    known_words = dict.fromkeys(filter_known_words(vectors, words))
    candidates = [word for word in known_words if not word_filter.has_masked_word(word)]
    if len(candidates) < MIN_CANDIDATE_COUNT:
        raise InvalidStateError(
            f"{vectors.name} has only {len(candidates)} of the everyday English words from which "
            f"the secret is drawn, and /guess needs {MIN_CANDIDATE_COUNT}. Staff can choose "
            "another model for the class."
        )
    return candidates


def has_shared_stem(first: str, second: str) -> bool:
    """Return whether either word contains the other, or both start with the same letters."""
    first, second = first.casefold(), second.casefold()
    stem_length = min(STEM_LENGTH, max(len(first) - 1, MIN_WORD_LENGTH))
    return first in second or second in first or first[:stem_length] == second[:stem_length]


@cached(
    LRUCache(MAX_CACHED_BYTES, getsizeof=lambda cosines: cosines.nbytes),
    key=lambda vectors, word: (vectors.vocabulary, word),
    condition=threading.Condition(),
)
def _get_cosines(vectors: WordVectors, word: str) -> Float32Array:
    """Return the cosine of `word` with every row. One scan serves all the guesses of a round."""
    return np.asarray(vectors.matrix @ vectors.vector(word))


@dataclass(frozen=True)
class SecretWord:
    """A round's secret in its model. It offers no word that `word_filter` masks."""

    vectors: WordVectors
    word: str
    word_filter: WordFilter

    def score_word(self, word: str) -> Guess:
        """Return the cosine and rank of the stored `word`. The secret matches in any case."""
        if normalize_word(word) == normalize_word(self.word):
            return Guess(self.word, 1.0, SECRET_RANK)
        cosines = _get_cosines(self.vectors, self.word)
        score = cosines[self.vectors.vocabulary.index(word)]
        # The secret is among the higher cosines, so its nearest neighbour has rank 1.
        return Guess(word, float(score), max(1, int(np.count_nonzero(cosines > score))))

    @cached_property
    def common_neighbours(self) -> dict[str, float]:
        """The cosines of the nearest common words, descending, without forms of the secret."""
        cosines = _get_cosines(self.vectors, self.word)[:COMMON_WORD_COUNT]
        rows = np.argsort(-cosines)[:NEIGHBOUR_COUNT].tolist()
        return {
            word: float(cosines[row])
            for row in rows
            if len(word := self.vectors.words[row]) >= MIN_WORD_LENGTH
            and word.isalpha()
            and not has_shared_stem(self.word, word)
            and not self.word_filter.has_masked_word(word)
        }

    def select_hint(self, board: Board) -> Guess:
        """Return a new word about halfway, by rank, between the best guess and the secret."""
        used_words = {guess.word for guess in board.guesses}
        words = [word for word in self.common_neighbours if word not in used_words]
        if not words:
            raise InvalidStateError("There are no hints left in this round.")
        best_score = max((guess.score for guess in board.guesses), default=-1.0)
        nearer_count = sum(self.common_neighbours[word] > best_score for word in words)
        hint = self.score_word(words[min(nearer_count // 2, MAX_HINT_INDEX)])
        return hint._replace(is_hint=True)

    def list_shared_neighbours(self, word: str, count: int) -> list[str]:
        """Return the `count` words whose lower cosine, with `word` or the secret, is highest."""
        others = [other for other in self.common_neighbours if not has_shared_stem(word, other)]
        if not others:
            return []
        cosines = np.minimum(
            self.vectors.vectors(others) @ self.vectors.vector(word),
            [self.common_neighbours[other] for other in others],
        )
        return [others[index] for index in np.argsort(-cosines)[:count]]
