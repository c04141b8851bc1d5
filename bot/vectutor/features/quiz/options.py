"""Command options that identify a quiz or one of its questions."""

from typing import Annotated

from vectutor.core.options import Option
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.features.quiz.models import Quiz, QuizKey, QuizNotFoundError
from vectutor.features.quiz.repository.quizzes import list_quizzes, list_running_quizzes, load_quiz

QuizNumberOption = Annotated[int, Option("The quiz's number", minimum=1, maximum=10**6)]
QuestionNumberOption = Annotated[int, Option("The question's number", minimum=1, maximum=1000)]
OptionalQuestionOption = Annotated[
    int | None, Option("The question's number (the last one asked)", minimum=1, maximum=1000)
]
OptionalQuizOption = Annotated[
    int | None, Option("The quiz's number (the latest)", minimum=1, maximum=10**6)
]


def resolve_quiz(connection: Connection, request: Request, number: int | None) -> Quiz:
    """Return quiz `number`. It defaults to the last one active in the channel, or the class."""
    if number:
        return load_quiz(connection, QuizKey(request.server_id, number))
    quizzes = list_quizzes(connection, request.server_id)
    if not quizzes:
        raise QuizNotFoundError("This class has had no quiz yet. Staff start one with /quiz start.")
    channel_id = request.caller.channel_id
    channel_quizzes = [quiz for quiz in quizzes if quiz.config.channel_id == channel_id]
    return max(channel_quizzes or quizzes, key=lambda quiz: (quiz.seen_at, quiz.key))


def resolve_running_quiz(connection: Connection, request: Request) -> Quiz:
    """Return the latest quiz that is running in the caller's channel."""
    quizzes = list_running_quizzes(connection, request.server_id, request.caller.channel_id)
    if not quizzes:
        raise QuizNotFoundError("No quiz is running in this channel. Start one with /quiz start.")
    return quizzes[-1]
