"""Creation and first publication of a quiz, an ad-hoc question or a collection."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import ConfigurationError, InvalidStateError
from vectutor.features.questions.models import Question
from vectutor.features.quiz.models import Quiz, QuizConfig, QuizKind
from vectutor.features.quiz.publisher import CANNOT_POST_MESSAGE, publish_to_channel
from vectutor.features.quiz.repository.quizzes import (
    apply_transition,
    create_quiz,
    delete_quiz,
    end_quiz,
    list_running_quizzes,
)
from vectutor.features.quiz.state import (
    HoldReason,
    QuizPhase,
    create_initial_state,
    hold_timer,
    is_counting_down,
)
from vectutor.features.quiz.views.control_panel import build_control_panel

DEFAULT_QUESTION_SECONDS = 60


def launch_quiz(
    request: Request,
    config: QuizConfig,
    questions: Sequence[Question],
    seconds: int | None,
    *,
    unattended: bool = False,
    notices: Sequence[str] = (),
) -> Reply:
    """Create a quiz and post its first question. The quiz is deleted if posting is forbidden."""
    if not request.app.publish_quiz and request.server_id != PRACTICE_SERVER_ID:
        raise InvalidStateError(
            "Start a class's quiz in its Discord channel. In the terminal you can only rehearse."
        )
    time_limits = tuple(
        seconds or question.seconds or DEFAULT_QUESTION_SECONDS for question in questions
    )
    state = create_initial_state(time_limits, request.now, unattended=unattended)
    with request.database.write() as connection:
        running_quizzes = list_running_quizzes(connection, request.server_id, config.channel_id)
        for other in running_quizzes:
            if other.config.kind is config.kind is QuizKind.QUIZ:
                raise InvalidStateError(
                    f"“{other.name}” is still running in this channel. Continue or stop it with "
                    "/quiz status, or put up one question with /quiz ask."
                )
        changed_quizzes = [
            other for other in running_quizzes if _interrupt_quiz(connection, other, request.now)
        ]
        quiz = create_quiz(connection, request.server_id, config, state, questions)
    failure_notices = publish_to_channel(request, quiz)
    for other in changed_quizzes:
        publish_to_channel(request, other)
    if CANNOT_POST_MESSAGE in failure_notices:
        with request.database.write() as connection:
            delete_quiz(connection, quiz.key)
        raise ConfigurationError(f"{CANNOT_POST_MESSAGE} Then start again.")
    return build_control_panel(request, quiz, [*failure_notices, *notices])


def _interrupt_quiz(connection: Connection, quiz: Quiz, now: datetime) -> bool:
    """End a revealed ad-hoc question, or stop a countdown. Return whether `quiz` changed."""
    if quiz.config.kind is not QuizKind.QUIZ and quiz.state.phase is QuizPhase.REVEALED:
        end_quiz(connection, quiz, now)
    elif is_counting_down(quiz.state) or quiz.state.hold is HoldReason.UNDELIVERED:
        apply_transition(connection, quiz, partial(hold_timer, reason=HoldReason.INTERRUPTED), now)
    else:
        return False
    return True
