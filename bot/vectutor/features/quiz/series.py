"""A series is the set of runs of one quiz, such as one run for each section."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from datetime import timedelta

from vectutor.features.quiz.models import Quiz, QuizKey
from vectutor.features.quiz.results import QuestionResult, QuizResult

SERIES_WINDOW = timedelta(days=30)
"""The maximum time between two runs that share questions."""
TITLE_WINDOW = timedelta(days=7)
"""The maximum time from the first run to a run that shares only its title."""


def group_by_series(results: Iterable[QuizResult]) -> list[list[QuizResult]]:
    """Group the runs that have ended, are graded and have a counted question, keeping the order."""
    groups = defaultdict(list)
    for result in results:
        if result.quiz.has_ended and result.quiz.config.is_graded and result.max_points:
            groups[result.quiz.series].append(result)
    return list(groups.values())


def find_earlier_series(
    key: QuizKey, results: Sequence[QuizResult], participants: Mapping[int, Set[int]]
) -> int | None:
    """Return the first series in `results` that the run `key` repeats for other students.

    `participants` has the user ids by quiz number, so `results` need no answers.
    """
    (run,) = (result for result in results if result.quiz.key == key)
    user_ids = participants[key.quiz]
    for group in group_by_series(result for result in results if result is not run):
        earlier_user_ids = set[int]().union(*(participants[item.quiz.key.quiz] for item in group))
        if 2 * len(user_ids & earlier_user_ids) < len(user_ids) and _is_same_quiz(group[0], run):
            return group[0].quiz.series
    return None


def pool_repeated_questions(results: Iterable[QuizResult]) -> list[tuple[Quiz, QuestionResult]]:
    """Merge the answers to each scored question across a series, under its first run."""
    pooled: dict[tuple[int, str], tuple[Quiz, QuestionResult]] = {}
    for run in results:
        for result in run.scored_questions:
            identity = (run.quiz.series, result.question.id)
            quiz, first = pooled.get(identity, (run.quiz, result))
            pooled[identity] = (quiz, replace(first, answers=result.answers | first.answers))
    return list(pooled.values())


def _is_same_quiz(first: QuizResult, second: QuizResult) -> bool:
    """Compare the questions, or the titles, since a run may sample or generate its questions."""
    first_config = first.quiz.config
    second_config = second.quiz.config
    is_recent = abs(second_config.started_at - first_config.started_at) < TITLE_WINDOW
    if is_recent and first_config.title == second_config.title:
        return True
    questions = [result.question for result in first.questions]
    shared_count = sum(result.question.has_duplicate_in(questions) for result in second.questions)
    return 2 * shared_count > max(len(first.questions), len(second.questions))
