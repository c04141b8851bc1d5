"""The public screens of a quiz: one message per question, then a closing message."""

from collections.abc import Mapping
from dataclasses import replace

from vectutor.core.formatting import format_count, format_truncated_list
from vectutor.core.query_log import get_student_names
from vectutor.core.reply import Block, Button, Countdown, Reply
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.features.questions.views import (
    format_further_reading,
    has_long_options,
    render_question,
    render_solution,
    render_text,
)
from vectutor.features.quiz.collection import summarize_collection
from vectutor.features.quiz.models import Quiz, QuizKind, QuizQuestion
from vectutor.features.quiz.repository.quizzes import count_answers, list_asked_questions
from vectutor.features.quiz.repository.results import load_question_result, load_quiz_result
from vectutor.features.quiz.results import QuestionResult, QuizResult
from vectutor.features.quiz.state import QuizPhase, QuizState
from vectutor.features.quiz.views.buttons import build_public_move_buttons, build_vote_buttons
from vectutor.features.quiz.views.collection import render_summary
from vectutor.features.quiz.views.histogram import (
    build_histogram,
    format_vote_summary,
    get_label_width,
)

LEADERBOARD_SIZE = 10
VOTING_MESSAGE = "Only you and the staff see your answer. Speed earns nothing."
ANONYMOUS_MESSAGE = "Anonymous: the class and the staff may see your answer, but not your name."
SECOND_VOTE_MESSAGE = "Convince a neighbour, then vote again. If you don't, your first vote stands."


def render_screen(request: Request, quiz: Quiz, position: int) -> Reply:
    """Render the question at `position`, or the closing screen if it is past the current one."""
    with request.database.read() as connection:
        if position > quiz.state.position:
            return _render_closing_screen(connection, quiz)
        (quiz_question,) = list_asked_questions(connection, quiz.key, position)
        answer_count = count_answers(connection, quiz.key, position)
        result = (
            load_question_result(connection, quiz, position) if quiz_question.is_revealed else None
        )
    question = quiz_question.question
    is_current = position == quiz.state.position and not quiz.has_ended
    reply = Reply(
        format_title(quiz, quiz_question), render_question(question), model=question.model
    )
    if result and quiz.config.is_anonymous:
        title = request.class_settings.word_filter(quiz.config.title)
        reply = render_summary(summarize_collection(request, result), question.text, title)
    elif result:
        footnotes = format_further_reading(question.article)
        reply = replace(reply, body=_render_revealed_question(result), footnotes=footnotes)
    elif is_current:
        voting_message = ANONYMOUS_MESSAGE if quiz.config.is_anonymous else VOTING_MESSAGE
        reply = replace(
            reply,
            body=[*reply.body, "", *_render_voting_status(quiz.state, answer_count)],
            footnotes=[voting_message] if quiz.state.is_voting else [],
            buttons=build_vote_buttons(quiz, question),
        )

    body = list(reply.body)
    if quiz_question.is_void:
        body += ["", "This question was voided: it does not count."]
    elif not result and not is_current:
        body += ["", "This question was skipped: it does not count."]
    return replace(
        reply,
        body=body,
        footnotes=[*reply.footnotes, _format_footer(quiz)],
        buttons=[*reply.buttons, *(_build_staff_buttons(quiz) if is_current else [])],
    )


def format_title(quiz: Quiz, quiz_question: QuizQuestion) -> str:
    """Return the heading of a question, with its number in a quiz and its worth."""
    question = quiz_question.question
    if quiz.config.kind is QuizKind.QUIZ:
        title = f"Question {quiz_question.number} of {quiz.state.question_count}"
    else:
        title = "Question" if question.has_key else "Poll"
    if quiz_question.has_second_vote and not quiz_question.is_revealed:
        title += ", second vote"
    if not (question.has_key or quiz.config.marks_participation):
        title += " (not graded)"
    elif question.points != 1:
        title += f" ({question.points:g} marks)"
    return title


def _format_footer(quiz: Quiz) -> str:
    if quiz.config.kind is QuizKind.QUIZ:
        return quiz.name
    return f"{quiz.label}. {quiz.config.marking_notice}"


def _render_voting_status(state: QuizState, answer_count: int) -> list[Block]:
    tally = format_count(answer_count, "answer")
    if state.phase is QuizPhase.CLOSED:
        return [f"Voting has closed with {tally}. Staff will reveal the result."]
    if state.phase is QuizPhase.PAUSED:
        return [f"The clock is paused with {state.seconds_left:.0f} s left. {tally} so far."]
    countdown = Countdown(f"{tally} · closes", state.due_at)
    return [SECOND_VOTE_MESSAGE, countdown] if state.vote > 1 else [countdown]


def _render_revealed_question(result: QuestionResult) -> list[Block]:
    question = result.question
    if has_long_options(question, get_label_width(result.quiz_question)):
        blocks = render_question(question)
    else:
        blocks = render_text(question.text)  # The histogram's labels show the options.
    return [*blocks, "", *_render_class_answers(result), *render_solution(question)]


def _render_class_answers(result: QuestionResult) -> list[Block]:
    summary = f"{format_vote_summary(result)}."
    return [summary, build_histogram(result)] if result.answers else [summary]


def _build_staff_buttons(quiz: Quiz) -> list[Button]:
    first, *others = build_public_move_buttons(quiz)
    panel_button = Button("Staff…", "quiz status", {"quiz": quiz.key.quiz})
    return [replace(first, new_row=True), *others, panel_button]


def _render_closing_screen(connection: Connection, quiz: Quiz) -> Reply:
    quiz_result = load_quiz_result(connection, quiz)
    students = format_count(len(quiz_result.student_ids), "student")
    marked_results = list(filter(quiz_result.get_max_points, quiz_result.questions))
    questions = format_count(len(marked_results), "question")
    body = [f"{students} took part, and {questions} counted."]
    if answer_count := sum(len(result.answers) for result in quiz_result.scored_questions):
        correct_fraction = quiz_result.correct_counts.total() / answer_count
        body.append(f"{correct_fraction:.0%} of the answers were right.")
    if quiz.config.has_leaderboard and quiz_result.correct_counts:
        names = get_student_names(connection, quiz.key.server_id)
        body += ["", *_format_leaderboard(quiz_result, names)]
    result_button = Button("My result", "quiz me", {"quiz": quiz.key.quiz}, style="primary")
    return Reply("The quiz is over", body, [quiz.name], buttons=[result_button])


def _format_leaderboard(quiz_result: QuizResult, names: Mapping[int, str]) -> list[str]:
    """Rank by the number of correct answers only, so that equal scores share a rank."""
    scores = quiz_result.correct_counts
    lines = []
    rank = 1
    for score in sorted(set(scores.values()), reverse=True):
        tied_names = sorted(
            names.get(user_id, "a student") for user_id in scores if scores[user_id] == score
        )
        listed_names = format_truncated_list(tied_names, LEADERBOARD_SIZE)
        lines.append(f"{rank}. {listed_names}: {score} right")
        rank += len(tied_names)
        if rank > LEADERBOARD_SIZE:
            break
    return lines
