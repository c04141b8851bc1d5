"""Commands that control a running quiz. Each move is a button, and a terminal command."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from vectutor.core.command import Access, Command, QueueName, define_command
from vectutor.core.formatting import format_count
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import InvalidStateError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.quiz.models import Quiz, QuizKey
from vectutor.features.quiz.moves import MOVES, Move
from vectutor.features.quiz.options import (
    OptionalQuizOption,
    QuestionNumberOption,
    QuizNumberOption,
    resolve_quiz,
    resolve_running_quiz,
)
from vectutor.features.quiz.publisher import publish_to_channel
from vectutor.features.quiz.repository.quizzes import (
    apply_transition,
    count_answers,
    end_quiz,
    load_quiz,
    set_void,
)
from vectutor.features.quiz.state import DEFAULT_EXTENSION_SECONDS, UNREVEALED_PHASES, extend_voting
from vectutor.features.quiz.views.control_panel import build_control_panel

STALE_BUTTON_MESSAGE = "The quiz has moved on since that button was shown, so it changed nothing."

ProjectorOption = Annotated[bool, Option("Show a large picture that is safe to project")]
define_control = partial(define_command, access=Access.STAFF, queue=QueueName.CONTROLS)


@define_control("quiz move", "Move a quiz on", hidden=True)
def handle_move_button(
    request: Request,
    quiz: QuizNumberOption,
    question: QuestionNumberOption,
    move: Annotated[str, Option("What to do")],
    *,
    projector: ProjectorOption = False,
) -> Reply:
    """Apply `move` only if `question` is current, so a double click cannot affect the next one."""
    selected_move = MOVES.get(move)
    if selected_move and selected_move.transition is None:
        return _set_questions_void(request, quiz, question)
    notices = []
    with request.database.write() as connection:
        live_quiz = load_quiz(connection, QuizKey(request.server_id, quiz))
        is_current = live_quiz.state.position == question - 1
        if is_current and selected_move and selected_move.is_available(live_quiz.state):
            _apply_move(connection, request, live_quiz, selected_move)
        else:
            notices.append(STALE_BUTTON_MESSAGE)
    return _publish_and_reply(request, live_quiz, notices, for_projector=projector)


def _define_move_command(move: Move) -> Command:
    @define_control(f"quiz {move.name}", move.description, in_discord_list=False)
    def run_move(request: Request) -> Reply:
        with request.database.write() as connection:
            quiz = resolve_running_quiz(connection, request)
            _apply_move(connection, request, quiz, move)
        return _publish_and_reply(request, quiz)

    return run_move


close_command = _define_move_command(MOVES["close"])
reveal_command = _define_move_command(MOVES["reveal"])
revote_command = _define_move_command(MOVES["revote"])
next_command = _define_move_command(MOVES["next"])
pause_command = _define_move_command(MOVES["pause"])
resume_command = _define_move_command(MOVES["resume"])
skip_command = _define_move_command(MOVES["skip"])
stop_command = _define_move_command(MOVES["stop"])


@define_control("quiz extend", MOVES["extend"].description, in_discord_list=False)
def extend_question(
    request: Request,
    seconds: Annotated[
        int, Option("How much", minimum=1, maximum=3600, positional=True)
    ] = DEFAULT_EXTENSION_SECONDS,
) -> Reply:
    """Add `seconds` of voting time to the current question."""
    with request.database.write() as connection:
        quiz = resolve_running_quiz(connection, request)
        apply_transition(connection, quiz, partial(extend_voting, seconds=seconds), request.now)
    return _publish_and_reply(request, quiz)


@define_control("quiz void", MOVES["void"].description, in_discord_list=False)
def void_question(
    request: Request,
    question: Annotated[
        int | None, Option("Its number (the current one)", minimum=1, maximum=1000, positional=True)
    ] = None,
    quiz: OptionalQuizOption = None,
    *,
    whole: Annotated[bool, Option("Every question asked, as after a trial run")] = False,
    undo: Annotated[bool, Option("Count it again")] = False,
) -> Reply:
    """Exclude `question`, or the `whole` quiz, from marks, and record that in the audit log."""
    return _set_questions_void(request, quiz, question, all_questions=whole, is_void=not undo)


@define_control("quiz status", "Open the control panel: votes, reveal, next, stop, projector")
def show_quiz_status(
    request: Request, quiz: OptionalQuizOption = None, *, projector: ProjectorOption = False
) -> Reply:
    """Show the control panel, and repost the channel message if it was deleted."""
    with request.database.read() as connection:
        if quiz:
            selected_quiz = resolve_quiz(connection, request, quiz)
        else:
            selected_quiz = resolve_running_quiz(connection, request)
    return _publish_and_reply(request, selected_quiz, for_projector=projector)


def _apply_move(connection: Connection, request: Request, quiz: Quiz, move: Move) -> None:
    """Apply `move`, and log it if it keeps answers or questions out of the marks."""
    if quiz.config.is_anonymous and not move.applies_to_collections:
        raise InvalidStateError(
            f"{quiz.label} is a collection, so “{move.label}” does not apply. "
            "Press Preview in /quiz status, then Show the class."
        )
    state = quiz.state
    audit_log = AuditLog.from_request(connection, request)
    if move.ends_quiz:
        end_quiz(connection, quiz, request.now)
        if quiz.config.is_graded and not state.is_last_question:
            change = f"stopped at question {state.position + 1} of {state.question_count}"
            audit_log.record_change(quiz.label, change)
    elif move.transition:
        apply_transition(connection, quiz, move.transition, request.now)
    is_discarding = move is MOVES["skip"] and state.phase in UNREVEALED_PHASES
    if is_discarding and (answer_count := count_answers(connection, quiz.key, state.position)):
        answers = format_count(answer_count, "answer")
        audit_log.record_change(quiz.label, f"question {state.position + 1} skipped with {answers}")


def _set_questions_void(
    request: Request,
    quiz_number: int | None,
    question_number: int | None,
    *,
    all_questions: bool = False,
    is_void: bool = True,
) -> Reply:
    with AuditLog.begin_transaction(request) as audit_log:
        quiz = resolve_quiz(audit_log.connection, request, quiz_number)
        current_number = quiz.state.position + 1
        number = question_number or current_number
        for position in range(current_number) if all_questions else [number - 1]:
            set_void(audit_log.connection, quiz.key, position, is_void=is_void)
        subject = "every question asked" if all_questions else f"question {number}"
        audit_log.record_change(quiz.label, f"{subject} {'voided' if is_void else 'restored'}")
    status = "is void: it counts for nobody" if is_void else "is no longer void"
    return _publish_and_reply(request, quiz, [f"{subject.capitalize()} {status}."])


def _publish_and_reply(
    request: Request, quiz: Quiz, notices: Sequence[str] = (), *, for_projector: bool = False
) -> Reply:
    """Update the channel and build the control panel. Both reload `quiz` from the database."""
    notices = [*notices, *publish_to_channel(request, quiz)]
    return build_control_panel(request, quiz, notices, for_projector=for_projector)
