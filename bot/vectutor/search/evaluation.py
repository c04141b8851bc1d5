"""Accuracy of each search method on labelled questions."""

from collections.abc import Sequence
from dataclasses import dataclass

from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.search.index import SearchIndex
from vectutor.search.passages import Passage
from vectutor.search.ranking import SEARCH_METHODS, Ranking, SearchScores
from vectutor.search.reranker import Reranker
from vectutor.vectors.table import WordVectors

MAX_EVALUATED_RANK = 3


@dataclass(frozen=True)
class LabelledQuestion:
    """A question and the passages that answer it."""

    question: str
    relevant_passages: frozenset[Passage]


@dataclass(frozen=True)
class QuestionResult:
    """The outcome of one question under every method."""

    question: str
    ranks: dict[str, int | None]
    """By method, the 1-based rank of the first relevant hit, or None past `MAX_EVALUATED_RANK`."""
    is_confident: bool


def evaluate_search(
    index: SearchIndex,
    questions: Sequence[LabelledQuestion],
    model: WordVectors,
    progress: ProgressCallback = ignore_progress,
    reranker: Reranker | None = None,
) -> list[QuestionResult]:
    """Run `questions` against `index` with every method. The `average` method uses `model`."""
    results = []
    for completed_count, labelled_question in enumerate(questions, 1):
        scores = SearchScores(index, labelled_question.question, reranker)
        ranks = {}
        for method in SEARCH_METHODS:
            ranking = scores.rank_passages(method, MAX_EVALUATED_RANK, model)
            ranks[method] = _find_first_rank(ranking, labelled_question.relevant_passages)
        results.append(QuestionResult(labelled_question.question, ranks, scores.meets_threshold))
        progress("Asking the questions", completed_count, len(questions))
    return results


def count_hits(results: Sequence[QuestionResult], method: str, max_rank: int = 1) -> int:
    """Count the `results` in which `method` ranked a relevant passage within `max_rank`."""
    ranks = (result.ranks[method] for result in results)
    return sum(rank is not None and rank <= max_rank for rank in ranks)


def _find_first_rank(ranking: Ranking, relevant_passages: frozenset[Passage]) -> int | None:
    for rank, hit in enumerate(ranking.hits, 1):
        if hit.passage in relevant_passages:
            return rank
    return None
