"""Buttons that act on a quiz's current question."""

from collections.abc import Iterable

from vectutor.core.reply import Button
from vectutor.features.questions.models import Question
from vectutor.features.questions.views import build_answer_buttons
from vectutor.features.quiz.models import Quiz, QuizKind
from vectutor.features.quiz.moves import Move, list_public_moves


def get_question_options(quiz: Quiz) -> dict[str, int]:
    """Return the command options that identify the current question of `quiz`."""
    return {"quiz": quiz.key.quiz, "question": quiz.state.position + 1}


def build_vote_buttons(quiz: Quiz, question: Question) -> list[Button]:
    """Build the answer buttons of the current `question`, or none if voting is over."""
    if not quiz.state.is_voting:
        return []
    options = get_question_options(quiz)
    return build_answer_buttons(question, "quiz answer", options, returns_form=True)


def build_move_buttons(quiz: Quiz, moves: Iterable[Move]) -> list[Button]:
    """Build a button for each of `moves`. A collection is revealed from its preview instead."""
    if not quiz.config.is_anonymous:
        return [_build_move_button(quiz, move) for move in moves]
    return [
        Button("Preview", "quiz entries", {"quiz": quiz.key.quiz}),
        *(_build_move_button(quiz, move) for move in moves if move.applies_to_collections),
    ]


def build_public_move_buttons(quiz: Quiz) -> list[Button]:
    """Build the buttons of the usual next steps."""
    return build_move_buttons(quiz, list_public_moves(quiz.state))


def _build_move_button(quiz: Quiz, move: Move) -> Button:
    # A poll's panel may be open while a quiz is running too.
    ends_poll = move.ends_quiz and quiz.config.kind is not QuizKind.QUIZ
    return Button(
        f"Stop {quiz.label}" if ends_poll else move.get_label(quiz.state),
        "quiz move",
        {**get_question_options(quiz), "move": move.name},
        style="danger" if move.ends_quiz else "secondary",
    )
