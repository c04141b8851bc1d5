"""The effect of a changed answer key on every run of a quiz."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from vectutor.errors import NotFoundError
from vectutor.features.questions.models import Question
from vectutor.features.quiz.results import QuestionResult, QuizResult

KeyEdit = Callable[[Question], Question]


class RunCorrection(NamedTuple):
    """One run's result for the question, under the old key and under the new key."""

    run: QuizResult
    before: QuestionResult
    after: QuestionResult
    repeat_user_ids: Set[int]
    """The students whose mark comes from an earlier run."""

    def compute_point_changes(self) -> dict[int, float]:
        """Return the difference in the points of each student for whom this run counts."""
        return {
            user_id: self.run.get_points(self.after, user_id)
            - self.run.get_points(self.before, user_id)
            for user_id in self.before.answers.keys() - self.repeat_user_ids
        }


@dataclass(frozen=True)
class Correction:
    """A change of key in all the runs that asked a question."""

    runs: Sequence[RunCorrection]

    @property
    def gain_count(self) -> int:
        """The number of marks that rise."""
        return sum(change > 0 for change in self._list_point_changes())

    @property
    def loss_count(self) -> int:
        """The number of marks that fall."""
        return sum(change < 0 for change in self._list_point_changes())

    def _list_point_changes(self) -> list[float]:
        return [change for run in self.runs for change in run.compute_point_changes().values()]


def get_question_result(run: QuizResult, number: int) -> QuestionResult:
    """Return the result of question `number`, which `run` must have asked."""
    if number > len(run.questions):
        raise NotFoundError(f"{run.quiz.label} has not asked a question {number}.")
    return run.questions[number - 1]


def plan_correction(
    runs: Sequence[QuizResult], question: Question, edit_key: KeyEdit
) -> Correction:
    """Apply `edit_key` to each copy of `question` in `runs`, whatever its option order."""
    corrections = []
    earlier_user_ids = frozenset[int]()
    for run in runs:
        for result in run.questions:
            if result.question.id == question.id:
                corrected = result.replace_question(edit_key(result.question))
                corrections.append(RunCorrection(run, result, corrected, earlier_user_ids))
        earlier_user_ids = earlier_user_ids.union(run.answer_counts)
    return Correction(corrections)
