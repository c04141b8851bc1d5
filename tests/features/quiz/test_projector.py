"""The projector's picture."""

from random import Random

import pytest
from matplotlib.figure import Figure

from vectutor.core.charts import render_chart
from vectutor.core.word_filter import get_word_filter
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.quiz.views.slide import (
    CODE_FONT,
    SLIDE_SIZE_INCHES,
    Paragraph,
    Slide,
    SlideRow,
    draw_slide,
    fit_layout,
)


def render_projector(harness):
    reply = harness.run_staff_command("quiz status", projector=True)
    return str(reply).replace(f"Quiz {reply.data['quiz']}", ""), render_chart(
        reply.chart, get_word_filter()
    )


def test_picture_depends_on_neither_key_nor_votes_before_reveal(runs, harness):
    open_pictures = []
    revealed_pictures = []
    for answer in ("1", "2"):
        question = Question(
            QuestionKind.CHOICE, "Which?", (answer,), ("1", "2"), explanation=answer
        )
        runs.submit_answers(runs.start_quiz([question]), {1: answer})
        harness.run_staff_command("quiz close")
        open_pictures.append(render_projector(harness))
        harness.run_staff_command("quiz reveal")
        revealed_pictures.append(render_projector(harness))
        harness.run_staff_command("quiz stop")
    assert open_pictures[0] == open_pictures[1]
    assert revealed_pictures[0] != revealed_pictures[1]


def test_projector_buttons_stay_in_projector_view(runs, harness):
    runs.start_quiz()
    reply = harness.press_button(100, harness.run_staff_command("quiz status"), "Projector")
    for label in ("Refresh", "Reveal", "Next question"):
        reply = harness.press_button(100, reply, label)
        assert reply.chart
        assert not reply.body


def test_short_question_uses_large_type():
    rows = [SlideRow(letter, Paragraph("kitten")) for letter in "ABCD"]
    assert fit_layout(Slide("", [Paragraph("Which word is nearest to dog?")], rows)).font_size >= 44


@pytest.mark.parametrize("seed", range(6))
def test_text_is_complete_inside_the_slide_and_does_not_overlap(seed):
    random = Random(seed)

    def build_text(max_length):
        words = random.choices(["a", "cosine", "WWWWWW", "co-occurrence", "x" * 40], k=200)
        return " ".join(words)[: random.randint(1, max_length)].strip()

    paragraphs = [Paragraph(build_text(900)), Paragraph("if x:\n    y = 1", CODE_FONT)]
    rows = [SlideRow("A", Paragraph(build_text(200)), "✓ 100% → 100%") for _ in range(seed + 3)]
    figure = Figure(figsize=SLIDE_SIZE_INCHES)
    draw_slide(Slide("Question 1", paragraphs, rows), figure)
    texts = figure.axes[0].texts
    drawn_text = "".join("".join(text.get_text().split()) for text in texts)
    for paragraph in (*paragraphs, *(row.paragraph for row in rows)):
        assert "".join(paragraph.text.split()) in drawn_text
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
