"""Marks and statistics. None of them depends on an answer key that is not yet revealed."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self

from vectutor.features.questions.models import Question
from vectutor.features.quiz.models import Quiz, QuizQuestion
from vectutor.stats import compute_wilson_interval


class QuizAnswer(NamedTuple):
    """One student's latest response, and their response in the first voting round."""

    answered_at: datetime
    response: str
    first_vote: str | None
    is_looked_up: bool
    """Whether the student queried the question's words while it was open."""
    is_hidden: bool


class ResponseCount(NamedTuple):
    """A response and the number of students who gave it."""

    response: str
    student_count: int


@dataclass(frozen=True)
class QuestionResult:
    """The answers to one question, by user id."""

    quiz_question: QuizQuestion
    answers: dict[int, QuizAnswer]

    @property
    def question(self) -> Question:
        """The question that was asked."""
        return self.quiz_question.question

    @cached_property
    def correct_user_ids(self) -> set[int]:
        """The students who answered correctly. Empty until the reveal."""
        responses = {answer.response for answer in self.answers.values()}
        correct = set(filter(self.is_revealed_correct, responses))
        return {user_id for user_id, answer in self.answers.items() if answer.response in correct}

    @property
    def lookup_user_ids(self) -> set[int]:
        """The students who queried the question's words while it was open."""
        return {user_id for user_id, answer in self.answers.items() if answer.is_looked_up}

    @property
    def is_scored(self) -> bool:
        """Whether the question is counted and has an answer key."""
        return self.quiz_question.is_counted and self.question.has_key

    @property
    def correct_fraction(self) -> float:
        """The fraction of answers that are correct, or 0 if there are none."""
        return len(self.correct_user_ids) / max(1, len(self.answers))

    @property
    def confidence_interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of `correct_fraction`."""
        return compute_wilson_interval(len(self.correct_user_ids), len(self.answers))

    @cached_property
    def votes(self) -> Counter[str]:
        """The count of each latest response."""
        return self._count_responses(answer.response for answer in self.answers.values())

    @cached_property
    def first_votes(self) -> Counter[str]:
        """The count of each response in the first voting round."""
        answers = self.answers.values()
        return self._count_responses(answer.first_vote for answer in answers if answer.first_vote)

    @property
    def wrong_answers(self) -> list[ResponseCount]:
        """The incorrect responses, most frequent first. Empty until the reveal."""
        if not self.quiz_question.is_revealed or not self.question.has_key:
            return []
        counts = map(ResponseCount._make, self.votes.most_common())
        return [count for count in counts if not self.question.is_correct(count.response)]

    @property
    def top_wrong_answer(self) -> ResponseCount | None:
        """The most frequent incorrect response, if any."""
        return next(iter(self.wrong_answers), None)

    def replace_question(self, question: Question) -> Self:
        """Return the same answers, graded against the key of `question`."""
        return replace(self, quiz_question=replace(self.quiz_question, question=question))

    def filter_students(self, user_ids: Container[int]) -> Self:
        """Return a copy that has only the answers of `user_ids`."""
        answers = {key: answer for key, answer in self.answers.items() if key in user_ids}
        return replace(self, answers=answers)

    def is_revealed_correct(self, response: str) -> bool:
        """Return whether the answer key is revealed and `response` matches it."""
        return self.quiz_question.is_revealed and self.question.is_correct(response)

    def _count_responses(self, responses: Iterable[str]) -> Counter[str]:
        """Count `responses` in sorted order, merging the spellings of one word or number."""
        counts = Counter[str]()
        for response, count in sorted(Counter(responses).items()):
            counts[self.question.canonicalize_response(response)] += count
        return counts


@dataclass(frozen=True)
class QuizResult:
    """The results of the questions that a quiz has opened."""

    quiz: Quiz
    questions: list[QuestionResult]

    @property
    def counted_questions(self) -> list[QuestionResult]:
        """The results of the questions that are revealed and not void."""
        return [result for result in self.questions if result.quiz_question.is_counted]

    @property
    def scored_questions(self) -> list[QuestionResult]:
        """The results of the counted questions that have an answer key."""
        return [result for result in self.questions if result.is_scored]

    @cached_property
    def max_points(self) -> float:
        """The highest possible mark."""
        return _round_points(sum(map(self.get_max_points, self.questions)))

    @cached_property
    def student_ids(self) -> list[int]:
        """The sorted ids of the students who answered any question."""
        return sorted({user_id for result in self.questions for user_id in result.answers})

    @cached_property
    def answer_counts(self) -> Counter[int]:
        """The number of counted questions that each student answered."""
        return Counter(user_id for result in self.counted_questions for user_id in result.answers)

    @cached_property
    def correct_counts(self) -> Counter[int]:
        """The number of counted questions that each student answered correctly."""
        return Counter(
            user_id for result in self.counted_questions for user_id in result.correct_user_ids
        )

    @cached_property
    def lookup_counts(self) -> Counter[int]:
        """The number of questions whose words each student queried."""
        return Counter(user_id for result in self.questions for user_id in result.lookup_user_ids)

    @cached_property
    def marks(self) -> dict[int, float]:
        """The mark of each of `student_ids`, out of `max_points`."""
        return {
            user_id: _round_points(
                sum(self.get_points(result, user_id) for result in self.questions)
            )
            for user_id in self.student_ids
        }

    def get_max_points(self, result: QuestionResult) -> float:
        """Return what a question is worth. Without a key, it can only reward taking part."""
        config = self.quiz.config
        is_marked = config.marks_participation or result.question.has_key
        if config.is_graded and is_marked and result.quiz_question.is_counted:
            return _round_points(result.question.points)
        return 0

    def get_points(self, result: QuestionResult, user_id: int) -> float:
        """Return what `user_id` earned for one question."""
        is_participation = self.quiz.config.marks_participation
        earners = result.answers if is_participation else result.correct_user_ids
        return self.get_max_points(result) if user_id in earners else 0

    def filter_students(self, user_ids: Container[int]) -> Self:
        """Return a copy that has only the answers of `user_ids`."""
        questions = [result.filter_students(user_ids) for result in self.questions]
        return replace(self, questions=questions)

    def get_question_status(self, quiz_question: QuizQuestion) -> str:
        """Return "void", "revealed" or "skipped", or the phase of the current question."""
        if quiz_question.is_void:
            return "void"
        if quiz_question.is_revealed:
            return "revealed"
        state = self.quiz.state
        is_current = quiz_question.position == state.position and not self.quiz.has_ended
        return str(state.phase) if is_current else "skipped"


def _round_points(points: float) -> float:
    """Remove floating-point error. A whole number becomes an int, which exports write as "1"."""
    rounded = round(points, 6)
    return int(rounded) if rounded.is_integer() else rounded
