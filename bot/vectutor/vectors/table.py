"""`WordVectors`: a vocabulary, its matrix and the queries on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from vectutor.errors import InvalidOptionError
from vectutor.vectors.arrays import Float32Array, normalize_rows
from vectutor.vectors.scan import Rank, Scanner, ScanRequest
from vectutor.vectors.scoring import Scorer, build_cosine_scorer, build_scorer
from vectutor.vectors.subwords import SubwordVectors
from vectutor.vectors.validation import (
    convert_to_matrix,
    convert_to_vector,
    convert_to_word_list,
    validate_count,
)
from vectutor.vectors.vocabulary import Vocabulary
from vectutor.vectors.word_list import WordList


class Neighbour(NamedTuple):
    """A word in a ranking, and its score."""

    word: str
    score: float


@dataclass(frozen=True)
class NeighbourQuery:
    """The arguments of `solve`, for `solve_many`."""

    plus: Sequence[str] = ()
    minus: Sequence[str] = ()
    count: int = 10
    method: str = "add"
    exclude_inputs: bool = True
    vector: ArrayLike | None = None
    """Ranks by cosine to this vector, in which case `plus` and `minus` are only excluded."""


class PreparedQuery(NamedTuple):
    """A validated `NeighbourQuery`, which can no longer fail."""

    scorer: Scorer
    neighbour_count: int
    excluded_rows: set[int]


class _Query(NamedTuple):
    scorer: Scorer
    input_rows: set[int]


class WordVectors:
    """Unit vectors, frequent words first. Read-only and thread-safe."""

    def __init__(
        self,
        name: str,
        words: WordList,
        matrix: Float32Array,
        subwords: SubwordVectors | None = None,
    ) -> None:
        self.name = name
        self.words = words
        self.matrix = matrix
        self.vocabulary = Vocabulary(name, words, subwords)
        self._on_subword_vector: Callable[[str], None] | None = None
        self._scanner = Scanner(matrix)

    @classmethod
    def of(cls, vectors: Mapping[str, ArrayLike], name: str = "example") -> Self:
        """Build a table in memory, as in `WordVectors.of({"cat": [1, 0], "dog": [1, 1]})`."""
        matrix = normalize_rows(convert_to_matrix(vectors))
        matrix.flags.writeable = False
        return cls(name, WordList.from_words(list(vectors)), matrix)

    @property
    def dimensions(self) -> int:
        """The length of each vector."""
        return int(self.matrix.shape[1])

    @cached_property
    def without_subwords(self) -> Self:
        """A view of this table in which every word outside the vocabulary is unknown."""
        if self.vocabulary.subwords is None:
            return self
        view = copy(self)
        view.vocabulary = Vocabulary(self.name, self.words)
        return view

    def observe_subwords(self, callback: Callable[[str], None]) -> Self:
        """Return a view that calls `callback` with each word whose vector it builds."""
        if self.vocabulary.subwords is None:
            return self
        view = copy(self)
        view._on_subword_vector = callback
        return view

    def is_built_from_subwords(self, word: str) -> bool:
        """Return whether `word` is outside the vocabulary and gets its vector from n-grams."""
        return self.vocabulary.is_built_from_subwords(word)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.vocabulary.find_row(word) is not None

    def __repr__(self) -> str:
        return f"<WordVectors {self.name}: {len(self):,} × {self.dimensions}>"

    def vector(self, word: str) -> Float32Array:
        """Return a copy of the vector of `word`."""
        vector: Float32Array = self.vectors([word])[0]
        return vector

    def vectors(self, words: Iterable[str]) -> Float32Array:
        """Return a new matrix with one row for each of `words`."""
        words = convert_to_word_list(words)
        return self._build_vectors(words, self.vocabulary.find_rows(words))

    def similar(self, *words: str | Iterable[str], count: int = 10) -> list[Neighbour]:
        """Return the `count` nearest neighbours of a word, a known phrase or a mean of `words`."""
        inputs = [word for argument in words for word in convert_to_word_list(argument)]
        if len(inputs) == 1 and " " in inputs[0] and inputs[0] not in self:
            inputs = inputs[0].split()
        return self.solve(inputs, (), count)

    def analogy(
        self, start: str, minus: str, plus: str, count: int = 10, method: str = "add"
    ) -> list[Neighbour]:
        """Return the top `count` answers to `start` − `minus` + `plus`."""
        return self.solve([start, plus], [minus], count, method)

    def solve(
        self,
        plus: Sequence[str],
        minus: Sequence[str],
        count: int = 10,
        method: str = "add",
        exclude_inputs: bool = True,  # noqa: FBT001, FBT002 (a documented signature)
    ) -> list[Neighbour]:
        """Return the top `count` answers by 3CosAdd or 3CosMul. Ties go to the earlier row."""
        return self.solve_many([NeighbourQuery(plus, minus, count, method, exclude_inputs)])[0]

    def nearest(
        self, vector: ArrayLike, count: int = 10, exclude: Iterable[str] = ()
    ) -> list[Neighbour]:
        """Return the `count` words with the highest cosine to `vector`, omitting `exclude`."""
        query_vector = convert_to_vector(vector, "The query vector")
        query = NeighbourQuery(convert_to_word_list(exclude), count=count, vector=query_vector)
        return self.solve_many([query])[0]

    def solve_many(self, queries: Iterable[NeighbourQuery]) -> list[list[Neighbour]]:
        """Answer each of `queries` exactly as `solve` or `nearest` would, with shared scans."""
        return self.run_prepared_queries([self.prepare_query(query) for query in queries])

    def prepare_query(self, query: NeighbourQuery) -> PreparedQuery:
        """Look up the words of `query`, raising any error that it can cause."""
        if not isinstance(query, NeighbourQuery):
            raise InvalidOptionError(f"A query must be a NeighbourQuery, not {query!r:.60}.")
        validate_count(query.count, minimum=1)
        if query.vector is None:
            scorer, input_rows = self._build_query(query.plus, query.minus, query.method)
        else:
            scorer = self._build_vector_scorer(query.vector)
            words = convert_to_word_list(query.plus) + convert_to_word_list(query.minus)
            input_rows = {row for row in self.vocabulary.find_rows(words) if row is not None}
        return PreparedQuery(scorer, query.count, input_rows if query.exclude_inputs else set())

    def run_prepared_queries(self, queries: Sequence[PreparedQuery]) -> list[list[Neighbour]]:
        """Return the neighbours for each of `queries`, which any view of this table prepared."""
        requests = [
            ScanRequest(query.scorer, query.neighbour_count + len(query.excluded_rows))
            for query in queries
        ]
        return [
            [
                Neighbour(self.words[row], score)
                for row, score in scores.items()
                if row not in query.excluded_rows
            ][: query.neighbour_count]
            for query, scores in zip(
                queries, self._scanner.find_many_top_rows(requests), strict=True
            )
        ]

    def rank(
        self, word: str, plus: Sequence[str], minus: Sequence[str] = (), method: str = "add"
    ) -> Rank:
        """Rank `word` among the answers, from 1, not counting the other input words."""
        plus = convert_to_word_list(plus)
        minus = convert_to_word_list(minus)
        # Looked up together, so that one error names every unknown word.
        row = self.vocabulary.find_rows(convert_to_word_list([word, *plus, *minus]))[0]
        scorer, input_rows = self._build_query(plus, minus, method)
        if row is not None:
            return self._scanner.rank_row(scorer, row, input_rows)
        score = float(scorer.compute_scores(self.vectors([word]))[0])
        higher_count = sum(
            other_score > score
            for other_row, other_score in self._scanner.find_top_rows(scorer, len(self)).items()
            if other_row not in input_rows
        )
        return Rank(higher_count + 1, score)

    def warm(self) -> None:
        """Prepare the quantized scan and the spelling index now, so that no query waits."""
        self._scanner.prepare_quantized_scan()
        self.vocabulary.spellings("warm")

    def _build_query(self, plus: Sequence[str], minus: Sequence[str], method: str) -> _Query:
        plus = convert_to_word_list(plus)
        words = plus + convert_to_word_list(minus)
        if not words:
            raise InvalidOptionError("Give at least one word, such as dog.")
        rows = self.vocabulary.find_rows(words)
        vectors = self._build_vectors(words, rows)
        scorer = build_scorer(vectors[: len(plus)], vectors[len(plus) :], method)
        return _Query(scorer, {row for row in rows if row is not None})

    def _build_vectors(self, words: list[str], rows: list[int | None]) -> Float32Array:
        """Copy `rows` from the matrix, building the vector of each word whose row is None."""
        # Indexing by a list would release the GIL, which a busy event loop is slow to return.
        vectors = np.array([self.matrix[row or 0] for row in rows], np.float32)
        vectors = vectors.reshape(len(rows), self.dimensions)
        if subwords := self.vocabulary.subwords:
            for index, word in enumerate(words):
                if rows[index] is None:
                    vectors[index] = subwords.build_vector(word)
                    if self._on_subword_vector:
                        self._on_subword_vector(word)
        return vectors

    def _build_vector_scorer(self, vector: ArrayLike) -> Scorer:
        query_vector = convert_to_vector(vector, "The query vector")
        if len(query_vector) != self.dimensions:
            raise InvalidOptionError(
                f"{self.name} needs a vector of {self.dimensions} numbers, not {len(query_vector)}."
            )
        return build_cosine_scorer(query_vector)
