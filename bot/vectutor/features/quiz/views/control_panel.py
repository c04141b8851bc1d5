"""The instructor's private control panel, and its projector view."""

from collections.abc import Sequence
from dataclasses import replace

from vectutor.core.formatting import format_count
from vectutor.core.reply import Block, Button, Reply
from vectutor.core.request import Request
from vectutor.features.quiz.models import Quiz
from vectutor.features.quiz.moves import list_available_moves
from vectutor.features.quiz.publisher import UNDELIVERED_MESSAGE
from vectutor.features.quiz.repository.quizzes import (
    list_running_quizzes,
    list_series_runs,
    load_quiz,
)
from vectutor.features.quiz.repository.results import load_question_result
from vectutor.features.quiz.results import QuestionResult
from vectutor.features.quiz.state import HoldReason, QuizPhase
from vectutor.features.quiz.views.buttons import (
    build_move_buttons,
    build_public_move_buttons,
    build_vote_buttons,
    get_question_options,
)
from vectutor.features.quiz.views.channel import format_title, render_screen
from vectutor.features.quiz.views.histogram import build_histogram
from vectutor.features.quiz.views.projector import build_projector_chart
from vectutor.features.quiz.views.results import describe_series

MANUAL_REVEAL_MESSAGE = "When time is up, voting closes and the quiz waits for you to press Reveal."
HOLD_MESSAGES = {
    HoldReason.INTERRUPTED: "The clock stopped because another question was put up.",
    HoldReason.FORBIDDEN: "The clock stopped because the bot was not allowed to post here.",
    HoldReason.UNDELIVERED: UNDELIVERED_MESSAGE,
}


def build_control_panel(
    request: Request, quiz: Quiz, notices: Sequence[str] = (), *, for_projector: bool = False
) -> Reply:
    """Reload `quiz` and render its controls below `notices`.

    The terminal has no channel, so there the panel includes the public screen.
    """
    with request.database.read() as connection:
        quiz = load_quiz(connection, quiz.key)
        result = load_question_result(connection, quiz, quiz.state.position)
        runs = list_series_runs(connection, quiz)
        running = list_running_quizzes(connection, request.server_id, quiz.config.channel_id)
    if quiz.has_ended:
        panel = _render_ended_panel(quiz, runs)
    elif for_projector:
        panel = _render_projector_panel(request, quiz, result)
    elif request.app.publish_quiz:
        panel = _render_live_panel(quiz, result)
    else:
        panel = _render_rehearsal_panel(request, quiz, result)
    if quiz.state.hold:
        notices = list(dict.fromkeys([*notices, HOLD_MESSAGES[quiz.state.hold]]))
    other_buttons = [
        Button(
            f"Go to {other.label}",
            "quiz status",
            {"quiz": other.key.quiz, "projector": for_projector or None},
        )
        for other in running
        if other.key != quiz.key
    ]
    data = {**get_question_options(quiz), "phase": quiz.state.phase, "answers": len(result.answers)}
    return replace(
        panel,
        body=[*notices, *panel.body],
        data={**panel.data, **data},
        buttons=[*panel.buttons, *other_buttons[:3]],
    )


def _render_ended_panel(quiz: Quiz, runs: Sequence[Quiz]) -> Reply:
    results_button = Button("Results", "quiz results", {"quiz": quiz.key.quiz}, style="primary")
    body = [
        f"The {'quiz' if quiz.config.is_graded else 'poll'} is over.",
        *describe_series(quiz, runs),
    ]
    return Reply(quiz.name, body, buttons=[results_button], edits_message=True)


def _render_live_panel(quiz: Quiz, result: QuestionResult) -> Reply:
    state = quiz.state
    status = f"Question {state.position + 1} of {state.question_count} is {state.phase}"
    body: list[Block] = [f"{status}, with {format_count(len(result.answers), 'answer')}."]
    if quiz.config.is_anonymous:
        if state.phase is not QuizPhase.REVEALED:
            body.append("The class sees nothing until you press Preview, then Show the class.")
    else:
        if state.phase is QuizPhase.OPEN and not state.unattended:
            body.append(MANUAL_REVEAL_MESSAGE)
        if result.answers:
            body.append(build_histogram(result, public=False))
    return Reply(
        quiz.name,
        body,
        [f"{quiz.config.marking_notice} Only you see these controls."],
        # Refresh comes first, far from Stop, to prevent accidental taps.
        buttons=[
            Button("Refresh", "quiz status", {"quiz": quiz.key.quiz}),
            *_build_panel_buttons(quiz),
        ],
        edits_message=True,
    )


def _render_projector_panel(request: Request, quiz: Quiz, result: QuestionResult) -> Reply:
    """Render only what the class may see, with buttons that lead to nothing else."""
    if quiz.config.is_anonymous and result.quiz_question.is_revealed:
        chart = render_screen(request, quiz, quiz.state.position).chart
    else:
        title = format_title(quiz, result.quiz_question)
        chart = build_projector_chart(result, title, request.class_settings.word_filter)
    buttons = [
        Button("Refresh", "quiz status", {"quiz": quiz.key.quiz}),
        *build_public_move_buttons(quiz),
    ]
    return Reply(
        quiz.label,
        footnotes=["Safe to project: it shows no vote or key before the reveal."],
        chart=chart,
        buttons=[
            replace(button, options={**button.options, "projector": True})
            for button in buttons
            if button.command != "quiz entries"
        ],
        edits_message=True,
    )


def _render_rehearsal_panel(request: Request, quiz: Quiz, result: QuestionResult) -> Reply:
    return replace(
        render_screen(request, quiz, quiz.state.position),
        footnotes=["A rehearsal: the clock runs only in Discord."],
        buttons=[*build_vote_buttons(quiz, result.question), *_build_panel_buttons(quiz)],
    )


def _build_panel_buttons(quiz: Quiz) -> list[Button]:
    buttons = build_move_buttons(quiz, list_available_moves(quiz.state))
    projector_options = {"quiz": quiz.key.quiz, "projector": True}
    buttons.append(Button("Projector", "quiz status", projector_options, new_row=True))
    if quiz.state.phase is QuizPhase.REVEALED and not quiz.config.is_anonymous:
        buttons.append(Button("Correct the key", "quiz question", get_question_options(quiz)))
    buttons.append(Button("Ask a question", "quiz ask"))
    return buttons
