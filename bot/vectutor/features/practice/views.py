"""Rendering of practice questions and their feedback."""

from vectutor.core.reply import Block, Button, Heading, Reply
from vectutor.features.practice.models import PracticeScore
from vectutor.features.questions.models import Question
from vectutor.features.questions.views import (
    build_answer_buttons,
    format_further_reading,
    format_option,
    render_question,
    render_solution,
    render_text,
)


def render_practice_question(question: Question, number: int, topic: str | None) -> Reply:
    """Render attempt `number`. Its buttons pass `topic` on to the next question."""
    return Reply(
        f"Practice question {number}",
        render_question(question),
        data={"number": number, "text": question.text, "options": question.options},
        model=question.model,
        buttons=build_answer_buttons(
            question, "practice-answer", {"number": number, "topic": topic}, returns_form=True
        ),
        edits_message=True,
    )


def render_feedback(
    question: Question, response: str, score: PracticeScore, topic: str | None
) -> Reply:
    """Render the grade of `response`, the solution and the running `score`."""
    is_correct = question.is_correct(response)
    title = "Right" if is_correct else "Not this time"
    body: list[Block] = [*render_text(question.text), ""]
    if not is_correct:
        body += render_text(f"You said {format_option(question, response)}")
    if question.is_open:
        title = "Compare your answer" if question.explanation else "This one has no model answer"
        body += [Heading("Model answer")] if question.explanation else []
    score_line = f"So far you have {score.correct_count} of {score.answer_count} right."
    return Reply(
        title,
        [*body, *render_solution(question)],
        [*format_further_reading(question.article), score_line],
        {"right": is_correct if question.has_key else None, "answer": question.answer_key},
        model=question.model,
        buttons=[Button("Another", "practice", {"topic": topic}, style="primary")],
        edits_message=True,
    )
