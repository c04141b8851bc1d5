"""Batch evaluation of analogy questions, with the same results as one query for each.

A question is correct unless another word outscores its answer. A word's score has two parts: its
score against the pair a : b, and its cosine with c. Test sets reuse their pairs and words, so each
part is computed once. The maxima of both parts over a tile of words bound the tile's scores. A tile
is scored only for questions whose answer that bound reaches, and outscored questions are dropped.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.vectors.arrays import BoolArray, Float32Array, IndexArray
from vectutor.vectors.scan import Scanner
from vectutor.vectors.scoring import COSMUL_EPSILON, ZeroVectorError, build_scorer
from vectutor.vectors.table import WordVectors

AnalogyRule = Literal["add", "mul", "neighbour"]

QUESTION_BATCH_SIZE = 5000
TILE_SIZE = 32
TILE_BATCH_SIZE = 128
COSINE_BATCH_SIZE = 2_000_000
CANDIDATE_BATCH_SIZE = 4096


def evaluate_analogies(
    vectors: WordVectors,
    questions: ArrayLike,
    rule: AnalogyRule = "add",
    *,
    exclude_inputs: bool = True,
    vocabulary_limit: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> BoolArray:
    """Return whether d ranks first, for each four row indices a : b :: c : d in `questions`.

    `rule` selects 3CosAdd, 3CosMul or the nearest neighbour of c. Only the first
    `vocabulary_limit` words are ranked.
    """
    rows = np.asarray(questions, dtype=np.intp).reshape(-1, 4)
    matrix = vectors.matrix[:vocabulary_limit]
    is_correct: BoolArray = rows.max(axis=1) < len(matrix)
    if exclude_inputs:
        is_correct &= (rows[:, :3] != rows[:, 3:]).all(axis=1)
    for start in range(0, len(rows), QUESTION_BATCH_SIZE):
        stop = min(start + QUESTION_BATCH_SIZE, len(rows))
        indices = start + np.flatnonzero(is_correct[start:stop])
        if len(indices):
            # BLAS threads spin-wait for each other, which is four times slower on a busy server.
            with threadpool_limits(1, "blas"):
                evaluator = _BatchEvaluator(
                    matrix, rows[indices], rule, exclude_inputs=exclude_inputs
                )
                is_correct[indices] = evaluator.evaluate_questions()
        progress("Answering analogies", stop, len(rows))
    return is_correct


class _CandidateTiles(NamedTuple):
    """Parallel arrays: each tile may hold a word that outscores its question's answer."""

    question_indices: IndexArray
    tile_indices: IndexArray


class _BatchEvaluator:
    """Compares the answers of a batch of questions with every other word."""

    def __init__(
        self,
        matrix: Float32Array,
        questions: IndexArray,
        rule: AnalogyRule,
        *,
        exclude_inputs: bool,
    ) -> None:
        self._matrix = matrix
        self._questions = questions
        self._rule = rule
        self._combine_scores = np.multiply if rule == "mul" else np.add
        self._excluded_rows = questions if exclude_inputs else questions[:, 3:]
        input_rows, input_indices = np.unique(questions[:, :3], return_inverse=True)
        self._input_vectors = matrix[input_rows]
        self._pairs, self._pair_indices = np.unique(
            input_indices[:, :2], axis=0, return_inverse=True
        )
        self._c_indices = input_indices[:, 2]
        answer_vectors = matrix[questions[:, 3]]
        a_cosines, b_cosines, c_cosines = (
            self._transform_cosines((matrix[rows] * answer_vectors).sum(axis=1))
            for rows in questions.T[:3]
        )
        pair_scores = self._compute_pair_scores(a_cosines, b_cosines)
        self._answer_scores = self._combine_scores(pair_scores, c_cosines)
        self._best_other_scores = np.full(len(questions), -np.inf, np.float32)
        # Float32 cannot order scores closer than this. A ratio's error grows with its square.
        self._tolerance = 5e-6 * (1 + np.abs(self._answer_scores)) ** 2

    def evaluate_questions(self) -> BoolArray:
        """Return whether each question's answer ranks first."""
        self._scan_matrix()
        margins = self._answer_scores - self._best_other_scores
        is_correct: BoolArray = margins > self._tolerance
        scanner = Scanner(self._matrix)
        for index in np.flatnonzero(np.abs(margins) <= self._tolerance).tolist():
            is_correct[index] = self._is_answer_ranked_first(scanner, index)
        return is_correct

    def _scan_matrix(self) -> None:
        """Update `_best_other_scores` from every row, one block of tiles at a time."""
        row_count = len(self._matrix)
        tile_size = min(TILE_SIZE, row_count)
        cosines_per_tile = tile_size * max(len(self._input_vectors), len(self._pairs))
        tile_count = min(
            TILE_BATCH_SIZE, COSINE_BATCH_SIZE // cosines_per_tile, row_count // tile_size
        )
        block_size = tile_size * tile_count
        # The buffers are reused, because allocating for each block costs as much as the arithmetic.
        # A tile is every nth row of the block, because numpy finds maxima fastest in that layout.
        cosines = np.empty((len(self._input_vectors), tile_size, tile_count), np.float32)
        a_cosines, b_cosines = np.empty((2, len(self._pairs), tile_size, tile_count), np.float32)
        last_start = row_count - block_size
        for start in [*range(0, last_start, block_size), last_start]:
            block = self._matrix[start : start + block_size]
            np.matmul(self._input_vectors, block.T, out=cosines.reshape(-1, block_size))
            self._transform_cosines(cosines)
            cosines.take(self._pairs[:, 0], axis=0, out=a_cosines, mode="clip")
            cosines.take(self._pairs[:, 1], axis=0, out=b_cosines, mode="clip")
            pair_scores = self._compute_pair_scores(a_cosines, b_cosines)
            self._update_best_other_scores(start, pair_scores, cosines)

    def _update_best_other_scores(
        self, start_row: int, pair_scores: Float32Array, cosines: Float32Array
    ) -> None:
        """Score the candidate tiles of the block that begins at `start_row`."""
        _, tile_size, tile_count = cosines.shape
        candidates = self._find_candidate_tiles(pair_scores.max(axis=1), cosines.max(axis=1))
        for start in range(0, len(candidates.tile_indices), CANDIDATE_BATCH_SIZE):
            batch = slice(start, start + CANDIDATE_BATCH_SIZE)
            questions = candidates.question_indices[batch]
            tiles = candidates.tile_indices[batch]
            scores = pair_scores[self._pair_indices[questions], :, tiles]
            self._combine_scores(scores, cosines[self._c_indices[questions], :, tiles], out=scores)
            excluded_offsets = self._excluded_rows[questions] - start_row
            columns, excluded_tiles = np.divmod(excluded_offsets, tile_count)
            is_in_tile = (excluded_tiles == tiles[:, None]) & (columns >= 0) & (columns < tile_size)
            scores[np.nonzero(is_in_tile)[0], columns[is_in_tile]] = -np.inf
            np.maximum.at(self._best_other_scores, questions, scores.max(axis=1))

    def _find_candidate_tiles(
        self, max_pair_scores: Float32Array, max_cosines: Float32Array
    ) -> _CandidateTiles:
        """Pair each question not yet outscored with each tile whose bound reaches its answer."""
        pending = np.flatnonzero(self._best_other_scores <= self._answer_scores + self._tolerance)
        upper_bounds = max_pair_scores[self._pair_indices[pending]]
        self._combine_scores(upper_bounds, max_cosines[self._c_indices[pending]], out=upper_bounds)
        is_candidate = upper_bounds >= (self._answer_scores - self._tolerance)[pending, None]
        indices, tile_indices = np.divmod(np.flatnonzero(is_candidate), upper_bounds.shape[1])
        return _CandidateTiles(pending[indices], tile_indices)

    def _transform_cosines(self, cosines: Float32Array) -> Float32Array:
        """Replace `cosines` in place with (1 + cosine) / 2 if the rule is 3CosMul."""
        if self._rule == "mul":
            cosines += 1
            np.abs(cosines, out=cosines)  # rounding can make an opposite word's value negative
            cosines /= 2
        return cosines

    def _compute_pair_scores(
        self, a_cosines: Float32Array, b_cosines: Float32Array
    ) -> Float32Array:
        """Return the part of a score that depends on a and b, overwriting both arguments."""
        if self._rule == "mul":
            a_cosines += COSMUL_EPSILON
            b_cosines /= a_cosines
        elif self._rule == "add":
            b_cosines -= a_cosines
        else:
            b_cosines[:] = 0
        return b_cosines

    def _is_answer_ranked_first(self, scanner: Scanner, question_index: int) -> bool:
        """Evaluate one question with exact scores."""
        a, b, c, d = self._questions[question_index].tolist()
        plus = [c] if self._rule == "neighbour" else [b, c]
        minus = [] if self._rule == "neighbour" else [a]
        method = "mul" if self._rule == "mul" else "add"
        try:
            scorer = build_scorer(self._matrix[plus], self._matrix[minus], method)
        except ZeroVectorError:
            return False
        excluded_rows = set(self._excluded_rows[question_index].tolist())
        return scanner.rank_row(scorer, d, excluded_rows).place == 1
