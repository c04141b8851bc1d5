"""The command that merges runs of a quiz into one gradebook column, or separates them."""

from collections import Counter
from typing import Annotated

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count, format_grade
from vectutor.core.options import Option
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import InvalidOptionError, InvalidStateError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.quiz.models import Quiz, QuizKey
from vectutor.features.quiz.options import QuizNumberOption
from vectutor.features.quiz.repository.quizzes import list_series_runs, load_quiz, set_series
from vectutor.features.quiz.repository.results import load_quiz_results


@define_command(
    "quiz merge",
    "Count runs of one quiz in one gradebook column",
    access=Access.STAFF,
    in_discord_list=False,
)
def merge_runs(
    request: Request,
    quiz: QuizNumberOption,
    into: Annotated[
        int | None, Option("The number of another run", minimum=1, maximum=10**6)
    ] = None,
    *,
    undo: Annotated[bool, Option("Give this run its own column")] = False,
) -> Reply:
    """Merge the column of `quiz` `into` that of another run, or with `undo` take `quiz` out."""
    if undo == (into is not None) or into == quiz:
        raise InvalidOptionError("Give either into, with the number of another run, or undo.")
    with AuditLog.begin_transaction(request) as audit_log:
        source = _load_finished_run(audit_log.connection, QuizKey(request.server_id, quiz))
        body = _merge_series(audit_log, source, into) if into else _separate_run(audit_log, source)
    buttons = [Button("Results", "quiz results", {"quiz": quiz})]
    return Reply(
        source.name, body, data={"quiz": quiz, "into": into}, buttons=buttons, edits_message=True
    )


def _load_finished_run(connection: Connection, key: QuizKey) -> Quiz:
    quiz = load_quiz(connection, key)
    if not quiz.config.is_graded:
        raise InvalidStateError(f"{quiz.label} is not graded, so it has no gradebook column.")
    if not quiz.has_ended:
        raise InvalidStateError(f"{quiz.label} is still running. Finish it with /quiz status.")
    return quiz


def _merge_series(audit_log: AuditLog, source: Quiz, target_number: int) -> list[str]:
    connection = audit_log.connection
    target = _load_finished_run(connection, source.key._replace(quiz=target_number))
    for run in list_series_runs(connection, source):
        if run.series != target.series:
            set_series(connection, run.key, target.series)
            audit_log.record_change(run.label, f"merged with {target.label}")
    results = load_quiz_results(connection, list_series_runs(connection, target))
    counts = Counter(user_id for result in results for user_id in result.answer_counts)
    maxima = {result.max_points for result in results if result.max_points}
    lines = [f"One gradebook column now holds {', '.join(run.quiz.label for run in results)}."]
    if len(maxima) > 1:
        lines.append(f"Each run is scaled to {format_grade(max(maxima))} marks.")
    if repeat_count := sum(count > 1 for count in counts.values()):
        students = format_count(repeat_count, "student")
        lines.append(f"{students} took more than one run. Their first run counts.")
    return lines


def _separate_run(audit_log: AuditLog, source: Quiz) -> list[str]:
    connection = audit_log.connection
    others = [run for run in list_series_runs(connection, source) if run.key != source.key]
    for run in others:  # A series is identified by the number of one of its own runs.
        set_series(connection, run.key, others[0].key.quiz)
    if others:
        set_series(connection, source.key, source.key.quiz)
        audit_log.record_change(source.label, f"separated from {others[0].label}")
    return [f"{source.label} has its own gradebook column."]
