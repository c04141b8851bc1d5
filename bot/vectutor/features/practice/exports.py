"""Practice records, for /privacy and the archive, and the most missed questions, for /review."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import tzinfo
from statistics import mode

from vectutor.core.csv_export import build_csv_file
from vectutor.core.hooks import AnswerScope, Hooks, MissedItem
from vectutor.core.reply import Button, File
from vectutor.core.request import Request
from vectutor.features.practice.models import GradedAnswer, PracticeAttempt, StudentKey
from vectutor.features.practice.question_selection import list_locked_questions
from vectutor.features.practice.repository import (
    list_attempts,
    list_class_attempts,
    list_graded_answers,
)
from vectutor.features.questions.models import Question
from vectutor.features.roster.repository import get_display_names

ATTEMPT_COLUMNS = ["time", "text", "answer", "right"]


def export_student_attempts(request: Request) -> list[File]:
    """Export the caller's practice attempts, if there are any."""
    with request.database.read() as connection:
        attempts = list_attempts(connection, StudentKey(request.server_id, request.user_id))
        locked_questions = list_locked_questions(connection, request)
    zone = request.class_settings.zone
    rows = [_build_attempt_row(attempt, locked_questions, zone) for attempt in attempts]
    return [build_csv_file("practice.csv", ATTEMPT_COLUMNS, rows)] if rows else []


def export_class_attempts(request: Request) -> list[File]:
    """Export every student's practice attempts, if there are any."""
    with request.database.read() as connection:
        attempts = list_class_attempts(connection, request.server_id)
        names = get_display_names(connection, request.server_id)
    zone = request.class_settings.zone
    rows = [
        [user_id, names.get(user_id), *_build_attempt_row(attempt, (), zone)]
        for user_id, attempt in attempts
    ]
    header = ["user_id", "name", *ATTEMPT_COLUMNS]
    return [build_csv_file("practice.csv", header, rows)] if rows else []


def _build_attempt_row(
    attempt: PracticeAttempt, locked_questions: Sequence[Question], zone: tzinfo
) -> list[object]:
    """Build a row of `ATTEMPT_COLUMNS`. `right` is empty for an unanswered or locked question."""
    question = attempt.question
    response = attempt.response or ""
    is_graded = (
        bool(response) and question.has_key and not question.has_duplicate_in(locked_questions)
    )
    return [
        attempt.asked_at.astimezone(zone).isoformat(timespec="seconds"),
        question.text,
        response,
        int(question.is_correct(response)) if is_graded else "",
    ]


def list_missed_items(request: Request, scope: AnswerScope) -> list[MissedItem]:
    """Summarize each subject by the students' first answers, since later ones follow the key."""
    with request.database.read() as connection:
        answers = list_graded_answers(connection, request.server_id, scope)
    first_answers: dict[str, dict[int, GradedAnswer]] = defaultdict(dict)
    for answer in answers:
        first_answers[answer.subject].setdefault(answer.user_id, answer)
    return [
        _build_missed_item(list(answers_by_user.values()))
        for answers_by_user in first_answers.values()
        if not all(answer.is_correct for answer in answers_by_user.values())
    ]


def _build_missed_item(answers: Sequence[GradedAnswer]) -> MissedItem:
    question = Question.from_json(answers[-1].question_json)
    wrong_responses = [answer.response for answer in answers if not answer.is_correct]
    if question.is_generated:  # Each student had different words.
        text = f"Generated “{question.topic}” questions"
        top_wrong_answer = None
    else:
        text = question.text
        top_wrong_answer = mode(map(question.canonicalize_response, wrong_responses))
    button = None
    if question.article:
        button = Button("Explain", "search", {"question": question.article.replace("-", " ")})
    return MissedItem(
        "Practice", text, len(answers), len(wrong_responses), top_wrong_answer, button
    )


HOOKS = Hooks(
    export_student_data=export_student_attempts,
    export_archive=export_class_attempts,
    list_missed_items=list_missed_items,
)
